import csv
import gzip
import io

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp import Chain
from pssp.alphabets import STATES3, STATES8
from samples import dssp, dssp_row

SS2 = "# PSIPRED VFORMAT (PSIPRED V4.0)\n\n   1 M H   0.100  0.700  0.200\n   2 K C   0.100  0.700  0.200\n"
PORTER8 = "#\tAA\tSS\tG\tH\tI\tE\tB\tC\tS\tT\n1\tM\tG\t.5\t.2\t0\t.1\t0\t0\t0\t.2\n2\tK\tC\t.5\t.2\t0\t.1\t0\t0\t0\t.2\n"
# In each, both residues have 0.7 for helix, 0.2 for strand and 0.1 for coil.
PREDICTIONS = {
    "ss2": SS2,
    "fas": ">x\nMK\nHC\n0.1 0.1\n0.7 0.7\n0.2 0.2\n",
    "raptorx": "#RaptorX\n#probabilities are in the order of H E C, the 3\n1 M H 0.7 0.2 0.1 \n2 K C 0.7 0.2 0.1 \n",
    "porter": "#\tAA\tSS\tHelix\tSheet\tCoil\n1\tM\tH\t0.7\t0.2\t0.1\n2\tK\tC\t0.7\t0.2\t0.1\n",
    "spider3": "# SEQ SS ASA P(C) P(H) P(E)\n1 M H 9.0 0.1 0.7 0.2\n2 K C 9.0 0.1 0.7 0.2\n",
    "spot1d": ",AA,SS3,P3C,P3E,P3H\n0,M,H,0.1,0.2,0.7\n1,K,C,0.1,0.2,0.7\n",
    "netsurfp": "id, seq, n, q3, p[q3_H], p[q3_E], p[q3_C]\n>x a,b,M,1,H,0.7,0.2,0.1\n>x a,b,K,2,C,0.7,0.2,0.1\n",
    "jpred": "\njnetpred:H,-,\nJNETPROPE:0.2,0.2,\nJNETPROPH:0.7,0.7,\nJNETPROPC:0.1,0.1,\n",
}


@pytest.mark.parametrize("name", PREDICTIONS)
def test_probabilities_come_out_in_our_order(file, name):
    text = PREDICTIONS[name]
    for content in (
        text,
        "\ufeff" + text.replace("\n", "\r\n"),
        text.rstrip(),
        gzip.compress(text.encode()),
    ):
        [chain] = pssp.read_labels(file(content, "x.out"))
        assert (chain.id, chain.ss3) == ("x", "HC")
        np.testing.assert_allclose(chain.p3, [[0.7, 0.2, 0.1]] * 2)
    assert pssp.read_labels(file(text, "x.out"), format=name) == [chain]


def test_spider3_single_without_index_or_sequence(file):
    [chain] = pssp.read_labels(file("# SS SS8 ASA\nH G 1.0\nC T 2.0\n"))
    assert (chain.sequence, chain.ss3, chain.ss8) == ("", "HC", "GT")


def test_blanks_in_ss_txt_are_data(file):
    text = ">1ABC:A:sequence\nMKV\nLAA\nG\n>1ABC:A:secstr\n H \n   \nE\n"
    expected = Chain(id="1ABC_A", sequence="MKVLAAG", ss8="CHCCCCE")
    assert pssp.read_labels(file(text)) == [expected]
    assert pssp.read_labels(file("\n".join(map(str.rstrip, text.split("\n"))))) == [expected]
    assert pssp.read_labels(file(text + ">1ABC:A:disorder\nX--\n-XX\n-\n"))[0].ss8 == "?HCC??E"


def test_the_cullpdb_array(tmp_path):
    array = np.zeros((1, 700, 57))
    array[0, 3:, [21, 30]] = 1
    array[0, [0, 1, 2], [2, 3, 20]] = array[0, [0, 1, 2], [22, 27, 24]] = 1
    np.save(tmp_path / "cb.npy", array.reshape(1, -1))
    assert pssp.read_labels(tmp_path / "cb.npy") == [Chain(id="cb_0", sequence="EDX", ss8="CHE")]


@given(
    st.sampled_from("\t,;"),
    st.permutations(range(4)),
    st.sampled_from([str, str.upper, str.title]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff", "My table\n\n"]),
    st.sampled_from([str, str.lower]),
)
def test_a_table_as_users_save_it(file, delimiter, order, case, quoting, ending, start, letters):
    rows = [
        [*map(case, ["id", "sequence", "ss8", "note"])],
        ["007", letters("MKV"), letters("HG?"), "a,b;c"],
    ]
    rows += [[""] * 4, ["b|c", "W", "E", ""]]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(
        [row[i] for i in order] for row in rows
    )
    path = file(start + text.getvalue())
    assert pssp.read_labels(path) == [
        Chain(id="007", sequence="MKV", ss8="HG?"),
        Chain(id="b|c", sequence="W", ss8="E"),
    ]
    assert list(pssp.read_proteins(path)) == [pssp.Protein("007", "MKV"), pssp.Protein("b|c", "W")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (">p\nMKVLW\n", "sequences, not states"),
        ("hello\n", "not a format"),
        ("id\tsequence\tss8\na\tMKV\tHH\n", r"line 2 \(a\): ss8 has 2 states for 3"),
        ("id\tsequence\tss3\na\tMK\tHG\n", "'G' is no ss3 state"),
        ("id,ss3,ss3\na,H,E\n", "stands twice"),
        ("id,ss3\na,b,H\n", "3 cells under 2"),
        ("id\tss3\n", "no chains"),
        ("id\tss3\na\tH\n".encode("utf-16"), "not UTF-8"),
        (SS2[:-8], "line 4: 5 fields"),
        (SS2.replace("   2", "   3").replace("   1", "   2"), "position '2' where 1"),
        (SS2.replace("   2", "   3"), "position '3' where 2"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.read_labels(file(text))


SEEDS = [
    *PREDICTIONS.values(),
    PORTER8,
    dssp(dssp_row(1)),
    "id\tsequence\tss8\tbreaks\na\tMK\tHH\t1\n",
    ">a\nHHEC\n",
]
SEEDS += [
    ">a:A:sequence\nMK\n>a:A:secstr\nH \n",
    '{"id":"a","ss3":"H","p3":[[1,0,0]]}\n',
    ">ss_pred\nH\n>a\nM\n",
]


@given(
    st.sampled_from(SEEDS),
    st.lists(
        st.tuples(
            st.integers(0, 300), st.integers(0, 9), st.text('>#,;\t\n\r "?.-1Hx\0é²', max_size=3)
        ),
        max_size=4,
    ),
)
def test_damage_gives_chains_or_a_message(file, text, edits):
    for place, removed, added in edits:
        place %= len(text) + 1
        text = text[:place] + added + text[place + removed :]
    try:
        chains = pssp.read_labels(file(text))
        assert pssp.score(chains, chains, common=True).to_dict()["q3"] in (100, None)
    except pssp.InputError:
        return


def test_a_folder_joins_one_runs_files_and_names_the_rest(file, tmp_path, caplog):
    file(SS2, "x.ss2"), file(PORTER8, "deep/x.ss8"), file(">x\nMKW\n", "x.fasta")
    file(SS2.split("\n", 2)[2].replace("H ", "E "), "x.ss")
    [chain] = pssp.read_labels(tmp_path)
    assert (chain.ss3, chain.ss8, chain.p8[0, STATES8.index("G")]) == ("HC", "GC", 0.5)
    assert "passed over x.fasta" in caplog.text
    file("", "y.dssp")
    with pytest.raises(pssp.InputError, match=r"y\.dssp: the file is empty"):
        pssp.read_labels(tmp_path)


def test_a_folder_read_by_several_processes(file, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("pssp.formats.readers._BYTES_TO_REPAY_PROCESSES", 0)
    for index in range(30):
        file(dssp(dssp_row(1)), f"{index:02}.dssp")
    file(">ss_pred\nH\n>a\nM\n>b\nK\n", "family.a3m")
    assert pssp.read_labels(tmp_path, threads=2) == pssp.read_labels(tmp_path, threads=1)
    assert caplog.text.count("passed over 1 more rows") == 2
    file(dssp(), "29.dssp")
    with pytest.raises(pssp.InputError, match=r"29\.dssp, line 1"):
        pssp.read_labels(tmp_path, threads=2)


def test_every_real_file_is_read_or_refused_for_its_reason(engine, shared):
    sequences = {"1qys.fas", "multi_seqs.fas"}
    for path in sorted((shared / "formats").glob("*/*")):
        if path.suffix in (".fasta", ".seq") or path.name in sequences:
            with pytest.raises(pssp.InputError, match="sequences, not states"):
                pssp.read_labels(path)
        elif path.name == "6WQA_cif.v4.2.2.dssp":
            with pytest.raises(pssp.InputError, match="no residue rows"):
                pssp.read_labels(path)
        else:
            for chain in pssp.read_labels(path):
                for rows, states, letters in (
                    (chain.p3, chain.ss3, STATES3),
                    (chain.p8, chain.ss8, STATES8),
                ):
                    if rows is not None:
                        assert np.mean(rows.argmax(1) == [*map(letters.index, states)]) > 0.97, path
                        np.testing.assert_allclose(rows.sum(1), 1, atol=0.25, err_msg=str(path))


def test_real_files_of_one_protein_agree(shared):
    def read(name):
        return [(a.sequence, a.ss3 or a.ss8) for a in pssp.read_labels(shared / "formats" / name)]

    assert read("psipred/example.ss2") == read("psipred/example.horiz")
    assert read("s4pred/1qys_ss.fas") == read("s4pred/1qys_ss_conf.fas")
    assert read("dssp_mmcif/1A8O.v4.6.1.cif")[0][1] == read("dssp/1A8O_cif.v4.6.1.dssp")[0][1]
    assert read("dssp/2BEG.cmbi2010.dssp") == read("dssp/2BEG_noheader.dssp")
    ranges = pssp.score(
        shared / "formats/dssp_mmcif/1A8O.v4.2.2.cif", shared / "formats/dssp/1A8O_cif.v4.6.1.dssp"
    )
    assert (ranges.q3, ranges.q8) == (100, None)
    assert pssp.read_labels(shared / "formats/stride/1A8O.stride")[0].breaks == (33, 61)
    assert pssp.read_labels(shared / "formats/stride/1GBT.stride")[0].breaks == ()


def test_coordinates_give_mkdssps_labels(shared):
    right = total = 0
    for path in (shared / "formats/structures").iterdir():
        for dssp_file in sorted((shared / "formats/dssp").glob(f"{path.stem}[_.]*.dssp"))[-1:]:
            for ours, theirs in zip(
                pssp.read_labels(path), pssp.read_labels(dssp_file), strict=True
            ):
                assert ours.breaks == theirs.breaks
                right += sum(a == b for a, b in zip(ours.ss8, theirs.ss8, strict=True))
                total += len(ours)
    assert total > 1700
    assert right / total >= 0.99


def test_a_model_with_no_header(shared, file):
    path = shared / "formats/structures/1A8O.pdb"
    atoms = "".join(
        line for line in path.read_text().splitlines(True) if line.startswith(("ATOM", "HETATM"))
    )
    assert pssp.read_labels(file(atoms, "1A8O.pdb")) == pssp.read_labels(path)


def test_the_labels_table_keeps_breaks(cli, shared, tmp_path):
    source = shared / "formats/dssp/3cdl_pdb.v3.1.4.dssp"
    cli("labels", source, "-o", tmp_path / "labels.tsv.gz")
    assert pssp.read_labels(tmp_path / "labels.tsv.gz") == pssp.read_labels(source)

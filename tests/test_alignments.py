import gzip
import io
import random
import re
import shutil
import subprocess

import numpy as np
import pssp
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from pssp.alphabets import AMINO_ACIDS, EIGHT_TO_THREE
from pssp.formats.alignment_writers import write_aligned
from pssp.formats.alignments import alignment_files, read_alignment
from pssp.inference import families
from pssp.inference.pooling import pool
from pssp.tracks import NUMBERS, TRACKS
from samples import UBIQUITIN, sequences
from tiny_models import write_tiny_model

EXAMPLE = ROOT / "examples/ubiquitin-family.a3m"

NAMES = ["query/5-14", "second", "third", "second"]
ALIGNED = ["-MKVL--AEGWHT", "PMRVLDSAE-WHS", "---IL-GAQGFHT", "-MKIM--SDGW--"]
A3M_ROWS = ["MKVLAEGWHT", "pMRVLdsAE-WHS", "--ILgAQGFHT", "MKIMSDGW--"]


def fasta(rows, names=NAMES):
    return "".join(f">{name}\n{row}\n" for name, row in zip(names, rows, strict=False))


def blocks(rows, width, names=NAMES, after="", between="\n"):
    return between.join(
        "".join(
            f"{name:<16}{row[start : start + width]}{after}\n"
            for name, row in zip(names, rows, strict=False)
        )
        for start in range(0, len(rows[0]), width)
    )


A2M = [".MKVL..AEGWHT", "pMRVLdsAE-WHS", ".--IL.gAQGFHT", ".MKIM..SDGW--"]
A3M = fasta(A3M_ROWS)
STOCKHOLM = f"# STOCKHOLM 1.0\n#=GF ID x\n\n{blocks(A2M, 99)}#=GR third PP {'9' * 13}\n//\n"
FORMS = {
    "A3M": A3M,
    "A3M with a gapped query": fasta(
        ["-MKVL-AEGWHT", "PMRVLdSAE-WHS", "---ILGAQGFHT", "-MKIM-SDGW--"]
    ),
    "ColabFold's": f"#10\t1\n{A3M}\0",
    "HH-suite's": f"#name\n>ss_pred PSIPRED\nCHHHHHHHHC\n>ss_conf\n9876543210\n{A3M}",
    "A2M": fasta(A2M),
    "aligned FASTA": fasta(ALIGNED),
    "dots for gaps": fasta(row.replace("-", ".") for row in ALIGNED),
    "tildes for gaps": fasta(row.replace("-", "~") for row in ALIGNED),
    "lower case": fasta(ALIGNED).lower(),
    "wrapped and numbered": fasta(f"1 {row[:4]} {row[4:8]}\n\n9 {row[8:]}" for row in ALIGNED),
    "a stop after one row": fasta([ALIGNED[0] + "*", *ALIGNED[1:]]),
    "a column of stops": fasta([ALIGNED[0] + "*", *(row + "-" for row in ALIGNED[1:])]),
    "from Windows": "\ufeff" + A3M.replace("\n", "\r\n").rstrip(),
    "gzip": gzip.compress(STOCKHOLM.encode()),
    "Stockholm": STOCKHOLM,
    "Stockholm in blocks": f"# STOCKHOLM 1.0\n{blocks(ALIGNED, 5)}//",
    "blocks with no line between": f"# STOCKHOLM 1.0\n{blocks(ALIGNED, 5, between='')}//",
    "Clustal": "CLUSTAL O(1.2.4)\n\n\n" + blocks(ALIGNED, 5, between=" " * 16 + "*:.\n\n"),
    "Clustal with counts": "CLUSTAL W\n\n" + blocks(ALIGNED, 7, after="\t7"),
    "MUSCLE's": "MUSCLE (3.8) multiple sequence alignment\n\n" + blocks(ALIGNED, 60),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return pssp.Model(write_tiny_model(tmp_path_factory.mktemp("model")))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows_and_prediction(file, model, form):
    path = file(FORMS[form])
    alignment = read_alignment(path)
    assert (list(alignment.headers), list(alignment.rows)) == (NAMES, A3M_ROWS)
    found = pssp.predict_alignment(path, model)
    expected = pssp.predict_alignment(file(A3M, "plain.a3m"), model)
    assert (found.id, found.sequence, found.numbers[0]) == (NAMES[0], A3M_ROWS[0], "5")
    assert found == expected
    np.testing.assert_array_equal(found.p8, expected.p8)


@given(st.integers(0, 2**32), st.sampled_from(["fasta", "stockholm", "clustal"]))
def test_each_residue_of_what_biopython_writes_is_kept_in_its_place(tmp_path, seed, format):
    from Bio import AlignIO

    rng = random.Random(seed)
    width, count = rng.randint(1, 130), rng.randint(1, 6)
    rows = ["W" + "".join(rng.choices("MKVDF--", k=width)) for _ in range(count)]
    names = [f"row{index}" for index in range(count)]
    AlignIO.convert(io.StringIO(fasta(rows, names)), "fasta", tmp_path / "written", format)
    alignment = read_alignment(tmp_path / "written")
    assert [header.split()[0] for header in alignment.headers] == names
    for written, read, letters in zip(rows, alignment.rows, alignment.matrix(), strict=True):
        assert read.replace("-", "").upper() == written.replace("-", "")
        under_query = [
            letter for letter, above in zip(written, rows[0], strict=True) if above != "-"
        ]
        assert letters.tobytes().decode() == "".join(under_query)


def test_residues_that_the_query_has_as_insertions_are_predicted_too(file):
    alignment = read_alignment(file(fasta(["mKVlA-Gw", "KIsaSDG", "-VAEG"])))
    assert list(alignment.rows) == ["MKVLAGW", "-KIsa-SdG-", "--V-AeG-"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "this file is empty"),
        ("id\tsequence\na\tMKV\n", "this is no alignment"),
        (A3M.encode("utf-16"), "UTF-16"),
        (">ss_pred\nCHHHC\n", "has no sequence"),
        (fasta(["---", "MKV"]), "the sequence is empty"),
        (fasta(["MKVLA", "MKV"]), r"line 3 \(second\): this row has 3 columns and the first has 5"),
        (A3M[:-4], "line 7 .* cut short"),
        (fasta(["MKVLA", "MK/LA"]), r"line 3 \(second\): '/' is neither"),
        (fasta(["MKVLA", "MKéLA"]), "'é' is neither"),
        (fasta(["ACGT" * 15 + "-"] * 2), "looks like DNA"),
        (STOCKHOLM.removesuffix("//\n"), "cut short"),
        (STOCKHOLM * 2, "line 10: a second alignment"),
        (FORMS["Clustal"] * 2, "a second alignment"),
        (FORMS["Clustal"].rpartition("third")[0], r"\(third\): this row has 10 columns"),
        (A3M + "\0" + fasta(["AAAAAAAAAA"]), "line 9: a second alignment"),
        (f"#4,5\t1,1\n{A3M}", "chains add up to 9 residues, not 10"),
    ],
    ids=range(16),
)
def test_what_is_refused(file, text, message):
    with pytest.raises(pssp.InputError, match=message):
        read_alignment(file(text))


def test_a_folder_gives_its_files_and_names_the_rest(file, tmp_path, caplog):
    paths = [file(A3M, name) for name in ("all/a.a3m", "all/b.sto", "all/.hidden", "c.a3m")]
    assert alignment_files([paths[3], tmp_path / "all"]) == [paths[3], *paths[:2]]
    assert ".hidden" in caplog.text


def test_a_query_alone_or_with_its_copies_is_predicted_as_usual(file, model):
    [alone] = pssp.predict({NAMES[0]: UBIQUITIN}, model)
    for rows in ([UBIQUITIN], [UBIQUITIN, UBIQUITIN, "-" * 76, "-" * 30 + UBIQUITIN[30:]]):
        found = pssp.predict_alignment(file(fasta(rows)), model)
        assert found == alone
        np.testing.assert_array_equal(found.p3, alone.p3)


def test_unrelated_rows_of_one_length_are_named_and_not_pooled(file, model, caplog):
    rows = sequences(4, 90, 90)
    found = pssp.predict_alignment(file(fasta(rows)), model)
    np.testing.assert_array_equal(found.p3, pssp.predict(rows[0], model)[0].p3)
    assert "3 of the other 3 rows hardly resemble it" in caplog.text


def test_every_track_is_pooled_where_a_relative_has_residues(file, model):
    relative = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVwwEEKEGIPPQQ" + "-" * 36
    found = pssp.predict_alignment(file(fasta([UBIQUITIN, relative])), model, threads=2)
    alone, other = pssp.predict([UBIQUITIN, relative.upper().strip("-")], model)
    assert list(found.tracks) == list(TRACKS)
    for name, track in NUMBERS.items():
        beyond = slice(40 + track.smoothing, None)
        np.testing.assert_allclose(
            found.tracks[name][beyond], alone.tracks[name][beyond], atol=1e-4
        )
        assert found.tracks[name][:40] != pytest.approx(alone.tracks[name][:40], abs=1e-3)
    # The relative's own insertion moves its later residues by two.
    ends = np.stack([alone.rsa[:40], np.delete(other.rsa, [30, 31])])
    assert (ends.min(0) - 1e-6 <= found.rsa[:40]).all()
    assert (found.rsa[:40] <= ends.max(0) + 1e-6).all()


def test_angles_are_pooled_the_short_way_round():
    outputs = np.stack([NUMBERS["psi"].to_outputs([angle]) for angle in (170, -170)])
    pooled = pool(outputs, np.ones((2, 1), bool), np.eye(2), ["psi"])
    assert NUMBERS["psi"].from_outputs(pooled) == pytest.approx([175], abs=0.1)


def test_rows_that_agree_are_surer_than_one_and_the_states_keep_agreeing():
    p8 = np.float32([0.5, 0.1, 0, 0.1, 0, 0.1, 0.1, 0.1])
    outputs = np.tile(np.hstack([p8 @ EIGHT_TO_THREE, p8]), (9, 1, 1))
    [pooled] = pool(outputs, np.ones((9, 1), bool), np.eye(9), ["p3", "p8"])
    assert 0.65 < pooled[0] < 0.8
    np.testing.assert_allclose(pooled[3:] @ EIGHT_TO_THREE, pooled[:3], atol=1e-6)


def test_near_copies_share_one_vote():
    outputs = np.float32([0, 1, 1, 1])[:, None, None]
    similarity = np.eye(4)
    apart = pool(outputs, np.ones((4, 1), bool), similarity, ["rsa"])
    similarity[1:, 1:] = 1
    alike = pool(outputs, np.ones((4, 1), bool), similarity, ["rsa"])
    assert (apart.item(), alike.item()) == pytest.approx((3 / 6, 1 / 4))


def test_diverse_rows_are_found_behind_thousands_of_near_copies():
    rng = np.random.default_rng(0)
    letters = np.frombuffer(AMINO_ACIDS.encode(), np.uint8)
    changed = np.repeat([0, 0.02, 0.5], [1, 5000, 40])[:, None] > rng.random((5041, 200))
    matrix = np.where(changed, rng.choice(letters, changed.shape), rng.choice(letters, 200))
    query, *others = families.choose_rows(matrix, "query")
    assert (query, len(set(others))) == (0, families.MOST_ROWS - 1)
    assert min(others) > 5000


def test_each_chain_of_a_colabfold_complex_is_predicted_from_its_own_rows(file, model):
    first, second = ["MKVLAEGWHT", "MRVLdsAE-WHS"], ["PEDNQSTY", "PDDNkESTF"]
    rows = [first[0] + second[0], first[1] + "-" * 8, "-" * 10 + second[1]]
    path = file("#10,8\t1,2\n" + fasta(rows, ["101\t102", "a", "b"]), "complex.a3m")
    found = pssp.predict_alignment(path, model)
    apart = [pssp.predict_alignment(file(fasta(chain)), model) for chain in (first, second)]
    assert (found.id, found.breaks) == ("101", (10,))
    np.testing.assert_array_equal(found.p8, np.vstack([chain.p8 for chain in apart]))
    written = write_aligned("hhsuite", found, read_alignment(path))
    assert read_alignment(file(written)).query.breaks == (10,)


def written(format, path, model):
    return write_aligned(format, pssp.predict_alignment(path, model), read_alignment(path)).decode()


def test_hhsuite_gets_the_whole_alignment_and_a_new_prediction(file, model):
    observed = ">ss_dssp\nCHHHHHHH-C\n"
    path = file(observed + FORMS["HH-suite's"])
    text, states = written("hhsuite", path, model), pssp.predict_alignment(path, model).ss3
    layout = rf"{observed}>ss_pred.*\n{states}\n>ss_conf.*\n\d{{10}}\n{re.escape(A3M)}"
    assert re.fullmatch(layout, text)
    assert written("hhsuite", file(STOCKHOLM), model) == text.removeprefix(observed)
    assert written("hhsuite", file(text), model) == text


@pytest.mark.skipif(not shutil.which("hhmake"), reason="needs HH-suite")
@pytest.mark.parametrize("text", [EXAMPLE.read_text(), STOCKHOLM], ids=["A3M", "Stockholm"])
def test_hhmake_takes_the_prediction_and_the_rows(file, tmp_path, model, text):
    path = file(text)
    alignment, states = read_alignment(path), pssp.predict_alignment(path, model).ss3
    annotated = file(written("hhsuite", path, model), "annotated.a3m")
    subprocess.run(
        ["hhmake", "-i", annotated, "-o", tmp_path / "out.hhm"],
        check=True,
        timeout=60,
    )
    profile = (tmp_path / "out.hhm").read_text()
    assert re.search(rf">ss_pred.*\n{states}\n>ss_conf.*\n\d{{{len(states)}}}\n", profile)
    assert f"LENG  {len(states)} match states" in profile
    assert f"out of {len(alignment.rows) + 2} sequences" in profile  # it counts our two rows


def test_jalview_gets_a_cell_for_each_column(file, model):
    def rows(text):
        lines = [line.split("\t") for line in written("jalview", file(text), model).splitlines()]
        return [line[-1].split("|")[:-1] for line in lines if line[0].endswith("GRAPH")]

    by_column, by_residue = rows(fasta(ALIGNED)), rows(A3M)
    assert len(by_column) > 1
    for columns, residues in zip(by_column, by_residue, strict=True):
        assert columns == ["", *residues[:4], "", "", *residues[4:]]
    assert "SEQUENCE_REF\tALIGNMENT\n" in written("jalview", file(STOCKHOLM), model)


def test_the_example_with_a_shipped_model():
    prediction = pssp.predict_alignment(EXAMPLE, "fast")
    assert (prediction.sequence, prediction.ss3[24:31]) == (UBIQUITIN, "HHHHHHH")
    np.testing.assert_allclose(prediction.p3.sum(1), 1, atol=1e-5)

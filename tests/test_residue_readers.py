"""The readers of files with a row or a cell for each residue."""

import json
from contextlib import suppress

import numpy as np
import pssp
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from pssp.formats.accessibility import MAXIMUM_AREAS

CASES = ROOT / "tests/cases"
NETSURFP_HEADER = (
    "id, seq, n, rsa, asa, q3, p[q3_H], p[q3_E], p[q3_C], q8, p[q8_G], p[q8_H], p[q8_I], p[q8_B], "
    "p[q8_E], p[q8_S], p[q8_T], p[q8_C], phi, psi, disorder\n"
)


def rows(template, states, first=1):
    return "".join(template.format(n=n, state=state) for n, state in enumerate(states, first))


def horizontal(states):
    blocks = []
    for start in range(0, len(states) + 1, 60):  # with an empty block at a multiple of 60
        part = states[start : start + 60]
        ruler = "".join(f"{mark:10}" for mark in range(start + 10, start + len(part) + 1, 10))
        blocks.append(
            f"\nConf: {'9' * len(part)}\nPred: {part}\n  AA: {'A' * len(part)}\n      {ruler}\n"
        )
    return "".join(blocks)


def vertical(states):
    return rows("{n:4} A {state}   0.100  0.700  0.200\n", states)


def netsurfp(states):
    row = ">p a,b,A,{n},0.5,55.1,{state},0.7,0.2,0.1,G,0.3,0.4,0,0,0.2,0,0,0.1,-60.5,140.0,0.8\n"
    return NETSURFP_HEADER + rows(row, states)


# Each writes one protein's file.
TOOLS = {
    "ss2": lambda states: "# PSIPRED VFORMAT (PSIPRED V4.0)\n\n" + vertical(states),
    "ss": vertical,
    "horiz": lambda states: "# PSIPRED HFORMAT (PSIPRED V4.0)\n" + horizontal(states),
    "bare horiz": horizontal,
    "raptorx": lambda states: "#RaptorX\n#probabilities are in the order of H E C, the 3\n"
    + rows("{n} A {state} 0.7 0.2 0.1 \n", states),
    "porter": lambda states: "#\tAA\tSS\tHelix\tSheet\tCoil\n"
    + rows("{n}\tA\t{state}\t0.7\t0.2\t0.1\n", states),
    "microbrewery": lambda states: ">p\n" + TOOLS["porter"](states),
    "spider3": lambda states: "# SEQ SS ASA Phi Psi P(C) P(H) P(E)\n"
    + rows("{n} A {state} 55.1 -60.5 140.0 0.1 0.7 0.2\n", states),
    "spot1d": lambda states: ",AA,SS3,ASA,Psi,Phi,P3C,P3E,P3H\n"
    + rows("{n},A,{state},55.1,140.0,-60.5,0.1,0.2,0.7\n", states, first=0),
    "netsurfp": netsurfp,
    "jpred": lambda states: "\njnetpred:" + rows("{state},", states.replace("C", "-")) + "\n"
    + "".join(f"JNETPROP{key}:{'0.3,' * len(states)}\n" for key in "EHC"),
    "jalview": lambda states: "JALVIEW_ANNOTATION\nSEQUENCE_REF\tp\nNO_GRAPH\tx\t"
    + rows("{state}|", states).replace("C", "") + "\n",
    "jsonl": lambda states: json.dumps({"id": "p", "ss3": states}) + "\n",
}  # fmt: skip
LENGTHS = st.sampled_from([1, 2, 9, 10, 11, 50, 59, 60, 61, 69, 120])
PROTEINS = st.lists(
    st.builds(
        lambda motif, length: (motif * length)[:length],
        st.text("HEC", min_size=1, max_size=4),
        LENGTHS,
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("tool", TOOLS)
@settings(max_examples=20)
@given(proteins=PROTEINS)
def test_joined_files_give_every_protein(file, tool, proteins):
    if tool == "bare horiz":  # only a ruler can tell a short protein from a last block
        proteins = [states * 10 if len(states) < 10 else states for states in proteins]
    chains = pssp.read_labels(file("".join(map(TOOLS[tool], proteins))))
    assert [chain.ss3 for chain in chains] == proteins


@pytest.mark.parametrize("tool", TOOLS)
@settings(max_examples=20)
@given(proteins=PROTEINS, place=st.integers(0, 10_000), junk=st.sampled_from('",x;|'))
def test_a_stray_character_loses_no_residue_in_silence(file, tool, proteins, place, junk):
    text = "".join(map(TOOLS[tool], proteins))
    ends = [index for index, character in enumerate(text) if character == "\n"]
    place = ends[place % len(ends)]
    with suppress(pssp.InputError):
        chains = pssp.read_labels(file(text[:place] + junk + text[place:]))
        assert sum(map(len, chains)) >= sum(map(len, proteins))


@pytest.mark.parametrize("tool", ["spider3", "spot1d", "netsurfp"])
def test_areas_and_angles_come_out_in_our_units(file, tool):
    [chain] = pssp.read_labels(file(TOOLS[tool]("HC")))
    np.testing.assert_allclose(chain.rsa, [55.1 / MAXIMUM_AREAS["A"]] * 2, rtol=1e-6)
    assert (chain.burial, chain.phi.tolist(), chain.psi.tolist()) == ("EE", [-60.5] * 2, [140] * 2)
    np.testing.assert_allclose(chain.p3, [[0.7, 0.2, 0.1]] * 2)


def test_netsurfps_disorder_and_eight_states(file):
    [chain] = pssp.read_labels(file(netsurfp("HC")))
    assert (chain.id, chain.ss8, chain.disorder) == ("p", "GG", "DD")
    np.testing.assert_allclose(chain.p_disorder, [0.8, 0.8])
    np.testing.assert_allclose(chain.p8[0], [0.4, 0.3, 0, 0.2, 0, 0, 0, 0.1])


def test_netsurfps_biolib_layout(file, caplog):
    header = ",residue," + "".join(f"q8({state})," for state in "ghibestc")
    header += "q3(h),q3(e),q3(c),disorder(p_f),disorder(p_t),rsa,phi,psi,q8,q3\n"
    row = "0,G,8.3e-05,0.99,0,0,0,0,0,0,0.99,8.3e-05,0.01,0.9,0.1,0.3,-60,-40,G,E\n"
    [chain] = pssp.read_labels(file(header + row))
    assert (chain.ss3, chain.ss8, chain.disorder, chain.burial) == ("H", "H", "O", "B")
    assert chain.rsa[0] == pytest.approx(0.3 * 78.7 / 104)
    assert "contradict" in caplog.text


def test_probabilities_that_lack_a_column_are_named(file, caplog):
    [chain] = pssp.read_labels(file("pos,ss3,helix,sheet\n1,H,0.7,0.2\n"))
    assert chain.p3 is None
    assert "lacks p3_C" in caplog.text


def test_jpreds_burial(file):
    [chain] = pssp.read_labels(file("jnetpred:H,-,\nJNETSOL25:B,-,\nJNETSOL5:-,-,\n"))
    assert chain.burial == "BE"


def test_caids_predictions(file):
    text = ">a\n1\tM\t0.4\t1\n2\tK\t0.1\t0\n>b\n1\tW\t0.9\t\n"
    first, second = pssp.read_labels(file(text, "x.caid"))
    assert (first.sequence, first.disorder, second.id, second.disorder) == ("MK", "DO", "b", "D")
    np.testing.assert_allclose(first.p_disorder, [0.4, 0.1])


def test_percentages_are_divided_and_logits_normalised(file):
    [chain] = pssp.read_labels(CASES / "percentages.spot1d")
    np.testing.assert_allclose(chain.p3, [[0.05, 0.05, 0.9]])
    np.testing.assert_allclose(chain.p8, [[0.04, 0.01, 0, 0.04, 0.01, 0.05, 0.05, 0.8]])
    [chain] = pssp.read_labels(file(f",AA,SS3,P3C,P3E,P3H\n0,M,H,-1,-1,{np.log(8) - 1}\n"))
    np.testing.assert_allclose(chain.p3, [[0.8, 0.1, 0.1]], rtol=1e-6)
    [chain] = pssp.read_labels(file("pos,aa,rsa,disorder,phi\n1,M,80,10,360\n2,K,1,90,300\n"))
    np.testing.assert_allclose(
        [chain.rsa, chain.p_disorder, chain.phi], [[0.8, 0.01], [0.1, 0.9], [np.nan, -60]]
    )


@pytest.mark.parametrize(
    "text",
    [
        "id,position,p3_H,p3_E,p3_C\nx,1,0.7,0.2,0.1\nx,2,0.1,0.2,0.7\n",
        "id,prob_C,prob_H,prob_E\nx,0.1,0.7,0.2\nx,0.7,0.1,0.2\n",
        "H\tE\tC\n0.7\t0.2\t0.1\n0.1\t0.2\t0.7\n",
        "pos;helix;strand;coil\n1;0,7;0,2;0,1\n2;0,1;0,2;0,7\n",
        '"position" "P(H)" "P(E)" "P(C)"\n"1" 1 70 20 10\n"2" 2 10 20 70\n',
    ],
)
def test_a_table_of_probabilities_alone(file, text):
    [chain] = pssp.read_labels(file(text, "x.csv"))
    assert (chain.id, chain.ss3) == ("x", "HC")
    np.testing.assert_allclose(chain.p3, [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "pandas-index-rows.tsv").read_text(),
        '"","id","position","residue","ss3","ss8"\n"1","a",1,"M","H",NA\n"2","a",2,"K","H",NA\n',
        "id\tposition\tresidue\tss3\n1\ta\t1\tM\tH\n2\ta\t2\tK\tH\n",
        "id,position,residue,ss3,\na,1.0,M,H,0\na,2.0,K,H,1\n",
        "id,position,residue,ss3,\na,1,M,H\na,2,K,H\n",
        "Run 3,,,\n,,,\nID,Pos,AA,SS,,\na,1,m,h,,\n,,,\na,2,k,h,,\n",
    ],
)
def test_rows_as_pandas_r_and_spreadsheets_save_them(file, text):
    assert pssp.read_labels(file(text)) == [pssp.Chain(id="a", sequence="MK", ss3="HH")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOOLS["ss2"]("") + TOOLS["ss2"]("H"), "line 1: no rows follow"),
        (TOOLS["porter"]("H") + TOOLS["porter"](""), "line 3: no rows follow"),
        (">a\n" + TOOLS["microbrewery"]("H"), r"\(a\): no rows follow"),
        ("1\tA\tH\t1\t0\t0\n" + TOOLS["porter"]("H"), "line 1: this row has no header"),
        (TOOLS["porter"]("HH").replace("0.1\n2", "x\n2"), "line 2.*p3_C must be a number"),
        (TOOLS["porter"]("HHH").replace("0.7", "7", 1), "neither probabilities"),
        (TOOLS["porter"]("HHH").replace("0.7", "-0.7", 1), "neither probabilities"),
        (TOOLS["spot1d"]("H").replace("140.0", "1400"), "no angle"),
        (TOOLS["jpred"]("H").rstrip() + TOOLS["jpred"]("H").lstrip(), "no line break"),
        (TOOLS["jpred"]("H") + "JNETPROPH:0.1,\n", "cut off or damaged"),
        (TOOLS["horiz"]("H" * 70).replace("        70", "       130"), "a block is missing"),
        ('{"id": "a", "ss3": 3}\n', "ss3 must be a string"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.read_labels(file(text))


@pytest.mark.parametrize(
    "columns",
    [{"x": [1]}, {"id": ["a"]}, {"id": [None], "ss3": ["H"]}, {"residue": [[1]], "ss3": ["H"]}],
)
def test_a_foreign_parquet_table_is_refused(tmp_path, columns):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "x.parquet")
    with pytest.raises(pssp.InputError):
        pssp.read_labels(tmp_path / "x.parquet")


@pytest.mark.parametrize("folder", ["spot1d", "spider3", "netsurfp"])
def test_real_tracks_are_those_of_proteins(shared, folder):
    paths = [path for path in (shared / "formats" / folder).iterdir() if path.suffix != ".seq"]
    assert paths
    for path in paths:
        [chain] = pssp.read_labels(path)
        assert 0.15 < chain.rsa.mean() < 0.55, path
        assert np.mean(chain.phi < 0) > 0.8, path

import csv
import json

import numpy as np
import pssp
import pytest
from pssp import Chain


def test_per_state_metrics(engine):
    reference = Chain(id="a", sequence="AAAACCCCWX", ss3="HHHHCCCC?C")
    metrics = pssp.score(reference, Chain(id="a", ss3="HHHCCCHEHC")).three_states
    assert metrics.confusion.tolist() == [[3, 0, 1], [0, 0, 0], [1, 1, 3]]
    helix = metrics.per_state["H"]
    assert [helix[name] for name in ("accuracy", "precision", "f1", "mcc")] == pytest.approx(
        [75, 75, 75, 55]
    )
    assert (metrics.per_state["C"]["recall"], metrics.per_state["C"]["precision"]) == (60, 75)
    assert {metrics.per_state["E"][name] for name in ("accuracy", "f1", "mcc", "sov99")} == {None}
    assert metrics.mcc == pytest.approx(100 * (6 * 9 - 36) / (48 * 40) ** 0.5)
    assert [metrics.per_amino_acid[letter] for letter in "ACW"] == [75, 50, None]


def test_q_over_residues_and_over_chains(engine):
    scores = pssp.score(["HHH", "E"], ["HHH", "C"])
    assert (scores.q3, scores.three_states.q_mean, scores.q8) == (75, 50, None)


def test_a_predictions_own_three_states_count(engine):
    scores = pssp.score(Chain(id="a", ss8="GGB"), Chain(id="a", ss3="HHE", ss8="TTB"))
    assert (scores.q3, round(scores.q8)) == (100, 33)


def test_another_reduction(engine):
    assert pssp.score(["HGBE"], ["HCCE"], reduction="H,E").q3 == 100
    assert pssp.score({"a": "HGBE"}, {"a": "HCCE"}).q3 == 50


@pytest.mark.parametrize(
    ("references", "predictions", "message"),
    [
        (["HH"], ["H"], "chain 1: 1 states for 2"),
        (["H", "H"], ["H"], "2 references, but 1"),
        (["HH"], ["HZ"], "'Z' is no state"),
        (["Hé"], ["HH"], "'é' is no state"),
        (["HH"], ["H?"], r"has \? at a labelled residue"),
        ("HHH", "HHC", "pass states in a list"),
        ([], [], "one or more"),
        (list("HHEC"), list("HHEC"), "4 single letters"),
        (np.array(list("HHEC")), np.array(list("HHEC")), "4 single letters"),
        (["HH", None], ["HH", "HH"], "chain 2: its states are missing"),
        (["HH"], ["H\ud800"], "is no state"),
        (["HH"], ["HX"], "at a labelled residue"),
        ({"a": "HH", "b": np.nan}, {"a": "HH"}, r"b: its states are missing \(nan\)"),
        ({"a": "HH"}, {"a": np.zeros((2, 3))}, "a: expected a string .* not ndarray"),
        ({"a": "HH"}, {"a": "HZ"}, "a: 'Z'"),
        (5, 5, "expected a path"),
    ],
)
def test_refusals(engine, references, predictions, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.score(references, predictions)


def test_spot1d_single_on_casp14(cli, shared, tmp_path):
    files = shared / "data/test/CASP14-FM.tsv", shared / "data/predictions/SPOT-1D-Single.CASP14-FM"
    found = json.loads(
        cli("score", *files, "--json", "--per-chain", tmp_path / "chains.tsv").stdout
    )
    assert [round(found[key], 2) for key in ("chains", "residues", "q3", "q8")] == [
        15,
        2530,
        73.64,
        60.08,
    ]
    assert len((tmp_path / "chains.tsv").read_text().splitlines()) == 16
    assert "73.64" in cli("score", *files).stdout


def test_the_command_stops_by_name_or_scores_the_common_chains(cli, file):
    reference = file("id,sequence,ss3\na,MK,HH\nlost,WW,EE\n", "reference.csv")
    prediction = file("id,sequence,ss3\na,MK,HC\n", "prediction.csv")
    assert (
        "1 missing from the prediction: lost"
        in cli("score", reference, prediction, status=1).stderr
    )
    assert (
        "1 chain, 2 residues; 1 left out" in cli("score", reference, prediction, "--common").stdout
    )
    assert (
        "also an input"
        in cli("score", reference, prediction, "--per-chain", reference, status=1).stderr
    )


BOTH = Chain(id="a", ss3="HHHHEE", ss8="HHGGBE")


def test_any_reduction_scores_a_table_against_itself_at_100():
    assert pssp.score(BOTH, BOTH, reduction="H,E").q3 == 100


@pytest.mark.parametrize("side", ["reference", "prediction"])
def test_a_reduction_is_not_applied_to_one_side_unasked(side):
    sides = [BOTH, Chain(id="a", ss3="HHCCCE")][:: 1 if side == "prediction" else -1]
    with pytest.raises(pssp.InputError, match=f"the {side} has only three for a"):
        pssp.score(*sides, reduction="H,E")
    with pytest.raises(pssp.InputError, match="only three"):
        pssp.compare(sides[0], sides[1], sides[1], reduction="H,E")
    assert pssp.score(*sides, reduction="H,E", already_reduced=True).q3 == 100
    assert pssp.score(*sides, reduction="ghi, be").q3 == 50


def test_strings_that_are_reduced_on_one_side_get_a_message(caplog):
    pssp.score(["HGBE"], ["HHEE"], reduction="H,E")
    assert "changed one side only" in caplog.text


def test_probabilities_alone_are_scored_by_the_most_probable_state():
    reference = Chain(id="a", ss8="HGEC")
    p3 = np.array([[0.6, 0.2, 0.2], [0.5, 0.1, 0.4], [0.1, 0.2, 0.7], [0, 0, 1]], np.float32)
    assert pssp.score(reference, Chain(id="a", p3=p3)).q3 == 75
    scores = pssp.score(reference, Chain(id="a", p8=np.eye(8, dtype=np.float32)[[0, 0, 3, 7]]))
    assert (scores.q3, scores.q8) == (100, 75)


def test_designs_are_scored_against_one_target_by_position(cli, file, tmp_path):
    target = file("id,sequence,ss3\nwanted,MKVL,HHH?\n", "target.csv")
    designs = file("id,sequence,ss3\nd,AAAA,CHCC\nd,WWWW,HHHE\nshort,AA,HH\n", "designs.csv")
    refusal = cli("score", "--target", target, designs, status=1).stderr
    assert "not of the target's length (4): short" in refusal
    table = tmp_path / "designs.tsv"
    text = cli("score", designs, "--target", target, "--common", "--per-chain", table).stdout
    assert text.splitlines()[2].split() == ["d", "100.00", "100.00"]
    rows = [line.split("\t")[:3] for line in table.read_text().splitlines()[1:]]
    assert rows == [["d", "3", "33.3333"], ["d", "3", "100.0000"]]
    assert "must be one chain" in cli("score", "--target", designs, target, status=1).stderr
    cli("score", "--target", target, target, designs, status=2)
    assert pssp.score(["HHCC"], ["HHCC", "CCCC"], target=True).q3 == 75


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("score", ["-o", "x.txt", "--per-chain", "./x.txt"], "two outputs"),
        ("score", ["-o", "x.csv"], "would not be a .csv file"),
        ("score", ["--json", "-o", "x.html"], "would not be a .html file"),
        ("score", ["--per-chain", "x.xlsx"], "would not be a .xlsx file"),
        ("score", ["--per-chain", "x.tsv", "-o", "absent/x.txt"], "folder does not exist"),
        ("compare", ["a.csv", "-o", "x", "--html", "x"], "two outputs"),
        ("compare", ["a.csv", "--html", "x.pdf"], "would not be a .pdf file"),
        ("compare", ["a.csv", "-o", "x.html"], "would not be a .html file"),
    ],
)
def test_an_output_that_would_be_lost_or_mislabelled_is_refused(
    cli, file, command, options, message
):
    folder = file("id,sequence,ss3\na,MK,HH\n", "a.csv").parent
    assert message in cli(command, "a.csv", "a.csv", *options, cwd=folder, status=1).stderr
    assert [path.name for path in folder.iterdir()] == ["a.csv"]


def test_outputs_hold_what_their_names_say_and_ids_stay_text(cli, file, tmp_path):
    table = file("id\tsequence\tss3\n=1+1\tMK\tHH\nred\x1b[31m\tMW\tHC\n", "a.tsv")
    cli("score", table, table, "-o", tmp_path / "x.json", "--per-chain", tmp_path / "x.csv")
    assert json.loads((tmp_path / "x.json").read_text())["q3"] == 100
    rows = list(csv.reader((tmp_path / "x.csv").read_text().splitlines()))
    assert rows[1][:3] == ["'=1+1", "2", "100.0000"]
    target = file("id,sequence,ss3\nt,MK,HH\n", "target.csv")
    for options in ([], ["--per-chain", "-", "-o", tmp_path / "x.txt"]):
        assert r"red\x1b[31m" in cli("score", "--target", target, table, *options).stdout


def test_a_table_of_probabilities_alone_is_scored(file):
    reference = file("id,sequence,ss3\na,MK,HE\n", "reference.csv")
    table = file("id,residue,p3_H,p3_E,p3_C\na,M,0.5,0.2,0.3\na,K,0.1,0.2,0.7\n", "predicted.csv")
    assert pssp.score(reference, table).three_states.confusion[:2].tolist() == [
        [1, 0, 0],
        [0, 0, 1],
    ]

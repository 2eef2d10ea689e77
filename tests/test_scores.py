import json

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

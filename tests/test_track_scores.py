import json
from dataclasses import replace

import numpy as np
import pssp
import pytest
from pssp import Chain
from pssp.report.benchmark import benchmark, benchmark_tables
from pssp.report.comparison_tables import comparison_tables
from pssp.report.page import comparison_page
from pssp.report.score_tables import score_text
from pssp.report.tables import as_text
from samples import UBIQUITIN

RAMP = np.linspace(0, 1, len(UBIQUITIN), dtype=np.float32)
PREDICTION = Chain(
    id="u", sequence=UBIQUITIN, ss3="H" * 76, p_disorder=RAMP, rsa=RAMP**2, phi=RAMP * 170
)
DISORDER = Chain(id="u", sequence=UBIQUITIN, disorder="D" * 10 + "?" * 6 + "O" * 30 + "D" * 30)


def test_tracks_follow_the_alignment_of_a_structure():
    resolved = np.r_[5:25, 35:55]
    reference = Chain(
        id="u",
        sequence="".join(UBIQUITIN[at] for at in resolved),
        ss3="H" * 40,
        rsa=PREDICTION.rsa[resolved],
        phi=PREDICTION.phi[resolved] - 350,
        psi=PREDICTION.phi[resolved],
    )
    scores = pssp.score(reference, PREDICTION)
    assert (scores.rsa_r, scores.phi_mae) == pytest.approx((1, 10), abs=1e-4)
    assert (scores.to_dict()["psi_mae"], scores.to_dict()["disorder_auc"]) == (None, None)
    assert scores.per_chain()["phi_mae"] == pytest.approx([10], abs=1e-4)
    assert "Mean error (degrees)  10.00" in score_text(scores)


def test_a_reference_may_have_no_states():
    scores = pssp.score(DISORDER, PREDICTION)
    found = json.loads(json.dumps(scores.to_dict(), allow_nan=False))
    assert [found[key] for key in ("disorder_auc", "q3", "chains", "residues")] == [
        0.75,
        None,
        1,
        70,
    ]
    assert "0.750" in score_text(scores)


def test_residues_that_have_no_prediction_are_counted(caplog):
    references = [DISORDER, replace(DISORDER, id="v")]
    scores = pssp.score(references, [PREDICTION, Chain(id="v", ss3="H" * 76)])
    counts = scores.to_dict()["tracks"]["disorder_auc"]
    assert counts == {"chains": 1, "residues": 70, "labelled_residues": 140}
    assert "disorder_auc counts 70 of the 140 residues" in caplog.text
    assert "70 of 140" in score_text(scores)


def test_a_tag_that_the_prediction_lacks_shifts_no_track():
    tagged = Chain(
        id="u",
        sequence="WWW" + UBIQUITIN,
        ss3="???" + "H" * 76,
        disorder="DDD" + DISORDER.disorder,
    )
    track = pssp.score(tagged, PREDICTION).tracks["disorder_auc"]
    assert (track.value, track.residues, track.labelled_residues) == (0.75, 70, 73)


def test_letters_alone_get_advice_on_formats(caplog):
    letters = Chain(id="u", ss3="H" * 76, disorder="D" * 76)
    with pytest.raises(pssp.InputError, match=r"only the letters of disorder.*-f jsonl"):
        pssp.score(DISORDER, letters)
    assert pssp.score(replace(DISORDER, ss3="H" * 76), letters).disorder_auc is None
    assert "-f jsonl" in caplog.text


def test_sides_with_no_track_in_common_are_refused():
    with pytest.raises(pssp.InputError, match="reference has disorder, and the prediction ss3"):
        pssp.score(DISORDER, Chain(id="u", ss3="H" * 76))


def test_a_chain_without_states_is_not_passed_over_among_those_with():
    with pytest.raises(pssp.InputError, match="without states in the prediction: b"):
        pssp.score({"a": "HH", "b": "HH"}, [Chain(id="a", ss3="HH"), Chain(id="b", disorder="DD")])


@pytest.mark.parametrize("states", [None, "H" * 76])
def test_predictors_are_compared_on_the_residues_that_all_know(states):
    partial = Chain(id="u", p_disorder=np.where(RAMP < 0.2, np.nan, 1 - RAMP))
    found = pssp.compare(replace(DISORDER, ss3=states), {"part": partial, "whole": PREDICTION})
    assert [scores.disorder_auc for scores in found.scores] == [0, 1]
    json.dumps(found.to_dict(), allow_nan=False)
    assert "60 of 70" in as_text(*comparison_tables(found))
    assert "60 of 70" in comparison_page(found)


def test_benchmark_takes_a_loaded_model_and_reports_its_tracks(file, monkeypatch):
    test_set = file(f"id,sequence,disorder\nu,{UBIQUITIN},{DISORDER.disorder}\n", "caid.csv")
    monkeypatch.setattr("pssp.report.benchmark.predict", lambda *_, **__: [PREDICTION])
    [result] = benchmark(test_set, pssp.Model("fast"))
    assert (result.test_set, result.model, result.to_dict()["disorder_auc"]) == (
        "caid",
        "fast",
        0.75,
    )
    assert "0.750" in as_text(*benchmark_tables([result]))

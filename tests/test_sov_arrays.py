import numpy as np
import pssp
import pytest


class Tensor:
    """Offers NumPy its values, and nothing else."""

    def __init__(self, values):
        self._values = values

    def __array__(self, dtype=None, copy=None):
        return self._values


def batch(states, seed):
    """Classes padded with -100, a mask that has holes and an empty row, and the same as strings."""
    rng = np.random.default_rng(seed)
    observed = rng.integers(len(states), size=(6, 10)).repeat(4, axis=1)
    predicted = np.where(rng.random((6, 40)) < 0.8, observed, rng.integers(len(states), size=40))
    mask = (np.arange(40) < np.array([40, 31, 8, 1, 0, 17])[:, None]) & (rng.random((6, 40)) < 0.9)
    letters = np.array(list(states))
    strings = [
        ["".join(row) for row in np.where(mask, letters[side], "?")]
        for side in (observed, predicted)
    ]
    return np.where(mask, observed, -100), np.where(mask, predicted, 99), mask, strings


@pytest.mark.parametrize("states", ["HEC", "CEH", "LBEGIHST", "HE"])
@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.int8, np.uint8, np.float32])
def test_classes_score_exactly_as_their_strings(engine, states, dtype):
    observed, predicted, mask, strings = batch(states, len(states))
    scores = pssp.score(observed.astype(dtype), predicted.astype(dtype), mask=mask, states=states)
    assert scores.to_dict() == pssp.score(*strings).to_dict()
    assert (scores.q8 is None) == (len(states) < 8)


@pytest.mark.parametrize("states", ["CHE", "HGIEBTSC", "HE"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_tensors_of_logits_score_exactly_as_their_strings(engine, states, dtype):
    observed, predicted, mask, strings = batch(states, 1)
    logits = np.where(predicted[..., None] == np.arange(len(states)), -1, -np.inf).astype(dtype)
    logits[~mask] = np.nan
    sides = Tensor(np.asfortranarray(observed)), Tensor(logits)
    scores = pssp.score(*sides, mask=Tensor(mask.astype(np.int64)), states=states)
    assert scores.to_dict() == pssp.score(*strings).to_dict()


def test_the_first_of_equal_scores_wins_and_later_changes_do_not_count(engine):
    observed, logits = np.array([[1, 1]]), np.array([[[0, 0.5, 0.5], [0, 0, 1]]])
    scores = pssp.score(observed, logits, states="HEC")
    observed[:] = 0
    assert scores.three_states.confusion[1].tolist() == [0, 1, 1]


def test_what_pad_gives_and_masked_arrays_are_scored(engine):
    padded = pssp.pad(["MKV", "M"], ["HE?", "C"], states=3)
    assert (
        pssp.score(padded.labels, padded.labels, mask=padded.labelled, states="HEC").residues == 3
    )
    masked = np.ma.array([[0, 1]], mask=[[False, True]])
    assert pssp.score(masked, [[0, 0]], states="HEC").q3 == 100


ZEROS = np.zeros((2, 4), int)


@pytest.mark.parametrize(
    ("references", "predictions", "options", "message"),
    [
        (ZEROS, ZEROS, {"states": None}, "needs states="),
        (Tensor(ZEROS), Tensor(ZEROS), {"states": None}, "needs states="),
        (ZEROS, ZEROS, {"states": None, "mask": ZEROS}, "need states="),
        (ZEROS, ZEROS, {"states": "HHC"}, "a letter of its own"),
        (ZEROS, ZEROS, {"states": 3}, "a letter of its own"),
        (ZEROS[0], ZEROS[0], {}, r"shape \(proteins, length\)"),
        (ZEROS, np.zeros((2, 3, 4)), {}, r"scores of shape \(2, 4, 3\)"),
        (ZEROS - 100, ZEROS, {}, r"references\[0, 0\] is no class .* pass a mask"),
        (ZEROS, ZEROS + 256, {}, r"predictions\[0, 0\] is no class"),
        (ZEROS, ZEROS + 3, {}, "no class from 0 to 2"),
        (ZEROS, ZEROS + 0.7, {}, "no class"),
        (ZEROS, np.zeros((2, 4, 3)) + np.array([0, np.nan, 0]), {}, "NaN"),
        (ZEROS, ZEROS, {"mask": [4, 2]}, "mask must have"),
        (ZEROS, ZEROS, {"mask": ZEROS - 1e9}, "mask must be true or 1"),
        ([[0], [0, 1]], ZEROS, {}, "one padded array"),
        (["HHHH"] * 2, ZEROS, {}, "array of numbers"),
    ],
)
def test_refusals(engine, references, predictions, options, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.score(references, predictions, **{"states": "HEC"} | options)

import numpy as np
import pytest
from pssp.scoring.track_metrics import pooled_score
from pssp.tracks import NUMBERS

stats = pytest.importorskip("scipy.stats")


@pytest.mark.parametrize("seed", range(5))
def test_auc_is_scipys_mann_whitney_statistic_with_ties_and_unknowns(seed):
    rng = np.random.default_rng(seed)
    letters = rng.choice(list("OOOD?"), 500)
    predicted = np.round(rng.random(500) + 0.3 * (letters == "D"), 1).astype(np.float32)
    predicted[rng.random(500) < 0.1] = np.nan
    positives, negatives = (predicted[(letters == state) & ~np.isnan(predicted)] for state in "DO")
    expected = stats.mannwhitneyu(positives, negatives).statistic / len(positives) / len(negatives)
    score = pooled_score(NUMBERS["p_disorder"], "".join(letters), predicted)
    assert score == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_correlation_is_scipys(seed):
    rng = np.random.default_rng(seed)
    observed = rng.random(300, np.float32)
    predicted = (observed + rng.random(300, np.float32)) / 2
    expected = stats.pearsonr(observed[10:-10], predicted[10:-10]).statistic
    observed[:10] = predicted[-10:] = np.nan
    assert pooled_score(NUMBERS["rsa"], observed, predicted) == pytest.approx(expected)


def test_angle_errors_are_scipys_rotations():
    from scipy.spatial.transform import Rotation

    observed, predicted = np.random.default_rng(0).uniform(-180, 180, (2, 200, 1))
    first, second = (Rotation.from_euler("z", side, degrees=True) for side in (observed, predicted))
    expected = np.degrees((first * second.inv()).magnitude()).mean()
    assert pooled_score(NUMBERS["phi"], observed[:, 0], predicted[:, 0]) == pytest.approx(expected)
    assert pooled_score(NUMBERS["psi"], np.array([179, np.nan]), np.array([-179, 0])) == 2


@pytest.mark.parametrize(
    ("name", "observed", "predicted"),
    [
        ("p_disorder", "OO?", [0.1, 0.2, 0.3]),
        ("p_disorder", "??", [0.1, 0.2]),
        ("rsa", [0.5, 0.5], [0.1, 0.2]),
        ("rsa", [0.1, 0.2], [0.5, 0.5]),
        ("phi", [np.nan], [60]),
        ("p3", "H", [[1, 0, 0]]),
    ],
)
def test_an_undefined_score_is_none(name, observed, predicted):
    assert pooled_score(NUMBERS[name], observed, np.array(predicted, np.float32)) is None

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.usefixtures("engine")


@given(
    st.lists(st.tuples(*[st.integers(-9, 9)] * 3), min_size=1, max_size=12),
    st.sampled_from(["exact", "approximate"]),
)
def test_euclidean_distances_are_kept(points, pivots):
    distances = cdist(points, points)
    found = pssp.fastmap(distances, pivots=pivots)
    assert found.shape[1] <= 3
    np.testing.assert_allclose(np.linalg.norm(found[:, None] - found, axis=2), distances, atol=1e-4)


@pytest.mark.parametrize("pivots", ["exact", "approximate"])
def test_distances_on_demand_match_the_matrix(pivots):
    prints = np.random.default_rng(0).random((60, 100)) < 0.2
    expected = pssp.fastmap(pssp.dice_distances(prints), 5, pivots=pivots)
    np.testing.assert_array_equal(pssp.fastmap(prints, 5, pivots=pivots), expected)


def test_a_hundred_thousand_molecules_need_no_matrix():
    prints = np.random.default_rng(0).integers(256, size=(100_000, 8), dtype=np.uint8)
    found = pssp.fastmap(prints, 3, threads=2)
    assert found.shape == (100_000, 3)
    np.testing.assert_array_equal(found, pssp.fastmap(prints, 3, threads=1))


@pytest.mark.parametrize(
    "bad", [[[0.0, 1]], [[0.0, 1], [2, 0]], [[0.0, np.nan], [np.nan, 0]], [[1.0]]]
)
def test_what_is_no_distance_matrix_is_refused(bad):
    with pytest.raises(pssp.InputError, match="distance matrix"):
        pssp.fastmap(np.array(bad))

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp.kernels import surface


@given(st.integers(0, 2**32 - 1), st.integers(0, 80), st.sampled_from([3, 15, 60]))
def test_agrees_with_trying_every_point_against_every_sphere(engine, seed, count, width):
    random = np.random.default_rng(seed)
    centres, radii = random.uniform(-width, width, (count, 3)), random.uniform(2, 3.3, count)
    expected = []
    for index, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        points = centre + radius * surface._DIRECTIONS
        inside = np.linalg.norm(points[:, None] - centres, axis=2) < radii
        expected.append(1 - np.delete(inside, index, 1).any(1).mean())
    shares = surface.open_areas(centres, radii) / (4 * np.pi * radii**2)
    # Rounding may put one point on the other side of a surface.
    assert np.abs(shares - expected).sum() < 1.01 / surface.POINTS


def test_two_spheres_lose_a_cap_each(engine):
    areas = surface.open_areas(np.array([[0, 0, 0], [2, 2, 1]]), np.array([3, 3]))
    np.testing.assert_allclose(areas, 0.75 * 4 * np.pi * 9, rtol=0.03)


def test_a_centre_must_be_finite():
    with pytest.raises(pssp.InputError, match="finite"):
        surface.open_areas(np.full((1, 3), np.nan), np.ones(1))

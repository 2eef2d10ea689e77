import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.usefixtures("engine")


def by_definition(prints, others):
    return [
        [1 - 2 * len(a & b) / (len(a) + len(b)) if a or b else 0 for b in others] for a in prints
    ]


@given(st.lists(st.sets(st.integers(0, 140), max_size=40), min_size=1, max_size=8))
def test_every_form_gives_the_definition(prints):
    dense = np.array([[bit in each for bit in range(141)] for each in prints])
    expected = by_definition(prints, prints)
    for form in (prints, dense, dense.astype(int), np.packbits(dense, axis=1)):
        np.testing.assert_allclose(pssp.dice_distances(form), expected, atol=1e-15)
        np.testing.assert_allclose(pssp.dice_distances(form[:1], form), expected[:1], atol=1e-15)


def test_many_rare_keys_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    prints = [set((rng.integers(9000, size=3) << 40).tolist()) for _ in range(1100)]
    distances = pssp.dice_distances(prints, threads=3)
    np.testing.assert_allclose(distances[::100], by_definition(prints[::100], prints))
    np.testing.assert_array_equal(distances, pssp.dice_distances(prints, threads=1))


def test_rdkit_fingerprints_agree_with_rdkit():
    from rdkit import Chem, DataStructs
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    prints = [
        GetMorganGenerator().GetFingerprint(Chem.MolFromSequence(a)) for a in ("AW", "GG", "YWK")
    ]
    expected = [
        DataStructs.BulkDiceSimilarity(each, prints, returnDistance=True) for each in prints
    ]
    np.testing.assert_allclose(pssp.dice_distances(prints), expected, atol=1e-15)


@pytest.mark.parametrize(
    "bad", [[[1, 0, 1]], [{-1}], [{0.5}], np.array([[2, 0]]), np.zeros(3, bool)]
)
def test_ambiguous_input_is_refused(bad):
    with pytest.raises(pssp.InputError):
        pssp.dice_distances(bad)


def test_no_fingerprints():
    assert pssp.dice_distances([], [{1}]).shape == (0, 1)

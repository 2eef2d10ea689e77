import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp.alphabets import RESIDUES, spell

pytestmark = pytest.mark.usefixtures("engine")


@given(st.lists(st.text(RESIDUES, max_size=9), max_size=5), st.sampled_from([None, 9, 12]))
def test_the_mask_gives_the_sequences_back(sequences, length):
    batch = pssp.pad(sequences, length=length)
    assert batch.residues.shape == (len(sequences), length or max(map(len, sequences), default=0))
    assert [
        spell(a[b], RESIDUES) for a, b in zip(batch.residues, batch.mask, strict=True)
    ] == sequences
    assert not batch.residues[~batch.mask].any()


def test_labels_and_rare_letters():
    batch = pssp.pad(["bzjuo", "X"], ["GB?TH", "e"], states=3)
    assert spell(batch.residues[0], RESIDUES) == "DELCK"
    assert batch.labels.tolist() == [[0, 1, 3, 2, 0], [1, 3, 3, 3, 3]]
    assert batch.labelled.sum(1).tolist() == [4, 1]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([["ACD"]], {"length": 2}, "longest sequence has 3"),
        ([["A", "A-"]], {}, "row 1: '-' is no amino acid"),
        ([["Aé"]], {}, "no amino acid"),
        ([["AC"], ["H"]], {}, "its own length"),
        ([["A"], ["Z"]], {}, "no state"),
        (["ACD"], {}, "lists"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.pad(*arguments, **options)

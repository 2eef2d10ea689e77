import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp import Chain
from pssp.scoring.alignment import place
from samples import UBIQUITIN, sequences


def chain(id, sequence, state="H", **fields):
    return Chain(id=id, sequence=sequence, ss3=state * len(sequence), **fields)


@given(
    st.integers(0, 999), st.integers(0, 9), st.integers(25, 40), st.integers(1, 9), st.booleans()
)
def test_a_structure_is_found_in_its_sequence(seed, start, gap, size, marked):
    [whole] = sequences(1, 80, 80, seed)
    part = whole[start:gap] + whole[gap + size : -3]
    positions = place("X" + part[1:], [gap - start] if marked else [], whole).tolist()
    assert "".join(whole[i] for i in positions[1:]) == part[1:]
    assert sum(b - a > 1 for a, b in zip(positions, positions[1:], strict=False)) == 1  # noqa: RUF007


def test_a_mutant_or_a_stranger_is_no_match():
    assert place(UBIQUITIN.replace("F", "W"), [], "GG" + UBIQUITIN) is None
    assert place("MKVLAAGW", [], sequences(1, 2000, 2000)[0]) is None


@pytest.mark.parametrize("breaks", [(), (20,)])
def test_missing_residues_are_left_out_and_cut_segments(breaks):
    observed = chain("1ubq_A", UBIQUITIN[5:25] + UBIQUITIN[35:55], breaks=breaks)
    states = "E" * 5 + "H" * 30 + "C" * 41
    scores = pssp.score(observed, Chain(id="P0CG48", sequence=UBIQUITIN, ss3=states))
    assert (scores.residues, scores.q3, scores.sov99) == (40, 50, 50)  # 75 if the helix were whole


def test_a_prediction_need_cover_only_the_labelled_residues():
    tagged = Chain(id="a", sequence="HHHHHH" + UBIQUITIN, ss3="?" * 6 + "C" * 76)
    assert pssp.score(tagged, chain("a", UBIQUITIN, "C")).residues == 76
    with pytest.raises(pssp.InputError, match="coverage: a"):
        pssp.score(tagged, chain("a", UBIQUITIN[:-1]))


def test_ids_come_first_then_sequences():
    others = [chain(f"x{i}", each) for i, each in enumerate(sequences(30))]
    references = [chain("1ABC_A", "MKVL"), chain("B", UBIQUITIN[3:]), chain("C", UBIQUITIN)]
    predictions = [
        chain("twin", "MKVL", "E"),
        chain("1abcA", "MKVL"),
        chain("u", UBIQUITIN),
        *others,
    ]
    scores = pssp.score(references, predictions)
    assert (scores.chains, scores.q3, scores.unused_predictions) == (3, 100, 31)


@pytest.mark.parametrize(
    ("references", "predictions", "message"),
    [
        ([chain("a", "MK")] * 2, [chain("a", "MK")], "repeated in the reference: a"),
        ([chain("a", "MK")], [chain("a", "MK")] * 2, "repeated in the prediction: a"),
        ([chain("a", "MK")], [chain("a", "MW")], "another sequence, length or coverage: a"),
        ([chain("a", "MK")], [Chain(id="a", ss3="HHH")], "another sequence, length or coverage: a"),
        (
            [chain("a", "MK")],
            [chain("b", "MK"), chain("c", "MK", "E")],
            "several predictions .*: a",
        ),
        ([chain("a", "MK")], [], "missing from the prediction: a"),
    ],
)
def test_faults_are_named_or_left_out(references, predictions, message):
    good = chain("good", "WWW")
    with pytest.raises(pssp.InputError, match=message):
        pssp.score([good, *references], [good, *predictions])
    scores = pssp.score([good, *references], [good, *predictions], common=True)
    assert (scores.chains, list(scores.left_out.values())) == (1, [["a"]])

import pssp
import pytest
from conftest import ROOT
from pssp import Chain
from pssp.scoring import sequence_search
from samples import UBIQUITIN, sequences


def chain(id, sequence, state="H", **fields):
    return Chain(id=id, sequence=sequence, ss3=state * len(sequence), **fields)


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


CASES = ROOT / "tests/cases"


def test_neither_a_run_of_x_nor_anothers_prediction_stands_in_for_a_missing_chain():
    files = CASES / "pairing-reference.tsv", CASES / "pairing-prediction.tsv"
    with pytest.raises(pssp.InputError, match="2 missing from the prediction: b, c"):
        pssp.score(*files)
    assert pssp.score(*files, common=True).ids == ["a"]


@pytest.mark.parametrize(
    ("observed", "predicted"),
    [
        ("XXXXXX", UBIQUITIN),
        ("XXXXXX", "XXXXXX"),
        ("MXXXXXXXXXXG", UBIQUITIN),
        ("WWCCWWCCWW", UBIQUITIN + "X" * 20),
        ("FVK", UBIQUITIN),
    ],
)
def test_a_chance_match_pairs_nothing(observed, predicted):
    good = chain("good", "WWW")
    scores = pssp.score([good, chain("lost", observed)], [good, chain("x", predicted)], common=True)
    assert scores.left_out == {"missing from the prediction": ["lost"]}


def test_a_run_of_x_is_not_placed_at_random_even_under_the_same_id():
    with pytest.raises(pssp.InputError, match="another sequence"):
        pssp.score(chain("a", "XXXXXX"), chain("a", UBIQUITIN))
    assert pssp.score(chain("a", "XXXXXX"), chain("a", "MKVLAG")).residues == 6


def test_only_an_identical_chain_shares_a_prediction_and_a_message_says_so(caplog):
    references = [chain("A", UBIQUITIN[2:]), chain("B", UBIQUITIN[2:]), chain("C", UBIQUITIN[30:])]
    scores = pssp.score(references, [chain("A", UBIQUITIN)], common=True)
    assert scores.ids == ["A", "B"]
    assert "by sequence, not by id: B with A" in caplog.text


def test_a_final_stop_needs_no_prediction(cli, tmp_path):
    cli("predict", CASES / "final-star.tsv", "-m", "fast", "-o", tmp_path / "predicted.tsv")
    assert pssp.score(CASES / "final-star.tsv", tmp_path / "predicted.tsv").residues == 7
    stopped = Chain(id="a", sequence="MSEELLK*", ss3="CCHHHHHC")
    assert pssp.score(stopped, {"a": "CCHHHHH"}).q3 == 100
    good = chain("good", "WWW")
    assert pssp.score([good, stopped], [good, chain("b", "MSEELLK")]).chains == 2


@pytest.mark.parametrize(
    ("resolve", "breaks"),
    [
        (lambda whole: whole, ()),
        (lambda whole: whole[2:-2], ()),
        (lambda whole: whole[2:20] + whole[25:], (18,)),
        (lambda whole: whole[2:20] + whole[25:], ()),
    ],
    ids=["whole", "trimmed", "marked gap", "unmarked gap"],
)
def test_point_mutants_find_their_own_predictions_with_few_alignments(monkeypatch, resolve, breaks):
    mutants = [
        UBIQUITIN[:at] + letter + UBIQUITIN[at + 1 :] for at in range(35, 65) for letter in "WCM"
    ]
    tries, align = [], sequence_search.align
    monkeypatch.setattr(sequence_search, "align", lambda *pair: tries.append(1) or align(*pair))
    monkeypatch.setattr(sequence_search, "_TRIES_IN_ALL", 0)
    states = "HEC" * 30
    references = [
        chain(f"r{number}", resolve(mutant), states[number], breaks=breaks)
        for number, mutant in enumerate(mutants)
    ]
    predictions = [chain(f"p{n}", mutant, states[n]) for n, mutant in enumerate(mutants)]
    scores = pssp.score(references, predictions[1:], common=True)
    assert (scores.chains, scores.q3) == (89, 100)
    assert scores.left_out == {"missing from the prediction": ["r0"]}
    assert len(tries) <= 24 * len(mutants)

import csv
from collections import Counter

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.recfunctions import structured_to_unstructured
from pssp.alphabets import STATES8
from pssp.kernels.fallback import sov as twin
from pssp.kernels.sov import state_codes

NAMES = {"sov_94": "sov94", "sov_99": "sov99", "sov_refine": "sov_refine"}


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_published_examples(engine, shared):
    examples = [
        row
        for row in rows(shared / "sov/published-examples.tsv")
        if row["delta_zero"] == row["first_overlap_only"] == "0"
    ]
    assert len(examples) > 40
    for row in examples:
        letters = str.maketrans("AD.", "GTC")
        reference, prediction = (
            [row[side].translate(letters)] for side in ("reference", "prediction")
        )
        scores = pssp.score(reference, prediction, sov_lambda=float(row["lambda"]))
        metrics, name = scores.eight_states or scores.three_states, NAMES[row["metric"]]
        found = (
            getattr(metrics, name)
            if row["state"] == "all"
            else metrics.per_state[row["state"]][name]
        )
        assert found / 100 == pytest.approx(float(row["published"]), abs=0.000501), row
        assert found / 100 == pytest.approx(float(row["computed"]), abs=5.1e-7), row


def test_reference_scores_to_their_printed_digits(engine, shared):
    table = rows(shared / "sov/cb513-reference-scores.tsv")
    scores = pssp.score(*([row[side] for row in table] for side in ("reference", "prediction")))
    columns = {
        "q3_perl": 5.001e-5,
        "sov94_ssmetrics": 5.001e-4,
        "sov99_perl": 5.001e-5,
        "sov_refine_perl": 5.001e-5,
    }
    assert scores.chains == 514
    for found, (column, tolerance) in zip(
        scores.three_states.chain_scores.T, columns.items(), strict=True
    ):
        np.testing.assert_allclose(
            found / 100, [float(row[column]) for row in table], rtol=0, atol=tolerance
        )


def test_a_worked_example(engine):
    scores = pssp.score(["CHHHHHHHHHHC"], ["CHHHCHHHCHHC"])
    assert [scores.sov94, scores.sov99, scores.sov_refine] == pytest.approx(
        [150, 40.625, 37.1324], abs=1e-4
    )


def test_unlabelled_residues_cut_both_strings_and_chains_are_not_joined(engine):
    cut = pssp.score(["HHHH?HH"], ["HHHHHCC"])
    assert (cut.residues, cut.sov99) == (6, pytest.approx(400 / 6))
    apart = pssp.score(["HHHH", "HH", "??"], ["HHHH", "CC", "EE"])
    assert (apart.chains, apart.sov99) == (2, 50)
    assert apart.three_states.pooled["sov99"] == pytest.approx(400 / 6)


RUNS = st.lists(st.tuples(st.sampled_from("HHEECGIBTS?"), st.integers(1, 9)), max_size=8).map(
    lambda runs: "".join(state * length for state, length in runs)
)


@given(
    st.lists(st.tuples(RUNS, RUNS), max_size=5),
    st.sampled_from([STATES8, "HHHEECCC"]),
    st.floats(0, 2),
)
def test_the_engines_agree(pairs, classes, lambda_):
    native = pytest.importorskip("pssp._native")
    arguments = (
        [a for a, _ in pairs],
        [b.ljust(len(a), "C")[: len(a)] for a, b in pairs],
        state_codes(classes),
        lambda_,
    )
    *ours, our_chains, our_states = native.overlap(*arguments)
    *theirs, their_chains, their_states = twin.overlap(*arguments)
    np.testing.assert_allclose(np.hstack(ours), np.hstack(theirs), atol=1e-9)
    for first, second, dtype in (
        (our_chains, their_chains, twin.SUMS),
        (our_states, their_states, twin.STATE_TOTALS),
    ):
        tables = [
            structured_to_unstructured(np.frombuffer(data, dtype)) for data in (first, second)
        ]
        np.testing.assert_allclose(*tables, atol=1e-9)


@given(RUNS, RUNS)
def test_the_confusion_matrix_counts_pairs_of_letters(engine, reference, other):
    reference += "T"
    prediction = other.replace("?", "C").ljust(len(reference), "C")[: len(reference) - 1] + "S"
    pairs = Counter(zip(reference, prediction, strict=True))
    expected = [[pairs[observed, predicted] for predicted in STATES8] for observed in STATES8]
    assert pssp.score([reference], [prediction]).eight_states.confusion.tolist() == expected


@given(RUNS.filter(lambda states: states.strip("?")))
def test_a_perfect_prediction_scores_100(engine, states):
    scores = pssp.score([states], [states])
    assert [scores.q3, scores.sov94, scores.sov99, scores.sov_refine] == pytest.approx([100] * 4)

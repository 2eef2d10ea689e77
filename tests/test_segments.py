import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp.inference.decoding import decode
from pssp.kernels.fallback.segments import best_segments
from pssp.kernels.segments import most_probable_segments
from pssp.records import Protein
from pssp.tracks import NUMBERS, TRACKS, output_width


def can_exist(states, shortest_runs):
    return all(len(list(run)) >= shortest_runs[state] for state, run in itertools.groupby(states))


def brute_force(probabilities, shortest_runs):
    strings = itertools.product(range(len(shortest_runs)), repeat=len(probabilities))
    possible = np.array([states for states in strings if can_exist(states, shortest_runs)])
    return possible[probabilities[np.arange(len(probabilities)), possible].prod(1).argmax()]


@pytest.mark.parametrize("shortest_runs", [[3, 1, 1], [3, 2, 1], [1, 4], [1, 1]])
def test_each_chain_gets_what_a_brute_force_search_finds(engine, shortest_runs):
    random = np.random.default_rng(0)
    lengths = random.integers(1, 8, 40)
    bounds = [0, *lengths.cumsum()]
    probabilities = random.dirichlet([0.7] * len(shortest_runs), bounds[-1]).astype(np.float32)
    found = most_probable_segments(probabilities, shortest_runs, bounds)
    for start, end in itertools.pairwise(bounds):
        best = brute_force(probabilities[start:end].astype(float), shortest_runs)
        np.testing.assert_array_equal(found[start:end], best)


@given(st.integers(0, 2**32), st.sampled_from([[3, 1, 1], [1, 2, 5], [1, 1, 1]]))
def test_the_engines_settle_ties_alike(seed, shortest_runs):
    native = pytest.importorskip("pssp._native", reason="pssp was installed without Rust")
    random = np.random.default_rng(seed)
    bounds = np.array([0, *random.integers(1, 80, 5).cumsum()])
    scores = np.repeat(random.integers(-3, 0, (bounds[-1], 3), np.int32), 2, 0)[: bounds[-1]]
    scores[random.integers(0, bounds[-1], bounds[-1] // 4)] -= np.int32([1, 0, 0])
    np.testing.assert_array_equal(
        native.best_segments(scores, shortest_runs, bounds),
        best_segments(scores, shortest_runs, bounds),
    )


def test_a_probability_of_zero_still_gives_a_string_that_can_exist(engine):
    certain = np.eye(3, dtype=np.float32)[[2, 0, 2, 2, 2, 0, 0, 0]]
    found = most_probable_segments(certain, [3, 1, 1], [0, 8])
    assert found.tolist() == [2, 1, 2, 2, 2, 0, 0, 0]


@pytest.mark.parametrize(
    ("shortest_runs", "bounds"),
    [([3, 2], [0, 4]), ([1], [0, 4]), ([3, 1], [0, 5]), ([3, 1], [0, 2, 2, 4])],
)
def test_impossible_arguments(engine, shortest_runs, bounds):
    with pytest.raises(ValueError, match="must"):
        most_probable_segments(np.ones((4, 2), np.float32), shortest_runs, bounds)


def test_confidence_is_the_probability_of_the_given_state(engine):
    helix = np.float32([0.05, 0.65, 0.05, 0.05, 0.45, 0.95, 0.85])
    p3 = np.column_stack([helix, 0 * helix, 1 - helix])
    [prediction] = decode(p3, ["p3"], [Protein("a", "A" * 7)])
    assert (prediction.ss3, prediction.confidence) == ("CCCCHHH", "9399498")
    np.testing.assert_array_equal(prediction.p3, p3)


def test_no_helix_joins_two_proteins_or_crosses_a_break(engine):
    p3 = np.tile(np.float32([0.8, 0.05, 0.15]), (9, 1))
    proteins = [Protein("a", "AA"), Protein("b", "AA"), Protein("c", "AAAAA", breaks=(2,))]
    assert [each.ss3 for each in decode(p3, ["p3"], proteins)] == ["CC", "CC", "CCHHH"]


def test_a_batch_decodes_as_its_proteins_do_alone_and_shares_no_array(engine):
    names = list(NUMBERS)
    proteins = [Protein(str(length), "A" * length) for length in (1, 40, 7, 300)]
    outputs = np.random.default_rng(0).random((348, output_width(names)), np.float32)
    for protein, together, rows in zip(
        proteins, decode(outputs, names, proteins), np.split(outputs, [1, 41, 48]), strict=True
    ):
        [alone] = decode(rows, names, [protein])
        assert together == alone
        assert list(together.tracks) == list(TRACKS)
        assert not re.search("(?<!H)H{1,2}(?!H)", together.ss3)
        for name in names:
            np.testing.assert_array_equal(together.tracks[name], alone.tracks[name])
            assert together.tracks[name].base is None


def test_disorder_is_a_mean_of_five_residues_within_an_unbroken_chain():
    raw = np.float32([0, 0, 1, 0, 0, 0, 1, 0, 0, 0.5, 1, 1])[:, None]
    proteins = [
        Protein(id="lone", sequence="A" * 6),
        Protein(id="one", sequence="A"),
        Protein(id="broken", sequence="A" * 5, breaks=(3,)),
    ]
    lone, one, broken = decode(raw, ["p_disorder"], proteins)
    np.testing.assert_allclose(lone.p_disorder, [0.2] * 5 + [0])
    np.testing.assert_allclose(broken.p_disorder, [0.1, 0.2, 0.3, 1, 1])
    assert (lone.disorder, one.disorder, broken.disorder) == ("OOOOOO", "D", "OOODD")

import numpy as np
import pssp
import pytest
from workloads import states


def count_equal_letters(references, predictions):
    """Stands in for SSMetrics, which was measured at 1.2 times this loop."""
    equal = 0
    for reference, prediction in zip(references, predictions, strict=True):
        for a, b in zip(reference, prediction, strict=True):
            if a == b:
                equal += 1
    return equal


def all_scores(references, predictions):
    scores = pssp.score(references, predictions)
    return scores.q3, scores.sov94, scores.sov99, scores.sov_refine


@pytest.mark.parametrize("chains", [1, 500, 20_000])
@pytest.mark.parametrize("name", ["rust", "python", "loop"])
def test_score(benchmark, use, name, chains):
    use(name)
    benchmark.group = f"Q3 and three SOVs, {chains:,} chains"
    benchmark(count_equal_letters if name == "loop" else all_scores, *states(chains))


def q3_and_sov99(references, predictions, **options):
    scores = pssp.score(references, predictions, **options)
    return scores.q3, scores.sov99


@pytest.mark.parametrize("length", [100, 250])
@pytest.mark.parametrize("name", ["rust", "python", "loop"])
def test_one_chain(benchmark, use, name, length):
    use(name)
    benchmark.group = f"Q3 and SOV'99, one chain of {length}"
    sides = [["".join(side)[:length]] for side in states(10)]
    benchmark(count_equal_letters if name == "loop" else q3_and_sov99, *sides)


@pytest.mark.parametrize("chains", [32, 5000])
@pytest.mark.parametrize("form", ["strings", "uint8 classes", "int64 classes", "float32 scores"])
@pytest.mark.parametrize("engine", ["rust", "python"])
def test_arrays(benchmark, use, engine, form, chains):
    use(engine)
    benchmark.group = f"Strings and padded arrays, {chains:,} chains, {engine}"
    strings = states(chains)
    if form == "strings":
        benchmark(q3_and_sov99, *strings)
        return
    padded = [pssp.pad(side, side, states=3) for side in strings]  # HEC are amino acids too
    observed, predicted = (side.labels for side in padded)
    if form != "uint8 classes":
        observed, predicted = observed.astype(np.int64), predicted.astype(np.int64)
    if form == "float32 scores":
        predicted = np.eye(4, 3, dtype=np.float32)[predicted]
    benchmark(q3_and_sov99, observed, predicted, mask=padded[0].mask, states="HEC")

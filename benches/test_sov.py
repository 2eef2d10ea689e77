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

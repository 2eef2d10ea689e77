import numpy as np
import pssp
import pytest


@pytest.mark.parametrize("count", [20, 100_000])
@pytest.mark.parametrize("name", ["rust", "python"])
def test_sixteen_axes(benchmark, use, name, count):
    use(name)
    benchmark.group = f"FastMap, {count:,} fingerprints to 16 axes, one thread"
    prints = np.bitwise_and.reduce(
        np.random.default_rng(0).integers(256, size=(5, count, 256), dtype="u1")
    )
    benchmark.pedantic(lambda: pssp.fastmap(prints, 16, threads=1), rounds=2)

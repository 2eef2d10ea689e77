import numpy as np
import pssp
import pytest
from rdkit import DataStructs


@pytest.mark.parametrize("count", [100, 10_000])
@pytest.mark.parametrize("name", ["rust", "python", "rdkit"])
def test_all_pairs(benchmark, use, name, count):
    use(name)
    benchmark.group = f"Dice, all pairs of {count:,} fingerprints of 2,048 bits, one thread"
    bits = np.random.default_rng(0).random((count, 2048)) < 0.025
    vectors = [DataStructs.ExplicitBitVect(2048) for _ in bits]
    for vector, row in zip(vectors, bits, strict=True):
        vector.SetBitsFromList(np.flatnonzero(row).tolist())

    def rdkit():
        for vector in vectors:
            DataStructs.BulkDiceSimilarity(vector, vectors)

    ours = lambda: pssp.dice_distances(bits, threads=1)  # noqa: E731
    benchmark.pedantic(rdkit if name == "rdkit" else ours, rounds=4 if count > 100 else 50)

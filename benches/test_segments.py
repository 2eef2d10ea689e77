import numpy as np
import pssp
import pytest
from pssp.alphabets import AMINO_ACIDS
from pssp.kernels.segments import most_probable_segments


@pytest.mark.parametrize("step", ["decoder", "all of fast"])
def test_decoding_against_predicting(benchmark, step):
    random = np.random.default_rng(0)
    proteins = ["".join(random.choice(list(AMINO_ACIDS), 400)) for _ in range(40)]
    p3 = np.vstack([prediction.p3 for prediction in pssp.predict(proteins, "fast")])
    if step == "decoder":
        benchmark(most_probable_segments, p3, [3, 1, 1], range(0, len(p3) + 1, 400))
    else:
        benchmark(pssp.predict, proteins, "fast", threads=1)

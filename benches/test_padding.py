import pssp
import pytest
from workloads import proteins


@pytest.mark.parametrize("residues", [12, 4000, 400_000])
@pytest.mark.parametrize("name", ["rust", "python"])
def test_pad(benchmark, use, name, residues):
    use(name)
    benchmark.group = f"pad, {residues:,} residues"
    benchmark(pssp.pad, proteins(residues))

import pssp
import pytest
from sample_structures import helix, mmcif, pdb
from samples import sequences


@pytest.mark.parametrize("chains", [2, 60])
@pytest.mark.parametrize("write", [pdb, mmcif])
@pytest.mark.parametrize("name", ["rust", "python"])
def test_read(benchmark, use, tmp_path, name, write, chains):
    use(name)
    benchmark.group = f"read_labels, the backbone of {50 * chains:,} residues"
    residues = [
        residue
        for index, sequence in enumerate(sequences(chains, 50, 50))
        for residue in helix(sequence, shift=14 * index, segment=f"S{index}")
    ]
    path = tmp_path / "structure.txt"
    path.write_text(write(residues))
    assert len(benchmark(pssp.read_labels, path)) == chains

import pssp
import pytest
from Bio.PDB.DSSP import make_dssp_dict
from samples import dssp, dssp_row


@pytest.mark.parametrize("rows", [50, 500, 5000])
@pytest.mark.parametrize("name", ["rust", "python", "biopython"])
def test_read(benchmark, use, tmp_path, name, rows):
    use(name)
    benchmark.group = f"read_dssp, {rows:,} residues"
    path = tmp_path / "a.dssp"
    header = ("REMARK".ljust(127) + ".\n") * 27
    path.write_text(header + dssp(*(dssp_row(i + 1, x=i % 199 - 99.3) for i in range(rows))))
    benchmark(make_dssp_dict if name == "biopython" else pssp.read_dssp, str(path))

"""`pssp score` on point mutants of one protein, whose ids do not pair them."""

import numpy as np
import pytest
from pssp.alphabets import AMINO_ACIDS, spell
from workloads import PSSP, run

LENGTH = 300
RESOLVED = {
    "whole": lambda sequence: sequence,
    "trimmed": lambda sequence: sequence[5:-5],
    "unmarked gap": lambda sequence: sequence[5:20] + sequence[26:-5],
}


def write_mutants(folder, count, resolved):
    rng = np.random.default_rng(0)
    wild_type = spell(rng.integers(20, size=LENGTH), AMINO_ACIDS)
    mutants = [
        wild_type[:at] + letter + wild_type[at + 1 :]
        for at in range(40, LENGTH - 20)
        for letter in AMINO_ACIDS.replace(wild_type[at], "")
    ]
    chosen = rng.permutation(mutants)[:count].tolist()
    paths = folder / "observed.tsv", folder / "predicted.tsv"
    for path, sequences in zip(paths, (map(RESOLVED[resolved], chosen), chosen), strict=True):
        rows = [
            f"{path.stem}{number}\t{sequence}\t{spell(rng.integers(3, size=len(sequence)), 'HEC')}\n"
            for number, sequence in enumerate(sequences)
        ]
        path.write_text("id\tsequence\tss3\n" + "".join(rows))
    return paths


@pytest.mark.parametrize("count", [300, 3000])
@pytest.mark.parametrize("resolved", RESOLVED)
@pytest.mark.parametrize("engine", ["rust", "python"])
def test_point_mutants(benchmark, tmp_path, monkeypatch, engine, resolved, count):
    monkeypatch.setenv("PSSP_ENGINE", engine)
    benchmark.group = f"pssp score, point mutants paired by sequence, {resolved}"
    arguments = PSSP, "score", *write_mutants(tmp_path, count, resolved)
    benchmark.pedantic(run, arguments, rounds=3)

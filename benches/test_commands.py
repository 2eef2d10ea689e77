"""Whole commands, from a cold process."""

import shutil
import sys

import pssp
import pytest
from pssp.formats.writers import WRITERS
from pssp.outputs import COMPRESSION_SUFFIXES
from workloads import PSSP, proteins, run, states, write_fasta


@pytest.mark.parametrize("name", ["import numpy, onnxruntime", "default", "fast"])
def test_one_protein(benchmark, name):
    benchmark.group = "one protein from a cold process"
    ours = [PSSP, "predict", "-m", name, "-s", proteins(300)[0]]
    benchmark.pedantic(run, [sys.executable, "-c", name] if " " in name else ours, rounds=15)


@pytest.mark.parametrize(
    ("format", "compression"),
    [(name, "") for name, writer in WRITERS.items() if not writer.one_protein]
    + [(name, suffix) for name in ("tsv", "csv") for suffix in COMPRESSION_SUFFIXES],
)
def test_formats(benchmark, tmp_path, format, compression):
    benchmark.group = "formats, fast on 1,000,000 residues, one thread"
    source = write_fasta(tmp_path / "a.fasta", proteins(1_000_000))
    options = ["-m", "fast", "--threads", 1, "-f", format, "-o", tmp_path / f"out{compression}"]
    benchmark.pedantic(run, [PSSP, "predict", source, *options], rounds=1)


@pytest.mark.parametrize("residues", [12, 20_000, 200_000])
@pytest.mark.parametrize("interface", ["command", "python"])
def test_predict(benchmark, tmp_path, interface, residues):
    benchmark.group = f"predict, default on {residues:,} residues, one thread"
    source = write_fasta(tmp_path / "a.fasta", proteins(residues))
    if interface == "command":
        benchmark.pedantic(run, [PSSP, "predict", source, "--threads", 1], rounds=2)
    else:
        benchmark.pedantic(pssp.predict, [source], {"threads": 1}, rounds=2)


@pytest.mark.parametrize(
    ("name", "residues"),
    [(a, 1000) for a in ("fast", "default", "dssp-fasta", "reprof")]
    + [(a, 500_000) for a in ("fast", "default", "dssp-fasta")],
)
def test_peers(benchmark, tmp_path, monkeypatch, name, residues):
    """`dssp-fasta` is predictdssp's command. reprof takes one protein at a time."""
    benchmark.group = f"peers, {residues:,} residues, one thread"
    sequences = proteins(residues)
    source = write_fasta(
        tmp_path / "a.fasta", sequences if residues > 1000 else ["".join(sequences)]
    )
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    peers = {
        "reprof": ["-i", source, "-o", tmp_path / "out"],
        "dssp-fasta": [source, "-o", tmp_path / "out"],
    }
    if name in peers and not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")
    ours = [PSSP, "predict", source, "-m", name, "--threads", 1]
    benchmark.pedantic(run, [name, *peers[name]] if name in peers else ours, rounds=1)


@pytest.mark.parametrize("chains", [1, 10_000, 100_000])
@pytest.mark.parametrize("engine", ["rust", "python"])
def test_score(benchmark, tmp_path, monkeypatch, engine, chains):
    benchmark.group = f"pssp score, {chains:,} chains"
    monkeypatch.setenv("PSSP_ENGINE", engine)
    paths = tmp_path / "reference.tsv", tmp_path / "prediction.tsv"
    for path, side in zip(paths, states(chains), strict=True):
        rows = (f"c{i}\t{'A' * len(each)}\t{each}\n" for i, each in enumerate(side))
        path.write_text("id\tsequence\tss3\n" + "".join(rows))
    benchmark.pedantic(run, [PSSP, "score", *paths], rounds=1)

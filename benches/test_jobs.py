"""Peptides, shards, threads and memory, through the command. Each prints a ratio beside its mark.

    pytest benches/test_jobs.py -s

`PSSP_BENCH_MODELS` replaces the models, as names or paths with commas between.
"""

import os
import subprocess
import sys
import time

import pytest
from pssp.outputs import write_text
from workloads import PSSP, peptides, proteins, run, write_fasta

MODELS = os.environ.get("PSSP_BENCH_MODELS", "fast,default").split(",")
RESIDUES = 1_000_000


def seconds(*commands, rounds=3):
    """The shortest time of each command. They take turns, so that a slow spell hits all alike."""
    times = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times, strict=True):
            start = time.perf_counter()
            run(*command)
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def predict(source, model, *options, threads=1):
    output = source.with_name("out.tsv")
    return [PSSP, "predict", source, "-m", model, "--threads", threads, "-o", output, *options]


@pytest.mark.parametrize("model", MODELS)
def test_peptides_against_whole_proteins(tmp_path, model):
    sequences = peptides(100_000)
    short = write_fasta(tmp_path / "peptides.fasta", sequences)
    whole = write_fasta(tmp_path / "proteins.fasta", proteins(sum(map(len, sequences))))
    on_peptides, on_proteins = seconds(predict(short, model), predict(whole, model), rounds=2)
    print(
        f"\n{model}: peptides {on_peptides:.2f} s, proteins {on_proteins:.2f} s: "
        f"{on_proteins / on_peptides:.0%} of the residues a second (mark: 60% or more)"
    )


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_the_last_of_200_shards_against_its_proteins_alone(tmp_path, suffix):
    part = write_fasta(tmp_path / "part.fasta", proteins(RESIDUES // 2)).read_text()
    source = tmp_path / f"all.fasta{suffix}"
    write_text(source, [part] * 200)
    shard, alone = seconds(
        predict(source, MODELS[0], "--shard", "200/200"),
        predict(tmp_path / "part.fasta", MODELS[0]),
    )
    print(
        f"\n{MODELS[0]}, {source.name}: shard {shard:.2f} s, alone {alone:.2f} s: "
        f"{shard / alone:.2f} times (mark for a plain file: 1.3 or less)"
    )


@pytest.mark.parametrize("model", MODELS)
def test_two_threads_against_one(tmp_path, model):
    """On 4.4 million residues, about the proteome of three bacteria, if the model is fast."""
    residues = int(4.4 * RESIDUES) if "fast" in model else RESIDUES
    source = write_fasta(tmp_path / "proteome.fasta", proteins(residues))
    one, two = seconds(predict(source, model), predict(source, model, threads=2), rounds=2)
    print(f"\n{model}: {one:.2f} s, {two:.2f} s: {one / two:.2f} times (mark: 1.85 or more)")


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
def test_memory_against_the_size_of_the_file(tmp_path):
    for count in (50_000, 500_000):
        source = write_fasta(tmp_path / "peptides.fasta", peptides(count))
        # A small process between, since a child's peak starts from the size of its parent.
        script = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        command = [sys.executable, "-c", script, *map(str, predict(source, MODELS[0], threads=2))]
        print(f"\n{count:,} peptides: {int(subprocess.check_output(command)) / 1024:.0f} MB")

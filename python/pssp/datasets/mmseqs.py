"""Searching and clustering with MMseqs2 (Steinegger and Söding, 2017)."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pssp.errors import PsspError
from pssp.parallel import thread_count

SENSITIVITY = 7.5
E_VALUE = 1e-3
_COVERAGE = 0.8
_NO_PREFILTER_HITS = "No k-mer could be extracted"


@dataclass(frozen=True, slots=True)
class Hit:
    """An alignment of two sequences, by their indices; starts count from zero."""

    query: int
    target: int
    identity: float
    query_start: int
    target_start: int
    query_aligned: str
    target_aligned: str


def search(
    queries: Sequence[str],
    targets: Sequence[str],
    *,
    sensitivity: float = SENSITIVITY,
    e_value: float = E_VALUE,
    threads: int | None = None,
) -> list[Hit]:
    """Every hit up to `e_value`, at any identity."""
    if not (queries and targets):
        return []
    # A query's hits do not depend on the other queries, so each sequence is asked for once.
    copies = defaultdict(list)
    for index, sequence in enumerate(queries):
        copies[sequence].append(index)
    indices = list(copies.values())
    options = ["-s", sensitivity, "-e", e_value, "--max-seqs", len(targets), "--dbtype", 1]
    options += ["--format-output", "query,target,fident,qstart,tstart,qaln,taln"]
    rows = _run("easy-search", [list(copies), targets], options, "", threads)
    return [
        Hit(
            copy,
            int(target),
            float(identity),
            int(query_start) - 1,
            int(target_start) - 1,
            *aligned,
        )
        for query, target, identity, query_start, target_start, *aligned in rows
        for copy in indices[int(query)]
    ]


def cluster(
    sequences: Sequence[str],
    identity: float,
    *,
    sensitivity: float | None = None,
    threads: int | None = None,
) -> list[int]:
    """A cluster number for each sequence; a member covers 80% of its length with its centre."""
    options = ["--min-seq-id", identity, "-c", _COVERAGE, "--cov-mode", 1, "--dbtype", 1]
    options += ["-s", sensitivity] if sensitivity else []
    rows = _run("easy-cluster", [sequences], options, "_cluster.tsv", threads)
    centres = {int(member): int(centre) for centre, member in rows}
    numbers: dict[int, int] = {}
    return [numbers.setdefault(centres.get(i, i), len(numbers)) for i in range(len(sequences))]


def _run(
    command: str,
    inputs: list[Sequence[str]],
    options: list[object],
    suffix: str,
    threads: int | None,
) -> list[list[str]]:
    if not shutil.which("mmseqs"):
        raise PsspError("this needs MMseqs2 on PATH; install mmseqs2 from Debian or Bioconda")
    with TemporaryDirectory(prefix="pssp-") as folder:
        names = [f"input{number}.fasta" for number in range(len(inputs))]
        for name, sequences in zip(names, inputs, strict=True):
            records = (f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
            Path(folder, name).write_text("".join(records))
        arguments = [command, *names, "result", "scratch", *options]
        arguments += ["--threads", thread_count(threads), "-v", 1]
        done = subprocess.run(
            ["mmseqs", *map(str, arguments)], cwd=folder, capture_output=True, text=True
        )
        if done.returncode and _NO_PREFILTER_HITS in done.stdout + done.stderr:  # only peptides
            return []
        if done.returncode:
            raise PsspError(f"MMseqs2 failed: {(done.stdout + done.stderr).strip()[-500:]}")
        with Path(folder, f"result{suffix}").open() as lines:
            return [line.split() for line in lines]

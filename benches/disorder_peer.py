"""metapredict's accuracy and speed beside ours, on a reference of disorder.

    python benches/disorder_peer.py REFERENCE

It needs metapredict's commands on PATH. Times are CPU seconds of the whole command, on one thread.
"""

import csv
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pssp
from pssp.report.tables import Table
from workloads import PSSP, run


def cpu_seconds(*command):
    before = os.times()
    run(*command)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def main(reference):
    os.environ["OMP_NUM_THREADS"] = "1"
    chains = pssp.read_labels(reference)
    with TemporaryDirectory() as scratch:
        source, output = Path(scratch, "in.fasta"), Path(scratch, "out.csv")
        source.write_text("".join(f">{chain.id}\n{chain.sequence}\n" for chain in chains))
        seconds = cpu_seconds("metapredict-predict-disorder", source, "-o", output, "-d", "cpu")
        with output.open() as file:
            predictions = [
                pssp.Chain(id=id, p_disorder=np.array(values, np.float32))
                for id, _, *values in csv.reader(file)
            ]
        rows = [["metapredict", f"{pssp.score(chains, predictions).disorder_auc:.3f}", seconds]]
        for model in ("fast", "default"):
            seconds = cpu_seconds(
                PSSP, "predict", source, "-m", model, "--threads", 1, "-o", output
            )
            rows.append([model, f"{pssp.score(chains, output).disorder_auc:.3f}", seconds])
    print(Table("", ["Predictor", "AUC", "Seconds"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])

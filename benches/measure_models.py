"""Measures the shipped models through the command line, for `pssp models` and the docs.

    python benches/measure_models.py DATA_FOLDER [MODEL ...]

Scores are kept while a model's file stays the same. Speeds are always taken again, for every
model and the baseline in one run, so run it on an idle machine.
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pssp.files import sha256
from pssp.inference.model import locate, shipped_models
from pssp.inference.model_file import read_card
from pssp.report.models import MEASURED
from workloads import PSSP, S4predShape, proteins, run, write_fasta

SPEED_RESIDUES = {
    "fast": 3_000_000,
    "default": 1_000_000,
    "bilstm": 100_000,
    "attention": 100_000,
    "esm2-35m": 30_000,
    "esm2-150m": 10_000,
    "esm2-650m": 3_000,
}
FILES = {
    "TEST2018": "test/TEST2018.tsv",
    "CB513": "test/CB513.tsv",
    "TS115": "test/TS115.tsv",
    "CAID3": "tracks/CAID3.tsv.gz",
    "TEST2018-part": "tracks/TEST2018-part.tsv.gz",
}
DECIMALS = {"q3": 2, "q8": 2, "sov99": 2, "disorder_auc": 4, "rsa_r": 4, "phi_mae": 2, "psi_mae": 2}
# bilstm trained on relatives of CB513, and attention's data was filtered against CB513 alone.
ONLY_SET = {"bilstm": "TEST2018", "attention": "CB513"}


def test_sets(model):
    if model in ONLY_SET:
        return [ONLY_SET[model]]
    has_tracks = "p_disorder" in read_card(locate(model)[0]).tracks
    return list(FILES) if has_tracks else ["TEST2018", "CB513", "TS115"]


def accuracy(model, reference, scratch):
    predicted = scratch / "predicted.parquet"
    run(PSSP, "predict", reference, "-m", model, "-o", predicted)
    scores = json.loads(subprocess.check_output([PSSP, "score", reference, predicted, "--json"]))
    return {
        name: round(scores[name], places)
        for name, places in DECIMALS.items()
        if scores[name] is not None
    }


def rate(residues, function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return round(residues / (time.perf_counter() - start))


def main(folder, *only):
    stored = json.loads(MEASURED.read_text())["models"] if MEASURED.exists() else {}
    with TemporaryDirectory() as name:
        scratch, models = Path(name), {}
        for model in only or shipped_models():
            digest = sha256(locate(model)[0])
            tests = stored[model]["tests"] if stored.get(model, {}).get("sha256") == digest else {}
            for each in test_sets(model):
                tests[each] = tests.get(each) or accuracy(model, Path(folder, FILES[each]), scratch)
            models[model] = {"sha256": digest, "tests": tests}
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        for model, entry in models.items():
            run(PSSP, "predict", "-s", "MQIFVKTLTG", "-m", model)  # which may download ESM-2
            source = write_fasta(scratch / "speed.fasta", proteins(SPEED_RESIDUES[model]))
            command = PSSP, "predict", source, "-m", model, "--threads", 1
            entry["residues_per_second"] = rate(SPEED_RESIDUES[model], run, *command)
    baseline = rate(1500, S4predShape().predict, proteins(1500))
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    measured = {"cpu": cpu, "baseline_residues_per_second": baseline, "models": stored | models}
    MEASURED.write_text(json.dumps(measured, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The small file beside a shard's output, by which `merge` knows it to be whole and of its run."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from pssp.errors import InputError
from pssp.files import PathLike, sha256
from pssp.formats.writers import WRITERS
from pssp.jobs.shards import Shard
from pssp.outputs import write_text

FORMAT_VERSION = 2
SUFFIX = ".shard"


class Run(NamedTuple):
    """What the shards of one run have in common.

    Attributes:
        version: Of pssp.
        model: `Model.identity`, which includes the version of ONNX Runtime.
        input: `Job.digest`.
    """

    version: str
    format: str
    model: str
    input: str


class Receipt(NamedTuple):
    """Attributes:
    proteins: How many the output holds, if that is known.
    sha256: Of the output.
    """

    run: Run
    shard: Shard
    proteins: int | None
    sha256: str


def receipt_path(output: PathLike) -> Path:
    return Path(f"{output}{SUFFIX}")


def write_receipt(output: PathLike, run: Run, shard: Shard, proteins: int) -> None:
    fields = {
        "run": run._asdict(),
        "shard": asdict(shard),
        "proteins": proteins,
        "sha256": sha256(output),
    }
    write_text(
        receipt_path(output), [json.dumps({"format_version": FORMAT_VERSION, **fields}), "\n"]
    )


def read_receipt(output: PathLike) -> Receipt:
    """Raises unless `output` is still what its shard wrote."""
    checksum = sha256(output)
    try:
        receipt = _parse(json.loads(receipt_path(output).read_bytes()))
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        problem = f"its {SUFFIX} file is missing or damaged; write shards with --shard I/N -o FILE"
        raise InputError.at(output, problem) from None
    if receipt is None:
        raise InputError.at(output, "this shard needs a newer pssp")
    if receipt.sha256 != checksum:
        raise InputError.at(output, "changed since it was predicted; run this shard again")
    return receipt


def _parse(fields: dict[str, Any]) -> Receipt | None:
    if fields["format_version"] == 1:
        fields = _from_format_1(fields)
    if fields["format_version"] != FORMAT_VERSION or fields["run"]["format"] not in WRITERS:
        return None
    run, shard = Run(**fields["run"]), Shard(**fields["shard"])
    return Receipt(run, shard, fields["proteins"], fields["sha256"])


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has one digest of input and model together, and only pssp 0.1.0 wrote it."""
    run = {"version": "0.1.0", "format": fields["format"], "model": "", "input": fields["run"]}
    shard = {"index": fields["index"], "count": fields["count"]}
    return fields | {"format_version": 2, "run": run, "shard": shard, "proteins": None}

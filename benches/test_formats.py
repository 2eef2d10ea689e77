"""Formatting a batch in each format, and reading it back, without the model's time."""

import io

import pssp
import pytest
from pssp.formats.writers import WRITERS

BATCH_RESIDUES = 9_000
SEQUENCE = "MQIFVKTLTGKTITLEVEPSDTIENVKAKI" * 10


@pytest.fixture(scope="module", params=[10, 300], ids=["peptides", "proteins"])
def predictions(request):
    return pssp.predict([SEQUENCE[: request.param]] * (BATCH_RESIDUES // request.param), "fast")


@pytest.mark.parametrize("format", [name for name in WRITERS if not WRITERS[name].one_protein])
def test_write(benchmark, predictions, format):
    benchmark(WRITERS[format].write_batch, predictions)


@pytest.mark.parametrize("format", ["ss2", "horiz", "csv", "jsonl", "jalview", "parquet"])
def test_read(benchmark, predictions, format, tmp_path):
    writer = WRITERS[format]
    content = writer.header + writer.write_batch(predictions)
    with (tmp_path / "predictions").open("wb") as file:
        if writer.convert:
            writer.convert(io.BytesIO(content), file)
        else:
            file.write(content)
    assert len(benchmark(pssp.read_labels, tmp_path / "predictions")) == len(predictions)

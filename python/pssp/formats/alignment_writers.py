"""The outputs that hold, or fit, the alignment from which a prediction came."""

from collections.abc import Iterable

from pssp.formats.alignments import Alignment
from pssp.formats.annotations import write_jalview_columns
from pssp.formats.states_fasta import write_hhsuite
from pssp.formats.writers import WRITERS
from pssp.records import Prediction


def write_aligned(format: str, prediction: Prediction, alignment: Alignment) -> bytes:
    """What follows the format's header for the prediction of an alignment's query."""
    if format in _ALIGNED_WRITERS:
        return _ALIGNED_WRITERS[format](prediction, alignment)
    return WRITERS[format].write(prediction)


def _write_hhsuite(prediction: Prediction, alignment: Alignment) -> bytes:
    """The whole alignment as A3M, under the predicted states and their confidence."""
    start = f"{alignment.complex_line}\n".encode() if alignment.complex_line else b""
    *predicted, _query_header, _query = write_hhsuite(prediction).splitlines(keepends=True)
    rows = zip(alignment.headers, alignment.rows, strict=True)
    return b"".join([start, _records(alignment.annotations), *predicted, _records(rows)])


def _records(records: Iterable[tuple[str, str]]) -> bytes:
    return "".join([f">{header}\n{row}\n" for header, row in records]).encode()


def _write_jalview(prediction: Prediction, alignment: Alignment) -> bytes:
    """Annotation rows with a cell for each column, which is empty where the query has a gap."""
    if "-" not in alignment.query_row:
        return WRITERS["jalview"].write(prediction)
    return write_jalview_columns(prediction, alignment.query_row)


_ALIGNED_WRITERS = {"hhsuite": _write_hhsuite, "jalview": _write_jalview}

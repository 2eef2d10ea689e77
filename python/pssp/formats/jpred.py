"""JPred's `.jnet`: a line of comma-separated values for each key, and no sequence."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pssp.alphabets import STATES3, standard_states
from pssp.formats.document import Document, first_word
from pssp.records import Chain
from pssp.tracks import Floats

_STATES_KEY = "jnetpred"
_BURIAL_KEY = "JNETSOL25"
_PROBABILITY_KEYS = [f"JNETPROP{state}" for state in STATES3]
_KEYS = {_STATES_KEY, _BURIAL_KEY, *_PROBABILITY_KEYS}


@dataclass(slots=True)
class _Record:
    line: int
    id: str = ""
    rows: dict[str, list[str]] = field(default_factory=dict)


def recognise(document: Document) -> bool:
    return f"{_STATES_KEY}:" in document.head


def read(document: Document) -> Iterator[Chain]:
    records = _records(document)
    for number, record in enumerate(records, 1):
        id = record.id or document.nth_id(number, len(records))
        try:
            p3 = _probabilities(record)
        except (KeyError, ValueError):
            problem = "the JNETPROP rows are cut off or damaged"
            raise document.error(problem, record.line, id) from None
        if _STATES_KEY not in record.rows:
            raise document.error(f"there is no {_STATES_KEY} row", record.line, id)
        states = standard_states("".join(record.rows[_STATES_KEY])) or None
        burial = "".join(record.rows.get(_BURIAL_KEY, [])).replace("-", "E") or None
        yield document.chain(record.line, id=id, ss3=states, p3=p3, burial=burial)


def _records(document: Document) -> list[_Record]:
    """In files that were joined, a protein starts at a title or at a key that has been seen."""
    records: list[_Record] = []
    for number, line in enumerate(document.lines(), 1):
        key, _, values = line.strip("\ufeff \t\n").partition(":")
        if line.startswith(">"):
            records.append(_Record(number, first_word(line)))
        elif f"{_STATES_KEY}:" in values:
            raise document.error("two files were joined with no line break between them", number)
        elif key in _KEYS:
            if not records or key in records[-1].rows:
                records.append(_Record(number))
            records[-1].rows[key] = values.removesuffix(",").split(",")
    return records


def _probabilities(record: _Record) -> Floats | None:
    if record.rows.keys().isdisjoint(_PROBABILITY_KEYS):
        return None
    return np.array([record.rows[key] for key in _PROBABILITY_KEYS], np.float32).T

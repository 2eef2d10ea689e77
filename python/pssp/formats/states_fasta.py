"""FASTA that holds states: alone (SSpro, JPred), under a sequence (S4PRED), or as HH-suite's."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from pssp.alphabets import (
    STATE_SYNONYMS,
    STATES3,
    STATES8,
    UNLABELLED,
    standard_states,
    stray_letter,
)
from pssp.formats.document import Document, first_word, records
from pssp.formats.psipred import PSIPRED_ORDER, confidence_digits
from pssp.records import Chain, Prediction

_STATE_LETTERS = STATES8 + UNLABELLED + "".join(STATE_SYNONYMS)
_RECORDS_TO_JUDGE_BY = 20
_HHSUITE = re.compile(r"^>ss_pred\b", re.MULTILINE)
_FASTA = re.compile(r"(\s*[#;].*\n)*\s*>")


def _first_records(document: Document) -> list[list[str]]:
    if not _FASTA.match(document.head):
        return []
    return [_filled(lines) for _, _, lines in islice(records(document), _RECORDS_TO_JUDGE_BY)]


def _filled(lines: list[str]) -> list[str]:
    return [line.strip().upper() for line in lines if line.strip()]


def recognise_states(document: Document) -> bool:
    letters = "".join(map("".join, _first_records(document)))
    return bool(letters) and not stray_letter(letters, _STATE_LETTERS)


def read_states(document: Document) -> Iterator[Chain]:
    found = [
        (line, first_word(header), standard_states("".join(_filled(lines))))
        for line, header, lines in records(document)
    ]
    eight = any(stray_letter(states, STATES3 + UNLABELLED) for _, _, states in found)
    for line, id, states in found:
        yield document.chain(line, id=id, **{"ss8" if eight else "ss3": states or None})


def _is_fas(lines: list[str]) -> bool:
    return len(lines) in (2, 5) and not stray_letter(lines[1], STATES3)


def recognise_fas(document: Document) -> bool:
    return any(_is_fas(a) and len(a[0]) == len(a[1]) for a in _first_records(document))


def read_fas(document: Document) -> Iterator[Chain]:
    for line, header, raw in records(document):
        id, lines = first_word(header), _filled(raw)
        try:
            rows = np.array([row.split() for row in lines[2:]], np.float32)
            if not _is_fas(lines) or (rows.size and rows.shape[1] != len(lines[0])):
                raise ValueError
        except ValueError:
            problem = "expected a sequence, its states and perhaps three rows of probabilities"
            raise document.error(problem, line, id) from None
        p3 = rows[[PSIPRED_ORDER.index(state) for state in STATES3]].T if rows.size else None
        yield document.chain(line, id=id, sequence=lines[0], ss3=lines[1], p3=p3)


def write_fas(prediction: Prediction) -> bytes:
    return f">{prediction.id}\n{prediction.sequence}\n{prediction.ss3}\n".encode()


def recognise_hhsuite(document: Document) -> bool:
    return bool(_HHSUITE.search(document.head))


def read_hhsuite(document: Document) -> Iterator[Chain]:
    """The first sequence after each `ss_pred` is its query; the rest of an alignment is not read."""
    states = None
    for line, header, lines in records(document):
        id, text = first_word(header), "".join(_filled(lines))
        if id == "ss_pred":
            states = standard_states(text)
        elif states is not None and not id.startswith(("ss_", "sa_", "aa_")):
            yield document.chain(line, id=id, sequence=text, ss3=states)
            states = None
    if states is not None:
        yield document.chain(None, id=document.stem, ss3=states)


def write_hhsuite(prediction: Prediction) -> bytes:
    return (
        f">ss_pred pssp predicted secondary structure\n{prediction.ss3}\n"
        f">ss_conf pssp confidence values\n{confidence_digits([prediction])}\n"
        f">{prediction.id}\n{prediction.sequence}\n"
    ).encode()

"""FASTA that holds labels: states alone (SSpro, JPred), under a sequence (S4PRED) or in its header
(biotrainer), CAID's disorder references, and HH-suite's A3M.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pssp.alphabets import (
    STATES3,
    UNLABELLED,
    standard_states,
    states_track,
    stray_letter,
)
from pssp.errors import InputError, list_some
from pssp.files import BLOCK
from pssp.formats.document import Document
from pssp.formats.fasta import COMMENT_MARKS, is_fasta, is_hhsuite_annotation, split_records
from pssp.formats.ids import one_word, split_header
from pssp.formats.psipred import PSIPRED_ORDER, confidence_digits
from pssp.formats.sequences import STATE_LETTERS, is_disorder_line
from pssp.formats.track_cells import masked
from pssp.records import Chain, Prediction
from pssp.tracks import Floats, TrackValue

log = logging.getLogger(__name__)

_RECORDS_TO_JUDGE_BY = 20
_LOOP_LETTERS = set("CL-~")
_USUAL_WIDTHS = {50, 60, 70, 75, 80, 100, 120}
_CAID_LETTERS = str.maketrans("01-", "OD" + UNLABELLED)
_HHSUITE = re.compile(r"^>ss_(pred|dssp)\b", re.MULTILINE)
_ATTRIBUTE = re.compile(r"(\w+)=(\S+)")
_LEFT_OUT_BY_NUMPY = "..."


@dataclass(slots=True)
class _Record:
    """`lines` are those that are filled, in upper case."""

    line: int
    id: str
    description: str
    lines: tuple[str, ...]

    def chain(
        self,
        document: Document,
        sequence: str,
        tracks: Mapping[str, TrackValue | None],
        columns: Mapping[str, str] | None = None,
    ) -> Chain:
        return document.chain(
            self.line,
            id=self.id,
            sequence=sequence.removesuffix("*"),
            description=self.description,
            columns=columns,
            tracks=tracks,
        )


def _records(document: Document) -> Iterator[_Record]:
    text = document.text
    blocks = (text[start : start + BLOCK] for start in range(0, len(text), BLOCK))
    for line, header, body in split_records(blocks):
        if header is None:
            raise document.error("expected a header that starts with >", line)
        lines = body.upper().split("\n")
        if "" in lines or " " in body or "\t" in body or "#" in body or ";" in body:
            stripped = map(str.strip, lines)
            lines = [text for text in stripped if text and not text.startswith(COMMENT_MARKS)]
        yield _Record(line, *split_header(header), tuple(lines))


def _first_records(document: Document) -> list[_Record]:
    return list(islice(_records(document), _RECORDS_TO_JUDGE_BY)) if is_fasta(document.head) else []


def _two_rows(lines: Sequence[str]) -> tuple[str, str]:
    """A sequence and the labels under it, which may both be wrapped."""
    half = len(lines) // 2
    return "".join(lines[:half]), "".join(lines[half:])


def recognise_states(document: Document) -> bool:
    records = _first_records(document)
    letters = "".join("".join(record.lines) for record in records)
    if not letters or stray_letter(letters, STATE_LETTERS):
        return False
    if all(_is_short_prediction(record.lines) for record in records):
        return False
    # Every letter of a state is an amino acid too, as in the linker GGGGS. A real chain has loops,
    # and is not mostly 3-10 helix.
    if set(letters) <= set("HE" + UNLABELLED):
        return True
    return bool(_LOOP_LETTERS & set(letters)) and (
        len(letters) < 10 or 2 * letters.count("G") < len(letters)
    )


def may_be_sequences(document: Document) -> bool:
    """Whether a FASTA of states could as well hold peptides, such as the tag LEHHHHHH.

    Nearly all real chains start and end in loop, or hold letters that are no amino acids.
    """
    texts = ["".join(record.lines) for record in _first_records(document)]
    end_in_loops = [text[:1] in _LOOP_LETTERS and text[-1:] in _LOOP_LETTERS for text in texts]
    has_long_loops = any("CCC" in text for text in texts)
    return "".join(texts).isalpha() and not has_long_loops and 2 * sum(end_in_loops) <= len(texts)


def _is_short_prediction(lines: Sequence[str]) -> bool:
    """Two equal lines of a width that nobody wraps at: the first is a sequence, such as a tag."""
    is_pair = len(lines) == 2 and len(lines[0]) == len(lines[1])
    return is_pair and len(lines[0]) not in _USUAL_WIDTHS and not stray_letter(lines[1], STATES3)


def read_states(document: Document) -> Iterator[Chain]:
    records = list(_records(document))
    all_states = [standard_states("".join(record.lines)) for record in records]
    track = states_track(all_states)
    for record, states in zip(records, all_states, strict=True):
        yield record.chain(document, "", {track: states or None})


def _fas_parts(record: _Record) -> tuple[str, str, Sequence[str]]:
    """The sequence, the states, and any rows of probabilities."""
    lines = record.lines
    if len(lines) == 2:
        return lines[0], lines[1], ()
    if len(lines) == 2 + len(STATES3) and any(map(str.isdigit, lines[-1][:2])):
        return lines[0], lines[1], lines[2:]
    return *_two_rows(lines), ()


def recognise_fas(document: Document) -> bool:
    for sequence, states, _ in map(_fas_parts, _first_records(document)):
        if len(sequence.removesuffix("*")) != len(states) or not states.strip("X-"):
            continue
        has_loops = bool(_LOOP_LETTERS & set(states))
        if not stray_letter(states, STATE_LETTERS if has_loops else STATES3):
            return True
    return False


def read_fas(document: Document) -> Iterator[Chain]:
    records = list(_records(document))
    parts = [_fas_parts(record) for record in records]
    all_states = [standard_states(states) for _, states, _ in parts]
    track, shortened = states_track(all_states), []
    for record, (sequence, _, rows), states in zip(records, parts, all_states, strict=True):
        if rows and _LEFT_OUT_BY_NUMPY in rows[0]:  # S4PRED, past 1,000 residues
            shortened.append(record.id)
            rows = ()
        try:
            if not sequence:
                raise ValueError
            p3 = _probabilities(rows, len(states)) if rows else None
        except ValueError:
            problem = "expected a sequence, its states and perhaps three rows of probabilities"
            raise document.error(problem, record.line, record.id) from None
        yield record.chain(document, sequence, {track: states, "p3": p3})
    if shortened:
        message = "%s: the probabilities of %s are cut short by '...', so only the states are read"
        log.warning(message, document.source, list_some(shortened))


def _probabilities(rows: Sequence[str], length: int) -> Floats:
    values = np.array([row.split() for row in rows], np.float32).reshape(len(STATES3), length)
    return values[[PSIPRED_ORDER.index(state) for state in STATES3]].T


def write_fas(prediction: Prediction) -> bytes:
    return f">{one_word(prediction.id)}\n{prediction.sequence}\n{prediction.ss3}\n".encode()


def recognise_caid(document: Document) -> bool:
    rows = (_two_rows(record.lines) for record in _first_records(document))
    return any(sequence.isalpha() and is_disorder_line(labels) for sequence, labels in rows)


def read_caid(document: Document) -> Iterator[Chain]:
    for record in _records(document):
        sequence, labels = _two_rows(record.lines)
        if not sequence or stray_letter(labels, "01-"):
            problem = "expected a sequence, and under it 1, 0 or - for each residue"
            raise document.error(problem, record.line, record.id)
        yield record.chain(document, sequence, {"disorder": labels.translate(_CAID_LETTERS)})


def _attributes(record: _Record) -> dict[str, str]:
    return {name.lower(): value for name, value in _ATTRIBUTE.findall(record.description)}


def recognise_biotrainer(document: Document) -> bool:
    for record in _first_records(document):
        target = _attributes(record).get("target", "")
        if target and len(target) == len("".join(record.lines)):
            return not stray_letter(target.upper(), STATE_LETTERS)
    return False


def read_biotrainer(document: Document) -> Iterator[Chain]:
    records = list(_records(document))
    all_attributes = [_attributes(record) for record in records]
    all_states = [standard_states(attributes.pop("target", "")) for attributes in all_attributes]
    track = states_track(all_states)
    for record, attributes, states in zip(records, all_attributes, all_states, strict=True):
        try:
            if not states:
                raise InputError("the header has no TARGET")
            states = masked(states, attributes.pop("mask")) if "mask" in attributes else states
        except InputError as error:
            raise document.error(str(error), record.line, record.id) from None
        yield record.chain(document, "".join(record.lines), {track: states}, attributes)


def recognise_hhsuite(document: Document) -> bool:
    return bool(_HHSUITE.search(document.head)) and b">ss_pred" in document.data


def read_hhsuite(document: Document) -> Iterator[Chain]:
    """The first sequence after each `ss_pred` is its query; the alignment's other rows are counted."""
    predictions: list[tuple[_Record, list[_Record]]] = []
    other_rows = 0
    for record in _records(document):
        is_annotation = is_hhsuite_annotation(record.id, "".join(record.lines))
        if is_annotation and record.id == "ss_pred":
            predictions.append((record, []))
        elif predictions and (not is_annotation or record.id == "aa_dssp"):
            predictions[-1][1].append(record)
        else:
            other_rows += not is_annotation
    for number, (prediction, rows) in enumerate(predictions, 1):
        rows = [row for row in rows if row.id != "aa_dssp"] or rows
        states = "".join(prediction.lines)
        if rows:
            other_rows += len(rows) - 1
            yield _query_chain(document, rows[0], states)
        else:
            id = document.nth_id(number, len(predictions))
            yield document.chain(prediction.line, id=id, ss3=standard_states(states))
    if other_rows:
        message = "%s: passed over %s more rows of the alignment; only the first has states"
        log.warning(message, document.source, f"{other_rows:,}")


def _query_chain(document: Document, query: _Record, states: str) -> Chain:
    row = "".join(query.lines)
    if len(row) == len(states):  # a state under a gap belongs to no residue
        states = "".join(
            state for state, letter in zip(states, row, strict=True) if letter not in "-."
        )
    return query.chain(document, re.sub(r"[-.]", "", row), {"ss3": standard_states(states)})


def write_hhsuite(prediction: Prediction) -> bytes:
    return (
        f">ss_pred pssp predicted secondary structure\n{prediction.ss3}\n"
        f">ss_conf pssp confidence values\n{confidence_digits([prediction])}\n"
        f">{one_word(prediction.id)}\n{prediction.sequence}\n"
    ).encode()

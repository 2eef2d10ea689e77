"""Turns the records of one input into proteins, and accounts for all that is changed or left out."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pssp.errors import InputError
from pssp.formats.fasta import is_hhsuite_annotation, parse_records, record_texts
from pssp.formats.ids import check_encoding, numbers_in_id, split_header
from pssp.formats.sequences import (
    PLAIN_PEPTIDE,
    TOO_LONG,
    WrongKindOfInputError,
    looks_wrapped,
    plain_sequence,
    sequences_in,
)
from pssp.records import Protein

log = logging.getLogger(__name__)

LONGEST_HEADER = 1_000_000
LONGEST_RECORD = 4_000_000
"""In characters: room for the longest header, and the longest sequence in any layout."""

_NUCLEIC_DESCRIPTION = "mol:na"  # in the PDB's pdb_seqres.txt
_PIR_PROTEINS, _PIR_NUCLEIC = ("P1;", "F1;"), ("DL;", "DC;", "RL;", "RC;", "N1;", "N3;")

# The id and description of a header that no rule applies to.
_PLAIN_HEADER = re.compile(
    rf"(?!ss_|sa_|aa_|..;)([!-.0-~]{{1,999}}+)(?: (?!{_NUCLEIC_DESCRIPTION})(\S.{{0,9999}}+)(?<=\S))?"
)
_PEPTIDE_RECORD = re.compile(rf"{_PLAIN_HEADER.pattern}\n{PLAIN_PEPTIDE}")

_STOPS = "Read {count} inner stop{s} (*) as X"
_COMPLEXES = "Parted {count} record{s} at '/' or ':' into chains, whose ids end in _1, _2 and so on"
_ANNOTATIONS = "Passed over {count} record{s} of HH-suite's annotation, such as ss_pred"


class Source(NamedTuple):
    """What messages call an input. If reading starts inside it, earlier lines are counted on demand."""

    name: str
    lines_before: Callable[[], int] = lambda: 0

    def error(self, problem: str, line: int | None = None, id: str = "") -> InputError:
        return InputError.at(self.name, problem, line=line and line + self.lines_before(), id=id)


class ProteinRules:
    """The options are those of `read_proteins`; `left_out` counts the records that were skipped."""

    def __init__(
        self, *, skip_invalid: bool = False, allow_dna: bool = False, quiet: bool = False
    ) -> None:
        self.skip_invalid, self.allow_dna, self.quiet = skip_invalid, allow_dna, quiet
        self.left_out = 0
        self._counts = dict.fromkeys([_STOPS, _COMPLEXES, _ANNOTATIONS], 0)

    def from_fasta(self, blocks: Iterable[str], source: Source, bare_id: str) -> Iterator[Protein]:
        """The proteins of FASTA or of a bare sequence, given as blocks of text that is cut anywhere."""
        runs = record_texts(blocks, LONGEST_RECORD)
        _, [preamble] = next(runs)
        for line, _, body in parse_records(0, [preamble]):
            is_cut_short = len(preamble) > LONGEST_RECORD
            if is_cut_short or (following := next(runs, None)) is None:
                yield from self.checked(Protein(bare_id, body), source, line, has_header=False)
            else:
                problem = WrongKindOfInputError("text stands before the first header; give it one")
                self.refuse(problem, source, line, bare_id)
                runs = chain([following], runs)
        for line, texts in runs:
            yield from _plain_peptides(texts) or self._from_texts(line, texts, source)

    def _from_texts(self, first_line: int, texts: list[str], source: Source) -> Iterator[Protein]:
        for line, header, body in parse_records(first_line, texts):
            assert header is not None
            plain = _PLAIN_HEADER.fullmatch(header) if len(body) < LONGEST_HEADER else None
            if plain and (sequence := plain_sequence(body)):
                yield Protein(plain[1], sequence, description=plain[2] or "")
            else:
                yield from self._from_record(header, body, source, line)

    def _from_record(self, header: str, body: str, source: Source, line: int) -> list[Protein]:
        id, description = split_header(header[:LONGEST_HEADER])
        if is_hhsuite_annotation(id, body):
            self._counts[_ANNOTATIONS] += 1
            return []
        is_cut_short = len(header) + len(body) >= LONGEST_RECORD
        if id.startswith(_PIR_PROTEINS + _PIR_NUCLEIC) and _has_pir_title(body):
            title, _, body = body.strip().partition("\n")
            description = f"{description} {title}".strip()
            is_nucleic = id.startswith(_PIR_NUCLEIC)
        else:
            is_nucleic = description.startswith(_NUCLEIC_DESCRIPTION)
        if len(header) > LONGEST_HEADER:
            problem = "the header is over the limit of 1 MB; shorten it"
        elif is_cut_short:
            problem = TOO_LONG
        elif is_nucleic and not self.allow_dna:
            problem = "the header says that this is a nucleic acid, DNA or RNA; remove the record"
        else:
            return self.checked(Protein(id, body, description=description), source, line)
        self.refuse(InputError(problem), source, line, id)
        return []

    def checked(
        self,
        written: Protein,
        source: Source,
        line: int | None = None,
        *,
        has_header: bool = True,
        is_known_protein: bool = False,
    ) -> list[Protein]:
        """The proteins of a record whose sequence is still the text that was written."""
        try:
            _check_id(written.id)
            text = written.sequence
            if len(text) >= LONGEST_RECORD:
                raise InputError(TOO_LONG)
            if (has_header or "\n" not in text) and (sequence := plain_sequence(text)):
                return [_with_sequence(written, sequence)]
            allow_dna = self.allow_dna or is_known_protein
            chains = sequences_in(text, allow_dna=allow_dna, has_header=has_header)
            ids = [f"{written.id}_{number}" for number in range(1, len(chains) + 1)]
            proteins = [
                _with_sequence(replace(written, id=id), letters.replace("*", "X"))
                for id, letters in zip(ids if len(ids) > 1 else [written.id], chains, strict=True)
            ]
        except InputError as error:
            # Text with no header is all that its input holds, so skipping it leaves nothing.
            problem = error if has_header else WrongKindOfInputError(str(error))
            self.refuse(problem, source, line, written.id)
            return []
        self._counts[_STOPS] += sum(letters.count("*") for letters in chains)
        self._counts[_COMPLEXES] += len(chains) > 1
        return proteins

    def refuse(self, error: InputError, source: Source, line: int | None, id: str) -> None:
        """Stop at a record that cannot be predicted or, with `skip_invalid`, name it."""
        if not self.skip_invalid:
            advice = "" if isinstance(error, WrongKindOfInputError) else ", or pass --skip-invalid"
            raise source.error(f"{error}{advice}", line, id) from None
        self.left_out += 1
        if not self.quiet:
            log.warning("Left out %s", source.error(str(error), line, id))

    def report(self) -> None:
        """Say, once all is read, what was not taken as it stood."""
        for message, count in self._counts.items():
            if count and not self.quiet:
                log.warning(message.format(count=f"{count:,}", s="s" * (count > 1)))


def _plain_peptides(texts: list[str]) -> list[Protein]:
    """The proteins, if every record is a plain peptide: there the cost of a record counts most."""
    proteins = []
    for match in map(_PEPTIDE_RECORD.fullmatch, texts):
        if match is None:
            return []
        id, description, sequence = match.groups()
        proteins.append(
            Protein(id, sequence, description=description) if description else Protein(id, sequence)
        )
    return proteins


def _check_id(id: str) -> None:
    if not id:
        raise InputError("there is no id; add one")
    check_encoding(id)
    if not id.isprintable():
        raise InputError("the id has control characters; remove them")


def _has_pir_title(body: str) -> bool:
    """In PIR a title follows the header; but a FASTA id may start like PIR's too."""
    lines = body.split()
    if "\n" not in body.strip() or not body.partition("\n")[0].strip():
        return False
    is_one_word = lines[0].isalpha() and lines[0] == body.partition("\n")[0].strip()
    is_wrapped = looks_wrapped(lines) or not lines[-1].endswith("*")
    return not (is_one_word and is_wrapped and lines[0].isupper() == lines[1].isupper())


def _with_sequence(written: Protein, sequence: str) -> Protein:
    numbers = written.numbers or numbers_in_id(written.id, len(sequence))
    if numbers is not None and len(numbers) != len(sequence):
        raise InputError(f"there are {len(numbers):,} numbers for {len(sequence):,} residues")
    if written.breaks and not 0 < min(written.breaks) <= max(written.breaks) < len(sequence):
        raise InputError(f"breaks must lie between 1 and {len(sequence) - 1}")
    if sequence == written.sequence and numbers is written.numbers:
        return written
    return replace(written, sequence=sequence, numbers=numbers)

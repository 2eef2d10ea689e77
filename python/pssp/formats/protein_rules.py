"""Turns the records of one input into proteins, and accounts for all that is changed or left out."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from pssp.errors import InputError
from pssp.formats.fasta import is_hhsuite_annotation, split_records
from pssp.formats.ids import check_encoding, numbers_in_id, split_header
from pssp.formats.sequences import (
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

_STOPS = "Read {count} inner stop{s} (*) as X"
_COMPLEXES = "Parted {count} record{s} at '/' or ':' into chains, whose ids end in _1, _2 and so on"
_ANNOTATIONS = "Passed over {count} record{s} of HH-suite's annotation, such as ss_pred"


@dataclass(frozen=True, slots=True)
class Source:
    """What messages call an input. If reading starts inside it, earlier lines are counted on demand."""

    name: str
    lines_before: Callable[[], int] = lambda: 0

    def error(self, problem: str, line: int | None = None, id: str = "") -> InputError:
        return InputError.at(self.name, problem, line=line and line + self.lines_before(), id=id)


@dataclass(kw_only=True, slots=True)
class ProteinRules:
    """The options are those of `read_proteins`; `left_out` counts the records that were skipped."""

    skip_invalid: bool = False
    allow_dna: bool = False
    quiet: bool = False
    left_out: int = 0
    _counts: Counter[str] = field(default_factory=Counter)

    def from_fasta(self, blocks: Iterable[str], source: Source, bare_id: str) -> Iterator[Protein]:
        """The proteins of FASTA or of a bare sequence, given as blocks of text that is cut anywhere."""
        records = split_records(blocks, LONGEST_RECORD)
        for line, header, body in records:
            if header is None:
                yield from self._from_headerless(Protein(bare_id, body), line, records, source)
            elif (plain := _PLAIN_HEADER.fullmatch(header)) and (sequence := plain_sequence(body)):
                yield Protein(plain[1], sequence, description=plain[2] or "")
            else:
                yield from self._from_record(header, body, source, line)

    def _from_headerless(
        self,
        written: Protein,
        line: int,
        records: Iterator[tuple[int, str | None, str]],
        source: Source,
    ) -> Iterator[Protein]:
        if len(written.sequence) >= LONGEST_RECORD or (following := next(records, None)) is None:
            yield from self.checked(written, source, line, has_header=False)
            return
        problem = WrongKindOfInputError("text stands before the first header; give it one")
        self.refuse(problem, source, line, written.id)
        yield from self._from_record(following[1] or "", following[2], source, following[0])

    def _from_record(self, header: str, body: str, source: Source, line: int) -> list[Protein]:
        id, description = split_header(header[:LONGEST_HEADER])
        if is_hhsuite_annotation(id, body):
            self._counts[_ANNOTATIONS] += 1
            return []
        if id.startswith(_PIR_PROTEINS + _PIR_NUCLEIC) and _has_pir_title(body):
            title, _, body = body.strip().partition("\n")
            description = f"{description} {title}".strip()
            is_nucleic = id.startswith(_PIR_NUCLEIC)
        else:
            is_nucleic = description.startswith(_NUCLEIC_DESCRIPTION)
        if len(header) > LONGEST_HEADER:
            problem = "the header is over the limit of 1 MB; shorten it"
        elif len(header) + len(body) >= LONGEST_RECORD:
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
            if (has_header or "\n" not in text) and (sequence := plain_sequence(text)):
                return [_with_sequence(written, sequence)]
            if len(text) >= LONGEST_RECORD:
                raise InputError(TOO_LONG)
            allow_dna = self.allow_dna or is_known_protein
            chains = sequences_in(text, allow_dna=allow_dna, has_header=has_header)
            ids = [f"{written.id}_{number}" for number in range(1, len(chains) + 1)]
            proteins = [
                _with_sequence(replace(written, id=id), chain.replace("*", "X"))
                for id, chain in zip(ids if len(ids) > 1 else [written.id], chains, strict=True)
            ]
        except InputError as error:
            self.refuse(error, source, line, written.id)
            return []
        self._counts[_STOPS] += sum(chain.count("*") for chain in chains)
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

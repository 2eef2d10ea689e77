"""Reads a shard's share of a file, or of Python objects, and as little as it can of the rest."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol

from pssp.files import content_size, stem
from pssp.formats.proteins import Proteins, can_be_cut, read_part, read_proteins
from pssp.inference.predict import batches
from pssp.jobs.input_file import InputFile, digest_of
from pssp.jobs.job import Rules
from pssp.jobs.shards import WHOLE, Share
from pssp.records import Protein

_RESIDUES_BETWEEN_CHECKS = 1 << 14


class Source(Protocol):
    @property
    def size(self) -> int:
        """Its weight against the run's other sources."""

    def digest(self) -> str: ...

    def read(self, share: Share, *, quiet: bool = True, lenient: bool = False) -> Iterator[Protein]:
        """With `lenient`, it gives all that any rules allow, and refuses no record."""


class FileSource:
    """FASTA is cut by bytes. A file that can only be read from its start is cut by residues."""

    def __init__(self, file: InputFile, rules: Rules) -> None:
        self._file, self._rules = file, rules
        self._parsed = ParsedSource([file.path], [file], rules)

    @property
    def size(self) -> int:
        return self._file.size

    def digest(self) -> str:
        if can_be_cut(self._file.path):
            return self._file.checksum()
        # Its ids may come from its name, and the rules decide how many residues it has.
        return digest_of([self._file.checksum(), stem(self._file.path), repr(self._rules)])

    def read(self, share: Share, *, quiet: bool = True, lenient: bool = False) -> Iterator[Protein]:
        if share != WHOLE and not can_be_cut(self._file.path):
            return self._parsed.read(share, quiet=quiet)
        rules = Rules(skip_invalid=True, allow_dna=True) if lenient else self._rules
        options = {"skip_invalid": rules.skip_invalid, "allow_dna": rules.allow_dna, "quiet": quiet}
        if share == WHOLE:
            return _while_unchanged(read_proteins(self._file.path, **options), [self._file])
        span = share.of(self._content_size)
        proteins = read_part(self._file.path, span.start, span.stop, **options)
        return _while_unchanged(proteins, [self._file])

    @cached_property
    def _content_size(self) -> int:
        return content_size(self._file.path)


class ParsedSource:
    """Anything that `read_proteins` takes, which may name `files`. It is cut by residues."""

    size = 1

    def __init__(self, proteins: Proteins, files: Sequence[InputFile], rules: Rules) -> None:
        self._proteins, self._files, self._rules = proteins, files, rules

    def digest(self) -> str:
        return digest_of(
            repr((protein.id, protein.sequence, protein.description, protein.breaks))
            + ",".join(protein.numbers or ())
            for protein in self.read(WHOLE)
        )

    def read(self, share: Share, *, quiet: bool = True, lenient: bool = False) -> Iterator[Protein]:
        # All its shards have the same rules, or else merge refuses them; so none is lenient.
        proteins = read_proteins(
            self._proteins,
            skip_invalid=self._rules.skip_invalid,
            allow_dna=self._rules.allow_dna,
            quiet=quiet,
        )
        proteins = _while_unchanged(proteins, self._files)
        return proteins if share == WHOLE else _starting_in(share.of(self._residues), proteins)

    @cached_property
    def _residues(self) -> int:
        return sum(len(protein.sequence) for protein in self.read(WHOLE))


def _starting_in(span: range, proteins: Iterator[Protein]) -> Iterator[Protein]:
    start = 0
    for protein in proteins:
        if start in span:
            yield protein
        start += len(protein.sequence)


def _while_unchanged(proteins: Iterator[Protein], files: Sequence[InputFile]) -> Iterator[Protein]:
    """Hands on no protein, and no end, that was read after one of the files had changed."""
    if not files or any(file.is_stream for file in files):
        return proteins

    groups = batches(proteins, _RESIDUES_BETWEEN_CHECKS)

    def next_group() -> list[Protein]:
        try:
            return next(groups, [])
        finally:  # a change is also the true cause of a record that turns out to be faulty
            for file in files:
                file.check_unchanged()

    return chain.from_iterable(iter(next_group, []))

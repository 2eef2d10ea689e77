"""A job of single sequences: from files, pipes or Python objects."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, NamedTuple

from pssp.errors import InputError
from pssp.formats.proteins import Proteins
from pssp.formats.writers import WRITERS
from pssp.inference.model import Model
from pssp.inference.predict import batch_residues, batches
from pssp.jobs.input_file import InputFile, digest_of, readable_again
from pssp.jobs.job import NOTHING_LEFT, Output, Rules, Size
from pssp.jobs.shards import WHOLE, Shard
from pssp.jobs.sources import FileSource, ParsedSource, Source
from pssp.records import Protein

_MOST_BYTES_KEPT = 1 << 22
"""Proteins that take no more memory are kept from the check, and not read again."""
_BYTES_A_RECORD = 250
_BATCHES_IN_A_SHORT_JOB = 4
_REMOTE_BATCH_FACTOR = 8


class _Batch(NamedTuple):
    proteins: list[Protein]

    def run(self, model: Model, format: str, *, apart: bool) -> Output:
        writer, predictions = WRITERS[format], model.predict_batch(self.proteins)
        parts = [*map(writer.write, predictions)] if apart else [writer.write_batch(predictions)]
        return Output.of(predictions, parts)


class ProteinJob:
    """See `Job`."""

    def __init__(
        self, proteins: Proteins, shard: Shard | None, rules: Rules, cleanup: ExitStack
    ) -> None:
        inputs: Any = [proteins] if isinstance(proteins, os.PathLike) else proteins
        if shard and isinstance(inputs, Iterator):  # a shard's share depends on the whole
            inputs = list(inputs)
        listed = inputs if isinstance(inputs, list | tuple) else []
        if shard and listed:
            inputs = listed = [
                readable_again(item, cleanup) if isinstance(item, os.PathLike) else item
                for item in listed
            ]
        files = [InputFile(item) for item in listed if isinstance(item, os.PathLike)]
        self.paths = [file.path for file in files]

        self._sources: list[Source] = [ParsedSource(inputs, files, rules)]
        if files and len(files) == len(listed):
            self._sources = [FileSource(file, rules) for file in files]
        self._shares = [(source, WHOLE) for source in self._sources]
        self._earlier_shares = []
        if shard:
            self._shares = shard.shares(self._sources)
            self._earlier_shares = shard.earlier_shares(self._sources)

        self.size: Size | None = None
        self._kept: list[Protein] | None = None
        if not (isinstance(inputs, Iterator) or any(file.is_stream for file in files)):
            self.size = self._check()
            if not (shard or self.size.proteins):
                raise InputError(NOTHING_LEFT)

    def _check(self) -> Size:
        count = residues = memory = 0
        kept = []
        for protein in self._read(quiet=False):
            count += 1
            residues += len(protein.sequence)
            if memory <= _MOST_BYTES_KEPT:
                kept.append(protein)
                memory += len(protein.sequence + protein.id + protein.description) + _BYTES_A_RECORD
        self._kept = kept if memory <= _MOST_BYTES_KEPT else None
        return Size(count, residues)

    def _read(self, *, quiet: bool) -> Iterator[Protein]:
        return chain.from_iterable(
            source.read(share, quiet=quiet) for source, share in self._shares
        )

    def digest(self) -> str:
        return digest_of(source.digest() for source in self._sources)

    def is_short(self, model: Model) -> bool:
        limit = _BATCHES_IN_A_SHORT_JOB * batch_residues(model)
        return self.size is not None and self.size.residues <= limit

    def tasks(self, model: Model, *, skipped: int, remote: bool) -> Iterator[_Batch]:
        proteins = self._read(quiet=self.size is not None) if self._kept is None else self._kept
        residues = batch_residues(model) * (_REMOTE_BATCH_FACTOR if remote else 1)
        return map(_Batch, batches(islice(proteins, skipped, None), residues))

    def earlier_ids(self) -> Iterator[str]:
        kept_ids = None if self._kept is None else {protein.id.lower() for protein in self._kept}
        for source, share in self._earlier_shares:
            for protein in source.read(share, lenient=True):
                if kept_ids is None or protein.id.lower() in kept_ids:
                    yield protein.id

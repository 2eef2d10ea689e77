"""A job of alignments: each file gives one prediction, that of its first sequence."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.alignment_writers import write_aligned
from pssp.formats.alignments import Alignment, alignment_files, read_alignment
from pssp.inference.families import predict_family
from pssp.inference.model import Model
from pssp.jobs.input_file import InputFile, digest_of, readable_again
from pssp.jobs.job import NOTHING_LEFT, Output, Rules, Size
from pssp.jobs.shards import Shard, Share

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Family:
    """One alignment. Unless it is `kept`, it is read again in its turn, so memory stays flat."""

    file: InputFile
    kept: Alignment | None
    threads: int | None

    def run(self, model: Model, format: str, *, apart: bool) -> Output:
        alignment = self.kept or _read(self.file, allow_dna=True)
        prediction = predict_family(alignment, model, threads=self.threads)
        return Output.of([prediction], [write_aligned(format, prediction, alignment)])


def _read(file: InputFile, *, allow_dna: bool) -> Alignment:
    try:
        return read_alignment(file.path, allow_dna=allow_dna)
    finally:
        file.check_unchanged()


class AlignmentJob:
    """See `Job`. A shard takes the files that begin in its share of all their bytes."""

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike],
        shard: Shard | None,
        rules: Rules,
        cleanup: ExitStack,
        threads: int | None,
    ) -> None:
        self.paths = alignment_files([paths] if isinstance(paths, str | os.PathLike) else paths)
        self._files = [
            InputFile(readable_again(path, cleanup) if shard else path) for path in self.paths
        ]
        files = _begun(shard.shares(self._files)) if shard else self._files
        self._earlier = _begun(shard.earlier_shares(self._files)) if shard else []

        self._families: list[_Family] = []
        residues, threads_a_family = 0, threads if len(files) == 1 else 1
        for file in files:
            try:
                alignment = _read(file, allow_dna=rules.allow_dna)
            except InputError as error:
                if not rules.skip_invalid:
                    raise
                file.check_unchanged()
                log.warning("Left out %s", error)
                continue
            kept = alignment if len(files) == 1 or file.is_stream else None
            self._families.append(_Family(file, kept, threads_a_family))
            residues += len(alignment.query.sequence)
        if not (shard or self._families):
            raise InputError(NOTHING_LEFT)
        has_stream = any(file.is_stream for file in self._files)
        self.size = None if has_stream else Size(len(self._families), residues)

    def digest(self) -> str:
        return digest_of(["alignments", *(file.checksum() for file in self._files)])

    def is_short(self, model: Model) -> bool:
        return len(self._families) <= 1

    def tasks(self, model: Model, *, skipped: int, remote: bool) -> Iterator[_Family]:
        for family in self._families[skipped:]:
            if remote:  # a worker may not see the file
                yield _Family(family.file, family.kept or _read(family.file, allow_dna=True), 1)
            else:
                yield family

    def earlier_ids(self) -> Iterator[str]:
        for file in self._earlier:
            with suppress(InputError):  # which its own shard reports
                yield _read(file, allow_dna=True).query.id


def _begun(shares: list[tuple[InputFile, Share]]) -> list[InputFile]:
    return [file for file, share in shares if share.start == 0]

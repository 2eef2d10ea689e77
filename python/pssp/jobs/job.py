"""The input of one run of `pssp predict`: checked first, then read as often as needed."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pssp.errors import InputError
from pssp.files import PathLike, is_stream, open_bytes
from pssp.formats.proteins import Proteins, read_proteins
from pssp.jobs.shards import Shard
from pssp.records import Protein

NOTHING_LEFT = "no record can be predicted"


class Job:
    """Whatever can be read twice is read to its end now, so that no fault turns up hours later.

    Attributes:
        files: The inputs that are paths.
        digest: Of all the proteins; `None` for a pipe or an iterator.
        span: This job takes the proteins that start at these residues; `None` likewise.
    """

    def __init__(
        self, proteins: Proteins, shard: Shard | None, stack: ExitStack, **rules: bool
    ) -> None:
        if shard and isinstance(proteins, Iterator):
            proteins = list(proteins)
        inputs: Any = [proteins] if isinstance(proteins, os.PathLike) else proteins
        listed = isinstance(inputs, list | tuple)
        self.files = [each for each in inputs if isinstance(each, os.PathLike)] if listed else []
        once = isinstance(inputs, Iterator) or any(map(is_stream, self.files))
        if shard and once:  # its share depends on the whole, so a pipe is kept to be read again
            inputs, once = [_kept(each, stack) for each in inputs], False
        self._inputs, self._rules = inputs, rules
        self.digest: str | None = None
        self.span: range | None = None
        if not once:
            digest, residues = hashlib.sha256(), 0
            for protein, _ in self.everything():
                digest.update(f">{protein.id}\n{protein.sequence}\n".encode())
                residues += len(protein.sequence)
            if not residues:
                raise InputError(NOTHING_LEFT)
            self.digest, self.span = digest.hexdigest(), (shard or Shard(1, 1)).span(residues)

    def everything(self) -> Iterator[tuple[Protein, bool]]:
        """The proteins up to this job's last, and whether each is this job's."""
        start = 0
        for protein in read_proteins(self._inputs, quiet=self.digest is not None, **self._rules):
            if self.span is not None and start >= self.span.stop:
                return
            yield protein, self.span is None or start in self.span
            start += len(protein.sequence)

    def proteins(self) -> Iterator[Protein]:
        return (protein for protein, own in self.everything() if own)


def _kept(source: PathLike, stack: ExitStack) -> PathLike:
    if not (isinstance(source, os.PathLike) and is_stream(source)):
        return source
    from tempfile import TemporaryDirectory

    copy = Path(stack.enter_context(TemporaryDirectory())) / "sequence"
    with open_bytes(source) as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return copy

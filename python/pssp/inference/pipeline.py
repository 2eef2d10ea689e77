"""From input files to output files: what `pssp predict` does."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, TypeVar

from pssp.errors import InputError, PsspError
from pssp.files import STANDARD_STREAM, PathLike, is_stream, open_bytes, refuse_overwriting
from pssp.formats.proteins import read_proteins
from pssp.formats.writers import WRITERS, choose_format
from pssp.inference.batching import ModelChoice, batch_residues, batches
from pssp.inference.shards import Shard, write_receipt
from pssp.inference.sinks import Piece, compressed, write_pieces, write_resumably
from pssp.parallel import thread_count, thread_map
from pssp.records import Protein
from pssp.version import VERSION

Item = TypeVar("Item")
Progress = Callable[[int, int | None], None]
"""Takes the residues just done and, if it is known, the total."""

_CLUSTER_BATCH_FACTOR = 8


@dataclass(frozen=True, slots=True)
class _Work:
    """Turns a batch into output, on a thread here or on a worker elsewhere."""

    choice: ModelChoice
    format: str
    output: str | None
    digest: str | None

    def __call__(self, batch: list[Protein]) -> tuple[list[bytes], int, int]:
        """A protein's bytes each, or all joined for one `output`; then proteins and residues."""
        model, write = self.choice.load(), WRITERS[self.format].write
        if self.digest and self.digest != model.digest:
            raise PsspError(
                f"a worker has another {self.choice.model}; install the same pssp on all"
            )
        parts = [write(model.predict(protein)) for protein in batch]
        if self.output is not None:
            parts = [compressed(b"".join(parts), self.output)]
        return parts, len(batch), sum(len(protein.sequence) for protein in batch)


def predict_to(
    inputs: Sequence[Any],
    output: PathLike = STANDARD_STREAM,
    *,
    model: PathLike | ModelChoice = "default",
    format: str | None = None,
    outdir: PathLike | None = None,
    threads: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
    progress: Progress | None = None,
) -> None:
    """Predict `inputs`, a list of `Path`s, sequences or records, into a file or a file a protein.

    Files are checked from end to end before anything is predicted. A run into `output` that was
    stopped resumes by itself. The options are those of `pssp predict`.
    """
    format, threads = choose_format(format, output), thread_count(threads)
    choice = model if isinstance(model, ModelChoice) else ModelChoice(model)
    choice = choice.portable() if scheduler else choice
    writer = WRITERS[format]
    files = [each for each in inputs if isinstance(each, os.PathLike)]
    refuse_overwriting(output, files)
    with ExitStack() as stack:
        if shard:  # its share depends on the whole, so a pipe must be kept to be read again
            inputs = [
                _spooled(each, stack) if isinstance(each, os.PathLike) else each for each in inputs
            ]
        read = partial(read_proteins, inputs, skip_invalid=skip_invalid, allow_dna=allow_dna)
        once = not shard and any(map(is_stream, files))
        content, residues = (None, 0) if once else _survey(read())
        span = None if once else (shard or Shard(1, 1)).span(residues)
        loaded = choice.load()
        refuse_overwriting(output, [loaded.path])
        work = _Work(
            choice,
            format,
            None if outdir else str(output),
            loaded.digest if scheduler else None,
        )

        def report(count: int) -> None:
            if progress:
                progress(count, None if span is None else len(span))

        def predicted(proteins: Iterable[Protein]) -> Iterator[tuple[list[bytes], int]]:
            size = batch_residues(loaded)
            if scheduler:
                from pssp.inference.cluster import cluster_map

                results = cluster_map(
                    work, batches(proteins, size * _CLUSTER_BATCH_FACTOR), scheduler
                )
            else:
                results = thread_map(work, batches(proteins, size), threads)
            stack.callback(results.close)  # type: ignore[attr-defined]
            for parts, count, done in results:
                report(done)
                yield parts, count

        if outdir:
            return _write_each(read(quiet=not once), span, predicted, Path(outdir), format, files)

        def pieces_after(skipped: int) -> Iterator[Piece]:
            proteins = (
                a for a, _ in _within(span, ((each, None) for each in read(quiet=not once)))
            )
            report(sum(len(each.sequence) for each in islice(proteins, skipped)))
            pieces = ((parts[0], count) for parts, count in predicted(proteins))
            first = list(islice(pieces, 1))  # so that bad input on a pipe prints no header
            if not (first or skipped or shard):
                raise InputError("no record can be predicted")
            return chain([] if skipped else [(compressed(writer.header, output), 0)], first, pieces)

        if is_stream(output) or content is None:
            return write_resumably(output, writer, None, pieces_after)
        settings = VERSION, loaded.digest, *loaded.members, choice.device, choice.float32
        run = hashlib.sha256(repr((content, format, settings)).encode()).hexdigest()
        write_resumably(output, writer, f"{run} {shard}", pieces_after)
        if shard:
            write_receipt(output, shard, run, format)
    return None


def _spooled(path: PathLike, stack: ExitStack) -> PathLike:
    if not is_stream(path):
        return path
    from tempfile import TemporaryDirectory

    copy = Path(stack.enter_context(TemporaryDirectory())) / "sequence"
    with open_bytes(path) as source, copy.open("wb") as file:
        shutil.copyfileobj(source, file)
    return copy


def _survey(proteins: Iterable[Protein]) -> tuple[str, int]:
    """A digest of the proteins, and their residues."""
    digest, residues = hashlib.sha256(), 0
    for protein in proteins:
        digest.update(f">{protein.id}\n{protein.sequence}\n".encode())
        residues += len(protein.sequence)
    if not residues:
        raise InputError("no record can be predicted")
    return digest.hexdigest(), residues


def _within(
    span: range | None, items: Iterable[tuple[Protein, Item]]
) -> Iterator[tuple[Protein, Item]]:
    start = 0
    for item in items:
        if span is None or start in span:
            yield item
        elif start >= span.stop:
            return
        start += len(item[0].sequence)


def _write_each(
    proteins: Iterable[Protein],
    span: range | None,
    predicted: Callable[[Iterable[Protein]], Iterator[tuple[list[bytes], int]]],
    outdir: Path,
    format: str,
    inputs: list[Any],
) -> None:
    from pssp.inference.file_names import file_names

    writer = WRITERS[format]
    outdir.mkdir(parents=True, exist_ok=True)
    # Every shard names every protein, so that shards agree on the numbers of repeated ids.
    proteins, for_ids = tee(proteins)
    named = zip(proteins, file_names(each.id for each in for_ids), strict=True)
    mine, for_names = tee(_within(span, named))
    bodies = (body for parts, _ in predicted(each for each, _ in mine) for body in parts)
    for body, (_, name) in zip(bodies, for_names, strict=True):
        path = outdir / f"{name}{writer.extensions[0]}"
        refuse_overwriting(path, inputs)
        if path.is_symlink():  # which could lead out of the folder
            path.unlink()
        write_pieces(path, writer, [(writer.header + body, 1)])

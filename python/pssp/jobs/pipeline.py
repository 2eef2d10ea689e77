"""From input files to output files: what `pssp predict` does."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path

from pssp.errors import InputError, PsspError
from pssp.files import STANDARD_STREAM, PathLike, is_stream
from pssp.formats.proteins import Proteins
from pssp.formats.writers import WRITERS, choose_format
from pssp.inference.predict import ModelChoice, batch_residues, batches
from pssp.inference.runtime import Device
from pssp.jobs.job import NOTHING_LEFT, Job
from pssp.jobs.shards import Shard, write_receipt
from pssp.jobs.sinks import Piece, compressed, write_pieces, write_resumably
from pssp.outputs import refuse_overwriting
from pssp.parallel import thread_count, thread_map
from pssp.records import Protein
from pssp.version import VERSION

Progress = Callable[[int, int | None], None]
"""Takes the residues just done and, if it is known, the total."""

_CLUSTER_BATCH_FACTOR = 8


def predict_to(
    proteins: Proteins,
    output: PathLike = STANDARD_STREAM,
    *,
    model: PathLike = "default",
    format: str | None = None,
    outdir: PathLike | None = None,
    threads: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
    device: Device = "cpu",
    esm_folder: PathLike | None = None,
    float32: bool = False,
    progress: Progress | None = None,
) -> None:
    """Predict what `predict` takes into `output`, or into a file a protein in `outdir`.

    Files are checked from end to end before anything is predicted. A run into `output` that was
    stopped resumes by itself. The options are those of `pssp predict`.
    """
    format, threads = choose_format(format, output), thread_count(threads)
    choice = ModelChoice(model, device, esm_folder, float32)
    choice = choice.portable() if scheduler else choice
    with ExitStack() as stack:
        job = Job(proteins, shard, stack, skip_invalid=skip_invalid, allow_dna=allow_dna)
        loaded = choice.load()
        refuse_overwriting(output, [*job.files, loaded.path])
        work = _Work(choice, loaded.digest, format, None if outdir else str(output))
        runner = _Runner(job, work, batch_residues(loaded), threads, scheduler, progress, stack)
        if outdir:
            runner.write_each(Path(outdir))
        elif job.digest is None or is_stream(output):
            write_resumably(output, WRITERS[format], None, partial(runner.pieces, output))
        else:
            settings = job.digest, format, VERSION, loaded.digest, device, float32
            run = hashlib.sha256(repr(settings).encode()).hexdigest()
            write_resumably(
                output, WRITERS[format], f"{run} {shard}", partial(runner.pieces, output)
            )
            if shard:
                write_receipt(output, shard, run, format)


@dataclass(frozen=True, slots=True)
class _Done:
    """`parts` has each protein's bytes, or all of them joined if they go to one output."""

    parts: list[bytes]
    proteins: int
    residues: int


@dataclass(frozen=True, slots=True)
class _Work:
    """Turns a batch into output, on a thread here or on a worker elsewhere."""

    choice: ModelChoice
    digest: str
    format: str
    output: str | None

    def __call__(self, batch: list[Protein]) -> _Done:
        model, write = self.choice.load(), WRITERS[self.format].write
        if model.digest != self.digest:
            raise PsspError(f"{self.choice.model} has changed, or differs between the workers")
        parts = [write(model.predict(protein)) for protein in batch]
        if self.output is not None:
            parts = [compressed(b"".join(parts), self.output)]
        return _Done(parts, len(batch), sum(len(protein.sequence) for protein in batch))


@dataclass(frozen=True, slots=True)
class _Runner:
    job: Job
    work: _Work
    batch_residues: int
    threads: int
    scheduler: str | None
    progress: Progress | None
    stack: ExitStack

    def pieces(self, output: PathLike, skipped: int) -> Iterator[Piece]:
        """The output that follows the first `skipped` proteins."""
        proteins = self.job.proteins()
        self._report(sum(len(each.sequence) for each in islice(proteins, skipped)))
        pieces = ((done.parts[0], done.proteins) for done in self._predict(proteins))
        first = list(islice(pieces, 1))  # so that bad input on a pipe prints no header
        if not first and self.job.digest is None:
            raise InputError(NOTHING_LEFT)
        header = compressed(WRITERS[self.work.format].header, output), 0
        return chain([] if skipped else [header], first, pieces)

    def write_each(self, folder: Path) -> None:
        from pssp.jobs.file_names import file_names

        writer = WRITERS[self.work.format]
        folder.mkdir(parents=True, exist_ok=True)
        # A shard names the proteins before its own too, so that repeated ids get the same numbers.
        seen, for_ids = tee(self.job.everything())
        named = zip(seen, file_names(protein.id for protein, _ in for_ids), strict=True)
        mine, for_names = tee((protein, name) for (protein, own), name in named if own)
        bodies = (
            body for done in self._predict(protein for protein, _ in mine) for body in done.parts
        )
        for body, (_, name) in zip(bodies, for_names, strict=True):
            path = folder / f"{name}{writer.extensions[0]}"
            refuse_overwriting(path, self.job.files)
            if path.is_symlink():  # which could lead out of the folder
                path.unlink()
            write_pieces(path, writer, [(writer.header + body, 1)])

    def _predict(self, proteins: Iterable[Protein]) -> Iterator[_Done]:
        results: Generator[_Done, None, None]
        if self.scheduler:
            from pssp.jobs.cluster import cluster_map

            tasks = batches(proteins, self.batch_residues * _CLUSTER_BATCH_FACTOR)
            results = cluster_map(self.work, tasks, self.scheduler)
        else:
            results = thread_map(self.work, batches(proteins, self.batch_residues), self.threads)
        for done in self.stack.enter_context(closing(results)):
            self._report(done.residues)
            yield done

    def _report(self, residues: int) -> None:
        if self.progress:
            self.progress(residues, None if self.job.span is None else len(self.job.span))

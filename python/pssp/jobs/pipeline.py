"""From input files to output files: what `pssp predict` does."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from pssp.errors import InputError
from pssp.files import STANDARD_STREAM, PathLike, is_stream
from pssp.formats.proteins import Proteins
from pssp.formats.writers import WRITERS, choose_format
from pssp.inference.model import Model, load_model
from pssp.inference.runtime import Device
from pssp.jobs.input_file import digest_of
from pssp.jobs.job import NOTHING_LEFT, Job, Output, Rules, Size, Task
from pssp.jobs.protein_job import ProteinJob
from pssp.jobs.receipts import Run, receipt_path, write_receipt
from pssp.jobs.shards import Shard
from pssp.jobs.sinks import check_room, write_folder, write_pieces, write_resumably
from pssp.outputs import compressed, output_target, refuse_overwriting
from pssp.parallel import thread_count, thread_map
from pssp.version import VERSION

Progress = Callable[[int, int | None], None]
"""Takes the residues just done and, if it is known, the total."""

_NOTHING = Size(0, 0)


def predict_to(
    proteins: Proteins,
    output: PathLike = STANDARD_STREAM,
    *,
    model: PathLike | Model = "default",
    format: str | None = None,
    outdir: PathLike | None = None,
    alignment: bool = False,
    threads: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
    wait_for_workers: float | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
    device: Device = "cpu",
    esm_folder: PathLike | None = None,
    float32: bool = False,
    progress: Progress | None = None,
) -> None:
    """Predict what `predict` takes into `output`, or into a file a protein in `outdir`.

    With `alignment`, give paths: each file, or each file of a folder, is one alignment.

    Files are checked from end to end before anything is predicted; a shard checks its own part. A
    run into `output` that was stopped resumes by itself. The options are those of `pssp predict`.
    """
    if outdir and str(output) != STANDARD_STREAM:
        raise InputError("give either output or outdir")
    if not is_stream(output):
        output_target(output)
    format = choose_format(format, output)
    threads = threads if threads is None else thread_count(threads)  # counting the cores can wait
    rules = Rules(skip_invalid, allow_dna)
    with ExitStack() as cleanup:
        job: Job
        if alignment:
            from pssp.jobs.alignment_job import AlignmentJob

            paths: Any = proteins
            job = AlignmentJob(paths, shard, rules, cleanup, threads)
        else:
            job = ProteinJob(proteins, shard, rules, cleanup)
        if job.size and not outdir:
            check_room(WRITERS[format], job.size.proteins)
        model = load_model(model, device=device, esm_folder=esm_folder, float32=float32)
        work = _Work(model, format, None if outdir else str(output))
        runner = _Runner(job, work, threads, scheduler, wait_for_workers, progress, cleanup)
        if outdir:
            runner.write_folder(Path(outdir))
        else:
            runner.write_file(output, shard, rules)


class _Work(NamedTuple):
    """Turns a task into bytes for `output`, or without one into the bytes of a file a protein."""

    model: Model
    format: str
    output: str | None

    def run(self, task: Task) -> Output:
        done = task.run(self.model, self.format, apart=self.output is None)
        if self.output is None:
            return done
        return done._replace(parts=[compressed(done.parts[0], self.output)])


class _Runner(NamedTuple):
    job: Job
    work: _Work
    threads: int | None
    scheduler: str | None
    wait_for_workers: float | None
    progress: Progress | None
    cleanup: ExitStack

    def write_folder(self, folder: Path) -> None:
        write_folder(
            folder,
            WRITERS[self.work.format],
            self._outputs(_NOTHING),
            earlier_ids=self.job.earlier_ids(),
            inputs=[*self.job.paths, self.work.model.path],
        )

    def write_file(self, output: PathLike, shard: Shard | None, rules: Rules) -> None:
        model, writer, size = self.work.model, WRITERS[self.work.format], self.job.size
        for path in [output, receipt_path(output)] if shard else [output]:
            refuse_overwriting(path, [*self.job.paths, model.path])
        pieces = (piece.parts[0] for piece in self._under_header(_NOTHING))
        if size is None or is_stream(output):
            write_pieces(output, writer, pieces)
            return
        run = Run(VERSION, self.work.format, model.identity, self.job.digest())
        if self.job.is_short(model):
            write_pieces(output, writer, pieces)
        else:
            write_resumably(
                output, writer, digest_of([repr((run, shard, rules))]), self._under_header
            )
        if shard:
            write_receipt(output, run, shard, size.proteins)

    def _under_header(self, done: Size) -> Iterator[Output]:
        """What follows the proteins that are `done`: if none is, the header and then all."""
        outputs = self._outputs(done)
        first = list(islice(outputs, 1))  # so that bad input on a pipe prints no header
        if not done.proteins:
            header = compressed(WRITERS[self.work.format].header, str(self.work.output))
            yield Output([header], [], _NOTHING)
        yield from chain(first, outputs)

    def _outputs(self, done: Size) -> Iterator[Output]:
        self._report(done.residues)
        proteins = done.proteins
        for output in self.cleanup.enter_context(closing(self._run_tasks(done.proteins))):
            proteins += output.size.proteins
            if self.work.output is not None:
                check_room(WRITERS[self.work.format], proteins)
            self._report(output.size.residues)
            yield output
        if self.job.size is None and not proteins:
            raise InputError(NOTHING_LEFT)
        if self.job.size is not None and proteins != self.job.size.proteins:
            raise InputError("the input changed during the run; run again once it is whole")

    def _run_tasks(self, skipped: int) -> Generator[Output, None, None]:
        tasks = self.job.tasks(self.work.model, skipped=skipped, remote=bool(self.scheduler))
        if not self.scheduler:
            return thread_map(self.work.run, tasks, self.threads)
        from pssp.jobs.cluster import cluster_map

        return cluster_map(self.work.run, tasks, self.scheduler, self.wait_for_workers)

    def _report(self, residues: int) -> None:
        if self.progress:
            self.progress(residues, self.job.size.residues if self.job.size else None)

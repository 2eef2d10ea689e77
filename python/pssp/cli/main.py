"""The `pssp` program: finds a command, and turns failures into messages and exit statuses."""

import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NoReturn

import click

from pssp.errors import PsspError, printable
from pssp.version import VERSION

COMMANDS = {
    "predict": "Predict from sequences, structures or alignments.",
    "score": "Score one predictor against a reference.",
    "compare": "Compare predictors on one reference, with statistics.",
    "labels": "Turn structures, DSSP files or predictions into the table.",
    "plot": "Draw a prediction, or its attention map.",
    "merge": "Join the outputs of predict --shard.",
    "models": "List the models, or show one's card.",
    "benchmark": "Score models on a test set, or a folder of them.",
    "encodings": "Print or plot the amino acid encodings.",
    "train": "Train a model from a recipe.",
    "grid": "Train a recipe for each value of a setting.",
    "data": "Build training sets, and audit them for leaks.",
}
_FAILED, _INTERRUPTED = 1, 130


class Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"pssp.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _leave(0)
        except KeyboardInterrupt:
            _leave(_INTERRUPTED)
        except MemoryError as error:
            raise PsspError("out of memory") from error
        except click.UsageError as error:
            if (message := printable(error.format_message())) == error.format_message():
                raise
            raise click.UsageError(message, error.ctx) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise PsspError(f"{place}{error.strerror or error}") from error


def _leave(status: int) -> NoReturn:
    """Exit without waiting for threads that are inside a network."""
    sys.stderr.flush()
    os._exit(status)


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from pssp.kernels.engine import NAME

        click.echo(f"pssp {VERSION} (engine: {NAME})")
        ctx.exit()


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExample:\n  pssp predict proteins.fasta -o predictions.tsv",
)
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_print_version,
    help="Show the version and the engine in use.",
)  # fmt: skip
def program() -> None:
    """Protein secondary structure from one sequence, and the scoring of anyone's predictions."""


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def _messages_to_standard_error() -> Iterator[None]:
    log, handler = logging.getLogger("pssp"), logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    level, propagate = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command in this process, and return its exit status."""
    try:
        with _messages_to_standard_error():
            program(arguments, prog_name="pssp")
    except PsspError as error:
        click.echo(f"Error: {error}", err=True)
        return _FAILED
    except SystemExit as leaving:
        return int(leaving.code or 0)
    return 0


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin
    gc.set_threshold(100_000)  # records come by the million, and form no cycles
    if status := run():
        with suppress(OSError):  # which has been reported
            sys.stdout.flush()
        _leave(status)
    gc.freeze()  # or Python would search all its objects for cycles on its way out

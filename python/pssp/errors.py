"""The errors that pssp raises on purpose; the command line prints them without a traceback."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

# All but tab and line feed; the marks that reorder text; and what stands for an undecodable byte.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey. Tabs and line feeds are kept.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class PsspError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())


class InputError(PsspError, ValueError):
    """A file or an argument that cannot be used as it is."""

    @classmethod
    def at(cls, source: object, problem: str, *, line: int | None = None, id: str = "") -> Self:
        """Build an error that reads `file, line 14 (id): problem`."""
        place = (
            str(source) + (f", line {line}" if line else "") + (f" ({shorten(id)})" if id else "")
        )
        return cls(f"{place}: {problem}")


class MissingExtraError(PsspError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that gives the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which comes with pssp's '{extra}' extra; "
            f'in your copy of pssp run: pip install ".[{extra}]"'
        ) from error


def shorten(text: str, limit: int = 80) -> str:
    """Cut users' text to a length that suits a message, and keep it on one line."""
    cut = text if len(text) <= limit else text[: limit - 3] + "..."
    return printable(cut).replace("\n", r"\n")


def list_some(names: Sequence[str], limit: int = 10) -> str:
    """Join the first few names, and count the rest."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(shorten, names[:limit])) + more

"""A file of labels or predictions, as every reader takes it."""

import io
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pssp.errors import InputError
from pssp.files import PathLike, decoded, read_bytes, source_name, stem
from pssp.records import Chain

_HEAD_BYTES = 1 << 14


class Document:
    def __init__(self, path: PathLike) -> None:
        self.source = source_name(path)
        self.data = read_bytes(path)

    @cached_property
    def head(self) -> str:
        """The first lines, to recognise the format by."""
        text = self.data[:_HEAD_BYTES].decode("utf-8-sig", "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def stem(self) -> str:
        """The id where the format has none."""
        return stem(self.source)

    def lines(self) -> Iterator[str]:
        with decoded(io.BytesIO(self.data), self.source) as text:
            yield from text

    def error(self, problem: str, line: int | None = None, id: str = "") -> InputError:
        return InputError.at(self.source, problem, line=line, id=id)

    def chain(self, line: int | None, **fields: Any) -> Chain:
        """A chain whose faults are reported with this file's name."""
        try:
            return Chain(**fields)
        except InputError as error:
            raise self.error(str(error), line, fields["id"]) from None

    def nth_id(self, number: int, count: int) -> str:
        """The id of one of `count` records that have none."""
        return f"{self.stem}#{number}" if count > 1 else self.stem

    def chain_id(self, chain: str) -> str:
        """The id of a structure's chain."""
        return f"{self.stem}_{chain}" if chain else self.stem


def first_word(header: str) -> str:
    return next(iter(header.removeprefix(">").split(None, 1)), "")


def records(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the line number, the header and the lines, not stripped, of each `>` record."""
    number, header, lines = 0, None, list[str]()
    for current, line in enumerate(document.lines(), 1):
        if line.lstrip().startswith(">"):
            if header is not None:
                yield number, header, lines
            number, header, lines = current, line.strip()[1:], []
        elif header is not None:
            lines.append(line.removesuffix("\n"))
        elif line.strip() and not line.startswith(("#", ";")):
            raise document.error("expected a header that starts with >", current)
    if header is not None:
        yield number, header, lines

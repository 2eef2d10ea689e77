"""A file of labels or predictions, as every reader takes it."""

import io
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pssp.errors import InputError
from pssp.files import PathLike, decoded, read_bytes, source_name, stem
from pssp.formats.fasta import split_records
from pssp.formats.ids import check_encoding, numbers_in_id, split_header
from pssp.records import Chain

HEAD_BYTES = 1 << 14


class Document:
    """The content of `path`, which is read and unpacked unless it is given as `data`."""

    def __init__(self, path: PathLike, data: bytes | None = None) -> None:
        self.source = source_name(path)
        self.data = read_bytes(path) if data is None else data

    @cached_property
    def head(self) -> str:
        """The first lines, to recognise the format by."""
        return decoded(io.BytesIO(self.data[:HEAD_BYTES])).read()

    @cached_property
    def text(self) -> str:
        return decoded(io.BytesIO(self.data)).read()

    @cached_property
    def stem(self) -> str:
        """The id where the format has none."""
        return stem(self.source)

    def lines(self) -> Iterator[str]:
        return decoded(io.BytesIO(self.data))

    def error(self, problem: str, line: int | None = None, id: str = "") -> InputError:
        return InputError.at(self.source, problem, line=line, id=id)

    def chain(self, line: int | None, **fields: Any) -> Chain:
        """A chain whose faults are reported with this file's name."""
        id = fields["id"]
        try:
            check_encoding(id)
            chain = Chain(**fields)
        except InputError as error:
            raise self.error(str(error), line, id) from None
        if "/" in id and chain.numbers is None:
            fields["numbers"] = numbers_in_id(id, len(chain))
            return Chain(**fields)
        return chain

    def nth_id(self, number: int, count: int) -> str:
        """The id of one of `count` records that have none."""
        return f"{self.stem}#{number}" if count > 1 else self.stem

    def chain_id(self, chain: str) -> str:
        """The id of a structure's chain."""
        return f"{self.stem}_{chain}" if chain else self.stem


def first_word(header: str) -> str:
    return split_header(header.removeprefix(">"))[0]


def records(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the line number, the header and the lines, not stripped, of each `>` record."""
    for line, header, body in split_records([document.text.removesuffix("\n")]):
        if header is None:
            raise document.error("expected a header that starts with >", line)
        yield line, header.rstrip(), body.split("\n") if body else []

"""A file name for each id, which no other id has and which stays inside its folder."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from typing import Self
from urllib.parse import quote

_LONGEST = 180
_UNSAFE_START = re.compile(r"[.-]|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_COUNT_IN = "INSERT INTO names VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET count = count + 1"
_COUNT_OF = "SELECT count FROM names WHERE name = ?"


def file_name(id: str) -> str:
    """Percent-encodes all but letters, digits, `_`, `.` and `-`."""
    name = quote(id, safe="").replace("~", "%7E")
    if _UNSAFE_START.match(name):
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(name) > _LONGEST:
        name = f"{name[:_LONGEST]}~{hashlib.sha256(id.encode()).hexdigest()[:16]}"
    return name


class FileNames:
    """Repeats get `~2`, `~3` and so on, as do ids that differ only in case.

    The names of `earlier_ids` count as taken.
    """

    def __init__(self, earlier_ids: Iterable[str] = ()) -> None:
        # A temporary database spills to disk, so that memory stays flat.
        self._taken = sqlite3.connect("")
        self._taken.execute("CREATE TABLE names (name TEXT PRIMARY KEY, count INT) WITHOUT ROWID")
        self._taken.executemany(_COUNT_IN, ([file_name(id).lower()] for id in earlier_ids))

    def take(self, id: str) -> str:
        name = file_name(id)
        self._taken.execute(_COUNT_IN, [name.lower()])
        [count] = self._taken.execute(_COUNT_OF, [name.lower()]).fetchone()
        return name if count == 1 else f"{name}~{count}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._taken.close()

"""A file name for each id, which no other id has and which stays inside its folder."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from urllib.parse import quote

_LONGEST = 180
_UNSAFE_START = re.compile(r"[.-]|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_name(id: str) -> str:
    """Percent-encodes all but letters, digits, `_`, `.` and `-`."""
    name = quote(id, safe="").replace("~", "%7E")
    if _UNSAFE_START.match(name):
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(name) > _LONGEST:
        name = f"{name[:_LONGEST]}~{hashlib.sha256(id.encode()).hexdigest()[:16]}"
    return name


def file_names(ids: Iterable[str]) -> Iterator[str]:
    """Repeats get `~2`, `~3` and so on, as do ids that differ only in case."""
    # A temporary database spills to disk, so that memory stays flat.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE names (name TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")
        count_in = (
            "INSERT INTO names VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET count = count + 1"
        )
        for name in map(file_name, ids):
            seen.execute(count_in, [name.lower()])
            [count] = seen.execute(
                "SELECT count FROM names WHERE name = ?", [name.lower()]
            ).fetchone()
            yield name if count == 1 else f"{name}~{count}"

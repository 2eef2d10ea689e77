"""Parses a classic DSSP file, from the CMBI program or from mkdssp 2, 3 or 4."""

import re
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.fallback.dssp import CLASSIC, ROW, WIDE

DsspTable = np.recarray[Any, Any]

HEADER = b"  #  RESIDUE AA STRUCTURE"
_TOTAL = b" TOTAL NUMBER OF RESIDUES"
_UNDEFINED = np.float64(360).view(np.uint64)
_LAST_PSI = -4  # before x, y and z
_PARTNER_MODULUS = 10_000
_PARTNERS = 25  # the column where the first starts; each has four
_FIRST_COMMA = 45
_COORDINATES = 115
_COORDINATE = re.compile(rb"-?\d+\.\d")


def parse_dssp(text: bytes, source: object, lines_before: int = 0) -> DsspTable:
    """Return a record a residue; see `pssp.read_dssp`. Errors count lines from `lines_before`."""

    def error(problem: str, position: int, lines_on: int = 0) -> InputError:
        line = lines_before + text.count(b"\n", 0, position) + lines_on + 1
        return InputError.at(source, problem, line=line)

    header = text.find(HEADER, max(text.find(b"#") - 2, 0))  # one byte is found much faster
    if header < 0:
        raise error("not classic DSSP: no line starts '  #  RESIDUE'", 0)
    start = text.find(b"\n", header) + 1 or len(text)
    width = min(len(text[header:start].rstrip()), WIDE)
    rows = engine.kernels.parse_dssp(text, start, width)
    if (isinstance(rows, int) or not rows.size) and (straight := _straighten(text)) != text:
        return parse_dssp(straight, source, lines_before)
    if isinstance(rows, int):
        raise error("this DSSP row is cut off or damaged; write the file again", start, rows)
    table: DsspTable = np.ndarray.__new__(np.recarray, rows.nbytes // ROW.itemsize, ROW, rows)
    count = len(table)
    if not count:
        raise error(
            "a DSSP header with no residue rows; the program found no protein chain", header
        )
    # The last residue of a chain has no psi, so a file that holds only some chains passes.
    ends_a_chain = rows[_LAST_PSI] == _UNDEFINED
    if not ends_a_chain and count < (stated := _stated_residues(text, header)):
        raise error(f"cut off after {count} of its {stated} residues", len(text.rstrip()))
    if count > _PARTNER_MODULUS // 2 and width < WIDE:
        _restore_partners(table)
    return table


def _stated_residues(text: bytes, header: int) -> int:
    end = text.find(_TOTAL, 0, header)
    number = text[text.rfind(b"\n", 0, end) + 1 : end][:5].strip()
    return int(number) if end > 0 and number.isdigit() else 0


def _straighten(text: bytes) -> bytes:
    """Put back the columns that a five-digit partner or a seven-digit coordinate has pushed right."""
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = text.find(b"\n", text.find(HEADER)) + 1 or len(text)
    lines = text[start:].split(b"\n")
    return text[:start] + b"\n".join(_straighten_row(line, len(lines)) for line in lines)


def _straighten_row(row: bytes, rows: int) -> bytes:
    shift = row.find(b",", _PARTNERS) - _FIRST_COMMA
    partners = row[_PARTNERS : _PARTNERS + 8 + max(shift, 0)]
    if shift in (1, 2) and partners.replace(b" ", b"").isdigit():
        # Keep the last four digits of each; `_restore_partners` finds the fifth again.
        first_has_five = shift == 2 or (partners[:5].isdigit() and int(partners[:5]) <= rows)
        first = partners[1:5] if first_has_five else partners[:4]
        row = row[:_PARTNERS] + first + partners[-4:] + row[_PARTNERS + len(partners) :]
    past_the_end = row[CLASSIC : CLASSIC + 1]
    if past_the_end.isdigit() or past_the_end == b".":
        found = list(_COORDINATE.finditer(row, _COORDINATES))[:3]
        if len(found) == 3 and all(len(match[0]) <= 7 for match in found):
            coordinates = b"".join(match[0].rjust(7) for match in found)
            row = row[:_COORDINATES] + coordinates + row[found[-1].end() :]
    return row


def _restore_partners(table: DsspTable) -> None:
    """Partners are written modulo 10,000. The true one is the candidate that points back."""
    serials, last = table["serial"], int(table["serial"].max())
    if last < _PARTNER_MODULUS or serials.min() < 0:
        return
    written = table["bridge_partners"] % _PARTNER_MODULUS
    bridged = (table["bridge_partners"] != 0) | (table["bridge_labels"] != "")
    by_serial = np.full((last + _PARTNER_MODULUS + 1, 2), -1)
    by_serial[serials] = np.where(bridged, written, -1)
    distance = np.full(written.shape, np.inf)
    for base in range(0, last + 1, _PARTNER_MODULUS):
        candidates = written + base
        mutual = (by_serial[candidates] == (serials % _PARTNER_MODULUS)[:, None, None]).any(2)
        apart = np.where(bridged & mutual, np.abs(candidates - serials[:, None]), np.inf)
        table["bridge_partners"][apart < distance] = candidates[apart < distance]
        distance = np.minimum(distance, apart)

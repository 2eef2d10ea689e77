"""Kinds of file that people give by mistake, so that a refusal can say what the file is."""

import re

from pssp.errors import InputError

USE_ALIGNMENT = "pass --alignment (in Python, call predict_alignment)"

_SAVE_AS_TEXT = "save it as FASTA or CSV in UTF-8"
_FIRST_BYTES = 1 << 14

# Each pattern is matched at the file's start; the first that fits counts.
_BINARY_KINDS = {
    rb"(?s)PK\x03\x04.*xl/": "an Excel workbook (xlsx); save the sheet as CSV",
    rb"(?s)PK\x03\x04.*word/": f"a Word document (docx); {_SAVE_AS_TEXT}",
    rb"(?s)PK\x03\x04.*opendocument": f"an OpenDocument file; {_SAVE_AS_TEXT}",
    rb"PK\x03\x04": "a zip archive, or an xlsx workbook; unpack it, or save the sheet as CSV",
    rb"(?s).{257}ustar": "a tar archive; unpack it",
    rb"\xd0\xcf\x11\xe0": f"an Excel or Word file (xls, doc); {_SAVE_AS_TEXT}",
    rb"%PDF-": f"a PDF; {_SAVE_AS_TEXT}",
    rb"\{\\rtf": f"rich text (RTF); {_SAVE_AS_TEXT}",
    rb"\xff\xfe\0\0|\0\0\xfe\xff": f"UTF-32, not UTF-8 text; {_SAVE_AS_TEXT}",
    rb"\xff\xfe|\xfe\xff|\0?(?:[^\0]\0){4}": f"UTF-16, not UTF-8 text; {_SAVE_AS_TEXT}",
    rb"[^\0]*\0": f"binary, not UTF-8 text; {_SAVE_AS_TEXT}",
}
_TEXT_KINDS = {
    r"@.*\n[A-Za-z.*]+(\n\+|$)": "FASTQ, which holds reads of DNA; give proteins as FASTA",
    r"(?i)<(!doctype html|html)": "a web page (HTML); download the file itself",
    r"LOCUS {3}": "a GenBank record; download it as FASTA",
    r"ID {3}\S+.*;": "a UniProt or EMBL record; download it as FASTA",
    r"# STOCKHOLM": f"a Stockholm alignment; {USE_ALIGNMENT}",
    r"CLUSTAL|\w+ .*multiple sequence alignment": f"a Clustal alignment; {USE_ALIGNMENT}",
}


def refuse_foreign(start: bytes, source: str) -> None:
    """Raise, naming the kind, if a file that begins with `start` is of one that pssp cannot read."""
    start = start[:_FIRST_BYTES]
    text = "\n".join(start.decode("utf-8-sig", "replace").lstrip().splitlines())
    if text.startswith(">") and "\0" not in text:
        return
    kinds = [kind for pattern, kind in _BINARY_KINDS.items() if re.match(pattern, start)]
    kinds += [kind for pattern, kind in _TEXT_KINDS.items() if re.match(pattern, text)]
    if kinds:
        raise InputError.at(source, f"this is {kinds[0]}")

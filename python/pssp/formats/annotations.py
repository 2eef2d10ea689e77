"""Helices and strands for viewers: GFF3 segments, and Jalview's annotation rows."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from pssp.formats.document import Document
from pssp.records import Chain, Prediction

GFF3_HEADER = b"##gff-version 3\n"
JALVIEW_HEADER = b"JALVIEW_ANNOTATION\n"

_SEGMENT = re.compile("H+|E+")
_TERMS = {"H": "peptide_helix", "E": "beta_strand"}
_GFF3_PLAIN = ".:^*$@!+_?-|"
_JALVIEW_ROW = "NO_GRAPH\tpssp\t"


def write_gff3(prediction: Prediction) -> bytes:
    id = quote(prediction.id, _GFF3_PLAIN).replace("~", "%7E")
    rows = [
        f"{id}\tpssp\t{_TERMS[run[0][0]]}\t{run.start() + 1}\t{run.end()}\t.\t.\t.\t.\n"
        for run in _SEGMENT.finditer(prediction.ss3)
    ]
    return f"##sequence-region {id} 1 {len(prediction)}\n{''.join(rows)}".encode()


def write_jalview(prediction: Prediction) -> bytes:
    cells = prediction.ss3.replace("C", "|").replace("H", "H|").replace("E", "E|")
    return f"SEQUENCE_REF\t{prediction.id}\n{_JALVIEW_ROW}{cells}\n".encode()


def recognise_jalview(document: Document) -> bool:
    return document.head.startswith("JALVIEW_ANNOTATION")


def read_jalview(document: Document) -> Iterator[Chain]:
    id = document.stem
    for number, line in enumerate(document.lines(), 1):
        if line.startswith("SEQUENCE_REF\t"):
            id = line.split("\t")[1].strip()
        elif line.startswith("NO_GRAPH\t"):
            cells = line.rpartition("\t")[2].strip().removesuffix("|").split("|")
            yield document.chain(number, id=id, ss3="".join(cell or "C" for cell in cells))

"""GFF3: a feature for each helix, strand and disordered region, by position."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from pssp.records import Prediction

HEADER = b"##gff-version 3\n"

_SEGMENT = re.compile("H+|E+")
_DISORDERED = re.compile("D+")
_SEQUENCE_ONTOLOGY = {
    "H": "peptide_helix",
    "E": "beta_strand",
    "D": "intrinsically_unstructured_polypeptide_region",
}
_PLAIN_IN_AN_ID = ".:^*$@!+_?-|"


def write(predictions: Sequence[Prediction]) -> bytes:
    lines = []
    for prediction in predictions:
        id = quote(prediction.id, _PLAIN_IN_AN_ID).replace("~", "%7E")
        runs = list(_SEGMENT.finditer(prediction.ss3))
        if disorder := prediction.disorder:
            runs = sorted([*runs, *_DISORDERED.finditer(disorder)], key=re.Match.start)
        lines.append(f"##sequence-region {id} 1 {len(prediction.sequence)}\n")
        for run in runs:
            term = _SEQUENCE_ONTOLOGY[run[0][0]]
            lines.append(f"{id}\tpssp\t{term}\t{run.start() + 1}\t{run.end()}\t.\t.\t.\t.\n")
    return "".join(lines).encode()

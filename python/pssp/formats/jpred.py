"""JPred's `.jnet`: a line of comma-separated values for each key, and no sequence."""

from collections.abc import Iterator

import numpy as np

from pssp.alphabets import STATES3, standard_states
from pssp.formats.document import Document
from pssp.records import Chain


def recognise(document: Document) -> bool:
    return "jnetpred:" in document.head


def read(document: Document) -> Iterator[Chain]:
    pairs = (line.strip().partition(":") for line in document.lines())
    rows = {key: values.removesuffix(",").split(",") for key, _, values in pairs}
    states = standard_states("".join(rows.get("jnetpred", []))) or None
    columns = [rows[key] for state in STATES3 if (key := f"JNETPROP{state}") in rows]
    try:
        p3 = np.array(columns, np.float32).reshape(3, len(states or "")).T if columns else None
    except ValueError:
        raise document.error("the JNETPROP rows are cut off or damaged") from None
    yield document.chain(None, id=document.stem, ss3=states, p3=p3)

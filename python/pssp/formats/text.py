"""The aligned view for reading on a terminal."""

import re

from pssp.records import Prediction

_COLOURS = ((re.compile("[HGI]+"), 31), (re.compile("[EB]+"), 34))


def write(prediction: Prediction, *, colour: bool = False) -> bytes:
    lines = [f"{prediction.id}  ({len(prediction):,} residues)"]
    for position, rows in prediction.blocks():
        for name, row in rows.items():
            for pattern, code in _COLOURS if colour and name.startswith("ss") else ():
                row = pattern.sub(f"\x1b[{code}m\\g<0>\x1b[0m", row)
            lines.append(f"{position if name == 'sequence' else name:>10}  {row}")
        lines.append("")
    return "\n".join([*lines, ""]).encode()

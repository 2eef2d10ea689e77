import json
import os
import subprocess

import numpy as np
import pssp
import pytest
from pssp.formats import pymol
from pssp.formats.document import Document
from pssp.formats.structures import read_structure_proteins
from sample_structures import changed, helix, pdb

SEQUENCE = "AELLKKAEELKA"
HOSTILE_ID = "a'\"\npython end\nprint(6 * 7)\\;é"
REPORT = """python
import json
colours = []
cmd.iterate("name CA", "colours.append((ID, color))", space=dict(colours=colours))
states = {cmd.get_color_index(name): state for state, (name, _) in PSSP_COLOURS.items()}
print("FOUND", json.dumps("".join(states.get(colour, "-") for _, colour in sorted(colours))))
python end
"""


def predicted(protein, ss3):
    tracks = {"ss3": ss3, "confidence": "9" * len(ss3), "p3": np.zeros((len(ss3), 3), "f4")}
    return pssp.Prediction.of(protein, tracks)


def test_an_id_stays_a_literal():
    script = pymol.write(predicted(pssp.Protein(HOSTILE_ID, "MKV"), "CCC")).decode("ascii")
    first, *code, last = script.splitlines()
    calls = []
    exec("\n".join(code), {"pssp_colour": lambda id, **arguments: calls.append(id)})
    assert (first, calls, last) == ("python", [HOSTILE_ID], "python end")


def test_pymol_colours_each_residue(file):
    system_python = "/usr/bin/python3"
    if not os.path.exists("/usr/lib/python3/dist-packages/pymol"):
        pytest.skip("Debian's PyMOL is not installed")
    odd_numbers = changed(helix(SEQUENCE, -3), 5, number=1, insertion="A")
    twins = helix(SEQUENCE, shift=40, chain="") + helix(SEQUENCE, shift=80, chain="")
    others = helix("SDIIRRVQNFWG", 7, 120, chain="B") + helix("WYWYWYWYWYWY", 1, 160, chain="C")
    structure = file(pdb(odd_numbers + twins + others), "x.pdb")
    proteins = list(read_structure_proteins(Document(structure)))[:3]
    proteins.append(pssp.Protein(HOSTILE_ID, "MGSDIIRRVQNFWGHH"))
    states = ["CHHHCECCCEEC", "HHHHHHCCCCCC", "CCCCCCEEEEEE", "CCEEEHHHHHHCCCCC"]
    script = b"".join(map(pymol.write, map(predicted, proteins, states)))
    script = file(pymol.HEADER + script + REPORT.encode(), "x.pml")
    command = [system_python, "-I", "-m", "pymol", "-cq", structure, script]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    [found] = [line[6:] for line in output.splitlines() if line.startswith("FOUND ")]
    assert json.loads(found) == "".join(states[:3]) + states[3][2:-2] + "-" * 12
    assert "42" not in output.splitlines()

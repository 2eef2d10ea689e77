"""A PyMOL script that colours the loaded structures by the prediction.

Residues are looked up in Python rather than through PyMOL's language of selections, in which a
chain id, an insertion code or a minus would be syntax. Every value is a Python literal.
"""

from pssp.alphabets import STATE_COLOURS
from pssp.records import Prediction
from pssp.tracks import LETTERS

_COLOURS = {
    state: (f"pssp_{name}", list(bytes.fromhex(STATE_COLOURS[state].removeprefix("#"))))
    for state, name in LETTERS["ss3"].meanings.items()
}

HEADER = f'''\
# Colours by pssp's predicted secondary structure: helix red, strand blue and coil grey.
# The cartoon keeps the structure's own shape. Run it as: pymol STRUCTURE THIS_FILE
python
from difflib import SequenceMatcher
from pymol import cmd

PSSP_COLOURS = {_COLOURS!r}
for name, levels in PSSP_COLOURS.values():
    cmd.set_color(name, [level / 255 for level in levels])


def pssp_chains(atoms):
    """The letter of each loaded residue, by object and chain, within a range of atoms' serials."""
    rows, chains = [], dict()
    keep = "rows.append((model, segi, chain, resi, oneletter, ID))"
    cmd.iterate("name CA and not elem Ca", keep, space=dict(rows=rows))
    for model, segment, chain, number, letter, serial in rows:
        if not atoms[0] <= serial <= atoms[1]:
            continue
        residues = chains.setdefault((model, chain), dict())
        residues.setdefault((model, segment, chain, number), letter)
    return chains


def pssp_by_number(residues, sequence, numbers):
    """Pairs of a residue and its index in the sequence; none if the chain is another protein."""
    index_of = dict((number, index) for index, number in enumerate(numbers.split(",")) if number)
    found = [(key, index_of[key[3]]) for key in residues if key[3] in index_of]
    same = sum(residues[key] in (sequence[index], "?", "X") for key, index in found)
    return found if same >= 0.9 * len(found) else []


def pssp_by_sequence(residues, sequence):
    """The same, from the stretches that a chain shares with the sequence."""
    pairs = []
    for segment in set(key[1] for key in residues):
        keys = [key for key in residues if key[1] == segment]
        letters = "".join(residues[key] for key in keys)
        blocks = SequenceMatcher(None, letters, sequence, autojunk=False).get_matching_blocks()
        found = [
            (keys[block.a + step], block.b + step)
            for block in blocks if block.size >= min(3, len(sequence))
            for step in range(block.size)
        ]
        if len(found) >= max(0.7 * min(len(letters), len(sequence)), min(8, len(sequence))):
            pairs += found
    return pairs


def pssp_colour(protein, sequence, ss3, chain=None, numbers=None, atoms=(-(2**31), 2**31)):
    colours = dict()
    for (model, loaded_chain), residues in pssp_chains(atoms).items():
        if chain is None:
            pairs = pssp_by_sequence(residues, sequence)
        elif loaded_chain == chain:
            pairs = pssp_by_number(residues, sequence, numbers)
        else:
            continue
        for key, index in pairs:
            colours[key] = cmd.get_color_index(PSSP_COLOURS[ss3[index]][0])
    paint = "color = colours.get((model, segi, chain, resi), color)"
    paint += " if atoms[0] <= ID <= atoms[1] else color"
    cmd.alter("all", paint, space=dict(colours=colours, atoms=atoms))
    cmd.recolor()
    print("pssp: coloured %d of the %d residues of %a" % (len(colours), len(sequence), protein))
python end
'''.encode()


def write(prediction: Prediction) -> bytes:
    """A protein from a structure is found by chain and number; any other by its sequence."""
    arguments: dict[str, object] = {"sequence": prediction.sequence, "ss3": prediction.ss3}
    columns = prediction.columns or {}
    if prediction.numbers and "chain" in columns:
        arguments |= {"chain": columns["chain"], "numbers": ",".join(prediction.numbers)}
        serials = columns.get("atoms", "").split("-")
        if (
            len(serials) == 2
            and all(map(str.isdecimal, serials))
            and int(serials[0]) < int(serials[1])
        ):
            arguments["atoms"] = tuple(map(int, serials))
    lines = [f"    {name}={value!a},\n" for name, value in arguments.items()]
    return f"python\npssp_colour(\n    {prediction.id!a},\n{''.join(lines)})\npython end\n".encode()

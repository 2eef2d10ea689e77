"""The one-letter code of a residue's name, as the PDB or a force field spells it."""

from functools import lru_cache

_PROTONATION_STATES = {
    "C": "CYX CYM CYS1 CYS2 CYSH",
    "D": "ASH ASPH ASPP",
    "E": "GLH GLUH GLUP",
    "H": "HID HIE HIP HSD HSE HSP HIS1 HISA HISB HISD HISE HISH HISP",
    "K": "LYN LSN LYSH LYSN",
    "R": "ARN AR0 ARGN",
    "Y": "TYM",
}
FORCE_FIELD_NAMES = {
    name: letter for letter, names in _PROTONATION_STATES.items() for name in names.split()
}

CAPS = {"ACE", "FOR", "NH2", "NMA", "NME"}
"""Groups that close a chain's end. Deposited sequences list them, but they are no amino acids."""


@lru_cache(1 << 12)
def amino_acid_letter(name: str) -> str:
    """The letter, which for a modified residue is its parent's; empty for no known amino acid.

    >>> [amino_acid_letter(name) for name in ("ALA", "MSE", "HSD", "NMET", "UNK", "HOH")]
    ['A', 'M', 'H', 'M', 'X', '']
    """
    import gemmi

    name = name.upper()
    if name in FORCE_FIELD_NAMES:
        return FORCE_FIELD_NAMES[name]
    if len(name) == 4:
        # AMBER puts N or C before the name of a chain's first or last residue.
        terminal = amino_acid_letter(name[1:]) if name[0] in "NC" else ""
        return terminal or amino_acid_letter(name[:3])
    known = gemmi.find_tabulated_residue(name) if name.isascii() else None
    if known is None or not known.is_amino_acid():
        return ""
    return known.one_letter_code.strip().upper() or "X"

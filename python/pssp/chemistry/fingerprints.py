"""The amino acids' fingerprints, from RDKit."""

from typing import Literal

from pssp.alphabets import AMINO_ACIDS
from pssp.errors import needs_extra


def fingerprints(kind: Literal["morgan", "atom-pair"]) -> list[set[int]]:
    """The set bits of each of `AMINO_ACIDS`: radius 2 in 4,096 bits, or atom pairs in 8,388,608."""
    with needs_extra("chemistry"):
        from rdkit import Chem
        from rdkit.Chem import rdFingerprintGenerator

    molecules = map(Chem.MolFromSequence, AMINO_ACIDS)
    if kind == "morgan":
        morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=4096)
        return [set(morgan.GetFingerprint(each).GetOnBits()) for each in molecules]
    pairs = rdFingerprintGenerator.GetAtomPairGenerator()
    return [set(pairs.GetSparseCountFingerprint(each).GetNonzeroElements()) for each in molecules]

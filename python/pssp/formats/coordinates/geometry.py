"""What coordinates say of each residue: its state, its angles and its accessible area."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pssp.errors import needs_extra
from pssp.formats.coordinates.chains import LONGEST_PEPTIDE_BOND
from pssp.formats.coordinates.structure import Residue
from pssp.kernels.surface import open_areas
from pssp.tracks import Floats

_BACKBONE = ("N", "CA", "C", "O")
# In ångströms, as in DSSP (Kabsch and Sander, 1983), which gives hydrogens no room of their own.
_BACKBONE_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4}
_SIDE_CHAIN_RADIUS = 1.8
_WATER_RADIUS = 1.4


class Geometry:
    """The residues of all chains, one chain after another. Each must have a whole backbone.

    Attributes:
        after_gap: For each residue, whether no bond joins it to the one before.
    """

    def __init__(self, positions: Floats, chains: Sequence[Sequence[Residue]]) -> None:
        self._positions = positions
        self._residues = [*chain.from_iterable(chains)]
        indices = [residue.atoms[name] for residue in self._residues for name in _BACKBONE]
        self._backbone = positions[indices].reshape(-1, len(_BACKBONE), 3)
        nitrogens, carbons = self._backbone[:, 0], self._backbone[:, 2]
        bonds = np.linalg.norm(nitrogens[1:] - carbons[:-1], axis=1)
        self.after_gap: NDArray[np.bool_] = np.append(True, bonds > LONGEST_PEPTIDE_BOND)
        self.after_gap[np.cumsum(list(map(len, chains)))[:-1]] = True

    def states(self) -> str:
        """DSSP's eight states, as MDTraj assigns them."""
        with needs_extra("structures"):
            from mdtraj.geometry import _geometry

        # This is all that `mdtraj.compute_dssp` runs, but that needs a topology, which takes
        # three times as long to build as the assignment itself.
        nanometres = np.ascontiguousarray(self._backbone.reshape(1, -1, 3) / 10)
        atoms = np.arange(nanometres.shape[1], dtype=np.int32).reshape(-1, len(_BACKBONE))
        n_c_o, alpha_carbons = atoms[:, [0, 2, 3]].copy(), atoms[:, 1].copy()
        prolines = np.array([residue.letter == "P" for residue in self._residues], np.int32)
        stretches = np.cumsum(self.after_gap, dtype=np.int32)
        states = _geometry._dssp(nanometres, n_c_o, alpha_carbons, prolines, stretches)
        return str(states).replace(" ", "C")

    def angles(self) -> tuple[Floats, Floats]:
        """Phi and psi in degrees; NaN where a chain's end or a gap leaves one undefined."""
        # Along N, CA, C, N, CA ..., the turns about the bonds are psi, omega, phi, psi ...
        turns = _dihedrals(self._backbone[:, :3].reshape(-1, 3))
        undefined = np.float32("nan")
        phi, psi = np.append(undefined, turns[2::3]), np.append(turns[0::3], undefined)
        phi[self.after_gap] = psi[np.roll(self.after_gap, -1)] = undefined
        return phi, psi

    def areas(self) -> Floats:
        """What water can reach, in square ångströms. Other chains cover a residue; ligands do not."""
        atoms = [residue.atoms for residue in self._residues]
        indices = np.fromiter(chain.from_iterable(map(dict.values, atoms)), np.intp)
        radii = np.fromiter(map(_radius, chain.from_iterable(atoms)), np.float32)
        owners = np.repeat(np.arange(len(atoms)), list(map(len, atoms)))
        heavy = radii > 0
        areas = open_areas(self._positions[indices[heavy]], radii[heavy] + _WATER_RADIUS)
        return np.bincount(owners[heavy], areas).astype(np.float32)


@lru_cache(1 << 12)
def _radius(atom_name: str) -> float:
    """Zero for hydrogen, deuterium, and the massless sites of force fields."""
    if atom_name.lstrip("0123456789").startswith(("H", "D", "M", "LP")):
        return 0
    return _BACKBONE_RADII.get(atom_name, _SIDE_CHAIN_RADIUS)


def _dihedrals(path: Floats) -> Floats:
    """The angle in degrees about the middle bond of each four points in a row."""
    bonds = np.diff(path, axis=0)
    normals = np.cross(bonds[:-1], bonds[1:])
    sines = (bonds[:-2] * normals[1:]).sum(1) * np.linalg.norm(bonds[1:-1], axis=1)
    cosines = (normals[:-1] * normals[1:]).sum(1)
    return np.asarray(np.degrees(np.arctan2(sines, cosines)), np.float32)

"""Brings other tools' numbers to the units of our tracks."""

import numpy as np

from pssp.errors import InputError
from pssp.formats.accessibility import relative_accessibility
from pssp.tracks import Angle, Distribution, Floats, Numbers

_LARGEST_SHARE = 1.5  # PSIPRED's probabilities come from separate outputs, and can pass 1
_ROUNDING = 0.01
_UNDEFINED_ANGLE = 360

_NETSURFP_MAXIMUM_AREAS = {
    "A": 110.2, "C": 140.4, "D": 144.1, "E": 174.7, "F": 200.7, "G": 78.7, "H": 181.9,
    "I": 185.0, "K": 205.7, "L": 183.1, "M": 200.1, "N": 146.4, "P": 141.9, "Q": 178.6,
    "R": 229.0, "S": 117.2, "T": 138.7, "V": 153.7, "W": 240.5, "Y": 213.7,
}  # fmt: skip
"""Square ångströms: what NetSurfP's relative accessibility is a share of."""


def in_our_units(values: Floats, track: Numbers) -> Floats:
    """`values` has the track's shape, and may hold NaN."""
    if np.isinf(values).any():
        raise InputError(f"{track.name} has an infinite value")
    if isinstance(track, Distribution):
        return _probabilities(values)
    if isinstance(track, Angle):
        return _degrees(values, track)
    return _shares(values, track) if track.limits == (0, 1) else values


def _probabilities(values: Floats) -> Floats:
    """From probabilities, percentages or logits, a row a residue."""
    negative = values < -_ROUNDING
    if not negative.any():
        if not (values > _LARGEST_SHARE).any():
            return np.maximum(values, np.float32(0))
        if 90 < np.nanmedian(values.sum(1)) < 110:
            return values / np.float32(100)
    elif negative.any(1).mean() >= 0.5:  # SPOT-1D-LM once wrote logits
        weights: Floats = np.exp(values - values.max(1, keepdims=True))
        weights /= weights.sum(1, keepdims=True)
        return weights
    raise InputError(
        f"the states' scores, from {np.nanmin(values):g} to {np.nanmax(values):g}, are neither "
        "probabilities, percentages nor logits; make each residue's add up to 1"
    )


def _shares(values: Floats, track: Numbers) -> Floats:
    """From fractions or percentages. An accessibility can pass its supposed maximum."""
    # A stray value must not turn the fractions around it into percentages.
    are_percentages = (values > _LARGEST_SHARE).mean() >= 0.1
    shares = values / np.float32(100) if are_percentages else values
    if (outside := (shares < -_ROUNDING) | (shares > 2)).any():
        raise InputError(f"{track.name} is {values[outside][0]:g}; it must lie between 0 and 1")
    return shares.clip(0, 1)


def _degrees(values: Floats, track: Angle) -> Floats:
    """From -180 to 180 or from 0 to 360. DSSP writes 360 for an angle that does not exist."""
    if not (np.abs(values) > 180).any():
        return values
    if (outside := np.abs(values) > _UNDEFINED_ANGLE).any():
        raise InputError(f"{track.name} is {values[outside][0]:g}, which is no angle in degrees")
    turned = np.where(np.abs(values) > 180, values - np.copysign(np.float32(360), values), values)
    return np.where(values == _UNDEFINED_ANGLE, np.float32("nan"), turned)


def rsa_from_areas(sequence: str, areas: Floats) -> Floats:
    return np.maximum(relative_accessibility(sequence, areas), np.float32(0))


def rsa_from_netsurfp(sequence: str, rsa: Floats) -> Floats:
    """NetSurfP divides by smaller areas than Tien et al.'s."""
    maxima = np.array([_NETSURFP_MAXIMUM_AREAS.get(letter, np.nan) for letter in sequence], "f4")
    return rsa_from_areas(sequence, rsa * maxima)

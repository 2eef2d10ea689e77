"""Which of the eight states count as helix, strand and coil, and which strings are reduced."""

import logging
from collections.abc import Sequence
from functools import cache

from pssp.alphabets import STATES8, STATES8_AS_3, stray_letter
from pssp.errors import InputError, list_some
from pssp.records import Chain

log = logging.getLogger(__name__)

STANDARD_REDUCTION = "HGI,EB"


@cache
def reduced_classes(reduction: str) -> str:
    """The state that each of `HGIEBTSC` counts as.

    >>> reduced_classes("H,EB")
    'HCCEECCC'
    """
    helix, _, strand = "".join(reduction.upper().split()).partition(",")
    clear = not stray_letter(helix + strand, STATES8.replace("C", "")) and not {*helix} & {*strand}
    if not (clear and "H" in helix and "E" in strand):
        raise InputError(
            f"a reduction is helix letters, a comma, strand letters: H,EB; not {reduction!r}"
        )
    return "".join("H" if state in helix else "E" if state in strand else "C" for state in STATES8)


def states_to_reduce(chains: Sequence[Chain], classes: str) -> list[str]:
    """A chain's own three states follow the standard reduction, so any other starts from eight."""
    if classes == STATES8_AS_3:
        return [chain.ss3 or chain.ss8 or "" for chain in chains]
    return [chain.ss8 or chain.ss3 or "" for chain in chains]


def check_reducible(chains: Sequence[Chain], side: str, reduction: str) -> None:
    """Raise if any of these chains has only three states, which no reduction can change."""
    if ids := [chain.id for chain in chains if chain.ss3 and not chain.ss8]:
        raise InputError(
            f"the reduction {reduction} needs eight states on both sides, but the {side} has only "
            f"three for {list_some(ids)}; leave out --reduction, or pass --already-reduced if "
            f"those three states were made by {reduction}"
        )


def warn_of_one_sided(reduction: str) -> None:
    """For bare strings, which do not say whether they have three states or eight."""
    log.warning(
        "The reduction %s changed one side only, since the other has only H, E and C; the scores "
        "are right only if that side has eight states or was reduced in the same way",
        reduction,
    )

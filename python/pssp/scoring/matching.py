"""Pairs each reference chain with its prediction, residue by residue."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED
from pssp.errors import InputError, list_some
from pssp.kernels.sov import lacks_states
from pssp.records import Chain
from pssp.scoring.alignment import place

log = logging.getLogger(__name__)

_PDB_CHAIN = re.compile(r"(\d[A-Za-z0-9]{3})[_:.-]?([A-Za-z0-9]{1,4})")
_WORD = 8
_FEW = 20
"""Up to this many predictions are each tried, which finds peptides too short for a word."""


@dataclass(frozen=True, slots=True)
class Pair:
    """Two chains of one length. The reference's `breaks` include the gaps that aligning found.

    Attributes:
        positions: Where the residues lay in the whole prediction, if it had to be aligned.
    """

    reference: Chain
    prediction: Chain
    positions: NDArray[np.intp] | None = None


@dataclass(frozen=True, slots=True)
class Matching:
    """Attributes:
    pairs: For each reference in order, its pair, or `None` if it is left out.
    problems: The ids of the chains left out, by cause.
    unused: The ids of predictions that no reference asked for.
    """

    pairs: list[Pair | None]
    problems: dict[str, list[str]]
    unused: list[str]


def match(
    references: Sequence[Chain],
    predictions: Sequence[Chain],
    *,
    common: bool = False,
    quiet: bool = False,
) -> Matching:
    """Pair by id, else by sequence. Unless `common`, any reference left without a pair is an error."""
    index = _Index(predictions)
    repeats = Counter(chain.id for chain in references)
    problems: dict[str, list[str]] = defaultdict(list)
    pairs: list[Pair | None] = []
    used: set[str] = set()
    alone = len(references) == len(predictions) == 1
    for reference in references:
        found = (
            "repeated in the reference"
            if repeats[reference.id] > 1
            else index.find(reference, alone)
        )
        if isinstance(found, str):
            problems[found].append(reference.id)
        else:
            used.add(found.prediction.id)
        pairs.append(None if isinstance(found, str) else found)
    named = {cause: list(dict.fromkeys(ids)) for cause, ids in problems.items()}
    summary = "; ".join(f"{len(ids):,} {cause}: {list_some(ids)}" for cause, ids in named.items())
    if not used:
        raise InputError(f"no chain can be scored; {summary or 'there are none'}")
    if named and not common:
        raise InputError(f"chains cannot be paired; {summary}; pass --common to score the rest")
    if named and not quiet:
        log.warning("Left out %s", summary)
    unused = [each.id for each in predictions if each.id not in used and each.id not in repeats]
    if unused:
        log.warning("%s predictions have no reference: %s", f"{len(unused):,}", list_some(unused))
    return Matching(pairs, named, unused)


class _Index:
    def __init__(self, predictions: Sequence[Chain]) -> None:
        self._predictions = predictions
        self._by_id = _grouped((each.id, each) for each in predictions)

    @cached_property
    def _by_pdb_id(self) -> dict[str, list[Chain]]:
        return _grouped((_pdb_id(each.id), each) for each in self._predictions)

    @cached_property
    def _by_sequence(self) -> dict[str, list[Chain]]:
        return _grouped((each.sequence, each) for each in self._predictions if each.sequence)

    @cached_property
    def _by_word(self) -> dict[str, list[Chain]]:
        """Every eighth word is enough: a reference is looked up by all of its own."""
        return _grouped(
            (word, each)
            for each in self._predictions
            for word in {each.sequence[i : i + _WORD] for i in range(0, len(each.sequence), _WORD)}
        )

    def find(self, reference: Chain, alone: bool) -> Pair | str:
        """The pair, or why there is none."""
        named: Sequence[Chain] | None
        named = self._by_id.get(reference.id) or self._by_pdb_id.get(_pdb_id(reference.id))
        if named := named or (self._predictions if alone else None):
            if len(named) > 1:
                return "repeated in the prediction"
            return _align(reference, named[0]) or "with another sequence, length or coverage"
        candidates = self._by_sequence.get(reference.sequence) or self._containing(
            reference.sequence
        )
        found = [pair for each in candidates if (pair := _align(reference, each))]
        if len({(pair.prediction.ss3, pair.prediction.ss8) for pair in found}) > 1:
            return "with several predictions that fit by sequence and differ"
        return found[0] if found else "missing from the prediction"

    def _containing(self, sequence: str) -> Iterable[Chain]:
        if len(self._predictions) <= _FEW:
            return [each for each in self._predictions if each.sequence and sequence]
        words = (sequence[i : i + _WORD] for i in range(len(sequence) - _WORD + 1))
        return {id(each): each for word in words for each in self._by_word.get(word, ())}.values()


def _grouped(items: Iterator[tuple[str, Chain]]) -> dict[str, list[Chain]]:
    groups: dict[str, list[Chain]] = {}
    for key, chain in items:
        groups.setdefault(key, []).append(chain)
    return groups


def _pdb_id(id: str) -> str:
    """One spelling for `1GBT_A`, `1gbtA` and `1GBT:A`. A chain's case matters."""
    found = _PDB_CHAIN.fullmatch(id)
    return f"{found[1].upper()}_{found[2]}" if found else id


def _align(reference: Chain, prediction: Chain) -> Pair | None:
    if (
        not (reference.sequence and prediction.sequence)
        or reference.sequence == prediction.sequence
    ):
        pair = Pair(reference, prediction) if len(reference) == len(prediction) else None
    else:
        pair = _placed(reference, prediction) or _placed(_labelled_only(reference), prediction)
    return (
        None
        if pair is None or lacks_states(_states(pair.reference), _states(pair.prediction))
        else pair
    )


def _states(chain: Chain) -> str:
    return chain.ss3 or chain.ss8 or ""


def _placed(reference: Chain | None, prediction: Chain) -> Pair | None:
    if reference is None:
        return None
    positions = place(reference.sequence, reference.breaks, prediction.sequence)
    if positions is None:
        return None
    taken = _take(prediction, positions)
    breaks = tuple(sorted({*reference.breaks, *_gaps(positions)}))
    return Pair(replace(reference, breaks=breaks), taken, positions)


def _labelled_only(chain: Chain) -> Chain | None:
    """A prediction need not cover residues, such as a tag's, that have no label."""
    positions = np.flatnonzero(np.frombuffer(_states(chain).encode(), np.uint8) != ord(UNLABELLED))
    return _take(chain, positions) if 0 < len(positions) < len(chain) else None


def _gaps(positions: NDArray[np.intp]) -> list[int]:
    return list((np.flatnonzero(np.diff(positions) > 1) + 1).tolist())


def _take(chain: Chain, positions: NDArray[np.intp]) -> Chain:
    def letters(text: str | None) -> str | None:
        return text and np.frombuffer(text.encode(), np.uint8)[positions].tobytes().decode()

    kept = np.searchsorted(positions, chain.breaks).tolist()
    return Chain(
        id=chain.id,
        sequence=letters(chain.sequence) or "",
        ss3=letters(chain.ss3),
        ss8=letters(chain.ss8),
        breaks=tuple(sorted({*_gaps(positions), *kept} - {0, len(positions)})),
    )

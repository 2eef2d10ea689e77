"""Decides which prediction belongs to each reference chain, and names the chains that have none."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pssp.errors import InputError, list_some
from pssp.records import Chain
from pssp.scoring.pairs import Pair, align, by_position, covers_labels, is_mostly_named, states_of
from pssp.scoring.sequence_search import SequenceSearch

log = logging.getLogger(__name__)

_PDB_CHAIN = re.compile(r"(\d[A-Za-z0-9]{3})[_:.-]?([A-Za-z0-9]{1,4})")

_MISSING = "missing from the prediction"
_MISMATCHED = "with another sequence, length or coverage"
_AMBIGUOUS = "with several predictions that fit by sequence and differ"
_STATELESS = "without states in the prediction"

Outcome = Pair | str
"""A reference's pair, or why it has none."""


@dataclass(frozen=True)
class Matching:
    """Attributes:
    references: The whole chains, as they were given.
    pairs: For each reference, its pair, or `None` if it is left out.
    problems: The ids of the chains left out, by cause.
    unused: The ids of predictions that no reference asked for.
    """

    references: Sequence[Chain]
    pairs: list[Pair | None]
    problems: dict[str, list[str]]
    unused: list[str]

    @cached_property
    def paired(self) -> list[tuple[Chain, Pair]]:
        """Each reference that has a pair, with it."""
        both = zip(self.references, self.pairs, strict=True)
        return [(reference, pair) for reference, pair in both if pair]

    @cached_property
    def observed_tracks(self) -> set[str]:
        """Those that any paired reference has."""
        return set().union(*(pair.reference.tracks for pair in self.pairs if pair))

    @cached_property
    def predicted_tracks(self) -> set[str]:
        return set().union(*(pair.prediction.tracks for pair in self.pairs if pair))


def match(
    references: Sequence[Chain],
    predictions: Sequence[Chain],
    *,
    common: bool = False,
    quiet: bool = False,
) -> Matching:
    """Pair by id, else by sequence. Unless `common`, any reference left without a pair is an error."""
    repeats = Counter(reference.id for reference in references)
    namesakes = _namesakes(references, predictions)
    search = _search_of_the_rest(references, namesakes, predictions)
    outcomes: list[Outcome] = []
    paired_by_sequence = []
    for reference, named in zip(references, namesakes, strict=True):
        outcome: Outcome
        if repeats[reference.id] > 1:
            outcome = "repeated in the reference"
        elif len(named) > 1:
            outcome = "repeated in the prediction"
        elif named:
            outcome = align(reference, named[0]) or _MISMATCHED
        elif len(references) == len(predictions) == 1:
            outcome = _pair_lone_chains(reference, predictions[0])
        else:
            assert search is not None
            found = search.find(reference)
            outcome = found[0] if len(found) == 1 else _AMBIGUOUS if found else _MISSING
            if isinstance(outcome, Pair):
                paired_by_sequence.append(f"{reference.id} with {outcome.prediction.id}")
        outcomes.append(outcome)

    matching = _settle(references, outcomes, common=common, quiet=quiet)
    used = {pair.prediction.id for pair in matching.pairs if pair}
    unused = [chain.id for chain in predictions if chain.id not in used and chain.id not in repeats]
    if paired_by_sequence and not quiet:
        count = f"{len(paired_by_sequence):,}"
        log.warning("Paired %s by sequence, not by id: %s", count, list_some(paired_by_sequence))
    if unused:
        log.warning("%s predictions have no reference: %s", f"{len(unused):,}", list_some(unused))
    return replace(matching, unused=unused)


def match_target(target: Chain, predictions: Sequence[Chain], *, common: bool) -> Matching:
    """Lay every prediction beside the target by position, whatever its id and sequence."""
    references, outcomes = [], list[Outcome]()
    for prediction in predictions:
        # The scores of each amino acid go by the prediction's own sequence.
        sequence = prediction.sequence if len(prediction) == len(target) else target.sequence
        reference = replace(target, id=prediction.id, sequence=sequence)
        pair = by_position(reference, prediction)
        references.append(reference)
        if pair is None:
            outcomes.append(f"not of the target's length ({len(target):,})")
        else:
            outcomes.append(pair if covers_labels(pair) else "with residues that have no state")
    return _settle(references, outcomes, common=common, quiet=False)


def _settle(
    references: Sequence[Chain], outcomes: list[Outcome], *, common: bool, quiet: bool
) -> Matching:
    """Name the references that have no pair: in an error, or with `common` in a warning."""
    pairs = [outcome if isinstance(outcome, Pair) else None for outcome in outcomes]
    predicts_states = any(states_of(pair.prediction) for pair in pairs if pair)
    causes: dict[str, list[str]] = defaultdict(list)
    for number, (reference, outcome) in enumerate(zip(references, outcomes, strict=True)):
        if isinstance(outcome, str):
            causes[outcome].append(reference.id)
        elif predicts_states and not states_of(outcome.prediction) and states_of(reference):
            causes[_STATELESS].append(reference.id)
            pairs[number] = None
    problems = {cause: list(dict.fromkeys(ids)) for cause, ids in causes.items()}
    summary = "; ".join(
        f"{len(ids):,} {cause}: {list_some(ids)}" for cause, ids in problems.items()
    )
    if not any(pairs):
        raise InputError(f"no chain can be scored; {summary or 'there are none'}")
    if problems and not common:
        raise InputError(f"chains cannot be paired; {summary}; pass --common to score the rest")
    if problems and not quiet:
        log.warning("Left out %s", summary)
    return Matching(references, pairs, problems, [])


def _namesakes(references: Sequence[Chain], predictions: Sequence[Chain]) -> list[list[Chain]]:
    """For each reference, the predictions of its id, or else of another spelling of it."""
    by_id, by_pdb_id = defaultdict(list), defaultdict(list)
    for prediction in predictions:
        by_id[prediction.id].append(prediction)
    if all(reference.id in by_id for reference in references):
        return [by_id[reference.id] for reference in references]
    reference_ids = {reference.id for reference in references}
    for prediction in predictions:
        if prediction.id not in reference_ids:
            by_pdb_id[_pdb_id(prediction.id)].append(prediction)
    return [by_id[reference.id] or by_pdb_id[_pdb_id(reference.id)] for reference in references]


def _pdb_id(id: str) -> str:
    """One spelling for `1GBT_A`, `1gbtA` and `1GBT:A`. A chain's case matters."""
    found = _PDB_CHAIN.fullmatch(id)
    return f"{found[1].upper()}_{found[2]}" if found else id


def _search_of_the_rest(
    references: Sequence[Chain], namesakes: list[list[Chain]], predictions: Sequence[Chain]
) -> SequenceSearch | None:
    """`None` if ids pair every reference."""
    if not (searches := namesakes.count([])):
        return None
    held = [
        (reference, prediction)
        for reference, named in zip(references, namesakes, strict=True)
        for prediction in named[:2]  # two show as much as all do that an id is repeated
    ]
    held_ids = {prediction.id for _, prediction in held}
    free = (prediction for prediction in predictions if prediction.id not in held_ids)
    return SequenceSearch(free, held, searches)


def _pair_lone_chains(reference: Chain, prediction: Chain) -> Outcome:
    """One reference and one prediction belong together, unless their sequences say otherwise."""
    pair = align(reference, prediction)
    if pair is None:
        return _MISMATCHED
    can_be_checked = reference.sequence and prediction.sequence
    return _MISSING if can_be_checked and not is_mostly_named(pair) else pair

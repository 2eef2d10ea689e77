"""`score`: one predictor against one reference."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pssp.alphabets import STATES3, STATES8, STATES8_AS_3, UNLABELLED, standard_states, stray_letter
from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.table import tsv_row
from pssp.records import Chain
from pssp.scoring.matching import Pair, match
from pssp.scoring.metrics import SOV_NAMES, Metrics

Labels = PathLike | Chain | Iterable[Chain] | Iterable[str] | Mapping[str, str]

STANDARD_REDUCTION = "HGI,EB"
CONVENTIONS = (
    "SOV is the mean over chains, which are never joined. Unlabelled residues and chain breaks cut "
    "segments. SOV'94 counts every overlapping pair. A state absent from the reference has no score."
)


@dataclass(frozen=True, slots=True)
class Scores:
    """Scores in percent; `None` where undefined.

    Attributes:
        three_states, eight_states: Every metric; the second needs eight states on both sides.
        ids: The paired chains, in the order of the per-chain arrays.
        left_out: The ids of the chains that `common` dropped, by cause.
        unused_predictions: How many predictions had no reference.
    """

    three_states: Metrics = field(repr=False)
    eight_states: Metrics | None = field(repr=False)
    ids: Sequence[str] | range = field(repr=False)
    reduction: str
    sov_lambda: float
    left_out: dict[str, list[str]] = field(default_factory=dict)
    unused_predictions: int = 0

    @property
    def chains(self) -> int:
        """Those that have a label."""
        return self.three_states.chains

    @property
    def residues(self) -> int:
        """Those scored."""
        return self.three_states.residues

    @property
    def q3(self) -> float | None:
        return self.three_states.q

    @property
    def q8(self) -> float | None:
        return self.eight_states.q if self.eight_states else None

    @property
    def sov94(self) -> float | None:
        return self.three_states.sov94

    @property
    def sov99(self) -> float | None:
        return self.three_states.sov99

    @property
    def sov_refine(self) -> float | None:
        return self.three_states.sov_refine

    def _headline(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("chains", "residues", "q3", "q8", *SOV_NAMES)
        }

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={value}' for name, value in self._headline().items())})"

    def to_dict(self) -> dict[str, Any]:
        """What `pssp score --json` prints."""
        return self._headline() | {
            "three_states": self.three_states.to_dict(),
            "eight_states": self.eight_states and self.eight_states.to_dict(),
            "left_out": self.left_out,
            "unused_predictions": self.unused_predictions,
            "reduction": self.reduction,
            "sov_lambda": self.sov_lambda,
            "conventions": CONVENTIONS,
        }

    def per_chain_table(self) -> Iterator[str]:
        """Tab-separated lines: a header, then a chain each."""
        names = ["q3", *SOV_NAMES] + ["q8", *(f"{name}_8" for name in SOV_NAMES)] * bool(
            self.eight_states
        )
        yield tsv_row(["id", "residues", *names])
        tables = [each.chain_scores for each in (self.three_states, self.eight_states) if each]
        for id, residues, *rows in zip(
            self.ids, self.three_states.chain_residues, *tables, strict=True
        ):
            cells = [f"{value:.4f}" if residues else "" for row in rows for value in row.tolist()]
            yield tsv_row([str(id), str(int(residues)), *cells])


def score(
    references: Labels,
    predictions: Labels,
    *,
    common: bool = False,
    reduction: str = STANDARD_REDUCTION,
    sov_lambda: float = 1,
    reference_format: str | None = None,
    prediction_format: str | None = None,
) -> Scores:
    """Score predictions against references.

    Each side is the path of a file or folder, chains, a mapping from id to states, or a list of
    strings of states, which pairs by position.

    Args:
        common: Leave out chains that are missing, repeated or do not match, instead of raising.
        reduction: The eight-state letters that count as helix, a comma, and those for strand.
        sov_lambda: The scale of SOV_refine's allowance.

    >>> scores = score(["CHHHHHHHHHHC"], ["CCCHHHHHHCCC"])
    >>> round(scores.q3, 1), round(scores.sov99, 1)
    (66.7, 80.6)
    """
    observed, predicted = load(references, reference_format), load(predictions, prediction_format)
    if isinstance(observed[0], str) and isinstance(predicted[0], str):
        three = Metrics(observed, predicted, None, _classes(reduction), sov_lambda)
        eight = (
            Metrics(observed, predicted, None, STATES8, sov_lambda)
            if three.saw_eight_states
            else None
        )
        return Scores(three, eight, range(1, len(observed) + 1), reduction, sov_lambda)
    observed, predicted = as_chains(observed, predicted), as_chains(predicted, observed)
    matching = match(observed, predicted, common=common)
    pairs = [pair for pair in matching.pairs if pair]
    return score_pairs(pairs, reduction, sov_lambda, matching.problems, len(matching.unused))


def load(labels: Labels, format: str | None = None) -> list[Any]:
    """A list of chains, or of strings of states."""
    if isinstance(labels, str | os.PathLike):
        from pssp.formats.readers import read_labels

        if (
            isinstance(labels, str)
            and not os.path.exists(labels)
            and not stray_letter(labels, STATES8)
        ):
            raise InputError(f"a string is a path; pass states in a list: [{labels[:20]!r}]")
        return read_labels(labels, format=format)
    if isinstance(labels, Mapping):
        items = _named(list(labels), list(labels.values()))
    else:
        items = [labels] if isinstance(labels, Chain) else list(labels)
    kinds = set(map(type, items))
    if not items or not any(all(issubclass(a, b) for a in kinds) for b in (str, Chain)):
        raise InputError("expected a path, or one or more chains or strings of states")
    return items


def as_chains(items: list[Any], others: list[Any]) -> list[Chain]:
    """Strings take the ids of the other side, by position."""
    if not isinstance(items[0], str):
        return items
    if len(items) != len(others):
        raise InputError(f"{len(items):,} strings of states for {len(others):,} chains")
    ids = [getattr(other, "id", str(number)) for number, other in enumerate(others, 1)]
    return _named(ids, items)


def _named(ids: list[str], strings: list[str]) -> list[Any]:
    strings = list(map(standard_states, strings))
    column = "ss8" if any(stray_letter(each, STATES3 + UNLABELLED) for each in strings) else "ss3"
    return [Chain(id=str(id), **{column: each}) for id, each in zip(ids, strings, strict=True)]  # type: ignore[arg-type]


def score_pairs(
    pairs: list[Pair],
    reduction: str,
    sov_lambda: float,
    left_out: dict[str, list[str]],
    unused: int,
) -> Scores:
    def column(texts: Iterable[str | None]) -> list[str]:
        return [
            _cut(text or "", pair.reference.breaks) for text, pair in zip(texts, pairs, strict=True)
        ]

    observed, predicted = [pair.reference for pair in pairs], [pair.prediction for pair in pairs]
    sequences = column(
        a.sequence or b.sequence or "X" * len(a) for a, b in zip(observed, predicted, strict=True)
    )
    classes = _classes(reduction)
    own = classes == STATES8_AS_3  # a reference's ss3 is taken to follow the standard reduction
    three = Metrics(
        column((own and each.ss3) or each.ss8 or each.ss3 for each in observed),
        column(each.ss3 or each.ss8 for each in predicted),
        sequences,
        classes,
        sov_lambda,
    )
    eight = None
    if all(each.ss8 for side in (observed, predicted) for each in side):
        sides = [column(each.ss8 for each in side) for side in (observed, predicted)]
        eight = Metrics(sides[0], sides[1], sequences, STATES8, sov_lambda)
    return Scores(
        three, eight, [each.id for each in observed], reduction, sov_lambda, left_out, unused
    )


def _cut(text: str, breaks: tuple[int, ...]) -> str:
    if not breaks:
        return text
    return UNLABELLED.join(text[start:end] for start, end in pairwise([0, *breaks, len(text)]))


def _classes(reduction: str) -> str:
    if reduction == STANDARD_REDUCTION:
        return STATES8_AS_3
    helix, _, strand = reduction.upper().partition(",")
    clear = not stray_letter(helix + strand, STATES8[:-1]) and not set(helix) & set(strand)
    if not (clear and "H" in helix and "E" in strand):
        raise InputError(
            f"a reduction is helix letters, a comma, strand letters: H,EB; not {reduction!r}"
        )
    return "".join("H" if a in helix else "E" if a in strand else "C" for a in STATES8)

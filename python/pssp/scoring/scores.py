"""`score`: one predictor against one reference."""

from typing import Any

from numpy.typing import ArrayLike

from pssp.alphabets import STATES8, STATES8_AS_3
from pssp.errors import InputError, list_some
from pssp.kernels.sov import EIGHT_STATE_FLAG, overlap
from pssp.kernels.sov_arrays import Batch
from pssp.scoring.inputs import Labels, as_chains, load, refuse_single_letters
from pssp.scoring.matching import Matching, match, match_target
from pssp.scoring.metrics import Metrics
from pssp.scoring.paired_scores import check_scorable, score_matching, warn_of_partial_tracks
from pssp.scoring.reduction import STANDARD_REDUCTION, reduced_classes, warn_of_one_sided
from pssp.scoring.result import Scores

__all__ = ["Scores", "score"]


def score(
    references: Labels | ArrayLike,
    predictions: Labels | ArrayLike,
    *,
    mask: ArrayLike | None = None,
    states: str | None = None,
    target: bool = False,
    common: bool = False,
    reduction: str = STANDARD_REDUCTION,
    already_reduced: bool = False,
    sov_lambda: float = 1,
    reference_format: str | None = None,
    prediction_format: str | None = None,
) -> Scores:
    """Score predictions against references.

    Each side is the path of a file or folder, chains, a mapping from id to states, or a list of
    strings of states, which pairs by position. Or both are padded arrays or tensors: integer
    classes of shape (proteins, length), or for predictions scores of shape (proteins, length,
    states), of which the highest counts.

    Args:
        mask: For arrays: true where a residue counts. Elsewhere they may hold anything.
        states: For arrays, which need it: the letter of each class, in order.
        target: The references are one chain; score every prediction against it, by position.
        common: Leave out chains that are missing, repeated or do not match, instead of raising.
        reduction: The eight-state letters that count as helix, a comma, and those for strand.
        already_reduced: Take it that chains with only three states follow `reduction`.
        sov_lambda: The scale of SOV_refine's allowance.

    >>> scores = score(["CHHHHHHHHHHC"], ["CCCHHHHHHCCC"])
    >>> round(scores.q3, 1), round(scores.sov99, 1)
    (66.7, 80.6)
    >>> score([[2, 0, 0, -100]], [[2, 0, 0, 1]], mask=[[1, 1, 1, 0]], states="HEC").q3
    100.0
    """
    classes = reduced_classes(reduction)
    batch = None
    if states is None and mask is None:
        observed, predicted = (
            load(references, reference_format),
            load(predictions, prediction_format),
        )
        if target or not (isinstance(observed[0], str) and isinstance(predicted[0], str)):
            matching = _match(observed, predicted, target, common)
            check_scorable(matching, reduction, already_reduced)
            scores = score_matching(matching, reduction, sov_lambda)
            warn_of_partial_tracks(scores)
            return scores
        result, count = overlap(observed, predicted, classes, sov_lambda), len(observed)
        if len(observed[0]) == 1:
            refuse_single_letters(observed)
    elif states is None or target:
        raise InputError("arrays need states=, such as 'HEC', and cannot be scored with target=")
    else:
        batch = Batch.of(references, predictions, mask, states)
        result, count = batch.overlap(classes, sov_lambda), len(batch.mask)

    # Strings and arrays have eight states if they use a letter beyond HEC.
    observed_eight, predicted_eight = result[0] & EIGHT_STATE_FLAG, result[1] & EIGHT_STATE_FLAG
    eight = None
    if observed_eight and predicted_eight:
        if batch:
            eight = Metrics(batch.overlap(STATES8, sov_lambda), STATES8)
        else:
            eight = Metrics(overlap(observed, predicted, STATES8, sov_lambda), STATES8)
    elif observed_eight != predicted_eight and classes != STATES8_AS_3 and not already_reduced:
        warn_of_one_sided(reduction)
    return Scores(Metrics(result, classes), eight, range(1, count + 1), reduction, sov_lambda)


def _match(observed: list[Any], predicted: list[Any], target: bool, common: bool) -> Matching:
    if not target:
        return match(as_chains(observed, predicted), as_chains(predicted, observed), common=common)
    targets = as_chains(observed, observed)
    if len(targets) > 1:
        raise InputError(
            f"the target must be one chain, but it has {len(targets):,}: "
            f"{list_some([chain.id for chain in targets])}; "
            "turn it into a table with pssp labels, and keep one row"
        )
    return match_target(targets[0], as_chains(predicted, predicted), common=common)

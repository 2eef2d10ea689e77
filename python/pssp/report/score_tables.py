"""The readable form of `Scores`, and the table with a row a chain."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from pssp.formats.table import csv_text, tsv_row
from pssp.report.tables import Cell, Table, as_text, counted
from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.result import CONVENTIONS, Scores
from pssp.scoring.track_scores import SCORED_TRACKS
from pssp.tracks import TRACKS

SOV_TITLES = ["SOV'94", "SOV'99", "SOV_refine"]

_METRIC_TITLES = {"auc": "AUC", "r": "Pearson's r", "mae": "Mean error (degrees)"}
_CLOSEST_LISTED = 10


def score_text(scores: Scores, *, target: bool = False) -> str:
    """With `target`, it starts with the predictions that are closest to the target."""
    tracks = [tracks_table([], [([], scores)])] if scores.tracks else []
    alphabets = scores.alphabets
    if not alphabets:
        return as_text(counts_title(scores) + "; no states were scored\n", *tracks)
    tables = [_closest(scores)] if target else []
    tables += [_overall(scores), *tracks]
    for metrics in alphabets:
        tables += [_per_state(metrics), _confusion(metrics)]
    if any(value is not None for value in (alphabets[0].per_amino_acid or {}).values()):
        tables.append(_per_amino_acid(alphabets))
    helix, _, strand = scores.reduction.partition(",")
    note = (
        f"Scores of states are in percent. Helix is {helix} and strand is {strand}. {CONVENTIONS}"
    )
    return as_text(*tables, textwrap.fill(note, 80) + "\n")


def counts_title(scores: Scores, separator: str = ", ") -> str:
    title = counted(scores.chains, "chain") + separator + counted(scores.residues, "residue")
    left_out = sum(map(len, scores.left_out.values()))
    return f"{title}; {left_out:,} left out" if left_out else title


def tracks_table(labels: Sequence[str], results: Sequence[tuple[Sequence[str], Scores]]) -> Table:
    """A row for each track of each result, which starts with that result's cells under `labels`."""
    rows: list[list[Cell]] = []
    for name, track in SCORED_TRACKS.items():
        titles = TRACKS[track.observed].title, _METRIC_TITLES[str(track.metric)]
        decimals = max(track.decimals, 2)
        for cells, scores in results:
            if score := scores.tracks.get(name):
                value = None if score.value is None else f"{score.value:.{decimals}f}"
                residues = f"{score.residues:,}"
                if score.residues < score.labelled_residues:
                    residues += f" of {score.labelled_residues:,}"
                rows.append([*titles, *cells, value, score.chains, residues])
    header = ["Track", "Score", *labels, "Value", "Chains", "Residues"]
    note = "Pooled over the residues that both sides know."
    return Table("Other tracks", header, rows, note, labels=2 + len(labels))


def _header(alphabets: list[Metrics]) -> list[str]:
    return ["", *(f"{len(metrics.states)} states" for metrics in alphabets)]


def _overall(scores: Scores) -> Table:
    alphabets = scores.alphabets
    sovs = list(zip(SOV_NAMES, SOV_TITLES, strict=True))
    rows: list[list[Cell]] = [
        ["Q3 / Q8" if scores.eight_states else "Q3", *(metrics.q for metrics in alphabets)],
        ["Q, mean over chains", *(metrics.q_mean for metrics in alphabets)],
    ]
    for name, title in sovs:
        rows.append([title, *(getattr(metrics, name) for metrics in alphabets)])
    for name, title in sovs:
        rows.append([f"{title}, pooled", *(metrics.pooled[name] for metrics in alphabets)])
    rows.append(["MCC", *(metrics.mcc for metrics in alphabets)])
    return Table(counts_title(scores), _header(alphabets), rows)


def _closest(scores: Scores) -> Table:
    q3, sov99 = scores.three_states.by_chain("q"), scores.three_states.by_chain("sov99")
    best = np.lexsort((-sov99, -q3))[:_CLOSEST_LISTED]
    rows = [[scores.ids[row], q3[row], sov99[row]] for row in best.tolist()]
    note = f"The best {len(rows)}; --per-chain FILE writes all." if len(rows) < len(q3) else ""
    return Table("Closest to the target", ["Prediction", "Q3", "SOV'99"], rows, note)


def _per_state(metrics: Metrics) -> Table:
    names = ["residues", "recall", "precision", "f1", "mcc", *SOV_NAMES]
    header = ["State", "Residues", "Accuracy (recall)", "Precision", "F1", "MCC", *SOV_TITLES]
    rows = [[state, *(row[name] for name in names)] for state, row in metrics.per_state.items()]
    return Table(f"Each of {len(metrics.states)} states", header, rows)


def _confusion(metrics: Metrics) -> Table:
    counts = metrics.confusion.tolist()
    rows = [[state, *row] for state, row in zip(metrics.states, counts, strict=True)]
    return Table("Observed (rows) against predicted (columns)", ["", *metrics.states], rows)


def _per_amino_acid(alphabets: list[Metrics]) -> Table:
    columns = [metrics.per_amino_acid or {} for metrics in alphabets]
    rows = [[letter, *(column[letter] for column in columns)] for letter in columns[0]]
    return Table("Accuracy for each amino acid", _header(alphabets), rows)


def per_chain_lines(scores: Scores, *, commas: bool = False) -> Iterator[str]:
    """A header, then a line a chain; with tabs, or as CSV."""
    columns = scores.per_chain()
    ids, *numbers = columns.values()
    yield ",".join(columns) + "\n" if commas else tsv_row(list(columns))
    for id, residues, *values in zip(ids, *(column.tolist() for column in numbers), strict=True):
        cells = [str(residues), *("" if math.isnan(value) else f"{value:.4f}" for value in values)]
        yield ",".join([csv_text(id), *cells]) + "\n" if commas else tsv_row([id, *cells])

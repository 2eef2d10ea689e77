"""The readable form of `Scores`."""

import textwrap

from pssp.report.tables import Table, as_text, counted
from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.scores import CONVENTIONS, Scores

SOV_TITLES = ["SOV'94", "SOV'99", "SOV_refine"]


def score_text(scores: Scores) -> str:
    both = [each for each in (scores.three_states, scores.eight_states) if each]
    left_out = sum(map(len, scores.left_out.values()))
    title = f"{counted(scores.chains, 'chain')}, {counted(scores.residues, 'residue')}"
    rows = [["Q3 / Q8" if scores.eight_states else "Q3", *(each.q for each in both)]]
    rows.append(["Q, mean over chains", *(each.q_mean for each in both)])
    for name, label in zip(SOV_NAMES, SOV_TITLES, strict=True):
        rows.append([label, *(getattr(each, name) for each in both)])
    for name, label in zip(SOV_NAMES, SOV_TITLES, strict=True):
        rows.append([f"{label}, pooled", *(each.pooled[name] for each in both)])
    rows.append(["MCC", *(each.mcc for each in both)])
    header = ["", *(f"{len(each.states)} states" for each in both)]
    tables = [Table(title + f"; {left_out:,} left out" * bool(left_out), header, rows)]
    tables += [table for each in both for table in (_per_state(each), _confusion(each))]
    if letters := scores.three_states.per_amino_acid:
        rows = [[a, *((each.per_amino_acid or {})[a] for each in both)] for a in letters]
        if any(row[1] is not None for row in rows):
            tables.append(Table("Accuracy for each amino acid", header, rows))
    helix, _, strand = scores.reduction.partition(",")
    note = f"Scores are in percent. Helix is {helix} and strand is {strand}. {CONVENTIONS}"
    return as_text(*tables, textwrap.fill(note, 80) + "\n")


def _per_state(metrics: Metrics) -> Table:
    names = ["residues", "accuracy", "precision", "f1", "mcc", *SOV_NAMES]
    header = ["State", "Residues", "Accuracy", "Precision", "F1", "MCC", *SOV_TITLES]
    rows = [[state, *(row[name] for name in names)] for state, row in metrics.per_state.items()]
    return Table(f"Each of {len(metrics.states)} states", header, rows)


def _confusion(metrics: Metrics) -> Table:
    rows = [
        [state, *row] for state, row in zip(metrics.states, metrics.confusion.tolist(), strict=True)
    ]
    return Table("Observed (rows) against predicted (columns)", ["", *metrics.states], rows)

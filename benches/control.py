"""Whether chemical encodings add to an ensemble, over several draws of `bilstm-control.toml`.

    python benches/control.py TEST_SET RUN_FOLDER ...

Each folder is a run with seeds of its own. An interval joins two errors as independent: that of the
mean over the draws (Student's t), and that from the choice of chains (a bootstrap).
"""

import sys

import numpy as np
import pssp
from pssp.report.tables import Table
from scipy import stats

ONE_HOT = ["one-hot", "one-hot-2", "one-hot-3"]
SEEDS, ENCODINGS = "+".join(ONE_HOT), "one-hot+morgan+atom-pair"
# Where a side has several models, its score is their mean.
COMPARISONS = {
    "Three seeds over one model": ([SEEDS], ONE_HOT),
    "Three encodings over one model": ([ENCODINGS], ONE_HOT),
    "Three encodings over three seeds": ([ENCODINGS], [SEEDS]),
}


def residues_right(chains, model):
    """For each chain, in three states and in eight."""
    predictions = pssp.predict(chains, model, allow_dna=True)
    scores = [pssp.score([a], [b]) for a, b in zip(chains, predictions, strict=True)]
    return np.array([[each.q3 * each.residues, each.q8 * each.residues] for each in scores]) / 100


def interval(gains, lengths):
    """`gains` has a row a draw: how many more residues of each chain are right."""
    by_draw = 100 * gains.sum(1) / lengths.sum()
    from_seeds = stats.t.ppf(0.975, len(by_draw) - 1) * stats.sem(by_draw)
    samples = np.random.default_rng(0).integers(len(lengths), size=(2000, len(lengths)))
    from_chains = 1.96 * np.std(100 * gains.mean(0)[samples].sum(1) / lengths[samples].sum(1))
    mean, error = by_draw.mean(), np.hypot(from_seeds, from_chains)
    return f"{mean:+.2f} [{mean - error:+.2f}, {mean + error:+.2f}]"


def main(test_set, *folders):
    chains = pssp.read_labels(test_set)
    lengths = np.array([len(chain) - chain.ss8.count("?") for chain in chains])
    right = {
        members: np.array([residues_right(chains, f"{folder}:{members}") for folder in folders])
        for members in [*ONE_HOT, SEEDS, ENCODINGS]
    }
    rows = []
    for title, sides in COMPARISONS.items():
        first, second = (np.mean([right[members] for members in side], 0) for side in sides)
        rows.append(
            [title, *(interval(gains, lengths) for gains in np.moveaxis(first - second, -1, 0))]
        )
    print(Table("", ["", "Q3", "Q8"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])

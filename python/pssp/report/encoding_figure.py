"""The counterparts of Figures 5 to 7 of Trinh and Kumar (2024)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pssp.alphabets import AMINO_ACIDS
from pssp.chemistry.clustering import CUTOFF, clusters, hierarchy, tree  # type: ignore[attr-defined]
from pssp.chemistry.encodings import EncodingName, encoding
from pssp.report.style import PALETTE, Figure, styled

_TITLES = {"one-hot": "One-hot", "morgan": "Morgan", "atom-pair": "Atom pairs"}


def encoding_figure(names: Sequence[EncodingName]) -> Figure:
    """A row an encoding: its first three principal components, and its dendrogram."""
    with styled(12, 3.7 * len(names)) as figure:
        rows = figure.subplots(len(names), 3, squeeze=False, width_ratios=[1, 1, 1.25])
        for name, (*views, branches) in zip(names, rows, strict=True):
            groups = clusters(name)
            colours = {
                a: PALETTE[i % len(PALETTE)] for i, group in enumerate(groups) for a in group
            }
            table = encoding(name)
            directions, sizes, _ = np.linalg.svd(table - table.mean(0), full_matrices=False)
            points, shares = directions * sizes, sizes**2 / (sizes**2).sum()
            for other, axes in enumerate(views, 1):
                _view(axes, points[:, [0, other]], colours)
                axes.set(
                    xlabel=f"PC1 ({shares[0]:.0%})", ylabel=f"PC{other + 1} ({shares[other]:.0%})"
                )
            views[0].set_title(
                f"{_TITLES[name]}: {table.shape[1]} dimensions", loc="left", weight="bold"
            )
            _dendrogram(branches, tree(name), colours)
            branches.set_title(f"{len(groups)} clusters at {CUTOFF}", loc="left")
    return figure


def _view(axes: Any, points: Any, colours: dict[str, str]) -> None:
    axes.scatter(*points.T, s=22, c=[colours[letter] for letter in AMINO_ACIDS])
    axes.margins(0.1)
    # Each label goes on the side of its point that is farthest from other points and labels.
    scaled = points / np.maximum(np.ptp(points, axis=0), 1e-9)
    angles = np.arange(12) * np.pi / 6
    sides, taken = np.column_stack([np.cos(angles), np.sin(angles)]), list(scaled)
    for index, letter in enumerate(AMINO_ACIDS):
        places = scaled[index] + 0.045 * sides
        others = np.delete(taken, index, 0)
        side = np.linalg.norm(places[:, None] - others, axis=2).min(1).argmax()
        taken.append(places[side])
        axes.annotate(
            letter,
            points[index],
            8 * sides[side],
            textcoords="offset points",
            ha="center",
            va="center",
        )


def _dendrogram(axes: Any, linkage: Any, colours: dict[str, str]) -> None:
    by_node = [colours[letter] for letter in AMINO_ACIDS]
    for first, _, height, _ in linkage:
        by_node.append(by_node[int(first)] if height <= CUTOFF else "0.2")
    hierarchy.dendrogram(
        linkage,
        labels=list(AMINO_ACIDS),
        ax=axes,
        link_color_func=by_node.__getitem__,
        leaf_font_size=10,
    )
    for label in axes.get_xticklabels():
        label.set(color=colours[label.get_text()], weight="bold")
    axes.axhline(CUTOFF, color="0.5", linestyle="--", linewidth=1)
    axes.set(ylabel="Distance (complete linkage)")

"""Builds training sets: import, homology filter, clustering, splits, inferred labels and audits."""

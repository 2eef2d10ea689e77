"""Pairs predictions with references, scores them, and compares predictors."""

"""Amino acids as vectors, from their molecular fingerprints."""

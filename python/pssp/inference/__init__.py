"""Model files, and running them on one protein or on many."""

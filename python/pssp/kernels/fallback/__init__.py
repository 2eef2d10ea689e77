"""The NumPy twin of each Rust kernel, which is also the oracle for its tests."""

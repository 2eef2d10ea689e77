//! The compute kernels of pssp. They take slices; only `python` knows of PyO3.
//!
//! Each has a NumPy twin in `python/pssp/kernels/fallback`, and the Python wrappers check arguments.

mod columns;
pub mod confusion;
pub mod dice;
pub mod dssp;
pub mod fastmap;
pub mod padding;
mod parallel;
pub mod placement;
#[cfg(feature = "python")]
mod python;
pub mod segments;
pub mod sov;
pub mod sov_arrays;
pub mod surface;

/// A code for every byte.
pub type Codes = [u8; 256];

//! FastMap (Faloutsos and Lin, 1995), asking for one row of distances at a time.

use crate::parallel::fill_rows;

/// How often the search for approximate pivots moves to the farthest object.
const HOPS: usize = 4;

pub trait Distances: Sync {
    fn count(&self) -> usize;

    /// Writes the distances from object `row` to the objects from `first` on.
    fn fill(&self, row: usize, first: usize, out: &mut [f64]);
}

/// A square matrix of distances.
pub struct Matrix<'a>(pub &'a [f64]);

impl Distances for Matrix<'_> {
    fn count(&self) -> usize {
        self.0.len().isqrt()
    }

    fn fill(&self, row: usize, first: usize, out: &mut [f64]) {
        out.copy_from_slice(&self.0[row * self.count() + first..][..out.len()]);
    }
}

/// Returns the coordinates on each axis, until no pair is more than `tolerance` apart.
pub fn fastmap(
    objects: &dyn Distances,
    dimensions: usize,
    tolerance: f64,
    exact: bool,
    threads: usize,
) -> Vec<Vec<f64>> {
    let count = objects.count();
    let mut axes = Vec::new();
    while axes.len() < dimensions && count > 0 {
        let from = |row| residual(objects, &axes, row, threads);
        let a = if exact {
            farthest(
                &(0..count)
                    .map(|row| farthest(&from(row)).1)
                    .collect::<Vec<_>>(),
            )
            .0
        } else {
            (0..HOPS).fold(0, |row, _| farthest(&from(row)).0)
        };
        let from_a = from(a);
        let (b, square) = farthest(&from_a);
        let span = square.sqrt();
        if span <= tolerance {
            break;
        }
        let project = |(to_a, to_b): (&f64, f64)| (to_a + square - to_b) / (2.0 * span);
        let axis = from_a.iter().zip(from(b)).map(project).collect();
        axes.push(axis);
    }
    axes
}

/// The squared distances from `row` that `axes` leave unexplained, clamped at zero.
fn residual(objects: &dyn Distances, axes: &[Vec<f64>], row: usize, threads: usize) -> Vec<f64> {
    let mut out = vec![0.0; objects.count()];
    fill_rows(&mut out, 1, threads, |first, squares| {
        objects.fill(row, first, squares);
        squares.iter_mut().for_each(|value| *value *= *value);
        for axis in axes {
            let own = axis[row];
            for (square, other) in squares.iter_mut().zip(&axis[first..]) {
                *square -= (other - own) * (other - own);
            }
        }
        squares
            .iter_mut()
            .for_each(|square| *square = square.max(0.0));
    });
    out
}

/// The first of the largest values, and its index.
fn farthest(squares: &[f64]) -> (usize, f64) {
    let larger = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    squares.iter().copied().enumerate().fold((0, 0.0), larger)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_right_triangle_needs_two_axes() {
        let sides = Matrix(&[0.0, 3.0, 4.0, 3.0, 0.0, 5.0, 4.0, 5.0, 0.0]);
        for exact in [true, false] {
            let axes = fastmap(&sides, 10, 1e-4, exact, 1);
            assert_eq!(axes.len(), 2);
            let side = (axes[0][0] - axes[0][1]).hypot(axes[1][0] - axes[1][1]);
            assert!((side - 3.0).abs() < 1e-12);
        }
    }
}

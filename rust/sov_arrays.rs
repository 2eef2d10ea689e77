//! The scores of `sov` for padded arrays, read where they lie.

use std::ops::Range;

use multiversion::multiversion;

use crate::sov::{Overlap, STATES, score_chains};

/// Stands for any number that is no class; it is also that number's code.
const NO_CLASS: u8 = u8::MAX;

/// A padded array, which gives a class for each residue.
pub trait Classes: Sync {
    /// Fills `out` with the classes of these residues, which are counted through the whole array.
    fn read(&self, residues: Range<usize>, out: &mut [u8]);
}

/// The number of each residue's class.
pub struct Integers<'a, T>(pub &'a [T]);

impl<T: Copy + Sync + TryInto<u8>> Classes for Integers<'_, T> {
    fn read(&self, residues: Range<usize>, out: &mut [u8]) {
        narrow(&self.0[residues], out);
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
fn narrow<T: Copy + TryInto<u8>>(numbers: &[T], out: &mut [u8]) {
    // The compiler's own blocks are so long that most of a chain would be left over.
    let class = |number: T| number.try_into().unwrap_or(NO_CLASS);
    let ((blocks, rest), (out_blocks, out_rest)) =
        (numbers.as_chunks::<16>(), out.as_chunks_mut::<16>());
    for (out, block) in out_blocks.iter_mut().zip(blocks) {
        *out = block.map(class);
    }
    for (out, &number) in out_rest.iter_mut().zip(rest) {
        *out = class(number);
    }
}

/// For each residue, a score for each class. The first of the highest wins; a NaN gives no class.
pub struct Scores<'a, T> {
    pub values: &'a [T],
    pub classes: usize,
}

impl<T: Copy + Sync + PartialOrd> Classes for Scores<'_, T> {
    fn read(&self, residues: Range<usize>, out: &mut [u8]) {
        let values = &self.values[residues.start * self.classes..residues.end * self.classes];
        // With the usual widths as constants, the compiler searches many residues at once.
        match self.classes {
            3 => best_classes::<T, 3>(values, out),
            8 => best_classes::<T, 8>(values, out),
            classes => {
                for (class, scores) in out.iter_mut().zip(values.chunks_exact(classes)) {
                    *class = best_class(scores);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
fn best_classes<T: Copy + PartialOrd, const CLASSES: usize>(values: &[T], out: &mut [u8]) {
    for (class, scores) in out.iter_mut().zip(values.as_chunks::<CLASSES>().0) {
        *class = best_class(scores);
    }
}

#[inline(always)]
fn best_class<T: Copy + PartialOrd>(scores: &[T]) -> u8 {
    let (mut best, mut highest, mut has_nan) = (0, scores[0], false);
    for (class, &score) in (0..).zip(scores) {
        best = std::hint::select_unpredictable(score > highest, class, best);
        highest = if score > highest { score } else { highest };
        has_nan |= score.partial_cmp(&score).is_none();
    }
    if has_nan { NO_CLASS } else { best }
}

/// Scores each row of `width` residues as a chain. `codes` has the code of each class. Where `mask`
/// is 0, a residue has no label.
pub fn overlap_arrays(
    references: &dyn Classes,
    predictions: &dyn Classes,
    mask: &[u8],
    width: usize,
    codes: &[u8],
    lambda: f64,
) -> Overlap {
    let mut classes = vec![0; width];
    score_chains(mask.len() / width, lambda, |row, observed, predicted| {
        let start = row * width;
        let counts = without_padding(&mask[start..start + width]);
        let classes = &mut classes[..counts.len()];
        for (side, out) in [(references, observed), (predictions, predicted)] {
            side.read(start..start + counts.len(), classes);
            out.resize(counts.len(), NO_CLASS);
            // A pass for each class takes many residues at once, which looking up cannot.
            for (class, &code) in (0..).zip(codes) {
                set_where_equal(out, code, classes, class);
            }
            set_where_equal(out, STATES as u8, counts, 0);
        }
    })
}

fn set_where_equal(out: &mut [u8], value: u8, keys: &[u8], wanted: u8) {
    for (slot, &key) in out.iter_mut().zip(keys) {
        *slot = std::hint::select_unpredictable(key == wanted, value, *slot);
    }
}

/// Drops the zeros at the end by whole blocks, which is faster than one by one. A few may stay.
fn without_padding(mask: &[u8]) -> &[u8] {
    const BLOCK: usize = 16;
    let empty_blocks = mask
        .as_rchunks::<BLOCK>()
        .1
        .iter()
        .rev()
        .take_while(|block| **block == [0; BLOCK])
        .count();
    &mask[..mask.len() - BLOCK * empty_blocks]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_left_out_and_the_highest_score_wins() {
        let codes = [0, 1];
        let values = [0.9, 0.1, 0.5, 0.5, f32::NAN, 0.0];
        let predictions = Scores {
            values: &values,
            classes: 2,
        };
        let result = overlap_arrays(
            &Integers(&[0, 1, -100]),
            &predictions,
            &[1, 1, 0],
            3,
            &codes,
            1.0,
        );
        assert_eq!([result.sums.residues, result.sums.matches], [2.0, 1.0]);
        assert_eq!(best_class(&values[4..]), NO_CLASS);
    }
}

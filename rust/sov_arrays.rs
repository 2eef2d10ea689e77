//! The scores of `sov` for padded arrays, read where they lie.

use std::ops::Range;

use crate::Codes;
use crate::sov::{Overlap, STATES, score_chains};

/// No table of codes has a state for this class.
const NO_CLASS: u8 = u8::MAX;

/// A padded array, which gives a class for each residue.
pub trait Classes: Sync {
    /// Appends the code of each of these residues, which are counted through the whole array.
    fn append_codes(&self, residues: Range<usize>, codes: &Codes, out: &mut Vec<u8>);
}

/// The number of each residue's class.
pub struct Integers<'a, T>(pub &'a [T]);

impl<T: Copy + Sync + TryInto<u8>> Classes for Integers<'_, T> {
    fn append_codes(&self, residues: Range<usize>, codes: &Codes, out: &mut Vec<u8>) {
        let code = |&class: &T| codes[usize::from(class.try_into().unwrap_or(NO_CLASS))];
        out.extend(self.0[residues].iter().map(code));
    }
}

/// For each residue, a score for each class. The first of the highest wins; a NaN gives no class.
pub struct Scores<'a, T> {
    pub values: &'a [T],
    pub classes: usize,
}

impl<T: Copy + Sync + PartialOrd> Classes for Scores<'_, T> {
    fn append_codes(&self, residues: Range<usize>, codes: &Codes, out: &mut Vec<u8>) {
        let values = &self.values[residues.start * self.classes..residues.end * self.classes];
        let code = |scores: &[T]| codes[usize::from(best_class(scores))];
        // With the usual widths as constants, the compiler unrolls the search.
        match self.classes {
            3 => out.extend(values.chunks_exact(3).map(code)),
            8 => out.extend(values.chunks_exact(8).map(code)),
            classes => out.extend(values.chunks_exact(classes).map(code)),
        }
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

/// Scores each row of `width` residues as a chain. Where `mask` is 0, a residue has no label.
pub fn overlap_arrays(
    references: &dyn Classes,
    predictions: &dyn Classes,
    mask: &[u8],
    width: usize,
    codes: &Codes,
    lambda: f64,
) -> Overlap {
    score_chains(mask.len() / width, lambda, |row, observed, predicted| {
        let start = row * width;
        let counts = without_padding(&mask[start..start + width]);
        for (side, out) in [(references, observed), (predictions, predicted)] {
            side.append_codes(start..start + counts.len(), codes, out);
            for (code, &counts) in out.iter_mut().zip(counts) {
                *code = if counts == 0 { STATES as u8 } else { *code };
            }
        }
    })
}

/// Drops the zeros at the end by whole blocks, which is faster than one by one. A few may stay.
fn without_padding(mask: &[u8]) -> &[u8] {
    const BLOCK: usize = 8;
    let empty_blocks = mask
        .rchunks_exact(BLOCK)
        .take_while(|block| *block == [0; BLOCK])
        .count();
    &mask[..mask.len() - BLOCK * empty_blocks]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_left_out_and_the_highest_score_wins() {
        let codes = std::array::from_fn(|class| class as u8);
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

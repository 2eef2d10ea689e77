//! Dice distance between fingerprints: 1 - 2|A & B| / (|A| + |B|).

use multiversion::multiversion;

use crate::fastmap::Distances;
use crate::parallel::fill_rows;

/// This many fingerprints of 2,048 bits stay in the second-level cache.
const COLUMNS_AT_ONCE: usize = 1024;

/// Fingerprints as rows of `width` words.
pub struct Packed<'a> {
    words: &'a [u64],
    width: usize,
    sizes: Vec<f64>,
}

impl<'a> Packed<'a> {
    pub fn new(words: &'a [u64], count: usize) -> Self {
        let width = words.len().checked_div(count).unwrap_or(0);
        let size = |row| {
            words[row * width..][..width]
                .iter()
                .map(|word| word.count_ones())
        };
        let sizes = (0..count)
            .map(|row| f64::from(size(row).sum::<u32>()))
            .collect();
        Self {
            words,
            width,
            sizes,
        }
    }
}

impl Distances for Packed<'_> {
    fn count(&self) -> usize {
        self.sizes.len()
    }

    fn fill(&self, row: usize, first: usize, out: &mut [f64]) {
        if self.width == 0 {
            return out.fill(0.0);
        }
        let own = &self.words[row * self.width..][..self.width];
        count_shared(own, &self.words[first * self.width..], out);
        shared_to_distances(self.sizes[row], &self.sizes[first..], out);
    }
}

#[multiversion(targets("x86_64+avx512vpopcntdq+avx512vl+avx512dq", "x86_64+popcnt"))]
fn count_shared(own: &[u64], others: &[u64], out: &mut [f64]) {
    for (shared, other) in out.iter_mut().zip(others.chunks_exact(own.len())) {
        let counts = own
            .iter()
            .zip(other)
            .map(|(a, b)| u64::from((a & b).count_ones()));
        *shared = f64::from(counts.sum::<u64>() as u32);
    }
}

#[multiversion(targets("x86_64+avx"))]
fn shared_to_distances(own_size: f64, sizes: &[f64], out: &mut [f64]) {
    for (value, size) in out.iter_mut().zip(sizes) {
        let total = own_size + size;
        *value = (total - 2.0 * *value) / total.max(1.0);
    }
}

/// Fingerprints as runs of distinct `keys`, each starting at its entry in `offsets`.
pub struct Sparse<'a> {
    keys: &'a [u32],
    offsets: &'a [i64],
    vocabulary: usize,
    sizes: Vec<f64>,
}

impl<'a> Sparse<'a> {
    pub fn new(keys: &'a [u32], offsets: &'a [i64]) -> Self {
        let vocabulary = keys.iter().max().map_or(0, |&key| key as usize + 1);
        let sizes = offsets
            .windows(2)
            .map(|ends| (ends[1] - ends[0]) as f64)
            .collect();
        Self {
            keys,
            offsets,
            vocabulary,
            sizes,
        }
    }

    fn keys_of(&self, row: usize) -> impl Iterator<Item = usize> {
        let keys = &self.keys[self.offsets[row] as usize..self.offsets[row + 1] as usize];
        keys.iter().map(|&key| key as usize)
    }
}

impl Distances for Sparse<'_> {
    fn count(&self) -> usize {
        self.sizes.len()
    }

    fn fill(&self, row: usize, first: usize, out: &mut [f64]) {
        let mut own = vec![0u8; self.vocabulary];
        self.keys_of(row).for_each(|key| own[key] = 1);
        for (other, shared) in (first..).zip(out.iter_mut()) {
            *shared = f64::from(
                self.keys_of(other)
                    .map(|key| u32::from(own[key]))
                    .sum::<u32>(),
            );
        }
        shared_to_distances(self.sizes[row], &self.sizes[first..], out);
    }
}

/// Fills `out` with a row for each of the first fingerprints, against all from `first_column` on.
pub fn dice_distances(
    prints: &dyn Distances,
    first_column: usize,
    out: &mut [f64],
    threads: usize,
) {
    let width = prints.count() - first_column;
    fill_rows(out, width, threads, |first_row, rows| {
        for start in (0..width).step_by(COLUMNS_AT_ONCE) {
            let end = width.min(start + COLUMNS_AT_ONCE);
            for (row, values) in (first_row..).zip(rows.chunks_exact_mut(width)) {
                prints.fill(row, first_column + start, &mut values[start..end]);
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_and_sparse_give_the_same_distances() {
        let packed = Packed::new(&[0b0111, 0b1000_0010, 0], 3);
        let sparse = Sparse::new(&[0, 1, 2, 1, 7], &[0, 3, 5, 5]);
        for prints in [&packed as &dyn Distances, &sparse] {
            let mut out = [f64::NAN; 9];
            dice_distances(prints, 0, &mut out, 2);
            assert_eq!(out, [0.0, 0.6, 1.0, 0.6, 0.0, 1.0, 1.0, 1.0, 0.0]);
        }
    }
}

//! Reads all the right-aligned numbers of a fixed-width row at once.
//!
//! Each field is one 64-bit word, its last character in the highest byte, and every step is the
//! same for all of them, so that the compiler can use vector instructions.

use std::array::from_fn;

/// Where a field ends, its width of up to eight columns, and its decimal places.
pub type Field = (usize, usize, u32);

const FIELDS: usize = 24;
const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = ONES * 0x80;

/// For each field, its end and masks of its bytes; spare fields repeat the last.
pub struct Layout {
    ends: [usize; FIELDS],
    points: [u64; FIELDS],
    /// Those after the point, or all of a whole number.
    staying: [u64; FIELDS],
    /// Those that move up over the point, in their new places.
    moved: [u64; FIELDS],
    must_be_digits: [u64; FIELDS],
}

const fn last_bytes(count: u32) -> u64 {
    !u64::MAX.unbounded_shr(8 * count)
}

impl Layout {
    pub const fn new(fields: &[Field]) -> Self {
        let none = [0; FIELDS];
        let mut layout = Self {
            ends: [0; FIELDS],
            points: none,
            staying: none,
            moved: none,
            must_be_digits: none,
        };
        let mut i = 0;
        while i < FIELDS {
            let (end, width, places) = fields[if i < fields.len() {
                i
            } else {
                fields.len() - 1
            }];
            layout.ends[i] = end;
            layout.must_be_digits[i] = last_bytes(places + 1) & HIGH_BITS;
            layout.staying[i] = last_bytes(if places == 0 { width as u32 } else { places });
            if places > 0 {
                layout.points[i] = last_bytes(places + 1) & !last_bytes(places);
                layout.moved[i] = last_bytes(width as u32 - 1) & !last_bytes(places);
            }
            i += 1;
        }
        layout
    }

    /// The numbers without their points, if each is blanks, perhaps a minus, and digits.
    #[inline(always)]
    pub fn read(&self, row: &[u8]) -> Option<[i32; FIELDS]> {
        let words: [u64; FIELDS] = from_fn(|i| word_ending_at(row, self.ends[i]));
        let (mut numbers, mut faults) = ([0; FIELDS], 0);
        for (i, word) in words.into_iter().enumerate() {
            faults |= (word ^ every(b'.')) & self.points[i];
            let blanks = every(b' ') & !(self.staying[i] | self.moved[i]);
            let text = word & self.staying[i] | word << 8 & self.moved[i] | blanks;
            let values = text ^ every(b'0');
            let (digit, minus) = (below(values, 10), below(text ^ every(b'-'), 1));
            let filled = below(text ^ every(b' '), 1) ^ HIGH_BITS;
            faults |= filled & !(digit | minus) | (filled << 8 | self.must_be_digits[i]) & !digit;
            let size = decimal(values & (digit - (digit >> 7))) as i32;
            numbers[i] = if minus == 0 { size } else { -size };
        }
        (faults == 0).then_some(numbers)
    }
}

const fn every(byte: u8) -> u64 {
    ONES * byte as u64
}

#[inline(always)]
fn word_ending_at(row: &[u8], end: usize) -> u64 {
    let first = end.saturating_sub(8);
    let bytes = row[first..]
        .first_chunk()
        .expect("fields lie inside the row");
    u64::from_le_bytes(*bytes) << (8 * (first + 8 - end))
}

/// The high bit of each byte that is below `limit`.
#[inline(always)]
fn below(word: u64, limit: u8) -> u64 {
    !(word | ((word & !HIGH_BITS) + every(0x80 - limit))) & HIGH_BITS
}

/// Eight digits, the first in the lowest byte.
#[inline(always)]
fn decimal(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_only_well_formed_numbers() {
        let layout = Layout::new(&[(3, 3, 0), (9, 6, 1), (17, 8, 0)]);
        assert_eq!(
            layout.read(b" -7-160.598765432").unwrap()[..3],
            [-7, -1605, 98_765_432]
        );
        for bad in [
            b"- 7-160.598765432",
            b" 7 -160.598765432",
            b" -7-160,598765432",
            b" -7   -.598765432",
        ] {
            assert_eq!(layout.read(bad), None);
        }
    }
}

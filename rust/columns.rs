//! Reads all the right-aligned numbers of a fixed-width row at once.
//!
//! Each field is one 64-bit word, its last character in the highest byte, and every step is the
//! same for all of them, so that the compiler can use vector instructions.

use std::array::from_fn;

/// The zero-based columns `start..end` of a number, eight at most, and its decimal places.
#[derive(Clone, Copy)]
pub struct Field {
    start: usize,
    end: usize,
    places: u32,
}

pub const fn field(start: usize, end: usize, places: u32) -> Field {
    Field { start, end, places }
}

const FIELDS: usize = 24;
const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = ONES * 0x80;

/// For each field, its end and masks of its bytes. Spare fields repeat the last.
pub struct Layout {
    ends: [usize; FIELDS],
    point: [u64; FIELDS],
    /// The bytes after the point, or all those of a whole number.
    after_point: [u64; FIELDS],
    /// The bytes before the point, where they lie once they have moved up over it.
    before_point: [u64; FIELDS],
    /// The high bit of each decimal place, and of the units.
    must_be_digits: [u64; FIELDS],
}

const fn last_bytes(count: u32) -> u64 {
    !u64::MAX.unbounded_shr(8 * count)
}

impl Layout {
    pub const fn new(fields: &[Field]) -> Self {
        let mut layout = Self {
            ends: [0; FIELDS],
            point: [0; FIELDS],
            after_point: [0; FIELDS],
            before_point: [0; FIELDS],
            must_be_digits: [0; FIELDS],
        };
        let (mut i, last) = (0, fields.len() - 1);
        while i < FIELDS {
            let Field { start, end, places } = fields[if i < last { i } else { last }];
            let width = (end - start) as u32;
            layout.ends[i] = end;
            layout.must_be_digits[i] = last_bytes(places + 1) & HIGH_BITS;
            if places == 0 {
                layout.after_point[i] = last_bytes(width);
            } else {
                layout.after_point[i] = last_bytes(places);
                layout.point[i] = last_bytes(places + 1) & !last_bytes(places);
                layout.before_point[i] = last_bytes(width - 1) & !last_bytes(places);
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
            let text = self.without_point(i, word);
            let values = text ^ every(b'0');

            // Each of these has the high bit of every byte that its name describes.
            let digits = bytes_below(values, 10);
            let minuses = bytes_equal(text, b'-');
            let not_blank = bytes_equal(text, b' ') ^ HIGH_BITS;
            let after_not_blank = not_blank << 8;
            let strangers = not_blank & !(digits | minuses);
            let missing_digits = (after_not_blank | self.must_be_digits[i]) & !digits;

            let missing_point = (word ^ every(b'.')) & self.point[i];
            faults |= strangers | missing_digits | missing_point;

            let size = decimal(values & low_bits_of(digits)) as i32;
            numbers[i] = if minuses == 0 { size } else { -size };
        }
        (faults == 0).then_some(numbers)
    }

    /// Field `i` alone, closed up over its point and filled to eight bytes with blanks.
    #[inline(always)]
    fn without_point(&self, i: usize, word: u64) -> u64 {
        let (before, after) = (self.before_point[i], self.after_point[i]);
        let blanks = every(b' ') & !(before | after);
        blanks | ((word << 8) & before) | (word & after)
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
fn bytes_below(word: u64, limit: u8) -> u64 {
    // This sum carries into a byte's high bit if its low bits reach the limit, and never further.
    let reaches_limit = (word & !HIGH_BITS) + every(0x80 - limit);
    !(word | reaches_limit) & HIGH_BITS
}

/// The high bit of each byte that is `byte`.
#[inline(always)]
fn bytes_equal(word: u64, byte: u8) -> u64 {
    bytes_below(word ^ every(byte), 1)
}

/// The seven low bits of each byte whose high bit is set.
#[inline(always)]
fn low_bits_of(high_bits: u64) -> u64 {
    high_bits - (high_bits >> 7)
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

    /// What `Layout::read` does to one field, a character at a time.
    fn read_plainly(text: &[u8], places: usize) -> Option<i32> {
        let text = str::from_utf8(text).ok()?.trim_start_matches(' ');
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (units, decimals) = match places {
            0 => (unsigned, ""),
            _ => unsigned.split_once('.')?,
        };
        let digits = format!("{units}{decimals}");
        let shaped = !units.is_empty() && decimals.len() == places;
        (shaped && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
        let size: i32 = digits.parse().ok()?;
        Some(if text == unsigned { size } else { -size })
    }

    #[test]
    fn agrees_with_the_plain_reading_of_every_short_text() {
        let letters = b" -.09/:\xb5";
        for places in 0..3 {
            let layout = Layout::new(&[field(3, 8, places)]);
            for code in 0..letters.len().pow(5) {
                let row: [u8; 8] = from_fn(|i| letters[(code >> (3 * (7 - i))) % 8]);
                let number = layout.read(&row).map(|numbers| numbers[0]);
                assert_eq!(number, read_plainly(&row[3..], places as usize), "{row:?}");
            }
        }
    }

    #[test]
    fn reads_only_well_formed_numbers() {
        let layout = Layout::new(&[field(0, 3, 0), field(3, 9, 1), field(9, 17, 0)]);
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

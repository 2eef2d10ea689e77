//! The rows of a classic DSSP file. Fields touch, so each is read from its fixed columns.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use crate::columns::{Field, Layout, field};

/// The columns that every version writes.
pub const CLASSIC: usize = 136;
/// With mkdssp 3's repeat of the whole numbers, which never overflows.
pub const WIDE: usize = 251;

// The columns of letters, counted from zero.
const INSERTION: usize = 10;
const CHAIN: usize = 11;
/// Or `!` in the row of a gap.
const AMINO_ACID: usize = 13;
const CHAIN_END: usize = 14;
const STATE: usize = 16;
const FLAGS: usize = 17;
const BRIDGE_LABELS: usize = 23;
const SHEET: usize = 33;
const LETTERED: Range<usize> = 2..34;
const LONG_CHAIN: Range<usize> = 143..153;
const AUTHOR_CHAIN: Range<usize> = 153..163;

/// The numbers of a row, without their decimal points, in the order of `FIELDS`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Numbers {
    serial: i32,
    number: i32,
    bridge_partners: [i32; 2],
    bond_offsets: [i32; 4],
    accessibility: i32,
    bond_energies: [i32; 4],
    tco: i32,
    geometry: [i32; 7],
    spare: [i32; 3],
}

#[rustfmt::skip]
const FIELDS: [Field; 21] = [
    field(0, 5, 0),                                                             // serial
    field(5, 10, 0),                                                            // number
    field(25, 29, 0), field(29, 33, 0),                                         // bridge partners
    field(39, 45, 0), field(50, 56, 0), field(61, 67, 0), field(72, 78, 0),     // bond offsets
    field(34, 38, 0),                                                           // accessibility
    field(46, 50, 1), field(57, 61, 1), field(68, 72, 1), field(79, 83, 1),     // bond energies
    field(85, 91, 3),                                                           // TCO
    field(91, 97, 1), field(97, 103, 1),                                        // kappa, alpha
    field(103, 109, 1), field(109, 115, 1),                                     // phi, psi
    field(115, 122, 1), field(122, 129, 1), field(129, 136, 1),                 // x, y, z
];

/// mkdssp 3 repeats the first eight numbers, which can overflow, every eleven columns from 166.
const WIDE_FIELDS: [Field; 21] = {
    let (mut fields, mut i) = (FIELDS, 0);
    while i < 8 {
        fields[i] = field(166 + 11 * i, 174 + 11 * i, 0);
        i += 1;
    }
    fields
};

/// A residue, laid out as `ROW` in `fallback/dssp.py`. Text is UTF-32, padded with zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Row {
    pub serial: i32,
    pub number: i32,
    pub insertion: u32,
    pub chain: [u32; 10],
    pub amino_acid: u32,
    pub disulfide: u32,
    pub state: u32,
    pub flags: [u32; 6],
    pub bridge_labels: [u32; 2],
    pub bridge_partners: [i32; 2],
    pub sheet: u32,
    pub accessibility: i32,
    pub gap: [u32; 2],
    pub bond_offsets: [i32; 4],
    pub bond_energies: [f64; 4],
    pub tco: f64,
    /// Kappa, alpha, phi, psi, x, y and z.
    pub geometry: [f64; 7],
}

/// Parses lines of at least `width` columns, or returns the index of the first that is no row.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn parse_rows(text: &[u8], width: usize) -> Result<Vec<Row>, usize> {
    let width = width.max(CLASSIC);
    let mut rows = Vec::with_capacity(text.len() / width);
    let (mut gap, mut start) = ([0; 2], 0);
    for (index, end) in memchr::memchr_iter(b'\n', text)
        .chain([text.len()])
        .enumerate()
    {
        let line = text[start..end].trim_ascii_end();
        start = end + 1;
        if line.is_empty() {
            continue;
        }
        let classic: &[u8; CLASSIC] = line.first_chunk().ok_or(index)?;
        if classic[AMINO_ACID] == b'!' {
            gap[0] = b'!'.into();
            if classic[CHAIN_END] == b'*' {
                gap[1] = b'*'.into();
            }
        } else {
            // A chain name of blanks is trimmed away, but a row that ends in a number is not.
            let whole = width < WIDE || line.len() >= WIDE;
            let row = parse_row(
                classic,
                &line[..width.min(line.len())],
                std::mem::take(&mut gap),
            );
            rows.push(row.filter(|_| whole).ok_or(index)?);
        }
    }
    Ok(rows)
}

#[inline(always)]
fn parse_row(classic: &[u8; CLASSIC], line: &[u8], gap: [u32; 2]) -> Option<Row> {
    let numbers: Numbers = bytemuck::cast(match line.first_chunk::<WIDE>() {
        Some(wide) => const { Layout::new(&WIDE_FIELDS) }.read(wide),
        None => const { Layout::new(&FIELDS) }.read(classic),
    }?);
    let tenths = |number: i32| f64::from(number) / 10.0;
    let (amino_acid, state) = (classic[AMINO_ACID], classic[STATE]);
    let in_disulfide = amino_acid.is_ascii_lowercase();
    let valid = printable(&classic[LETTERED])
        & printable(&line[CLASSIC..line.len().min(AUTHOR_CHAIN.end)])
        & amino_acid.is_ascii_alphabetic()
        & matches!(
            state,
            b' ' | b'H' | b'G' | b'I' | b'E' | b'B' | b'T' | b'S' | b'P'
        );
    valid.then(|| Row {
        serial: numbers.serial,
        number: numbers.number,
        insertion: unless_blank(classic[INSERTION]),
        chain: chain_name(line),
        amino_acid: if in_disulfide { b'C' } else { amino_acid }.into(),
        disulfide: if in_disulfide { amino_acid.into() } else { 0 },
        state: if state == b' ' { b'C' } else { state }.into(),
        flags: from_fn(|i| classic[FLAGS + i].into()),
        bridge_labels: from_fn(|i| unless_blank(classic[BRIDGE_LABELS + i])),
        bridge_partners: numbers.bridge_partners,
        sheet: unless_blank(classic[SHEET]),
        accessibility: numbers.accessibility,
        gap,
        bond_offsets: numbers.bond_offsets,
        bond_energies: from_fn(|i| tenths(numbers.bond_energies[i])),
        tco: f64::from(numbers.tco) / 1000.0,
        geometry: from_fn(|i| tenths(numbers.geometry[i])),
    })
}

#[inline(always)]
fn unless_blank(byte: u8) -> u32 {
    if byte == b' ' { 0 } else { byte.into() }
}

/// From blank to `~`. Taking a maximum, where `all` would stop early, lets this use vectors.
#[inline(always)]
fn printable(text: &[u8]) -> bool {
    let past_blank = text.iter().map(|byte| byte.wrapping_sub(b' '));
    past_blank.fold(0, u8::max) <= b'~' - b' '
}

/// AUTHCHAIN, else CHAIN, else the single classic column.
#[inline(always)]
fn chain_name(line: &[u8]) -> [u32; 10] {
    let mut letters = [0; 10];
    if line.len() == CLASSIC {
        letters[0] = unless_blank(line[CHAIN]);
        return letters;
    }
    let name_in = |columns: Range<usize>| {
        let name = line.get(columns.start..columns.end.min(line.len()))?;
        Some(name.trim_ascii()).filter(|name| !name.is_empty())
    };
    let name = name_in(AUTHOR_CHAIN)
        .or_else(|| name_in(LONG_CHAIN))
        .unwrap_or(line[CHAIN..=CHAIN].trim_ascii());
    for (letter, &byte) in letters.iter_mut().zip(name) {
        *letter = byte.into();
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: &str = concat!(
        "    2   -3BA c  E     -a   29   0A 154     26,-1.4     2,-0.4     0, 0.0    -1,-0.1",
        "  -0.866 360.0 -90.9-160.5-179.9    2.9-1030.5   40.0"
    );

    #[test]
    fn reads_fields_that_touch() {
        let row = parse_rows(ROW.as_bytes(), CLASSIC).unwrap()[0];
        assert_eq!((row.number, row.insertion, row.amino_acid), (-3, 66, 67));
        assert_eq!((row.bond_offsets, row.tco), ([26, 2, 0, -1], -0.866));
        assert_eq!(
            row.geometry,
            [360.0, -90.9, -160.5, -179.9, 2.9, -1030.5, 40.0]
        );
    }

    #[test]
    fn names_the_line_that_is_cut_off_or_damaged() {
        for bad in [
            &ROW[..135],
            &ROW.replace("154", "1 4"),
            &ROW.replace("-90.9", "--0.9"),
        ] {
            let text = format!("{ROW}\r\n\n{bad}");
            assert_eq!(parse_rows(text.as_bytes(), CLASSIC).unwrap_err(), 2);
        }
    }
}

//! The rows of a classic DSSP file. Fields touch, so each is read from its fixed columns.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use crate::columns::{Field, Layout};

/// The columns that every version writes.
pub const CLASSIC: usize = 136;
/// With mkdssp 3's repeat of the whole numbers, which never overflows.
pub const WIDE: usize = 251;

/// Where serial, number, the two partners and the four bond offsets end, and their widths.
type Wholes = [(usize, usize); 8];
const NARROW: Wholes = [
    (5, 5),
    (10, 5),
    (29, 4),
    (33, 4),
    (45, 6),
    (56, 6),
    (67, 6),
    (78, 6),
];
const REPEATED: Wholes = [
    (174, 8),
    (185, 8),
    (196, 8),
    (207, 8),
    (218, 8),
    (229, 8),
    (240, 8),
    (251, 8),
];

/// Then accessibility, four energies, TCO, four angles and three coordinates.
#[rustfmt::skip]
const fn layout([a, b, c, d, e, f, g, h]: Wholes) -> Layout {
    const fn whole((end, width): (usize, usize)) -> Field {
        (end, width, 0)
    }
    Layout::new(&[
        whole(a), whole(b), whole(c), whole(d), whole(e), whole(f), whole(g), whole(h),
        (38, 4, 0), (50, 4, 1), (61, 4, 1), (72, 4, 1), (83, 4, 1), (91, 6, 3),
        (97, 6, 1), (103, 6, 1), (109, 6, 1), (115, 6, 1), (122, 7, 1), (129, 7, 1), (136, 7, 1),
    ])
}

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
        if classic[13] == b'!' {
            gap = [
                b'!'.into(),
                gap[1].max(if classic[14] == b'*' { b'*'.into() } else { 0 }),
            ];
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
    let numbers = match line.first_chunk::<WIDE>() {
        Some(wide) => const { layout(REPEATED) }.read(wide),
        None => const { layout(NARROW) }.read(classic),
    }?;
    let letter = |column: usize| {
        if classic[column] == b' ' {
            0
        } else {
            classic[column].into()
        }
    };
    let tenths = |index: usize| f64::from(numbers[index]) / 10.0;
    let (amino_acid, state) = (classic[13], classic[16]);
    let bonded = amino_acid.is_ascii_lowercase();
    let printable = |part: &[u8]| part.iter().fold(0, |m, b| b.wrapping_sub(b' ').max(m)) < 95;
    let valid = printable(&classic[2..34])
        & printable(&line[CLASSIC..line.len().min(163)])
        & amino_acid.is_ascii_alphabetic()
        & matches!(
            state,
            b' ' | b'H' | b'G' | b'I' | b'E' | b'B' | b'T' | b'S' | b'P'
        );
    valid.then(|| Row {
        serial: numbers[0],
        number: numbers[1],
        insertion: letter(10),
        chain: chain_name(line),
        amino_acid: if bonded { b'C' } else { amino_acid }.into(),
        disulfide: if bonded { amino_acid.into() } else { 0 },
        state: if state == b' ' { b'C' } else { state }.into(),
        flags: from_fn(|i| classic[17 + i].into()),
        bridge_labels: [letter(23), letter(24)],
        bridge_partners: [numbers[2], numbers[3]],
        sheet: letter(33),
        accessibility: numbers[8],
        gap,
        bond_offsets: from_fn(|i| numbers[4 + i]),
        bond_energies: from_fn(|i| tenths(9 + i)),
        tco: f64::from(numbers[13]) / 1000.0,
        geometry: from_fn(|i| tenths(14 + i)),
    })
}

/// AUTHCHAIN, else CHAIN, else the single classic column.
#[inline(always)]
fn chain_name(line: &[u8]) -> [u32; 10] {
    let mut letters = [0; 10];
    if line.len() == CLASSIC {
        letters[0] = if line[11] == b' ' { 0 } else { line[11].into() };
        return letters;
    }
    let field = |start: usize| {
        line.get(start..line.len().min(start + 10))
            .map(<[u8]>::trim_ascii)
    };
    let long = |start| field(start).filter(|name| !name.is_empty());
    let name = long(153)
        .or_else(|| long(143))
        .unwrap_or(line[11..12].trim_ascii());
    letters
        .iter_mut()
        .zip(name)
        .for_each(|(letter, &byte)| *letter = byte.into());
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

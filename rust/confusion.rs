//! Counts of each pair of codes at the same position.

use crate::Codes;

/// Codes are taken modulo this.
pub const SIDE: usize = 32;

/// `counts[a][b]`: the positions with code `a` in `rows` and `b` in `columns`.
pub fn confusion<Text: AsRef<[u8]>>(
    rows: &[Text],
    row_codes: &Codes,
    columns: &[Text],
    column_codes: &Codes,
) -> [[i64; SIDE]; SIDE] {
    let mut counts = [[0; SIDE]; SIDE];
    for (row, column) in rows.iter().zip(columns) {
        for (&a, &b) in row.as_ref().iter().zip(column.as_ref()) {
            let (a, b) = (row_codes[usize::from(a)], column_codes[usize::from(b)]);
            counts[usize::from(a) % SIDE][usize::from(b) % SIDE] += 1;
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_pairs_over_all_chains() {
        let codes = std::array::from_fn(|byte| (byte as u8).wrapping_sub(b'A'));
        let counts = confusion(&["AAB", "A"], &codes, &["ABB", "B"], &codes);
        assert_eq!([&counts[0][..2], &counts[1][..2]], [[1, 2], [0, 1]]);
    }
}

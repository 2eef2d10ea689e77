//! Letters of uneven rows as a rectangle of codes.

use crate::Codes;

/// Row after row of `width` codes, each ending in as many `fill` as it needs.
pub fn pad(rows: &[impl AsRef<[u8]>], codes: &Codes, width: usize, fill: u8) -> Vec<u8> {
    let mut out = Vec::with_capacity(rows.len() * width);
    for (index, row) in rows.iter().enumerate() {
        out.extend(
            row.as_ref()
                .iter()
                .map(|&letter| codes[usize::from(letter)]),
        );
        out.resize((index + 1) * width, fill);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pads_on_the_right() {
        let codes = std::array::from_fn(|byte| (byte as u8).wrapping_sub(b'A'));
        assert_eq!(pad(&["AB", "", "C"], &codes, 2, 9), [0, 1, 9, 9, 2, 9]);
    }
}

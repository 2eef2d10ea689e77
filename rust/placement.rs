//! The cheapest placement of a structure's residues in a whole sequence.

/// Closing a known gap is a small surprise, and opening an unknown one a large one.
const CLOSED: u64 = 1;
const OPENED: u64 = 1 << 20;
const IMPOSSIBLE: u64 = 1 << 60;

/// For each residue of `part`, how many residues of `whole` are skipped before it; `None` if it
/// fits nowhere. `follows_break` is 1 where a gap is known. The code `unknown` matches any.
///
/// `part` is not empty, and not longer than `whole`.
pub fn place(part: &[u8], follows_break: &[u8], whole: &[u8], unknown: u8) -> Option<Vec<usize>> {
    let offsets = whole.len() - part.len() + 1;
    let step_costs = |residue: usize| match follows_break[residue] {
        0 => (0, OPENED),
        _ => (CLOSED, 0),
    };
    // For each residue and offset, the offset of the residue before it on the cheapest path.
    let mut came_from: Vec<u32> = Vec::with_capacity(part.len() * offsets);
    let mut costs = vec![0; offsets];
    for (residue, &code) in part.iter().enumerate() {
        let (stay, jump) = step_costs(residue);
        let (mut cheapest_before, mut cheapest_offset) = (IMPOSSIBLE, 0);
        for ((offset, cost), &facing) in (0..).zip(&mut costs).zip(&whole[residue..]) {
            let (stayed, jumped) = (*cost + stay, cheapest_before + jump);
            came_from.push(if stayed <= jumped {
                offset
            } else {
                cheapest_offset
            });
            if *cost < cheapest_before {
                (cheapest_before, cheapest_offset) = (*cost, offset);
            }
            let fits = facing == code || facing == unknown || code == unknown;
            *cost = if fits {
                stayed.min(jumped).min(IMPOSSIBLE)
            } else {
                IMPOSSIBLE
            };
        }
        if costs.iter().all(|&cost| cost == IMPOSSIBLE) {
            return None;
        }
    }
    let mut offset = (0..offsets).min_by_key(|&offset| costs[offset])?;
    let mut path = vec![0; part.len()];
    for residue in (0..part.len()).rev() {
        path[residue] = offset;
        offset = came_from[residue * offsets + offset] as usize;
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_at_a_known_break_rather_than_elsewhere() {
        assert_eq!(
            place(b"AGC", &[0, 1, 0], b"AGGC", b'X'),
            Some(vec![0, 1, 1])
        );
        assert_eq!(
            place(b"AGC", &[0, 0, 1], b"AGGC", b'X'),
            Some(vec![0, 0, 1])
        );
        assert_eq!(place(b"XW", &[0, 0], b"AGGC", b'X'), None);
    }
}

//! The best string of states in which every run is long enough.

/// The state of each residue in the string with the greatest sum of scores.
///
/// `scores` has a row a residue and a column a state. A run of state `s` has at least
/// `shortest_runs[s]` residues, which is 1 for some state. Rows `bounds[i]..bounds[i + 1]` are
/// chain `i`, and no run crosses from one chain to the next.
pub fn best_segments(scores: &[i32], shortest_runs: &[usize], bounds: &[i64]) -> Vec<u8> {
    let width = shortest_runs.len();
    // Any run of n or more is a row of blocks of n to 2n - 1, so these are the only steps needed.
    let blocks: Vec<Block> = (0..width)
        .flat_map(|state| {
            let shortest = shortest_runs[state];
            (shortest..2 * shortest).map(move |length| Block { state, length })
        })
        .collect();
    let mut search = Search::default();
    let mut states = vec![0; scores.len() / width];
    for chain in bounds.windows(2) {
        let (start, end) = (chain[0] as usize, chain[1] as usize);
        search.forward(&scores[start * width..end * width], width, &blocks);
        search.trace_back(&blocks, &mut states[start..end]);
    }
    states
}

struct Block {
    state: usize,
    length: usize,
}

/// Each vector has an entry, or a row, for every prefix of one chain, from the empty one on.
#[derive(Default)]
struct Search {
    /// The sum of each state's scores.
    totals: Vec<i64>,
    /// The score of the best string.
    best: Vec<i64>,
    /// The block that ends that string; the first one wins a tie.
    last_block: Vec<usize>,
}

impl Search {
    fn forward(&mut self, scores: &[i32], width: usize, blocks: &[Block]) {
        let length = scores.len() / width;
        self.totals.resize((length + 1) * width, 0);
        self.best.resize(length + 1, 0);
        self.last_block.resize(length + 1, 0);
        let (totals, best) = (&mut self.totals[..], &mut self.best[..]);
        for (cell, &score) in scores.iter().enumerate() {
            totals[cell + width] = totals[cell] + i64::from(score);
        }
        for end in 1..=length {
            let (mut best_score, mut best_block) = (i64::MIN, 0);
            for (index, block) in blocks.iter().enumerate() {
                let Some(start) = end.checked_sub(block.length) else {
                    continue;
                };
                let gain = totals[end * width + block.state] - totals[start * width + block.state];
                if best[start] + gain > best_score {
                    (best_score, best_block) = (best[start] + gain, index);
                }
            }
            (best[end], self.last_block[end]) = (best_score, best_block);
        }
    }

    fn trace_back(&self, blocks: &[Block], states: &mut [u8]) {
        let mut end = states.len();
        while end > 0 {
            let block = &blocks[self.last_block[end]];
            states[end - block.length..end].fill(block.state as u8);
            end -= block.length;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_run_grows_or_goes() {
        let (sure, leaning, against) = ([0, -9], [0, -1], [-2, 0]);
        let grows = [against, sure, sure, [-3, 0]].concat();
        assert_eq!(best_segments(&grows, &[3, 1], &[0, 4]), [0, 0, 0, 1]);
        let goes = [against, leaning, against].concat();
        assert_eq!(best_segments(&goes, &[3, 1], &[0, 3]), [1, 1, 1]);
    }

    #[test]
    fn no_run_crosses_into_the_next_chain() {
        let scores = [[0, -9]; 5].concat();
        assert_eq!(best_segments(&scores, &[3, 1], &[0, 2, 5]), [1, 1, 0, 0, 0]);
    }
}

//! Matching residues and the three segment-overlap scores, in one pass over the segments.

use crate::Codes;

/// The low bits of a code: a state below `STATES`, or `STATES` for no label. The rest are flags.
const STATE_BITS: u8 = 15;
pub const STATES: usize = 8;

/// Residues, matching residues, the sums of SOV'94, SOV'99 and SOV_refine, and the N of SOV'99.
pub type Sums = [f64; 6];

#[derive(Default)]
pub struct Overlap {
    /// For each chain, over its states.
    pub chains: Vec<Sums>,
    /// For each state, over the chains.
    pub states: [Sums; STATES],
    /// For each state: the chains that have it, and the sum over them of each of its three scores.
    pub state_scores: [[f64; 4]; STATES],
    /// Every bit seen in the codes of the references, and of the predictions.
    pub flags: [u8; 2],
}

/// Scores pairs of equal length. A reference residue without a label cuts both strings.
pub fn overlap<Text: AsRef<[u8]>>(
    references: &[Text],
    predictions: &[Text],
    codes: &Codes,
    lambda: f64,
) -> Overlap {
    let mut result = Overlap::default();
    let (mut observed, mut predicted) = (Segments::default(), Segments::default());
    for (reference, prediction) in references.iter().zip(predictions) {
        result.flags[0] |= observed.read(reference.as_ref(), codes);
        result.flags[1] |= predicted.read(prediction.as_ref(), codes);
        for (state, &truth) in predicted.states.iter_mut().zip(&observed.states) {
            *state = if usize::from(truth) < STATES {
                *state
            } else {
                truth
            };
        }
        observed.split();
        predicted.split();
        result.add(&score_chain(&observed, &predicted, lambda));
    }
    result
}

impl Overlap {
    fn add(&mut self, by_state: &[Sums]) {
        let mut chain = Sums::default();
        for (state, sums) in by_state[..STATES]
            .iter()
            .enumerate()
            .filter(|(_, s)| s[0] > 0.0)
        {
            let scores = [1.0, sums[2] / sums[0], sums[3] / sums[5], sums[4] / sums[5]];
            add_to(&mut chain, sums);
            add_to(&mut self.states[state], sums);
            add_to(&mut self.state_scores[state], &scores);
        }
        self.chains.push(chain);
    }
}

fn add_to(totals: &mut [f64], values: &[f64]) {
    totals
        .iter_mut()
        .zip(values)
        .for_each(|(total, value)| *total += value);
}

/// A chain's states, and the position at which each run of them starts; then its length.
#[derive(Default)]
struct Segments {
    states: Vec<u8>,
    bounds: Vec<u32>,
}

impl Segments {
    fn read(&mut self, letters: &[u8], codes: &Codes) -> u8 {
        self.states.clear();
        self.states
            .extend(letters.iter().map(|&letter| codes[usize::from(letter)]));
        let flags = self.states.iter().fold(0, |flags, code| flags | code);
        self.states.iter_mut().for_each(|code| *code &= STATE_BITS);
        flags
    }

    fn split(&mut self) {
        self.bounds.resize(self.states.len() + 1, 0);
        let (mut count, mut last) = (0, u8::MAX);
        // Writes every position and keeps the starts: a branch here would be mispredicted.
        for (position, &state) in (0..).zip(&self.states) {
            self.bounds[count] = position;
            count += usize::from(state != last);
            last = state;
        }
        self.bounds[count] = self.states.len() as u32;
        self.bounds.truncate(count + 1);
    }

    fn state_at(&self, position: u32) -> usize {
        usize::from(self.states[position as usize] & STATE_BITS)
    }
}

fn score_chain(observed: &Segments, predicted: &Segments, lambda: f64) -> [Sums; 16] {
    let mut sums = [Sums::default(); 16];
    let mut squares = 0.0;
    for ends in observed.bounds.windows(2) {
        let (state, length) = (observed.state_at(ends[0]), f64::from(ends[1] - ends[0]));
        sums[state][0] += length;
        sums[state][5] += length;
        squares += if state < STATES { length * length } else { 0.0 };
    }
    let residues: f64 = sums[..STATES].iter().map(|state| state[0]).sum();
    let present = sums[..STATES].iter().filter(|state| state[0] > 0.0).count();
    let allowance = lambda * present as f64 * residues / squares;

    let (mut i, mut j, mut last_paired) = (0, 0, usize::MAX);
    while let (Some(&[start1, end1]), Some(&[start2, end2])) = (
        observed.bounds.get(i..i + 2),
        predicted.bounds.get(j..j + 2),
    ) {
        let state = observed.state_at(start1);
        if state == predicted.state_at(start2) {
            let minov = end1.min(end2) - start1.max(start2);
            let maxov = end1.max(end2) - start1.min(start2);
            let delta94 = (maxov - minov).min(minov).min((end1 - start1) / 2);
            let delta99 = delta94.min((end2 - start2) / 2);
            let [length, shared, rest] = [end1 - start1, minov, maxov - minov].map(f64::from);
            let weight = length / f64::from(maxov);
            let sums = &mut sums[state];
            sums[1] += shared;
            sums[2] += weight * f64::from(minov + delta94);
            sums[3] += weight * f64::from(minov + delta99);
            sums[4] += weight * (shared + rest.min(allowance * weight * shared));
            sums[5] += length * f64::from(last_paired == i);
            last_paired = i;
        }
        i += usize::from(end1 <= end2);
        j += usize::from(end2 <= end1);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sums(reference: &str, prediction: &str) -> Sums {
        let code = |byte| {
            "HEC"
                .bytes()
                .position(|state| usize::from(state) == byte)
                .unwrap_or(8)
        };
        let codes = std::array::from_fn(|byte| code(byte) as u8);
        overlap(&[reference], &[prediction], &codes, 1.0).chains[0]
    }

    #[test]
    fn published_example() {
        let [residues, _, sov94, sov99, refine, n] = sums("CHHHHHHHHHHC", "CHHHCHHHCHHC");
        assert!((sov94 / residues - 1.5).abs() < 1e-6);
        assert!((sov99 / n - 0.40625).abs() < 1e-6);
        assert!((refine / n - 0.371324).abs() < 1e-6);
    }

    #[test]
    fn an_unlabelled_residue_cuts_both_strings() {
        assert_eq!(sums("HH?HH", "HHHHH"), [4.0; 6]);
        assert_eq!(sums("", ""), [0.0; 6]);
    }
}

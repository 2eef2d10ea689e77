//! Matching residues and the three segment-overlap scores, in one pass over the segments.
//!
//! - SOV'94: Rost, Sander and Schneider (1994), J. Mol. Biol. 235, 13-26.
//! - SOV'99: Zemla, Venclovas, Fidelis and Rost (1999), Proteins 34, 220-223.
//! - SOV_refine: Liu and Wang (2018), Source Code Biol. Med. 13, 1.
//!
//! `minov`, `maxov` and `delta` are the papers' names: the length that two segments share, the
//! length that they span together, and the allowance for ends that differ.

use bytemuck::{Pod, Zeroable};

use crate::Codes;

/// The low bits of a code: a state below `STATES`, or `STATES` for no label. The rest are flags.
const STATE_BITS: u8 = 15;
pub const STATES: usize = 8;

/// The numerators and denominators of the scores, for one chain, one state, or one of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sums {
    /// Labelled residues: the denominator of Q and of SOV'94.
    pub residues: f64,
    pub matches: f64,
    pub sov94: f64,
    pub sov99: f64,
    pub sov_refine: f64,
    /// Zemla's N: the denominator of SOV'99 and of SOV_refine.
    pub normaliser: f64,
}

/// The number of chains that have a label, and the sum over them of each score, as a fraction.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ScoreTotals {
    pub chains: f64,
    pub q: f64,
    pub sov94: f64,
    pub sov99: f64,
    pub sov_refine: f64,
}

/// What is known of one observed state, over all chains.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StateTotals {
    pub sums: Sums,
    pub scores: ScoreTotals,
    /// Its row of the confusion matrix.
    pub predicted_as: [i64; STATES],
}

#[derive(Default)]
pub struct Overlap {
    pub chains: Vec<Sums>,
    pub states: [StateTotals; STATES],
    pub sums: Sums,
    pub scores: ScoreTotals,
    /// Every bit seen in the codes of the references.
    pub observed_flags: u8,
    pub predicted_flags: u8,
}

/// Scores pairs of strings; `None` unless each reference has a prediction of its own length.
pub fn overlap<Text: AsRef<[u8]>>(
    references: &[Text],
    predictions: &[Text],
    codes: &Codes,
    lambda: f64,
) -> Option<Overlap> {
    let same_length =
        |(first, second): (&Text, &Text)| first.as_ref().len() == second.as_ref().len();
    if references.len() != predictions.len() || !references.iter().zip(predictions).all(same_length)
    {
        return None;
    }
    let code = |&letter: &u8| codes[usize::from(letter)];
    Some(score_chains(
        references.len(),
        lambda,
        |chain, observed, predicted| {
            observed.extend(references[chain].as_ref().iter().map(code));
            predicted.extend(predictions[chain].as_ref().iter().map(code));
        },
    ))
}

/// Scores `count` chains. `read(chain, observed, predicted)` appends the codes of one, which must
/// be equally many. An observed residue without a label cuts the segments of both sides.
pub fn score_chains(
    count: usize,
    lambda: f64,
    mut read: impl FnMut(usize, &mut Vec<u8>, &mut Vec<u8>),
) -> Overlap {
    let mut result = Overlap::default();
    result.chains.reserve(count);
    let (mut observed, mut predicted) = (Segments::default(), Segments::default());
    let mut confusion = [[0; CODES]; CODES];
    for chain in 0..count {
        observed.states.clear();
        predicted.states.clear();
        read(chain, &mut observed.states, &mut predicted.states);
        result.observed_flags |= observed.take_flags();
        result.predicted_flags |= predicted.take_flags();
        for (state, &truth) in predicted.states.iter_mut().zip(&observed.states) {
            *state = if usize::from(truth) < STATES {
                *state
            } else {
                truth
            };
        }
        observed.split();
        predicted.split();
        result.add(&score_chain(&observed, &predicted, lambda, &mut confusion));
    }
    for (state, row) in result.states.iter_mut().zip(confusion) {
        state.predicted_as.copy_from_slice(&row[..STATES]);
    }
    result
}

/// Tables have a place for every value of `STATE_BITS`, which saves checking bounds.
const CODES: usize = STATE_BITS as usize + 1;

impl Overlap {
    fn add(&mut self, by_state: &[Sums]) {
        let mut chain = Sums::default();
        for (totals, sums) in self.states.iter_mut().zip(by_state) {
            if sums.residues > 0.0 {
                chain.add(sums);
                totals.sums.add(sums);
                totals.scores.add(sums);
            }
        }
        if chain.residues > 0.0 {
            self.sums.add(&chain);
            self.scores.add(&chain);
        }
        self.chains.push(chain);
    }
}

impl Sums {
    fn add(&mut self, other: &Sums) {
        self.residues += other.residues;
        self.matches += other.matches;
        self.sov94 += other.sov94;
        self.sov99 += other.sov99;
        self.sov_refine += other.sov_refine;
        self.normaliser += other.normaliser;
    }
}

impl ScoreTotals {
    fn add(&mut self, chain: &Sums) {
        self.chains += 1.0;
        self.q += chain.matches / chain.residues;
        self.sov94 += chain.sov94 / chain.residues;
        self.sov99 += chain.sov99 / chain.normaliser;
        self.sov_refine += chain.sov_refine / chain.normaliser;
    }
}

/// A chain's states, and the position at which each run of them starts; then its length.
#[derive(Default)]
struct Segments {
    states: Vec<u8>,
    bounds: Vec<u32>,
}

impl Segments {
    /// Leaves plain states, and returns every bit that their codes had.
    fn take_flags(&mut self) -> u8 {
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

/// The sums of each state in one chain. Its residues are added to `confusion`.
fn score_chain(
    observed: &Segments,
    predicted: &Segments,
    lambda: f64,
    confusion: &mut [[i64; CODES]; CODES],
) -> [Sums; CODES] {
    let mut sums = [Sums::default(); CODES];
    let mut squares = 0.0;
    for ends in observed.bounds.windows(2) {
        let (state, length) = (observed.state_at(ends[0]), f64::from(ends[1] - ends[0]));
        sums[state].residues += length;
        sums[state].normaliser += length;
        squares += if state < STATES { length * length } else { 0.0 };
    }
    let residues: f64 = sums[..STATES].iter().map(|state| state.residues).sum();
    let present = sums[..STATES]
        .iter()
        .filter(|state| state.residues > 0.0)
        .count();
    // Liu and Wang's delta(all), divided by the chain's length.
    let allowance = lambda * present as f64 * residues / squares;

    let (mut segment1, mut segment2, mut last_paired) = (0, 0, usize::MAX);
    while let (Some(&[start1, end1]), Some(&[start2, end2])) = (
        observed.bounds.get(segment1..segment1 + 2),
        predicted.bounds.get(segment2..segment2 + 2),
    ) {
        let (state, predicted_state) = (observed.state_at(start1), predicted.state_at(start2));
        let minov = end1.min(end2) - start1.max(start2);
        confusion[state][predicted_state] += i64::from(minov);
        if state == predicted_state {
            let maxov = end1.max(end2) - start1.min(start2);
            let delta94 = (maxov - minov).min(minov).min((end1 - start1) / 2);
            let delta99 = delta94.min((end2 - start2) / 2);
            let [length, shared, rest] = [end1 - start1, minov, maxov - minov].map(f64::from);
            let weight = length / f64::from(maxov);
            let sums = &mut sums[state];
            sums.matches += shared;
            sums.sov94 += weight * f64::from(minov + delta94);
            sums.sov99 += weight * f64::from(minov + delta99);
            sums.sov_refine += weight * (shared + rest.min(allowance * weight * shared));
            // An observed segment counts once more for each partner after its first.
            sums.normaliser += length * f64::from(last_paired == segment1);
            last_paired = segment1;
        }
        segment1 += usize::from(end1 <= end2);
        segment2 += usize::from(end2 <= end1);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scored(reference: &str, prediction: &str) -> Option<Overlap> {
        let code = |byte| "HEC".bytes().position(|state| usize::from(state) == byte);
        let codes = std::array::from_fn(|byte| code(byte).unwrap_or(STATES) as u8);
        overlap(&[reference], &[prediction], &codes, 1.0)
    }

    #[test]
    fn published_example() {
        let result = scored("CHHHHHHHHHHC", "CHHHCHHHCHHC").unwrap();
        assert!((result.scores.sov94 - 1.5).abs() < 1e-6);
        assert!((result.scores.sov99 - 0.40625).abs() < 1e-6);
        assert!((result.scores.sov_refine - 0.371324).abs() < 1e-6);
        assert_eq!(result.states[0].predicted_as[..3], [8, 0, 2]);
    }

    #[test]
    fn an_unlabelled_residue_cuts_both_strings() {
        let sums = scored("HH?HH", "HHHHH").unwrap().sums;
        assert_eq!([sums.residues, sums.sov99, sums.normaliser], [4.0; 3]);
        assert_eq!(scored("", "").unwrap().chains, [Sums::default()]);
    }

    #[test]
    fn strings_of_different_lengths_are_not_scored() {
        assert!(scored("HH", "H").is_none());
    }
}

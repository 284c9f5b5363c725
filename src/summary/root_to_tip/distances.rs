//! Distances between sequences, in substitutions per site.

use rayon::prelude::*;

use crate::data::patterns::Patterns;

/// Saturated pairs have no finite distance. This floor on a logarithm's argument gives them a long one.
const SATURATED: f64 = 0.01;

/// Sixty-four letters. With A, C, G and T as 0 to 3, a transversion changes the low bit and a transition does not.
#[derive(Clone, Copy, Default)]
struct Word {
    known: u64,
    low: u64,
    high: u64,
}

/// The distances among some taxa: row `i` has those to the taxa before `i`.
pub(super) fn between(partitions: &[&Patterns], taxa: &[usize]) -> Vec<Vec<f64>> {
    // A pattern stands once for each bit of its weight, so that all letters of a word have the same weight.
    let (mut weights, mut packed) = (Vec::new(), vec![Vec::new(); taxa.len()]);
    for (patterns, bit) in partitions.iter().flat_map(|patterns| (0..u64::BITS).map(move |bit| (patterns, 1 << bit))) {
        let columns: Vec<_> = (0..patterns.weights().len()).filter(|&at| patterns.weights()[at] & bit != 0).collect();
        weights.extend(columns.chunks(64).map(|_| bit));
        for (words, &taxon) in packed.iter_mut().zip(taxa) {
            let row = &patterns.rows()[taxon];
            words.extend(columns.chunks(64).map(|columns| pack(columns.iter().map(|&column| row[column]))));
        }
    }
    let row = |at: usize| packed[..at].iter().map(|other| kimura(&packed[at], other, &weights)).collect();
    fill_gaps((0..taxa.len()).into_par_iter().map(row).collect())
}

fn pack(letters: impl Iterator<Item = u8>) -> Word {
    let mut word = Word::default();
    for (place, set) in letters.enumerate().filter(|(_, set)| set.is_power_of_two()) {
        let state = u64::from(set.trailing_zeros());
        word.known |= 1 << place;
        word.low |= (state & 1) << place;
        word.high |= (state >> 1) << place;
    }
    word
}

/// Kimura (1980), Journal of Molecular Evolution 16:111, over the sites that both have. With none, it is NaN.
fn kimura(one: &[Word], other: &[Word], weights: &[u64]) -> f64 {
    let mut counts = [0; 3];
    for ((a, b), weight) in one.iter().zip(other).zip(weights) {
        let (known, low) = (a.known & b.known, a.low ^ b.low);
        for (count, sites) in counts.iter_mut().zip([known, known & !low & (a.high ^ b.high), known & low]) {
            *count += weight * u64::from(sites.count_ones());
        }
    }
    let [_, transitions, transversions] = counts.map(|count| count as f64 / counts[0] as f64);
    let log = |share: f64| (1.0 - share).clamp(SATURATED, 1.0).ln();
    -0.5 * log(2.0 * transitions + transversions) - 0.25 * log(2.0 * transversions)
}

/// Gives a pair without common sites the shortest way through a third sequence, or else the mean distance.
fn fill_gaps(known: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    if !known.iter().flatten().any(|distance| distance.is_nan()) {
        return known;
    }
    let measured = || known.iter().flatten().filter(|distance| !distance.is_nan());
    let mean = measured().sum::<f64>() / measured().count().max(1) as f64;
    let whole = |a: usize| (0..known.len()).map(|b| if a == b { 0.0 } else { known[a.max(b)][a.min(b)] }).collect();
    let square: Vec<Vec<f64>> = (0..known.len()).map(whole).collect();
    let distance = |a: usize, b: usize| {
        let detours = square[a].iter().zip(&square[b]).map(|(first, second)| first + second);
        let shortest = if square[a][b].is_nan() { detours.fold(f64::NAN, f64::min) } else { square[a][b] };
        if shortest.is_nan() { mean } else { shortest }
    };
    (0..known.len()).into_par_iter().map(|a| (0..a).map(|b| distance(a, b)).collect()).collect()
}

//! Rank-normalised split R-hat with folding (Vehtari et al. 2021, Bayesian Analysis 16:667, section 4).

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::statistics::{Data, Median, Statistics};

/// The R-hat of finite samples from chains of the given lengths, one after another.
pub(super) fn r_hat(pooled: &[f64], lengths: &[usize]) -> Option<f64> {
    let (mut rest, mut halves) = (pooled, Vec::new());
    for &length in lengths {
        let chain = rest.split_off(..length).filter(|_| length >= 4)?;
        halves.extend([&chain[..length / 2], &chain[length - length / 2..]]);
    }
    let samples = halves.concat();
    let median = Data::new(samples.clone()).median();
    let folded = samples.iter().map(|value| (value - median).abs()).collect();
    let ratios = [samples, folded].into_iter().filter_map(|series| spread_ratio(&normal_scores(&series), &halves));
    ratios.reduce(f64::max)
}

/// The ratio of the spread over all halves to the spread within them, unless there is no spread.
fn spread_ratio(mut scores: &[f64], halves: &[&[f64]]) -> Option<f64> {
    if scores.iter().all(|&score| score == scores[0]) {
        return None;
    }
    let parts: Vec<&[f64]> = halves.iter().map(|half| scores.split_off(..half.len())).collect::<Option<_>>()?;
    let within = parts.iter().map(|&part| part.variance()).mean();
    // This is the paper's (N - 1) / N W + B / N, in a form that lets chains differ in length.
    let overall =
        parts.iter().map(|&part| part.population_variance()).mean() + parts.iter().map(|&part| part.mean()).variance();
    Some((overall / within).sqrt())
}

/// The normal quantile of each sample's rank. Ties share their mean rank, and NaNs tie above all numbers.
pub(super) fn normal_scores(samples: &[f64]) -> Vec<f64> {
    // Adding zero makes -0 into 0.
    let canonical = samples.iter().map(|&value| if value.is_nan() { f64::NAN.abs() } else { value + 0.0 });
    let mut sorted: Vec<(f64, usize)> = canonical.zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut scores, mut below) = (vec![0.0; samples.len()], 0);
    for ties in sorted.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()) {
        let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
        let score = Normal::standard().inverse_cdf((rank - 0.375) / (samples.len() as f64 + 0.25));
        ties.iter().for_each(|&(_, place)| scores[place] = score);
        below += ties.len();
    }
    scores
}

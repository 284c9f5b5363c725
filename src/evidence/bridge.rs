//! The ratio of two neighbouring distributions' masses from samples of both: Bennett (1976), J. Comput. Phys. 22:245.

use super::Estimate;

/// The logarithm of the upper mass over the lower, and what each sample adds to its error.
pub(super) struct Bridge {
    pub log_ratio: f64,
    /// For the lower and the upper samples. The error of the log ratio is that of the sum of the two series' means.
    pub influences: [Vec<f64>; 2],
}

impl Bridge {
    /// From the lower and the upper samples' log ratios of densities, over the `width` between them. These may be infinite.
    pub fn new([lower, upper]: [&[f64]; 2], width: f64) -> Self {
        let chance = |log_odds: f64| 1.0 / (1.0 + (-log_odds).exp());
        let chances = |shift: f64| {
            let up = lower.iter().map(|delta| chance(width * delta - shift)).collect::<Vec<_>>();
            [up, upper.iter().map(|delta| chance(shift - width * delta)).collect()]
        };
        let mean = |series: &Vec<f64>| series.iter().sum::<f64>() / series.len() as f64;
        let middles = [lower, upper].map(|deltas| width * median(deltas));
        let (mut low, mut high) = (middles[0].min(middles[1]) - 30.0, middles[0].max(middles[1]) + 30.0);
        // Any shift gives a consistent estimate, and the one at which the two means are equal gives the best.
        for _ in 0..64 {
            let middle = 0.5 * (low + high);
            let [up, down] = chances(middle).each_ref().map(mean);
            *(if up > down { &mut low } else { &mut high }) = middle;
            if high - low < 0.01 {
                break;
            }
        }
        let mut influences = chances(low);
        let [up, down] = influences.each_ref().map(mean);
        for (series, scale) in influences.iter_mut().zip([up, -down]) {
            series.iter_mut().for_each(|chance| *chance /= scale);
        }
        Self { log_ratio: low + (up / down).ln(), influences }
    }
}

/// The sum of the bridges along a ladder, and each rung's part of its standard error.
pub(super) fn join(bridges: impl IntoIterator<Item = Bridge>) -> (Estimate, Vec<f64>) {
    let (mut value, mut rungs) = (0.0, Vec::<Vec<f64>>::new());
    for Bridge { log_ratio, influences: [mut lower, upper] } in bridges {
        value += log_ratio;
        // A rung's two bridges share its samples.
        lower.iter_mut().zip(rungs.pop().unwrap_or_default()).for_each(|(sum, influence)| *sum += influence);
        rungs.extend([lower, upper]);
    }
    let error = |series: &Vec<f64>| match series.iter().all(|influence| influence.is_finite()) {
        true => Estimate::mean(series).error,
        false => f64::INFINITY,
    };
    let errors: Vec<_> = rungs.iter().map(error).collect();
    (Estimate { value, error: errors.iter().copied().fold(0.0, f64::hypot) }, errors)
}

/// The median of the finite values, or zero.
pub(super) fn median(values: &[f64]) -> f64 {
    let mut finite: Vec<_> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let middle = finite.len() / 2;
    if finite.is_empty() { 0.0 } else { *finite.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::support::rng;

    #[test]
    fn finds_the_mass_of_a_tilted_and_truncated_normal() {
        // The upper density is the standard normal times exp(2x), for x below 2: half of exp(2).
        let rng = &mut rng(1);
        let mut normals = std::iter::repeat_with(|| rng.sample::<f64, _>(StandardNormal));
        let lower: Vec<_> =
            normals.by_ref().take(20_000).map(|x| if x < 2.0 { x } else { f64::NEG_INFINITY }).collect();
        let upper: Vec<_> = normals.take(5000).map(|x| 2.0 - x.abs()).collect();
        let Estimate { value, error } = join([Bridge::new([&lower, &upper], 2.0)]).0;
        assert!((value - 2.0 - 0.5f64.ln()).abs() < 4.0 * error && error < 0.02, "{value}");
    }
}

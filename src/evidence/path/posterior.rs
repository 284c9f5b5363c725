//! Estimators that need only the log likelihoods of a posterior sample.

use rand::RngExt;

use crate::{
    evidence::Estimate,
    sampler::Rng,
    summary::ess::{Mixing, mean_and_deviation},
};

/// The share of imaginary draws from the prior in the smoothed harmonic mean, as in BEAST.
const PRIOR_SHARE: f64 = 0.01;

/// A summary of log likelihoods by which models are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PosteriorEstimator {
    /// The harmonic mean: Newton and Raftery (1994), Journal of the Royal Statistical Society B 56:3.
    Harmonic,
    /// Their estimator p4, which mixes in imaginary draws from the prior.
    Smoothed,
    /// Akaike's criterion from the mean and variance: Raftery and others (2007), Bayesian Statistics 8:1.
    Aicm,
}

impl PosteriorEstimator {
    /// The value for two samples or more. Its error is from a circular block bootstrap, if there are replicates.
    pub fn estimate(self, sample: &[f64], replicates: usize, rng: &mut Rng) -> Estimate {
        let count = sample.len();
        // Blocks that span a few correlation times keep the chain's dependence.
        let correlation_time = Mixing::of(sample).map_or(1.0, |mixing| count as f64 / mixing.ess);
        let block = ((4.0 * correlation_time - 3.0).round() as usize).min(count / 4).max(1);
        let mut replicate = |_| {
            let starts = std::iter::repeat_with(|| rng.random_range(0..count));
            let places = starts.flat_map(|start| start..start + block).take(count);
            self.value(&places.map(|place| sample[place % count]).collect::<Vec<_>>())
        };
        let values: Vec<f64> = (0..replicates).map(&mut replicate).collect();
        Estimate { value: self.value(sample), error: if replicates > 1 { variance(&values).sqrt() } else { 0.0 } }
    }

    fn value(self, sample: &[f64]) -> f64 {
        let mean = |of: &dyn Fn(f64) -> f64| sample.iter().map(|&value| of(value)).sum::<f64>() / sample.len() as f64;
        let mut low = sample.iter().copied().fold(f64::INFINITY, f64::min);
        match self {
            Self::Harmonic => low - mean(&|value| (low - value).exp()).ln(),
            Self::Aicm => 2.0 * (variance(sample) - mean(&|value| value)),
            Self::Smoothed => {
                // At the fixed point the mean importance weight is one, and it rises with the guess.
                let mut high = sample.iter().copied().fold(low, f64::max);
                while high - low > 1e-5 + 1e-14 * low.abs() {
                    let guess = 0.5 * low + 0.5 * high;
                    let weight = mean(&|value| (PRIOR_SHARE + (1.0 - PRIOR_SHARE) * (value - guess).exp()).recip());
                    *(if weight > 1.0 { &mut high } else { &mut low }) = guess;
                }
                0.5 * low + 0.5 * high
            }
        }
    }
}

fn variance(values: &[f64]) -> f64 {
    mean_and_deviation(values).1.powi(2) * values.len() as f64 / (values.len() - 1) as f64
}

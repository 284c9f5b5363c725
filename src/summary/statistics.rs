//! The statistics that Tracer and LogAnalyser give for a column.

use serde::Serialize;

use super::column::is_constant;
use super::ess::{autocovariances, mean_and_deviation};

/// Tracer ignores correlations at this lag and beyond.
const LAG_LIMIT: usize = 2000;

/// A column's samples as Tracer summarises them. What the samples do not determine is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Statistics {
    /// The mean.
    pub mean: f64,
    /// The Monte Carlo error of the mean.
    pub standard_error: f64,
    /// The sample standard deviation.
    pub deviation: f64,
    /// The middle sample, or the lower of the middle two.
    pub median: f64,
    /// The shortest interval that holds 95% of the samples.
    pub hpd: [f64; 2],
    /// The shortest that holds half of them.
    pub half_hpd: [f64; 2],
    /// The effective sample size, if the samples are finite and vary by more than rounding.
    pub ess: Option<f64>,
}

impl Statistics {
    /// Summarises samples in the order they were drawn, leaving out NaNs.
    pub fn of(samples: &[f64]) -> Self {
        let numbers: Vec<f64> = samples.iter().copied().filter(|value| !value.is_nan()).collect();
        let mut sorted = numbers.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let median = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(f64::NAN);
        let [hpd, half_hpd] = [0.95, 0.5].map(|mass| shortest_interval(&sorted, mass));
        let count = numbers.len() as f64;
        let rough =
            |mean, spread| Self { mean, standard_error: spread, deviation: spread, median, hpd, half_hpd, ess: None };
        if numbers.len() < 2 || numbers.iter().any(|value| value.is_infinite()) {
            return rough(numbers.iter().sum::<f64>() / count, f64::NAN);
        }
        if is_constant(&numbers) {
            return rough(median, 0.0);
        }
        let ((mean, spread), ess) = (mean_and_deviation(&numbers), tracer_ess(&numbers));
        let deviation = spread * (count / (count - 1.0)).sqrt();
        Self { mean, standard_error: spread / ess.sqrt(), deviation, median, hpd, half_hpd, ess: Some(ess) }
    }
}

/// The first of the shortest intervals that hold the share `mass` of sorted samples, or NaNs if there are none.
pub fn shortest_interval(sorted: &[f64], mass: f64) -> [f64; 2] {
    let held = ((mass * sorted.len() as f64).round() as usize).max(1);
    let width = |[low, high]: &[f64; 2]| if low == high { 0.0 } else { high - low };
    let intervals = sorted.windows(held).map(|window| [window[0], window[held - 1]]);
    intervals.min_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or([f64::NAN; 2])
}

/// Tracer's ESS of finite samples that vary: it sums lags 1 and 2, 3 and 4, and so on while the pairs are positive.
pub(super) fn tracer_ess(samples: &[f64]) -> f64 {
    let length = samples.len();
    let sums = autocovariances(samples);
    let covariance = |lag: usize| sums[lag] / (length - lag) as f64;
    let pairs = (2..LAG_LIMIT.min(length - 1)).step_by(2).map(|lag| covariance(lag - 1) + covariance(lag));
    length as f64 / (1.0 + 2.0 * pairs.take_while(|&pair| pair > 0.0).sum::<f64>() / covariance(0))
}

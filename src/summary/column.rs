//! The summary of one column of a trace.

use serde::{Deserialize, Serialize};

use super::Category;
use super::ess::{Mixing, mean_and_deviation};

/// A column that varies by less than this share of its size varies only by rounding.
const RELATIVE_ROUNDING: f64 = 1e-9;
/// Values below this are the rounding errors of a zero, such as a strict clock's variation in rate.
pub(super) const ROUNDED_ZERO: f64 = 1e-13;
/// The share of each tail that the spread leaves out.
const TRIMMED_TAIL: f64 = 0.025;

/// A named column's samples, summarised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its label in the trace.
    pub name: String,
    /// What it held.
    pub values: Values,
}

/// What a column held after the burn-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Values {
    /// Always the same number.
    Constant(f64),
    /// Finite numbers that vary.
    Varying(Distribution),
    /// Short text. Values rarer than [`RAREST_KEPT`](super::clades::RAREST_KEPT) are left out.
    Text(Vec<Category>),
    /// Long text, or at least one NaN or infinity.
    NotFinite,
}

/// The location and spread of a column that varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// The mean.
    pub mean: Estimate,
    /// The mean distance from the median, over the central 95% of samples, if those vary.
    ///
    /// The error of a standard deviation depends on the fourth moment, which a run seldom determines.
    pub spread: Option<Estimate>,
    /// The median, which is one of the samples.
    pub median: f64,
    /// How often the column is away from its median. This is low for an indicator of a rare event.
    pub off_median: Frequency,
}

/// A statistic whose Monte Carlo error is `deviation / sqrt(mixing.ess)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The statistic.
    pub value: f64,
    /// The standard deviation of one sample's contribution to it.
    pub deviation: f64,
    /// How well those contributions mix.
    pub mixing: Mixing,
}

/// How often something holds in a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frequency {
    /// The share of samples in which it holds.
    pub share: f64,
    /// The effective sample size, unless it holds always or never.
    pub ess: Option<f64>,
}

impl Column {
    /// Summarises a column's samples, of which there must be at least one.
    pub fn new(name: impl Into<String>, samples: &[f64]) -> Self {
        Self { name: name.into(), values: Values::of(samples) }
    }
}

/// Whether a series holds one number, but for rounding. NaN is no number.
pub(super) fn is_constant(samples: &[f64]) -> bool {
    let Some(&first) = samples.first() else { return false };
    let tolerance = if first.is_finite() { ROUNDED_ZERO.max(RELATIVE_ROUNDING * first.abs()) } else { 0.0 };
    samples.iter().all(|&value| value == first || (value - first).abs() <= tolerance)
}

impl Values {
    fn of(samples: &[f64]) -> Self {
        if !samples.iter().all(|value| value.is_finite()) {
            return Self::NotFinite;
        }
        let mut sorted = samples.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2];
        let varies = !is_constant(samples);
        match Estimate::mean(samples) {
            Some(mean) if varies => {
                let off_median: Vec<f64> = samples.iter().map(|&value| f64::from(value != median)).collect();
                let (spread, off_median) = (Estimate::spread(samples, &sorted), Frequency::of(&off_median));
                Self::Varying(Distribution { mean, spread, median, off_median })
            }
            _ => Self::Constant(median),
        }
    }
}

impl Estimate {
    fn mean(samples: &[f64]) -> Option<Self> {
        let (value, deviation) = mean_and_deviation(samples);
        Some(Self { value, deviation, mixing: Mixing::of(samples)? })
    }

    fn spread(samples: &[f64], sorted: &[f64]) -> Option<Self> {
        let trimmed = (sorted.len() as f64 * TRIMMED_TAIL) as usize;
        let central = &sorted[trimmed..sorted.len() - trimmed];
        let (low, median, high) = (central[0], sorted[sorted.len() / 2], central[central.len() - 1]);
        let count = central.len() as f64;
        let value = central.iter().map(|value| (value - median).abs() / count).sum();
        // A trimmed mean varies as the mean of the clamped samples does, divided by the share that is kept.
        let kept = count / sorted.len() as f64;
        let influence: Vec<f64> = samples.iter().map(|value| (value.clamp(low, high) - median).abs() / kept).collect();
        Some(Self { value, ..Self::mean(&influence)? })
    }
}

impl Frequency {
    /// Summarises a series of zeros and ones.
    pub fn of(indicators: &[f64]) -> Self {
        let share = indicators.iter().sum::<f64>() / indicators.len() as f64;
        Self { share, ess: Mixing::of(indicators).map(|mixing| mixing.ess) }
    }
}

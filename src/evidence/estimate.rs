//! Numbers with a Monte Carlo error.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::summary::ess::{Mixing, mean_and_deviation};

/// A value and its standard error. Sums and differences take their parts to be independent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The value.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
}

impl Estimate {
    /// A value without error.
    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// The mean of a chain's finite values, allowing for their autocorrelation.
    pub fn mean(series: &[f64]) -> Self {
        let (value, deviation) = mean_and_deviation(series);
        Self { value, error: Mixing::of(series).map_or(0.0, |mixing| deviation / mixing.ess.sqrt()) }
    }
}

/// The logarithm of the mean of a chain's weights, from their logarithms. The error is by the delta method.
pub fn log_mean_exp(log_weights: &[f64]) -> Estimate {
    let largest = log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if !largest.is_finite() {
        return Estimate { value: largest, error: f64::INFINITY };
    }
    let mean = Estimate::mean(&log_weights.iter().map(|weight| (weight - largest).exp()).collect::<Vec<_>>());
    Estimate { value: largest + mean.value.ln(), error: mean.error / mean.value }
}

/// The number of equal weights that some unequal ones are worth: Kish (1965), Survey Sampling. Zeros are worth none.
pub(super) fn effective_size(weights: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) =
        weights.fold((0.0, f64::MIN_POSITIVE), |(sum, squares), weight| (sum + weight, squares + weight * weight));
    sum * sum / squares
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, error: self.error.hypot(other.error) }
    }
}

impl Sub for Estimate {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, error: self.error.hypot(other.error) }
    }
}

impl Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let places = out.precision().unwrap_or(2);
        write!(out, "{:.places$} +/- {:.places$}", self.value, self.error)
    }
}

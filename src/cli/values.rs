//! Parsers for the numbers that several commands' flags take.

use std::ops::RangeBounds;

fn within(text: &str, range: impl RangeBounds<f64>) -> Option<f64> {
    text.parse().ok().filter(|value| range.contains(value))
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    within(text, f64::MIN_POSITIVE..=f64::MAX).ok_or("expected a number above zero")
}

pub fn probability(text: &str) -> Result<f64, &'static str> {
    within(text, 0.0..=1.0).ok_or("expected a number from 0 to 1")
}

/// A probability that is neither zero nor one.
pub fn chance(text: &str) -> Result<f64, &'static str> {
    within(text, f64::MIN_POSITIVE..1.0).ok_or("expected a number between 0 and 1")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    within(text, 0.0..1.0).ok_or("expected a share from 0 to below 1, such as 0.1")
}

pub fn ess(text: &str) -> Result<f64, &'static str> {
    within(text, 1.0..=1e7).ok_or("it must lie between 1 and 10,000,000")
}

//! The powers at which a path stops.

use statrs::distribution::{Beta, ContinuousCDF};

/// A rule for placing the steps of a path. Its shapes are positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    /// Even steps.
    Linear,
    /// Each power is half of the one before.
    Geometric,
    /// One minus the quantiles of a beta distribution. As in BEAST, the last two powers are both zero.
    Beta(f64, f64),
    /// The quantiles of Beta(alpha, 1): Xie and others (2011), Systematic Biology 60:150.
    BetaQuantile(f64),
    /// A logistic curve of this steepness, which is dense at both ends.
    Sigmoid(f64),
}

impl Scheme {
    /// The `steps + 1` powers, from one down to zero.
    pub fn powers(self, steps: usize) -> Vec<f64> {
        let inner = |step: usize| {
            let left = (steps - step) as f64 / steps as f64;
            match self {
                Self::Linear => 1.0 - step as f64 / steps as f64,
                Self::Geometric => 0.5f64.powf(step as f64),
                Self::Beta(..) if step + 1 == steps => 0.0,
                Self::Beta(alpha, beta) => {
                    let distribution = Beta::new(alpha, beta).expect("the shapes are positive");
                    1.0 - distribution.inverse_cdf(step as f64 / (steps - 1) as f64)
                }
                Self::BetaQuantile(alpha) => left.powf(alpha.recip()),
                Self::Sigmoid(alpha) => (1.0 + (-2.0 * alpha * (left - 0.5)).exp()).recip(),
            }
        };
        [1.0].into_iter().chain((1..steps).map(inner)).chain([0.0]).collect()
    }
}

//! The distribution of an uncorrelated clock's rates.

use crate::model::distribution::{GammaForm, LogNormal, LogNormalForm};
use crate::model::gamma::{log_quantile, normal_score};
use crate::model::state::{Slot, State};

/// A family of rates, with its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateLaw {
    /// Lognormal.
    LogNormal(LogNormal),
    /// Gamma, with its shape and its second argument. The exponential has the shape one.
    Gamma(Slot, Slot, GammaForm),
}

impl From<LogNormal> for RateLaw {
    fn from(distribution: LogNormal) -> Self {
        Self::LogNormal(distribution)
    }
}

/// A quantile of the gamma distribution with scale one.
pub(super) fn unit_gamma_quantile(shape: f64, probability: f64) -> f64 {
    if shape == 1.0 || probability == 1.0 { -(-probability).ln_1p() } else { log_quantile(shape, probability).exp() }
}

impl RateLaw {
    /// The argument that sets the size of the rates, and the one that sets their spread.
    #[inline]
    pub fn slots(&self) -> [Slot; 2] {
        match *self {
            Self::LogNormal(LogNormal { location, spread, .. }) => [location, spread],
            Self::Gamma(shape, size, _) => [size, shape],
        }
    }

    /// The mean and the standard deviation of the logarithm, for the lognormal with the same mean and variance.
    pub fn mu_sigma(&self, state: &State) -> (f64, f64) {
        self.mu_sigma_of(|slot| state[slot])
    }

    /// The same, at any values of the slots.
    pub fn mu_sigma_of(&self, value: impl Fn(Slot) -> f64) -> (f64, f64) {
        match *self {
            Self::LogNormal(distribution) => distribution.mu_sigma_of(value),
            Self::Gamma(shape, size, form) => {
                let (shape, variance) = (value(shape), value(shape).recip().ln_1p());
                ((shape * form.scale(shape, value(size))).ln() - 0.5 * variance, variance.sqrt())
            }
        }
    }

    /// The quantile function.
    pub(super) fn quantiles(self, state: &State) -> impl Fn(f64) -> f64 {
        let (first, second) = match self {
            Self::LogNormal(distribution) => distribution.mu_sigma(state),
            Self::Gamma(shape, size, form) => (state[shape], form.scale(state[shape], state[size])),
        };
        move |probability| match self {
            Self::LogNormal(_) => (first + second * normal_score(probability)).exp(),
            Self::Gamma(..) => unit_gamma_quantile(first, probability) * second,
        }
    }

    /// The slots that have a unit of time, each with its power.
    pub(super) fn time_powers(&self) -> Vec<(Slot, f64)> {
        let (count, power) = match *self {
            Self::LogNormal(LogNormal { form: LogNormalForm::MeanStdev, .. }) => (2, -1.0),
            Self::LogNormal(LogNormal { form: LogNormalForm::MuSigma | LogNormalForm::MuPrecision, .. }) => (0, 0.0),
            Self::Gamma(.., GammaForm::Rate) => (1, 1.0),
            _ => (1, -1.0),
        };
        self.slots().into_iter().take(count).map(|slot| (slot, power)).collect()
    }
}

//! Distributions of one number, whose arguments are slots so that they can be sampled too.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::beta::{checked_beta_reg, checked_ln_beta};
use statrs::function::erf::erfc;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur, ln_gamma};

use super::state::{Slot, State};
use crate::likelihood::math::log_power;

/// What a lognormal distribution's two arguments mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogNormalForm {
    /// The mean and the standard deviation of the logarithm.
    MuSigma,
    /// The mean and the precision of the logarithm.
    MuPrecision,
    /// The mean of the number, and the standard deviation of its logarithm.
    MeanSigma,
    /// The mean and the standard deviation of the number.
    MeanStdev,
}

/// A lognormal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal {
    /// The first argument.
    pub location: Slot,
    /// The second argument.
    pub spread: Slot,
    /// What they mean.
    pub form: LogNormalForm,
}

impl LogNormal {
    /// The mean and the standard deviation of the logarithm.
    pub fn mu_sigma(&self, state: &State) -> (f64, f64) {
        self.mu_sigma_of(|slot| state[slot])
    }

    /// The same, at any values of the slots.
    pub fn mu_sigma_of(&self, value: impl Fn(Slot) -> f64) -> (f64, f64) {
        let (location, spread) = (value(self.location), value(self.spread));
        let around_mean = |sigma: f64| (location.ln() - 0.5 * sigma * sigma, sigma);
        match self.form {
            LogNormalForm::MuSigma => (location, spread),
            LogNormalForm::MuPrecision => (location, spread.sqrt().recip()),
            LogNormalForm::MeanSigma => around_mean(spread),
            LogNormalForm::MeanStdev => around_mean((spread / location).powi(2).ln_1p().sqrt()),
        }
    }
}

/// What a gamma distribution's second argument means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GammaForm {
    /// Its scale.
    Scale,
    /// One over its scale.
    Rate,
    /// Its mean.
    Mean,
}

impl GammaForm {
    /// The scale, from the two arguments.
    pub fn scale(self, shape: f64, size: f64) -> f64 {
        match self {
            Self::Scale => size,
            Self::Rate => size.recip(),
            Self::Mean => size / shape,
        }
    }
}

/// A kind of distribution, with its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Between two constants. With an infinite one it is improper, and its density is one.
    Uniform(f64, f64),
    /// Mean and standard deviation.
    Normal(Slot, Slot),
    /// Lognormal.
    LogNormal(LogNormal),
    /// Mean.
    Exponential(Slot),
    /// Shape and scale.
    Gamma(Slot, Slot),
    /// Shape, and a rate or a mean.
    GammaIn(Slot, Slot, GammaForm),
    /// Shape and scale.
    InverseGamma(Slot, Slot),
    /// Mean and scale.
    Laplace(Slot, Slot),
    /// The two shapes.
    Beta(Slot, Slot),
    /// Mean. Between whole numbers, the gamma function stands for the factorial.
    Poisson(Slot),
    /// The improper density 1/x.
    OneOnX,
}

/// The standard normal distribution function.
pub(crate) fn normal_below(score: f64) -> f64 {
    0.5 * erfc(-score / SQRT_2)
}

fn log_normal_density(x: f64, mean: f64, stdev: f64) -> f64 {
    -0.5 * (((x - mean) / stdev).powi(2) + TAU.ln()) - stdev.ln()
}

fn log_gamma_density(x: f64, shape: f64, scale: f64) -> f64 {
    log_power(x, shape - 1.0) - x / scale - shape * scale.ln() - ln_gamma(shape)
}

/// The mass between two points under the gamma distribution with scale one, from the tail in which no digits cancel.
fn gamma_mass(shape: f64, lower: f64, upper: f64) -> f64 {
    let below = |x: f64| match x {
        0.0 => 0.0,
        f64::INFINITY => 1.0,
        _ => checked_gamma_lr(shape, x).unwrap_or(f64::NAN),
    };
    let above = |x: f64| if x == f64::INFINITY { 0.0 } else { checked_gamma_ur(shape, x).unwrap_or(f64::NAN) };
    if lower > shape + 1.0 { above(lower) - above(upper) } else { below(upper) - below(lower) }
}

impl Family {
    fn support(&self) -> (f64, f64) {
        match *self {
            Self::Uniform(lower, upper) => (lower, upper),
            Self::Normal(..) | Self::Laplace(..) => (f64::NEG_INFINITY, f64::INFINITY),
            Self::Beta(..) => (0.0, 1.0),
            _ => (0.0, f64::INFINITY),
        }
    }

    fn log_density(&self, state: &State, x: f64) -> f64 {
        match *self {
            Self::Uniform(lower, upper) if (upper - lower).is_infinite() => 0.0,
            Self::Uniform(lower, upper) => -(upper - lower).ln(),
            Self::Normal(mean, stdev) => log_normal_density(x, state[mean], state[stdev]),
            Self::LogNormal(arguments) => {
                let ((mu, sigma), log) = (arguments.mu_sigma(state), x.ln());
                log_normal_density(log, mu, sigma) - log
            }
            Self::Exponential(mean) => -x / state[mean] - state[mean].ln(),
            Self::Gamma(shape, scale) => log_gamma_density(x, state[shape], state[scale]),
            Self::GammaIn(shape, size, form) => {
                log_gamma_density(x, state[shape], form.scale(state[shape], state[size]))
            }
            Self::InverseGamma(shape, scale) => {
                let (shape, scale) = (state[shape], state[scale]);
                shape * scale.ln() - (shape + 1.0) * x.ln() - scale / x - ln_gamma(shape)
            }
            Self::Laplace(mean, scale) => -(x - state[mean]).abs() / state[scale] - (2.0 * state[scale]).ln(),
            Self::Beta(first, second) => {
                let (first, second) = (state[first], state[second]);
                let mass = checked_ln_beta(first, second).unwrap_or(f64::NAN);
                log_power(x, first - 1.0) + log_power(1.0 - x, second - 1.0) - mass
            }
            Self::Poisson(mean) => log_power(state[mean], x) - state[mean] - ln_gamma(x + 1.0),
            Self::OneOnX => -x.ln(),
        }
    }

    /// The mass between two points of the support.
    fn mass(&self, state: &State, lower: f64, upper: f64) -> f64 {
        // A symmetric distribution's upper tail is read from the lower, where no digits cancel.
        let symmetric = |below: fn(f64) -> f64, (centre, scale): (f64, f64), lower: f64, upper: f64| {
            let (lower, upper) = ((lower - centre) / scale, (upper - centre) / scale);
            if lower > 0.0 { below(-lower) - below(-upper) } else { below(upper) - below(lower) }
        };
        match *self {
            Self::Uniform(..) => (upper - lower) * self.log_density(state, lower).exp(),
            Self::Normal(mean, stdev) => symmetric(normal_below, (state[mean], state[stdev]), lower, upper),
            Self::LogNormal(arguments) => symmetric(normal_below, arguments.mu_sigma(state), lower.ln(), upper.ln()),
            Self::Exponential(mean) => (-lower / state[mean]).exp() * -((lower - upper) / state[mean]).exp_m1(),
            Self::Gamma(shape, scale) => gamma_mass(state[shape], lower / state[scale], upper / state[scale]),
            Self::GammaIn(shape, size, form) => {
                let scale = form.scale(state[shape], state[size]);
                gamma_mass(state[shape], lower / scale, upper / scale)
            }
            Self::InverseGamma(shape, scale) => gamma_mass(state[shape], state[scale] / upper, state[scale] / lower),
            Self::Laplace(mean, scale) => {
                let below = |x: f64| if x < 0.0 { 0.5 * x.exp() } else { 1.0 - 0.5 * (-x).exp() };
                symmetric(below, (state[mean], state[scale]), lower, upper)
            }
            Self::Beta(first, second) => {
                let below = |x| checked_beta_reg(state[first], state[second], x).unwrap_or(f64::NAN);
                below(upper) - below(lower)
            }
            Self::Poisson(mean) => {
                // A count reaches k if the k-th event of a Poisson process comes in time.
                let at_least = |count: f64| match count {
                    0.0 => 1.0,
                    f64::INFINITY => 0.0,
                    _ => gamma_mass(count, 0.0, state[mean]),
                };
                at_least(lower.ceil()) - at_least(upper.floor() + 1.0)
            }
            Self::OneOnX => (upper / lower).ln(),
        }
    }
}

/// A family, shifted and perhaps truncated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    /// The distribution of the number less the offset.
    pub family: Family,
    /// Shifts the distribution.
    pub offset: f64,
    /// The range outside which the density is zero, and within which it is scaled up to a mass of one.
    pub truncation: Option<(f64, f64)>,
}

impl From<Family> for Distribution {
    fn from(family: Family) -> Self {
        Self { family, offset: 0.0, truncation: None }
    }
}

impl Distribution {
    /// The range outside which the density is zero.
    pub fn support(&self) -> (f64, f64) {
        let (lower, upper) = self.family.support();
        let (from, to) = self.truncation.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        (from.max(lower + self.offset), to.min(upper + self.offset))
    }

    /// The log density, which is not finite outside the support or for impossible arguments.
    pub fn log_density(&self, state: &State, x: f64) -> f64 {
        let (lower, upper) = self.support();
        if !(lower..=upper).contains(&x) {
            return f64::NEG_INFINITY;
        }
        self.family.log_density(state, x - self.offset) - self.truncated_mass(state).map_or(0.0, f64::ln)
    }

    /// The integral of the density between two points. That of an improper one can be infinite.
    pub fn mass(&self, state: &State, lower: f64, upper: f64) -> f64 {
        let (lower, upper) = (lower.max(self.support().0), upper.min(self.support().1));
        if lower >= upper {
            return 0.0;
        }
        self.family.mass(state, lower - self.offset, upper - self.offset) / self.truncated_mass(state).unwrap_or(1.0)
    }

    /// What the family's density is divided by, if anything.
    #[inline]
    fn truncated_mass(&self, state: &State) -> Option<f64> {
        let (lower, upper) = self.truncation.map(|_| self.support())?;
        Some(self.family.mass(state, lower - self.offset, upper - self.offset)).filter(|mass| !mass.is_infinite())
    }

    /// The slots that it reads.
    pub fn slots(&self) -> Vec<Slot> {
        match self.family {
            Family::Uniform(..) | Family::OneOnX => vec![],
            Family::Exponential(mean) | Family::Poisson(mean) => vec![mean],
            Family::LogNormal(LogNormal { location: first, spread: second, .. })
            | Family::Normal(first, second)
            | Family::Gamma(first, second)
            | Family::GammaIn(first, second, _)
            | Family::InverseGamma(first, second)
            | Family::Laplace(first, second)
            | Family::Beta(first, second) => vec![first, second],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_truncated_family_has_mass_one_within_its_range_and_none_outside() {
        let mut state = State::default();
        let (a, b) = (state.add_value(1.7), state.add_value(0.6));
        let lognormal = |form| Family::LogNormal(LogNormal { location: a, spread: b, form });
        for family in [
            Family::Uniform(0.2, 3.0),
            Family::Normal(a, b),
            Family::Normal(b, a),
            lognormal(LogNormalForm::MuSigma),
            lognormal(LogNormalForm::MeanStdev),
            Family::Exponential(a),
            Family::Gamma(a, b),
            Family::GammaIn(a, b, GammaForm::Rate),
            Family::GammaIn(a, b, GammaForm::Mean),
            Family::InverseGamma(a, b),
            Family::Laplace(b, a),
            Family::Beta(a, b),
            Family::OneOnX,
        ] {
            let distribution = Distribution { family, offset: 2.0, truncation: Some((2.3, 2.9)) };
            let density = |x| distribution.log_density(&state, x).exp();
            let mass: f64 = (0..6000).map(|step| density(2.3 + (f64::from(step) + 0.5) * 1e-4) * 1e-4).sum();
            assert!((mass - 1.0).abs() < 1e-6, "{family:?}: {mass}");
            let part: f64 = (0..2000).map(|step| density(2.3 + (f64::from(step) + 0.5) * 1e-4) * 1e-4).sum();
            assert!((distribution.mass(&state, 0.0, 2.5) - part).abs() < 1e-6, "{family:?}");
            assert_eq!([density(2.29), density(2.91)], [0.0; 2]);
        }
    }
}

//! The prior of a skyline's sizes: each is gamma distributed, with the one before as its mean.

use statrs::function::gamma::ln_gamma;

use crate::likelihood::math::log_power;
use crate::model::{Density, Inputs, Slot, Source};

/// The density of positive numbers given the first.
#[derive(Clone, Debug)]
pub struct GammaChain {
    /// The numbers, in order.
    pub values: Vec<Slot>,
    /// The shape, which is one for exponential distributions.
    pub shape: f64,
    /// Whether the first number has the improper density 1 / x; otherwise it has none.
    pub jeffreys: bool,
}

impl Density for GammaChain {
    fn sources(&self) -> Vec<Source> {
        self.values.iter().copied().map(Source::Slot).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, _: bool) -> f64 {
        let constant = if self.shape == 1.0 { 0.0 } else { self.shape * self.shape.ln() - ln_gamma(self.shape) };
        let step = |pair: &[Slot]| {
            let (mean, ratio) = (state[pair[0]], state[pair[1]] / state[pair[0]]);
            constant + log_power(ratio, self.shape - 1.0) - self.shape * ratio - mean.ln()
        };
        self.values.windows(2).map(step).sum::<f64>() - log_power(state[self.values[0]], f64::from(self.jeffreys))
    }
}

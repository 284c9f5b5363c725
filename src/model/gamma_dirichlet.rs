//! A prior on the rates of several loci: dos Reis, Zhu and Yang (2014), Systematic Biology 63:555.

use statrs::function::gamma::ln_gamma;

use super::{Density, Inputs, Slot, Source};

/// The mean of some positive numbers has a gamma distribution, and their shares of the sum a symmetric Dirichlet one.
#[derive(Clone, Debug)]
pub struct GammaDirichlet {
    values: Vec<Slot>,
    shape: f64,
    rate: f64,
    concentration: f64,
    log_constant: f64,
}

impl GammaDirichlet {
    /// For the gamma's shape and rate, and the Dirichlet's concentration.
    pub fn new(values: Vec<Slot>, [shape, rate, concentration]: [f64; 3]) -> Self {
        let count = values.len() as f64;
        let of_shares = ln_gamma(count * concentration) - count * ln_gamma(concentration);
        Self {
            values,
            shape,
            rate,
            concentration,
            log_constant: shape * (rate / count).ln() - ln_gamma(shape) + of_shares,
        }
    }
}

impl Density for GammaDirichlet {
    fn sources(&self) -> Vec<Source> {
        self.values.iter().copied().map(Source::Slot).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, _: bool) -> f64 {
        let (values, count) = (self.values.iter().map(|&slot| state[slot]), self.values.len() as f64);
        let sum: f64 = values.clone().sum();
        let shares =
            if self.concentration == 1.0 { 0.0 } else { (self.concentration - 1.0) * values.map(f64::ln).sum::<f64>() };
        self.log_constant + (self.shape - self.concentration * count) * sum.ln() - self.rate * sum / count + shares
    }
}

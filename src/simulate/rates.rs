//! Rates of substitution on branches.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::Serialize;

use crate::data::tree::Tree;
use crate::sampler::Rng;

/// Independent lognormal rates, which are a strict clock if they have no spread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rates {
    /// The mean rate, in substitutions per site and unit of time.
    pub mean: f64,
    /// The standard deviation of the rate's logarithm.
    pub sigma: f64,
}

impl Rates {
    /// Those of one gene, whose own mean has a gamma distribution of this shape.
    pub fn of_gene(self, shape: f64, rng: &mut Rng) -> Self {
        Self {
            mean: self.mean * rng.sample(rand_distr::Gamma::new(shape, shape.recip()).expect("the shape is positive")),
            ..self
        }
    }

    /// The expected substitutions per site on the branch above each node; zero for the root.
    pub fn draw_lengths(self, tree: &Tree, rng: &mut Rng) -> Vec<f64> {
        let mut rate = || self.mean * (self.sigma * (rng.sample::<f64, _>(StandardNormal) - 0.5 * self.sigma)).exp();
        (0..tree.node_count()).map(|node| rate() * tree.duration(node)).collect()
    }
}

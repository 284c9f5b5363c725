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
    /// The expected substitutions per site on the branch above each node; zero for the root.
    pub fn draw_lengths(self, tree: &Tree, rng: &mut Rng) -> Vec<f64> {
        let mut rate = || self.mean * (self.sigma * (rng.sample::<f64, _>(StandardNormal) - 0.5 * self.sigma)).exp();
        (0..tree.node_count()).map(|node| rate() * tree.duration(node)).collect()
    }
}

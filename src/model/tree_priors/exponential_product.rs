//! A coalescent with one population size between each coalescence and the next, as a working prior for trees.
//!
//! Baele, Lemey and Suchard (2016), Systematic Biology 65:250.

use super::events::Intervals;
use crate::model::{Density, Inputs, Source, TreeId};

/// The density of a tree whose weighted times between coalescences are independent and exponential.
#[derive(Clone, Debug)]
pub struct ExponentialProduct {
    tree: TreeId,
    sizes: Vec<f64>,
    log_sizes: f64,
    intervals: Intervals,
}

impl ExponentialProduct {
    /// The density for positive sizes, one for each coalescence from the youngest to the root.
    pub fn new(tree: TreeId, sizes: Vec<f64>) -> Self {
        Self { tree, log_sizes: sizes.iter().map(|size| size.ln()).sum(), sizes, intervals: Intervals::default() }
    }

    /// The population's size up to each coalescence, from the one before or from height zero.
    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }
}

impl Density for ExponentialProduct {
    fn sources(&self) -> Vec<Source> {
        vec![Source::Tree(self.tree)]
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        let (mut sum, mut rank) = (-self.log_sizes, 0);
        self.intervals.for_each(&inputs.state[self.tree], |interval| {
            sum -= interval / self.sizes[rank];
            rank += 1;
        });
        sum
    }
}

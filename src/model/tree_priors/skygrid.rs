//! A population whose size steps at evenly spaced times, with a random walk as the prior of its logarithm.
//!
//! Gill and others (2013), Molecular Biology and Evolution 30:713.

use super::coalescent::Intervals;
use crate::data::rollback::{Saved, Verdict};
use crate::model::{Density, Entry, Inputs, Parameter, Slot, Source, State, TreeId};

/// ln 2π, to the digits that BEAST has.
const LOG_TAU: f64 = 1.837877;

/// The parts of the state that make a skygrid.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The trees, which share the population.
    pub trees: Vec<TreeId>,
    /// The logarithms of two sizes or more, from the present back.
    pub log_sizes: Vec<Slot>,
    /// The precision of the steps between them.
    pub precision: Slot,
    /// The height from which the last size holds.
    pub cut_off: Slot,
}

/// All that the trees say of one size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Epoch {
    /// The number of coalescences.
    pub merges: f64,
    /// The time, summed over all pairs of lineages.
    pub exposure: f64,
}

impl Grid {
    /// Its sizes and its precision.
    pub fn entries(&self) -> Parameter {
        self.log_sizes.iter().chain([&self.precision]).copied().map(Entry::Value).collect()
    }

    /// What the trees say of each size.
    pub fn epochs(&self, state: &State) -> Vec<Epoch> {
        let mut epochs = Vec::new();
        self.count(state, &mut vec![Intervals::default(); self.trees.len()], &mut epochs);
        epochs
    }

    fn count(&self, state: &State, orders: &mut [Intervals], epochs: &mut Vec<Epoch>) {
        let last = self.log_sizes.len() - 1;
        let end = |epoch: usize| {
            if epoch < last { state[self.cut_off] * (epoch + 1) as f64 / last as f64 } else { f64::INFINITY }
        };
        epochs.clear();
        epochs.resize(last + 1, Epoch::default());
        for (&tree, order) in self.trees.iter().zip(orders) {
            let (mut epoch, mut now, mut next) = (0, 0.0, end(0));
            order.for_each_event(&state[tree], |height, pairs, merges| {
                while next < height {
                    epochs[epoch].exposure += pairs * (next - now);
                    (epoch, now, next) = (epoch + 1, next, end(epoch + 1));
                }
                epochs[epoch].exposure += pairs * (height - now);
                epochs[epoch].merges += f64::from(merges);
                now = height;
            });
        }
    }
}

/// The coalescent density of the trees, times that of the sizes given the first. The sizes' level has no prior.
#[derive(Clone, Debug)]
pub struct Skygrid {
    /// What it reads.
    pub grid: Grid,
    orders: Vec<Intervals>,
    epochs: Saved<Vec<Epoch>>,
}

impl Skygrid {
    /// The density on a grid.
    pub fn new(grid: Grid) -> Self {
        Self { orders: vec![Intervals::default(); grid.trees.len()], grid, epochs: Saved::default() }
    }
}

impl Density for Skygrid {
    fn sources(&self) -> Vec<Source> {
        let slots =
            self.grid.log_sizes.iter().chain([&self.grid.precision, &self.grid.cut_off]).copied().map(Source::Slot);
        slots.chain(self.grid.trees.iter().copied().map(Source::Tree)).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let Grid { trees, log_sizes, precision, cut_off } = &self.grid;
        if afresh || state.is_changed(*cut_off) || trees.iter().any(|&tree| !state[tree].moved().is_empty()) {
            self.grid.count(state, &mut self.orders, self.epochs.overwrite());
        }
        let cost = |(epoch, &slot): (&Epoch, &Slot)| {
            epoch.merges * state[slot] + if epoch.exposure > 0.0 { epoch.exposure * (-state[slot]).exp() } else { 0.0 }
        };
        let squares: f64 = log_sizes.windows(2).map(|pair| (state[pair[1]] - state[pair[0]]).powi(2)).sum();
        let (steps, precision) = ((log_sizes.len() - 1) as f64, state[*precision]);
        0.5 * (steps * (precision.ln() - LOG_TAU) - precision * squares)
            - self.epochs.iter().zip(log_sizes).map(cost).sum::<f64>()
    }

    fn finish(&mut self, verdict: Verdict) {
        self.epochs.finish(verdict);
    }
}

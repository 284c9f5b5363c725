//! Numbers that are zero or one, and the move that flips them.

use rand::seq::IndexedRandom;
use statrs::function::factorial::ln_binomial;

use crate::model::{Entry, Parameter, State};
use crate::sampler::Rng;
use crate::sampler::metropolis::Proposal;

/// Some indicators, with the measure that flips sample them under.
#[derive(Clone, Debug, PartialEq)]
pub struct Indicators {
    /// The indicators.
    pub entries: Parameter,
    /// Whether the target is divided by the number of ways to choose as many as are on. A prior on their sum is then
    /// the distribution of that sum. As in BEAST, this factor is in the Hastings ratio, and in no logged density.
    pub by_sum: bool,
}

impl Indicators {
    /// Flips one of the entries, and returns the log Hastings ratio.
    pub fn flip(&self, state: &mut State, entry: Entry) -> f64 {
        let was_on = state.get(entry) != 0.0;
        let on = self.entries.iter().filter(|&&other| state.get(other) != 0.0).count();
        state.set(entry, f64::from(!was_on));
        self.log_flip_ratio(on, !was_on)
    }

    /// The log Hastings ratio of turning one on, or off, where so many are on.
    pub fn log_flip_ratio(&self, on: usize, turns_on: bool) -> f64 {
        let alike = if turns_on { on } else { self.entries.len() - on } + 1;
        if self.by_sum { (alike as f64 / (self.entries.len() + 1 - alike) as f64).ln() } else { 0.0 }
    }

    pub(super) fn flip_any(&self, state: &mut State, rng: &mut Rng) -> Proposal {
        Some(self.flip(state, *self.entries.choose(rng)?))
    }

    /// The logarithm of the measure of all states in which this many are on.
    pub fn log_measure(&self, on: usize) -> f64 {
        if self.by_sum { 0.0 } else { ln_binomial(self.entries.len() as u64, on as u64) }
    }
}

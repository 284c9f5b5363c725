//! A state with its likelihood, and the numbers by which its mixing is judged.

use serde::{Deserialize, Serialize};

use crate::model::{Model, Slot, State, TermId};
use crate::sampler::{Chain, Foreign, Packed, Space};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Point {
    pub state: Packed,
    /// It is finite.
    pub log_likelihood: f64,
    pub features: Vec<f64>,
}

/// The likelihood, each tree's height and length, and every number that is not on a branch.
#[derive(Clone, Debug)]
pub(super) struct Features {
    likelihoods: Vec<TermId>,
    slots: Vec<Slot>,
    space: Space,
}

impl Features {
    pub fn new(chain: &Chain, likelihoods: Vec<TermId>) -> Self {
        let state = chain.model().state();
        let slots = state.slots().filter(|&slot| !state.is_on_branch(slot)).collect();
        Self { likelihoods, slots, space: Space::new(state, chain.operators()) }
    }

    /// The features of a settled model, of which the first is the log likelihood.
    pub fn of(&self, model: &Model) -> Vec<f64> {
        let state = model.state();
        let trees = state.trees().flat_map(|id| [state[id].height(state[id].root()), state[id].length()]);
        let log_likelihood = model.log_density(&self.likelihoods).max(f64::MIN);
        [log_likelihood].into_iter().chain(trees).chain(self.slots.iter().map(|&slot| state[slot])).collect()
    }

    pub fn point(&self, model: &Model) -> Point {
        let features = self.of(model);
        Point { state: self.space.pack(model.state()), log_likelihood: features[0], features }
    }

    /// Writes a point's state over another.
    pub fn unpack(&self, packed: &Packed, state: &mut State) -> Result<(), Foreign> {
        self.space.unpack(packed, state)
    }
}

//! The model with the terms of a path, on which saved chains run.

use serde::{Deserialize, Serialize};

use super::context::Name;
use super::rung::Ends;
use super::sieve::Sieve;
use super::working::Working;
use crate::model::{State, Term};
use crate::sampler::{Chain, Dimensions, Foreign, Packed, Snapshot, Space};

/// The clades that a sieve imposes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stage {
    /// Its tree's place among the state's.
    pub tree: usize,
    pub clades: Vec<Name>,
}

/// Every piece of work starts from a copy of one chain that never runs, so no cache can tell of earlier pieces.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    chain: Chain,
    space: Space,
    pub ends: Ends,
}

impl Frame {
    /// The posterior alone.
    pub fn new(chain: Chain) -> Self {
        let ends = Ends { posterior: chain.model().target().collect(), sieves: Vec::new(), fit: None };
        Self { space: Space::new(chain.model().state(), chain.operators()), chain, ends }
    }

    /// A copy with the terms of some stages, all of which the state `within` passes.
    pub fn narrowed(&self, stages: &[Stage], within: &Packed, is_weak: bool) -> Result<Self, Foreign> {
        let (mut frame, state) = (self.clone(), self.unpack(within)?);
        frame.chain.edit(|model| {
            model.state_mut().clone_from(&state);
            for stage in stages {
                let id = state.trees().nth(stage.tree).ok_or(Foreign)?;
                let sieve = Sieve::new(id, &state[id], &stage.clades);
                let term = if is_weak { sieve.into_constraints(&state[id], model) } else { Term::density(sieve) };
                frame.ends.sieves.push(model.add_term("clades", term));
            }
            Ok(())
        })?;
        Ok(frame)
    }

    /// Adds a working distribution.
    pub fn fit(&mut self, dimensions: &Dimensions, states: &[Packed]) -> Result<(), Foreign> {
        let states = self.unpack_all(states)?;
        self.ends.fit = Some(self.chain.edit(|model| Working::fit(model, dimensions, &states)));
        Ok(())
    }

    pub fn pack(&self, chain: &Chain) -> Packed {
        self.space.pack(chain.model().state())
    }

    pub fn unpack(&self, packed: &Packed) -> Result<State, Foreign> {
        let mut state = self.chain.model().state().clone();
        self.space.unpack(packed, &mut state).map(|()| state)
    }

    pub fn unpack_all(&self, states: &[Packed]) -> Result<Vec<State>, Foreign> {
        states.iter().map(|packed| self.unpack(packed)).collect()
    }

    pub fn chain(&self) -> &Chain {
        &self.chain
    }

    /// The chain that was saved at a power, within some stages.
    pub fn wake(&self, snapshot: &Snapshot, power: f64, stages: usize) -> Result<Chain, Foreign> {
        let mut chain = self.chain.clone();
        chain.edit(|model| self.ends.aim(model, power, stages));
        chain.restore(snapshot).map(|()| chain)
    }
}

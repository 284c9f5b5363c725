//! A jump to any tree of a stored sample.

use std::sync::Arc;

use rand::RngExt;

use crate::data::tree::Tree;
use crate::model::{Slot, State, TreeId};
use crate::sampler::Rng;
use crate::sampler::metropolis::Proposal;

/// The trees that one tree of the state can be.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeSample {
    /// That tree.
    pub tree: TreeId,
    /// The sample. Its trees have their tips in one order, and their roots last.
    pub trees: Arc<[Tree]>,
    /// The place of the present one.
    pub index: Slot,
}

impl TreeSample {
    /// Sets the index to that of the tree most like the state's, in its length and its height.
    pub fn locate(&self, state: &mut State) {
        let measures = |tree: &Tree| [tree.length(), tree.height(tree.root())];
        let [length, height] = measures(&state[self.tree]);
        let gaps = self.trees.iter().map(measures).map(|own| (own[0] - length).abs() + (own[1] - height).abs());
        let index = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |nearest| nearest.0);
        state.set_value(self.index, index as f64);
    }

    /// Unless the jump is to be `weighed` by the posterior, it outvotes any density but zero.
    pub(super) fn jump(&self, state: &mut State, weighed: bool, rng: &mut Rng) -> Proposal {
        let index = rng.random_range(0..self.trees.len());
        state.set_value(self.index, index as f64);
        state.assign_tree(self.tree, &self.trees[index]);
        Some(if weighed { 0.0 } else { f64::MAX })
    }
}

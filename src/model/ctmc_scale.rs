//! The reference prior for a rate on a tree: Ferreira and Suchard (2008), Canadian Journal of Statistics 36:355.

use super::density::Density;
use super::graph::{Inputs, Source};
use super::state::{Slot, State, TreeId};
use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::{Node, Tree};

/// Its log density, for a tree of this length.
#[inline]
pub(super) fn log_density(rate: f64, length: f64) -> f64 {
    0.5 * (length / (rate * std::f64::consts::PI)).ln() - rate * length
}

/// The prior for a local clock, on the branches that connect some tips.
#[derive(Clone, Debug)]
pub struct SubtreeScale {
    /// The rates.
    pub rates: Vec<Slot>,
    tree: TreeId,
    tips: Vec<Node>,
    branches: Saved<Vec<Node>>,
}

impl SubtreeScale {
    /// The tips are distinct. One alone stands for its own branch.
    pub fn new(rates: Vec<Slot>, tree: TreeId, tips: Vec<Node>) -> Self {
        Self { rates, tree, tips, branches: Saved::default() }
    }

    fn find_branches(&self, tree: &Tree) -> Vec<Node> {
        let (mut below, mut branches) = (vec![0; tree.node_count()], tree.top_down());
        self.tips.iter().for_each(|&tip| below[tip] = 1);
        for &node in branches.iter().rev() {
            tree.parent(node).into_iter().for_each(|parent| below[parent] += below[node]);
        }
        branches.retain(|&node| below[node] > 0 && (below[node] < self.tips.len() || tree.is_tip(node)));
        branches
    }

    /// The sum of those branches' durations.
    pub fn length(&self, state: &State) -> f64 {
        self.find_branches(&state[self.tree]).into_iter().map(|node| state[self.tree].duration(node)).sum()
    }
}

impl Density for SubtreeScale {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.rates.iter().copied())
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, tree) = (&inputs.state, &inputs.state[self.tree]);
        if afresh || !tree.rewired().is_empty() {
            *self.branches.overwrite() = self.find_branches(tree);
        }
        let length = self.branches.iter().map(|&node| tree.duration(node)).sum();
        self.rates.iter().map(|&rate| log_density(state[rate], length)).sum()
    }

    fn finish(&mut self, verdict: Verdict) {
        self.branches.finish(verdict);
    }
}

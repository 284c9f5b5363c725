//! The random local clock: Drummond and Suchard (2010), BMC Biology 8:114.

use crate::data::tree::Node;
use crate::model::state::{BranchValues, Slot, State, TreeId};

/// A branch has its parent's rate unless its indicator is on. All rates are then scaled to a given mean over time.
#[derive(Clone, Debug)]
pub struct RandomLocal {
    /// One on each branch where the rate changes.
    pub indicators: BranchValues,
    /// The relative rate from such a branch down.
    pub rates: BranchValues,
    /// The mean rate, weighted by duration.
    pub mean_rate: Slot,
    /// Whether a relative rate multiplies the parent's, rather than replaces it.
    multiplies: bool,
    order: Vec<Node>,
    relative: Vec<f64>,
}

impl RandomLocal {
    /// Adds the indicators, all off, and the relative rates, all one.
    pub fn new(state: &mut State, tree: TreeId, mean_rate: Slot, multiplies: bool) -> Self {
        Self {
            indicators: state.add_branch_values(tree, 0.0, 1.0),
            rates: state.add_branch_reals(tree, 1.0, (0.0, f64::INFINITY)),
            mean_rate,
            multiplies,
            order: Vec::new(),
            relative: vec![1.0; state[tree].node_count()],
        }
    }

    pub(super) fn for_each_rate(&mut self, state: &State, mut visit: impl FnMut(Node, f64)) {
        let tree = &state[self.rates.tree];
        tree.top_down_into(&mut self.order);
        self.relative[tree.root()] = 1.0;
        let (mut time, mut length) = (0.0, 0.0);
        for &node in &self.order {
            let Some(parent) = tree.parent(node) else { continue };
            let (inherited, own) = (self.relative[parent], state[self.rates.slot(node)]);
            self.relative[node] = match (state[self.indicators.slot(node)] > 0.5, self.multiplies) {
                (false, _) => inherited,
                (true, false) => own,
                (true, true) => inherited * own,
            };
            time += tree.duration(node);
            length += tree.duration(node) * self.relative[node];
        }
        let scale = time / length * state[self.mean_rate];
        self.relative.iter().enumerate().for_each(|(node, relative)| visit(node, relative * scale));
    }
}

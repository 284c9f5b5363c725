//! State files: saving a chain's state, and loading one that Ferine or BEAST saved.

mod restore;
mod text;

use std::{io::Write, path::Path};

use rand::SeedableRng;
pub use restore::{Mismatch, restore};
pub use text::{Malformed, SavedNode, SavedOperator, SavedState, SavedTree};

use super::{Destination, Error, Names, trace::one_cell};
use crate::{
    model::{BranchValues, Model, Slot, TreeId},
    sampler::{Chain, Operator, Rng},
};

/// The values that a tree's branches carry, in the order of a state file's columns.
fn branch_values(model: &Model, tree: TreeId) -> Vec<BranchValues> {
    let inputs = model.inputs();
    inputs.clocks().flat_map(|clock| inputs[clock].branch_values()).filter(|values| values.tree == tree).collect()
}

/// Replaces the file in one step with the chain's state, whose number is `state`.
pub(super) fn save(path: &Path, chain: &Chain, names: &Names, state: u64) -> Result<(), Error> {
    let model = chain.model();
    let seed = chain.rng().state();
    let values = |slots: &[Slot]| slots.iter().map(|&slot| model.state()[slot]).collect();
    let saved = SavedState {
        generator: seed.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect(),
        state,
        joint: model.log_posterior(),
        parameters: names.parameters.iter().map(|(name, slots)| (one_cell(name), values(slots))).collect(),
        operators: chain.operators().iter().map(saved_operator).collect(),
        trees: names.trees.iter().map(|(name, tree)| saved_tree(model, name, *tree)).collect(),
    };
    Destination { path: path.into(), overwrite: true }.write(|out| out.write_all(saved.to_text().as_bytes()))
}

fn saved_operator(operator: &Operator) -> SavedOperator {
    SavedOperator {
        name: one_cell(&operator.name),
        accepted: operator.tally.accepted,
        rejected: operator.tally.rejected,
        log_size: operator.tuning.map(|tuning| tuning.size.ln()),
        adaptations: operator.tuning.map(|tuning| tuning.count),
        size: operator.tuning.map(|tuning| tuning.size),
    }
}

fn saved_tree(model: &Model, name: &str, id: TreeId) -> SavedTree {
    let (state, values) = (model.state(), branch_values(model, id));
    let tree = &state[id];
    let side = |node, parent| usize::from(tree.children(parent).is_some_and(|[_, right]| right == node));
    let node = |node| SavedNode {
        height: tree.height(node),
        taxon: tree.taxa().get(node).cloned(),
        parent: tree.parent(node).map(|parent| (parent, side(node, parent))),
        branch_values: values.iter().map(|values| state[values.slot(node)]).collect(),
    };
    SavedTree { name: one_cell(name), nodes: (0..tree.node_count()).map(node).collect() }
}

impl SavedState {
    /// The generator as it was, unless it is BEAST's.
    pub fn rng(&self) -> Option<Rng> {
        let seed: Vec<u8> = self.generator.iter().flat_map(|word| word.to_le_bytes()).collect();
        seed.try_into().ok().map(Rng::from_seed)
    }
}

//! States and chains as plain data, from which they continue exactly.

use serde::{Deserialize, Serialize};

use super::{Rng, Space};
use crate::data::memory::Memory;
use crate::data::tree::{Node, Tree};
use crate::model::{Slot, State};

/// What can change in a state. Constants are left out, so a version that has others reads it all the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    numbers: Vec<f64>,
    /// For each tree, the children and the height of each internal node.
    trees: Vec<Vec<([Node; 2], f64)>>,
}

/// A chain, apart from its model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) state: Packed,
    /// Those of the packed numbers.
    pub(super) bounds: Vec<(f64, f64)>,
    pub(super) log_posterior: f64,
    pub(super) rng: Rng,
    pub(super) moves: Memory,
}

/// Data that was saved from another model.
#[derive(Debug, thiserror::Error)]
#[error("its state does not belong to this model")]
pub struct Foreign;

impl Space {
    /// Values on branches are among these even if no operator moves them, since a new root does.
    pub(super) fn changing_slots(&self, state: &State) -> Vec<Slot> {
        state.slots().filter(|&slot| self.moves_slot(slot) || state.is_on_branch(slot)).collect()
    }

    /// A state of this space.
    pub fn pack(&self, state: &State) -> Packed {
        let joins = |tree: &Tree| {
            tree.internal_nodes().filter_map(|node| Some((tree.children(node)?, tree.height(node)))).collect()
        };
        Packed {
            numbers: self.changing_slots(state).into_iter().map(|slot| state[slot]).collect(),
            trees: state.trees().map(|tree| joins(&state[tree])).collect(),
        }
    }

    /// Writes one over another state of this space. A model that holds it then needs a reset.
    pub fn unpack(&self, packed: &Packed, state: &mut State) -> Result<(), Foreign> {
        let slots = self.changing_slots(state);
        if (slots.len(), state.trees().len()) != (packed.numbers.len(), packed.trees.len()) {
            return Err(Foreign);
        }
        slots.into_iter().zip(&packed.numbers).for_each(|(slot, &value)| state.set_value(slot, value));
        for (id, joins) in state.trees().zip(&packed.trees) {
            let tree = Some(joins).filter(|joins| joins.len() + 1 == state[id].tip_count());
            state.replace_tree(id, tree.and_then(|joins| Tree::from_joins(&state[id].tips(), joins)).ok_or(Foreign)?);
        }
        state.finish(crate::data::rollback::Verdict::Accept);
        Ok(())
    }
}

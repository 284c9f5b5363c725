//! The state space that a file's operators define.

use super::operators::{Kind, Operator};
use crate::model::{Entry, Slot, State, TreeId};

/// What some operators can change. The rest of the state is fixed.
#[derive(Clone, Debug)]
pub struct Space {
    slots: Vec<bool>,
    roots: Vec<bool>,
    inner_nodes: Vec<bool>,
    topologies: Vec<bool>,
}

impl Space {
    /// The space of the operators that have any weight.
    pub fn new(state: &State, operators: &[Operator]) -> Self {
        let trees = vec![false; state.trees().len()];
        let slots = vec![false; state.slots().len()];
        let mut space = Self { slots, roots: trees.clone(), inner_nodes: trees.clone(), topologies: trees };
        for operator in operators.iter().filter(|operator| operator.weight > 0.0) {
            match &operator.kind {
                Kind::Scale(entries, _)
                | Kind::DeltaExchange(entries, _)
                | Kind::RandomWalk(entries, _)
                | Kind::Uniform(entries, _)
                | Kind::UniformInteger(entries, ..)
                | Kind::IntegerExchange(entries, _)
                | Kind::Swap(entries, _) => space.add(entries),
                Kind::BitFlip(indicators) => space.add(&indicators.entries),
                Kind::UpDown(up, down) => [up, down].into_iter().for_each(|entries| space.add(entries)),
                &(Kind::SubtreeSlide(tree, _) | Kind::SubtreeLeap(tree)) => {
                    space.add(&state.heights(tree, true, true));
                    space.topologies[tree.0] = true;
                }
                Kind::Skygrid(grid) => space.add(&grid.entries()),
                Kind::Empirical(sample, _) => {
                    let numbers = state.tip_heights(sample.tree).map(|tip| tip.1).chain([sample.index]);
                    numbers.for_each(|slot| space.slots[slot.0] = true);
                    space.add(&state.heights(sample.tree, true, true));
                    space.topologies[sample.tree.0] = true;
                }
                &Kind::WilsonBalding(tree) => {
                    space.add(&state.heights(tree, true, false));
                    space.topologies[tree.0] = true;
                }
                Kind::NarrowExchange(tree) | Kind::WideExchange(tree) | Kind::FixedHeightRegraft(tree) => {
                    space.topologies[tree.0] = true;
                }
            }
        }
        space
    }

    fn add(&mut self, entries: &[Entry]) {
        for &entry in entries {
            match entry {
                Entry::Value(slot) => self.slots[slot.0] = true,
                Entry::Root(tree) => self.roots[tree.0] = true,
                Entry::Inner(tree, _) => self.inner_nodes[tree.0] = true,
                Entry::Branch(values, 0) => values.slots().for_each(|slot| self.slots[slot.0] = true),
                Entry::Branch(..) => {}
            }
        }
    }

    /// Whether a slot can change.
    pub fn moves_slot(&self, slot: Slot) -> bool {
        self.slots[slot.0]
    }

    /// Whether the height of a tree's root can change.
    pub fn moves_root(&self, tree: TreeId) -> bool {
        self.roots[tree.0]
    }

    /// Whether the heights of a tree's other internal nodes can change.
    pub fn moves_inner_nodes(&self, tree: TreeId) -> bool {
        self.inner_nodes[tree.0]
    }

    /// Whether a tree's topology can change.
    pub fn moves_topology(&self, tree: TreeId) -> bool {
        self.topologies[tree.0]
    }
}

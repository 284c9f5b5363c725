//! Local clocks on given parts of a tree: Yoder and Yang (2000), Molecular Biology and Evolution 17:1081.

use crate::data::tree::{Node, Tree};
use crate::model::clade::Clade;
use crate::model::state::{Slot, State, TreeId};

/// Which branches some tips stand for. Where parts overlap, the innermost counts, and a trunk comes last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    /// Their clade, while they are monophyletic.
    Clade {
        /// The share of the clade's stem that has its rate.
        stem: Slot,
        /// Whether the branches inside the clade have it.
        inside: bool,
    },
    /// The branch of each.
    Tips,
    /// The paths from them to the root.
    Trunk,
}

/// A part of the tree, with its rate.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalRate {
    /// The tips that define it.
    pub tips: Vec<Node>,
    /// What they define.
    pub region: Region,
    /// Its rate.
    pub rate: Slot,
    /// Whether that multiplies the background rate.
    pub is_relative: bool,
}

/// A background rate, and the parts that have others.
#[derive(Clone, Debug)]
pub struct FixedLocal {
    background: Slot,
    parts: Vec<(LocalRate, Clade)>,
    order: Vec<Node>,
    /// For each node, the part that it is in, and the part that it hands down.
    owners: Vec<[Option<usize>; 2]>,
    trunk: Vec<Option<usize>>,
}

impl FixedLocal {
    /// Each part has one tip or more.
    pub fn new(state: &State, tree: TreeId, background: Slot, parts: Vec<LocalRate>) -> Self {
        let parts = parts.into_iter().map(|part| (part.clone(), Clade::new(state, tree, part.tips))).collect();
        let nodes = state[tree].node_count();
        Self { background, parts, order: Vec::new(), owners: vec![[None; 2]; nodes], trunk: vec![None; nodes] }
    }

    pub(super) fn slots(&self) -> Vec<Slot> {
        let stem = |part: &LocalRate| if let Region::Clade { stem, .. } = part.region { Some(stem) } else { None };
        let of_parts = self.parts.iter().flat_map(|(part, _)| [Some(part.rate), stem(part)]).flatten();
        std::iter::once(self.background).chain(of_parts).collect()
    }

    /// The slots that are rates in time.
    pub fn absolute_rates(&self) -> impl Iterator<Item = Slot> {
        let of_parts = self.parts.iter().filter(|(part, _)| !part.is_relative).map(|(part, _)| part.rate);
        std::iter::once(self.background).chain(of_parts)
    }

    /// Marks the nodes at which the parts begin, and the trunk.
    fn locate(&mut self, tree: &Tree) {
        self.owners.fill([None; 2]);
        self.trunk.fill(None);
        for (index, (part, clade)) in self.parts.iter_mut().enumerate() {
            match part.region {
                Region::Tips => part.tips.iter().for_each(|&tip| self.owners[tip][0] = Some(index)),
                Region::Clade { inside, .. } => {
                    if let (ancestor, true) = clade.locate(tree) {
                        self.owners[ancestor] = [Some(index), inside.then_some(index)];
                    }
                }
                Region::Trunk => {
                    for &tip in &part.tips {
                        let mut next = Some(tip);
                        while let Some(node) = next.filter(|&node| self.trunk[node].replace(index).is_none()) {
                            next = tree.parent(node);
                        }
                    }
                }
            }
        }
    }

    pub(super) fn for_each_rate(&mut self, state: &State, tree: &Tree, mut visit: impl FnMut(Node, f64)) {
        self.locate(tree);
        tree.top_down_into(&mut self.order);
        let rate = |owner: Option<usize>| match owner.map(|index| &self.parts[index].0) {
            Some(part) if part.is_relative => state[part.rate] * state[self.background],
            Some(part) => state[part.rate],
            None => state[self.background],
        };
        for &node in &self.order {
            let [above, inherited] = tree.parent(node).map_or([None; 2], |parent| self.owners[parent]);
            let [begun, handed] = self.owners[node];
            let owner = begun.or(inherited).or(self.trunk[node]);
            self.owners[node] = [owner, handed.or(inherited)];
            let share = match begun.map(|index| self.parts[index].0.region) {
                Some(Region::Clade { stem, .. }) => state[stem],
                _ => 1.0,
            };
            visit(node, share * rate(owner) + (1.0 - share) * rate(above));
        }
    }
}

//! Where a node stands in a topology, in terms that are the same in every tree with that clade.

use std::collections::{HashMap, HashSet};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::data::tree::{Node, Tree};

/// A clade that is in this share of the trees is in every tree of the working distribution.
const CERTAIN: f64 = 0.995;

/// A clade's name: the exclusive or of 64 random bits for each of its tips.
pub(super) type Name = u64;

/// The certain clades and the tips are the units of which the other clades are made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Context {
    pub clade: Name,
    /// The child with the lesser name.
    pub split: Name,
    pub parent: Name,
    /// The smallest certain clade that holds this one, and is not this one.
    pub group: Name,
    pub is_unit: bool,
    /// The numbers of units below the two children, the lesser first.
    pub units: [u32; 2],
    /// The height of the clade's oldest tip.
    pub floor: f64,
}

impl Context {
    pub fn size(&self) -> u32 {
        self.units[0] + self.units[1]
    }
}

/// The certain clades, which are compatible since each is in most trees.
#[derive(Clone, Debug)]
pub(super) struct Backbone {
    pub tips: Vec<Name>,
    certain: HashSet<Name>,
}

impl Backbone {
    /// Only the root is certain.
    pub fn bare(tip_count: usize) -> Self {
        let tips: Vec<Name> = SplitMix64::seed_from_u64(0).random_iter().take(tip_count).collect();
        Self { certain: HashSet::from([tips.iter().fold(0, |name, tip| name ^ tip)]), tips }
    }

    pub fn fit(trees: &[&Tree]) -> Self {
        let (mut backbone, mut counts) = (Self::bare(trees[0].tip_count()), HashMap::<Name, usize>::new());
        for tree in trees {
            let contexts = backbone.contexts(tree).expect("every tree has a root");
            tree.internal_nodes().for_each(|node| *counts.entry(contexts[node].clade).or_default() += 1);
        }
        counts.retain(|_, &mut count| count as f64 >= CERTAIN * trees.len() as f64);
        backbone.certain = counts.into_keys().collect();
        backbone
    }

    /// Every node's context, unless the tree lacks a certain clade.
    pub fn contexts(&self, tree: &Tree) -> Option<Vec<Context>> {
        let mut contexts = vec![Context::default(); tree.node_count()];
        self.update(tree, &tree.top_down(), &mut contexts).then_some(contexts)
    }

    /// Brings the contexts of another topology up to date, and tells whether the tree has every certain clade.
    pub fn update(&self, tree: &Tree, top_down: &[Node], contexts: &mut [Context]) -> bool {
        let mut found = 0;
        for &node in top_down.iter().rev() {
            contexts[node] = match tree.children(node).map(|children| children.map(|child| contexts[child])) {
                None => Context { clade: self.tips[node], is_unit: true, floor: tree.height(node), ..contexts[node] },
                Some([left, right]) => {
                    let (clade, old) = (left.clade ^ right.clade, contexts[node]);
                    let is_unit = if clade == old.clade { old.is_unit } else { self.certain.contains(&clade) };
                    let [a, b] = [left, right].map(|child| if child.is_unit { 1 } else { child.size() });
                    let (split, floor) = (left.clade.min(right.clade), left.floor.max(right.floor));
                    found += usize::from(is_unit);
                    Context { clade, split, is_unit, units: [a.min(b), a.max(b)], floor, ..old }
                }
            };
        }
        for &node in top_down {
            let above = tree.parent(node).map(|parent| contexts[parent]).unwrap_or_default();
            contexts[node].parent = above.clade;
            contexts[node].group = if above.is_unit { above.clade } else { above.group };
        }
        found == self.certain.len()
    }
}

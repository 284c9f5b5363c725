//! A set of tips, and where it stands in the tree.

use super::state::{State, TreeId};
use crate::data::rollback::{Marks, Saved, Verdict};
use crate::data::tree::{Node, Tree};

/// One clade of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CladeId(pub(super) usize);

/// Some tips of a tree, which need not be monophyletic.
#[derive(Clone, Debug)]
pub struct Clade {
    /// The tree.
    pub tree: TreeId,
    tips: Vec<Node>,
    position: Saved<(Node, bool)>,
    spanned: Marks,
}

impl Clade {
    pub(super) fn new(state: &State, tree: TreeId, mut tips: Vec<Node>) -> Self {
        assert!(!tips.is_empty());
        tips.sort_unstable();
        tips.dedup();
        Self { tree, tips, position: Saved::default(), spanned: Marks::new(state[tree].node_count()) }
    }

    /// The tips, in order.
    pub fn tips(&self) -> &[Node] {
        &self.tips
    }

    /// The most recent common ancestor of the tips.
    pub fn ancestor(&self) -> Node {
        self.position.0
    }

    /// That ancestor, or for the clade's stem its parent, if it has one.
    #[inline]
    pub fn node(&self, state: &State, is_stem: bool) -> Node {
        if is_stem { state[self.tree].parent(self.ancestor()).unwrap_or(self.ancestor()) } else { self.ancestor() }
    }

    /// Whether no other tip descends from the ancestor.
    pub fn is_monophyletic(&self) -> bool {
        self.position.1
    }

    /// The tips' ancestor in any version of the tree, and whether they are monophyletic there.
    pub fn locate(&mut self, tree: &Tree) -> (Node, bool) {
        for &tip in &self.tips {
            let mut next = Some(tip);
            while let Some(node) = next.filter(|&node| self.spanned.insert(node)) {
                next = tree.parent(node);
            }
        }
        let (mut ancestor, mut below) = (tree.root(), self.spanned.len());
        while let Some([left, right]) = tree.children(ancestor)
            && self.spanned.has(left) != self.spanned.has(right)
        {
            ancestor = if self.spanned.has(left) { left } else { right };
            below -= 1;
        }
        self.spanned.clear();
        (ancestor, below == 2 * self.tips.len() - 1)
    }

    /// Follows a change of the topology.
    pub(super) fn update(&mut self, state: &State) {
        *self.position.overwrite() = self.locate(&state[self.tree]);
    }

    pub(super) fn finish(&mut self, verdict: Verdict) {
        self.position.finish(verdict);
    }
}

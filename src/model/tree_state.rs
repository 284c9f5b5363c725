//! A tree that records what a proposal does to it.

use std::ops::Deref;

use crate::data::rollback::{Marks, Verdict};
use crate::data::tree::{Node, Tree};

/// The current tree, the tree from before the proposal, and the nodes in which they differ.
#[derive(Clone, Debug)]
pub struct TreeState {
    current: Tree,
    accepted: Tree,
    moved: Marks,
    rewired: Marks,
    accepted_length: f64,
}

impl TreeState {
    pub(super) fn new(tree: Tree) -> Self {
        let marks = Marks::new(tree.node_count());
        Self {
            accepted_length: tree.length(),
            accepted: tree.clone(),
            current: tree,
            moved: marks.clone(),
            rewired: marks,
        }
    }

    /// The tree from before the proposal.
    #[inline]
    pub fn accepted(&self) -> &Tree {
        &self.accepted
    }

    /// The nodes with a new height.
    #[inline]
    pub fn moved(&self) -> &Marks {
        &self.moved
    }

    /// The nodes with a new parent or child.
    #[inline]
    pub fn rewired(&self) -> &Marks {
        &self.rewired
    }

    /// Whether so many nodes have moved that a sum over all is as quick as an update.
    #[inline]
    pub fn moved_widely(&self) -> bool {
        2 * self.moved.len() > self.tip_count()
    }

    /// The sum of all durations, updated for the nodes that have moved.
    #[inline]
    pub fn length(&self) -> f64 {
        if self.moved_widely() {
            return self.current.length();
        }
        // Whatever the topology, the length is the sum of the internal heights and the root's, less the tips'.
        let mut length = self.accepted_length + (self.height(self.root()) - self.accepted.height(self.accepted.root()));
        for &node in self.moved.iter() {
            let shift = self.height(node) - self.accepted.height(node);
            length += if self.is_tip(node) { -shift } else { shift };
        }
        length
    }

    #[inline]
    pub(super) fn set_height(&mut self, node: Node, height: f64) {
        self.moved.insert(node);
        self.current.set_height(node, height);
    }

    pub(super) fn regraft(&mut self, node: Node, target: Node) {
        let (joint, sibling) = self.parent_and_sibling(node).expect("the root cannot be regrafted");
        if target != sibling {
            self.mark_rewired([joint, sibling, target]);
            self.current.regraft(node, target);
        }
    }

    pub(super) fn exchange(&mut self, first: Node, second: Node) {
        self.mark_rewired([first, second]);
        self.current.exchange(first, second);
    }

    pub(super) fn assign(&mut self, other: &Tree) {
        for node in 0..other.node_count() {
            self.moved.insert(node);
            self.rewired.insert(node);
            self.current.copy_node(other, node);
        }
    }

    fn mark_rewired<const N: usize>(&mut self, nodes: [Node; N]) {
        for node in nodes {
            self.rewired.insert(node);
            if let Some(parent) = self.current.parent(node) {
                self.rewired.insert(parent);
            }
        }
    }

    /// Whether every node that has moved lies strictly between its children and its parent.
    ///
    /// A branch that rounds to nothing would let a density grow without bound.
    #[inline]
    pub(super) fn is_ordered(&self) -> bool {
        self.moved.iter().all(|&node| self.floor(node) < self.height(node) && self.height(node) < self.ceiling(node))
    }

    /// Drops the rounding errors that updates have left in the length.
    pub(super) fn refresh(&mut self) {
        self.accepted_length = self.accepted.length();
    }

    #[inline]
    pub(super) fn finish(&mut self, verdict: Verdict) {
        let (to, from) = match verdict {
            Verdict::Accept => {
                self.accepted_length = self.length();
                (&mut self.accepted, &self.current)
            }
            Verdict::Reject => (&mut self.current, &self.accepted),
        };
        self.moved.drain(|node| to.copy_node(from, node));
        self.rewired.drain(|node| to.copy_node(from, node));
    }
}

impl Deref for TreeState {
    type Target = Tree;

    #[inline]
    fn deref(&self) -> &Tree {
        &self.current
    }
}

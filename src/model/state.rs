//! Everything that a chain can change: numbers and trees. Setters record their edits, so a move needs no undoing.

use std::ops::Index;

use super::tree_state::TreeState;
use crate::data::rollback::{Journal, Marks, Verdict};
use crate::data::tree::{Node, Tree};

/// One number of the state. A constant is a slot that nothing moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub(crate) usize);

/// One tree of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreeId(pub(crate) usize);

/// A number for each branch of a tree. When the root changes, the old root takes over the new one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchValues {
    /// The tree.
    pub tree: TreeId,
    /// Whether they are whole numbers.
    pub are_whole: bool,
    first: usize,
    nodes: usize,
}

impl BranchValues {
    /// The slot of the branch above a node. The root has one too, which has no effect.
    #[inline]
    pub fn slot(self, node: Node) -> Slot {
        Slot(self.first + node)
    }

    /// The node that a slot belongs to, if it is one of these.
    #[inline]
    pub fn node(self, slot: Slot) -> Option<Node> {
        Some(slot.0.wrapping_sub(self.first)).filter(|&node| node < self.nodes)
    }

    /// All slots, by node.
    pub fn slots(self) -> impl Iterator<Item = Slot> {
        (0..self.nodes).map(move |node| self.slot(node))
    }

    /// The values as a parameter, in the order of the nodes and without the root.
    pub fn parameter(self) -> Parameter {
        (0..self.nodes - 1).map(|rank| Entry::Branch(self, rank)).collect()
    }
}

/// One dimension of a parameter. Which node an entry stands for can change with the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A plain number.
    Value(Slot),
    /// The height of a tree's root.
    Root(TreeId),
    /// The height of the node with this rank among those that are neither tip nor root.
    Inner(TreeId, usize),
    /// The value of the branch with this rank.
    Branch(BranchValues, usize),
}

/// What an operator moves or a log shows. A compound parameter is its members' entries, one after another.
pub type Parameter = Vec<Entry>;

/// Where an entry's number is kept at present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In a slot.
    Value(Slot),
    /// In a node.
    Height(TreeId, Node),
}

/// The numbers, with their bounds, and the trees.
#[derive(Clone, Debug, Default)]
pub struct State {
    values: Journal<f64>,
    bounds: Vec<(f64, f64)>,
    /// For each slot, the tip whose height it is.
    tips: Vec<Option<(TreeId, Node)>>,
    trees: Vec<TreeState>,
    changed_trees: Marks,
    branch_values: Vec<BranchValues>,
}

impl State {
    /// Adds a number without bounds.
    pub fn add_value(&mut self, value: f64) -> Slot {
        self.values.push(value);
        self.tips.push(None);
        self.bounds.push((f64::NEG_INFINITY, f64::INFINITY));
        Slot(self.bounds.len() - 1)
    }

    /// Narrows a slot's bounds, which are inclusive. The value stays as it is.
    pub fn restrict(&mut self, slot: Slot, lower: f64, upper: f64) {
        let bounds = &mut self.bounds[slot.0];
        *bounds = (bounds.0.max(lower), bounds.1.min(upper));
    }

    /// Adds a tree of two tips or more.
    pub fn add_tree(&mut self, tree: Tree) -> TreeId {
        self.trees.push(TreeState::new(tree));
        self.changed_trees.grow();
        TreeId(self.trees.len() - 1)
    }

    /// Adds the slot that is a tip's height, and cannot be negative. Setting the slot moves the tip.
    pub fn add_tip_height(&mut self, tree: TreeId, tip: Node) -> Slot {
        let slot = self.add_unbounded_tip_height(tree, tip);
        self.restrict(slot, 0.0, f64::INFINITY);
        slot
    }

    /// The same, for a tip that may come to lie below zero.
    pub fn add_unbounded_tip_height(&mut self, tree: TreeId, tip: Node) -> Slot {
        let slot = self.add_value(self[tree].height(tip));
        self.tips[slot.0] = Some((tree, tip));
        slot
    }

    /// The tip whose height a slot is.
    #[inline]
    pub fn tip_of(&self, slot: Slot) -> Option<(TreeId, Node)> {
        self.tips[slot.0]
    }

    /// The tips of a tree whose heights are slots.
    pub fn tip_heights(&self, id: TreeId) -> impl Iterator<Item = (Node, Slot)> {
        self.slots().filter_map(move |slot| self.tip_of(slot).filter(|tip| tip.0 == id).map(|tip| (tip.1, slot)))
    }

    /// Adds a whole number for each branch of a tree, within these bounds and starting at the lower.
    pub fn add_branch_values(&mut self, tree: TreeId, lower: f64, upper: f64) -> BranchValues {
        self.add_on_branches(tree, true, lower, (lower, upper))
    }

    /// Adds a real number for each branch of a tree.
    pub fn add_branch_reals(&mut self, tree: TreeId, start: f64, bounds: (f64, f64)) -> BranchValues {
        self.add_on_branches(tree, false, start, bounds)
    }

    fn add_on_branches(
        &mut self,
        tree: TreeId,
        are_whole: bool,
        start: f64,
        (lower, upper): (f64, f64),
    ) -> BranchValues {
        let values = BranchValues { tree, are_whole, first: self.bounds.len(), nodes: self[tree].node_count() };
        for _ in 0..values.nodes {
            let slot = self.add_value(start);
            self.restrict(slot, lower, upper);
        }
        self.branch_values.push(values);
        values
    }

    /// Puts another tree of the same tips, in the same order, in a tree's place. This cannot be undone.
    ///
    /// The tips whose heights are slots must be at those heights.
    pub fn replace_tree(&mut self, id: TreeId, tree: Tree) {
        assert_eq!(tree.taxa(), self[id].taxa());
        debug_assert!(self.tip_heights(id).all(|(tip, slot)| tree.height(tip) == self[slot]));
        self.trees[id.0] = TreeState::new(tree);
    }

    /// All slots.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        (0..self.bounds.len()).map(Slot)
    }

    /// All trees.
    pub fn trees(&self) -> impl ExactSizeIterator<Item = TreeId> + use<> {
        (0..self.trees.len()).map(TreeId)
    }

    /// The number of nodes in all trees.
    pub fn node_count(&self) -> usize {
        self.trees.iter().map(|tree| tree.node_count()).sum()
    }

    /// Whether a slot holds a value on a branch.
    pub fn is_on_branch(&self, slot: Slot) -> bool {
        self.branch_values.iter().any(|values| values.node(slot).is_some())
    }

    /// A tree's heights as a parameter: those of the inner nodes, of the root, or both.
    pub fn heights(&self, tree: TreeId, inner: bool, root: bool) -> Parameter {
        let ranks = 0..if inner { self[tree].tip_count() - 2 } else { 0 };
        ranks.map(|rank| Entry::Inner(tree, rank)).chain(root.then_some(Entry::Root(tree))).collect()
    }

    /// Where an entry's number is kept at present.
    #[inline]
    pub fn place(&self, entry: Entry) -> Place {
        match entry {
            Entry::Value(slot) => Place::Value(slot),
            Entry::Root(tree) => Place::Height(tree, self[tree].root()),
            Entry::Inner(tree, rank) => Place::Height(tree, self[tree].branch(self[tree].tip_count() + rank)),
            Entry::Branch(values, rank) => Place::Value(values.slot(self[values.tree].branch(rank))),
        }
    }

    /// An entry's number.
    #[inline]
    pub fn get(&self, entry: Entry) -> f64 {
        match self.place(entry) {
            Place::Value(slot) => self[slot],
            Place::Height(tree, node) => self[tree].height(node),
        }
    }

    /// An entry's bounds. Those of a height are its older child and its parent.
    #[inline]
    pub fn bounds(&self, entry: Entry) -> (f64, f64) {
        match self.place(entry) {
            Place::Value(slot) => self.bounds[slot.0],
            Place::Height(tree, node) => (self[tree].floor(node), self[tree].ceiling(node)),
        }
    }

    /// How far an entry can move on its own: its bounds, and for a tip's height its parent too.
    #[inline]
    pub fn room(&self, entry: Entry) -> (f64, f64) {
        let (lower, upper) = self.bounds(entry);
        match entry {
            Entry::Value(slot) if let Some((tree, tip)) = self.tip_of(slot) => {
                (lower, upper.min(self[tree].ceiling(tip)))
            }
            _ => (lower, upper),
        }
    }

    /// Edits an entry.
    #[inline]
    pub fn set(&mut self, entry: Entry, value: f64) {
        match self.place(entry) {
            Place::Value(slot) => self.set_value(slot, value),
            Place::Height(tree, node) => self.set_height(tree, node, value),
        }
    }

    /// Edits a slot.
    #[inline]
    pub fn set_value(&mut self, slot: Slot, value: f64) {
        self.values.set(slot.0, value);
        if let Some((tree, tip)) = self.tip_of(slot) {
            self.set_height(tree, tip, value);
        }
    }

    /// Moves an internal node in time.
    #[inline]
    pub fn set_height(&mut self, tree: TreeId, node: Node, height: f64) {
        self.edit(tree).set_height(node, height);
    }

    /// As [`Tree::regraft`]. The caller sees to it that the moved parent's height suits its new place.
    pub fn regraft(&mut self, tree: TreeId, node: Node, target: Node) {
        let old_root = self[tree].root();
        self.edit(tree).regraft(node, target);
        let new_root = self[tree].root();
        for values in self.branch_values.iter().filter(|values| new_root != old_root && values.tree == tree) {
            let (old, new) = (values.slot(old_root).0, values.slot(new_root).0);
            let unused = self.values[old];
            self.values.set(old, self.values[new]);
            self.values.set(new, unused);
        }
    }

    /// Makes a tree another with the same root, and with the same tips but for the heights that are slots.
    pub fn assign_tree(&mut self, id: TreeId, other: &Tree) {
        for (slot, tip) in self.tips.iter().enumerate() {
            tip.filter(|tip| tip.0 == id).into_iter().for_each(|(_, tip)| self.values.set(slot, other.height(tip)));
        }
        self.edit(id).assign(other);
    }

    /// As [`Tree::exchange`]. The caller sees to it that both subtrees fit below their new parents.
    pub fn exchange(&mut self, tree: TreeId, first: Node, second: Node) {
        self.edit(tree).exchange(first, second);
    }

    #[inline]
    fn edit(&mut self, tree: TreeId) -> &mut TreeState {
        self.changed_trees.insert(tree.0);
        &mut self.trees[tree.0]
    }

    /// A slot's number from before the proposal.
    #[inline]
    pub fn accepted(&self, slot: Slot) -> f64 {
        self.values.accepted()[slot.0]
    }

    /// Whether the proposal has edited a slot.
    #[inline]
    pub fn is_changed(&self, slot: Slot) -> bool {
        self.values.changed().has(slot.0)
    }

    /// The slots that the proposal has edited.
    #[inline]
    pub fn changed_slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.values.changed().iter().copied().map(Slot)
    }

    /// The trees that the proposal has edited.
    #[inline]
    pub fn changed_trees(&self) -> impl Iterator<Item = TreeId> {
        self.changed_trees.iter().copied().map(TreeId)
    }

    /// Whether a slot is finite and within its bounds.
    #[inline]
    pub fn is_within_bounds(&self, slot: Slot) -> bool {
        let (lower, upper) = self.bounds[slot.0];
        self[slot].is_finite() && (lower..=upper).contains(&self[slot])
    }

    /// Whether the proposal's edits keep every bound, and every node below its parent.
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.changed_slots().all(|slot| self.is_within_bounds(slot))
            && self.changed_trees().all(|tree| self[tree].is_ordered())
    }

    pub(super) fn refresh(&mut self) {
        self.trees.iter_mut().for_each(TreeState::refresh);
    }

    #[inline]
    pub(crate) fn finish(&mut self, verdict: Verdict) {
        self.values.finish(verdict);
        self.changed_trees.drain(|tree| self.trees[tree].finish(verdict));
    }
}

impl Index<Slot> for State {
    type Output = f64;

    #[inline]
    fn index(&self, slot: Slot) -> &f64 {
        &self.values[slot.0]
    }
}

impl Index<TreeId> for State {
    type Output = TreeState;

    #[inline]
    fn index(&self, tree: TreeId) -> &TreeState {
        &self.trees[tree.0]
    }
}

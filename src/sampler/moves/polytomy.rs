//! Regrafts across branches without a change, under a substitution history.
//!
//! Nodes that such branches connect have one sequence: they resolve a polytomy. Every resolution has the same history,
//! and the same nodes, so a regraft within a polytomy needs nothing but heights.

use rand::RngExt;

use crate::data::tree::Node;
use crate::model::{Model, TreeId};
use crate::sampler::operators::tree::attach;
use crate::sampler::{Rng, Tally};

/// About the most far regrafts in a sweep of one polytomy, since each crosses a share of all the tree's events.
const MOST_FAR: usize = 2000;

/// The polytomies of one tree.
#[derive(Clone, Debug, Default)]
pub(in crate::sampler) struct Polytomies {
    pub tally: Tally,
    /// The internal nodes whose branch has no change.
    joints: Vec<Node>,
    /// For each internal node, the oldest node of its polytomy.
    top: Vec<Node>,
    /// For each such oldest node, the children of its polytomy's nodes.
    branches: Vec<Vec<Node>>,
    order: Vec<Node>,
}

impl Polytomies {
    /// Reads a new history. The lists are in the order of the nodes' numbers, which no regraft alters.
    pub fn find(&mut self, model: &Model, id: TreeId, changes: &[f64]) {
        let tree = &model.state()[id];
        tree.top_down_into(&mut self.order);
        self.top.resize(tree.node_count(), 0);
        self.branches.resize(tree.node_count(), Vec::new());
        self.branches.iter_mut().for_each(Vec::clear);
        for &node in &self.order {
            self.top[node] = tree.parent(node).filter(|_| changes[node] == 0.0).map_or(node, |parent| self.top[parent]);
        }
        for node in 0..tree.node_count() {
            tree.parent(node).into_iter().for_each(|parent| self.branches[self.top[parent]].push(node));
        }
        self.joints.clear();
        self.joints.extend(tree.internal_nodes().filter(|&node| self.top[node] != node));
    }

    /// Proposes for each joint to move, with one child, onto its sibling's branch, and onto any branch of its polytomy.
    pub fn sweep(&mut self, model: &mut Model, id: TreeId, rng: &mut Rng) {
        for &joint in &self.joints {
            let branches = &self.branches[self.top[joint]];
            // In a polytomy of three, the two proposals are the same.
            let size = branches.len();
            let goes_far = size > 4 && (size <= MOST_FAR || rng.random_range(0..size) < MOST_FAR);
            for anywhere in [false, true].into_iter().take(1 + usize::from(goes_far)) {
                let tree = &model.state()[id];
                let (Some(children), Some((_, sibling))) = (tree.children(joint), tree.parent_and_sibling(joint))
                else {
                    continue;
                };
                let node = children[usize::from(rng.random::<bool>())];
                let target =
                    if anywhere { branches[rng.random_range(0..branches.len() as u32) as usize] } else { sibling };
                let floor = tree.height(node).max(tree.height(target));
                let (new_range, old_range) = (tree.ceiling(target) - floor, tree.ceiling(joint) - tree.floor(joint));
                if new_range > 0.0 && target != joint && !children.contains(&target) {
                    self.tally.begin();
                    attach(model.state_mut(), id, node, (target, floor + rng.random::<f64>() * new_range));
                    self.tally.decide(model, Some((new_range / old_range).ln()), rng);
                }
            }
        }
    }
}

//! Finds the branches onto which a subtree could move at little cost in parsimony.

use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::data::patterns::Patterns;
use crate::data::tree::{Node, Tree};
use crate::likelihood::{Changes, Sets};
use crate::model::{Model, TreeId};

/// A branch of the tree without the subtree.
#[derive(Clone, Copy, Debug)]
pub(in crate::sampler) struct Site {
    pub branch: Node,
    /// The height of the branch's upper end, which is infinite above the root.
    pub ceiling: f64,
    pub changes: Changes,
    /// The rows with the sets from above and from below.
    rows: [usize; 2],
}

/// Fitch's sets on one tree.
///
/// Each node has three rows: from below, from above, and from below once the subtree is gone. The last row is full.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Survey {
    /// The number of sites, variable or not.
    pub site_count: f64,
    level: Level,
    sets: Sets,
    nodes: usize,
    /// For each node, the exclusive or of 64 random bits for each tip below it.
    tips: Vec<u64>,
    /// The subtree's present branch comes first.
    pub sites: Vec<Site>,
    stack: Vec<Node>,
    /// The operations on rows so far.
    operations: u64,
}

impl Survey {
    pub fn new(partitions: &[&Patterns], tree: &Tree) -> Self {
        let nodes = tree.node_count();
        let sets = Sets::new(partitions, tree.tip_count(), 3 * nodes + 1);
        let tips = SplitMix64::seed_from_u64(0).random_iter().take(nodes).collect();
        let site_count = partitions.iter().map(|patterns| patterns.site_count() as f64).sum();
        Self { site_count, level: Level::new(), sets, nodes, tips, sites: Vec::new(), stack: Vec::new(), operations: 0 }
    }

    /// For all the data on one of a model's trees.
    pub fn of(model: &Model, id: TreeId) -> Self {
        let likelihoods = model.likelihoods().filter(|likelihood| likelihood.tree == id);
        let partitions: Vec<_> =
            likelihoods.flat_map(|likelihood| likelihood.partitions().map(|pair| pair.0)).collect();
        Self::new(&partitions, &model.state()[id])
    }

    pub fn variable_sites(&self) -> usize {
        self.sets.variable_sites()
    }

    /// A number that stands for a subtree's tips and for those below two sites, in either order.
    pub fn name(&self, node: Node, sites: &[Site; 2]) -> u64 {
        let below = |&Site { rows: [_, row], .. }: &Site| {
            if row < self.nodes { self.tips[row] } else { self.tips[row - 2 * self.nodes] ^ self.tips[node] }
        };
        below(&sites[0]).wrapping_add(below(&sites[1])) ^ self.tips[node].rotate_left(32)
    }

    /// The counted cost so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.operations * (self.sets.row_work() + 8)
    }

    /// Follows any change of the tree.
    pub fn reset(&mut self, tree: &Tree) {
        tree.top_down_into(&mut self.stack);
        self.stack.reverse();
        self.rejoin(tree);
    }

    /// Follows a change of the children of these nodes' parents.
    pub fn update(&mut self, tree: &Tree, nodes: [Node; 2]) {
        self.stack.clear();
        for node in nodes {
            self.stack.extend(std::iter::successors(tree.parent(node), |&below| tree.parent(below)));
        }
        self.rejoin(tree);
    }

    fn rejoin(&mut self, tree: &Tree) {
        dispatch!(self.level, _simd => {
            for &node in &self.stack {
                if let Some(children) = tree.children(node) {
                    self.sets.join(node, children);
                    self.tips[node] = self.tips[children[0]] ^ self.tips[children[1]];
                }
            }
        });
        self.operations += self.stack.len() as u64;
    }

    /// Shows each branch with the changes that parsimony must put on it. They depend on the topology alone.
    pub fn count_changes(&mut self, tree: &Tree, mut visit: impl FnMut(Node, u32)) {
        self.reset(tree);
        let nodes = self.nodes;
        dispatch!(self.level, _simd => {
            for &node in self.stack.iter().rev() {
                if let Some((parent, side)) = tree.parent_and_sibling(node) {
                    let above = if parent == tree.root() { 3 * nodes } else { nodes + parent };
                    self.sets.join(nodes + node, [above, side]);
                    visit(node, self.sets.changes(node, [above, side]).own);
                }
            }
        });
    }

    /// Whether the joint would have the same sequence at a site as at the present one.
    pub fn is_like_present(&self, node: Node, site: &Site) -> bool {
        dispatch!(self.level, _simd => self.sets.same_joint(node, [self.sites[0].rows, site.rows]))
    }

    /// Lists the connected branches around the present one that reach above `floor` and cost at most `allowance` more.
    ///
    /// From each of them, the same bound on the cost gives the same list.
    pub fn list(&mut self, tree: &Tree, node: Node, floor: f64, allowance: u32) {
        dispatch!(self.level, _simd => self.explore(tree, node, floor, allowance));
    }

    #[inline(always)]
    fn explore(&mut self, tree: &Tree, node: Node, floor: f64, allowance: u32) {
        self.sites.clear();
        let Some((joint, sibling)) = tree.parent_and_sibling(node) else { return };
        let nodes = self.nodes;
        let from_above = |node: Node| if node == tree.root() { 3 * nodes } else { nodes + node };
        self.stack.clear();
        self.stack.extend(std::iter::successors(Some(joint), |&below| tree.parent(below)));
        self.operations += self.stack.len() as u64;
        while let Some(ancestor) = self.stack.pop() {
            if let Some((parent, side)) = tree.parent_and_sibling(ancestor) {
                self.sets.join(from_above(ancestor), [from_above(parent), side]);
            }
        }
        self.visit(node, sibling, tree.ceiling(joint), [from_above(joint), sibling], u32::MAX);
        let bound = self.sites[0].changes.own.saturating_add(allowance);
        self.descend(tree, node, floor, bound);

        let (mut below, mut row) = (joint, sibling);
        while let Some((turn, side)) = tree.parent_and_sibling(below) {
            self.sets.join(nodes + side, [from_above(turn), row]);
            if self.visit(node, side, tree.height(turn), [nodes + side, side], bound) {
                self.descend(tree, node, floor, bound);
            }
            self.sets.join(2 * nodes + turn, [row, side]);
            (below, row) = (turn, 2 * nodes + turn);
            if !self.visit(node, turn, tree.ceiling(turn), [from_above(turn), row], bound) {
                break;
            }
        }
    }

    /// Lists the branches below the latest site.
    #[inline(always)]
    fn descend(&mut self, tree: &Tree, node: Node, floor: f64, bound: u32) {
        let mut next = self.sites.len() - 1;
        while let Some(&Site { branch, rows: [above, _], .. }) = self.sites.get(next) {
            if let Some([left, right]) = tree.children(branch).filter(|_| tree.height(branch) > floor) {
                for (child, side) in [(left, right), (right, left)] {
                    self.sets.join(self.nodes + child, [above, side]);
                    self.visit(node, child, tree.height(branch), [self.nodes + child, child], bound);
                }
            }
            next += 1;
        }
    }

    #[inline(always)]
    fn visit(&mut self, node: Node, branch: Node, ceiling: f64, rows: [usize; 2], bound: u32) -> bool {
        self.operations += 3;
        let changes = self.sets.changes(node, rows);
        if changes.own <= bound {
            self.sites.push(Site { branch, ceiling, changes, rows });
        }
        changes.own <= bound
    }
}

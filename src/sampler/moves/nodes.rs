//! Moves on single node heights.

use super::branches::{MuSigma, Rates};
use super::tips::Date;
use super::{BACTRIAN_TARGET, bactrian};
use crate::data::tree::{Node, Tree};
use crate::model::{Model, TreeId};
use crate::sampler::operators::reflect;
use crate::sampler::{Rng, Tally, Tuning};

/// The heights of one tree, with the number of changes on each of its branches.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Heights {
    pub tree: TreeId,
    pub changes: Vec<f64>,
    pub inner_tally: Tally,
    pub root_tally: Tally,
    pub root_tuning: Tuning,
    pub dates: Vec<Date>,
    pub date_tally: Tally,
    /// The relaxed clocks on this tree, by their place in the sampler's list.
    clocks: Vec<(usize, MuSigma)>,
}

impl Heights {
    pub fn new(model: &Model, tree: TreeId, rates: &[Rates], dates: Vec<Date>) -> Self {
        let clocks = (0..rates.len()).filter(|&index| rates[index].categories.tree == tree);
        Self {
            tree,
            changes: vec![0.0; model.state()[tree].node_count()],
            inner_tally: Tally::default(),
            root_tally: Tally::default(),
            root_tuning: Tuning::new(0.5, Some(BACTRIAN_TARGET)),
            dates,
            date_tally: Tally::default(),
            clocks: clocks.map(|index| (index, MuSigma::default())).collect(),
        }
    }

    /// Proposes a new height for each free tip and each internal node, and twice more for the root.
    pub fn sweep(&mut self, model: &mut Model, rates: &[Rates], rng: &mut Rng) {
        self.clocks.iter_mut().for_each(|(index, shape)| *shape = rates[*index].mu_sigma(model.state()));
        for date in &mut self.dates {
            date.step(model, self.tree, (rates, &self.clocks), &mut self.date_tally, rng);
        }
        let root = model.state()[self.tree].root();
        for node in model.state()[self.tree].internal_nodes().chain([root; 2]) {
            let tree = &model.state()[self.tree];
            let (old, floor) = (tree.height(node), tree.floor(node));
            let Some(children) = tree.children(node) else { continue };
            if node == root { &mut self.root_tally } else { &mut self.inner_tally }.begin();
            let (new, mut hastings) = if node == root {
                let step = self.root_tuning.size * bactrian(rng);
                (floor + (old - floor) * step.exp(), step)
            } else {
                (
                    reflect(
                        old,
                        2.3 * self.spread(tree, node, children, rates) * bactrian(rng),
                        floor,
                        tree.ceiling(node),
                    ),
                    0.0,
                )
            };
            model.state_mut().set_height(self.tree, node, new);
            for &(index, shape) in &self.clocks {
                hastings += rates[index].follow(model.state_mut(), [node, children[0], children[1]], [shape; 2], rng);
            }
            if node == root {
                self.root_tuning.learn(self.root_tally.decide(model, Some(hastings), rng));
            } else {
                self.inner_tally.decide(model, Some(hastings), rng);
            }
        }
    }

    /// About the standard deviation of a node's height given its neighbours'. It does not depend on that height.
    #[inline]
    fn spread(&self, tree: &Tree, node: Node, [left, right]: [Node; 2], rates: &[Rates]) -> f64 {
        let firm = |node: Node| {
            self.changes[node]
                - self.clocks.iter().map(|&(index, shape)| rates[index].slack(node, shape.1)).sum::<f64>()
        };
        let (older, younger) = if tree.height(left) > tree.height(right) { (left, right) } else { (right, left) };
        let (range, above, below) = (tree.ceiling(node) - tree.height(older), firm(node) + 1.0, firm(older) + 1.0);
        // The node's own branch and its older child's make a beta distribution, which the third branch narrows.
        let beta = (above + below).powi(2) * (above + below + 1.0) / (above * below);
        let third = range / (tree.height(older) + 0.5 * range - tree.height(younger));
        range / (beta + firm(younger) * third * third).sqrt()
    }
}

//! A history site by site, from which logs take ancestral states, counts of jumps and times spent in states.

use rand::Rng;
use rand::seq::SliceRandom;

use super::History;
use super::walk::Walk;
use crate::data::patterns::Patterns;
use crate::data::tree::{Node, Tree};
use crate::likelihood::{Process, Pruner};

/// One change at one site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Substitution {
    /// The site, in the alignment's order.
    pub site: usize,
    /// The state before.
    pub from: usize,
    /// The state after.
    pub to: usize,
    /// The fraction of the branch that lies below.
    pub remaining: f64,
}

/// A draw of all that happened at each site.
#[derive(Clone, Debug, Default)]
pub struct Ancestry {
    /// Each site's state at the root.
    pub root: Vec<u8>,
    /// Each site's category.
    pub categories: Vec<usize>,
    /// The changes on each branch. Those of one site stand together, the oldest first.
    pub branches: Vec<Vec<Substitution>>,
}

impl Ancestry {
    /// Draws as [`History::draw`] does, for patterns whose sites all have a place in the alignment.
    pub fn draw(
        (pruner, patterns): (&Pruner, &Patterns),
        tree: &Tree,
        lengths: &[f64],
        process: &Process,
        rng: &mut impl Rng,
    ) -> Option<Self> {
        let mut history = History::default();
        history.walks.resize_with(pruner.blocks.len(), Walk::default);
        history.walks.iter_mut().for_each(|walk| walk.batches = Some(Vec::new()));
        history.walk(pruner, tree, lengths, process, rng).then_some(())?;

        // The sites of one pattern are exchangeable, so they take its draws in a random order.
        let mut sites: Vec<usize> = (0..patterns.sites().len()).collect();
        sites.shuffle(rng);
        sites.sort_by_key(|&site| patterns.sites()[site]);
        let (root, categories) = (vec![0; sites.len()], vec![0; sites.len()]);
        let mut ancestry = Self { root, categories, branches: vec![Vec::new(); tree.node_count()] };
        let (mut waiting, stride) = (sites.into_iter(), process.generator.stride());
        for walk in &history.walks {
            let mut walkers = Vec::new();
            for batch in walk.batches.iter().flatten() {
                for (rank, site) in (0..batch.count).zip(&mut waiting) {
                    ancestry.root[site] = (batch.cell as usize % stride) as u8;
                    ancestry.categories[site] = batch.cell as usize / stride;
                    walkers.extend((rank < batch.walkers).then_some(site));
                }
            }
            for change in &walk.changes {
                let (site, from, to) = (walkers[change.site as usize], change.from.into(), change.to.into());
                ancestry.branches[change.node as usize].push(Substitution {
                    site,
                    from,
                    to,
                    remaining: change.remaining,
                });
            }
        }
        Some(ancestry)
    }

    /// Takes the states at the top of a branch to its foot.
    pub fn descend(&self, node: Node, states: &mut [u8]) {
        self.branches[node].iter().for_each(|change| states[change.site] = change.to as u8);
    }

    /// Takes the states at the foot of a branch to its top.
    pub fn ascend(&self, node: Node, states: &mut [u8]) {
        self.branches[node].iter().rev().for_each(|change| states[change.site] = change.from as u8);
    }

    /// Each site's state at a node.
    pub fn states_at(&self, tree: &Tree, node: Node) -> Vec<u8> {
        let path: Vec<_> = std::iter::successors(Some(node), |&node| tree.parent(node)).collect();
        let mut states = self.root.clone();
        path.into_iter().rev().for_each(|node| self.descend(node, &mut states));
        states
    }
}

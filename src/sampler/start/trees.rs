//! Recipes for starting trees.

use std::collections::HashMap;
use std::sync::Arc;

use rand::RngExt;
use rand_distr::Exp1;

use super::heights::Limits;
use crate::data::patterns::Patterns;
use crate::data::tree::{Node, Tip, Tree, TreeBuilder};
use crate::model::{Demography, State};
use crate::sampler::Rng;

/// How to make a starting tree.
#[derive(Clone, Debug)]
pub enum StartingTree {
    /// A tree from the file. Where a node is below its child, heights are fitted around the tips.
    Given(Tree),
    /// A draw from the coalescent, which joins disjoint subtrees and further tips.
    Coalescent {
        /// The subtrees, each of which stays a clade.
        subtrees: Vec<StartingTree>,
        /// The tips. Those that are in a subtree already are passed over.
        tips: Vec<Tip>,
        /// The population.
        demography: Demography,
    },
    /// Average-linkage clustering of distances between sequences.
    Upgma {
        /// The sequences.
        patterns: Arc<Patterns>,
        /// The tips, in the order of the sequences.
        tips: Vec<Tip>,
        /// Whether distances are Jukes and Cantor's, rather than proportions of differing sites.
        corrected: bool,
    },
    /// Another tree, with some nodes put at given heights and the others fitted around them.
    Rescaled {
        /// The other tree.
        tree: Box<StartingTree>,
        /// The root's height, to which the whole tree is scaled.
        root_height: Option<f64>,
        /// The heights of the ancestors of some sets of taxa.
        clades: Vec<(Vec<String>, f64)>,
    },
}

impl StartingTree {
    /// The tips, in the order that the tree will have them.
    pub fn tips(&self) -> Vec<Tip> {
        match self {
            Self::Given(tree) => tree.tips(),
            Self::Upgma { tips, .. } => tips.clone(),
            Self::Rescaled { tree, .. } => tree.tips(),
            Self::Coalescent { subtrees, tips, .. } => {
                let mut seen = std::collections::HashSet::new();
                let all = subtrees.iter().flat_map(Self::tips).chain(tips.iter().cloned());
                all.filter(|tip| seen.insert(tip.name.clone())).collect()
            }
        }
    }

    /// Whether the user chose its topology.
    pub fn is_given(&self) -> bool {
        match self {
            Self::Given(_) => true,
            Self::Rescaled { tree, .. } => tree.is_given(),
            Self::Coalescent { .. } | Self::Upgma { .. } => false,
        }
    }

    /// Makes the tree. The state supplies the population's size.
    pub fn realise(&self, state: &State, rng: &mut Rng) -> Tree {
        let mut tree = match self {
            Self::Given(tree) => tree.clone(),
            Self::Upgma { patterns, tips, corrected } => upgma(patterns, tips, *corrected),
            Self::Rescaled { tree, root_height, clades } => rescale(tree.realise(state, rng), *root_height, clades),
            Self::Coalescent { subtrees, demography, .. } => {
                let subtrees: Vec<_> = subtrees.iter().map(|subtree| subtree.realise(state, rng)).collect();
                coalesce(&self.tips(), &subtrees, demography, state, rng)
            }
        };
        if tree.branches().any(|node| tree.duration(node) < 0.0) {
            Limits::new(&tree, []).fit(&mut tree);
        }
        tree
    }
}

fn coalesce(tips: &[Tip], subtrees: &[Tree], demography: &Demography, state: &State, rng: &mut Rng) -> Tree {
    let mut builder = TreeBuilder::new(tips);
    let (mut waiting, mut first_tip) = (Vec::new(), 0);
    for subtree in subtrees {
        let mut copies: Vec<Node> = (first_tip..first_tip + subtree.node_count()).collect();
        for node in subtree.top_down().into_iter().rev() {
            if let Some([left, right]) = subtree.children(node) {
                copies[node] = builder.join(copies[left], copies[right], subtree.height(node));
            }
        }
        waiting.push(copies[subtree.root()]);
        first_tip += subtree.tip_count();
    }
    waiting.extend(first_tip..tips.len());
    waiting.sort_by(|&a, &b| builder.height(b).total_cmp(&builder.height(a)));

    let (mut active, mut now) = (Vec::new(), 0.0);
    while active.len() + waiting.len() > 1 {
        let pairs = (active.len() * active.len().saturating_sub(1) / 2) as f64;
        let next =
            if pairs > 0.0 { after(demography, state, now, rng.sample::<f64, _>(Exp1) / pairs) } else { f64::MAX };
        if let Some(node) = waiting.pop_if(|node| builder.height(*node) <= next) {
            now = builder.height(node);
            active.push(node);
        } else {
            let left = active.swap_remove(rng.random_range(0..active.len()));
            let right = active.swap_remove(rng.random_range(0..active.len()));
            now = next;
            active.push(builder.join(left, right, now));
        }
    }
    builder.finish()
}

/// The height at which the coalescent intensity has grown by `intensity` since `now`.
fn after(demography: &Demography, state: &State, now: f64, intensity: f64) -> f64 {
    let wait = demography.after(state, now, intensity) - now;
    // A shrinking population may never get there, and the wait in a constant one stands in.
    let wait = if wait.is_finite() { wait } else { intensity * state[demography.size] };
    now + wait.max(1e-12 * now.max(1e-12))
}

fn upgma(patterns: &Patterns, tips: &[Tip], corrected: bool) -> Tree {
    let patterns = patterns.folded();
    let distance = |first: &[u8], second: &[u8]| {
        let (mut compared, mut different) = (0, 0);
        for ((a, b), &weight) in first.iter().zip(second).zip(patterns.weights()) {
            compared += weight * u64::from(a.is_power_of_two() && b.is_power_of_two());
            different += weight * u64::from(a.is_power_of_two() && b.is_power_of_two() && a != b);
        }
        let share = different as f64 / compared.max(1) as f64;
        if corrected { -0.75 * (1.0 - share / 0.75).max(1e-3).ln() } else { share }
    };
    let rows = patterns.rows();
    let pairs = (0..rows.len()).flat_map(|first| (first + 1..rows.len()).map(move |second| (first, second)));
    let mut distances: Vec<f64> = pairs.map(|(first, second)| distance(&rows[first], &rows[second])).collect();
    let mut builder = TreeBuilder::new(tips);
    for step in kodama::linkage(&mut distances, tips.len(), kodama::Method::Average).steps() {
        builder.join(step.cluster1, step.cluster2, 0.5 * step.dissimilarity);
    }
    let mut tree = builder.finish();
    Limits::new(&tree, []).fit(&mut tree);
    tree
}

fn rescale(mut tree: Tree, root_height: Option<f64>, clades: &[(Vec<String>, f64)]) -> Tree {
    if let Some(height) = root_height {
        let factor = height / tree.height(tree.root());
        tree.internal_nodes().for_each(|node| tree.set_height(node, tree.height(node) * factor));
    }
    let numbers: HashMap<_, _> = tree.taxa().iter().cloned().zip(0..).collect();
    let mut pinned: Vec<_> = root_height.map(|height| (tree.root(), height)).into_iter().collect();
    for (taxa, height) in clades {
        let tips: Vec<Node> = taxa.iter().filter_map(|name| numbers.get(name).copied()).collect();
        pinned.extend(tips.into_iter().reduce(|a, b| common_ancestor(&tree, a, b)).map(|node| (node, *height)));
    }
    pinned.retain(|&(node, _)| !tree.is_tip(node));
    pinned.iter().for_each(|&(node, height)| tree.set_height(node, height));
    let ranges = pinned.iter().map(|&(node, height)| (node, (height.next_down(), None), (height.next_up(), None)));
    let limits = Limits::new(&tree, ranges);
    if !pinned.is_empty() && limits.conflicts().next().is_none() {
        limits.fit(&mut tree);
    }
    tree
}

fn common_ancestor(tree: &Tree, first: Node, second: Node) -> Node {
    // Each walker starts over from the other's node, so both have walked equally far when they meet.
    let (mut a, mut b) = (first, second);
    while a != b {
        (a, b) = (tree.parent(a).unwrap_or(second), tree.parent(b).unwrap_or(first));
    }
    a
}

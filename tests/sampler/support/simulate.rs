//! Exact draws of trees and sequences, made without the library's densities or simulators.
//!
//! The library's share its transition probabilities, gamma categories and demographies, so they cannot test those.

use ferine::data::alignment::{Alignment, MISSING};
use ferine::data::tree::{Node, Tip, Tree, TreeBuilder};
use ferine::sampler::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Exp1;
use statrs::function::gamma::gamma_lr;

use super::matrix::{Matrix, transitions};

/// A draw from the coalescent in a population of `size` exp(-`growth` height).
pub fn coalescent_tree(tips: &[Tip], size: f64, growth: f64, rng: &mut Rng) -> Tree {
    join_at_random(tips, rng, |now, lineages, exponential| {
        let wait = exponential * size / (0.5 * lineages * (lineages - 1.0));
        if growth == 0.0 { now + wait } else { ((growth * now).exp() + growth * wait).ln() / growth }
    })
}

/// A draw from BEAST's Yule density, under which k lineages last an exponential time of rate k `birth`.
pub fn yule_tree(tips: &[Tip], birth: f64, rng: &mut Rng) -> Tree {
    join_at_random(tips, rng, |now, lineages, exponential| now + exponential / (lineages * birth))
}

/// Joins random pairs, at the heights that `next` makes of the present one, the lineages and an exponential draw.
fn join_at_random(tips: &[Tip], rng: &mut Rng, next: impl Fn(f64, f64, f64) -> f64) -> Tree {
    let mut builder = TreeBuilder::new(tips);
    let mut unsampled: Vec<Node> = (0..tips.len()).collect();
    unsampled.sort_by(|&a, &b| tips[b].height.total_cmp(&tips[a].height));
    let (mut lineages, mut now) = (Vec::new(), 0.0);
    while lineages.len() + unsampled.len() > 1 {
        now = if lineages.len() < 2 { f64::INFINITY } else { next(now, lineages.len() as f64, rng.sample(Exp1)) };
        let node = unsampled.pop_if(|tip| tips[*tip].height < now).unwrap_or_else(|| {
            let [left, right] = [(); 2].map(|()| lineages.swap_remove(rng.random_range(0..lineages.len())));
            builder.join(left, right, now)
        });
        now = builder.height(node);
        lineages.push(node);
    }
    builder.finish()
}

/// The same tree with its internal nodes numbered at random.
///
/// A sweep goes by these numbers, so it preserves a distribution only if they say nothing about the tree.
pub fn renumbered(tree: &Tree, rng: &mut Rng) -> (Tree, Vec<Node>) {
    let mut numbers: Vec<Node> = (0..tree.node_count()).collect();
    numbers[tree.tip_count()..].shuffle(rng);
    let (mut copy, root) = (tree.clone(), numbers[tree.root()]);
    if root != copy.root() {
        copy.regraft(copy.children(root).unwrap()[0], copy.root());
    }
    for node in tree.internal_nodes() {
        let (parent, wanted) = (numbers[node], tree.children(node).unwrap().map(|child| numbers[child]));
        copy.set_height(parent, tree.height(node));
        for child in wanted {
            if copy.parent(child) != Some(parent) {
                let stranger = copy.children(parent).unwrap().into_iter().find(|other| !wanted.contains(other));
                copy.exchange(child, stranger.unwrap());
            }
        }
    }
    (copy, numbers)
}

/// The medians of equally likely parts of a gamma distribution, scaled to a mean of one.
pub fn gamma_rates(shape: f64, count: usize) -> Vec<f64> {
    let median = |part: usize| {
        let bisect = |(low, high): (f64, f64), _| {
            let middle = 0.5 * (low + high);
            let short = gamma_lr(shape, middle.exp()) < (part as f64 + 0.5) / count as f64;
            if short { (middle, high) } else { (low, middle) }
        };
        (0..60).fold((-30.0, 10.0), bisect).0.exp()
    };
    let medians: Vec<f64> = (0..count).map(median).collect();
    medians.iter().map(|median| median * count as f64 / medians.iter().sum::<f64>()).collect()
}

/// An index, drawn in proportion to these weights.
pub fn pick(weights: &[f64], rng: &mut Rng) -> usize {
    let mut left = rng.random::<f64>() * weights.iter().sum::<f64>();
    let reached = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(reached).unwrap_or(weights.len() - 1)
}

/// How sites evolve.
pub struct Sites {
    pub count: usize,
    pub rates: Matrix,
    pub frequencies: [f64; 4],
    /// The speeds of equally likely categories.
    pub speeds: Vec<f64>,
    /// The probability that a site never changes. The others are faster, to make up for it.
    pub invariant: f64,
    /// The probability that a letter is hidden.
    pub missing: f64,
}

/// Sequences at the tips, given the rate on the branch above each node.
pub fn sequences(tree: &Tree, branch_rates: &[f64], sites: &Sites, rng: &mut Rng) -> Alignment {
    let categories: Vec<usize> = (0..sites.count).map(|_| rng.random_range(0..sites.speeds.len())).collect();
    let frozen: Vec<bool> =
        (0..sites.count).map(|_| sites.invariant > 0.0 && rng.random_bool(sites.invariant)).collect();
    let mut states = vec![Vec::new(); tree.node_count()];
    for node in tree.top_down() {
        let length = branch_rates[node] * tree.duration(node) / (1.0 - sites.invariant);
        let matrices: Vec<_> = sites.speeds.iter().map(|speed| transitions(&sites.rates, speed * length)).collect();
        let draw = |site: usize| match tree.parent(node) {
            Some(parent) if frozen[site] => states[parent][site],
            Some(parent) => pick(&matrices[categories[site]][states[parent][site] as usize], rng) as u8,
            None => pick(&sites.frequencies, rng) as u8,
        };
        states[node] = (0..sites.count).map(draw).collect::<Vec<u8>>();
    }
    let mut letter = |&state: &u8| if rng.random_bool(sites.missing) { MISSING } else { 1 << state };
    let rows = states[..tree.tip_count()].iter().map(|row| row.iter().map(&mut letter).collect()).collect();
    Alignment { taxa: tree.taxa().to_vec(), rows }
}

//! MCMCTree's prior on the ages of a tree's nodes, given its root's: independent draws from a birth-death kernel.
//!
//! Yang and Rannala (2006), Molecular Biology and Evolution 23:212. With E(t) = (1 - exp(-dt)) / d for the net rate d,
//! and D(t) = exp(-dt) + ρλ E(t), the kernel is in proportion to exp(-dt) / D(t)², whose integral is E(t) / D(t).

use statrs::function::factorial::ln_factorial;

use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::Node;
use crate::model::{CladeId, Density, Inputs, Source, TreeId};

/// The density of the ages of a tree's internal nodes below its root. All its tips are of one age.
#[derive(Clone, Debug)]
pub struct AgeKernel {
    /// The tree.
    pub tree: TreeId,
    /// The birth rate less the death rate.
    net_rate: f64,
    /// The birth rate times the share of species that are sampled.
    sampled_rate: f64,
    /// The clades whose ages are given too. Without any, the density is the same under both of MCMCTree's constructions.
    given: Vec<CladeId>,
    /// The sum of the kernel's logarithm over the internal nodes, the root among them.
    sum: Saved<f64>,
    /// The given nodes from the youngest to the root, each with the number of others since the one before.
    cuts: Vec<(f64, Node, u64)>,
}

impl AgeKernel {
    /// For the rates of birth and death and the sampled share.
    pub fn new(tree: TreeId, [birth, death, share]: [f64; 3], given: Vec<CladeId>) -> Self {
        Self {
            tree,
            net_rate: birth - death,
            sampled_rate: birth * share,
            given,
            sum: Saved::default(),
            cuts: Vec::new(),
        }
    }

    fn elapsed(&self, time: f64) -> f64 {
        if self.net_rate == 0.0 { time } else { -(-self.net_rate * time).exp_m1() / self.net_rate }
    }

    /// ln D.
    fn log_divisor(&self, age: f64) -> f64 {
        match self.sampled_rate {
            0.0 => -self.net_rate * age,
            rate => ((-self.net_rate * age).exp() + rate * self.elapsed(age)).ln(),
        }
    }

    fn log_kernel(&self, age: f64) -> f64 {
        -self.net_rate * age - 2.0 * self.log_divisor(age)
    }

    /// The kernel's log integral between two ages, in a form in which no digits cancel.
    fn log_mass(&self, from: f64, to: f64) -> f64 {
        self.elapsed(to - from).ln() - self.net_rate * from - self.log_divisor(from) - self.log_divisor(to)
    }
}

impl Density for AgeKernel {
    fn sources(&self) -> Vec<Source> {
        self.given.iter().copied().map(Source::Clade).chain([Source::Tree(self.tree)]).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let tree = &inputs.state[self.tree];
        let gain = |&node: &Node| self.log_kernel(tree.height(node)) - self.log_kernel(tree.accepted().height(node));
        let mut log_density = match afresh || tree.moved_widely() {
            true => tree.internal_nodes().map(|node| self.log_kernel(tree.height(node))).sum(),
            false => *self.sum + tree.moved().iter().filter(|&&node| !tree.is_tip(node)).map(gain).sum::<f64>(),
        };
        *self.sum.overwrite() = log_density;

        self.cuts.clear();
        let given = self.given.iter().map(|&clade| inputs[clade].ancestor()).chain([tree.root()]);
        self.cuts.extend(given.map(|node| (tree.height(node), node, 0)));
        self.cuts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.cuts.dedup();
        if let [(_, _, count)] = &mut self.cuts[..] {
            *count = tree.tip_count() as u64 - 1;
        } else {
            for node in tree.internal_nodes() {
                let place = self.cuts.partition_point(|&(age, given, _)| (age, given) < (tree.height(node), node));
                let last = self.cuts.len() - 1;
                self.cuts[place.min(last)].2 += 1;
            }
        }
        // Between two given ages, the others are an ordered sample of the kernel.
        let mut from = 0.0;
        for &(age, _, count) in &self.cuts {
            log_density -= self.log_kernel(age);
            if count > 1 {
                log_density += ln_factorial(count - 1) - (count - 1) as f64 * self.log_mass(from, age);
            }
            from = age;
        }
        log_density
    }

    fn finish(&mut self, verdict: Verdict) {
        self.sum.finish(verdict);
    }
}

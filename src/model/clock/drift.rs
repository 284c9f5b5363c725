//! Rates that are free numbers, and MCMCTree's two priors on them.
//!
//! Rannala and Yang (2007), Systematic Biology 56:453.

use std::f64::consts::TAU;

use crate::data::rollback::{Journal, Marks, Saved, Verdict};
use crate::data::tree::{Node, Tree};
use crate::model::{BranchValues, ClockId, Density, Inputs, Slot, Source};

/// A rate on each branch, lognormal about a mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    /// The rates.
    pub rates: BranchValues,
    /// Their mean, which under autocorrelation is the rate at the root.
    pub mean: Slot,
    /// The variance of a rate's logarithm: in all, or under autocorrelation for a unit of time.
    pub variance: Slot,
    /// Whether the rates are those of a geometric Brownian motion at the branches' middles, rather than independent.
    pub is_autocorrelated: bool,
}

/// The density of a drifting clock's rates.
#[derive(Clone, Debug)]
pub struct DriftPrior {
    drift: Drift,
    /// The clock.
    pub clock: ClockId,
    logs: Journal<f64>,
    /// Each branch's share of the log density or, under autocorrelation, that of each internal node's two children.
    shares: Journal<f64>,
    /// The logarithms of the mean and of 2π times the variance, and the sum of the shares.
    sums: Saved<[f64; 3]>,
    stale: Marks,
}

impl DriftPrior {
    /// For the clock that has this drift.
    pub fn new(drift: Drift, clock: ClockId) -> Self {
        let zeros = Journal::new(vec![0.0; drift.rates.slots().count()]);
        Self {
            drift,
            clock,
            stale: Marks::new(zeros.len()),
            logs: zeros.clone(),
            shares: zeros,
            sums: Saved::default(),
        }
    }

    #[inline]
    fn share(&self, tree: &Tree, node: Node, variance: f64, [log_mean, log_spread, _]: [f64; 3]) -> f64 {
        let logs = &self.logs;
        match tree.children(node) {
            _ if !self.drift.is_autocorrelated && node != tree.root() => {
                -0.5 * ((logs[node] - log_mean + 0.5 * variance).powi(2) / variance + log_spread) - logs[node]
            }
            Some([left, right]) if self.drift.is_autocorrelated => {
                // The two paths from the middle of the node's branch share its lower half.
                let start = if node == tree.root() { log_mean } else { logs[node] };
                let [shared, first, second] = [node, left, right].map(|node| 0.5 * tree.duration(node));
                let [x, y] = [(left, first), (right, second)]
                    .map(|(child, own)| logs[child] - start + 0.5 * variance * (shared + own));
                let determinant = shared * (first + second) + first * second;
                let squares = (shared * (x - y).powi(2) + second * x * x + first * y * y) / (determinant * variance);
                -0.5 * (squares + determinant.ln()) - log_spread - logs[left] - logs[right]
            }
            _ => 0.0,
        }
    }
}

impl Density for DriftPrior {
    fn sources(&self) -> Vec<Source> {
        vec![Source::Clock(self.clock), Source::Slot(self.drift.variance), Source::Tree(self.drift.rates.tree)]
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        Vec::from_iter(self.drift.is_autocorrelated.then_some((self.drift.variance, -1.0)))
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, clock, drift) = (&inputs.state, &inputs[self.clock], self.drift);
        let (tree, variance, mut sums) = (&state[drift.rates.tree], state[drift.variance], *self.sums);
        let read = |node: Node| self.logs.set(node, clock.rate(state, node).ln());
        match afresh {
            true => (0..tree.node_count()).for_each(read),
            false => clock.changed_branches().iter().copied().for_each(read),
        }
        let is_new = afresh || state.is_changed(drift.mean) || state.is_changed(drift.variance);
        if is_new || !tree.rewired().is_empty() || clock.is_changed_widely(state) {
            sums = [state[drift.mean].ln(), (TAU * variance).ln(), 0.0];
            for node in 0..tree.node_count() {
                self.shares.set(node, self.share(tree, node, variance, sums));
                sums[2] += self.shares[node];
            }
        } else {
            let mut stale = std::mem::take(&mut self.stale);
            if drift.is_autocorrelated {
                let families = |node: Node| tree.parent(node).into_iter().chain([node]);
                clock.for_each_changed_branch(state, tree, |node| {
                    families(node).for_each(|node| _ = stale.insert(node))
                });
            } else {
                clock.changed_branches().iter().for_each(|&node| _ = stale.insert(node));
            }
            stale.drain(|node| {
                let share = self.share(tree, node, variance, sums);
                sums[2] += share - self.shares[node];
                self.shares.set(node, share);
            });
            self.stale = stale;
        }
        *self.sums.overwrite() = sums;
        sums[2]
    }

    fn finish(&mut self, verdict: Verdict) {
        self.logs.finish(verdict);
        self.shares.finish(verdict);
        self.sums.finish(verdict);
    }
}

//! Moves on the rates of a relaxed clock.

use rand::RngExt;

use super::bactrian;
use super::categories::{RoundedNormal, category_at, score_of};
use crate::data::tree::Node;
use crate::model::{BranchRule, BranchValues, Clock, ClockId, Model, RateLaw, State, TreeLikelihood};
use crate::sampler::{Rng, Tally};

/// A branch whose rate would take up less of a change than this is left alone, which is quicker.
const LEAST_YIELD: f64 = 0.2;

/// A relaxed clock, in categories or in continuous quantiles, with the number of changes that each of its branches carries.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Rates {
    pub clock: ClockId,
    pub categories: BranchValues,
    distribution: RateLaw,
    /// The number of categories, unless they are quantiles.
    count: Option<usize>,
    /// The number of sites that the clock acts on.
    pub sites: f64,
    pub changes: Vec<f64>,
    /// The share of its information that each site gives.
    pub sharpness: f64,
}

/// The mean and the standard deviation of the logarithm of rates. Proposals take any family for a lognormal.
pub(in crate::sampler) type MuSigma = (f64, f64);

impl Rates {
    /// Unless the clock is of another kind.
    pub fn new(model: &Model, id: ClockId) -> Option<Self> {
        let (distribution, categories, count) = match &model.inputs()[id] {
            Clock::Relaxed(clock) => (clock.distribution, clock.categories, Some(clock.category_count())),
            clock if let Some(&BranchRule::Quantiles(law, quantiles)) = clock.rule() => (law, quantiles, None),
            _ => return None,
        };
        let partitions =
            model.likelihoods().filter(|likelihood| likelihood.clock == id).flat_map(TreeLikelihood::partitions);
        let sites = partitions.map(|(patterns, _)| patterns.site_count() as f64).sum();
        let changes = vec![0.0; categories.slots().count()];
        Some(Self { clock: id, categories, distribution, count, sites, changes, sharpness: 1.0 })
    }

    pub fn mu_sigma(&self, state: &State) -> MuSigma {
        self.distribution.mu_sigma(state)
    }

    pub fn rate(&self, category: f64, (mu, sigma): MuSigma) -> f64 {
        (mu + sigma * score_of(category, self.count, || 0.5)).exp()
    }

    /// About the posterior of a branch's category, if the data put the branch near a length.
    pub fn for_length(&self, length: f64, duration: f64, shape: MuSigma) -> RoundedNormal {
        // The length is a guess, so it counts for half of the changes that it stands for, and for few at most.
        let changes = 0.5 * length * self.sites * self.sharpness;
        RoundedNormal::for_rate(self.count, shape, (length / duration).ln(), changes / (1.0 + changes / 100.0))
    }

    /// How much of a change in a branch's length its rate takes back: the data's share of the rate's precision.
    #[inline]
    fn yielding(&self, node: Node, variance: f64) -> f64 {
        let precision = self.changes[node] * variance;
        if precision > LEAST_YIELD * (1.0 + precision) { precision / (1.0 + precision) } else { 0.0 }
    }

    /// The number of a branch's changes that hold its duration no more, since its rate gives way.
    #[inline]
    pub(super) fn slack(&self, node: Node, sigma: f64) -> f64 {
        self.changes[node] * self.yielding(node, sigma * sigma)
    }

    /// Proposes another category for each branch, at about the distance that its changes allow.
    pub fn sweep(&self, model: &mut Model, tally: &mut Tally, rng: &mut Rng) {
        let sigma = self.mu_sigma(model.state()).1;
        for node in model.state()[self.categories.tree].branches() {
            tally.begin();
            let (slot, state) = (self.categories.slot(node), model.state_mut());
            let narrowness = (1.0 + self.changes[node] * sigma * sigma).sqrt();
            let hastings = if let Some(count) = self.count {
                let reach = (count as f64 * (1.5 / narrowness).min(0.5)).ceil();
                let distance = rng.random_range(1..=reach as u32) as usize;
                let turned = state[slot] as usize + if rng.random() { distance } else { count - distance };
                state.set_value(slot, (turned - if turned >= count { count } else { 0 }) as f64);
                0.0
            } else {
                let old = score_of(state[slot], None, || 0.5);
                let new = old + 2.3 / narrowness * bactrian(rng);
                state.set_value(slot, category_at(new, None));
                0.5 * (old * old - new * new)
            };
            tally.decide(model, Some(hastings), rng);
        }
    }

    /// Lets all branches give way to the proposal, if it bears on them. Returns the log Hastings ratio.
    pub(super) fn follow_all(&self, state: &mut State, rng: &mut Rng) -> f64 {
        let tree = &state[self.categories.tree];
        let (before, after) = (self.distribution.mu_sigma_of(|slot| state.accepted(slot)), self.mu_sigma(state));
        if before == after && tree.moved().is_empty() {
            return 0.0;
        }
        self.follow(state, tree.branches(), [before, after], rng)
    }

    /// Changes some branches' categories so that they keep part of their lengths. Returns the log Hastings ratio.
    ///
    /// Under each category lies a continuous quantile, which is drawn, mapped one to one, and rounded again.
    #[inline]
    pub(super) fn follow(
        &self,
        state: &mut State,
        branches: impl IntoIterator<Item = Node>,
        [(old_mu, old_sigma), (new_mu, new_sigma)]: [MuSigma; 2],
        rng: &mut Rng,
    ) -> f64 {
        // Every factor is symmetric in the two states, so that the reverse move undoes the map.
        let (variance, count) = (old_sigma * new_sigma, self.count);
        let narrowing = if old_sigma == new_sigma { 0.0 } else { (old_sigma / new_sigma).ln() };
        let mut hastings = 0.0;
        for node in branches {
            let share = self.yielding(node, variance);
            if share == 0.0 {
                continue;
            }
            let (tree, slot) = (&state[self.categories.tree], self.categories.slot(node));
            let loss = old_mu - new_mu + (tree.accepted().duration(node) / tree.duration(node)).ln();
            let stretch = if narrowing == 0.0 { 1.0 } else { (share * narrowing).exp() };
            let old = score_of(state[slot], count, || rng.random());
            let new = old * stretch + share * loss * (stretch / variance).sqrt();
            if !new.is_finite() {
                return f64::NEG_INFINITY;
            }
            state.set_value(slot, category_at(new, count));
            hastings += 0.5 * (old * old - new * new) + share * narrowing;
        }
        hastings
    }
}

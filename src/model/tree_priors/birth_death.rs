//! The birth-death prior of a tree of contemporary tips, with Yule's as the case without death.
//!
//! Gernhard (2008), Journal of Theoretical Biology 253:769; incomplete sampling after Stadler (2009), 261:58.

use statrs::function::gamma::ln_gamma;

use crate::data::rollback::{Saved, Verdict};
use crate::model::density::Density;
use crate::model::graph::{Inputs, Source};
use crate::model::state::{Slot, State, TreeId};

/// The constant factor of the density, by BEAST's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BirthDeathScaling {
    /// One.
    Unscaled,
    /// n!
    TimesOnly,
    /// n
    Oriented,
    /// 2^(n - 1) / (n - 1)!
    Labeled,
}

/// The birth-death density of a tree.
#[derive(Clone, Debug)]
pub struct BirthDeath {
    /// The tree.
    pub tree: TreeId,
    growth: Slot,
    turnover: Option<Slot>,
    sampling: Option<Slot>,
    scaling: BirthDeathScaling,
    /// The log density, but for the root's second contribution.
    sum: Saved<f64>,
}

impl BirthDeath {
    /// From birth less death, death over birth (else zero), and the probability of sampling a species (else one).
    pub fn new(
        tree: TreeId,
        growth: Slot,
        turnover: Option<Slot>,
        sampling: Option<Slot>,
        scaling: BirthDeathScaling,
    ) -> Self {
        Self { tree, growth, turnover, sampling, scaling, sum: Saved::default() }
    }

    /// The slots that it reads.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        [self.growth].into_iter().chain(self.turnover).chain(self.sampling)
    }

    /// The logarithm of its integral over all trees of some contemporary tips, whatever the rates.
    pub fn log_mass(&self, tips: usize) -> f64 {
        self.scaling.log_factor(tips as f64) - BirthDeathScaling::Labeled.log_factor(tips as f64)
    }

    /// The height at which each lineage's intensity of joining another has grown by some amount since `now`.
    ///
    /// That intensity is -ln S(h), with S(h) = (1 - a) / (ρ exp(r h) + 1 - ρ - a) for growth r, turnover a, sampling ρ.
    pub fn after(&self, state: &State, now: f64, intensity: f64) -> f64 {
        let (growth, (turnover, sampling)) = (state[self.growth], self.turnover_and_sampling(state));
        let factor = 1.0 + (1.0 - sampling - turnover) / sampling * (-growth * now).exp();
        now + (factor * intensity.exp_m1()).ln_1p() / growth
    }

    fn turnover_and_sampling(&self, state: &State) -> (f64, f64) {
        (self.turnover.map_or(0.0, |slot| state[slot]), self.sampling.map_or(1.0, |slot| state[slot]))
    }
}

impl BirthDeathScaling {
    fn log_factor(self, tips: f64) -> f64 {
        match self {
            Self::Unscaled => 0.0,
            Self::TimesOnly => ln_gamma(tips + 1.0),
            Self::Oriented => tips.ln(),
            Self::Labeled => (tips - 1.0) * std::f64::consts::LN_2 - ln_gamma(tips),
        }
    }
}

impl Density for BirthDeath {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.slots())
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        vec![(self.growth, -1.0)]
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let state = &inputs.state;
        let (tree, growth) = (&state[self.tree], state[self.growth]);
        let (turnover, sampling) = self.turnover_and_sampling(state);
        let excess = 1.0 - sampling - turnover;
        let log_base = |height: f64| {
            if excess == 0.0 { sampling } else { 1.0 - turnover + excess * (-growth * height).exp_m1() }.ln()
        };
        let node = |height: f64| -growth * height - 2.0 * log_base(height);
        if afresh || tree.moved_widely() || self.slots().any(|slot| state.is_changed(slot)) {
            let tips = tree.tip_count() as f64;
            let scale = self.scaling.log_factor(tips);
            let nodes: f64 = tree.internal_nodes().map(|index| node(tree.height(index))).sum();
            *self.sum.overwrite() =
                scale + (tips - 1.0) * (growth * sampling).ln() + tips * (-turnover).ln_1p() + nodes;
        } else {
            let moved = tree.moved().iter().filter(|&&index| !tree.is_tip(index));
            let change: f64 = moved.map(|&index| node(tree.height(index)) - node(tree.accepted().height(index))).sum();
            *self.sum.overwrite() = *self.sum.accepted() + change;
        }
        let root = tree.height(tree.root());
        *self.sum - growth * root - log_base(root)
    }

    fn finish(&mut self, verdict: Verdict) {
        self.sum.finish(verdict);
    }
}

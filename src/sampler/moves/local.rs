//! Moves on the changes of a random local clock.

use rand::RngExt;

use super::{BACTRIAN_TARGET, bactrian};
use crate::data::memory::Keeper;
use crate::data::tree::Node;
use crate::model::{BranchValues, Entry, Model, RandomLocal};
use crate::sampler::operators::Indicators;
use crate::sampler::{Rng, Tally, Tuning};

/// The share of the unused rates that a sweep moves. Only their prior holds them, and it costs a pass over all.
const IDLE_SHARE: f64 = 0.125;

/// A random local clock whose indicators and rates are free.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct LocalChanges {
    pub tally: Tally,
    pub flips: Indicators,
    indicators: BranchValues,
    pub rates: BranchValues,
    /// For the rates that are unused, and for those in use.
    tunings: [Tuning; 2],
}

impl LocalChanges {
    pub fn new(clock: &RandomLocal, flips: Indicators) -> Self {
        let tunings = [Tuning::new(1.0, Some(BACTRIAN_TARGET)); 2];
        Self { tally: Tally::default(), flips, indicators: clock.indicators, rates: clock.rates, tunings }
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("tally", &mut self.tally);
        keeper.keep("tunings", &mut self.tunings);
    }

    /// Lets the step sizes adapt anew, and clears the tally.
    pub fn reopen(&mut self) {
        self.tally = Tally::default();
        self.tunings.iter_mut().for_each(Tuning::reopen);
    }

    /// Proposes for each branch to flip its indicator, to scale its rate, and to trade both with its parent.
    pub fn sweep(&mut self, model: &mut Model, rng: &mut Rng) {
        for (rank, node) in model.state()[self.rates.tree].branches().enumerate() {
            self.tally.begin();
            let hastings = self.flips.flip(model.state_mut(), Entry::Branch(self.indicators, rank));
            self.tally.decide(model, Some(hastings), rng);
            self.scale(model, node, rng);
            self.trade(model, node, rng);
        }
    }

    fn scale(&mut self, model: &mut Model, node: Node, rng: &mut Rng) {
        let (state, slot) = (model.state_mut(), self.rates.slot(node));
        let is_on = state[self.indicators.slot(node)] != 0.0;
        if is_on || rng.random_bool(IDLE_SHARE) {
            self.tally.begin();
            let tuning = &mut self.tunings[usize::from(is_on)];
            let step = tuning.size * bactrian(rng);
            state.set_value(slot, state[slot] * step.exp());
            // A rate that rounds to zero could never leave it.
            let hastings = (state[slot] > 0.0).then_some(step);
            tuning.learn(self.tally.decide(model, hastings, rng));
        }
    }

    /// Moves a change one branch up or down. The move is its own reverse.
    fn trade(&mut self, model: &mut Model, node: Node, rng: &mut Rng) {
        let state = model.state_mut();
        let (tree, indicator) = (&state[self.rates.tree], |node| state[self.indicators.slot(node)]);
        let Some(parent) = tree.parent(node).filter(|&up| up != tree.root() && indicator(up) != indicator(node)) else {
            return;
        };
        self.tally.begin();
        for values in [self.indicators, self.rates] {
            let [lower, upper] = [node, parent].map(|node| state[values.slot(node)]);
            state.set_value(values.slot(node), upper);
            state.set_value(values.slot(parent), lower);
        }
        self.tally.decide(model, Some(0.0), rng);
    }
}

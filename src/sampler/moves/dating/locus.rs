//! Moves on one locus's rates, and how they give way to other moves.

use serde::{Deserialize, Serialize};

use super::Stepper;
use crate::data::rollback::Verdict;
use crate::data::tree::Node;
use crate::model::{Drift, Model, Slot, State};
use crate::sampler::Rng;
use crate::sampler::moves::axis::logit_step;
use crate::sampler::moves::bactrian;

/// The step in a rate's logarithm over which its curvature is measured.
const PROBE: f64 = 0.2;

/// What a locus's moves learn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Learnt {
    /// For each branch, the precision that the data give the logarithm of its length. The root has that of the sum
    /// of its two.
    pub information: Vec<f64>,
    /// For the mean alone and with the rates, and the same for the variance.
    pub shared: [Stepper; 4],
    pub split: Stepper,
    pub branches: Stepper,
}

/// One clock.
#[derive(Clone, Debug)]
pub(super) struct Locus {
    /// Its mean rate, if that is free.
    pub mean: Option<Slot>,
    /// The variance of its rates, if that is free.
    pub variance: Option<Slot>,
    /// None for a strict clock.
    pub drift: Option<Drift>,
    pub learnt: Learnt,
}

/// The variance of a rate's logarithm given all others, for a branch of this duration.
#[inline]
fn prior_variance(drift: &Drift, variance: f64, duration: f64) -> f64 {
    if drift.is_autocorrelated { 0.4 * variance * duration } else { variance }
}

/// The gain of a step in the logarithm of some numbers. It is undone, unless it is to be kept and gains.
fn probe(model: &mut Model, slots: &[Slot], step: f64, evaluate: fn(&mut Model) -> f64, keeps: bool) -> f64 {
    let state = model.state_mut();
    slots.iter().for_each(|&slot| state.set_value(slot, state[slot] * step.exp()));
    let gain = evaluate(model) + step * slots.len() as f64;
    model.finish(if keeps && gain > 0.0 { Verdict::Accept } else { Verdict::Reject });
    gain
}

impl Locus {
    pub fn new(mean: Option<Slot>, variance: Option<Slot>, drift: Option<Drift>) -> Self {
        let information = vec![0.0; drift.map_or(0, |drift| drift.rates.slots().count())];
        Self { mean, variance, drift, learnt: Learnt { information, ..Learnt::default() } }
    }

    /// The data's share of the precision of a rate's logarithm.
    #[inline]
    fn held(&self, drift: &Drift, node: Node, variance: f64, duration: f64) -> f64 {
        let ratio = self.learnt.information[node] * prior_variance(drift, variance, duration);
        ratio / (1.0 + ratio)
    }

    /// Measures each branch's information, as the likelihood's curvature.
    pub fn measure(&mut self, model: &mut Model) {
        let Some(drift) = self.drift else { return };
        for node in 0..self.learnt.information.len() {
            let tree = &model.state()[drift.rates.tree];
            let branches = tree.children(node).filter(|_| node == tree.root()).map_or(vec![node], Vec::from);
            let slots: Vec<_> = branches.into_iter().map(|branch| drift.rates.slot(branch)).collect();
            let gains = [PROBE, -PROBE].map(|step| probe(model, &slots, step, Model::evaluate_likelihoods, false));
            let curvature = -(gains[0] + gains[1]) / (PROBE * PROBE);
            self.learnt.information[node] = if curvature.is_finite() { curvature.max(0.0) } else { 0.0 };
        }
    }

    /// The mean, if it is free, and the rates: all that scales when the branches' lengths do.
    pub fn scaled(&self, state: &State) -> Vec<Slot> {
        let rates =
            self.drift.iter().flat_map(|drift| state[drift.rates.tree].branches().map(|node| drift.rates.slot(node)));
        self.mean.into_iter().chain(rates).collect()
    }

    /// Takes a step of Newton's method in the scale of all rates, and then in each, where that gains.
    pub fn climb(&self, model: &mut Model) {
        let all = self.scaled(model.state());
        for slots in [&all[..]].into_iter().chain(all.chunks(1)) {
            let [up, down] = [PROBE, -PROBE].map(|step| probe(model, slots, step, Model::evaluate, false));
            let step = (0.5 * PROBE * (up - down) / (-up - down).max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0);
            probe(model, slots, step, Model::evaluate, true);
        }
    }

    /// Lets a branch keep the part of its length that the data hold. `loss` is the logarithm of its old duration over its
    /// new one, and `middle` their geometric mean, so that the reverse move undoes this. Returns the log Hastings ratio.
    #[inline]
    pub fn give_way(&self, state: &mut State, node: Node, loss: f64, middle: f64) -> f64 {
        let Some(drift) = &self.drift else { return 0.0 };
        let (slot, step) = (drift.rates.slot(node), loss * self.held(drift, node, state[drift.variance], middle));
        if step != 0.0 {
            state.set_value(slot, state[slot] * step.exp());
        }
        step
    }

    /// The same for the sum of the root's two lengths, which is all that the data know of them. The rates keep their
    /// ratio, and the step depends on nothing else of them.
    pub fn give_way_at_root(&self, state: &mut State) -> f64 {
        let Some(drift) = &self.drift else { return 0.0 };
        let tree = &state[drift.rates.tree];
        let children = tree.children(tree.root()).expect("a tree has two tips or more");
        let sums = |weight: &dyn Fn(Node) -> f64| {
            [tree.accepted(), tree].map(|tree| children.map(|it| weight(it) * tree.duration(it))).map(|[a, b]| a + b)
        };
        let ([old, new], [before, after]) = (sums(&|child| state[drift.rates.slot(child)]), sums(&|_| 1.0));
        let step =
            (old / new).ln() * self.held(drift, tree.root(), 0.5 * state[drift.variance], (before * after).sqrt());
        for slot in children.map(|child| drift.rates.slot(child)) {
            state.set_value(slot, state[slot] * step.exp());
        }
        2.0 * step
    }

    /// Steps in the logarithms of the mean and the variance. If they `carry` the rates, each of those follows as far as
    /// the prior holds it. Returns the log Hastings ratio.
    pub fn shift(&self, state: &mut State, [of_mean, of_variance]: [f64; 2], carry: bool) -> f64 {
        let centre = |state: &State, drift: &Drift| {
            state[drift.mean].ln() - if drift.is_autocorrelated { 0.0 } else { 0.5 * state[drift.variance] }
        };
        let before = self.drift.filter(|_| carry).map(|drift| (drift, centre(state, &drift), state[drift.variance]));
        let mut hastings = 0.0;
        for (slot, step) in [(self.mean, of_mean), (self.variance, of_variance)] {
            if let Some(slot) = slot.filter(|_| step != 0.0) {
                state.set_value(slot, state[slot] * step.exp());
                hastings += step;
            }
        }
        let Some((drift, old_centre, old_variance)) = before else { return hastings };
        let (new_centre, new_variance) = (centre(state, &drift), state[drift.variance]);
        let (variance, widening) = ((old_variance * new_variance).sqrt(), 0.5 * (new_variance / old_variance).ln());
        for node in state[drift.rates.tree].branches() {
            let held = self.held(&drift, node, variance, state[drift.rates.tree].duration(node));
            let (slot, spread) = (drift.rates.slot(node), (1.0 - held) * widening);
            let (old, half) = (state[slot].ln(), if spread == 0.0 { 1.0 } else { (0.5 * spread).exp() });
            let new = new_centre + half * (half * (old - old_centre) - held * (new_centre - old_centre));
            state.set_value(slot, new.exp());
            hastings += spread + new - old;
        }
        hastings
    }

    /// Moves each rate, the split of the root's two branches, the mean and the variance.
    pub fn sweep(&mut self, model: &mut Model, rng: &mut Rng) {
        if let Some(drift) = self.drift {
            self.sweep_rates(&drift, model, rng);
        }
        for (kind, carry) in [(0, false), (1, false), (0, true), (1, true)] {
            if [self.mean, self.variance][kind].is_some() && (!carry || self.drift.is_some()) {
                self.move_shared(model, kind, carry, rng);
            }
        }
    }

    /// Moves the mean if the kind is zero, else the variance.
    pub fn move_shared(&mut self, model: &mut Model, kind: usize, carry: bool, rng: &mut Rng) {
        let (index, mut steps) = (2 * kind + usize::from(carry), [0.0; 2]);
        steps[kind] = self.learnt.shared[index].draw(rng);
        let hastings = self.shift(model.state_mut(), steps, carry);
        self.learnt.shared[index].decide(model, hastings, rng);
    }

    pub fn sweep_rates(&mut self, drift: &Drift, model: &mut Model, rng: &mut Rng) {
        let id = drift.rates.tree;
        for node in model.state()[id].branches() {
            let (slot, state) = (drift.rates.slot(node), model.state_mut());
            let prior = prior_variance(drift, state[drift.variance], state[id].duration(node));
            self.learnt.branches.tally.begin();
            let step = 2.4 * bactrian(rng) / (self.learnt.information[node] + 1.0 / prior).sqrt();
            state.set_value(slot, state[slot] * step.exp());
            self.learnt.branches.tally.decide(model, Some(step), rng);
        }
        // Under a reversible model, the data know only the sum of the two lengths at the root.
        let state = model.state_mut();
        let children = state[id].children(state[id].root()).expect("a tree has two tips or more");
        let [first, second] = children.map(|child| (drift.rates.slot(child), state[id].duration(child)));
        let (old, other) = (state[first.0] * first.1, state[second.0] * second.1);
        let (new, hastings) = logit_step(old, (0.0, old + other), self.learnt.split.draw(rng));
        state.set_value(first.0, new / first.1);
        state.set_value(second.0, (old + other - new) / second.1);
        self.learnt.split.decide(model, hastings, rng);
    }
}

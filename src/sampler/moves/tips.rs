//! Moves on the heights of tips whose dates are sampled.

use super::branches::{MuSigma, Rates};
use super::{BACTRIAN_TARGET, bactrian};
use crate::data::tree::Node;
use crate::model::{Entry, Model, Slot, TreeId};
use crate::sampler::operators::reflect;
use crate::sampler::{Rng, Tally, Tuning};

/// A tip whose height is free.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Date {
    tip: Node,
    slot: Slot,
    /// For the tip alone, and for the tip with its parent.
    pub tunings: [Tuning; 2],
}

impl Date {
    pub fn new(tip: Node, slot: Slot) -> Self {
        Self { tip, slot, tunings: [Tuning::new(0.1, Some(BACTRIAN_TARGET)); 2] }
    }

    /// Proposes to move the tip, and then the tip and its parent together, since a short branch pins each to the other.
    ///
    /// `clocks` are those of `rates` that are on the tree, and give way.
    pub fn step(
        &mut self,
        model: &mut Model,
        id: TreeId,
        (rates, clocks): (&[Rates], &[(usize, MuSigma)]),
        tally: &mut Tally,
        rng: &mut Rng,
    ) {
        for (tuning, with_parent) in self.tunings.iter_mut().zip([false, true]) {
            tally.begin();
            let state = model.state_mut();
            let (tree, old) = (&state[id], state[self.slot]);
            let Some((parent, sibling)) = tree.parent_and_sibling(self.tip) else { return };
            let (gap, (mut lower, mut upper)) = (tree.duration(self.tip), state.bounds(Entry::Value(self.slot)));
            if with_parent {
                (lower, upper) = (lower.max(tree.height(sibling) - gap), upper.min(tree.ceiling(parent) - gap));
            } else {
                upper = upper.min(tree.height(parent));
            }
            // The range is the same before and after, and a longer step would only fold back into it.
            let fills_range = tuning.size > 0.5 * (upper - lower);
            let new = reflect(old, tuning.size.min(0.5 * (upper - lower)) * bactrian(rng), lower, upper);
            state.set_value(self.slot, new);
            if with_parent {
                state.set_height(id, parent, new + gap);
            }
            let stretched = if with_parent { &[parent, sibling][..] } else { &[self.tip] };
            let follow = |&(index, shape): &(usize, MuSigma)| {
                rates[index].follow(state, stretched.iter().copied(), [shape; 2], rng)
            };
            let hastings = clocks.iter().map(follow).sum();
            let accepted = tally.decide(model, Some(hastings), rng);
            if !(accepted && fills_range) {
                tuning.learn(accepted);
            }
        }
    }
}

//! Unbounded coordinates of the state space. Steps along different axes commute.

use std::sync::Arc;

use crate::data::tree::Node;
use crate::model::{Entry, Slot, State, TreeId};

/// One coordinate.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sampler) enum Axis {
    /// A number itself.
    Linear(Slot),
    /// The mean of some numbers, which all take the same step.
    Level(Arc<[Slot]>),
    /// The mean logarithm of some positive numbers, which all take the same factor.
    Scale(Arc<[Slot]>),
    /// The logarithm of a number's distance from a point.
    Log(Slot, f64),
    /// The logit of a number's place between its bounds.
    Logit(Slot),
    /// The logarithm of one member of a kept sum, relative to their geometric mean. Each has a weight in that sum.
    Share(Slot, Arc<[(Slot, f64)]>),
    /// The logarithm of the summed gaps between each node and its older child. Any scaling of those leaves a valid tree.
    Gaps(TreeId),
    /// The logarithm of the root's gap alone. It stands in no direction with that tree's other gaps.
    Root(TreeId),
}

/// Lists that steps reuse.
#[derive(Clone, Debug, Default)]
pub(in crate::sampler) struct Scratch {
    order: Vec<Node>,
}

impl Axis {
    pub fn position(&self, state: &State) -> f64 {
        match *self {
            Self::Linear(slot) => state[slot],
            Self::Level(ref slots) => slots.iter().map(|&slot| state[slot]).sum::<f64>() / slots.len() as f64,
            Self::Scale(ref slots) => slots.iter().map(|&slot| state[slot].ln()).sum::<f64>() / slots.len() as f64,
            Self::Log(slot, origin) => (state[slot] - origin).abs().ln(),
            Self::Logit(slot) => {
                let (lower, upper) = state.bounds(Entry::Value(slot));
                ((state[slot] - lower) / (upper - state[slot])).ln()
            }
            Self::Share(slot, ref members) => {
                state[slot].ln() - members.iter().map(|member| state[member.0].ln()).sum::<f64>() / members.len() as f64
            }
            Self::Root(id) => (state.get(Entry::Root(id)) - state.bounds(Entry::Root(id)).0).ln(),
            Self::Gaps(id) => {
                let tree = &state[id];
                tree.internal_nodes().map(|node| tree.height(node) - tree.floor(node)).sum::<f64>().ln()
            }
        }
    }

    /// Takes a step, and returns the logarithm of its Jacobian. A proposal scales a tree's gaps once at most.
    pub fn step(&self, state: &mut State, step: f64, scratch: &mut Scratch) -> f64 {
        match *self {
            Self::Linear(slot) => {
                state.set_value(slot, state[slot] + step);
                0.0
            }
            Self::Level(ref slots) => {
                slots.iter().for_each(|&slot| state.set_value(slot, state[slot] + step));
                0.0
            }
            Self::Scale(ref slots) => {
                let factor = step.exp();
                slots.iter().for_each(|&slot| state.set_value(slot, state[slot] * factor));
                step * slots.len() as f64
            }
            Self::Log(slot, origin) => {
                let new = origin + (state[slot] - origin) * step.exp();
                state.set_value(slot, new);
                // A number that rounds to its origin could never leave it.
                if new == origin { f64::NEG_INFINITY } else { step }
            }
            Self::Logit(slot) => {
                let (new, jacobian) = logit_step(state[slot], state.bounds(Entry::Value(slot)), step);
                state.set_value(slot, new);
                jacobian
            }
            Self::Share(slot, ref members) => {
                let sum = |state: &State| members.iter().map(|&(member, weight)| state[member] * weight).sum::<f64>();
                let kept = sum(state);
                state.set_value(slot, state[slot] * step.exp());
                let factor = kept / sum(state);
                members.iter().for_each(|&(member, _)| state.set_value(member, state[member] * factor));
                let alive = members.iter().all(|member| state[member.0] > 0.0);
                if alive { step + members.len() as f64 * factor.ln() } else { f64::NEG_INFINITY }
            }
            Self::Root(id) => {
                let (old, floor) = (state.get(Entry::Root(id)), state.bounds(Entry::Root(id)).0);
                state.set(Entry::Root(id), floor + (old - floor) * step.exp());
                step
            }
            Self::Gaps(id) => {
                let factor = step.exp();
                state[id].top_down_into(&mut scratch.order);
                for &node in scratch.order.iter().rev() {
                    let tree = &state[id];
                    if !tree.is_tip(node) {
                        let gap = tree.height(node) - tree.accepted().floor(node);
                        state.set_height(id, node, tree.floor(node) + gap * factor);
                    }
                }
                (state[id].tip_count() - 1) as f64 * step
            }
        }
    }
}

/// Where a step on the logit scale between two bounds leads, and the logarithm of its Jacobian.
pub(in crate::sampler) fn logit_step(old: f64, (lower, upper): (f64, f64), step: f64) -> (f64, f64) {
    let new = lower + (upper - lower) / (1.0 + (upper - old) / (old - lower) * (-step).exp());
    (new, ((new - lower) / (old - lower) * ((upper - new) / (upper - old))).ln())
}

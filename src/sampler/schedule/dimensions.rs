//! A file's state space as a product of simple parts, over which densities can be normalised.

use super::coverage::Coverage;
use crate::model::{Clock, ClockId, Entry, Model, Slot, TreeId};
use crate::sampler::Operator;
use crate::sampler::moves::axis::Axis;

/// A number that can take any value between two bounds, which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The number.
    pub slot: Slot,
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

/// Positive numbers whose weighted sum is fixed. The state may bound them further.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptSum {
    /// The numbers, each with its weight.
    pub members: Vec<(Slot, f64)>,
    /// The sum.
    pub total: f64,
}

/// Operators whose state space is no such product, such as one that moves only some of a tree's heights.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the states that the operator `{0}` reaches are not a space that Ferine can integrate over")]
pub struct UnknownSpace(pub String);

/// All that a file's operators move.
///
/// Every density is relative to one measure: length for each number, for each height, and for all members of a kept
/// sum but the last; and a count of the rooted topologies, and of the categories on the branches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dimensions {
    /// The numbers that are free on their own.
    pub numbers: Vec<Interval>,
    /// The kept sums.
    pub sums: Vec<KeptSum>,
    /// The trees whose heights are free, each with whether its topology is free too.
    pub trees: Vec<(TreeId, bool)>,
    /// The relaxed clocks whose categories are free.
    pub clocks: Vec<ClockId>,
}

impl Dimensions {
    /// The space of these operators around the model's state.
    pub fn new(model: &Model, operators: &[Operator]) -> Result<Self, UnknownSpace> {
        let (state, coverage) = (model.state(), Coverage::new(model.state(), operators));
        if let Some(odd) = operators.iter().find(|operator| operator.weight > 0.0 && !coverage.covers(&operator.kind)) {
            return Err(UnknownSpace(odd.name.clone()));
        }
        let mut dimensions = Self::default();
        for (&slot, axis) in &coverage.axes {
            let (lower, upper) = state.bounds(Entry::Value(slot));
            match axis {
                Axis::Share(_, members) if members[0].0 == slot => {
                    let total = members.iter().map(|&(member, weight)| state[member] * weight).sum();
                    dimensions.sums.push(KeptSum { members: members.to_vec(), total });
                }
                Axis::Share(..) => {}
                &Axis::Log(_, origin) if state[slot] < origin => {
                    dimensions.numbers.push(Interval { slot, lower, upper: upper.min(origin) });
                }
                &Axis::Log(_, lower) => dimensions.numbers.push(Interval { slot, lower, upper }),
                _ => dimensions.numbers.push(Interval { slot, lower, upper }),
            }
        }
        dimensions.trees = coverage.heights.iter().map(|&tree| (tree, coverage.topologies.contains(&tree))).collect();
        let is_free = |&id: &ClockId| matches!(&model.inputs()[id], Clock::Relaxed(clock) if coverage.frees(&clock.categories.parameter()));
        dimensions.clocks = model.inputs().clocks().filter(is_free).collect();
        Ok(dimensions)
    }
}

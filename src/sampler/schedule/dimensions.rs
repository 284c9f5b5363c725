//! A file's state space as a product of simple parts, over which densities can be normalised.

use super::coverage::Coverage;
use crate::model::{BranchValues, Clock, ClockId, Entry, Model, Slot, TreeId};
use crate::sampler::moves::axis::Axis;
use crate::sampler::operators::{Indicators, Kind};
use crate::sampler::{Operator, Space};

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

/// A part of the space that can be integrated over only if its prior is independent of the rest.
#[derive(Clone, Debug, PartialEq)]
pub enum Apart {
    /// Indicators, under the measure of their flips.
    Indicators(Indicators),
    /// A real number on each branch.
    Reals(BranchValues),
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
    /// The other parts, each with the name of an operator on it.
    pub apart: Vec<(Apart, String)>,
}

impl Dimensions {
    /// The space of these operators around the model's state.
    pub fn new(model: &Model, operators: &[Operator]) -> Result<Self, UnknownSpace> {
        let (state, coverage) = (model.state(), Coverage::new(model.state(), operators));
        let mut dimensions = Self::default();
        let on_branches = model.inputs().clocks().flat_map(|clock| model.inputs()[clock].branch_values());
        let reals: Vec<_> = on_branches.filter(|values| !values.are_whole).collect();
        for operator in operators.iter().filter(|operator| operator.weight > 0.0) {
            let moves =
                |values: &&BranchValues| Space::new(state, std::slice::from_ref(operator)).moves_slot(values.slot(0));
            let parts = match &operator.kind {
                Kind::BitFlip(flips) => vec![Apart::Indicators(flips.clone())],
                kind if coverage.covers(kind) => {
                    reals.iter().filter(moves).map(|&values| Apart::Reals(values)).collect()
                }
                _ => return Err(UnknownSpace(operator.name.clone())),
            };
            for part in parts {
                if dimensions.apart.iter().all(|known| known.0 != part) {
                    dimensions.apart.push((part, operator.name.clone()));
                }
            }
        }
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

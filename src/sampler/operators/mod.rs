//! BEAST's operators, as a file writes them.

mod empirical;
mod indicators;
mod mixture;
mod parameter;
pub(super) mod skygrid;
pub(super) mod tree;

pub use empirical::TreeSample;
pub use indicators::Indicators;
pub(super) use mixture::Mixture;
pub(super) use parameter::reflect;
pub use parameter::{Boundary, ScaleMode};

use super::metropolis::Proposal;
use super::{Rng, Tally, Tuning};
use crate::model::{Grid, Model, Parameter, State, TreeId};

/// What an operator does. "Size" is its tuning value.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Multiplies by a number between f and 1 / f. The size is 1 / f - 1.
    Scale(Parameter, ScaleMode),
    /// Multiplies the first parameter by such a number, and divides the second by it.
    UpDown(Parameter, Parameter),
    /// Moves up to the size between two of at least two entries, keeping their sum under these positive weights.
    DeltaExchange(Parameter, Vec<f64>),
    /// Moves one entry by up to the size.
    RandomWalk(Parameter, Boundary),
    /// Draws one entry between its bounds, narrowed to this range. Together they are finite.
    Uniform(Parameter, (f64, f64)),
    /// As `Uniform`, among whole numbers, for this many entries.
    UniformInteger(Parameter, (f64, f64), usize),
    /// Moves a whole number, from one to this many, between two of at least two entries.
    IntegerExchange(Parameter, u32),
    /// Turns one of some indicators on or off.
    BitFlip(Indicators),
    /// Swaps two of at least two entries, this many times.
    Swap(Parameter, usize),
    /// Draws a skygrid's sizes, with a step of the size in the logarithm of their precision.
    Skygrid(Grid),
    /// Slides a node up or down the tree, by a normal step if true, else by a uniform one whose width is the size.
    SubtreeSlide(TreeId, bool),
    /// Regrafts a subtree at a half-normal distance.
    SubtreeLeap(TreeId),
    /// Swaps a subtree with its uncle.
    NarrowExchange(TreeId),
    /// Swaps any two subtrees.
    WideExchange(TreeId),
    /// Regrafts a subtree anywhere below the root.
    WilsonBalding(TreeId),
    /// Regrafts a subtree at the same height.
    FixedHeightRegraft(TreeId),
    /// Jumps to any tree of a sample: by the Metropolis rule if true, else always.
    Empirical(TreeSample, bool),
}

/// A move with its share of the steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    /// Its name in reports and state files.
    pub name: String,
    /// Its share of the steps, relative to the others'.
    pub weight: f64,
    /// What it does.
    pub kind: Kind,
    /// Its step size, for the kinds that have one.
    pub tuning: Option<Tuning>,
    /// What it has done so far.
    pub tally: Tally,
}

impl Operator {
    /// An operator that has not run yet.
    pub fn new(name: impl Into<String>, weight: f64, kind: Kind, tuning: Option<Tuning>) -> Self {
        Self { name: name.into(), weight, kind, tuning, tally: Tally::default() }
    }

    /// The tuning value as BEAST prints it: the scale factor f, or else the size.
    pub fn tuning_value(&self) -> Option<f64> {
        let scales = matches!(self.kind, Kind::Scale(..) | Kind::UpDown(..));
        self.tuning.map(|tuning| if scales { 1.0 / (1.0 + tuning.size) } else { tuning.size })
    }

    /// Makes one proposal, decides on it and learns from it.
    pub(super) fn step(&mut self, model: &mut Model, rng: &mut Rng, scratch: &mut tree::Scratch) {
        self.tally.begin();
        let proposal = self.propose(model.state_mut(), rng, scratch);
        let accepted = self.tally.decide(model, proposal, rng);
        if let Some(tuning) = &mut self.tuning {
            tuning.learn(accepted);
        }
    }

    pub(super) fn propose(&self, state: &mut State, rng: &mut Rng, scratch: &mut tree::Scratch) -> Proposal {
        let size = self.tuning.map_or(1.0, |tuning| tuning.size);
        match self.kind {
            Kind::Scale(ref entries, mode) => parameter::scale(state, entries, mode, size, rng),
            Kind::UpDown(ref up, ref down) => parameter::up_down(state, up, down, size, rng),
            Kind::DeltaExchange(ref entries, ref weights) => parameter::exchange(state, entries, weights, size, rng),
            Kind::RandomWalk(ref entries, boundary) => parameter::walk(state, entries, boundary, size, rng),
            Kind::Uniform(ref entries, range) => parameter::uniform(state, entries, range, rng),
            Kind::UniformInteger(ref entries, range, count) => parameter::integers(state, entries, range, count, rng),
            Kind::IntegerExchange(ref entries, most) => parameter::exchange_integers(state, entries, most, rng),
            Kind::BitFlip(ref indicators) => indicators.flip_any(state, rng),
            Kind::Swap(ref entries, count) => parameter::swap(state, entries, count, rng),
            Kind::SubtreeSlide(id, normal) => tree::slide(state, id, size, normal, rng, scratch),
            Kind::Skygrid(ref grid) => skygrid::update(state, grid, size, rng),
            Kind::SubtreeLeap(id) => tree::leap(state, id, size, rng, scratch),
            Kind::NarrowExchange(id) => tree::narrow_exchange(state, id, rng),
            Kind::WideExchange(id) => tree::wide_exchange(state, id, rng),
            Kind::Empirical(ref sample, weighed) => sample.jump(state, weighed, rng),
            Kind::WilsonBalding(id) => tree::wilson_balding(state, id, rng),
            Kind::FixedHeightRegraft(id) => tree::fixed_height_regraft(state, id, rng, scratch),
        }
    }
}

#[cfg(test)]
mod tests;

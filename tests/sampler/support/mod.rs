//! What the sampler's tests and the calibration suite share.

#![allow(dead_code, reason = "each test crate uses a part")]

pub mod analysis;
pub mod judge;
pub mod matrix;
pub mod parsimony;
pub mod simulate;

use ferine::data::tree::{Tip, Tree};
use ferine::model::{
    Coalescent, Demography, Distribution, Entry, Model, Parameter, Slot, Statistic, Term, TermId, TreeId,
};
use ferine::sampler::operators::{Kind, ScaleMode};
use ferine::sampler::{Chain, Operator, Rng, Tuning};
use rand::SeedableRng;

/// The range of an operator that adds no bounds of its own.
pub const ANYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// The one place where tests build a chain. The model has been evaluated at a valid state.
pub fn chain(model: Model, operators: Vec<Operator>, seed: u64) -> Chain {
    // The jump keeps the chain's numbers apart from those of a simulation with the same seed.
    let mut rng = rng(seed);
    rng.jump();
    Chain::new(model, operators, rng)
}

/// The default sampler, which warms up first.
pub fn default_chain(model: Model, operators: Vec<Operator>, seed: u64) -> Chain {
    chain(model, operators, seed).with_own_moves(ferine::sampler::Start::Drawn)
}

/// An operator whose step size adapts.
pub fn adaptive(weight: f64, kind: Kind) -> Operator {
    Operator::new(format!("{kind:?}"), weight, kind, Some(Tuning::new(0.3, Some(Tuning::TARGET))))
}

/// An operator whose step size is fixed, so that every step preserves the target exactly.
pub fn fixed(kind: Kind, size: f64) -> Operator {
    Operator::new(format!("{kind:?}"), 1.0, kind, Some(Tuning::new(size, None)))
}

pub fn entries(slots: &[Slot]) -> Parameter {
    slots.iter().copied().map(Entry::Value).collect()
}

/// Tips at these heights, named by their numbers.
pub fn tips(heights: impl IntoIterator<Item = f64>) -> Vec<Tip> {
    heights.into_iter().enumerate().map(|(tip, height)| Tip { name: tip.to_string(), height }).collect()
}

/// The tips below each internal node as bits, in order: equal for equal topologies of up to 64 tips.
pub fn clades(tree: &Tree) -> Vec<u64> {
    let mut below = vec![0; tree.node_count()];
    for node in tree.top_down().into_iter().rev() {
        below[node] = tree.children(node).map_or_else(|| 1 << node, |[left, right]| below[left] | below[right]);
    }
    let mut clades = below.split_off(tree.tip_count());
    clades.sort_unstable();
    clades
}

/// The log density of one term on a tree.
pub fn on_tree(tree: &Tree, term: impl FnOnce(&mut Model, TreeId) -> Term) -> f64 {
    let mut model = Model::default();
    let tree = model.state_mut().add_tree(tree.clone());
    let term = term(&mut model, tree);
    model.factor("term", term);
    model.reset();
    model.log_posterior()
}

/// BEAUti's classic and newer moves on a tree.
pub fn tree_operators(model: &Model, tree: TreeId) -> Vec<Operator> {
    vec![
        adaptive(3.0, Kind::Scale(model.state().heights(tree, false, true), ScaleMode::One)),
        adaptive(15.0, Kind::Uniform(model.state().heights(tree, true, false), ANYWHERE)),
        adaptive(5.0, Kind::SubtreeSlide(tree, true)),
        adaptive(10.0, Kind::SubtreeLeap(tree)),
        adaptive(5.0, Kind::NarrowExchange(tree)),
        adaptive(1.0, Kind::WideExchange(tree)),
        adaptive(1.0, Kind::WilsonBalding(tree)),
        adaptive(2.0, Kind::FixedHeightRegraft(tree)),
    ]
}

/// Shorthands for building a model whose every term is in the posterior.
pub trait Build {
    fn value(&mut self, value: f64) -> Slot;
    fn bounded(&mut self, value: f64, lower: f64, upper: f64) -> Slot;
    fn factor(&mut self, name: &str, term: Term) -> TermId;
    fn prior(&mut self, name: &str, distribution: impl Into<Distribution>, of: Statistic) -> TermId;
    /// Puts a coalescent of constant size on a tree.
    fn coalescent(&mut self, tree: TreeId, size: Slot) -> Demography;
}

impl Build for Model {
    fn value(&mut self, value: f64) -> Slot {
        self.state_mut().add_value(value)
    }

    fn bounded(&mut self, value: f64, lower: f64, upper: f64) -> Slot {
        let slot = self.value(value);
        self.state_mut().restrict(slot, lower, upper);
        slot
    }

    fn factor(&mut self, name: &str, term: Term) -> TermId {
        let term = self.add_term(name, term);
        self.set_target(&self.target().chain([term]).collect::<Vec<_>>());
        term
    }

    fn prior(&mut self, name: &str, distribution: impl Into<Distribution>, of: Statistic) -> TermId {
        self.factor(name, Term::Prior(distribution.into(), vec![of]))
    }

    fn coalescent(&mut self, tree: TreeId, size: Slot) -> Demography {
        let demography = Demography { size, growth: None, half_time: None };
        self.factor("coalescent", Term::density(Coalescent::new(tree, demography)));
        demography
    }
}

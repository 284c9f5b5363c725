//! The normalising constants of priors and working priors, without any likelihood.
//!
//! Whatever has a known integral is taken out of the product. The rest falls into independent parts, and each is
//! weighed against a normalised reference: by forward draws where those suffice, else by a ladder of tempered chains.

mod apart;
mod confine;
mod forward;
mod importance;
mod improper;
mod ladder;
mod numbers;
mod product;
mod trees;

pub use confine::{Confinement, confine, confine_signed};
pub use improper::{Improper, boundless_priors, improper_priors};

use self::product::Product;
use super::Estimate;
use crate::model::{Model, Slot, State, TermId, TreeId};
use crate::sampler::{Operator, Rng, Space, UnknownSpace};

/// A number or a tree of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variable {
    /// A number.
    Number(Slot),
    /// A tree.
    Tree(TreeId),
}

/// The logarithm of the integral of the product of `terms` over all that the operators move, where each term of
/// `within` is positive. Tree likelihoods are passed over. The model's state is valid under all these terms.
///
/// An improper prior is left out, and so is every factor whose integral depends on its variable.
pub fn log_mass(
    model: &Model,
    operators: &[Operator],
    terms: &[TermId],
    within: &[TermId],
    rng: &mut Rng,
) -> Result<Estimate, UnknownSpace> {
    let mut product = Product::new(model, operators, terms, within)?;
    let improper: Vec<_> = improper::find(&product, f64::INFINITY).iter().map(|found| found.variable).collect();
    let known = Estimate::exact(product.integrate_known(&improper));
    let is_proper = |part: &Product| !improper.iter().any(|variable| part.blocks.contains_key(variable));
    let weigh = |part: Product| importance::log_mass(&part, rng).unwrap_or_else(|| ladder::log_mass(part, rng));
    let parts = product.into_parts();
    // Trees are drawn on tips of fixed heights.
    let state = model.state();
    let is_drawn = |variable| parts.iter().any(|part| part.blocks.contains_key(&variable));
    let tips = state.trees().filter(|&tree| is_drawn(Variable::Tree(tree))).flat_map(|tree| state.tip_heights(tree));
    if let Some((_, slot)) = tips.into_iter().find(|tip| is_drawn(Variable::Number(tip.1))) {
        return Err(UnknownSpace(name_of_mover(state, operators, slot).into()));
    }
    Ok(known + parts.into_iter().filter(is_proper).map(weigh).sum())
}

/// The name of the first operator that moves a slot.
fn name_of_mover<'o>(state: &State, operators: &'o [Operator], slot: Slot) -> &'o str {
    let moves = |operator: &&Operator| Space::new(state, std::slice::from_ref(operator)).moves_slot(slot);
    operators.iter().find(moves).map_or("", |operator| &operator.name)
}

/// The least number in a range that passes a test, which every larger one passes too. It has eleven right digits.
fn least(lower: f64, upper: f64, passes: impl Fn(f64) -> bool) -> f64 {
    // Halving the count of numbers in between takes as few steps for 1e-100 as for 1.
    let rank = |x: f64| i128::from(x.abs().to_bits()) * if x < 0.0 { -1 } else { 1 };
    let number = |rank: i128| f64::from_bits(rank.unsigned_abs() as u64).copysign(rank as f64);
    let (mut below, mut above) = (rank(lower), rank(upper));
    while above - below > 1 << 14 {
        let middle = (below + above) / 2;
        *(if passes(number(middle)) { &mut above } else { &mut below }) = middle;
    }
    number(above)
}

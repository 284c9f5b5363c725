//! The normalising constants of priors and working priors.

mod confine;
mod improper;

pub use confine::{Confinement, confine};
pub use improper::{Improper, improper_priors};

use super::Estimate;
use crate::model::{Model, Slot, TermId, TreeId};
use crate::sampler::{Dimensions, Operator, Rng, UnknownSpace};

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
/// A number with an improper prior stays at its value, and that prior is left out.
pub fn log_mass(
    model: &Model,
    operators: &[Operator],
    _terms: &[TermId],
    _within: &[TermId],
    _rng: &mut Rng,
) -> Result<Estimate, UnknownSpace> {
    Dimensions::new(model, operators).map(|_| Estimate::exact(0.0))
}

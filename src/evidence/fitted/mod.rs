//! The marginal likelihood by a short path from the posterior to a working distribution that is fitted to it.
//!
//! The working distribution has a mass of one. Its factors are the numbers with the roots' heights, then each tree's
//! topology, its heights from the root down, and the rates of its branches.

pub(super) mod bridge;
mod context;
mod ladder;
mod numbers;
mod pilot;
mod rates;
mod ratio;
mod table;
mod topology;
mod tree;

pub use ladder::Estimator;

use self::numbers::Numbers;
use self::tree::FittedTree;
use crate::model::{Model, State, Term, TermId};
use crate::sampler::Dimensions;

/// Fits a working distribution to some states, and adds its terms to the model, outside the target.
fn add_working_distribution(model: &mut Model, dimensions: &Dimensions, states: &[State]) -> Vec<TermId> {
    let numbers = Numbers::fit(model, dimensions, states);
    let trees = model.state().trees().filter_map(|id| FittedTree::fit(model, dimensions, id, states));
    let terms: Vec<_> = trees.map(Term::density).chain([Term::density(numbers)]).collect();
    terms.into_iter().map(|term| model.add_term("working distribution", term)).collect()
}

#[cfg(test)]
mod tests;

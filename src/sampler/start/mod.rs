//! A first state that meets every bound and constraint, or an error that names those in conflict.

mod demands;
mod heights;
mod topology;
mod trees;
mod values;

use rand::RngExt;
pub use trees::StartingTree;

use self::demands::Demands;
use self::heights::Limits;
use super::{Operator, Rng, Space};
use crate::model::{BranchRule, Clock, Entry, Model, Slot, TermId, TreeId};

/// Why a chain cannot start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StartError {
    /// Terms that no state satisfies, with the message that names them.
    #[error("{message}")]
    Terms {
        /// The terms.
        terms: Vec<TermId>,
        /// The cause.
        message: String,
    },
    /// A number that lies outside its bounds.
    #[error("the value {value} lies outside its bounds, {lower} to {upper}")]
    Bounds {
        /// The number's slot.
        slot: Slot,
        /// The number.
        value: f64,
        /// Its lower bound.
        lower: f64,
        /// Its upper bound.
        upper: f64,
    },
}

impl StartError {
    fn terms(model: &Model, cause: &str, mut terms: Vec<TermId>) -> Self {
        terms.dedup();
        let names: Vec<_> = terms.iter().map(|&term| model.name(term)).collect();
        Self::Terms { message: format!("{cause}: {}", names.join("; ")), terms }
    }
}

/// Draws the starting trees and rate categories, and repairs what the operators could move. The model is then evaluated.
///
/// The model's target is set, and each tree has the tips of its recipe, in the recipe's order.
pub fn initialise(
    model: &mut Model,
    trees: &[(TreeId, StartingTree)],
    operators: &[Operator],
    rng: &mut Rng,
) -> Result<(), StartError> {
    let space = Space::new(model.state(), operators);
    let demands = Demands::new(model);
    values::repair(model, &space, &demands, operators)?;
    for (id, recipe) in trees {
        let mut tree = recipe.realise(model.state(), rng);
        let dates: Vec<_> = model.state().tip_heights(*id).collect();
        dates.iter().for_each(|&(tip, slot)| tree.set_height(tip, model.state()[slot]));
        if dates.iter().any(|&(tip, _)| tree.duration(tip) <= 0.0) {
            Limits::new(&tree, []).fit(&mut tree);
        }
        topology::repair(
            model,
            &space,
            &demands,
            *id,
            (&mut tree, matches!(recipe, StartingTree::Coalescent { .. })),
            rng,
        )?;
        model.state_mut().replace_tree(*id, tree);
    }
    for clock in model.inputs().clocks() {
        if let Clock::Relaxed(clock) = &model.inputs()[clock] {
            let (values, count) = (clock.categories, clock.category_count());
            values.slots().for_each(|slot| model.state_mut().set_value(slot, rng.random_range(0..count) as f64));
        } else if let Some(&BranchRule::Quantiles(_, quantiles)) = model.inputs()[clock].rule() {
            for slot in quantiles.slots() {
                let (lower, upper) = model.state().bounds(Entry::Value(slot));
                model.state_mut().set_value(slot, lower + rng.sample::<f64, _>(rand::distr::Open01) * (upper - lower));
            }
        }
    }
    values::lift_origins(model, &space, &demands);
    check(model).or_else(|error| if values::search(model, &space, operators, rng) { Ok(()) } else { Err(error) })
}

/// Evaluates the model afresh, as after loading a state, and fails unless a chain can start there.
pub fn check(model: &mut Model) -> Result<(), StartError> {
    let state = model.state();
    if let Some(slot) = state.slots().find(|&slot| !state.is_within_bounds(slot)) {
        let (lower, upper) = state.bounds(Entry::Value(slot));
        return Err(StartError::Bounds { slot, value: state[slot], lower, upper });
    }
    model.reset();
    match impossible(model) {
        terms if terms.is_empty() => Ok(()),
        terms => Err(StartError::terms(model, "the starting state has no positive, finite density under", terms)),
    }
}

fn impossible(model: &Model) -> Vec<TermId> {
    model.target().filter(|&term| !model.log_density(&[term]).is_finite()).collect()
}

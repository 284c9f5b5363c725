//! Brings numbers into the support of their priors.

use std::collections::HashSet;

use rand::RngExt;

use super::demands::Demands;
use super::{StartError, impossible};
use crate::data::rollback::Verdict;
use crate::model::{Entry, Model, SerialBirthDeath, Slot, Term};
use crate::sampler::operators::tree::Scratch;
use crate::sampler::operators::{Indicators, Kind};
use crate::sampler::{Operator, Rng, Space};

/// Moves each sampled number that its priors or bounds exclude to a place that they allow.
pub(super) fn repair(
    model: &mut Model,
    space: &Space,
    demands: &Demands,
    operators: &[Operator],
) -> Result<(), StartError> {
    // Moving one of these would change a sum that the chain then keeps, or make a fraction of a whole number.
    let mut left_to_search = HashSet::<&Entry>::new();
    for operator in operators {
        match &operator.kind {
            Kind::DeltaExchange(entries, _)
            | Kind::IntegerExchange(entries, _)
            | Kind::UniformInteger(entries, ..)
            | Kind::BitFlip(Indicators { entries, .. }) => left_to_search.extend(entries),
            _ => {}
        }
    }
    let is_repairable = |&slot: &Slot| space.moves_slot(slot) && !left_to_search.contains(&Entry::Value(slot));
    for slot in model.state().slots().filter(is_repairable) {
        let ranges = demands.values.iter().filter(|range| range.of == slot);
        let (value, bounds) = (model.state()[slot], model.state().bounds(Entry::Value(slot)));
        let (lower, upper) =
            ranges.clone().fold(bounds, |(low, up), range| (low.max(range.lower), up.min(range.upper)));
        let terms: Vec<_> = ranges.map(|range| range.term).collect();
        if (lower, upper) == (value, value) && bounds.0 == bounds.1 {
            continue;
        } else if lower >= upper && !terms.is_empty() {
            return Err(StartError::terms(model, "no value lies within its bounds and the range of", terms));
        }
        // At the edge many densities vanish, and a scale operator would stay there for ever.
        let at_edge = !terms.is_empty() && (value == lower || value == upper);
        if at_edge || !(lower..=upper).contains(&value) {
            let (edge, inwards) = if value <= lower { (lower, 1.0) } else { (upper, -1.0) };
            let reach = (upper - lower).min(if edge == 0.0 { 1.0 } else { edge.abs() });
            model.state_mut().set_value(slot, edge + inwards * 0.1 * reach);
        }
    }
    for term in model.target().collect::<Vec<_>>() {
        if let Term::Dirichlet { values, sum, .. } = model.term(term) {
            let (values, factor) = (values.clone(), sum / values.iter().map(|&slot| model.state()[slot]).sum::<f64>());
            if (factor - 1.0).abs() > 1e-12 && values.iter().all(|&slot| space.moves_slot(slot)) {
                let state = model.state_mut();
                values.iter().for_each(|&slot| state.set_value(slot, state[slot] * factor));
            }
        }
    }
    Ok(())
}

/// Lifts each sampled origin of a birth-death process that lies below its tree's root, as far as its range allows.
pub(super) fn lift_origins(model: &mut Model, space: &Space, demands: &Demands) {
    for term in model.target().collect::<Vec<_>>() {
        let Term::Density(density) = model.term(term) else { continue };
        let Some(prior) = density.downcast_ref::<SerialBirthDeath>() else { continue };
        let (origin, root) = (prior.process.origin, model.state().get(Entry::Root(prior.tree)));
        let ranges = demands.values.iter().filter(|range| range.of == origin);
        let upper = ranges.fold(model.state().bounds(Entry::Value(origin)).1, |upper, range| upper.min(range.upper));
        if space.moves_slot(origin) && model.state()[origin] <= root && root < upper {
            model.state_mut().set_value(origin, (1.1 * root).min(0.5 * (root + upper)));
        }
    }
}

/// Walks with the operators, never to a greater shortfall, and tells whether it reached a possible state.
///
/// This meets demands that are not plain ranges, such as a bound on the tree's length or an overflowing density.
pub(super) fn search(model: &mut Model, space: &Space, operators: &[Operator], rng: &mut Rng) -> bool {
    let movable = |term| {
        let (slots, trees) = model.inputs().expand(&model.term(term).sources());
        slots.iter().any(|&slot| space.moves_slot(slot))
            || trees.iter().any(|&tree| space.moves_root(tree) || space.moves_inner_nodes(tree))
    };
    if !model.state().slots().all(|slot| model.state().is_within_bounds(slot))
        || !impossible(model).into_iter().all(movable)
    {
        return false;
    }
    let (mut scratch, mut left) = (Scratch::default(), shortfall(model));
    // Many proposals between evaluations cover more ground, and few keep what is met already.
    for round in 0..2000 {
        let before = model.state().clone();
        // With a distance to follow, steps of any size are tried one by one, and only those that gain are kept.
        let guided = left.1 > 0.0;
        for _ in 0..if guided { 1 } else { 1 << (round % 8) } {
            let mut operator = operators[rng.random_range(0..operators.len())].clone();
            if let Some(tuning) = operator.tuning.as_mut().filter(|_| guided) {
                tuning.size *= 10f64.powf(rng.random_range(-2.0..2.0));
            }
            let state = model.state_mut();
            let valid =
                operator.weight > 0.0 && operator.propose(state, rng, &mut scratch).is_some() && state.is_valid();
            state.finish(if valid { Verdict::Accept } else { Verdict::Reject });
        }
        model.reset();
        match shortfall(model) {
            (0, _) => return true,
            new if new < left || (new == left && !guided) => left = new,
            _ => *model.state_mut() = before,
        }
    }
    false
}

/// The number of impossible terms, and how far their statistics lie from their priors' ranges.
fn shortfall(model: &Model) -> (usize, f64) {
    let (terms, mut distance) = (impossible(model), 0.0);
    for &term in &terms {
        if let Term::Prior(distribution, of) = model.term(term) {
            let (lower, upper) = distribution.support();
            let values = of.iter().flat_map(|statistic| model.statistic(statistic));
            distance += values.map(|value| (lower - value).max(value - upper).max(0.0)).sum::<f64>();
        }
    }
    (terms.len(), distance)
}

//! Operators and their schedule.

use std::collections::HashSet;

use super::{
    Reader,
    blocks::Block,
    node::{Node, Read},
    object::Object,
    parameters::{ANY, NamedParameter},
    tree_model::NamedTree,
};
use crate::{
    input::{Positive, Problem, value::Weight},
    model::{Demography, Entry, Parameter, TreeId},
    sampler::{
        Operator, Tuning,
        operators::{Boundary, Indicators, Kind, ScaleMode},
    },
};

/// An operator with the element's weight, and with a tuning if it has a `size`.
pub(super) fn operator(node: &Node, name: String, kind: Kind, size: Option<f64>) -> Read<Object> {
    let weight = weight(node)?;
    let target = if node.has("targetAcceptance") { fraction(node, "targetAcceptance")? } else { Tuning::TARGET };
    let adapts = node.or("autoOptimize", true)?;
    let tuning = size.map(|size| Tuning::new(size, adapts.then_some(target)));
    Ok(Object::Operator(Operator::new(name, weight, kind, tuning)))
}

pub(super) fn weight(node: &Node) -> Read<f64> {
    node.required("weight").map(|Weight(weight)| weight)
}

fn fraction(node: &Node, name: &str) -> Read<f64> {
    let value: f64 = node.required(name)?;
    if value > 0.0 && value < 1.0 {
        Ok(value)
    } else {
        Err(node.error_at(name, format!("`{name}` must lie between 0 and 1")))
    }
}

fn scale_size(node: &Node) -> Read<Option<f64>> {
    // Factors are drawn between f and 1 / f, so either end can be given.
    let Positive(factor) = node.required("scaleFactor")?;
    match factor.max(1.0 / factor) - 1.0 {
        size if size.is_normal() => Ok(Some(size)),
        _ => Err(node.error_at("scaleFactor", "`scaleFactor` must lie between 0 and 1")),
    }
}

/// A number that is moved twice at once would make the Hastings ratio wrong.
pub(super) fn check_distinct<'a>(node: &Node, mut entries: impl Iterator<Item = &'a Entry>) -> Read<()> {
    let mut seen = HashSet::new();
    if entries.all(|entry| seen.insert(entry)) { Ok(()) } else { Err(node.error("this operator moves a value twice")) }
}

/// The parameter that an operator moves, and the operator's name.
fn moved(node: &Node, verb: &str) -> Read<(Parameter, String)> {
    let NamedParameter { name, entries, .. } = node.one()?;
    check_distinct(node, entries.iter())?;
    Ok((entries, format!("{verb}({name})")))
}

/// As [`moved`], for an operator that proposes fractions.
fn moved_continuously(node: &Node, verb: &str) -> Read<(Parameter, String)> {
    let (entries, name) = moved(node, verb)?;
    if entries.iter().any(|entry| matches!(entry, Entry::Branch(values, _) if values.are_whole)) {
        return Err(
            node.error(format!("<{}> cannot move rate categories or indicators, which are whole numbers", node.name()))
        );
    }
    Ok((entries, name))
}

pub fn scale(_: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved_continuously(node, "scale")?;
    let mode = match (node.or("scaleAllIndependently", false)?, node.or("scaleAll", false)?) {
        (true, _) => ScaleMode::Each,
        (_, true) => ScaleMode::Together,
        _ => ScaleMode::One,
    };
    operator(node, name, Kind::Scale(entries, mode), scale_size(node)?)
}

pub fn up_down(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (mut name, mut sides) = (String::new(), [Vec::new(), Vec::new()]);
    for (direction, entries) in ["up", "down"].into_iter().zip(&mut sides) {
        for part in node.parts(direction) {
            for (_, parameter) in part.each::<NamedParameter>() {
                name += &format!("{direction}:{} ", parameter.name);
                entries.extend(parameter.entries);
            }
            for (_, tree) in part.each::<NamedTree>() {
                name += &format!("{direction}:{} ", tree.name);
                entries.extend(reader.state().heights(tree.id, true, true));
            }
        }
    }
    if name.is_empty() {
        return Err(node.missing("a parameter in <up> or <down>"));
    }
    check_distinct(node, sides.iter().flatten())?;
    let [up, down] = sides;
    operator(node, name, Kind::UpDown(up, down), scale_size(node)?)
}

pub fn delta_exchange(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved_continuously(node, "deltaExchange")?;
    if entries.len() < 2 {
        return Err(node.missing("a parameter of at least two values"));
    }
    let weights = node.or("parameterWeights", vec![1.0; entries.len()])?;
    if weights.len() != entries.len() || weights.iter().any(|&weight| weight <= 0.0 || weight.is_infinite()) {
        return Err(node.error_at("parameterWeights", format!("this needs {} weights above zero", entries.len())));
    }
    let Positive(delta) = node.required("delta")?;
    if !node.or("integer", false)? {
        return operator(node, name, Kind::DeltaExchange(entries, weights), Some(delta));
    }
    if delta != f64::from(delta as u32) {
        Err(node.error_at("delta", "an exchange of whole numbers needs a whole `delta`"))
    } else if weights.iter().any(|&weight| weight != weights[0]) {
        Err(node.error_at("parameterWeights", "an exchange of whole numbers needs equal weights"))
    } else if entries.iter().any(|&entry| reader.state().get(entry).fract() != 0.0) {
        Err(node.missing("a parameter that starts at whole numbers"))
    } else {
        operator(node, name, Kind::IntegerExchange(entries, delta as u32), None)
    }
}

pub fn bit_flip(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved(node, "bitFlip")?;
    let state = reader.state();
    let is_bit = |&entry: &Entry| match entry {
        Entry::Value(slot) => state[slot] == 0.0 || state[slot] == 1.0,
        Entry::Branch(values, _) => values.are_whole && state.bounds(entry) == (0.0, 1.0),
        _ => false,
    };
    if !entries.iter().all(is_bit) {
        return Err(node.missing("a parameter whose values are 0 or 1"));
    }
    operator(node, name, Kind::BitFlip(Indicators { entries, by_sum: node.or("usesPriorOnSum", true)? }), None)
}

/// Whether every entry has a finite lower bound, and whether every one has a finite upper bound, within `range`.
fn finite_ends(reader: &mut Reader, entries: &[Entry], range: (f64, f64)) -> (bool, bool) {
    let state = reader.state();
    let bounds = entries.iter().map(|&entry| state.room(entry));
    bounds.fold((true, true), |(below, above), (lower, upper)| {
        (below && lower.max(range.0).is_finite(), above && upper.min(range.1).is_finite())
    })
}

pub fn random_walk(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved_continuously(node, "randomWalkOperator")?;
    let conditions = [
        ("reflecting", Boundary::Reflect),
        ("rejecting", Boundary::Reject),
        ("absorbing", Boundary::Reject),
        ("log", Boundary::Log),
        ("logit", Boundary::Logit),
    ];
    let boundary = node.choice("boundaryCondition", &conditions)?.unwrap_or(Boundary::Reflect);
    match (boundary, finite_ends(reader, &entries, ANY)) {
        (Boundary::Log, (false, _)) => Err(node.missing("a parameter with a lower bound")),
        (Boundary::Logit, (false, _) | (_, false)) => Err(node.missing("a parameter with both bounds")),
        _ => {
            operator(node, name, Kind::RandomWalk(entries, boundary), Some(node.required::<Positive>("windowSize")?.0))
        }
    }
}

fn uniform_range(reader: &mut Reader, node: &Node, entries: &[Entry]) -> Read<(f64, f64)> {
    let range = (node.or("lower", ANY.0)?, node.or("upper", ANY.1)?);
    if range.0 < range.1 && finite_ends(reader, entries, range) == (true, true) {
        return Ok(range);
    }
    Err(node.missing("a finite range: `lower` and `upper`, here or on its parameter"))
}

pub fn uniform(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved_continuously(node, "uniform")?;
    let range = uniform_range(reader, node, &entries)?;
    operator(node, name, Kind::Uniform(entries, range), None)
}

pub fn uniform_integer(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved(node, "uniformInteger")?;
    if entries.iter().any(|entry| matches!(entry, Entry::Branch(values, _) if !values.are_whole)) {
        return Err(
            node.error(format!("<{}> cannot move quantiles or rates, which are not whole numbers", node.name()))
        );
    }
    let range = uniform_range(reader, node, &entries)?;
    let count = node.count("count", 1..=entries.len())?.unwrap_or(1);
    operator(node, name, Kind::UniformInteger(entries, range, count), None)
}

/// Redrawing reaches the same whole numbers as walking among them, so the posterior is the same.
pub fn integer_walk(reader: &mut Reader, node: &Node) -> Read<Object> {
    let redraw = uniform_integer(reader, node)?;
    let message = "this runs as a <uniformIntegerOperator>, which samples the same posterior";
    reader.problems.push(Problem::warning(node.span(), message));
    Ok(redraw)
}

pub fn swap(_: &mut Reader, node: &Node) -> Read<Object> {
    let (entries, name) = moved(node, "swapOperator")?;
    if entries.len() < 2 {
        return Err(node.missing("a parameter of at least two values"));
    }
    let count = node.count("size", 1..=entries.len() / 2)?.unwrap_or(1);
    operator(node, name, Kind::Swap(entries, count), None)
}

/// An operator on a tree that has no tuning.
pub fn on_tree(node: &Node, verb: &str, kind: fn(TreeId) -> Kind) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    operator(node, format!("{verb}({})", tree.name), kind(tree.id), None)
}

pub fn subtree_slide(_: &mut Reader, node: &Node) -> Read<Object> {
    node.only("swapInRandomRate", false)?;
    node.only("swapInRandomTrait", false)?;
    let tree: NamedTree = node.one()?;
    let kind = Kind::SubtreeSlide(tree.id, node.or("gaussian", true)?);
    operator(node, format!("subtreeSlide({})", tree.name), kind, Some(node.or("size", Positive(1.0))?.0))
}

pub fn subtree_leap(_: &mut Reader, node: &Node) -> Read<Object> {
    node.only("slideOnly", false)?;
    node.choice("distanceKernel", &[("normal", ())])?;
    let tree: NamedTree = node.one()?;
    let size = node.or("size", Positive(1.0))?.0;
    operator(node, format!("subtreeLeap({})", tree.name), Kind::SubtreeLeap(tree.id), Some(size))
}

pub fn wilson_balding(_: &mut Reader, node: &Node) -> Read<Object> {
    // Old files name the population here, and the move has never used it.
    node.first::<Demography>();
    on_tree(node, "wilsonBalding", Kind::WilsonBalding)
}

pub fn schedule(_: &mut Reader, node: &Node) -> Read<Object> {
    node.only("sequential", false)?;
    let operators: Vec<Operator> = node.several::<Block>()?.into_iter().flat_map(|block| block.0).collect();
    if operators.iter().all(|operator| operator.weight == 0.0) {
        return Err(node.missing("an operator with a weight above zero"));
    }
    Ok(Object::Schedule(operators))
}

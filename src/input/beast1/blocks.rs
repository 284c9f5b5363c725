//! Operators on blocks of numbers: the adaptive multivariate normal, and Hamiltonian Monte Carlo.
//!
//! Each is read for the states that it reaches, and becomes simple operators that reach the same ones. The default
//! sampler then learns the numbers' covariance, as it does for any others.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    operators::{check_distinct, weight},
    parameters::{NamedParameter, UNIT},
    priors::Density,
};
use crate::{
    input::{Positive, Problem},
    model::{Entry, Grid, Parameter, Slot, State, Term},
    sampler::{
        Operator, Tuning,
        operators::{Boundary, Kind, ScaleMode},
    },
};

/// The operators that one element stands for.
#[derive(Clone)]
pub struct Block(pub Vec<Operator>);

/// The scale on which a block moves some numbers, which limits where they can go.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Plain,
    /// They keep their sign.
    Log,
    /// They stay between zero and one.
    Logit,
    /// They stay positive, and keep their sum.
    Shares,
}

/// A scale for some parameters, or else for a range of its operator's parameter.
#[derive(Clone)]
pub struct Transform {
    scale: Scale,
    sum: Option<f64>,
    slots: Vec<Slot>,
    range: Range<usize>,
}

/// The numbers that a gradient is taken in, and the skygrids that it is taken of.
#[derive(Clone, Default)]
pub struct Gradient {
    pub slots: Vec<Slot>,
    grids: Vec<Grid>,
}

fn parameters(node: &Node) -> Read<Vec<Slot>> {
    Ok(node.each::<NamedParameter>().map(|(_, it)| it.slots(node)).collect::<Read<Vec<_>>>()?.concat())
}

fn range(node: &Node) -> Read<Range<usize>> {
    let start = node.count("start", 1..=usize::MAX)?.unwrap_or(1);
    Ok(start - 1..node.count("end", start..=usize::MAX)?.unwrap_or(usize::MAX))
}

pub fn transform(_: &mut Reader, node: &Node) -> Read<Object> {
    node.only("every", 1usize)?;
    let scales =
        [("none", Scale::Plain), ("log", Scale::Log), ("logit", Scale::Logit), ("logConstrainedSum", Scale::Shares)];
    let scale = node.choice("type", &scales)?.ok_or_else(|| node.missing("the attribute `type`"))?;
    let sum = node.optional::<Positive>("sum")?.map(|sum| sum.0);
    // BEAST applies a transform to the whole of the parameters inside it.
    let slots = parameters(node)?;
    let range = if slots.is_empty() { range(node)? } else { 0..slots.len() };
    Ok(Object::Transform(Transform { scale, sum, slots, range }))
}

pub fn sign_transform(_: &mut Reader, node: &Node) -> Read<Object> {
    let slots = parameters(node)?;
    // Without a range it acts only on numbers that have a bound at zero, and so limits nothing.
    let is_idle = !(slots.is_empty() || node.has("start") && node.has("end"));
    let scale = if is_idle { Scale::Plain } else { Scale::Log };
    Ok(Object::Transform(Transform { scale, sum: None, slots, range: range(node)? }))
}

impl Transform {
    /// The numbers that it acts on, in an operator on `own`.
    fn members<'a>(&'a self, own: &'a [Slot], node: &Node) -> Read<&'a [Slot]> {
        let all = if self.slots.is_empty() { own } else { &self.slots };
        let end = if self.range.end == usize::MAX { all.len() } else { self.range.end };
        let members = all.get(self.range.start..end).filter(|members| !members.is_empty());
        members.ok_or_else(|| node.error("a transform here reaches beyond its parameter"))
    }
}

/// The move of one number on a scale.
fn single(state: &State, slot: Slot, scale: Scale) -> Kind {
    let (entries, (lower, upper)) = (vec![Entry::Value(slot)], state.bounds(Entry::Value(slot)));
    match scale {
        Scale::Logit if lower < UNIT.0 || upper > UNIT.1 => Kind::Uniform(entries, UNIT),
        Scale::Logit => Kind::RandomWalk(entries, Boundary::Logit),
        Scale::Plain => Kind::RandomWalk(entries, Boundary::Reflect),
        Scale::Log | Scale::Shares => Kind::Scale(entries, ScaleMode::Together),
    }
}

/// Moves for some numbers under their transforms, each with how many of the numbers it moves.
fn moves(
    reader: &mut Reader,
    node: &Node,
    moved: &[Slot],
    own: &[Slot],
    transforms: &[Transform],
) -> Read<Vec<(Kind, usize)>> {
    let entries = |slots: &[Slot]| slots.iter().copied().map(Entry::Value).collect::<Parameter>();
    check_distinct(node, entries(moved).iter())?;
    let (state, mut scales, mut moves) = (reader.state(), HashMap::new(), Vec::new());
    let is_moved: HashSet<_> = moved.iter().collect();
    for transform in transforms {
        let members = transform.members(own, node)?;
        scales.extend(members.iter().map(|&slot| (slot, transform.scale)));
        if transform.scale != Scale::Shares {
            continue;
        }
        if members.len() < 2 || members.iter().any(|slot| state[*slot] <= 0.0 || !is_moved.contains(slot)) {
            return Err(node.missing("at least two moving values above zero in a logConstrainedSum"));
        }
        // BEAST's first accepted move brings them to this sum.
        let total: f64 = members.iter().map(|&slot| state[slot]).sum();
        let sum = transform.sum.unwrap_or(if transform.slots.is_empty() { members.len() as f64 } else { total });
        for &slot in members {
            state.restrict(slot, 0.0, f64::INFINITY);
            if (sum / total - 1.0).abs() > 1e-9 {
                state.set_value(slot, state[slot] * sum / total);
            }
        }
        moves.push((Kind::DeltaExchange(entries(members), vec![1.0; members.len()]), members.len()));
    }
    let scaled = moved.iter().map(|&slot| (slot, scales.get(&slot).copied().unwrap_or(Scale::Plain)));
    let singles = scaled.filter(|pair| pair.1 != Scale::Shares);
    moves.extend(singles.map(|(slot, scale)| (single(state, slot, scale), 1)));
    Ok(moves)
}

/// Shares out the element's weight. Their sizes always adapt, since the element's own does not suit them.
fn block(node: &Node, verb: &str, moves: Vec<(Kind, usize)>) -> Read<Object> {
    let unit = weight(node)? / moves.iter().map(|part| part.1).sum::<usize>() as f64;
    let count = moves.len();
    let operator = |((kind, numbers), number): ((Kind, usize), usize)| {
        let tuning =
            (!matches!(kind, Kind::Uniform(..) | Kind::Skygrid(_))).then(|| Tuning::new(0.2, Some(Tuning::TARGET)));
        Operator::new(format!("{verb}(part {number} of {count})"), unit * numbers as f64, kind, tuning)
    };
    Ok(Object::Block(Block(moves.into_iter().zip(1..).map(operator).collect())))
}

pub fn multivariate_normal(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (own, transforms) = (parameters(node)?, node.several::<Transform>()?);
    let moved: Vec<Slot> = transforms.iter().flat_map(|transform| &transform.slots).chain(&own).copied().collect();
    let moves = moves(reader, node, &moved, &own, &transforms)?;
    reader.describe(node, format_args!("{} numbers, sampled with Ferine's own moves", moved.len()));
    block(node, "multivariateNormal", moves)
}

pub fn skygrid_gradient(reader: &mut Reader, node: &Node) -> Read<Object> {
    let grid =
        node.one::<Density>()?.grid(&reader.analysis.model).ok_or_else(|| node.missing("a <gmrfSkyGridLikelihood>"))?;
    let slots = match node.choice("wrtParameter", &[("logPopulationSizes", true), ("precision", false)])? {
        Some(true) => grid.log_sizes.clone(),
        Some(false) => vec![grid.precision],
        None => return Err(node.missing("the attribute `wrtParameter`")),
    };
    Ok(Object::Gradient(Gradient { slots, grids: vec![grid] }))
}

/// The gradient of a prior on numbers.
pub fn gradient(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (density, mut slots) = (node.one::<Density>()?, parameters(node)?);
    if slots.is_empty() {
        let model = &reader.analysis.model;
        let Some(Term::Prior(_, of)) = density.only_term(model) else { return Err(node.missing("a parameter")) };
        slots = model.inputs().expand(&of.iter().flat_map(|of| of.sources()).collect::<Vec<_>>()).0;
    }
    Ok(Object::Gradient(Gradient { slots, grids: Vec::new() }))
}

/// Gradients side by side, or else the sum of gradients in the same numbers.
pub fn gradients(node: &Node, side_by_side: bool) -> Read<Object> {
    let mut all = Gradient::default();
    for Gradient { slots, grids } in node.several()? {
        if side_by_side || all.slots.is_empty() {
            all.slots.extend(slots);
        } else if all.slots != slots {
            return Err(node.error("these gradients are not in the same parameter"));
        }
        all.grids.extend(grids);
    }
    Ok(Object::Gradient(all))
}

pub fn hamiltonian(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (Gradient { slots, grids }, own) = (node.one()?, parameters(node)?);
    let own = if own.is_empty() { slots } else { own };
    let mut moved = own.clone();
    if let Some(part) = node.part("mask") {
        let mask = parameters(part)?;
        if mask.len() != own.len() {
            return Err(part.missing(&format!("a parameter of {} values", own.len())));
        }
        let mut is_open = mask.into_iter().map(|slot| reader.state()[slot] != 0.0);
        moved.retain(|_| is_open.next() == Some(true));
    }
    if moved.is_empty() {
        return Err(node.error("this operator moves nothing"));
    }
    let mut parts = Vec::new();
    for grid in grids {
        let members: HashSet<_> = grid.log_sizes.iter().copied().chain([grid.precision]).collect();
        if members.is_subset(&moved.iter().copied().collect()) {
            moved.retain(|slot| !members.contains(slot));
            parts.push((Kind::Skygrid(grid), members.len()));
        }
    }
    let transforms: Vec<Transform> = node.first().into_iter().collect();
    parts.extend(moves(reader, node, &moved, &own, &transforms)?);
    let message = "Hamiltonian Monte Carlo is not run: Ferine samples these parameters with its own moves";
    reader.problems.push(Problem::warning(node.span(), message).with_help("the posterior is the same"));
    block(node, "hamiltonian", parts)
}

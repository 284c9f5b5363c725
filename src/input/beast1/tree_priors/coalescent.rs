//! Populations whose size is a smooth function of time, and the coalescent in them.

use super::add;
use crate::input::beast1::{
    Reader,
    node::{Node, Read},
    object::Object,
    parameters::{ANY, NOT_NEGATIVE, UNIT},
    taxa::Taxa,
    tree_model::NamedTree,
};
use crate::model::{CladeId, Coalescent, Demography, Growth, Scope, Slot};

fn demography(reader: &mut Reader, node: &Node, growth: Option<Growth>, half_time: Option<Slot>) -> Read<Object> {
    Ok(Object::Demography(Demography { size: reader.number(node, "populationSize", NOT_NEGATIVE)?, growth, half_time }))
}

fn growth(reader: &mut Reader, node: &Node, range: (f64, f64)) -> Read<Growth> {
    Ok(match reader.maybe_number(node, "doublingTime", range)? {
        Some(time) => Growth::DoublingTime(time),
        None => Growth::Rate(reader.number(node, "growthRate", range)?),
    })
}

pub fn constant_size(reader: &mut Reader, node: &Node) -> Read<Object> {
    demography(reader, node, None, None)
}

pub fn exponential_growth(reader: &mut Reader, node: &Node) -> Read<Object> {
    let growth = growth(reader, node, ANY)?;
    demography(reader, node, Some(growth), None)
}

pub fn logistic_growth(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (growth, half_time) = (growth(reader, node, NOT_NEGATIVE)?, reader.number(node, "t50", NOT_NEGATIVE)?);
    demography(reader, node, Some(growth), Some(half_time))
}

pub fn expansion(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (pace, is_doubling_time) = growth(reader, node, NOT_NEGATIVE)?.pace();
    let ancestral = reader.number(node, "ancestralPopulationProportion", UNIT)?;
    demography(reader, node, Some(Growth::Expansion { pace, is_doubling_time, ancestral }), None)
}

/// The clade of one set of taxa, which `node` gives.
pub(super) fn clade(reader: &mut Reader, tree: &NamedTree, node: &Node, taxa: &Taxa) -> Read<CladeId> {
    let tip = |name| {
        tree.tips.get(name).copied().ok_or_else(|| node.error(format!("the tree `{}` lacks `{name}`", tree.name)))
    };
    let tips = taxa.names().map(tip).collect::<Read<Vec<_>>>()?;
    if tips.is_empty() {
        return Err(node.error("this set of taxa is empty"));
    }
    Ok(reader.analysis.model.add_clade(tree.id, tips))
}

fn scope(reader: &mut Reader, tree: &NamedTree, node: &Node) -> Read<Scope> {
    let mut scope = Scope::default();
    if let Some(part) = node.part("include") {
        let clade = clade(reader, tree, part, &part.one()?)?;
        if reader.analysis.model.inputs()[clade].tips().len() < 2 {
            return Err(part.missing("at least two taxa"));
        }
        scope.include = Some(clade);
    }
    if let Some(part) = node.part("exclude") {
        for taxa in part.several()? {
            scope.exclude.push(clade(reader, tree, part, &taxa)?);
        }
    }
    Ok(scope)
}

pub fn likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    let demography: Demography = node.inside("model")?;
    let (tree, clades): (NamedTree, _) = match node.part("intervals") {
        Some(intervals) => {
            let intervals = intervals.part("treeIntervals").unwrap_or(intervals);
            (intervals.one()?, intervals)
        }
        None => (node.inside("populationTree")?, node),
    };
    let scope = scope(reader, &tree, clades)?;
    let size = match (demography.growth, demography.half_time) {
        (None, _) => "constant size",
        (Some(Growth::Expansion { .. }), _) => "expansion growth",
        (_, None) => "exponential growth",
        _ => "logistic growth",
    };
    let part = if scope.is_whole() { "" } else { "a part of " };
    reader.describe(node, format_args!("coalescent with {size} on {part}{}", tree.name));
    add(reader, node, Coalescent::within(tree.id, demography, scope))
}

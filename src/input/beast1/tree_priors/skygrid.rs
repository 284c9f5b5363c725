//! The skygrid, the skyride and their block update.

use super::{add, positive_slots, restart, slots};
use crate::input::beast1::{
    Reader,
    node::{Node, Read},
    object::Object,
    operators::operator,
    parameters::{NOT_NEGATIVE, NamedParameter},
    priors::Density,
    tree_model::NamedTree,
};
use crate::{
    input::Positive,
    model::{Entry, Grid, Skygrid, Slot, Smoothing, Spacing},
    sampler::operators::Kind,
};

fn trees(node: &Node) -> Read<Vec<NamedTree>> {
    match node.part("intervals") {
        Some(part) if part.part("treeIntervals").is_some() => part.parts("treeIntervals").map(Node::one).collect(),
        Some(part) => part.several(),
        None => node.required_part("populationTree")?.several(),
    }
}

fn field(reader: &mut Reader, node: &Node, trees: &[NamedTree], log_sizes: Vec<Slot>, spacing: Spacing) -> Read<Grid> {
    // BEAST only resets these, and logs them.
    if let Some(part) = node.part("groupSizes") {
        restart(reader, &slots(part)?, |_| 1.0);
    }
    let precision = reader.number(node, "precisionParameter", NOT_NEGATIVE)?;
    Ok(Grid { trees: trees.iter().map(|tree| tree.id).collect(), ploidy: Vec::new(), log_sizes, precision, spacing })
}

/// A skygrid's spacing, with its number of points and its last.
fn spacing(reader: &mut Reader, node: &Node) -> Read<(Spacing, f64, f64)> {
    if let Some(part) = node.part("gridPoints") {
        // The points outrank these, as in BEAST.
        reader.maybe_number(node, "numGridPoints", NOT_NEGATIVE)?;
        reader.maybe_number(node, "cutOff", NOT_NEGATIVE)?;
        let points = positive_slots(reader, part)?;
        let heights: Vec<_> = points.iter().map(|&slot| reader.state()[slot]).collect();
        if !heights.is_sorted_by(|a, b| a < b) {
            return Err(part.error("each grid point must be higher than the one before"));
        }
        return Ok((Spacing::Points(points), heights.len() as f64, heights[heights.len() - 1]));
    }
    let (points, cut_off) =
        (reader.number(node, "numGridPoints", NOT_NEGATIVE)?, reader.number(node, "cutOff", NOT_NEGATIVE)?);
    match (reader.state()[points], reader.state()[cut_off]) {
        (points, height) if height.is_normal() => Ok((Spacing::Even(cut_off), points, height)),
        _ => Err(node.required_part("cutOff")?.error("the cut-off must be a height above zero")),
    }
}

pub fn skygrid(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (sizes, trees) = (node.required_part("populationSizes")?, trees(node)?);
    let (log_sizes, (spacing, points, height)) = (slots(sizes)?, spacing(reader, node)?);
    let count = log_sizes.len();
    if points < 1.0 || points + 1.0 != count as f64 {
        return Err(
            sizes.error(format!("{points} grid points cannot part {count} sizes; give one point fewer than sizes"))
        );
    }
    let mut grid = field(reader, node, &trees, log_sizes, spacing)?;
    if let Some(part) = node.part("ploidy") {
        grid.ploidy = positive_slots(reader, part)?;
        if grid.ploidy.len() != trees.len() {
            return Err(part.error(format!("<ploidy> needs one value for each tree, which makes {}", trees.len())));
        }
    }
    let names: Vec<_> = trees.iter().map(|tree| &tree.name[..]).collect();
    reader.describe(node, format_args!("skygrid of {count} sizes up to {height} on {}", names.join(", ")));
    add(reader, node, Skygrid::new(grid))
}

/// The sizes in `part`. A single new one is repeated, as in BEAST.
fn skyride_sizes(reader: &mut Reader, part: &Node, count: usize) -> Read<Vec<Slot>> {
    let (child, parameter) = part.each::<NamedParameter>().next().ok_or_else(|| part.missing("a parameter"))?;
    let mut sizes = parameter.slots(part)?;
    if let ([first], false) = (&sizes[..], child.has("idref")) {
        let (value, (lower, upper)) = (reader.state()[*first], reader.state().bounds(Entry::Value(*first)));
        sizes = (0..count).map(|_| reader.state().add_value(value)).collect();
        sizes.iter().for_each(|&slot| reader.state().restrict(slot, lower, upper));
        let named = reader.analysis.names.parameters.iter_mut().filter(|(id, _)| Some(id.as_str()) == child.id());
        named.for_each(|(_, slots)| slots.clone_from(&sizes));
        let entries = sizes.iter().copied().map(Entry::Value).collect();
        reader.redefine(child, Object::Parameter(NamedParameter::new(parameter.name, entries)));
    }
    if sizes.len() != count {
        let given = sizes.len();
        return Err(part.error(format!("a skyride needs a size for each of the {count} coalescences, and has {given}")));
    }
    Ok(sizes)
}

pub fn skyride(reader: &mut Reader, node: &Node) -> Read<Object> {
    if !node.or("oldSkyride", true)? {
        return skygrid(reader, node);
    }
    let trees = trees(node)?;
    let [tree] = &trees[..] else { return Err(node.error("a skyride takes one tree; a skygrid takes several")) };
    let log_sizes = skyride_sizes(reader, node.required_part("populationSizes")?, tree.tips.len() - 1)?;
    let (smoothing, name) = match (node.or("timeAwareSmoothing", true)?, node.or("rescaleByRootHeight", true)?) {
        (false, _) => (Smoothing::Uniform, "uniform"),
        (true, false) => (Smoothing::ByTime, "time-aware"),
        (true, true) => (Smoothing::ByShareOfRoot, "time-aware"),
    };
    let grid = field(reader, node, &trees, log_sizes, Spacing::Coalescences(smoothing))?;
    reader.describe(node, format_args!("skyride with {name} smoothing on {}", tree.name));
    add(reader, node, Skygrid::new(grid))
}

pub fn block_update(reader: &mut Reader, node: &Node) -> Read<Object> {
    let grid =
        node.one::<Density>()?.grid(&reader.analysis.model).ok_or_else(|| node.missing("a skygrid or a skyride"))?;
    let factor = node.optional::<Positive>("scaleFactor")?.map_or(1.0, |factor| factor.0);
    if factor == 1.0 && !node.or("autoOptimize", true)? {
        return Err(node.error_at("autoOptimize", "a block update that keeps the precision fixed is not supported"));
    }
    operator(node, node.name().into(), Kind::Skygrid(grid), None)
}

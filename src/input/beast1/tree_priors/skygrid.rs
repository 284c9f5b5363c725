//! The skygrid and its block update.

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
    model::{Grid, Skygrid, Term},
    sampler::operators::Kind,
};

pub fn prior(reader: &mut Reader, node: &Node) -> Read<Object> {
    let sizes = node.required_part("populationSizes")?;
    let log_sizes = sizes.one::<NamedParameter>()?.slots(sizes)?;
    let precision = reader.number(node, "precisionParameter", NOT_NEGATIVE)?;
    let (points, cut_off) =
        (reader.number(node, "numGridPoints", NOT_NEGATIVE)?, reader.number(node, "cutOff", NOT_NEGATIVE)?);
    let (points, height) = (reader.state()[points], reader.state()[cut_off]);
    if points < 1.0 || points + 1.0 != log_sizes.len() as f64 {
        return Err(sizes.error(format!(
            "{points} grid points cannot part {} sizes; give one point fewer than sizes",
            log_sizes.len()
        )));
    } else if !height.is_normal() {
        return Err(node.required_part("cutOff")?.error("the cut-off must be a height above zero"));
    }
    let trees: Vec<NamedTree> = node.required_part("populationTree")?.several()?;
    let names: Vec<_> = trees.iter().map(|tree| &tree.name[..]).collect();
    reader.describe(node, format_args!("skygrid of {} sizes up to {height} on {}", log_sizes.len(), names.join(", ")));
    let grid = Grid { trees: trees.iter().map(|tree| tree.id).collect(), log_sizes, precision, cut_off };
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(Skygrid::new(grid)))))
}

pub fn block_update(reader: &mut Reader, node: &Node) -> Read<Object> {
    let skygrid = match node.one::<Density>()?.terms[..] {
        [term] if let Term::Density(density) = reader.analysis.model.term(term) => density.downcast_ref::<Skygrid>(),
        _ => None,
    };
    let grid = skygrid.ok_or_else(|| node.missing("a <gmrfSkyGridLikelihood>"))?.grid.clone();
    let factor = node.optional::<Positive>("scaleFactor")?.map_or(1.0, |factor| factor.0);
    if factor == 1.0 && !node.or("autoOptimize", true)? {
        return Err(node.error_at("autoOptimize", "a block update that keeps the precision fixed is not supported"));
    }
    operator(node, node.name().into(), Kind::Skygrid(grid), Some(factor.ln().abs().max(0.1)))
}

//! Coalescent and birth-death priors on trees.

pub mod skygrid;

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    parameters::{ANY, NOT_NEGATIVE, UNIT},
    tree_model::NamedTree,
};
use crate::model::{BirthDeath, BirthDeathScaling, Coalescent, Demography, Growth, Slot, Term};

/// A birth-death model that has no tree yet.
#[derive(Clone, Copy)]
pub struct Speciation {
    growth: Slot,
    turnover: Option<Slot>,
    sampling: Option<Slot>,
    scaling: BirthDeathScaling,
}

fn demography(reader: &mut Reader, node: &Node, growth: Option<Growth>, half_time: Option<Slot>) -> Read<Object> {
    Ok(Object::Demography(Demography { size: reader.number(node, "populationSize", NOT_NEGATIVE)?, growth, half_time }))
}

fn growth(reader: &mut Reader, node: &Node, range: (f64, f64)) -> Read<Option<Growth>> {
    Ok(Some(match reader.maybe_number(node, "doublingTime", range)? {
        Some(time) => Growth::DoublingTime(time),
        None => Growth::Rate(reader.number(node, "growthRate", range)?),
    }))
}

pub fn constant_size(reader: &mut Reader, node: &Node) -> Read<Object> {
    demography(reader, node, None, None)
}

pub fn exponential_growth(reader: &mut Reader, node: &Node) -> Read<Object> {
    let growth = growth(reader, node, ANY)?;
    demography(reader, node, growth, None)
}

pub fn logistic_growth(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (growth, half_time) = (growth(reader, node, NOT_NEGATIVE)?, reader.number(node, "t50", NOT_NEGATIVE)?);
    demography(reader, node, growth, Some(half_time))
}

pub fn coalescent(reader: &mut Reader, node: &Node) -> Read<Object> {
    let demography: Demography = node.inside("model")?;
    let tree: NamedTree = match node.part("intervals") {
        Some(intervals) => intervals.part("treeIntervals").unwrap_or(intervals).one()?,
        None => node.inside("populationTree")?,
    };
    let size = match (demography.growth, demography.half_time) {
        (None, _) => "constant size",
        (_, None) => "exponential growth",
        _ => "logistic growth",
    };
    reader.describe(node, format_args!("coalescent with {size} on {}", tree.name));
    let prior = Coalescent::new(tree.id, demography);
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(prior))))
}

pub fn yule(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("conditionalOnRoot", false)?;
    let growth = reader.number(node, "birthRate", NOT_NEGATIVE)?;
    Ok(Object::Speciation(Speciation { growth, turnover: None, sampling: None, scaling: BirthDeathScaling::Unscaled }))
}

pub fn birth_death(reader: &mut Reader, node: &Node) -> Read<Object> {
    use BirthDeathScaling::{Labeled, Oriented, TimesOnly, Unscaled};
    node.only("conditionalOnRoot", false)?;
    let scalings = [("UNSCALED", Unscaled), ("TIMESONLY", TimesOnly), ("ORIENTED", Oriented), ("LABELED", Labeled)];
    Ok(Object::Speciation(Speciation {
        growth: reader.number(node, "birthMinusDeathRate", NOT_NEGATIVE)?,
        turnover: Some(reader.number(node, "relativeDeathRate", UNIT)?),
        sampling: reader.maybe_number(node, "sampleProbability", UNIT)?,
        scaling: node.choice("type", &scalings)?.unwrap_or(Unscaled),
    }))
}

pub fn speciation(reader: &mut Reader, node: &Node) -> Read<Object> {
    let Speciation { growth, turnover, sampling, scaling } = node.inside("model")?;
    let tree: NamedTree = node.inside("speciesTree")?;
    reader.describe(node, format_args!("{} prior on {}", turnover.map_or("Yule", |_| "birth-death"), tree.name));
    let prior = BirthDeath::new(tree.id, growth, turnover, sampling, scaling);
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(prior))))
}

//! Yule and birth-death priors, and Yule's calibrations.

use super::{add, coalescent::clade};
use crate::input::beast1::{
    Reader,
    node::{Node, Read},
    object::Object,
    parameters::{NOT_NEGATIVE, UNIT},
    priors::Density,
    taxa::Taxa,
    tree_model::NamedTree,
};
use crate::{
    input::Problem,
    model::{
        BirthDeath, BirthDeathScaling, Distribution, Marginal, SerialBirthDeath, SerialProcess, SerialRates, Slot,
        Statistic, Term, TermId, YuleCorrection,
    },
};

/// A birth-death model that has no tree yet.
#[derive(Clone, Copy)]
pub enum Speciation {
    Contemporary { growth: Slot, turnover: Option<Slot>, sampling: Option<Slot>, scaling: BirthDeathScaling },
    Serial(SerialProcess),
}

pub fn yule(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("conditionalOnRoot", false)?;
    let (growth, scaling) = (reader.number(node, "birthRate", NOT_NEGATIVE)?, BirthDeathScaling::Unscaled);
    Ok(Object::Speciation(Speciation::Contemporary { growth, turnover: None, sampling: None, scaling }))
}

pub fn birth_death(reader: &mut Reader, node: &Node) -> Read<Object> {
    use BirthDeathScaling::{Labeled, Oriented, TimesOnly, Unscaled};
    node.only("conditionalOnRoot", false)?;
    let scalings = [("UNSCALED", Unscaled), ("TIMESONLY", TimesOnly), ("ORIENTED", Oriented), ("LABELED", Labeled)];
    Ok(Object::Speciation(Speciation::Contemporary {
        growth: reader.number(node, "birthMinusDeathRate", NOT_NEGATIVE)?,
        turnover: Some(reader.number(node, "relativeDeathRate", UNIT)?),
        sampling: reader.maybe_number(node, "sampleProbability", UNIT)?,
        scaling: node.choice("type", &scalings)?.unwrap_or(Unscaled),
    }))
}

pub fn serial_sampling(reader: &mut Reader, node: &Node) -> Read<Object> {
    let mut rate = |name| reader.number(node, name, NOT_NEGATIVE);
    let rates = match node.part("relativeDeathRate") {
        Some(_) => SerialRates::RelativeDeath([rate("birthRate")?, rate("relativeDeathRate")?, rate("psi")?]),
        None => SerialRates::Plain([rate("birthRate")?, rate("deathRate")?, rate("psi")?]),
    };
    let origin = rate("origin")?;
    let final_sample = node.or("hasFinalSample", false)?.then(|| reader.number(node, "sampleProbability", UNIT));
    let unused = [
        ("sampleBecomesNonInfectiousProb", "as in BEAST, this has no effect: sampling always ends a lineage"),
        ("sampleProbability", "as in BEAST, this has no effect without hasFinalSample=\"true\""),
    ];
    for &(name, message) in &unused[..if final_sample.is_some() { 1 } else { 2 }] {
        reader.maybe_number(node, name, UNIT)?;
        reader.problems.extend(node.part(name).map(|part| Problem::warning(part.span(), message)));
    }
    Ok(Object::Speciation(Speciation::Serial(SerialProcess { rates, origin, final_sample: final_sample.transpose()? })))
}

pub fn epidemiology(reader: &mut Reader, node: &Node) -> Read<Object> {
    let rates = SerialRates::Epidemic([
        reader.number(node, "R0", NOT_NEGATIVE)?,
        reader.number(node, "recoveryRate", NOT_NEGATIVE)?,
        reader.number(node, "samplingProbability", UNIT)?,
    ]);
    let origin = reader.number(node, "origin", NOT_NEGATIVE)?;
    Ok(Object::Speciation(Speciation::Serial(SerialProcess { rates, origin, final_sample: None })))
}

pub fn likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (model, tree): (Speciation, NamedTree) = (node.inside("model")?, node.inside("speciesTree")?);
    let calibration = node.part("calibration");
    if let Some(part) = calibration.filter(|_| !matches!(model, Speciation::Contemporary { turnover: None, .. })) {
        return Err(
            part.error("<calibration> needs a <yuleModel>; with other models, put a prior on a <tmrcaStatistic>")
        );
    }
    match model {
        Speciation::Serial(process) => {
            reader.describe(node, format_args!("serially sampled birth-death prior on {}", tree.name));
            add(reader, node, SerialBirthDeath::new(tree.id, process))
        }
        Speciation::Contemporary { growth, turnover, sampling, scaling } => {
            let name =
                if calibration.is_some() { "calibrated Yule" } else { turnover.map_or("Yule", |_| "birth-death") };
            reader.describe(node, format_args!("{name} prior on {}", tree.name));
            let prior = Term::density(BirthDeath::new(tree.id, growth, turnover, sampling, scaling));
            let mut density: Density = reader.add_term(node, node.label(), prior);
            if let Some(part) = calibration {
                density.terms.extend(calibrate(reader, part, &tree, growth)?);
            }
            Ok(Object::Density(density))
        }
    }
}

/// Each point's monophyly and its prior, as terms that a start can be fitted to, and then their correction.
fn calibrate(reader: &mut Reader, node: &Node, tree: &NamedTree, rate: Slot) -> Read<Vec<TermId>> {
    use Marginal::{Approximate, Exact, Ranked};
    let marginals =
        [("exact", Some(Exact)), ("approximated", Some(Approximate)), ("pexact", Some(Ranked)), ("none", None)];
    let marginal = node.choice("correction", &marginals)?.unwrap_or(Some(Exact));
    // Without <point>, sets of taxa and distributions pair up in their order.
    let mut points = Vec::new();
    for (child, taxa) in node.each::<Taxa>() {
        points.push((child, child.label(), taxa, node.one::<Distribution>()?));
    }
    for point in node.parts("point") {
        let (child, taxa) = point.each::<Taxa>().next().ok_or_else(|| point.missing("a set of taxa"))?;
        points.push((point, child.label(), taxa, point.one()?));
    }
    let (mut terms, mut clades) = (Vec::new(), Vec::new());
    for (point, name, taxa, distribution) in points {
        let clade = clade(reader, tree, point, &taxa)?;
        let is_tip = reader.analysis.model.inputs()[clade].tips().len() == 1;
        let is_stem = point.or("forParent", is_tip)?;
        if is_tip && !is_stem {
            return Err(point.error_at("forParent", "a single taxon can only calibrate its parent"));
        }
        let age = if is_stem { Statistic::Stem(clade) } else { Statistic::Tmrca(clade) };
        let monophyly = Term::Constraint(vec![Statistic::Monophyly(clade)]);
        terms.extend(reader.add_term(point, format!("monophyly of {name}"), monophyly).terms);
        terms.extend(
            reader.add_term(point, format!("calibration of {name}"), Term::Prior(distribution, vec![age])).terms,
        );
        clades.push((clade, is_stem));
    }
    if clades.is_empty() {
        return Err(node.missing("a child <point>"));
    } else if let Some(marginal) = marginal {
        let correction = YuleCorrection::new(reader.analysis.model.inputs(), rate, marginal, clades);
        let correction = Term::density(correction.map_err(|error| node.error(error.to_string()))?);
        terms.extend(reader.add_term(node, "the calibrations' correction".into(), correction).terms);
    }
    Ok(terms)
}

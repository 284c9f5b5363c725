//! MCMCTree's models, which BEAST lacks.

use std::rc::Rc;

use super::{
    Reader,
    clocks::{self, NamedClock},
    logs,
    node::{Node, Read},
    object::Object,
    parameters::{NOT_NEGATIVE, NamedParameter},
    priors::targets,
    statistics::NamedStatistic,
    tree_model::NamedTree,
};
use crate::{
    data::expansion::Expansion,
    input::{Finite, Positive},
    model::{
        AgeKernel, Approximation, BranchRule, Drift, DriftPrior, GammaDirichlet, Skew, SoftBound, SoftCalibration,
        SoftPrior, Statistic, Term, Transform,
    },
};

fn positive(node: &Node, name: &str) -> Read<f64> {
    node.required(name).map(|Positive(value)| value)
}

fn finite_or(node: &Node, name: &str, default: f64) -> Read<f64> {
    node.or(name, Finite(default)).map(|Finite(value)| value)
}

/// An attribute from zero to `most`.
fn up_to(node: &Node, name: &str, most: f64) -> Read<f64> {
    match node.required(name)? {
        Finite(value) if (0.0..=most).contains(&value) => Ok(value),
        _ => Err(node.error_at(name, format!("`{name}` must be from 0 to {most}"))),
    }
}

fn bound(node: &Node, name: &str) -> Read<SoftBound> {
    Ok(SoftBound { age: positive(node, name)?, tail: finite_or(node, &format!("{name}Tail"), SoftBound::TAIL)? })
}

fn skew(node: &Node, suffix: &str) -> Read<Skew> {
    let finite = |name: &str| node.required(&format!("{name}{suffix}")).map(|Finite(value)| value);
    Ok(Skew {
        location: finite("location")?,
        scale: positive(node, &format!("scale{suffix}"))?,
        shape: finite("shape")?,
    })
}

pub fn soft_bounds(node: &Node) -> Read<SoftCalibration> {
    if let Some(name) = ["offset", "scale"].into_iter().find(|name| node.has(name) && node.has("upper")) {
        return Err(node.error_at(name, format!("`{name}` is only for a lower bound without an upper one")));
    }
    Ok(match (node.has("lower"), node.has("upper")) {
        (true, true) => SoftCalibration::Between(bound(node, "lower")?, bound(node, "upper")?),
        (false, true) => SoftCalibration::Upper(bound(node, "upper")?),
        (true, false) => {
            let (offset, scale) = (finite_or(node, "offset", SoftCalibration::OFFSET)?, finite_or(node, "scale", 1.0)?);
            SoftCalibration::Lower(bound(node, "lower")?, offset, scale)
        }
        (false, false) => return Err(node.missing("`lower`, `upper` or both")),
    })
}

pub fn skew_normal(node: &Node) -> Read<SoftCalibration> {
    skew(node, "").map(SoftCalibration::SkewNormal)
}

pub fn skew_student(node: &Node) -> Read<SoftCalibration> {
    Ok(SoftCalibration::SkewStudent(skew(node, "")?, positive(node, "df")?))
}

pub fn skew_mixture(node: &Node) -> Read<SoftCalibration> {
    Ok(SoftCalibration::Mixture(up_to(node, "weight", 1.0)?, [skew(node, "1")?, skew(node, "2")?]))
}

pub fn calibration(reader: &mut Reader, node: &Node, read: fn(&Node) -> Read<SoftCalibration>) -> Read<Object> {
    let (calibration, (statistics, names)) =
        (read(node)?.checked().map_err(|cause| node.error(cause))?, targets(node)?);
    Ok(reader.add_prior(node, &names, Term::density(SoftPrior::new(calibration, statistics))))
}

pub fn kernel(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let rate = |name| up_to(node, name, f64::INFINITY);
    let process = [rate("birthRate")?, rate("deathRate")?, up_to(node, "sampleProbability", 1.0)?];
    let mut given = Vec::new();
    for (child, statistic) in node.each::<NamedStatistic>() {
        match statistic.statistic {
            Statistic::Tmrca(clade) if reader.analysis.model.inputs()[clade].tree == tree.id => given.push(clade),
            _ => {
                return Err(child.error("a calibrated node must be a <tmrcaStatistic> of this tree, as a plain height"));
            }
        }
    }
    if node.choice("construction", &[("conditional", false), ("multiplicative", true)])? == Some(true) {
        given.clear();
    }
    let state = reader.analysis.model.state();
    if state[tree.id].tips().iter().any(|tip| tip.height != 0.0) || state.tip_heights(tree.id).next().is_some() {
        return Err(node.error("the birth-death kernel is only for tips that are all of the present"));
    }
    reader.describe(node, format_args!("birth-death kernel on {}", tree.name));
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(AgeKernel::new(tree.id, process, given)))))
}

pub fn gamma_dirichlet(reader: &mut Reader, node: &Node) -> Read<Object> {
    let arguments = [positive(node, "shape")?, positive(node, "rate")?, node.or("concentration", Positive(1.0))?.0];
    let (parameters, mut values) = (node.several::<NamedParameter>()?, Vec::new());
    for parameter in &parameters {
        values.extend(parameter.slots(node)?);
    }
    values.iter().for_each(|&slot| reader.state().restrict(slot, NOT_NEGATIVE.0, NOT_NEGATIVE.1));
    Ok(reader.add_prior(node, &parameters[0].name, Term::density(GammaDirichlet::new(values, arguments))))
}

pub fn drifting_clock(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (tree, is_autocorrelated) = (node.one::<NamedTree>()?, node.or("autocorrelated", false)?);
    let (mean, variance) = (reader.number(node, "mean", NOT_NEGATIVE)?, reader.number(node, "variance", NOT_NEGATIVE)?);
    let start = reader.state()[mean];
    let rates = reader.state().add_branch_reals(tree.id, start, NOT_NEGATIVE);
    clocks::adopt_reals(reader, node.required_part("rates")?, rates)?;
    reader.describe(
        node,
        if is_autocorrelated { "autocorrelated lognormal clock" } else { "independent lognormal clock" },
    );
    let drift = Drift { rates, mean, variance, is_autocorrelated };
    let Object::Clock(clock) = clocks::add_listed(reader, node, tree.id, BranchRule::Drift(drift)) else {
        unreachable!()
    };
    let prior = DriftPrior::new(drift, clock.on(&tree, node)?);
    reader.analysis.model.replace_term(clock.density.terms[0], Term::density(prior));
    Ok(Object::Clock(clock))
}

pub fn approximate_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let clock = node.one::<NamedClock>()?.on(&tree, node)?;
    let path = reader.folder.join(logs::required_path(node, "fileName")?);
    if !reader.expansions.contains_key(&path) {
        let loci = Expansion::read_all(&path).map_err(|error| node.error_at("fileName", error.to_string()))?;
        reader.expansions.insert(path.clone(), loci.into());
        reader.analysis.inputs.push(path.clone());
    }
    let loci: Rc<[Expansion]> = reader.expansions[&path].clone();
    let locus = node.count("locus", 1..=loci.len())?.or((loci.len() == 1).then_some(1));
    let locus = locus.ok_or_else(|| node.missing("the attribute `locus`, since its file has several"))?;
    let arcsine = Transform::Arcsine(node.count("states", 2..=254)?.unwrap_or(4));
    let transforms =
        [("none", Transform::None), ("sqrt", Transform::Root), ("log", Transform::Log), ("arcsine", arcsine)];
    let transform = node.choice("transform", &transforms)?.unwrap_or(arcsine);
    let likelihood = Approximation::new(reader.state(), tree.id, clock, &loci[locus - 1], transform)
        .map_err(|cause| node.error_at("fileName", format!("locus {locus} of {} {cause}", path.display())))?;
    reader.describe(node, format_args!("approximate likelihood of locus {locus} on {}", tree.name));
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(likelihood))))
}

/// Refuses a chain that would misuse these models.
pub fn check_chain(reader: &Reader, node: &Node) -> Read<()> {
    let model = &reader.analysis.model;
    let space = crate::sampler::Space::new(model.state(), &reader.analysis.operators);
    if model.densities::<Approximation>().any(|likelihood| space.moves_topology(likelihood.tree)) {
        return Err(node.error("an <approximateLikelihood> needs a fixed topology, and an operator changes it"));
    }
    let has_prior = |clock| model.densities::<DriftPrior>().any(|prior| prior.clock == clock);
    let mut used = model.state().trees().flat_map(|tree| model.clocks_on(tree));
    if used.any(|clock| matches!(model.inputs()[clock].rule(), Some(BranchRule::Drift(_))) && !has_prior(clock)) {
        return Err(node.error("a <logNormalBranchRates> must be listed in the prior, since it is its rates' density"));
    }
    Ok(())
}

//! The marginal likelihood estimator, its path, and the analyses of logs.

use std::path::PathBuf;

use super::{
    Reader, logs,
    mcmc::MainChain,
    node::{Node, Read},
    object::Object,
    priors::Density,
};
use crate::{
    evidence::path::{Path, PosteriorEstimator, Scheme},
    input::{Positive, Span, limits::MAX_STEPS},
    model::Term,
    run::{
        Columns, Quantity, is_same_file,
        tasks::{Burnin, Extract, Steps, Summary, Task, Work},
    },
};

/// A path with the stem of its columns' labels.
#[derive(Clone)]
pub struct NamedPath {
    name: String,
    path: Path,
}

impl NamedPath {
    pub fn columns(&self) -> Columns {
        let labels = ["delta", "source", "destination", "theta", "pathLikelihood"];
        Columns::new(labels.map(|label| format!("{}.{label}", self.name)).into(), Quantity::Path(self.path.clone()))
    }
}

impl Reader<'_> {
    /// Adds a task, which is carried out in the file's order.
    pub(super) fn add_task(&mut self, node: &Node, work: Work) {
        let tasks = if self.has_chain { &mut self.analysis.after } else { &mut self.analysis.before };
        tasks.push(Task { span: node.span(), work });
    }
}

pub fn path(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (source, destination) = (node.inside::<Density>("source")?.terms, node.inside::<Density>("destination")?.terms);
    let is_data =
        |term| matches!(reader.analysis.model.term(term), Term::TreeLikelihood(_)) || reader.data.contains(&term);
    let prior = source.iter().copied().filter(|&term| !is_data(term)).collect();
    let (power, offset) = (reader.state().add_value(1.0), reader.state().add_value(0.0));
    Ok(Object::Path(NamedPath { name: node.label(), path: Path { source, prior, destination, power, offset } }))
}

fn powers(node: &Node) -> Read<Vec<f64>> {
    let (alpha, beta) = (node.or("alpha", Positive(0.5))?.0, node.or("beta", Positive(0.5))?.0);
    let schemes = [
        ("betaQuantile", Some(Scheme::BetaQuantile(alpha))),
        ("linear", Some(Scheme::Linear)),
        ("geometric", Some(Scheme::Geometric)),
        ("sigmoid", Some(Scheme::Sigmoid(alpha))),
        ("beta", Some(Scheme::Beta(alpha, beta))),
        ("oneSidedBeta", Some(Scheme::Beta(1.0, beta))),
        ("fixed", None),
    ];
    let older = if node.or("linear", true)? { Scheme::Linear } else { Scheme::Geometric };
    let scheme = node.choice("pathScheme", &schemes)?.unwrap_or((!node.has("fixedValues")).then_some(older));
    if let Some(scheme) = scheme {
        if node.has("fixedValues") {
            return Err(node.error_at("fixedValues", "`fixedValues` needs pathScheme=\"fixed\""));
        }
        let steps = node.count("pathSteps", 1..=MAX_STEPS)?.ok_or_else(|| node.missing("the attribute `pathSteps`"))?;
        return Ok(scheme.powers(steps));
    }
    let powers: Vec<f64> = node.required("fixedValues")?;
    if powers.iter().any(|power| !(0.0..=1.0).contains(power)) {
        return Err(node.error_at("fixedValues", "each of `fixedValues` must be from 0 to 1"));
    }
    Ok(powers)
}

pub fn estimator(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.inside::<MainChain>("samplers")?;
    if let Some(obstacle) = reader.analysis.evidence_obstacle() {
        return Err(node.error(obstacle));
    }
    let length: u64 = node.required("chainLength")?;
    let steps = Steps {
        path: node.one::<NamedPath>()?.path,
        powers: powers(node)?,
        length,
        burnin: node.or("burnin", length / 10)?,
        prerun: node.or("prerun", 0)?,
        operators: node.first(),
        reports_operators: node.or("printOperatorAnalysis", false)?,
        traces: node.each().map(|(_, trace)| trace).collect(),
        tree_logs: node.each().map(|(_, log)| log).collect(),
    };
    if steps.traces.is_empty() && steps.tree_logs.is_empty() {
        return Err(node.missing("a log"));
    }
    reader.describe(node, format_args!("{} steps of {length} states", steps.powers.len()));
    reader.add_task(node, Work::Steps(steps));
    Ok(Object::Done)
}

/// The column that a child such as `<thetaColumn name="…"/>` names.
fn column(node: &Node, name: &'static str) -> Read<(String, Span)> {
    let part = node.required_part(name)?;
    let label = part.text("name").ok_or_else(|| part.missing("the attribute `name`"))?;
    Ok((label.trim().to_owned(), part.span_of("name")))
}

/// The logs of a path: a list, unless the whole text is the name of one.
fn path_logs(reader: &Reader, node: &Node) -> Read<Vec<PathBuf>> {
    let whole = logs::required_path(node, "fileName")?;
    let mut written = reader.analysis.after.iter().flat_map(Task::log_files);
    if whole.exists() || written.any(|log| is_same_file(&log.path, &whole)) {
        return Ok(vec![whole]);
    }
    let names = node.text("fileName").unwrap_or_default().split(|letter: char| letter == ',' || letter.is_whitespace());
    let files: Vec<PathBuf> = names.filter(|name| !name.is_empty()).map(PathBuf::from).collect();
    match (1..files.len()).find(|&rank| files[..rank].contains(&files[rank])) {
        Some(rank) => Err(node.error_at("fileName", format!("{} is listed twice", files[rank].display()))),
        None if files.is_empty() => Err(node.error_at("fileName", "this is not the name of a file")),
        None => Ok(files),
    }
}

pub fn path_analysis(reader: &mut Reader, node: &Node, summary: Summary) -> Read<Object> {
    let names = match summary {
        Summary::GeneralizedSteppingStones => &["thetaColumn", "sourceColumn", "destinationColumn"][..],
        _ => &["thetaColumn", "likelihoodColumn"],
    };
    let labels = names.iter().map(|name| column(node, name)).collect::<Read<_>>()?;
    let extract = Extract { files: path_logs(reader, node)?, labels, burnin: Burnin::Exactly(0) };
    reader.add_task(node, Work::Summary(extract, summary, logs::path(node, "resultsFileName")?));
    Ok(Object::Printed(Printed))
}

/// An analysis, which prints its own result.
#[derive(Clone)]
pub struct Printed;

pub fn harmonic_mean(reader: &mut Reader, node: &Node) -> Read<Object> {
    mean_analysis(reader, node, node.or("smoothedEstimate", false)?)
}

/// The older element, which smooths by default.
pub fn marginal_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    mean_analysis(reader, node, !node.or("harmonicOnly", false)?)
}

fn mean_analysis(reader: &mut Reader, node: &Node, smoothed: bool) -> Read<Object> {
    posterior_analysis(reader, node, if smoothed { PosteriorEstimator::Smoothed } else { PosteriorEstimator::Harmonic })
}

pub fn posterior_analysis(reader: &mut Reader, node: &Node, estimator: PosteriorEstimator) -> Read<Object> {
    let count = |node: &Node| node.count("bootstrapLength", 0..=MAX_STEPS);
    let replicates = count(node)?.or(count(node.required_part("likelihoodColumn")?)?).unwrap_or(1000);
    let extract = Extract {
        files: vec![logs::required_path(node, "fileName")?],
        labels: vec![column(node, "likelihoodColumn")?],
        burnin: Burnin::OrTenth(node.optional("burnIn")?),
    };
    reader.add_task(node, Work::Summary(extract, Summary::Posterior(estimator, replicates), None));
    Ok(Object::Printed(Printed))
}

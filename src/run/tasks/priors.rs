//! Whether the two ends of a path define a marginal likelihood.

use std::collections::HashSet;

use super::{Finding, Level, Steps};
use crate::{
    evidence::{
        mass::{Improper, Variable, improper_priors},
        path::PathEnd,
    },
    model::{AgeKernel, Approximation, DriftPrior, GammaDirichlet, Model, TermId},
    run::Analysis,
    sampler::{Dimensions, Operator, UnknownSpace},
};

const UNDEFINED: &str = "the marginal likelihood is undefined";

impl Analysis {
    /// The id of a number or a tree.
    pub fn name_of(&self, variable: Variable) -> &str {
        let name = match variable {
            Variable::Number(slot) => {
                self.names.parameters.iter().find(|(_, all)| all.contains(&slot)).map(|(id, _)| id)
            }
            Variable::Tree(tree) => self.names.trees.iter().find(|&&(_, known)| known == tree).map(|(id, _)| id),
        };
        name.map_or("a parameter without an id", String::as_str)
    }

    fn improper(&self, at: &Finding, level: Level, consequence: &str, improper: &Improper) -> Finding {
        let id = self.name_of(improper.variable);
        let finding = at.with(level, format!("{}, so {consequence}", improper.cause(&self.model, id)));
        Finding { term: improper.term, ..finding.help(format!("use {}:\n{}", improper.remedy, improper.xml(id))) }
    }

    /// Why no marginal likelihood is estimated, if the model has one of MCMCTree's parts that rule it out.
    pub fn evidence_obstacle(&self) -> Option<&'static str> {
        let model = &self.model;
        if model.densities::<Approximation>().next().is_some() {
            return Some("an approximate likelihood holds only near its maximum, so it has no marginal likelihood");
        }
        let priors = model.densities::<AgeKernel>().count()
            + model.densities::<GammaDirichlet>().count()
            + model.densities::<DriftPrior>().count();
        (priors > 0).then_some(
            "marginal likelihoods are not supported with <birthDeathKernelPrior>, <gammaDirichletPrior> or \
             <logNormalBranchRates>",
        )
    }

    /// The faults of the priors for nested sampling, where an operator of unknown reach hides only its own part.
    pub fn check_nested(&self) -> Vec<Finding> {
        let (at, terms) = (Finding::at(&(0..0)), self.model.target().collect::<Vec<_>>());
        if let Some(obstacle) = self.evidence_obstacle() {
            return vec![at.with(Level::Error, obstacle)];
        }
        let (faults, unknown) = improper_where_known(&self.model, &self.operators, &terms);
        let assumed =
            |name| at.with(Level::Warning, format!("what only `{name}` moves is taken to have a proper prior"));
        let faults = faults.iter().map(|it| self.improper(&at, Level::Improper, UNDEFINED, it));
        unknown.iter().map(assumed).chain(faults).collect()
    }
}

/// The improper priors among some terms, leaving out what only operators of unknown reach move, and those operators.
fn improper_where_known(model: &Model, operators: &[Operator], terms: &[TermId]) -> (Vec<Improper>, Vec<String>) {
    let (mut operators, mut unknown) = (operators.to_vec(), Vec::new());
    loop {
        match improper_priors(model, &operators, terms) {
            Ok(faults) => return (faults, unknown),
            Err(UnknownSpace(name)) => {
                operators.retain(|operator| operator.name != name);
                unknown.push(name);
            }
        }
    }
}

/// The faults of a path's priors, each at the estimator's place unless it has a term of its own.
pub(super) fn check(analysis: &Analysis, steps: &Steps, at: &Finding) -> Vec<Finding> {
    let (model, path) = (&analysis.model, &steps.path);
    let operators = steps.operators.as_ref().unwrap_or(&analysis.operators);
    let improper = |level, consequence, improper: &Improper| analysis.improper(at, level, consequence, improper);
    let (dimensions, mut findings) = (Dimensions::new(model, operators), Vec::new());
    if let Err(error) = improper_priors(model, operators, &path.prior) {
        let message = format!("no prior is normalised or confined, and some go unchecked, because {error}");
        findings.push(at.with(Level::Warning, message));
    }
    match path.end(model) {
        PathEnd::Posterior => {}
        PathEnd::Prior => {
            let found = improper_where_known(model, operators, &path.destination).0;
            findings.extend(found.iter().map(|it| improper(Level::Improper, UNDEFINED, it)));
        }
        PathEnd::WorkingPrior => {
            let consequence = "the marginal likelihood holds only up to that prior's constant";
            let found = improper_where_known(model, operators, &path.prior).0;
            findings.extend(found.iter().map(|it| improper(Level::Warning, consequence, it)));
            let advice = "give it a term in <workingPrior>, such as a <logTransformedNormalReferencePrior>";
            let missed: Vec<_> =
                improper_where_known(model, operators, &path.destination).0.iter().map(|it| it.variable).collect();
            for &variable in &missed {
                let message = format!("the working prior has no proper density for `{}`", analysis.name_of(variable));
                let advice =
                    if let Variable::Tree(_) = variable { "give it a tree prior in <workingPrior>" } else { advice };
                findings.push(at.with(Level::Improper, message).help(advice));
            }
            let sources: Vec<_> = path.destination.iter().flat_map(|&term| model.term(term).sources()).collect();
            let covered: HashSet<_> = model.inputs().expand(&sources).0.into_iter().collect();
            let free = dimensions.unwrap_or_default().numbers.into_iter().map(|number| number.slot);
            for variable in free.filter(|slot| !covered.contains(slot)).map(Variable::Number) {
                let message =
                    format!("the working prior leaves `{}` uniform between its bounds", analysis.name_of(variable));
                findings.extend((!missed.contains(&variable)).then(|| at.with(Level::Warning, message).help(advice)));
            }
        }
    }
    findings
}

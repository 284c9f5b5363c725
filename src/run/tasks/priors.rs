//! Whether the two ends of a path define a marginal likelihood.

use super::{Finding, Level, Steps};
use crate::{
    evidence::{
        mass::{Improper, Variable, improper_priors},
        path::PathEnd,
    },
    run::Analysis,
    sampler::{Dimensions, UnknownSpace},
};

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
}

/// The faults of a path's priors, each at the estimator's place unless it has a term of its own.
pub(super) fn check(analysis: &Analysis, steps: &Steps, at: &Finding) -> Result<Vec<Finding>, UnknownSpace> {
    let (model, path) = (&analysis.model, &steps.path);
    let operators = steps.operators.as_ref().unwrap_or(&analysis.operators);
    let improper = |level, consequence: &str, improper: &Improper| {
        let id = analysis.name_of(improper.variable);
        let finding = at.with(level, format!("{}, so {consequence}", improper.cause(model, id)));
        Finding { term: improper.term, ..finding.help(format!("use {}:\n{}", improper.remedy, improper.xml(id))) }
    };
    let mut findings = Vec::new();
    match path.end(model) {
        PathEnd::Posterior => {}
        PathEnd::Prior => {
            let found = improper_priors(model, operators, &path.destination)?;
            findings
                .extend(found.iter().map(|it| improper(Level::Improper, "the marginal likelihood is undefined", it)));
        }
        PathEnd::WorkingPrior => {
            let consequence = "the marginal likelihood holds only up to that prior's constant";
            let found = improper_priors(model, operators, &path.prior)?;
            findings.extend(found.iter().map(|it| improper(Level::Warning, consequence, it)));
            let advice = "give it a term in <workingPrior>, such as a <logTransformedNormalReferencePrior>";
            let missed: Vec<_> =
                improper_priors(model, operators, &path.destination)?.iter().map(|it| it.variable).collect();
            for &variable in &missed {
                let message = format!("the working prior has no proper density for `{}`", analysis.name_of(variable));
                let advice =
                    if let Variable::Tree(_) = variable { "give it a tree prior in <workingPrior>" } else { advice };
                findings.push(at.with(Level::Improper, message).help(advice));
            }
            let sources: Vec<_> = path.destination.iter().flat_map(|&term| model.term(term).sources()).collect();
            let (covered, _) = model.inputs().expand(&sources);
            let free = Dimensions::new(model, operators)?.numbers.into_iter().map(|number| number.slot);
            for variable in free.filter(|slot| !covered.contains(slot)).map(Variable::Number) {
                let message =
                    format!("the working prior leaves `{}` uniform between its bounds", analysis.name_of(variable));
                findings.extend((!missed.contains(&variable)).then(|| at.with(Level::Warning, message).help(advice)));
            }
        }
    }
    Ok(findings)
}

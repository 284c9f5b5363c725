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

    /// The faults of the priors for nested sampling, where an operator of unknown reach hides only its own part.
    pub fn check_nested(&self) -> Vec<Finding> {
        let (at, terms) = (Finding::at(&(0..0)), self.model.target().collect::<Vec<_>>());
        let (mut operators, mut findings) = (self.operators.clone(), Vec::new());
        loop {
            let name = match improper_priors(&self.model, &operators, &terms) {
                Ok(found) => {
                    findings.extend(found.iter().map(|it| self.improper(&at, Level::Improper, UNDEFINED, it)));
                    return findings;
                }
                Err(UnknownSpace(name)) => name,
            };
            findings.push(at.with(Level::Warning, format!("what only `{name}` moves is taken to have a proper prior")));
            if operators.extract_if(.., |operator| operator.name == name).count() == 0 {
                return findings;
            }
        }
    }
}

/// The faults of a path's priors, each at the estimator's place unless it has a term of its own.
pub(super) fn check(analysis: &Analysis, steps: &Steps, at: &Finding) -> Result<Vec<Finding>, UnknownSpace> {
    let (model, path) = (&analysis.model, &steps.path);
    let operators = steps.operators.as_ref().unwrap_or(&analysis.operators);
    let improper = |level, consequence, improper: &Improper| analysis.improper(at, level, consequence, improper);
    let mut findings = Vec::new();
    match path.end(model) {
        PathEnd::Posterior => {}
        PathEnd::Prior => {
            let found = improper_priors(model, operators, &path.destination)?;
            findings.extend(found.iter().map(|it| improper(Level::Improper, UNDEFINED, it)));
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

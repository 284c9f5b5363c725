//! What separates a path's ratio of constants from the marginal likelihood under the normalised prior.

use serde::{Deserialize, Serialize};

use super::{Path, PathEnd};
use crate::{
    evidence::{Estimate, mass},
    model::{Term, TermId},
    sampler::{Chain, Rng, UnknownSpace},
};

/// What must be known, besides a path's samples, to report its result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// What to add to the estimate from the logged deltas, unless that is unknown.
    pub log_factor: Option<Estimate>,
    /// What the reader of the result should know.
    pub notes: Vec<String>,
}

impl Correction {
    fn known(log_factor: Estimate, notes: Vec<String>) -> Self {
        Self { log_factor: Some(log_factor), notes }
    }

    fn unknown(note: String) -> Self {
        Self { log_factor: None, notes: vec![note] }
    }
}

impl Path {
    /// Readies a chain at the posterior for its descent, and finds the correction to the result.
    pub fn prepare(&self, chain: &mut Chain, rng: &mut Rng) -> Correction {
        let correction = match self.end(chain.model()) {
            PathEnd::Prior => self.confine(chain, rng),
            PathEnd::WorkingPrior => self.normalise(chain, rng),
            PathEnd::Posterior => Ok(Correction::unknown(
                "the destination holds sequences too, so this is the log ratio of two posteriors' constants".into(),
            )),
        };
        correction
            .unwrap_or_else(|error| Correction::unknown(format!("no prior is normalised or confined, because {error}")))
    }

    /// Narrows a prior that is too wide. The logged destination takes up the share of it that is kept.
    fn confine(&self, chain: &mut Chain, rng: &mut Rng) -> Result<Correction, UnknownSpace> {
        let model = chain.model();
        // The constant of a relaxed clock is part of the prior, wherever the file lists it.
        let constants = |terms: &[TermId]| {
            let constant = |&term: &TermId| if let Term::Constant(value) = model.term(term) { *value } else { 0.0 };
            terms.iter().map(constant).sum::<f64>()
        };
        let value = constants(&self.destination) - constants(&self.source);
        let obstacle = match mass::improper_priors(model, chain.operators(), &self.destination) {
            Ok(improper) if improper.is_empty() => None,
            Ok(_) => {
                Some("a prior is improper, so the marginal likelihood is undefined and this value is arbitrary".into())
            }
            Err(error) => Some(format!("no prior is normalised or confined, because {error}")),
        };
        if let Some(note) = obstacle {
            return Ok(Correction::known(Estimate::exact(value), vec![note]));
        }
        let confinement = mass::confine(chain, &self.destination, rng)?;
        let (names, ranges, log_share) = (&confinement.names, &confinement.ranges, confinement.log_share);
        chain.edit(|model| model.state_mut().set_value(self.offset, -log_share.value));
        let confined = |(name, range): (&String, &crate::sampler::Interval)| {
            format!("`{name}` is too wide for a path, and was confined to [{:.3e}, {:.3e}]", range.lower, range.upper)
        };
        let mut notes: Vec<_> = names.iter().zip(ranges).map(confined).collect();
        if !notes.is_empty() {
            notes.push(format!("the value includes the log prior probability of that range, {log_share:.4}"));
        }
        notes.extend(confinement.warnings());
        Ok(Correction::known(Estimate { value, error: log_share.error }, notes))
    }

    /// Integrates the working prior, as far as the path reaches it, and the prior.
    fn normalise(&self, chain: &Chain, rng: &mut Rng) -> Result<Correction, UnknownSpace> {
        let (model, operators) = (chain.model(), chain.operators());
        let mut notes = Vec::new();
        for improper in mass::improper_priors(model, operators, &self.prior)? {
            let name = improper.term.map_or("a flat prior".into(), |term| format!("`{}`", model.name(term)));
            notes.push(format!("{name} is improper, so this value holds only up to the constant of that prior and of those that depend on it"));
        }
        if !mass::improper_priors(model, operators, &self.destination)?.is_empty() {
            return Ok(Correction::unknown("the working prior is improper, so this value is arbitrary".into()));
        }
        let working = mass::log_mass(model, operators, &self.destination, &self.prior, rng)?;
        let prior = mass::log_mass(model, operators, &self.prior, &[], rng)?;
        notes.push(format!("the log mass of the working prior is {working:.4}, and that of the prior {prior:.4}"));
        Ok(Correction::known(working - prior, notes))
    }
}

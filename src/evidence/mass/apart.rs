//! The integrals over indicators and over real numbers on branches, whose priors are independent of the rest.

use std::collections::{BTreeSet, HashMap};

use crate::model::{Entry, Place, Slot, State, Statistic, Term, log_sum};
use crate::sampler::Apart;

/// The slots of a part.
pub(super) fn slots(part: &Apart, state: &State) -> BTreeSet<Slot> {
    let slot = |&entry: &Entry| if let Place::Value(slot) = state.place(entry) { Some(slot) } else { None };
    match part {
        Apart::Indicators(flips) => flips.entries.iter().filter_map(slot).collect(),
        Apart::Reals(values) => values.slots().collect(),
    }
}

/// The log integral of the factors that read a part, unless they are of another form. Their arguments are fixed.
pub(super) fn log_mass(part: &Apart, factors: &[Term], state: &State) -> Option<f64> {
    let priors =
        factors.iter().map(|factor| if let Term::Prior(law, of) = factor { Some((law, &of[0])) } else { None });
    let priors: Vec<_> = priors.collect::<Option<_>>()?;
    let log_mass = match part {
        Apart::Indicators(flips) => {
            priors.iter().all(|prior| prior.1.is_sum_of(&flips.entries)).then_some(())?;
            let log_prior = |on: usize| priors.iter().map(|prior| prior.0.log_density(state, on as f64)).sum::<f64>();
            log_sum((0..=flips.entries.len()).map(|on| flips.log_measure(on) + log_prior(on)))
        }
        Apart::Reals(values) => {
            let mut laws = HashMap::new();
            for (law, of) in priors {
                let Statistic::Parameter(entries) = of else { return None };
                laws.insert(entries[0], law).is_none().then_some(())?;
            }
            let mass = |entry: Entry| {
                let (lower, upper) = state.bounds(entry);
                laws.get(&entry).map_or(upper - lower, |law| law.mass(state, lower, upper))
            };
            values.parameter().into_iter().map(|entry| mass(entry).ln()).sum()
        }
    };
    log_mass.is_finite().then_some(log_mass)
}

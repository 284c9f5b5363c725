//! The rates and the roots' ages in a model's posterior.

use serde::{Deserialize, Serialize};

use crate::{
    model::{Entry, Model, RateSummary, Slot, Statistic, TreeLikelihood},
    sampler::{Dimensions, Operator},
    summary::{
        Sample,
        ess::{Mixing, mean_and_deviation},
    },
};

/// The posterior of one number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeanAndInterval {
    /// The mean.
    pub mean: f64,
    /// The lower end of the shortest interval that holds 95% of the samples.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
    /// The effective sample size of the logarithm, unless that is constant.
    pub ess: Option<f64>,
}

impl MeanAndInterval {
    /// Summarises a chain's positive values, of which there is at least one.
    pub fn of(series: &[f64]) -> Self {
        let [lower, upper] = Sample::new(series.to_vec()).hpd;
        // A fixed rate's mean over the branches varies by rounding.
        let varies = upper - lower > 1e-9 * upper;
        let logarithms: Vec<_> = series.iter().map(|value| value.ln()).collect();
        let ess = Mixing::of(&logarithms).filter(|_| varies).map(|mixing| mixing.ess);
        Self { mean: mean_and_deviation(series).0, lower, upper, ess }
    }
}

/// What a model says of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posterior {
    /// For each clock, the mean rate over the tree's length.
    pub rates: Vec<MeanAndInterval>,
    /// For each tree, the root's age before the last sample.
    pub root_ages: Vec<MeanAndInterval>,
}

/// A likelihood for each clock, with the number that sets its rate if that is free, and whether it is the clock's own.
fn clocks<'m>(model: &'m Model, operators: &[Operator]) -> Vec<(&'m TreeLikelihood, Option<(Slot, bool)>)> {
    let numbers = Dimensions::new(model, operators).map(|space| space.numbers).unwrap_or_default();
    let is_free = |slot: &Slot| numbers.iter().any(|number| number.slot == *slot);
    let mut clocks: Vec<(&TreeLikelihood, _)> = Vec::new();
    for likelihood in model.likelihoods() {
        let own = model.inputs()[likelihood.clock].shared_slots().next().filter(is_free).map(|slot| (slot, true));
        // Older files fix the clock, and sample the site model's rate in its place.
        let site_rate = likelihood.partitions().find_map(|(_, site)| site.rate.map(|rate| rate.0).filter(is_free));
        let rate = own.or(site_rate.map(|slot| (slot, false)));
        if !clocks.iter().any(|&(known, known_rate)| known.clock == likelihood.clock && known_rate == rate) {
            clocks.push((likelihood, rate));
        }
    }
    clocks
}

/// For each clock, the number that sets its rate, unless that is fixed.
pub fn free_rates(model: &Model, operators: &[Operator]) -> Vec<Option<Slot>> {
    clocks(model, operators).into_iter().map(|(_, rate)| rate.map(|(slot, _)| slot)).collect()
}

/// Collects the values behind a [`Posterior`].
#[derive(Clone, Debug)]
pub struct Watch {
    rates: Vec<(Statistic, Vec<f64>)>,
    root_ages: Vec<(Statistic, Vec<f64>)>,
}

impl Watch {
    /// Starts without samples.
    pub fn new(model: &Model, operators: &[Operator]) -> Self {
        let rates = clocks(model, operators).into_iter().map(|(&TreeLikelihood { tree, clock, .. }, rate)| {
            let mean = Statistic::Rates { tree, clock, summary: RateSummary::Mean, internal: true, external: true };
            match rate {
                Some((slot, false)) => Statistic::Product(vec![mean, Statistic::Parameter(vec![Entry::Value(slot)])]),
                _ => mean,
            }
        });
        let state = model.state();
        let last =
            state.trees().flat_map(|tree| state[tree].tips()).map(|tip| tip.height).fold(f64::INFINITY, f64::min);
        let ages = state.trees().map(|tree| Statistic::Parameter(vec![Entry::Root(tree)]));
        let ages = ages.map(|height| Statistic::Linear { of: height.into(), factor: 1.0, offset: -last });
        let empty = |statistic| (statistic, Vec::new());
        Self { rates: rates.map(empty).collect(), root_ages: ages.map(empty).collect() }
    }

    /// Takes the model's state as a sample.
    pub fn record(&mut self, model: &Model) {
        for (statistic, series) in self.rates.iter_mut().chain(&mut self.root_ages) {
            series.extend(model.statistic(statistic));
        }
    }

    /// The values of each rate, and then of each age.
    pub(super) fn series(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.rates.iter_mut().chain(&mut self.root_ages).map(|(_, series)| series)
    }

    /// The summary of the samples after a share of them.
    pub fn posterior(&self, burn_in: f64) -> Posterior {
        let summary =
            |(_, series): &(_, Vec<f64>)| MeanAndInterval::of(&series[(burn_in * series.len() as f64) as usize..]);
        Posterior {
            rates: self.rates.iter().map(summary).collect(),
            root_ages: self.root_ages.iter().map(summary).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponential_has_its_shortest_interval_from_zero() {
        let quantiles: Vec<_> = (0..10_000).map(|rank| -(1.0 - (f64::from(rank) + 0.5) / 1e4).ln()).collect();
        let MeanAndInterval { mean, lower, upper, .. } = MeanAndInterval::of(&quantiles);
        assert!((mean - 1.0).abs() < 1e-3 && lower < 1e-4 && (upper - 20f64.ln()).abs() < 2e-3);
    }
}

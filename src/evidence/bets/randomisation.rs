//! The date-randomisation test: Duchene, Duchene, Holmes and Ho (2015), Molecular Biology and Evolution 32:1895.

use serde::{Deserialize, Serialize};

use super::{ClockKind, Dates, Marginal, ModelResult, Posterior, Variant, Watch};
use crate::{
    model::Model,
    sampler::{Chain, Operator, Rng, Start},
};

/// The effective sample size of each rate at which a chain stops.
pub(super) const ENOUGH: f64 = 200.0;
const BURN_IN: f64 = 0.2;
/// A chain is judged after each such number of cycles.
const ROUND: usize = 500;
const MAX_ROUNDS: usize = 200;

/// Runs a chain from the model's valid state until its rates are well known, or for a generous length.
pub fn sample(model: Model, operators: Vec<Operator>, start: Start, rng: Rng) -> Posterior {
    let mut watch = Watch::new(&model, &operators);
    let mut chain = Chain::new(model, operators, rng).with_own_moves(start);
    for _ in 0..MAX_ROUNDS {
        for _ in 0..ROUND {
            chain.cycle();
            watch.record(chain.model());
        }
        if watch.posterior(BURN_IN).rates.iter().all(|rate| rate.ess.is_none_or(|ess| ess >= ENOUGH)) {
            break;
        }
    }
    watch.posterior(BURN_IN)
}

/// The test of one rate under one kind of clock. It is passed by a criterion that no permutation fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Randomisation {
    /// The kind of clock.
    pub clock: ClockKind,
    /// Which of the models' rates, counted from zero.
    pub rate: usize,
    /// The number of permutations.
    pub permutations: usize,
    /// How many of their intervals hold the mean rate under the real dates.
    pub cr1_failures: usize,
    /// How many of their intervals overlap the one under the real dates.
    pub cr2_failures: usize,
}

impl Randomisation {
    /// The tests of all rates that have permuted models beside a dated one.
    pub(super) fn all(models: &[ModelResult]) -> Vec<Self> {
        let mut tests = Vec::new();
        for dated in models.iter().filter(|model| model.variant.dates == Dates::Real) {
            let clock = dated.variant.clock;
            let is_permuted = |variant: Variant| variant.clock == clock && matches!(variant.dates, Dates::Permuted(_));
            for (rate, real) in dated.posterior.rates.iter().enumerate() {
                let permuted = models.iter().filter(|model| is_permuted(model.variant));
                let others: Vec<&Marginal> = permuted.filter_map(|model| model.posterior.rates.get(rate)).collect();
                let meeting =
                    |lower, upper| others.iter().filter(|other| other.lower <= upper && lower <= other.upper).count();
                tests.extend((!others.is_empty()).then(|| Self {
                    clock,
                    rate,
                    permutations: others.len(),
                    cr1_failures: meeting(real.mean, real.mean),
                    cr2_failures: meeting(real.lower, real.upper),
                }));
            }
        }
        tests
    }
}

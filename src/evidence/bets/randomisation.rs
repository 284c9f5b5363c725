//! The date-randomisation test: Duchene, Duchene, Holmes and Ho (2015), Molecular Biology and Evolution 32:1895.

use serde::{Deserialize, Serialize};

use super::{ClockKind, Dates, MeanAndInterval, ModelResult, Posterior, Variant, Watch};
use crate::{
    evidence::Piecewise,
    model::Model,
    sampler::{Chain, Foreign, Operator, Rng, Snapshot, Start},
};

/// The effective sample size of each rate at which a chain stops.
pub(super) const ENOUGH: f64 = 200.0;
const BURN_IN: f64 = 0.2;
/// A chain is judged after each such number of cycles.
const ROUND: usize = 500;
const MAX_ROUNDS: usize = 200;

/// A chain that runs until its rates are well known, or for a generous length. Each cycle is a piece.
#[derive(Clone, Debug)]
pub struct Sampling {
    chain: Chain,
    watch: Watch,
    cycles: usize,
}

impl Sampling {
    /// Starts from the model's valid state.
    pub fn new(model: Model, operators: Vec<Operator>, start: Start, rng: Rng) -> Self {
        let watch = Watch::new(&model, &operators);
        Self { chain: Chain::new(model, operators, rng).with_own_moves(start), watch, cycles: 0 }
    }

    /// What it has found, once it has run.
    pub fn posterior(&self) -> Posterior {
        self.watch.posterior(BURN_IN)
    }
}

impl Piecewise for Sampling {
    /// The chain, its cycles, and the values that were watched.
    type Progress = (Snapshot, usize, Vec<Vec<f64>>);

    fn advance(&mut self) -> Result<bool, Foreign> {
        self.chain.cycle();
        self.watch.record(self.chain.model());
        self.cycles += 1;
        let is_known = || self.posterior().rates.iter().all(|rate| rate.ess.is_none_or(|ess| ess >= ENOUGH));
        Ok(self.cycles < MAX_ROUNDS * ROUND && !(self.cycles.is_multiple_of(ROUND) && is_known()))
    }

    fn progress(&mut self) -> Self::Progress {
        (self.chain.snapshot(), self.cycles, self.watch.series().map(|series| series.clone()).collect())
    }

    fn resume(&mut self, (chain, cycles, values): Self::Progress) -> Result<(), Foreign> {
        self.watch.series().zip(values).for_each(|(series, values)| *series = values);
        self.cycles = cycles;
        self.chain.restore(&chain)
    }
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
                let others: Vec<&MeanAndInterval> =
                    permuted.filter_map(|model| model.posterior.rates.get(rate)).collect();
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

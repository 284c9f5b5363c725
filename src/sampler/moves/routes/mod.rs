//! Moves all rates and indicators of a general rate matrix at once.
//!
//! Given a history, the likelihood of the rates has a closed form, so many small steps cost less than one pruning. A
//! random choice among reversible steps is reversible, and so is that between drawing a history and dropping it. The
//! result is therefore a proposal for which the likelihood cancels, as do the priors that the steps knew of: Liu (2001),
//! Monte Carlo Strategies in Scientific Computing, section 9.4. The model's own verdict makes up for any other prior.

mod steps;

use std::collections::{HashMap, HashSet};

use self::steps::{Flips, Route, Steps};
use crate::data::memory::Keeper;
use crate::likelihood::{History, Totals};
use crate::model::{Connected, Entry, GeneralModel, Model, Slot, Statistic, Term, TermId, TreeLikelihood};
use crate::sampler::operators::{Indicators, Kind};
use crate::sampler::{Operator, Rng, Tally, Tuning};

/// The most steps in one proposal, for each route.
const STEPS_PER_ROUTE: f64 = 3.0;

/// The counted cost of a step, in about nanoseconds.
const STEP_WORK: u64 = 100;

/// The move for one matrix, guided by the history of one partition.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Routes {
    term: TermId,
    partition: usize,
    matrix: GeneralModel,
    routes: Vec<Route>,
    flips: Option<Flips>,
    /// Its size is the number of steps.
    steps: Tuning,
    pub tally: Tally,
    history: History,
    totals: Totals,
    work: u64,
}

fn likelihood(model: &Model, term: TermId) -> &TreeLikelihood {
    let Term::TreeLikelihood(likelihood) = model.term(term) else { panic!("this term was a likelihood") };
    likelihood
}

impl Routes {
    /// One for each matrix that has an indicator to flip, or a rate that `scales`.
    pub fn all(model: &Model, operators: &[Operator], scales: impl Fn(Slot) -> bool) -> Vec<Self> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for term in model.target() {
            let Term::TreeLikelihood(likelihood) = model.term(term) else { continue };
            for (partition, (_, site)) in likelihood.partitions().enumerate() {
                let is_new = |matrix: &&GeneralModel| matrix.rates.iter().all(|&rate| seen.insert(rate));
                let matrix = site.substitution.general().filter(is_new);
                all.extend(matrix.map(|matrix| Self::new(model, (term, partition), matrix, operators, &scales)));
            }
        }
        all.retain(|moves| moves.flips.is_some() || moves.routes.iter().any(|route| route.is_free));
        all
    }

    fn new(
        model: &Model,
        (term, partition): (TermId, usize),
        matrix: &GeneralModel,
        operators: &[Operator],
        scales: impl Fn(Slot) -> bool,
    ) -> Self {
        let mut routes: Vec<_> = matrix.rates.iter().map(|&rate| Route::new(rate, scales(rate))).collect();
        let places: HashMap<_, _> = matrix.rates.iter().copied().map(Entry::Value).zip(0..).collect();
        let switches: Vec<_> = matrix.indicators.iter().copied().map(Entry::Value).collect();
        let mut flips =
            operators.iter().filter(|operator| operator.weight > 0.0).find_map(|operator| match &operator.kind {
                Kind::BitFlip(indicators) if indicators.entries == switches => Some((indicators.clone(), Vec::new())),
                _ => None,
            });
        for term in model.target() {
            let Term::Prior(prior, of) = model.term(term) else { continue };
            for statistic in of {
                if let Statistic::Parameter(entries) = statistic {
                    let members = entries.iter().filter_map(|entry| places.get(entry));
                    members.for_each(|&place: &usize| routes[place].priors.push(*prior));
                } else if let Some((_, priors)) = flips.as_mut().filter(|_| statistic.is_sum_of(&switches)) {
                    priors.push(*prior);
                }
            }
        }
        let steps = Tuning::new(STEPS_PER_ROUTE * routes.len() as f64, Some(0.4));
        let (matrix, (tally, history, totals, work)) = (matrix.clone(), Default::default());
        Self { term, partition, matrix, routes, flips, steps, tally, history, totals, work }
    }

    /// The rates that it moves.
    pub fn rates(&self) -> impl Iterator<Item = Slot> {
        self.routes.iter().filter(|route| route.is_free).map(|route| route.slot)
    }

    /// The indicators that it flips.
    pub fn flips(&self) -> Option<&Indicators> {
        self.flips.as_ref().map(|flips| &flips.0)
    }

    /// The counted cost of its steps and histories so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.work + self.history.work()
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("steps", &mut self.steps);
        keeper.keep("tally", &mut self.tally);
    }

    /// Lets the number of steps adapt anew, and clears the tally.
    pub fn reopen(&mut self) {
        self.steps.reopen();
        self.tally = Tally::default();
    }

    /// Makes one proposal, while the model has no history.
    pub fn step(&mut self, model: &mut Model, rng: &mut Rng) {
        self.tally.begin();
        // Where no history can stand in for the likelihood, the steps know only the priors.
        let is_guided = !model.is_tempered() && model.target().any(|term| term == self.term);
        let (data, place) = (likelihood(model, self.term), (self.partition, model.state()));
        if is_guided && !data.draw_totals(place, &mut self.history, &mut self.totals, rng) {
            return self.tally.record(false);
        }
        let before = data.value_of(self.partition);
        let must_connect = model.densities().any(|Connected(matrix)| matrix.rates[0] == self.routes[0].slot);
        let mut steps = Steps::new(model.state(), &self.matrix, &mut self.routes, is_guided.then_some(&self.totals));
        (0..self.steps.size as u64).for_each(|_| steps.step(self.flips.as_ref(), must_connect, rng));
        let prior_gain = steps.prior_gain;
        self.work += (self.steps.size as u64 + self.routes.len() as u64) * STEP_WORK;
        for (index, route) in self.routes.iter().enumerate() {
            let indicator = self.matrix.indicators.get(index).map(|&slot| (slot, route.indicator));
            for (slot, value) in indicator.into_iter().chain([(route.slot, route.rate)]) {
                if value != model.state()[slot] {
                    model.state_mut().set_value(slot, value);
                }
            }
        }
        let mut log_ratio = model.evaluate() - prior_gain;
        if is_guided && log_ratio.is_finite() {
            let data = likelihood(model, self.term);
            let gain = data.value_of(self.partition) - before;
            log_ratio = if data.has_history_within_reach() { log_ratio - gain } else { f64::NEG_INFINITY };
        }
        self.steps.learn(self.tally.settle(model, log_ratio, rng));
        self.steps.size = self.steps.size.clamp(1.0, STEPS_PER_ROUTE * self.routes.len() as f64);
    }
}

//! Small steps on a general matrix's rates and indicators, given the totals of a history.
//!
//! With x for a rate times its indicator, the history's density is Π (x / flow)^changes exp(-exposure / flow). The flow
//! is the mean rate that normalises the matrix. It and the exposure are both linear in every x.

use rand::RngExt;
use rand_distr::Exp1;

use crate::likelihood::math::log_power;
use crate::likelihood::{Generator, Totals};
use crate::model::{Distribution, Entry, GeneralModel, Slot, State};
use crate::sampler::Rng;
use crate::sampler::moves::bactrian;
use crate::sampler::operators::Indicators;

/// Sums are taken afresh once the flow has fallen by this factor, before their rounding can matter.
const MOST_SHRINKAGE: f64 = 1e-4;

/// One exchange rate.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub slot: Slot,
    pub is_free: bool,
    pub priors: Vec<Distribution>,
    pub rate: f64,
    pub indicator: f64,
    log_prior: f64,
    changes: f64,
    /// What a unit of its x adds.
    unit: Sums,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    exposure: f64,
    flow: f64,
}

impl Sums {
    fn plus(self, unit: Self, x: f64) -> Self {
        Self { exposure: self.exposure + unit.exposure * x, flow: self.flow + unit.flow * x }
    }

    fn of(routes: &[Route]) -> Self {
        routes.iter().fold(Self::default(), |sums, route| sums.plus(route.unit, route.rate * route.indicator))
    }
}

impl Route {
    pub fn new(slot: Slot, is_free: bool) -> Self {
        let (priors, unit) = Default::default();
        Self { slot, is_free, priors, rate: 0.0, indicator: 0.0, log_prior: 0.0, changes: 0.0, unit }
    }

    fn log_prior_at(&self, state: &State, rate: f64) -> f64 {
        let (lower, upper) = state.bounds(Entry::Value(self.slot));
        match rate.is_normal() && (lower..=upper).contains(&rate) {
            true => self.priors.iter().map(|prior| prior.log_density(state, rate)).sum(),
            false => f64::NEG_INFINITY,
        }
    }

    fn is_scaled_with_all(&self) -> bool {
        self.is_free && self.indicator != 0.0
    }
}

/// Free indicators, with the priors on their sum.
pub(super) type Flips = (Indicators, Vec<Distribution>);

/// A chain on the routes alone.
pub(super) struct Steps<'a> {
    state: &'a State,
    matrix: &'a GeneralModel,
    routes: &'a mut [Route],
    changes: f64,
    on: usize,
    sums: Sums,
    /// The largest flow since the sums were taken afresh.
    peak: f64,
    log_density: f64,
    /// The gain in the logarithm of the priors.
    pub prior_gain: f64,
}

impl<'a> Steps<'a> {
    /// Starts from the state. Without a history, the steps know only the priors.
    pub fn new(state: &'a State, matrix: &'a GeneralModel, routes: &'a mut [Route], totals: Option<&Totals>) -> Self {
        let empty = Generator::without_changes(matrix.frequencies.iter().map(|&frequency| state[frequency]));
        let (shares, directions) = (empty.frequencies(), 1 + usize::from(matrix.symmetric));
        for (index, (route, (first, second))) in routes.iter_mut().zip(matrix.routes()).enumerate() {
            route.rate = state[route.slot];
            route.log_prior = route.log_prior_at(state, route.rate);
            route.indicator = matrix.indicators.get(index).map_or(1.0, |&indicator| state[indicator]);
            (route.changes, route.unit) = Default::default();
            for (from, to) in [(first, second), (second, first)].into_iter().take(directions) {
                route.unit.flow += shares[from] * shares[to];
                route.unit.exposure += totals.map_or(0.0, |totals| totals.exposures[from] * shares[to]);
                route.changes += totals.map_or(0.0, |totals| totals.changes[from * shares.len() + to]);
            }
        }
        let (sums, changes) = (Sums::of(routes), routes.iter().map(|route| route.changes).sum());
        let on = routes.iter().filter(|route| route.indicator != 0.0).count();
        let steps =
            Self { state, matrix, routes, changes, on, sums, peak: sums.flow, log_density: 0.0, prior_gain: 0.0 };
        Self { log_density: steps.log_density_at(sums), ..steps }
    }

    /// The history's log density, but for the powers of the rates themselves.
    fn log_density_at(&self, Sums { exposure, flow }: Sums) -> f64 {
        match self.matrix.normalised {
            true if flow > 0.0 => -log_power(flow, self.changes) - exposure / flow,
            true => f64::NEG_INFINITY,
            false => -exposure,
        }
    }

    /// Takes one step of a random kind on a random route.
    pub fn step(&mut self, flips: Option<&Flips>, must_connect: bool, rng: &mut Rng) {
        let count = self.routes.len();
        match (rng.random_range(0..=count * if flips.is_some() { 2 } else { 1 }), flips) {
            (0, _) => self.scale_all(rng),
            (pick, Some(flips)) if pick > count => self.flip(pick - count - 1, flips, must_connect, rng),
            (pick, _) => self.scale(pick - 1, rng),
        }
    }

    /// Decides on routes that have been edited, whose sums would be about `sums`. `rest` is the remainder of the ratio.
    fn accepts(&mut self, sums: Sums, prior_gain: f64, rest: f64, rng: &mut Rng) -> bool {
        let afresh = sums.flow < MOST_SHRINKAGE * self.peak;
        let sums = if afresh { Sums::of(self.routes) } else { sums };
        let log_density = self.log_density_at(sums);
        let log_ratio = log_density - self.log_density + prior_gain + rest;
        let accepted = log_ratio >= 0.0 || log_ratio > -rng.sample::<f64, _>(Exp1);
        if accepted {
            self.peak = if afresh { sums.flow } else { self.peak.max(sums.flow) };
            (self.sums, self.log_density, self.prior_gain) = (sums, log_density, self.prior_gain + prior_gain);
        }
        accepted
    }

    fn scale(&mut self, index: usize, rng: &mut Rng) {
        let route = &mut self.routes[index];
        if !route.is_free {
            return;
        }
        let (old, power) = ((route.rate, route.log_prior), route.changes + 1.0);
        let step = 2.4 * bactrian(rng) / power.sqrt();
        route.rate *= step.exp();
        route.log_prior = route.log_prior_at(self.state, route.rate);
        let (sums, gain) =
            (self.sums.plus(route.unit, (route.rate - old.0) * route.indicator), route.log_prior - old.1);
        if !self.accepts(sums, gain, power * step, rng) {
            (self.routes[index].rate, self.routes[index].log_prior) = old;
        }
    }

    /// Only the priors hold the common scale of a normalised matrix, which single steps hardly change.
    fn scale_all(&mut self, rng: &mut Rng) {
        let scaled = |route: &&mut Route| route.is_scaled_with_all();
        let old: Vec<_> = self.routes.iter_mut().filter(scaled).map(|route| (route.rate, route.log_prior)).collect();
        let step = 2.0 * bactrian(rng) / (old.len() as f64 + 1.0).sqrt();
        let (factor, mut gain, mut power) = (step.exp(), 0.0, 0.0);
        for route in self.routes.iter_mut().filter(scaled) {
            route.rate *= factor;
            let log_prior = route.log_prior_at(self.state, route.rate);
            gain += log_prior - std::mem::replace(&mut route.log_prior, log_prior);
            power += route.changes + 1.0;
        }
        if !self.accepts(Sums::of(self.routes), gain, power * step, rng) {
            self.routes.iter_mut().filter(scaled).zip(old).for_each(|(route, old)| (route.rate, route.log_prior) = old);
        }
    }

    fn flip(&mut self, index: usize, (indicators, priors): &Flips, must_connect: bool, rng: &mut Rng) {
        let Route { changes, indicator: old, rate, unit, .. } = self.routes[index];
        let (opens, is_open) = (old == 0.0, |other: usize| other != index && self.routes[other].indicator != 0.0);
        if changes > 0.0 || (!opens && must_connect && !self.matrix.connects(is_open)) {
            return;
        }
        let (on, new) = if opens { (self.on + 1, 1.0) } else { (self.on - 1, 0.0) };
        let log_prior = |on: usize| priors.iter().map(|prior| prior.log_density(self.state, on as f64)).sum::<f64>();
        let (gain, ways) = (log_prior(on) - log_prior(self.on), indicators.log_flip_ratio(self.on, opens));
        self.routes[index].indicator = new;
        match self.accepts(self.sums.plus(unit, rate * (new - old)), gain, ways, rng) {
            true => self.on = on,
            false => self.routes[index].indicator = old,
        }
    }
}

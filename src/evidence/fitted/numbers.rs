//! A multivariate t distribution over the free numbers and the roots' heights, in unbounded coordinates.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use statrs::function::gamma::ln_gamma;

use crate::data::rollback::{Saved, Verdict};
use crate::model::{Density, Entry, Inputs, Model, Source, State, TreeId};
use crate::sampler::{Dimensions, Interval, KeptSum, Rng};

/// Tails heavier than a normal's cover a skewed posterior.
const FREEDOM: f64 = 12.0;

/// A bound beyond this stands for none.
const FARTHEST_BOUND: f64 = 1e30;

/// The coordinates of a state.
#[derive(Clone, Debug)]
pub(super) struct Chart {
    /// Each tree with the height of its oldest tip.
    roots: Vec<(TreeId, f64)>,
    /// Each number with its power of time.
    numbers: Vec<(Interval, f64)>,
    sums: Vec<KeptSum>,
}

/// A number's unbounded coordinate, and the logarithm of that coordinate's derivative.
pub(super) fn unbounded(Interval { slot, lower, upper }: Interval, state: &State) -> (f64, f64) {
    let (above, below) = ((state[slot] - lower).ln(), (upper - state[slot]).ln());
    match (lower > -FARTHEST_BOUND, upper < FARTHEST_BOUND) {
        (true, true) => (above - below, (upper - lower).ln() - above - below),
        (true, false) => (above, -above),
        (false, true) => (below, -below),
        (false, false) => (state[slot], 0.0),
    }
}

/// The number at an unbounded coordinate.
fn bounded(Interval { lower, upper, .. }: Interval, coordinate: f64) -> f64 {
    match (lower > -FARTHEST_BOUND, upper < FARTHEST_BOUND) {
        (true, true) => lower + (upper - lower) / (1.0 + (-coordinate).exp()),
        (true, false) => lower + coordinate.exp(),
        (false, true) => upper - coordinate.exp(),
        (false, false) => coordinate,
    }
}

impl Chart {
    pub fn new(model: &Model, dimensions: &Dimensions) -> Self {
        let oldest_tip =
            |id: TreeId| model.state()[id].tips().iter().fold(f64::MIN, |oldest, tip| tip.height.max(oldest));
        let power = |number: &Interval| {
            let is_linear = number.lower <= -FARTHEST_BOUND && number.upper >= FARTHEST_BOUND;
            model.time_powers().find(|pair| is_linear && pair.0 == number.slot).map_or(0.0, |pair| pair.1)
        };
        Self {
            roots: dimensions.trees.iter().map(|&(id, _)| (id, oldest_tip(id))).collect(),
            numbers: dimensions.numbers.iter().map(|number| (*number, power(number))).collect(),
            sums: dimensions.sums.clone(),
        }
    }

    /// Lists the coordinates, and returns the logarithm of their Jacobian.
    pub fn locate(&self, state: &State, point: &mut Vec<f64>) -> f64 {
        point.clear();
        point.extend(self.roots.iter().map(|&(id, tip)| (state.get(Entry::Root(id)) - tip).ln()));
        let mut jacobian = -point.iter().sum::<f64>();
        // A growth rate varies far less in units of the root's height, which is the first coordinate.
        let log_unit = self.roots.first().map_or(0.0, |&(id, _)| state.get(Entry::Root(id)).ln());
        for &(number, power) in &self.numbers {
            let (coordinate, derivative) = unbounded(number, state);
            point.push(if power == 0.0 { coordinate } else { coordinate * (-power * log_unit).exp() });
            jacobian += derivative - if power == 0.0 { 0.0 } else { power * log_unit };
        }
        for KeptSum { members, total } in &self.sums {
            let (&(last, weight), others) = members.split_last().expect("a sum has members");
            let last = (state[last] * weight).ln();
            point.extend(others.iter().map(|&(slot, weight)| (state[slot] * weight).ln() - last));
            jacobian += total.ln() - last - others.iter().map(|member| state[member.0].ln()).sum::<f64>();
        }
        jacobian
    }

    /// The inverse of [`Self::locate`]: writes the numbers at a point, and returns the roots' heights.
    fn place(&self, point: &[f64], state: &mut State) -> Vec<(TreeId, f64)> {
        let mut point = point.iter().copied();
        let roots: Vec<_> =
            self.roots.iter().zip(point.by_ref()).map(|(&(id, tip), log)| (id, tip + log.exp())).collect();
        for (&(number, power), coordinate) in self.numbers.iter().zip(point.by_ref()) {
            let unit = roots.first().map_or(1.0, |root| root.1.powf(power));
            state.set_value(number.slot, bounded(number, coordinate * unit));
        }
        for KeptSum { members, total } in &self.sums {
            let shares: Vec<_> = point.by_ref().take(members.len() - 1).map(f64::exp).chain([1.0]).collect();
            let scale = total / shares.iter().sum::<f64>();
            members
                .iter()
                .zip(shares)
                .for_each(|(&(slot, weight), share)| state.set_value(slot, share * scale / weight));
        }
        roots
    }
}

#[derive(Clone, Debug)]
pub(super) struct Numbers {
    chart: Chart,
    mean: DVector<f64>,
    /// The Cholesky factor of the scale matrix.
    factor: DMatrix<f64>,
    constant: f64,
    point: Vec<f64>,
    value: Saved<f64>,
}

impl Numbers {
    pub fn fit(model: &Model, dimensions: &Dimensions, states: &[State]) -> Self {
        let (chart, mut point) = (Chart::new(model, dimensions), Vec::new());
        chart.locate(model.state(), &mut point);
        let size = point.len();
        let located = |state| chart.locate(state, &mut point).is_finite().then(|| DVector::from_column_slice(&point));
        let points: Vec<_> = states.iter().filter_map(located).collect();
        let count = points.len().max(1) as f64;
        let mean = points.iter().fold(DVector::zeros(size), |sum, point| sum + point) / count;
        let mut scale = DMatrix::zeros(size, size);
        for deviation in points.iter().map(|point| point - &mean) {
            scale.ger((1.0 - 1.0 / FREEDOM) / count, &deviation, &deviation, 1.0);
        }
        // This keeps the matrix positive where states are few, without filling in a narrow ridge.
        scale.set_diagonal(&scale.diagonal().map(|variance| variance * (1.0 + 1e-6) + 1e-12));
        let factor = scale.cholesky().map_or(DMatrix::identity(size, size), |cholesky| cholesky.unpack());
        let half = 0.5 * size as f64;
        let constant = ln_gamma(0.5 * FREEDOM + half)
            - ln_gamma(0.5 * FREEDOM)
            - half * (FREEDOM * std::f64::consts::PI).ln()
            - factor.diagonal().map(f64::ln).sum();
        Self { chart, mean, factor, constant, point, value: Saved::default() }
    }

    /// Draws the numbers into a state, where some may pass their bounds, and returns the roots' heights.
    pub fn draw(&self, state: &mut State, rng: &mut Rng) -> Vec<(TreeId, f64)> {
        let spread = (FREEDOM / rng.sample(ChiSquared::new(FREEDOM).expect("the freedom is positive"))).sqrt();
        let normal = DVector::from_fn(self.mean.len(), |_, _| rng.sample::<f64, _>(StandardNormal));
        self.chart.place((&self.mean + &self.factor * normal * spread).as_slice(), state)
    }
}

impl Density for Numbers {
    fn sources(&self) -> Vec<Source> {
        let members = self.chart.sums.iter().flat_map(|sum| &sum.members).map(|member| member.0);
        let slots = self.chart.numbers.iter().map(|number| number.0.slot).chain(members);
        slots.map(Source::Slot).chain(self.chart.roots.iter().map(|root| Source::Tree(root.0))).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, Chart { roots, numbers, sums }) = (&inputs.state, &self.chart);
        let has_moved = |&(id, _): &(TreeId, f64)| {
            state.get(Entry::Root(id)) != state[id].accepted().height(state[id].accepted().root())
        };
        if afresh
            || roots.iter().any(has_moved)
            || numbers.iter().any(|number| state.is_changed(number.0.slot))
            || sums.iter().flat_map(|sum| &sum.members).any(|member| state.is_changed(member.0))
        {
            let jacobian = self.chart.locate(state, &mut self.point);
            let mut deviation = DVector::from_column_slice(&self.point) - &self.mean;
            self.factor.solve_lower_triangular_unchecked_mut(&mut deviation);
            let tail = (deviation.norm_squared() / FREEDOM).ln_1p();
            *self.value.overwrite() = self.constant + jacobian - 0.5 * (FREEDOM + self.mean.len() as f64) * tail;
        }
        *self.value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.value.finish(verdict);
    }
}

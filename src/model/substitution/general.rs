//! A rate for each pair of states, each of which an indicator may switch off.
//!
//! Lemey, Rambaut, Drummond and Suchard (2009), PLoS Computational Biology 5:e1000520.

use super::SubstitutionModel;
use crate::likelihood::{Generator, pairs};
use crate::model::{Density, Inputs, Slot, Source, State};

/// The model of a discrete trait, or of any other data.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneralModel {
    /// One exchange rate for each of [`Self::routes`].
    pub rates: Vec<Slot>,
    /// One factor for each rate, or none at all.
    pub indicators: Vec<Slot>,
    /// A change's rate is its exchange rate times the frequency of its new state.
    pub frequencies: Vec<Slot>,
    /// Whether each rate holds for both directions.
    pub symmetric: bool,
    /// Whether the matrix is scaled to one expected change in a unit of length.
    pub normalised: bool,
}

impl GeneralModel {
    /// The old and the new state of each rate: first to later states and then, unless symmetric, the reverse of those.
    pub fn routes(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let upward = pairs(self.frequencies.len());
        upward.clone().chain(upward.map(|(low, high)| (high, low)).take(if self.symmetric { 0 } else { usize::MAX }))
    }

    /// An exchange rate times its indicator.
    #[inline]
    fn exchange(&self, state: &State, route: usize) -> f64 {
        state[self.rates[route]] * self.indicators.get(route).map_or(1.0, |&indicator| state[indicator])
    }

    /// Whether the routes that are open lead from every state to every other.
    pub fn connects(&self, is_open: impl Fn(usize) -> bool) -> bool {
        let (states, upward) = (self.frequencies.len(), pairs_before(self.frequencies.len(), self.frequencies.len()));
        let route = |from: usize, to: usize| {
            let (low, high) = (from.min(to), from.max(to));
            pairs_before(states, low) + high - low - 1 + if from > to && !self.symmetric { upward } else { 0 }
        };
        let spans = |leads: &dyn Fn(usize, usize) -> bool| {
            // The states that have been reached stand at the front.
            let mut order: [u8; 256] = std::array::from_fn(|state| state as u8);
            let (mut visited, mut reached) = (0, 1);
            while visited < reached && reached < states {
                let unreached = reached..states;
                for place in unreached {
                    if leads(order[visited].into(), order[place].into()) {
                        order.swap(place, reached);
                        reached += 1;
                    }
                }
                visited += 1;
            }
            reached == states
        };
        spans(&|from, to| is_open(route(from, to))) && (self.symmetric || spans(&|to, from| is_open(route(from, to))))
    }
}

/// The number of pairs whose lower state is below `low`.
fn pairs_before(states: usize, low: usize) -> usize {
    low * (2 * states - low - 1) / 2
}

impl SubstitutionModel for GeneralModel {
    fn slots(&self) -> Vec<Slot> {
        [&self.rates[..], &self.indicators, &self.frequencies].concat()
    }

    fn generator(&self, state: &State) -> Generator {
        let frequencies = self.frequencies.iter().map(|&frequency| state[frequency]);
        let mut generator = Generator::without_changes(frequencies);
        for (route, (from, to)) in self.routes().enumerate() {
            generator.add(from, to, self.exchange(state, route));
            if self.symmetric {
                generator.add(to, from, self.exchange(state, route));
            }
        }
        if self.normalised { generator.normalised() } else { generator }
    }

    fn general(&self) -> Option<&GeneralModel> {
        Some(self)
    }
}

/// One if the model leads from every state to every other, else zero.
///
/// Rounding lets BEAST save asymmetric matrices that do not. A chain can start from one, and never returns to one.
#[derive(Clone, Debug)]
pub struct Connected(pub GeneralModel);

impl Density for Connected {
    fn sources(&self) -> Vec<Source> {
        // Without indicators the rates are positive, and the density is a constant.
        self.0.indicators.iter().copied().map(Source::Slot).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let matrix = &self.0;
        let was_connected = || !afresh && matrix.connects(|route| state.accepted(matrix.indicators[route]) > 0.0);
        let is_connected = matrix.connects(|route| matrix.exchange(state, route) > 0.0);
        if is_connected || !(matrix.symmetric || was_connected()) { 0.0 } else { f64::NEG_INFINITY }
    }
}

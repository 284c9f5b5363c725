//! A move of every age and rate along its regression on the root's age, which the data know least about.

use serde::{Deserialize, Serialize};

use super::Stepper;
use crate::model::{Entry, Model, State};
use crate::sampler::Rng;

/// A regression needs this many states.
const FEWEST_STATES: f64 = 64.0;

/// Straight lines in the logarithms of some numbers, of which the first is the root's age.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trend {
    pub slopes: Vec<f64>,
    /// Since the last lesson, each logarithm's mean, and its summed products with the first about their means.
    moments: Vec<[f64; 2]>,
    count: f64,
    pub stepper: Stepper,
}

impl Trend {
    /// Welford's update.
    pub fn observe(&mut self, state: &State, entries: &[Entry]) {
        self.moments.resize(entries.len(), [0.0; 2]);
        self.count += 1.0;
        let (lead, share) = (state.get(entries[0]).ln() - self.moments[0][0], self.count.recip());
        for ([mean, product], &entry) in self.moments.iter_mut().zip(entries) {
            let log = state.get(entry).ln();
            *mean += share * (log - *mean);
            *product += lead * (log - *mean);
        }
    }

    pub fn learn(&mut self) {
        if self.count >= FEWEST_STATES && self.moments[0][1] > 0.0 {
            self.slopes = self.moments.iter().map(|[_, product]| product / self.moments[0][1]).collect();
            (self.moments, self.count) = (Vec::new(), 0.0);
        }
    }

    pub fn step(&mut self, model: &mut Model, entries: &[Entry], rng: &mut Rng) {
        if !self.slopes.is_empty() {
            let (step, state) = (self.stepper.draw(rng), model.state_mut());
            entries
                .iter()
                .zip(&self.slopes)
                .for_each(|(&entry, slope)| state.set(entry, state.get(entry) * (slope * step).exp()));
            self.stepper.decide(model, step * self.slopes.iter().sum::<f64>(), rng);
        }
    }
}

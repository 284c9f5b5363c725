//! How many cycles a new point needs to forget the live point that it was copied from.

use serde::{Deserialize, Serialize};

use super::point::Point;

const FIRST_CYCLES: f64 = 10.0;
const FEWEST_CYCLES: f64 = 4.0;
const MOST_CYCLES: f64 = 300.0;

/// The effort changes after this many points, so that it hardly depends on any one of them.
const STRETCH: u64 = 100;

/// Ranks are taken among at most this many live points.
const RANKS: usize = 50;

/// The correlation that the slowest feature may keep. Noise alone gives the largest of ten features about 0.2.
const AIM: f64 = 0.3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Effort {
    fixed: Option<u32>,
    learnt: f64,
    /// For each feature, the sums of a new point's squared distances in rank from its start and from another point.
    distances: Vec<[f64; 2]>,
    pub points: u64,
    pub all_cycles: u64,
    /// For each stretch, the slowest feature's.
    pub correlations: Vec<f64>,
}

impl Effort {
    pub fn new(fixed: Option<u32>) -> Self {
        Self { fixed, learnt: FIRST_CYCLES, ..Self::default() }
    }

    pub fn cycles(&self) -> u32 {
        self.fixed.unwrap_or(self.learnt.round() as u32)
    }

    /// Learns from a point that began as `live[start]`.
    pub fn record(&mut self, live: &[Point], start: usize, new: &Point) {
        self.distances.resize(new.features.len(), [0.0; 2]);
        let pair = [&live[start], &live[(start + 1 + self.points as usize % (live.len() - 1).max(1)) % live.len()]];
        for (feature, sums) in self.distances.iter_mut().enumerate() {
            let rank = |of: &Point| {
                live.iter()
                    .step_by(live.len().div_ceil(RANKS))
                    .chain([new])
                    .filter(|other| other.features[feature] < of.features[feature])
                    .count() as f64
            };
            sums.iter_mut().zip(pair).for_each(|(sum, point)| *sum += (rank(new) - rank(point)).powi(2));
        }
        (self.points, self.all_cycles) = (self.points + 1, self.all_cycles + u64::from(self.cycles()));
        if self.points.is_multiple_of(STRETCH) {
            // A feature that never varies gives NaN, which `max` passes over.
            let slowest = self.distances.drain(..).map(|[own, other]| 1.0 - own / other).fold(0.0, f64::max);
            self.correlations.push(slowest);
            // A correlation falls about exponentially with the cycles.
            let factor = (AIM.ln() / slowest.min(0.99).ln()).clamp(0.8, 2.0);
            self.learnt = (self.learnt * factor).clamp(FEWEST_CYCLES, MOST_CYCLES);
        }
    }
}

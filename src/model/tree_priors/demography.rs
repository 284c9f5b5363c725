//! Populations whose size is a smooth function of time.

use crate::likelihood::math::exp_m1;
use crate::model::state::{Slot, State};

/// A population cannot shrink by more than this many log units in floating point.
const LARGEST_EXPONENT: f64 = 708.0;

/// How a population grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    /// At this exponential rate.
    Rate(Slot),
    /// Doubling in this time.
    DoublingTime(Slot),
    /// Exponentially, on top of a constant ancestral population.
    Expansion {
        /// The rate, or the doubling time.
        pace: Slot,
        /// Which of the two that is.
        is_doubling_time: bool,
        /// The ancestral size over the present one.
        ancestral: Slot,
    },
}

impl Growth {
    /// Its rate or doubling time, and whether it is the latter.
    pub fn pace(self) -> (Slot, bool) {
        match self {
            Self::Rate(rate) => (rate, false),
            Self::DoublingTime(time) => (time, true),
            Self::Expansion { pace, is_doubling_time, .. } => (pace, is_doubling_time),
        }
    }

    /// The ancestral size over the present one, for an expansion.
    pub fn ancestral(self) -> Option<Slot> {
        if let Self::Expansion { ancestral, .. } = self { Some(ancestral) } else { None }
    }
}

/// The size of a population through time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demography {
    /// The size at the youngest sample.
    pub size: Slot,
    /// Its growth; otherwise it is constant.
    pub growth: Option<Growth>,
    /// For logistic growth, the height at which it had half of that size; otherwise growth is exponential.
    pub half_time: Option<Slot>,
}

impl Demography {
    pub(super) fn curve_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        let pace = self.growth.map(|growth| growth.pace().0);
        pace.into_iter().chain(self.half_time).chain(self.growth.and_then(Growth::ancestral))
    }

    /// The slots that it reads.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        self.curve_slots().chain([self.size])
    }

    /// The slots that have a unit of time, each with its power.
    pub(super) fn time_powers(&self) -> Vec<(Slot, f64)> {
        let pace = self.growth.map(Growth::pace).map(|(slot, is_time)| (slot, if is_time { 1.0 } else { -1.0 }));
        pace.into_iter().chain(self.half_time.into_iter().chain([self.size]).map(|slot| (slot, 1.0))).collect()
    }

    /// The height at which ∫ dt / N(t) has grown by some amount since `now`; infinite if it never does.
    ///
    /// The youngest sample is at zero.
    pub fn after(&self, state: &State, now: f64, intensity: f64) -> f64 {
        now + self.curve(state, 0.0).wait(now, intensity * state[self.size])
    }

    /// Its shape, if the youngest sample has the height `start`.
    pub fn curve(&self, state: &State, start: f64) -> Curve {
        let rate = self
            .growth
            .map(Growth::pace)
            .map_or(0.0, |(slot, is_time)| if is_time { std::f64::consts::LN_2 / state[slot] } else { state[slot] });
        Curve {
            start,
            rate,
            share: self.half_time.map_or(1.0, |time| (rate * (state[time] - start)).exp_m1().recip()),
            ancestral: self.growth.and_then(Growth::ancestral).map_or(0.0, |slot| state[slot]),
        }
    }
}

/// A population of size one at its youngest sample, by the time t before that.
///
/// With an ancestral part a, N(t) = a + (1 - a) exp(-rate t). Without one, 1 / N(t) = 1 + share (exp(rate t) - 1),
/// which is exponential growth for a share of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Curve {
    start: f64,
    rate: f64,
    share: f64,
    ancestral: f64,
}

impl Curve {
    /// ∫ dt / N(t) up to a height.
    #[inline]
    pub fn intensity(self, height: f64) -> f64 {
        let (time, Self { rate, share, ancestral, .. }) = (height - self.start, self);
        if rate == 0.0 {
            time
        } else if ancestral == 0.0 {
            (1.0 - share) * time + share / rate * exp_m1(rate * time)
        } else {
            log_blend(ancestral, rate * time) / (rate * ancestral)
        }
    }

    /// The time after the height `now` in which the intensity grows by some amount.
    pub fn wait(self, now: f64, intensity: f64) -> f64 {
        if self.rate == 0.0 {
            return intensity;
        } else if self.ancestral > 0.0 {
            return log_blend(self.expansion(now) / self.ancestral, self.rate * self.ancestral * intensity) / self.rate;
        }
        let now = now - self.start;
        let exponential = self.rate * intensity * (-self.rate * now).exp();
        if self.share == 1.0 {
            return if exponential > -1.0 { exponential.ln_1p() / self.rate } else { f64::INFINITY };
        }
        // Under logistic growth the intensity is convex, so Newton's method descends to the wait from this bound.
        let (steady, rising) = (1.0 - self.share, self.share * (self.rate * now).exp());
        let mut wait = intensity.min((exponential / self.share.min(1.0)).ln_1p() / self.rate);
        for _ in 0..100 {
            let grown = exp_m1(self.rate * wait);
            let step = (steady * wait + rising * grown / self.rate - intensity) / (steady + rising * (1.0 + grown));
            if !step.is_finite() || step <= 1e-14 * wait {
                break;
            }
            wait -= step;
        }
        wait
    }

    /// -ln N(t) at a height.
    #[inline]
    pub(super) fn log_shrinkage(self, height: f64) -> f64 {
        let exponent = self.rate * (height - self.start);
        if self.ancestral > 0.0 {
            -self.expansion(height).ln()
        } else if self.share == 1.0 {
            exponent
        } else {
            (1.0 + self.share * exp_m1(exponent)).ln()
        }
    }

    fn expansion(self, height: f64) -> f64 {
        self.ancestral + (1.0 - self.ancestral) * (-self.rate * (height - self.start)).exp()
    }

    /// Whether the intensity levels off in floating point below a height, and no longer outweighs the shrinkage.
    #[inline]
    pub(super) fn overflows_below(self, height: f64) -> bool {
        self.ancestral == 0.0 && self.rate * (height - self.start) > LARGEST_EXPONENT
    }
}

/// ln(1 + weight (exp(x) - 1)), for any size of x.
fn log_blend(weight: f64, x: f64) -> f64 {
    if x < 500.0 { (weight * exp_m1(x)).ln_1p() } else { x + (weight + (1.0 - weight) * (-x).exp()).ln() }
}

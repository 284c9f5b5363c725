//! Unbounded coordinates of a bounded number, or of numbers with a fixed sum.

use crate::model::{Slot, State};
use crate::sampler::{Interval, KeptSum};

/// A distance from a bound beyond this would lose the number's digits.
const REMOTE: f64 = 1e6;

/// Odds against a bound beyond this could overflow.
const ENDLESS: f64 = 1e150;

/// The logarithm of a number's distance from its lower bound, less that from its upper one; without bounds, itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub slot: Slot,
    lower: Option<f64>,
    upper: Option<f64>,
}

impl Line {
    pub fn new(Interval { slot, lower, upper }: Interval) -> Self {
        let lower = Some(lower).filter(|&lower| lower > -REMOTE);
        Self { slot, lower, upper: Some(upper).filter(|&upper| upper < lower.map_or(REMOTE, |_| ENDLESS)) }
    }

    /// Whether the coordinate is the number itself.
    pub fn is_plain(self) -> bool {
        self.lower.or(self.upper).is_none()
    }

    fn log_distances(self, state: &State) -> [f64; 2] {
        [self.lower, self.upper].map(|bound| bound.map_or(0.0, |bound| (state[self.slot] - bound).abs().ln()))
    }

    pub fn coordinate(self, state: &State) -> f64 {
        let [above, below] = self.log_distances(state);
        if self.is_plain() { state[self.slot] } else { above - below }
    }

    fn value(self, coordinate: f64) -> f64 {
        match (self.lower, self.upper) {
            (Some(lower), Some(upper)) => lower + (upper - lower) / (1.0 + (-coordinate).exp()),
            (Some(lower), None) => lower + coordinate.exp(),
            (None, Some(upper)) => upper - (-coordinate).exp(),
            (None, None) => coordinate,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Chart {
    Number(Line),
    /// The logarithm of each member's share over the last one's.
    Sum(KeptSum),
}

impl Chart {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let (number, members) = match self {
            Self::Number(line) => (Some(line.slot), &[][..]),
            Self::Sum(sum) => (None, &sum.members[..]),
        };
        number.into_iter().chain(members.iter().map(|member| member.0))
    }

    /// The coordinates of a state.
    pub fn place(&self, state: &State) -> impl Iterator<Item = f64> {
        let log_share = |&(slot, weight): &(Slot, f64)| (state[slot] * weight).ln();
        let (number, last, others) = match self {
            Self::Number(line) => (Some(line.coordinate(state)), 0.0, &[][..]),
            Self::Sum(KeptSum { members, .. }) => {
                (None, log_share(&members[members.len() - 1]), &members[..members.len() - 1])
            }
        };
        number.into_iter().chain(others.iter().map(move |member| log_share(member) - last))
    }

    /// Moves to the next coordinates of a list.
    pub fn set(&self, state: &mut State, places: &mut impl Iterator<Item = f64>) {
        match self {
            Self::Number(line) => state.set_value(line.slot, line.value(places.next().unwrap_or(0.0))),
            Self::Sum(KeptSum { members, total }) => {
                let odds: Vec<_> = places.take(members.len() - 1).map(f64::exp).chain([1.0]).collect();
                let unit = total / odds.iter().sum::<f64>();
                for (&(slot, weight), odds) in members.iter().zip(odds) {
                    state.set_value(slot, unit * odds / weight);
                }
            }
        }
    }

    /// The logarithm of the volume of states in a unit of coordinates.
    pub fn log_jacobian(&self, state: &State) -> f64 {
        match self {
            Self::Number(line) => {
                let [above, below] = line.log_distances(state);
                above + below - line.lower.zip(line.upper).map_or(0.0, |(lower, upper)| (upper - lower).ln())
            }
            Self::Sum(KeptSum { members, total }) => {
                members.iter().map(|member| state[member.0].ln()).sum::<f64>()
                    + (members[members.len() - 1].1 / total).ln()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_comes_back_from_its_coordinate_whatever_its_bounds() {
        let mut state = State::default();
        let slot = state.add_value(1e-7);
        for lower in [0.0, -1.0, f64::MIN, f64::NEG_INFINITY] {
            for upper in [1.0, 1e100, f64::MAX, f64::INFINITY] {
                let line = Line::new(Interval { slot, lower, upper });
                assert!((line.value(line.coordinate(&state)) - 1e-7).abs() < 1e-12, "{lower} to {upper}");
            }
        }
    }
}

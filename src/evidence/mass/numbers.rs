//! Ways to draw numbers: by the quantiles of their own priors, or through unbounded coordinates.

use std::f64::consts::SQRT_2;

use super::least;
use super::product::only_slot;
use crate::model::{Distribution, Entry, Family, KernelDensity, Slot, State, Term, TreeId, normal_below};
use crate::sampler::KeptSum;

/// Draws stay within these sizes, where products of two neither overflow nor underflow. Their mass is kept.
const SIZES: (f64, f64) = (1e-120, 1e120);

/// A factor whose integral over one number is known between any two points.
#[derive(Clone, Debug)]
pub(super) enum NumberLaw {
    Prior(Distribution),
    Kernel(KernelDensity),
    CtmcScale(TreeId),
}

impl NumberLaw {
    /// The factor as a law of a slot, if its integral within the slot's bounds is finite.
    pub fn of(term: &Term, slot: Slot, state: &State) -> Option<Self> {
        let law = match term {
            Term::Prior(law, of) if only_slot(of) == Some(slot) && !law.slots().contains(&slot) => Self::Prior(*law),
            Term::CtmcScale(rates, tree) if rates[..] == [slot] => Self::CtmcScale(*tree),
            Term::Density(density) => {
                Self::Kernel(density.downcast_ref::<KernelDensity>().filter(|kernel| kernel.slot() == slot)?.clone())
            }
            _ => return None,
        };
        law.mass(state, state.bounds(Entry::Value(slot))).is_finite().then_some(law)
    }

    /// The density one, if a slot's bounds are finite.
    pub fn flat(slot: Slot, state: &State) -> Option<Self> {
        let (lower, upper) = state.bounds(Entry::Value(slot));
        (upper - lower).is_finite().then(|| Self::Prior(Family::Uniform(f64::NEG_INFINITY, f64::INFINITY).into()))
    }

    /// Whether some bounds leave all of its mass, whatever its arguments.
    pub fn lies_within(&self, (lower, upper): (f64, f64)) -> bool {
        let (from, to) = if let Self::Prior(law) = self { law.support() } else { (0.0, f64::INFINITY) };
        lower <= from.max(-1e300) && to.min(1e300) <= upper
    }

    /// The integral over a range within its support.
    pub fn mass(&self, state: &State, (lower, upper): (f64, f64)) -> f64 {
        match self {
            Self::Prior(law) => law.mass(state, lower, upper),
            Self::Kernel(kernel) => kernel.mass_below(upper) - kernel.mass_below(lower),
            // The gamma distribution with shape 1/2 is that of half the square of a normal score.
            Self::CtmcScale(tree) => {
                let above = |rate: f64| 2.0 * normal_below(-SQRT_2 * (rate * state[*tree].length()).sqrt());
                above(lower) - above(upper)
            }
        }
    }

    /// The number within some bounds that has this normal score.
    pub fn quantile(&self, state: &State, (lower, upper): (f64, f64), score: f64) -> f64 {
        let tail = normal_below(-score.abs()) * self.mass(state, (lower, upper));
        let smallest = if lower == 0.0 { SIZES.0.min(0.5 * upper) } else { lower.max(-SIZES.1) };
        least(smallest, upper.min(SIZES.1), |x| match score < 0.0 {
            true => self.mass(state, (lower, x)) >= tail,
            false => self.mass(state, (x, upper)) <= tail,
        })
    }
}

/// Unbounded coordinates of a number or of a kept sum.
#[derive(Clone, Debug)]
pub(super) enum Chart {
    /// The logarithm of the distance from a lower bound, less that from an upper one; without bounds, the number.
    Number(Slot, Option<f64>, Option<f64>),
    /// The logarithm of each member's share over the last one's.
    Sum(KeptSum),
}

impl Chart {
    pub fn number(slot: Slot, state: &State) -> Self {
        // A distance from a remote bound would lose the number's digits.
        let (lower, upper) = state.bounds(Entry::Value(slot));
        let lower = Some(lower).filter(|&lower| lower > -1e6);
        Self::Number(
            slot,
            lower,
            Some(upper).filter(|&upper| upper < if lower.is_some() { f64::INFINITY } else { 1e6 }),
        )
    }

    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Number(slot, ..) => vec![*slot],
            Self::Sum(sum) => sum.members.iter().map(|member| member.0).collect(),
        }
    }

    /// The coordinates of the present state.
    pub fn place(&self, state: &State) -> Vec<f64> {
        match self {
            &Self::Number(slot, None, None) => vec![state[slot]],
            &Self::Number(slot, lower, upper) => {
                let distance = |bound: Option<f64>| bound.map_or(0.0, |bound| (state[slot] - bound).abs().ln());
                vec![distance(lower) - distance(upper)]
            }
            Self::Sum(sum) => {
                let logs: Vec<_> = sum.members.iter().map(|&(slot, weight)| (state[slot] * weight).ln()).collect();
                logs[..logs.len() - 1].iter().map(|log| log - logs[logs.len() - 1]).collect()
            }
        }
    }

    /// Moves to the next coordinates of a list.
    pub fn set(&self, state: &mut State, places: &mut impl Iterator<Item = f64>) {
        match self {
            &Self::Number(slot, lower, upper) => {
                let place = places.next().unwrap_or(0.0);
                let value = match (lower, upper) {
                    (Some(lower), Some(upper)) => lower + (upper - lower) / (1.0 + (-place).exp()),
                    (Some(lower), None) => lower + place.exp(),
                    (None, Some(upper)) => upper - (-place).exp(),
                    (None, None) => place,
                };
                state.set_value(slot, value);
            }
            Self::Sum(KeptSum { members, total }) => {
                let odds: Vec<_> = places.take(members.len() - 1).map(f64::exp).chain([1.0]).collect();
                let unit = total / odds.iter().sum::<f64>();
                members
                    .iter()
                    .zip(odds)
                    .for_each(|(&(slot, weight), odds)| state.set_value(slot, unit * odds / weight));
            }
        }
    }

    /// The logarithm of the volume of states in a unit of coordinates.
    pub fn log_jacobian(&self, state: &State) -> f64 {
        match self {
            &Self::Number(slot, lower, upper) => {
                let distances: f64 = lower.into_iter().chain(upper).map(|bound| (state[slot] - bound).abs().ln()).sum();
                distances - lower.zip(upper).map_or(0.0, |(lower, upper)| (upper - lower).ln())
            }
            Self::Sum(KeptSum { members, total }) => {
                members.iter().map(|member| state[member.0].ln()).sum::<f64>()
                    + (members[members.len() - 1].1 / total).ln()
            }
        }
    }
}

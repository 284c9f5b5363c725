//! Drawing numbers by the quantiles of their own priors.

use std::f64::consts::SQRT_2;

use super::least;
use super::product::only_slot;
use crate::model::{Distribution, Entry, Family, KernelDensity, Slot, State, SubtreeScale, Term, TreeId, normal_below};

/// Draws stay within these sizes, where products of two neither overflow nor underflow. Their mass is kept.
const SIZES: (f64, f64) = (1e-120, 1e120);

/// A factor whose integral over one number is known between any two points.
#[derive(Clone, Debug)]
pub(super) enum NumberLaw {
    Prior(Distribution),
    Kernel(KernelDensity),
    CtmcScale(TreeId),
    SubtreeScale(SubtreeScale),
}

impl NumberLaw {
    /// The factor as a law of a slot, if its integral within the slot's bounds is finite.
    pub fn of(term: &Term, slot: Slot, state: &State) -> Option<Self> {
        let law = match term {
            Term::Prior(Distribution { family: Family::Poisson(_), .. }, _) => return None,
            Term::Prior(law, of) if only_slot(of) == Some(slot) && !law.slots().contains(&slot) => Self::Prior(*law),
            Term::CtmcScale(rates, tree) if rates[..] == [slot] => Self::CtmcScale(*tree),
            Term::Density(density) if let Some(prior) = density.downcast_ref::<SubtreeScale>() => {
                Self::SubtreeScale((prior.rates[..] == [slot]).then(|| prior.clone())?)
            }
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
        let on_length = |length: f64| {
            // The gamma distribution with shape 1/2 is that of half the square of a normal score.
            let above = |rate: f64| 2.0 * normal_below(-SQRT_2 * (rate * length).sqrt());
            above(lower) - above(upper)
        };
        match self {
            Self::Prior(law) => law.mass(state, lower, upper),
            Self::Kernel(kernel) => kernel.mass_below(upper) - kernel.mass_below(lower),
            Self::CtmcScale(tree) => on_length(state[*tree].length()),
            Self::SubtreeScale(prior) => on_length(prior.length(state)),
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

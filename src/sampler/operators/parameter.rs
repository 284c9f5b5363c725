//! The operators on numbers, node heights among them. The model rejects what they put out of bounds.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::model::{Entry, State};
use crate::sampler::Rng;
use crate::sampler::metropolis::Proposal;
use crate::sampler::moves::axis::logit_step;

/// Which entries a scale operator moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScaleMode {
    /// One entry's distance from its lower bound.
    One,
    /// That distance for each entry, by separate factors.
    Each,
    /// All entries, by one factor.
    Together,
}

/// What a random walk does about bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// It bounces off them.
    Reflect,
    /// It is rejected beyond them.
    Reject,
    /// It walks on the logarithm of the distance from a finite lower bound.
    Log,
    /// It walks on the logit of the position between finite bounds.
    Logit,
}

/// A factor that is uniform between f and 1 / f. Scaling d numbers by s then has the Hastings ratio s^(d - 2).
fn factor(size: f64, rng: &mut Rng) -> f64 {
    let (lowest, highest) = (1.0 / (1.0 + size), 1.0 + size);
    lowest + rng.random::<f64>() * (highest - lowest)
}

/// Two different indices below `count`.
pub(in crate::sampler) fn two_of(count: usize, rng: &mut Rng) -> (usize, usize) {
    let (first, second) = (rng.random_range(0..count), rng.random_range(0..count - 1));
    (first, second + usize::from(second >= first))
}

pub(super) fn scale(state: &mut State, entries: &[Entry], mode: ScaleMode, size: f64, rng: &mut Rng) -> Proposal {
    let moved = match mode {
        ScaleMode::Together => return up_down(state, entries, &[], size, rng),
        ScaleMode::Each => entries,
        ScaleMode::One => std::slice::from_ref(entries.choose(rng)?),
    };
    let mut hastings = 0.0;
    for &entry in moved {
        // Heights that move together cannot be measured from each other.
        let fixed_bound = mode == ScaleMode::One || matches!(entry, Entry::Value(_));
        let origin = Some(state.bounds(entry).0).filter(|lower| fixed_bound && lower.is_finite()).unwrap_or(0.0);
        let factor = factor(size, rng);
        state.set(entry, origin + (state.get(entry) - origin) * factor);
        hastings -= if state.get(entry) == origin { 0.0 } else { factor.ln() };
    }
    Some(hastings)
}

pub(super) fn up_down(state: &mut State, up: &[Entry], down: &[Entry], size: f64, rng: &mut Rng) -> Proposal {
    let factor = factor(size, rng);
    up.iter().for_each(|&entry| state.set(entry, state.get(entry) * factor));
    down.iter().for_each(|&entry| state.set(entry, state.get(entry) / factor));
    // A zero, such as the height of a contemporary tip, is not scaled at all.
    let moved = |entries: &[Entry]| entries.iter().filter(|&&entry| state.get(entry) != 0.0).count() as f64;
    Some((moved(up) - moved(down) - 2.0) * factor.ln())
}

pub(super) fn exchange(state: &mut State, entries: &[Entry], weights: &[f64], size: f64, rng: &mut Rng) -> Proposal {
    let (giver, taker) = two_of(entries.len(), rng);
    // The amount's distribution must not depend on which of the two gives.
    let amount = rng.random::<f64>() * size * weights[giver].min(weights[taker]);
    state.set(entries[giver], state.get(entries[giver]) - amount / weights[giver]);
    state.set(entries[taker], state.get(entries[taker]) + amount / weights[taker]);
    Some(0.0)
}

pub(super) fn exchange_integers(state: &mut State, entries: &[Entry], most: u32, rng: &mut Rng) -> Proposal {
    let ((giver, taker), amount) = (two_of(entries.len(), rng), f64::from(rng.random_range(1..=most)));
    state.set(entries[giver], state.get(entries[giver]) - amount);
    state.set(entries[taker], state.get(entries[taker]) + amount);
    Some(0.0)
}

pub(super) fn walk(state: &mut State, entries: &[Entry], boundary: Boundary, size: f64, rng: &mut Rng) -> Proposal {
    let &entry = entries.choose(rng)?;
    let (old, (lower, upper)) = (state.get(entry), state.room(entry));
    let step = (2.0 * rng.random::<f64>() - 1.0) * size;
    let (new, hastings) = match boundary {
        Boundary::Reject => (old + step, 0.0),
        Boundary::Reflect => (reflect(old, step, lower, upper), 0.0),
        Boundary::Log => (lower + (old - lower) * step.exp(), step),
        Boundary::Logit => logit_step(old, (lower, upper), step),
    };
    state.set(entry, new);
    Some(hastings)
}

/// Where a step leads if it bounces off the bounds.
#[inline]
pub(in crate::sampler) fn reflect(old: f64, step: f64, lower: f64, upper: f64) -> f64 {
    // Two widths bring the walk back to where it was, heading the same way.
    let period = 2.0 * (upper - lower);
    let mut new = old + if step.abs() < period { step } else { step % period };
    for _ in 0..2 {
        new = if new < lower { 2.0 * lower - new } else { new.min(2.0 * upper - new) };
    }
    new
}

fn narrowed(state: &State, entry: Entry, range: (f64, f64)) -> Option<(f64, f64)> {
    let (lower, upper) = state.room(entry);
    // From outside the range there would be no way back.
    (range.0..=range.1).contains(&state.get(entry)).then_some((lower.max(range.0), upper.min(range.1)))
}

pub(super) fn uniform(state: &mut State, entries: &[Entry], range: (f64, f64), rng: &mut Rng) -> Proposal {
    let &entry = entries.choose(rng)?;
    let (lower, upper) = narrowed(state, entry, range)?;
    state.set(entry, lower + rng.random::<f64>() * (upper - lower));
    Some(0.0)
}

pub(super) fn integers(
    state: &mut State,
    entries: &[Entry],
    range: (f64, f64),
    count: usize,
    rng: &mut Rng,
) -> Proposal {
    for _ in 0..count {
        let &entry = entries.choose(rng)?;
        let (lower, upper) = narrowed(state, entry, range)?;
        state.set(entry, lower.ceil() + (rng.random::<f64>() * (upper.floor() - lower.ceil() + 1.0)).floor());
    }
    Some(0.0)
}

pub(super) fn swap(state: &mut State, entries: &[Entry], count: usize, rng: &mut Rng) -> Proposal {
    for _ in 0..count {
        let (first, second) = two_of(entries.len(), rng);
        let value = state.get(entries[first]);
        state.set(entries[first], state.get(entries[second]));
        state.set(entries[second], value);
    }
    Some(0.0)
}

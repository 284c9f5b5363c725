//! The epochs of a population whose log size takes steps, and what trees say of each.

use super::events::{Event, Events, for_each_merge};
use crate::model::{Entry, Parameter, Slot, State, TreeId};

/// Where the size takes its steps.
#[derive(Clone, Debug, PartialEq)]
pub enum Spacing {
    /// At even distances up to this height, from which the last size holds.
    Even(Slot),
    /// At these rising heights, one fewer than there are sizes.
    Points(Vec<Slot>),
    /// At each coalescence of the one tree, which makes a skyride.
    Coalescences(Smoothing),
}

/// How the precision of a skyride's step depends on the time between the middles of its two epochs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// Not at all.
    Uniform,
    /// It is divided by that time.
    ByTime,
    /// It is divided by that time's share of the root's height.
    ByShareOfRoot,
}

/// The parts of the state that make a skygrid or a skyride.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The trees, which share the population.
    pub trees: Vec<TreeId>,
    /// A factor of the size for each tree of a skygrid, or none at all.
    pub ploidy: Vec<Slot>,
    /// The logarithms of the sizes, from the present back.
    pub log_sizes: Vec<Slot>,
    /// The precision of the steps between them.
    pub precision: Slot,
    /// Where those steps are.
    pub spacing: Spacing,
}

/// All that the trees say of one size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Epoch {
    /// The number of coalescences.
    pub merges: f64,
    /// The time, summed over all pairs of lineages.
    pub exposure: f64,
    /// The time itself, in a skyride.
    pub(super) duration: f64,
}

impl Epoch {
    pub(super) fn up_to_merge(duration: f64, exposure: f64) -> Self {
        Self { merges: 1.0, exposure, duration }
    }
}

impl Grid {
    /// Its sizes and its precision.
    pub fn entries(&self) -> Parameter {
        self.log_sizes.iter().chain([&self.precision]).copied().map(Entry::Value).collect()
    }

    /// What the trees say of each size, and for each step the factor of its precision.
    pub fn epochs(&self, state: &State) -> (Vec<Epoch>, Vec<f64>) {
        let mut epochs = Vec::new();
        self.count(
            state,
            &self.points(|slot| state[slot]),
            &mut vec![Events::default(); self.trees.len()],
            &mut epochs,
        );
        let weight = |pair: &[Epoch]| self.unit(state) * self.weight(pair[0].duration, pair[1].duration);
        let weights = epochs.windows(2).map(weight).collect();
        (epochs, weights)
    }

    /// The heights of a skygrid's steps, given each slot's value.
    pub fn points(&self, value: impl Fn(Slot) -> f64) -> Vec<f64> {
        let steps = self.log_sizes.len() - 1;
        match &self.spacing {
            &Spacing::Even(cut_off) => (1..=steps).map(|step| value(cut_off) * step as f64 / steps as f64).collect(),
            Spacing::Points(points) => points.iter().copied().map(value).collect(),
            Spacing::Coalescences(_) => Vec::new(),
        }
    }

    /// The slots that the epochs depend on.
    pub fn layout(&self) -> impl Iterator<Item = Slot> {
        let points = match &self.spacing {
            Spacing::Even(cut_off) => std::slice::from_ref(cut_off),
            Spacing::Points(points) => points,
            Spacing::Coalescences(_) => &[],
        };
        points.iter().chain(&self.ploidy).copied()
    }

    #[inline]
    pub(super) fn is_time_aware(&self) -> bool {
        matches!(self.spacing, Spacing::Coalescences(Smoothing::ByTime | Smoothing::ByShareOfRoot))
    }

    /// The factor of the precision between epochs of these durations, apart from [`Self::unit`].
    #[inline]
    pub(super) fn weight(&self, first: f64, second: f64) -> f64 {
        if self.is_time_aware() { 2.0 / (first + second) } else { 1.0 }
    }

    /// The factor that all steps have in common.
    #[inline]
    pub(super) fn unit(&self, state: &State) -> f64 {
        let is_relative = matches!(self.spacing, Spacing::Coalescences(Smoothing::ByShareOfRoot));
        if is_relative { state.get(Entry::Root(self.trees[0])) } else { 1.0 }
    }

    /// The factor of the size for the tree at this place.
    #[inline]
    pub(super) fn ploidy(&self, state: &State, place: usize) -> f64 {
        self.ploidy.get(place).map_or(1.0, |&slot| state[slot])
    }

    /// Sorts each tree's events, and sums them up by epoch.
    pub(super) fn count(&self, state: &State, points: &[f64], events: &mut [Events], epochs: &mut Vec<Epoch>) {
        epochs.clear();
        if let Spacing::Coalescences(_) = self.spacing {
            let events = events[0].sort(&state[self.trees[0]]).iter().copied();
            return for_each_merge(events, |duration, exposure| epochs.push(Epoch::up_to_merge(duration, exposure)));
        }
        epochs.resize(self.log_sizes.len(), Epoch::default());
        for (place, (&tree, events)) in self.trees.iter().zip(events).enumerate() {
            let (share, mut epoch, mut below) = (self.ploidy(state, place).recip(), 0, Event::default());
            for event in events.sort(&state[tree]) {
                let pairs = share * below.pairs();
                cross(points, &mut epoch, below.height, event.height, |epoch, time| {
                    epochs[epoch].exposure += pairs * time;
                });
                epochs[epoch].merges += f64::from(event.merges);
                below = *event;
            }
        }
    }
}

/// Goes from one height, in some epoch, to another. Shows the time in each epoch, which is negative on the way down.
#[inline]
pub(super) fn cross(points: &[f64], epoch: &mut usize, mut now: f64, end: f64, mut visit: impl FnMut(usize, f64)) {
    while let Some(&point) = points.get(*epoch).filter(|&&point| point < end) {
        visit(*epoch, point - now);
        (*epoch, now) = (*epoch + 1, point);
    }
    while let Some(&point) = points.get(epoch.wrapping_sub(1)).filter(|&&point| point >= end) {
        visit(*epoch, point - now);
        (*epoch, now) = (*epoch - 1, point);
    }
    visit(*epoch, end - now);
}

//! A population with one size, or one slope, for each group of consecutive coalescences.
//!
//! Drummond, Rambaut, Shapiro and Pybus (2005), Molecular Biology and Evolution 22:1185. As in BEAST, a sloping size is
//! taken at the middle of each interval between events, and not integrated.

use std::ops::Range;

use super::events::{Event, Events};
use super::running::Running;
use crate::data::rollback::{Journal, Saved, Verdict};
use crate::model::{Density, Inputs, Slot, Source, State, TreeId};

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    pressure: Running,
    /// The log sizes at the coalescences.
    level: f64,
}

/// The coalescent density of a tree under the Bayesian skyline.
#[derive(Clone, Debug)]
pub struct Skyline {
    /// The tree.
    pub tree: TreeId,
    /// A size for each group; or, with one more, the sizes between which the groups slope.
    pub sizes: Vec<Slot>,
    /// The number of coalescences in each group, from the present back.
    pub groups: Vec<Slot>,
    events: Events,
    /// The group of each coalescence, by rank.
    group_of: Saved<Vec<usize>>,
    /// Where sizes slope, the heights at which the groups begin, and the root's.
    corners: Journal<f64>,
    sums: Saved<Sums>,
}

impl Skyline {
    /// The density for as many sizes as groups, or one more.
    pub fn new(tree: TreeId, sizes: Vec<Slot>, groups: Vec<Slot>) -> Self {
        let corners = Journal::new(vec![0.0; groups.len() + 1]);
        Self {
            tree,
            sizes,
            groups,
            events: Events::default(),
            group_of: Saved::default(),
            corners,
            sums: Saved::default(),
        }
    }

    /// Whether the size slopes within each group.
    #[inline]
    pub fn is_linear(&self) -> bool {
        self.sizes.len() > self.groups.len()
    }

    /// Deals the coalescences out, unless the groups are no partition of them.
    fn regroup(&mut self, state: &State) -> bool {
        let (counts, merges) = (self.groups.iter().map(|&slot| state[slot]), state[self.tree].tip_count() - 1);
        let is_partition = counts.clone().all(|count| count >= 1.0 && count.fract() == 0.0)
            && counts.clone().sum::<f64>() == merges as f64;
        if is_partition {
            let group_of = self.group_of.overwrite();
            group_of.clear();
            counts.enumerate().for_each(|(group, count)| group_of.extend(std::iter::repeat_n(group, count as usize)));
        }
        is_partition
    }

    /// The group of the interval above an event at some place.
    #[inline]
    fn group_above(&self, event: &Event, place: usize) -> usize {
        self.group_of.get(event.rank(place)).map_or(self.groups.len(), |&group| group)
    }

    /// Reads the corners that lie at some places, and tells whether there are any.
    fn read_corners(&mut self, places: Range<usize>) -> bool {
        for place in places {
            let event = self.events.get(place);
            let group = self.group_above(&event, place);
            if place == 0 || event.merges && self.group_of[event.rank(place) - 1] != group {
                self.corners.set(group, event.height);
            }
        }
        !self.corners.changed().is_empty()
    }

    /// The pressure over the intervals that end at some places, and the log sizes there if they slope.
    #[inline]
    fn cost(&self, state: &State, corners: &[f64], places: Range<usize>, at: impl Fn(usize) -> Event) -> (f64, f64) {
        let (mut pressure, mut level, mut below) = (0.0, 0.0, at(places.start - 1));
        for place in places {
            let (event, group) = (at(place), self.group_above(&below, place - 1));
            let mut size = state[self.sizes[group]];
            if self.is_linear() {
                let (middle, span) = (0.5 * (below.height + event.height), corners[group + 1] - corners[group]);
                let along = if span > 0.0 { (middle - corners[group]) / span } else { 0.5 };
                size = (1.0 - along) * size + along * state[self.sizes[group + 1]];
                level += if event.merges { size.ln() } else { 0.0 };
            }
            pressure += below.pairs() * (event.height - below.height) / size;
            below = event;
        }
        (pressure, level)
    }

    fn sum(&mut self, state: &State) {
        let count = self.events.listed().len();
        if self.is_linear() {
            self.read_corners(0..count);
        }
        let (pressure, mut level) = self.cost(state, &self.corners, 1..count, |place| self.events.listed()[place]);
        if !self.is_linear() {
            level = self.groups.iter().zip(&self.sizes).map(|(&count, &size)| state[count] * state[size].ln()).sum();
        }
        *self.sums.overwrite() = Sums { pressure: Running::new(pressure), level };
    }

    /// Updates the sums for one moved node, unless too many digits would cancel.
    #[inline]
    fn shift(&mut self, state: &State) -> bool {
        let Some(shift) = self.events.shift(&state[self.tree], |_| 0.0, |_, _, _| ()) else { return false };
        let ((first, last), count) = (shift.places().into_inner(), self.events.listed().len());
        let mut places = first..count.min(last + 2);
        // A corner that moves tilts the groups on both sides.
        if self.is_linear() && self.read_corners(first..last + 1) {
            let group = |place: usize| self.group_above(&self.events.listed()[place], place);
            let start = (1..first).rev().find(|&place| group(place - 1) < group(first - 1)).unwrap_or(0);
            places = start + 1..(last..count).find(|&place| group(place) > group(last)).map_or(count, |end| end + 1);
        }
        let old = self.cost(state, self.corners.accepted(), places.clone(), |place| self.events.listed()[place]);
        let new = self.cost(state, &self.corners, places, |place| self.events.get(place));
        let mut sums = Sums { level: self.sums.level + (new.1 - old.1), ..*self.sums };
        let accurate = sums.pressure.add(new.0 - old.0);
        *self.sums.overwrite() = sums;
        accurate
    }
}

impl Density for Skyline {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.sizes.iter().chain(&self.groups).copied())
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        self.sizes.iter().map(|&size| (size, 1.0)).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let is_new = |slots: &[Slot]| afresh || state.changed_slots().any(|slot| slots.contains(&slot));
        let (regrouped, resized, tree) = (is_new(&self.groups), is_new(&self.sizes), &state[self.tree]);
        if regrouped && !self.regroup(state) {
            return f64::NEG_INFINITY;
        }
        let has_moved = afresh || !tree.moved().is_empty();
        if regrouped || resized || has_moved && !self.shift(state) {
            if has_moved {
                self.events.sort(tree);
            }
            self.sum(state);
        }
        -self.sums.level - self.sums.pressure.value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.events.finish(verdict);
        self.group_of.finish(verdict);
        self.corners.finish(verdict);
        self.sums.finish(verdict);
    }
}

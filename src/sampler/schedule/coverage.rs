//! The part of a file's state space that Ferine's own moves are sure to cover.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::model::{Entry, RandomLocal, Slot, State, TreeId};
use crate::sampler::moves::axis::Axis;
use crate::sampler::operators::{Boundary, Indicators, Kind, Operator, ScaleMode};

/// A bound beyond this stands for none. Odds against the largest number would overflow.
const FARTHEST_BOUND: f64 = 1e30;

/// The entries that the operators move freely, each on its own, and the sums that they keep.
#[derive(Debug, Default)]
pub(super) struct Coverage {
    /// An axis for each free number, and for each member of a kept sum.
    pub axes: BTreeMap<Slot, Axis>,
    free: HashSet<Entry>,
    sums: Vec<(Vec<Entry>, Vec<f64>)>,
    /// The heights of tips that have room to move, each with its tree.
    tips: BTreeMap<Slot, TreeId>,
    /// The flips of all indicators on a tree's branches.
    branch_flips: Vec<Indicators>,
    /// The trees whose heights are all free.
    pub heights: Vec<TreeId>,
    /// Those of them whose topology is free too.
    pub topologies: Vec<TreeId>,
}

impl Coverage {
    pub fn new(state: &State, operators: &[Operator]) -> Self {
        let kinds: Vec<_> = operators.iter().filter(|op| op.weight > 0.0).map(|operator| &operator.kind).collect();
        let mut coverage = Self::default();
        kinds.iter().for_each(|kind| coverage.add_free(state, kind));
        for kind in &kinds {
            match kind {
                Kind::DeltaExchange(entries, weights) => coverage.add_sum(state, entries, weights),
                Kind::Scale(entries, ScaleMode::Together) => coverage.add_scaled(state, entries.iter()),
                Kind::UpDown(up, down) => coverage.add_scaled(state, up.iter().chain(down)),
                _ => {}
            }
        }
        // BEAST pins the youngest tip, since its uncertainty lies below zero.
        let tips = state.trees().flat_map(|tree| state.tip_heights(tree).map(move |tip| (tip.1, tree)));
        for (slot, tree) in tips {
            let (lower, upper) = state.bounds(Entry::Value(slot));
            if lower == upper {
                coverage.axes.remove(&slot);
                coverage.free.insert(Entry::Value(slot));
            } else {
                coverage.tips.insert(slot, tree);
            }
        }
        coverage.heights = state.trees().filter(|&tree| coverage.frees(&state.heights(tree, true, true))).collect();
        let reaches_all = |tree: &TreeId| {
            kinds.iter().any(|kind| match kind {
                Kind::SubtreeSlide(id, _)
                | Kind::SubtreeLeap(id)
                | Kind::NarrowExchange(id)
                | Kind::WideExchange(id) => id == tree,
                _ => false,
            })
        };
        coverage.topologies = coverage.heights.iter().copied().filter(reaches_all).collect();
        coverage
    }

    fn add_free(&mut self, state: &State, kind: &Kind) {
        let spans = |entry: Entry, range: (f64, f64)| match entry {
            Entry::Root(_) | Entry::Inner(..) => range == (f64::NEG_INFINITY, f64::INFINITY),
            _ => range.0 <= state.bounds(entry).0 && state.bounds(entry).1 <= range.1,
        };
        match kind {
            Kind::Scale(entries, mode) if *mode != ScaleMode::Together || entries.len() == 1 => {
                for &entry in entries {
                    let lower = state.bounds(entry).0;
                    let from_bound = lower.is_finite() && (*mode != ScaleMode::Together || lower >= 0.0);
                    match entry {
                        // Scaling never leaves its origin, nor crosses it.
                        Entry::Value(slot) if from_bound && state[slot] == lower => {}
                        Entry::Value(slot) if !from_bound => {
                            if state[slot] != 0.0 {
                                self.axes.entry(slot).or_insert(Axis::Log(slot, 0.0));
                            }
                        }
                        _ => self.add_real(state, entry),
                    }
                }
            }
            Kind::RandomWalk(entries, boundary) => {
                // On the scale of a logarithm or a logit, a bound is infinitely far from all else.
                let leaves = |&&entry: &&Entry| match (boundary, state.bounds(entry)) {
                    (Boundary::Log, (lower, _)) => state.get(entry) != lower,
                    (Boundary::Logit, (lower, upper)) => state.get(entry) != lower && state.get(entry) != upper,
                    _ => true,
                };
                entries.iter().filter(leaves).for_each(|&entry| self.add_real(state, entry));
            }
            Kind::Skygrid(grid) => grid.entries().into_iter().for_each(|entry| self.add_real(state, entry)),
            Kind::Uniform(entries, range) => {
                entries.iter().filter(|&&entry| spans(entry, *range)).for_each(|&entry| self.add_real(state, entry));
            }
            Kind::UniformInteger(entries, range, _) => {
                let is_whole = |entry| matches!(entry, Entry::Branch(values, _) if values.are_whole);
                self.free.extend(entries.iter().filter(|&&entry| is_whole(entry) && spans(entry, *range)));
            }
            Kind::BitFlip(flips) if matches!(flips.entries[..], [Entry::Branch(values, _), ..] if flips.entries == values.parameter()) =>
            {
                self.branch_flips.push(flips.clone());
            }
            &(Kind::SubtreeSlide(tree, _) | Kind::SubtreeLeap(tree)) => {
                self.free.extend(state.heights(tree, true, true))
            }
            _ => {}
        }
    }

    fn add_real(&mut self, state: &State, entry: Entry) {
        match entry {
            Entry::Branch(values, _) if values.are_whole => return,
            Entry::Root(_) | Entry::Inner(..) | Entry::Branch(..) => {}
            Entry::Value(slot) => {
                let (lower, upper) = state.bounds(entry);
                let axis = match state[slot] {
                    value if lower < 0.0 || value == lower || value == upper => Axis::Linear(slot),
                    _ if upper < FARTHEST_BOUND => Axis::Logit(slot),
                    _ => Axis::Log(slot, lower),
                };
                self.axes.insert(slot, axis);
            }
        }
        self.free.insert(entry);
    }

    fn add_sum(&mut self, state: &State, entries: &[Entry], weights: &[f64]) {
        let member = |(&entry, &weight): (&Entry, &f64)| match entry {
            Entry::Value(slot)
                if state.bounds(entry).0 >= 0.0
                    && state[slot] > 0.0
                    && !self.axes.contains_key(&slot)
                    && state.tip_of(slot).is_none() =>
            {
                Some((slot, weight))
            }
            _ => None,
        };
        if let Some(members) = entries.iter().zip(weights).map(member).collect::<Option<Arc<[_]>>>() {
            self.axes.extend(members.iter().map(|&(slot, _)| (slot, Axis::Share(slot, members.clone()))));
            self.sums.push((entries.to_vec(), weights.to_vec()));
        }
    }

    /// A root that is scaled together with free entries only is free.
    fn add_scaled<'a>(&mut self, state: &State, entries: impl Iterator<Item = &'a Entry>) {
        let unfree: Vec<_> = entries.filter(|&&entry| !self.scales(entry)).collect();
        if let [&Entry::Root(tree)] = unfree[..]
            && self.frees(&state.heights(tree, true, false))
        {
            self.free.insert(Entry::Root(tree));
        }
    }

    /// The flips of a random local clock's indicators, if its rates are free too.
    pub fn local_flips(&self, clock: &RandomLocal) -> Option<&Indicators> {
        let flips = self.branch_flips.iter().find(|flips| flips.entries[0] == Entry::Branch(clock.indicators, 0));
        flips.filter(|_| self.frees(&clock.rates.parameter()))
    }

    /// Whether all these entries are free.
    pub fn frees(&self, entries: &[Entry]) -> bool {
        entries.iter().all(|entry| self.free.contains(entry))
    }

    /// Whether an entry can be multiplied by any positive number within its bounds.
    pub fn scales(&self, entry: Entry) -> bool {
        self.free.contains(&entry)
            || matches!(entry, Entry::Value(slot) if matches!(self.axes.get(&slot), Some(Axis::Log(..))))
    }

    /// Whether an operator reaches nothing that Ferine's own moves do not.
    pub fn covers(&self, kind: &Kind) -> bool {
        let on_free_tree = |entry: &Entry| match entry {
            Entry::Root(tree) | Entry::Inner(tree, _) => self.heights.contains(tree),
            Entry::Value(slot) => self.tips.get(slot).is_none_or(|tree| self.heights.contains(tree)),
            Entry::Branch(..) => true,
        };
        let scaled = |entries: &[Entry]| entries.iter().all(|entry| self.scales(*entry) && on_free_tree(entry));
        let free = |entries: &[Entry]| self.frees(entries) && entries.iter().all(on_free_tree);
        match kind {
            Kind::Scale(entries, _) => scaled(entries),
            Kind::UpDown(up, down) => scaled(up) && scaled(down),
            Kind::DeltaExchange(entries, weights) => {
                self.sums.contains(&(entries.clone(), weights.clone())) || free(entries)
            }
            Kind::RandomWalk(entries, _) | Kind::Uniform(entries, _) | Kind::Swap(entries, _) => free(entries),
            Kind::IntegerExchange(..) | Kind::BitFlip(_) | Kind::Empirical(..) => false,
            Kind::Skygrid(grid) => free(&grid.entries()),
            Kind::UniformInteger(entries, ..) => {
                free(entries) && matches!(entries[..], [Entry::Branch(values, _), ..] if values.are_whole)
            }
            Kind::SubtreeSlide(tree, _)
            | Kind::SubtreeLeap(tree)
            | Kind::NarrowExchange(tree)
            | Kind::WideExchange(tree)
            | Kind::WilsonBalding(tree)
            | Kind::FixedHeightRegraft(tree) => self.topologies.contains(tree),
        }
    }
}

//! Sorts the free axes into groups that move under the same conditions.

use std::collections::BTreeMap;

use super::coverage::Coverage;
use crate::data::memory::Keeper;
use crate::model::{BranchRule, Entry, Model, Slot};
use crate::sampler::moves::axis::{Axis, Scratch};
use crate::sampler::moves::branches::Rates;
use crate::sampler::moves::directions::Directions;
use crate::sampler::moves::shift::Shift;
use crate::sampler::moves::sizes::Sizes;
use crate::sampler::{Rng, Tally};

/// Sets of axes that are moved in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub sets: Vec<Directions>,
    pub tally: Tally,
    /// The set and the shift whose turn is next.
    next: (usize, usize),
}

impl Group {
    fn add(&mut self, axes: Vec<Axis>) {
        self.sets.extend(axes.chunks(Directions::MOST_AXES).map(|axes| Directions::new(axes.to_vec())));
    }

    /// The number of shifts.
    pub fn len(&self) -> u64 {
        self.sets.iter().map(|set| set.shifts.len() as u64).sum()
    }

    /// Makes the next proposals.
    pub fn run(&mut self, count: u64, model: &mut Model, rates: &[Rates], rng: &mut Rng, scratch: &mut Scratch) {
        for _ in 0..if self.sets.is_empty() { 0 } else { count } {
            let (set, index) = self.next;
            let shifts = &mut self.sets[set].shifts;
            shifts[index].step(model, rates, &mut self.tally, rng, scratch);
            self.next = if index + 1 < shifts.len() { (set, index + 1) } else { ((set + 1) % self.sets.len(), 0) };
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// The scale of each tree, the clocks, the tree priors, and whatever else no site model reads.
    pub times: Group,
    /// Exchange rates, frequencies and the relative rates of partitions.
    pub substitution: Group,
    /// Gamma shapes and proportions of invariant sites.
    pub categories: Group,
    /// Each site model again, with the length of its tree, for moves by pruning.
    pub marginal: Group,
    /// The roots, for moves by pruning. Those are cheap, and a history holds the longest branches most tightly.
    pub roots: Group,
    /// Changes the unit of time, which for contemporary tips leaves all but the parameters' priors as they are.
    pub ridge: Option<Shift>,
    /// For each partition, an axis that scales its branch lengths.
    pub lengths: Vec<Axis>,
}

impl Groups {
    /// Some numbers are `passed_over`, since they have moves of their own.
    pub fn new(model: &Model, coverage: &Coverage, passed_over: &[Slot], sizes: &[Sizes]) -> Self {
        let mut groups = Self::default();
        let mut left = coverage.axes.clone();
        left.retain(|&slot, _| model.state().tip_of(slot).is_none());
        fn take(left: &mut BTreeMap<Slot, Axis>, slots: impl IntoIterator<Item = Slot>) -> Vec<Axis> {
            slots.into_iter().filter_map(|slot| left.remove(&slot)).collect()
        }
        take(&mut left, passed_over.iter().copied());
        take(&mut left, sizes.iter().flat_map(|sizes| &sizes.grid.log_sizes).copied());
        let mut powers: BTreeMap<_, _> =
            model.time_powers().filter(|pair| coverage.scales(Entry::Value(pair.0))).collect();
        for likelihood in model.likelihoods() {
            let clock =
                model.inputs()[likelihood.clock].shared_slots().next().filter(|rate| coverage.axes.contains_key(rate));
            if let Some(BranchRule::FixedLocal(local)) = model.inputs()[likelihood.clock].rule() {
                groups
                    .lengths
                    .extend(local.absolute_rates().skip(1).filter_map(|rate| coverage.axes.get(&rate).cloned()));
            }
            let gaps = coverage.heights.contains(&likelihood.tree).then_some(Axis::Gaps(likelihood.tree));
            for (_, site) in likelihood.partitions() {
                // Older files fix the clock, and sample the site model's rate in its place.
                let rate = site.rate.map(|rate| rate.0);
                let own_clock = rate.filter(|&rate| clock.is_none() && coverage.scales(Entry::Value(rate)));
                powers.extend(own_clock.map(|rate| (rate, -1.0)));
                let length = clock.or(own_clock).map(|rate| coverage.axes[&rate].clone()).or(gaps.clone());
                groups.lengths.extend(length.clone().filter(|axis| !groups.lengths.contains(axis)));

                let is_relative = |slot: &Slot| Some(*slot) != own_clock;
                let substitution =
                    take(&mut left, site.substitution.slots().into_iter().chain(rate).filter(is_relative));
                let categories = take(&mut left, site.category_slots().filter(is_relative));
                let length = length.filter(|axis| !substitution.contains(axis));
                groups.marginal.add(substitution.iter().chain(&categories).cloned().chain(length).collect());
                groups.substitution.add(substitution);
                groups.categories.add(categories);
            }
        }
        let gaps = coverage.heights.iter().map(|&tree| Axis::Gaps(tree)).chain(sizes.iter().map(Sizes::level));
        groups.times.add(gaps.clone().chain(left.into_values()).collect());

        coverage.heights.iter().for_each(|&tree| groups.roots.add(vec![Axis::Root(tree)]));

        if !powers.is_empty() && !coverage.heights.is_empty() {
            let numbers = powers.into_iter().map(|(slot, power)| (Axis::Log(slot, 0.0), power));
            groups.ridge = Some(Shift::new(gaps.map(|axis| (axis, 1.0)).chain(numbers).collect()));
        }
        groups
    }

    fn all(&mut self) -> [&mut Group; 5] {
        [&mut self.times, &mut self.substitution, &mut self.categories, &mut self.marginal, &mut self.roots]
    }

    pub fn all_sets(&mut self) -> impl Iterator<Item = &mut Directions> {
        self.all().into_iter().flat_map(|group| &mut group.sets)
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        self.ridge.iter_mut().for_each(|ridge| keeper.keep("ridge tuning", &mut ridge.tuning));
        for (name, group) in ["times", "substitution", "categories", "marginal", "roots"].into_iter().zip(self.all()) {
            let sizes: Vec<_> = group.sets.iter().map(|set| set.shifts.len()).collect();
            keeper.within(format_args!("{name} {sizes:?}"), |keeper| {
                keeper.keep("tally", &mut group.tally);
                keeper.keep("next", &mut group.next);
                keeper.each("set", &mut group.sets, Directions::remember);
            });
        }
    }

    /// Lets every step size adapt anew, and clears the tallies.
    pub fn reopen(&mut self) {
        self.all().into_iter().for_each(|group| group.tally = Tally::default());
        self.all_sets().flat_map(|set| &mut set.shifts).for_each(|shift| shift.tuning.reopen());
        self.ridge.iter_mut().for_each(|ridge| ridge.tuning.reopen());
    }
}

//! The default sampler where the likelihood has a power or a floor, so that no history can stand in for it.

use std::ops::Range;

use rand::RngExt;

use super::{Schedule, Survey};
use crate::model::Model;
use crate::sampler::moves::shift::Shift;
use crate::sampler::{Rng, Tally, Tuning};

/// The work of each kind of move in a cycle, over that of the sweep.
const REGRAFT_SHARE: f64 = 0.7;
const MARGINAL_SHARE: f64 = 0.3;
const OPERATOR_SHARE: f64 = 0.2;

/// A cycle stands for this many times the states that the file's operators would make with its work.
const STATES_PER_WORK: f64 = 1.2;

/// The logarithm of the factor by which a leap scales the branches.
const LEAP_SIZES: Range<f64> = 2.0..12.0;

impl Schedule {
    /// Starts the lessons and the tallies over, for a target as narrow as this power of the likelihood makes one.
    pub fn retune(&mut self, sharpness: f64) {
        (self.cycles, self.window, self.sharpness) = (0, (0, 0, 0), sharpness);
        self.regrafts.iter_mut().for_each(|regrafts| regrafts.retune(sharpness));
        self.rates.iter_mut().for_each(|rates| rates.sharpness = sharpness);
        self.routes.iter_mut().for_each(|routes| routes.reopen());
        self.sizes.iter_mut().for_each(|sizes| sizes.reopen());
        self.groups.reopen();
        self.local_changes.iter_mut().for_each(|changes| changes.reopen());
        [self.draw_tally, self.ridge_tally, self.rates_tally] = [Tally::default(); 3];
        for (heights, polytomies) in &mut self.heights {
            heights.root_tuning.reopen();
            heights.dates.iter_mut().flat_map(|date| &mut date.tunings).for_each(Tuning::reopen);
            [heights.inner_tally, heights.root_tally, heights.date_tally] = [Tally::default(); 3];
            polytomies.iter_mut().for_each(|polytomies| polytomies.tally = Tally::default());
        }
    }

    /// Makes the moves of a sweep once each, by pruning.
    pub(super) fn sweep_by_pruning(&mut self, model: &mut Model, rng: &mut Rng) {
        self.count_by_parsimony(model);
        self.heights.iter_mut().for_each(|(heights, _)| heights.sweep(model, &self.rates, rng));
        self.rates.iter().for_each(|rates| rates.sweep(model, &mut self.rates_tally, rng));
        self.local_changes.iter_mut().for_each(|changes| changes.sweep(model, rng));
        self.sizes.iter_mut().for_each(|sizes| sizes.sweep(model, rng, &mut self.scratch));
        let times = &mut self.groups.times;
        times.run(times.len(), model, &self.rates, rng, &mut self.scratch);
        if let Some(ridge) = &mut self.groups.ridge {
            ridge.step(model, &self.rates, &mut self.ridge_tally, rng, &mut self.scratch);
        }
        // Under a wide prior, a low power has a second mode where all sites are saturated, beyond any tuned step.
        let ridge = self.groups.ridge.iter().map(|ridge| ridge.direction.clone());
        for direction in ridge.chain(self.groups.lengths.iter().map(|axis| vec![(axis.clone(), 1.0)])) {
            let mut leap = Shift { direction, tuning: Tuning::new(rng.random_range(LEAP_SIZES), None) };
            leap.step(model, &[], &mut Tally::default(), rng, &mut self.scratch);
        }
    }

    /// Sizes the steps by parsimony's changes. Those follow from the topology, which no move of a sweep alters.
    fn count_by_parsimony(&mut self, model: &Model) {
        if self.parsimony.is_empty() {
            self.parsimony.extend(model.state().trees().map(|tree| (tree, Survey::of(model, tree))));
        }
        for (id, survey) in &mut self.parsimony {
            let sites = survey.site_count.max(1.0);
            survey.count_changes(&model.state()[*id], |node, changes| {
                let changes = f64::from(changes) * self.sharpness;
                for (heights, _) in self.heights.iter_mut().filter(|(heights, _)| heights.tree == *id) {
                    heights.changes[node] = changes;
                }
                for rates in self.rates.iter_mut().filter(|rates| rates.categories.tree == *id) {
                    rates.changes[node] = changes * rates.sites / sites;
                }
            });
        }
    }

    /// Shares out the work of a cycle by that of its sweep.
    pub(super) fn learn_tempered(&mut self) {
        let (cycles, _, work) = std::mem::take(&mut self.window);
        let (base, budgets) = (work as f64 / cycles as f64, &mut self.budgets);
        self.regrafts.iter_mut().for_each(|regrafts| _ = regrafts.learn());
        let nodes = self.nodes as f64;
        let total = base
            + budgets.regrafts.learn(REGRAFT_SHARE * base, 1.0, 2.0 * nodes)
            + budgets.routes.learn(MARGINAL_SHARE * base, 2.0, 200.0)
            + budgets.marginal.learn(MARGINAL_SHARE * base, 1.0, 2.0 * self.groups.marginal.len() as f64)
            + budgets.covered.learn(
                if self.regrafts.is_empty() { 1.0 } else { OPERATOR_SHARE } * base,
                1.0,
                4.0 * nodes,
            );
        self.states_per_cycle = ((STATES_PER_WORK * total / budgets.covered.cost()) as u64).max(1);
        budgets.kept.set(self.states_per_cycle as f64 * self.kept.share());
        self.groups.all_sets().for_each(|set| set.learn());
    }
}

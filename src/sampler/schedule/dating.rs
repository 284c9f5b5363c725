//! The default sampler where one tree of fixed shape is dated with MCMCTree's models. It draws no history.

use super::Schedule;
use super::coverage::Coverage;
use crate::model::{AgeKernel, Approximation, BranchRule, DriftPrior, Model, Slot};
use crate::sampler::moves::axis::Axis;
use crate::sampler::moves::dating::Dating;
use crate::sampler::{Operator, Rng, Space};

/// The rounds of the warm-up, each of which can change a rate by a factor of e.
const CLIMBS: usize = 12;

/// The moves for a model, if they suit it.
pub(super) fn moves_for(model: &Model, coverage: &Coverage) -> Option<Dating> {
    let has_models = model.densities::<AgeKernel>().count() + model.densities::<DriftPrior>().count() > 0
        || model.densities::<Approximation>().next().is_some();
    let (&[tree], state) = (&coverage.heights[..], model.state()) else { return None };
    let is_plain =
        state.trees().len() == 1 && coverage.topologies.is_empty() && state.tip_heights(tree).next().is_none();
    Dating::new(model, tree, |entry| coverage.scales(entry)).filter(|_| has_models && is_plain)
}

/// Whether an operator moves the rates of a drifting clock, which no other move than those above does.
pub(super) fn moves_drifting_rates(model: &Model, operator: &Operator) -> bool {
    let space = || Space::new(model.state(), std::slice::from_ref(operator));
    let mut rules = model.inputs().clocks().filter_map(|clock| model.inputs()[clock].rule());
    rules.any(|rule| matches!(rule, BranchRule::Drift(drift) if space().moves_slot(drift.rates.slot(0))))
}

/// Leaves the other moves what these do not cover, and returns the numbers that they are to pass over.
///
/// A clock's mean stays an axis of its site model's moves, and takes all its rates along.
pub(super) fn leave_the_rest(dating: &Dating, model: &Model, coverage: &mut Coverage) -> Vec<Slot> {
    coverage.heights.clear();
    let mut taken: Vec<_> = dating.variances().collect();
    for (mean, scaled) in dating.scales(model.state()) {
        coverage.axes.insert(mean, Axis::Scale(scaled.into()));
        taken.push(mean);
    }
    taken
}

impl Schedule {
    /// Brings the rates near the data, which can hold them far too tightly for random steps to get there.
    pub(super) fn climb_rates(&mut self, model: &mut Model, rng: &mut Rng) {
        for _ in 0..CLIMBS {
            self.dating.iter_mut().for_each(|dating| dating.climb(model));
            self.sweep_dating(model, rng);
        }
    }

    /// A sweep, the operators that it may not cover, and now and then a lesson.
    pub(super) fn cycle_dating(&mut self, model: &mut Model, operators: &mut [Operator], rng: &mut Rng) {
        self.sweep_dating(model, rng);
        self.kept.run(self.budgets.kept.take(), operators, model, rng);
        self.groups.all_sets().for_each(|set| set.observe(model.state()));
        self.cycles += 1;
        if self.cycles.is_power_of_two() {
            self.dating.iter_mut().for_each(|dating| dating.measure(model));
            self.groups.all_sets().for_each(|set| set.learn());
        }
    }

    /// Makes every move once.
    fn sweep_dating(&mut self, model: &mut Model, rng: &mut Rng) {
        self.dating.iter_mut().for_each(|dating| dating.sweep(model, rng));
        self.routes.iter_mut().for_each(|routes| routes.step(model, rng));
        self.sizes.iter_mut().for_each(|sizes| sizes.sweep(model, rng, &mut self.scratch));
        for group in [&mut self.groups.times, &mut self.groups.marginal] {
            group.run(group.len(), model, &[], rng, &mut self.scratch);
        }
    }
}

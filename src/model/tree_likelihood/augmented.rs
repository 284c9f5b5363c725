//! A tree likelihood while a substitution history stands in for pruning.
//!
//! Only changes of the density matter, so its value runs on from the likelihood at the draw.

use rand::Rng;

use super::{Mode, TreeLikelihood};
use crate::data::rollback::Verdict;
use crate::likelihood::History;
use crate::model::graph::Inputs;
use crate::model::state::State;

impl TreeLikelihood {
    /// Under a history, the number of changes on each branch.
    pub fn changes(&self) -> &[f64] {
        &self.changes
    }

    /// Draws a history, and tells whether there is one. It takes effect with [`Self::adopt_history`].
    pub(in crate::model) fn draw_history(&mut self, state: &State, rng: &mut impl Rng) -> bool {
        self.changes.fill(0.0);
        self.is_within_reach(0..self.lengths.len())
            && self.partitions.iter_mut().all(|partition| {
                let (pruner, process) = (&partition.pruner, &*partition.process);
                partition.history.draw(pruner, &state[self.tree], &self.lengths, process, &mut self.changes, rng)
            })
    }

    /// From here on, a move may change the topology only across branches without a change.
    pub(in crate::model) fn adopt_history(&mut self) {
        self.mode = Mode::History;
        let hazards = self.hazards.overwrite();
        hazards.fill(0.0);
        for partition in &mut self.partitions {
            partition.history.add_hazards(&partition.process, None, hazards);
            *partition.value.overwrite() = partition.history.log_density_of_counts(&partition.process);
        }
        self.finish_partitions(Verdict::Accept);
    }

    /// From here on, only the categories of sites can change.
    pub(in crate::model) fn sum_out_categories(&mut self, state: &State) {
        self.mode = Mode::Sites;
        for partition in &mut self.partitions {
            partition.history.sum_out_categories(&state[self.tree], &self.lengths, &partition.process);
            *partition.value.overwrite() = partition.history.log_density_of_sites(&partition.process);
        }
        self.finish_partitions(Verdict::Accept);
    }

    /// Returns to pruning, which must then be evaluated afresh.
    pub(in crate::model) fn drop_history(&mut self) {
        self.mode = Mode::Pruning;
    }

    /// Whether a history could be drawn on these branches. Moves under one stay where that holds, which keeps them exact.
    #[inline]
    pub(super) fn is_within_reach(&self, mut branches: impl Iterator<Item = usize>) -> bool {
        branches.all(|node| self.lengths[node] <= *self.longest)
    }

    /// Follows the processes to the longest branch that all their histories allow.
    pub(super) fn update_reach(&mut self) {
        let with_data = self.partitions.iter().filter(|partition| !partition.patterns.weights().is_empty());
        let longest = with_data.map(|partition| History::longest_branch(&partition.process));
        *self.longest.overwrite() = longest.fold(f64::INFINITY, f64::min);
    }

    /// The change in the history's log density, once lengths and processes are up to date.
    #[inline]
    pub(super) fn history_change(&mut self, inputs: &Inputs) -> f64 {
        let mut change = 0.0;
        if self.longest.is_changed() {
            change = self.process_change(&inputs.state);
        }
        let changed = self.lengths.changed();
        if !self.is_within_reach(changed.iter().copied()) || (self.mode == Mode::Sites && !changed.is_empty()) {
            return f64::NEG_INFINITY;
        }
        for &node in changed.iter() {
            let (new, old) = (self.lengths[node], self.lengths.accepted()[node]);
            change -= (new - old) * self.hazards[node];
            if self.changes[node] > 0.0 {
                change += self.changes[node] * (new / old).ln();
            }
        }
        change
    }

    /// The change that new processes make at the old lengths.
    fn process_change(&mut self, state: &State) -> f64 {
        if !self.is_within_reach(0..self.lengths.len()) {
            return f64::NEG_INFINITY;
        }
        let mut hazards = std::mem::take(self.hazards.overwrite());
        hazards.clone_from(self.hazards.accepted());
        let mut change = 0.0;
        for partition in self.partitions.iter_mut().filter(|partition| partition.process.is_changed()) {
            let substitution_changed = partition.is_substitution_changed(state);
            let (history, process) = (&mut partition.history, &partition.process);
            *partition.value.overwrite() = if self.mode == Mode::History {
                history.add_hazards(process, Some(process.accepted()), &mut hazards);
                history.log_density_of_counts(process)
            } else if substitution_changed {
                f64::NEG_INFINITY
            } else {
                history.log_density_of_sites(process)
            };
            change += *partition.value - partition.value.accepted();
        }
        let branches = hazards.iter().zip(self.hazards.accepted()).zip(self.lengths.accepted());
        change -= branches.map(|((new, old), length)| (new - old) * length).sum::<f64>();
        *self.hazards.overwrite() = hazards;
        change
    }
}

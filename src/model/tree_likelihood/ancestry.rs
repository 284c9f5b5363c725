//! Histories that are drawn beside the chain: for logs, and for proposals that the likelihood then judges.

use rand::Rng;

use super::TreeLikelihood;
use crate::likelihood::{Ancestry, History, Totals};
use crate::model::State;

impl TreeLikelihood {
    /// Rate times duration, for the branch above each node.
    pub fn lengths(&self) -> &[f64] {
        &self.lengths
    }

    /// The rate of a category of the first partition's sites.
    pub fn category_rate(&self, category: usize) -> f64 {
        self.partitions[0].process.categories[category].rate
    }

    /// Draws all that happened in the first partition, unless that is too much to keep.
    ///
    /// A branch too long for a history is drawn shorter, which the result tells with `false`. The states at its ends
    /// are then as independent as they should be, but it has too few changes.
    pub fn draw_ancestry(&self, state: &State, rng: &mut impl Rng) -> Option<(Ancestry, bool)> {
        let partition = self.partitions.first().filter(|_| self.value.is_finite())?;
        let (tree, patterns, process) = (&state[self.tree], &*partition.patterns, &*partition.process);
        if self.has_history_within_reach() {
            return Some((Ancestry::draw((&partition.pruner, patterns), tree, &self.lengths, process, rng)?, true));
        }
        let lengths: Vec<_> = self.lengths.iter().map(|length| length.min(*self.longest)).collect();
        let mut pruner = partition.pruner.clone();
        pruner.evaluate(tree, &lengths, process, None);
        Some((Ancestry::draw((&pruner, patterns), tree, &lengths, process, rng)?, false))
    }

    /// Whether a history can be drawn on every branch.
    pub fn has_history_within_reach(&self) -> bool {
        self.is_within_reach(0..self.lengths.len())
    }

    /// One partition's log likelihood, while there is no history.
    pub fn value_of(&self, partition: usize) -> f64 {
        *self.partitions[partition].value
    }

    /// Draws one partition's history, if there is one, and writes its totals.
    pub fn draw_totals(
        &self,
        (partition, state): (usize, &State),
        history: &mut History,
        totals: &mut Totals,
        rng: &mut impl Rng,
    ) -> bool {
        let partition = &self.partitions[partition];
        self.has_history_within_reach()
            && history.draw_totals(&partition.pruner, &state[self.tree], &self.lengths, &partition.process, totals, rng)
    }
}

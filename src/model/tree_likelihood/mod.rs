//! The likelihood of partitions that share a tree and a clock.

mod ancestry;
mod augmented;

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::patterns::Patterns;
use crate::data::rollback::{Journal, Saved, Verdict};
use crate::likelihood::{History, Process, Pruner};
use crate::model::clock::ClockId;
use crate::model::graph::{Inputs, Source};
use crate::model::site::SiteModel;
use crate::model::state::{Slot, State, TreeId};

/// What stands for the sequences' evolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    /// Nothing: it is summed out.
    Pruning,
    /// A substitution history.
    History,
    /// A substitution history without the sites' categories.
    Sites,
}

#[derive(Clone, Debug)]
struct Partition {
    patterns: Arc<Patterns>,
    sites: f64,
    model: SiteModel,
    /// Listed once, so that no step allocates.
    substitution_slots: Vec<Slot>,
    process: Saved<Process>,
    pruner: Pruner,
    history: History,
    /// The log likelihood or, under a history, the part of its density that is kept by partition.
    value: Saved<f64>,
}

impl Partition {
    fn is_substitution_changed(&self, state: &State) -> bool {
        self.substitution_slots.iter().any(|&slot| state.is_changed(slot))
    }

    /// Follows the site model's slots, and tells whether any has changed.
    fn update_process(&mut self, state: &State, afresh: bool) -> bool {
        let resized = afresh || self.model.category_slots().any(|slot| state.is_changed(slot));
        if !resized && !self.is_substitution_changed(state) {
            return false;
        }
        let mut categories = std::mem::take(&mut self.process.overwrite().categories);
        if resized {
            self.model.categories(state, &mut categories);
        } else {
            categories.clone_from(&self.process.accepted().categories);
        }
        *self.process.overwrite() = Process { generator: self.model.substitution.generator(state), categories };
        true
    }
}

/// The probability of sequences on a tree.
#[derive(Clone, Debug)]
pub struct TreeLikelihood {
    /// The tree.
    pub tree: TreeId,
    /// The clock, which belongs to that tree if it is relaxed.
    pub clock: ClockId,
    partitions: Vec<Partition>,
    /// Rate times duration. The changed entries include every node with a new child.
    lengths: Journal<f64>,
    value: Saved<f64>,
    mode: Mode,
    /// Under a history, each branch's changes and its hazard, summed over the partitions.
    changes: Vec<f64>,
    hazards: Saved<Vec<f64>>,
    /// The longest branch that a history can be drawn on.
    longest: Saved<f64>,
}

impl TreeLikelihood {
    /// Starts without data.
    pub fn new(state: &State, tree: TreeId, clock: ClockId) -> Self {
        let zeros = vec![0.0; state[tree].node_count()];
        Self {
            tree,
            clock,
            partitions: Vec::new(),
            lengths: Journal::new(zeros.clone()),
            value: Saved::default(),
            mode: Mode::Pruning,
            hazards: Saved::new(zeros.clone()),
            changes: zeros,
            longest: Saved::default(),
        }
    }

    /// Adds patterns, with ambiguity codes as they stand. Fails with the name of a tip that has no sequence.
    pub fn add_partition(&mut self, state: &State, patterns: &Patterns, model: SiteModel) -> Result<(), String> {
        self.push(patterns.for_taxa(state[self.tree].taxa())?.observed(), model);
        Ok(())
    }

    /// The same, but keeps the columns without data, which ancestral sequences have a place for.
    pub fn add_whole_partition(&mut self, state: &State, patterns: &Patterns, model: SiteModel) -> Result<(), String> {
        self.push(patterns.for_taxa(state[self.tree].taxa())?, model);
        Ok(())
    }

    fn push(&mut self, patterns: Patterns, model: SiteModel) {
        self.partitions.push(Partition {
            pruner: Pruner::new(&patterns, model.category_count()),
            history: History::default(),
            sites: patterns.site_count() as f64,
            patterns: Arc::new(patterns),
            substitution_slots: model.substitution.slots(),
            model,
            process: Saved::default(),
            value: Saved::default(),
        });
    }

    /// Each partition's patterns, in the order of the tips, and its model.
    pub fn partitions(&self) -> impl Iterator<Item = (&Patterns, &SiteModel)> {
        self.partitions.iter().map(|partition| (&*partition.patterns, &partition.model))
    }

    /// The log likelihood, while there is no history.
    pub fn value(&self) -> f64 {
        *self.value
    }

    /// The expected number of substitutions in all sites, on one lineage in a unit of time.
    pub fn substitutions_per_time(&self, inputs: &Inputs) -> f64 {
        let per_length = |partition: &Partition| {
            let mean: f64 = partition.process.categories.iter().map(|category| category.rate * category.weight).sum();
            mean * partition.sites
        };
        self.partitions.iter().map(per_length).sum::<f64>() * inputs[self.clock].mean_rate(&inputs.state)
    }

    /// The counted cost of all pruning and all histories so far, in about nanoseconds.
    pub(super) fn work(&self) -> u64 {
        self.partitions.iter().map(|partition| partition.pruner.work() + partition.history.work()).sum()
    }

    pub(super) fn sources(&self) -> Vec<Source> {
        let slots = self
            .partitions()
            .flat_map(|(_, model)| model.substitution.slots().into_iter().chain(model.category_slots()));
        slots.map(Source::Slot).chain([Source::Tree(self.tree), Source::Clock(self.clock)]).collect()
    }

    /// Follows the tree and the clock, and tells whether every branch has changed.
    fn update_lengths(&mut self, inputs: &Inputs, afresh: bool) -> bool {
        let (state, clock) = (&inputs.state, &inputs[self.clock]);
        let tree = &state[self.tree];
        let update = |node| self.lengths.set(node, clock.rate(state, node) * tree.duration(node));
        let all = afresh || tree.moved_widely() || clock.is_changed_widely(state);
        if all {
            (0..tree.node_count()).for_each(update);
            return true;
        }
        clock.for_each_changed_branch(state, tree, update);
        false
    }

    pub(super) fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let all = self.update_lengths(inputs, afresh);
        let mut possible =
            self.lengths.changed().iter().all(|&node| (0.0..f64::INFINITY).contains(&self.lengths[node]));
        if afresh || inputs.state.changed_slots().any(|slot| inputs[self.clock].node_of(slot).is_none()) {
            let mut any = false;
            for partition in &mut self.partitions {
                if partition.update_process(&inputs.state, afresh) {
                    (any, possible) = (true, possible && partition.process.is_finite());
                }
            }
            if any {
                self.update_reach();
            }
        }
        let value = match self.mode {
            _ if !possible => f64::NEG_INFINITY,
            Mode::Pruning => self.prune(&inputs.state, all),
            Mode::History | Mode::Sites => self.history_change(inputs) + self.value.accepted(),
        };
        *self.value.overwrite() = value;
        value
    }

    fn prune(&mut self, state: &State, all: bool) -> f64 {
        let (tree, changed) = (&state[self.tree], &self.lengths.changed()[..]);
        let is_stale = |partition: &Partition| !changed.is_empty() || partition.process.is_changed();
        let stale = self.partitions.iter().filter(|partition| is_stale(partition)).map(|partition| &partition.pruner);
        // A local change reaches the root through about the logarithm of the number of nodes.
        let local = changed.len() + tree.node_count().ilog2() as usize;
        let nodes = if all || changed.is_empty() { tree.node_count() } else { local };
        let threaded = stale.clone().nth(1).is_some() && Pruner::gain_from_threads(stale, nodes);
        let prune = |partition: &mut Partition| {
            if is_stale(partition) {
                let changed = (!all && !partition.process.is_changed()).then_some(changed);
                *partition.value.overwrite() =
                    partition.pruner.evaluate(tree, &self.lengths, &partition.process, changed);
            }
        };
        if threaded {
            self.partitions.par_iter_mut().for_each(prune);
        } else {
            self.partitions.iter_mut().for_each(prune);
        }
        self.partitions.iter().fold(0.0, |sum, partition| sum + *partition.value)
    }

    #[inline]
    pub(super) fn finish(&mut self, verdict: Verdict) {
        self.lengths.finish(verdict);
        self.value.finish(verdict);
        if self.mode == Mode::Pruning || self.longest.is_changed() {
            self.finish_partitions(verdict);
        }
    }

    fn finish_partitions(&mut self, verdict: Verdict) {
        self.hazards.finish(verdict);
        self.longest.finish(verdict);
        for partition in &mut self.partitions {
            partition.process.finish(verdict);
            partition.pruner.finish(verdict);
            partition.value.finish(verdict);
        }
    }
}

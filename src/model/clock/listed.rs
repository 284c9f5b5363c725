//! Clocks that keep a list of their branches' rates, and so know which of them a proposal has changed.

use super::drift::Drift;
use super::fixed_local::FixedLocal;
use super::law::RateLaw;
use super::random_local::RandomLocal;
use crate::data::rollback::Journal;
use crate::data::tree::Node;
use crate::model::state::{BranchValues, Slot, State, TreeId};

/// What gives each branch its rate.
#[derive(Clone, Debug)]
pub enum BranchRule {
    /// Each branch has its own quantile of a distribution: Li and Drummond (2012), Mol. Biol. Evol. 29:751.
    Quantiles(RateLaw, BranchValues),
    /// The rate changes on the branches that the chain chooses.
    RandomLocal(RandomLocal),
    /// Given parts of the tree have their own rates.
    FixedLocal(FixedLocal),
    /// The rates are numbers of the state.
    Drift(Drift),
}

/// A rule, with the rates that it gives.
#[derive(Clone, Debug)]
pub struct ListedClock {
    /// The tree.
    pub tree: TreeId,
    /// The rule.
    pub rule: BranchRule,
    pub(super) shared: Vec<Slot>,
    pub(super) rates: Journal<f64>,
}

impl ListedClock {
    /// The rates of a tree's branches under a rule.
    pub fn new(state: &State, tree: TreeId, rule: BranchRule) -> Self {
        let shared = match &rule {
            BranchRule::Quantiles(law, _) => law.slots().to_vec(),
            BranchRule::RandomLocal(clock) => vec![clock.mean_rate],
            BranchRule::FixedLocal(clock) => clock.slots(),
            BranchRule::Drift(drift) => vec![drift.mean],
        };
        Self { tree, rule, shared, rates: Journal::new(vec![0.0; state[tree].node_count()]) }
    }

    pub(super) fn update(&mut self, state: &State, afresh: bool) {
        let (tree, all) = (&state[self.tree], afresh || self.shared.iter().any(|&slot| state.is_changed(slot)));
        let mut set = |node: Node, rate: f64| {
            if rate != self.rates[node] {
                self.rates.set(node, rate);
            }
        };
        match &mut self.rule {
            BranchRule::Quantiles(law, values) => {
                let quantile = law.quantiles(state);
                let update = |node| set(node, quantile(state[values.slot(node)]));
                if all {
                    (0..tree.node_count()).for_each(update);
                } else {
                    state.changed_slots().filter_map(|slot| values.node(slot)).for_each(update);
                }
            }
            BranchRule::RandomLocal(clock) => clock.for_each_rate(state, set),
            BranchRule::FixedLocal(clock) if all || !tree.rewired().is_empty() => clock.for_each_rate(state, tree, set),
            BranchRule::FixedLocal(_) => {}
            BranchRule::Drift(Drift { rates, .. }) => {
                let update = |node| set(node, state[rates.slot(node)]);
                // A move of many loci changes more slots than one has branches.
                if afresh || state.changed_slots().len() > tree.node_count() {
                    (0..tree.node_count()).for_each(update);
                } else {
                    state.changed_slots().filter_map(|slot| rates.node(slot)).for_each(update);
                }
            }
        }
    }
}

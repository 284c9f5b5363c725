//! Molecular clocks: the rate of substitution on each branch.

mod drift;
mod fixed_local;
mod law;
mod listed;
mod random_local;
mod relaxed;

pub use self::drift::{Drift, DriftPrior};
pub use self::fixed_local::{FixedLocal, LocalRate, Region};
pub use self::law::RateLaw;
pub use self::listed::{BranchRule, ListedClock};
pub use self::random_local::RandomLocal;
pub use self::relaxed::RelaxedClock;
use super::TreeState;
use super::state::{BranchValues, Slot, State, TreeId};
use crate::data::rollback::Verdict;
use crate::data::tree::Node;

/// One clock of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockId(pub(super) usize);

/// A rule for the rates of branches.
#[derive(Clone, Debug)]
pub enum Clock {
    /// One rate everywhere.
    Strict(Slot),
    /// Uncorrelated rates, in categories.
    Relaxed(RelaxedClock),
    /// Continuous uncorrelated rates, or local clocks.
    Listed(ListedClock),
}

impl Clock {
    /// The rate on the branch above a node.
    #[inline]
    pub fn rate(&self, state: &State, node: Node) -> f64 {
        match self {
            Self::Strict(rate) => state[*rate],
            Self::Relaxed(clock) => clock.rates[state[clock.categories.slot(node)] as u32 as usize],
            Self::Listed(clock) => clock.rates[node],
        }
    }

    /// Its rule, if it lists its rates.
    #[inline]
    pub fn rule(&self) -> Option<&BranchRule> {
        if let Self::Listed(clock) = self { Some(&clock.rule) } else { None }
    }

    /// The mean of the distribution of rates, or a local clock's background rate. It follows from the shared slots alone.
    pub fn mean_rate(&self, state: &State) -> f64 {
        match self {
            Self::Relaxed(clock) => clock.rates.iter().sum::<f64>() / clock.rates.len() as f64,
            Self::Listed(ListedClock { rule: BranchRule::Quantiles(law, _), .. }) => {
                let (mu, sigma) = law.mu_sigma(state);
                (mu + 0.5 * sigma * sigma).exp()
            }
            _ => state[self.shared()[0]],
        }
    }

    /// The slots that have a unit of time, each with its power.
    pub(super) fn time_powers(&self) -> impl Iterator<Item = (Slot, f64)> + use<> {
        match (self, self.rule()) {
            (Self::Relaxed(RelaxedClock { distribution: law, .. }), _) | (_, Some(BranchRule::Quantiles(law, _))) => {
                law.time_powers()
            }
            (_, Some(BranchRule::FixedLocal(clock))) => clock.absolute_rates().map(|rate| (rate, -1.0)).collect(),
            _ => vec![(self.shared()[0], -1.0)],
        }
        .into_iter()
    }

    /// The log probability of any one assignment of categories to branches, or zero if there are none.
    pub fn log_density(&self, state: &State) -> f64 {
        let Self::Relaxed(clock) = self else { return 0.0 };
        -((state[clock.categories.tree].node_count() - 1) as f64) * (clock.category_count() as f64).ln()
    }

    #[inline]
    fn shared(&self) -> &[Slot] {
        match self {
            Self::Strict(rate) => std::slice::from_ref(rate),
            Self::Relaxed(clock) => &clock.shared,
            Self::Listed(clock) => &clock.shared,
        }
    }

    /// The slots that belong to no one branch. The first sets the size of the rates.
    #[inline]
    pub fn shared_slots(&self) -> impl Iterator<Item = Slot> {
        self.shared().iter().copied()
    }

    /// The values that its branches carry, in the order of a state file's columns.
    pub fn branch_values(&self) -> impl Iterator<Item = BranchValues> + use<> {
        let (first, second) = match (self, self.rule()) {
            (Self::Relaxed(clock), _) => (Some(clock.categories), None),
            (_, Some(&BranchRule::Quantiles(_, values))) => (Some(values), None),
            (_, Some(BranchRule::RandomLocal(clock))) => (Some(clock.indicators), Some(clock.rates)),
            (_, Some(BranchRule::Drift(drift))) => (Some(drift.rates), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The tree that it belongs to, unless it suits any.
    pub fn tree(&self) -> Option<TreeId> {
        match self {
            Self::Strict(_) => None,
            Self::Relaxed(clock) => Some(clock.categories.tree),
            Self::Listed(clock) => Some(clock.tree),
        }
    }

    /// The tree, if its shape has a say in the rates.
    pub(super) fn shaping_tree(&self) -> Option<TreeId> {
        self.tree().filter(|_| matches!(self.rule(), Some(BranchRule::RandomLocal(_) | BranchRule::FixedLocal(_))))
    }

    /// The slots that [`Self::update`] must follow.
    pub(super) fn cached_slots(&self) -> impl Iterator<Item = Slot> {
        self.shared_slots().chain(self.branch_values().filter(|_| self.rule().is_some()).flat_map(BranchValues::slots))
    }

    /// The branch whose category a slot is.
    #[inline]
    pub(super) fn node_of(&self, slot: Slot) -> Option<Node> {
        if let Self::Relaxed(clock) = self { clock.categories.node(slot) } else { None }
    }

    /// Whether the proposal has changed the rates of most branches.
    #[inline]
    pub(super) fn is_changed_widely(&self, state: &State) -> bool {
        match self {
            Self::Strict(rate) => state.is_changed(*rate),
            Self::Relaxed(clock) => clock.shared.iter().any(|&slot| state.is_changed(slot)),
            Self::Listed(clock) => 2 * clock.rates.changed().len() > clock.rates.len(),
        }
    }

    /// The branches whose listed rates the proposal has changed.
    #[inline]
    pub(super) fn changed_branches(&self) -> &[Node] {
        if let Self::Listed(clock) = self { clock.rates.changed() } else { &[] }
    }

    /// Shows each branch whose length or children the proposal may have changed, perhaps twice, unless it has changed
    /// the clock widely.
    #[inline]
    pub(super) fn for_each_changed_branch(&self, state: &State, tree: &TreeState, mut visit: impl FnMut(Node)) {
        for &node in tree.moved().iter() {
            visit(node);
            if let Some([left, right]) = tree.children(node) {
                visit(left);
                visit(right);
            }
        }
        tree.rewired().iter().chain(self.changed_branches()).for_each(|&node| visit(node));
        if let Self::Relaxed(clock) = self {
            state.changed_slots().filter_map(|slot| clock.categories.node(slot)).for_each(visit);
        }
    }

    /// Follows the proposal, or if `afresh` any change at all.
    pub(super) fn update(&mut self, state: &State, afresh: bool) {
        match self {
            Self::Strict(_) => {}
            Self::Relaxed(clock) => clock.update(state),
            Self::Listed(clock) => clock.update(state, afresh),
        }
    }

    pub(super) fn finish(&mut self, verdict: Verdict) {
        match self {
            Self::Strict(_) => {}
            Self::Relaxed(clock) => clock.finish(verdict),
            Self::Listed(clock) => clock.rates.finish(verdict),
        }
    }
}

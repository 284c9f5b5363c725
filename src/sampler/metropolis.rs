//! The Metropolis-Hastings rule, and the tuning of step sizes by its outcome.

use std::time::{Duration, Instant};

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Rng;
use crate::data::rollback::Verdict;
use crate::model::Model;

/// The log Hastings ratio of the edits that a move has made, or `None` if it found nothing to propose.
pub(super) type Proposal = Option<f64>;

/// One proposal in this many is timed, since reading the clock costs as much as a cheap move.
const TIMED_EVERY: u32 = 61;

/// What a move has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Proposals that were kept.
    pub accepted: u64,
    /// Proposals that were not.
    pub rejected: u64,
    /// The time spent, estimated from a sample of the proposals.
    pub time: Duration,
    #[serde(skip)]
    started: Option<Instant>,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| Self {
            accepted: sum.accepted + next.accepted,
            rejected: sum.rejected + next.rejected,
            time: sum.time + next.time,
            started: None,
        })
    }
}

impl Tally {
    /// All proposals.
    pub fn count(&self) -> u64 {
        self.accepted.saturating_add(self.rejected)
    }

    /// Marks the start of the work on a proposal, unless it has begun already.
    #[inline]
    pub(super) fn begin(&mut self) {
        if self.count() % u64::from(TIMED_EVERY) == u64::from(TIMED_EVERY / 2) {
            self.started.get_or_insert_with(Instant::now);
        }
    }

    /// Keeps or undoes a proposal, counts it, and tells whether it was kept.
    #[inline]
    pub(super) fn decide(&mut self, model: &mut Model, proposal: Proposal, rng: &mut Rng) -> bool {
        self.weigh(model, proposal, rng).0
    }

    /// As [`Self::decide`], and also returns the log ratio that decided.
    #[inline]
    pub(super) fn weigh(&mut self, model: &mut Model, proposal: Proposal, rng: &mut Rng) -> (bool, f64) {
        // An infinite Hastings ratio comes from a range that has rounded to nothing, and must not outvote the posterior.
        let proposal = proposal.filter(|hastings| hastings.is_finite());
        let log_ratio = proposal.map_or(f64::NEG_INFINITY, |hastings| hastings + model.evaluate());
        (self.settle(model, log_ratio, rng), log_ratio)
    }

    /// Keeps or undoes a proposal that has been evaluated, counts it, and tells whether it was kept.
    #[inline]
    pub(super) fn settle(&mut self, model: &mut Model, log_ratio: f64, rng: &mut Rng) -> bool {
        let accepted = log_ratio >= 0.0 || (log_ratio > -40.0 && log_ratio > -rng.sample::<f64, _>(rand_distr::Exp1));
        model.finish(if accepted { Verdict::Accept } else { Verdict::Reject });
        self.record(accepted);
        accepted
    }

    /// Counts a proposal whose work has ended.
    #[inline]
    pub(super) fn record(&mut self, accepted: bool) {
        self.pause();
        self.accepted += u64::from(accepted);
        self.rejected += u64::from(!accepted);
    }

    /// Stops the clock, until the next [`Self::begin`].
    #[inline]
    pub(super) fn pause(&mut self) {
        if let Some(started) = self.started.take() {
            self.time += started.elapsed() * TIMED_EVERY;
        }
    }
}

/// A step size that seeks a rate of acceptance.
///
/// Its corrections fade, which keeps the chain's limit right: Roberts and Rosenthal (2007), J. Appl. Probab. 44:458.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The step size, which is positive.
    pub size: f64,
    /// The rate of acceptance that is sought; otherwise the size is fixed.
    pub target: Option<f64>,
    /// The number of corrections so far.
    pub count: u64,
}

impl Tuning {
    /// BEAST's rate of acceptance.
    pub const TARGET: f64 = 0.234;

    /// A size that adapts if there is a target.
    pub fn new(size: f64, target: Option<f64>) -> Self {
        Self { size, target, count: 0 }
    }

    /// Makes the corrections large again.
    pub(super) fn reopen(&mut self) {
        self.count = self.count.min(30);
    }

    #[inline]
    pub(super) fn learn(&mut self, accepted: bool) {
        if let Some(target) = self.target {
            self.count += 1;
            let correction = (f64::from(accepted) - target) / (self.count as f64 + 3.0).sqrt();
            // exp(correction) to second order.
            self.size = (self.size * (2.0 + correction) / (2.0 - correction)).clamp(1e-30, 1e30);
        }
    }
}

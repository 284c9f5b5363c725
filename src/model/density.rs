//! The interface through which a new prior joins a posterior, and so gets the sampler's moves.

use std::any::Any;
use std::fmt::Debug;

use dyn_clone::DynClone;

use super::graph::{Inputs, Source};
use super::state::Slot;
use crate::data::rollback::Verdict;

/// A density that may keep caches from one proposal to the next.
pub trait Density: Any + Debug + DynClone + Send + Sync {
    /// All that it reads. It is evaluated only in proposals that change one of these.
    fn sources(&self) -> Vec<Source>;

    /// Its slots that have a unit of time, each with its power: 1 for a duration, -1 for a rate.
    ///
    /// They scale with the trees in one of the moves. An omission slows mixing, and leaves the posterior as it is.
    fn time_powers(&self) -> Vec<(Slot, f64)> {
        Vec::new()
    }

    /// Whether it stands for data, rather than for a prior.
    fn is_likelihood(&self) -> bool {
        false
    }

    /// The log density, at most once in a proposal. If `afresh`, no cache from before the proposal may be used.
    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64;

    /// Keeps or undoes what the latest evaluation did to the caches.
    fn finish(&mut self, _verdict: Verdict) {}
}

dyn_clone::clone_trait_object!(Density);

impl dyn Density {
    /// The density as its own type, if that is `T`.
    pub fn downcast_ref<T: Density>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

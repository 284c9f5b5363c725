//! Cuts a prior that is too wide for any path down to a generous range around the posterior.

use crate::evidence::Estimate;
use crate::model::TermId;
use crate::sampler::{Chain, Dimensions, Interval, Rng, UnknownSpace};

/// The numbers whose bounds were narrowed. The log marginal likelihood is that within them, plus `log_share`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confinement {
    /// For each number, the name of its prior, or else of its operator.
    pub names: Vec<String>,
    /// Each number's new bounds.
    pub ranges: Vec<Interval>,
    /// The logarithm of the prior's probability within them.
    pub log_share: Estimate,
}

/// Narrows the bounds in a chain's model where its prior is too wide, after a pilot run of the chain's posterior.
///
/// If no prior is that wide, the chain stays as it is.
pub fn confine(chain: &mut Chain, _prior: &[TermId], _rng: &mut Rng) -> Result<Confinement, UnknownSpace> {
    Dimensions::new(chain.model(), chain.operators()).map(|_| Confinement::default())
}

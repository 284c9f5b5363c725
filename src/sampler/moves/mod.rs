//! Ferine's own moves on numbers and heights. Most are cheap only under a substitution history.

pub(super) mod axis;
pub(super) mod branches;
pub(super) mod categories;
pub(super) mod dating;
pub(super) mod directions;
pub(super) mod local;
pub(super) mod nodes;
pub(super) mod polytomy;
pub(super) mod routes;
pub(super) mod shift;
pub(super) mod sizes;
pub(super) mod tips;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Rng;

/// The best rate of acceptance for Bactrian steps in one dimension.
const BACTRIAN_TARGET: f64 = 0.33;

/// A symmetric step with variance one that is seldom tiny: Yang and Rodríguez (2013), PNAS 110:19307.
#[inline]
fn bactrian(rng: &mut Rng) -> f64 {
    let step = 0.95 + 0.312 * rng.sample::<f64, _>(StandardNormal);
    if rng.random() { step } else { -step }
}

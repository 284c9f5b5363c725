//! What a run's samples say, with Monte Carlo errors, and whether two runs say the same.

pub mod ages;
pub mod annotate;
mod burn_in;
mod chains;
pub mod clades;
pub mod column;
pub mod combine;
pub mod compare;
pub mod convergence;
pub mod ess;
pub mod root_to_tip;
mod sample;
pub mod significance;
mod statistics;
mod stored;
mod text;

pub use burn_in::BurnIn;
pub use sample::Sample;
pub use stored::Summary;
pub use text::{Category, LONGEST_TEXT};

/// The fewest samples, after the burn-in, from which a Monte Carlo error is estimated.
pub const MIN_SAMPLES: usize = 20;

/// How many of `total` samples a burn-in, given as a share of them, discards.
fn discarded(total: usize, burn_in: f64) -> usize {
    ((total as f64 * burn_in) as usize).min(total)
}

fn enough(kept: usize, what: &str) -> Result<(), String> {
    match kept {
        ..MIN_SAMPLES => Err(format!("{kept} {what} follow the burn-in, and at least {MIN_SAMPLES} are needed")),
        _ => Ok(()),
    }
}

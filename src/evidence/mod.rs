//! Marginal likelihoods, each with its standard error.

pub mod bets;
mod estimate;
pub mod fitted;
pub mod mass;
pub mod nested;
pub mod parallel;
pub mod path;

pub use estimate::{Estimate, log_mean_exp};

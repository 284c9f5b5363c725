//! Marginal likelihoods, each with its standard error.

pub mod bets;
mod bridge;
mod chart;
mod estimate;
pub mod fitted;
pub mod mass;
pub mod nested;
pub mod parallel;
pub mod path;
mod piecewise;
mod student;

pub use estimate::{Estimate, log_mean_exp};
pub use piecewise::Piecewise;

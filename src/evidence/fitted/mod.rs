//! The marginal likelihood by a short path from the posterior to a working distribution that is fitted to it.
//!
//! The working distribution has a mass of one. Its factors are the numbers with the roots' heights, then each tree's
//! topology, its heights from the root down, and the rates of its branches. Where the data say little of
//! the trees, the path ends at the prior instead.

mod context;
mod estimator;
mod frame;
mod ladder;
mod numbers;
mod pilot;
mod rates;
mod ratio;
mod rung;
mod sieve;
mod table;
mod topology;
mod tree;
mod working;

pub use estimator::{Estimator, Progress, Unfit};

#[cfg(test)]
mod tests;

//! The probability of sequences on a tree.

mod block;
mod classes;
mod history;
mod kernel;
pub mod math;
mod parsimony;
mod pool;
mod process;
mod pruner;
mod scores;
mod series;
mod spectrum;

pub use history::{Ancestry, History, Substitution, Totals};
pub use parsimony::{Changes, Sets};
pub use process::{Category, Generator, Process, pairs};
pub use pruner::Pruner;
pub use scores::Scores;
pub use series::Transitions;

#[cfg(test)]
mod tests;

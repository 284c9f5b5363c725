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

pub use history::History;
pub use kernel::instruction_set;
pub use parsimony::{Changes, Sets};
pub(crate) use process::Spectrum;
pub use process::{Category, Generator, Process};
pub use pruner::Pruner;

#[cfg(test)]
mod tests;

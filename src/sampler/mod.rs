//! Markov chain Monte Carlo over a model: a valid start, the moves, and the chain.

mod chain;
mod metropolis;
mod moves;
pub mod operators;
mod regraft;
mod schedule;
mod snapshot;
mod space;
pub mod start;

pub use chain::{Chain, MoveReport};
pub use metropolis::{Tally, Tuning};
pub(crate) use moves::categories::RoundedNormal;
pub use operators::Operator;
pub use schedule::{Apart, Dimensions, Interval, KeptSum, Start, UnknownSpace};
pub use snapshot::{Foreign, Packed, Snapshot};
pub use space::Space;

/// The generator behind every random choice.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

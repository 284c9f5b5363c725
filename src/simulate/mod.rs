//! Simulated trees, rates and sequences.

pub mod coalescent;

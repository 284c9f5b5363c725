//! Simulated trees, rates and sequences.

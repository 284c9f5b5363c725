//! The total mass of a density without a likelihood.

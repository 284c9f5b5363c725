//! Nested sampling.

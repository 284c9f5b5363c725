//! Writes a new analysis as a commented BEAST XML file.

mod options;

pub use options::{ChainOptions, Clock, Codons, Estimator, ModelOptions, Substitution, TreePrior};

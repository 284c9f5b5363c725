//! Nested sampling in the place of a file's chain.

use super::Failure;
use crate::{run::Analysis, sampler::Rng};

#[derive(Debug, clap::Args)]
#[group(id = "nested")]
pub struct Options {
    /// Estimate the marginal likelihood by nested sampling, instead of running the chain
    #[arg(long)]
    pub nested_sampling: bool,
}

/// Runs from the analysis's valid start. `comments` head each trace.
pub fn run(_: Analysis, _: &super::options::RunOptions, _: Rng, _comments: &[String]) -> Result<(), Failure> {
    Err(Failure::Message("nested sampling is not implemented".into()))
}

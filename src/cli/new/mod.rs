//! `ferine new`.

use std::path::{Path, PathBuf};

use super::Failure;
pub use crate::input::template::ModelOptions;

/// Where the sampling dates are, and how to read them.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Dates")]
pub struct DateOptions {
    /// A table of names and dates [default: dates in the names]
    #[arg(long, value_name = "FILE")]
    dates: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Aligned nucleotide sequences, as FASTA or NEXUS
    alignment: PathBuf,
    #[command(flatten)]
    dates: DateOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(arguments: &Args) -> Result<(), Failure> {
    xml(&arguments.alignment, &arguments.dates, &arguments.model, "").map(drop)
}

/// The analysis of an alignment, whose logs are called after `name`. Tells on standard error what was understood.
pub fn xml(_alignment: &Path, _dates: &DateOptions, _model: &ModelOptions, _name: &str) -> Result<String, Failure> {
    Err(Failure::Message("`ferine new` is not implemented".into()))
}

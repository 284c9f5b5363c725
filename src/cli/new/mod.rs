//! `ferine new`: an XML file from an alignment and its dates.

mod dates;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

pub use self::dates::DateOptions;
use super::{Failure, tell};
pub use crate::input::template::ModelOptions;
use crate::{
    data::sequences::Sequences,
    input::template::{ChainOptions, Estimator, Template},
    run::{Destination, check_destinations, is_same_file},
};

/// Fewer samples than this give no usable working prior.
const MIN_WORKING_SAMPLES: u64 = 100;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Aligned nucleotide sequences, as FASTA or NEXUS
    alignment: PathBuf,
    /// The file to write, which the logs are named after [default: the alignment's name with .xml, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    dates: DateOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    chain: ChainOptions,
}

pub fn run(Args { alignment, output, overwrite, dates, model, chain }: &Args) -> Result<(), Failure> {
    let output =
        output.clone().unwrap_or_else(|| Path::new(alignment.file_name().unwrap_or_default()).with_extension("xml"));
    if dates.dates.iter().chain([alignment]).any(|input| is_same_file(input, &output)) {
        return Err(Failure::Message(format!("{}: this is an input; give another --output", output.display())));
    }
    let destination = Destination { path: output.clone(), overwrite: *overwrite };
    check_destinations([&destination])?;
    let needed = if chain.marginal_likelihood == Some(Estimator::Gss) { MIN_WORKING_SAMPLES } else { 1 };
    if chain.chain_length / chain.log_interval() < needed {
        return Err(Failure::Message(format!("--chain-length must be at least {needed} times --log-every")));
    }
    let xml = build(alignment, dates, model, chain, &output.file_stem().unwrap_or_default().to_string_lossy())?;
    destination.write(|out| out.write_all(xml.as_bytes()))?;
    tell(format_args!("Wrote {}.\n", output.display()));
    Ok(())
}

/// The analysis of an alignment, whose logs are called after `name`. Tells on standard error what was understood.
pub fn xml(alignment: &Path, dates: &DateOptions, model: &ModelOptions, name: &str) -> Result<String, Failure> {
    build(alignment, dates, model, &ChainOptions::default(), name)
}

fn build(
    alignment: &Path,
    dates: &DateOptions,
    model: &ModelOptions,
    chain: &ChainOptions,
    name: &str,
) -> Result<String, Failure> {
    let sequences = Sequences::read(alignment)?;
    tell(format_args!("Read {} sequences of {} sites.\n", sequences.records.len(), sequences.site_count()));
    if !sequences.unused.is_empty() {
        tell(format_args!("warning: the file's `{}` commands are not used\n", sequences.unused.join("`, `")));
    }
    let sampling = dates.read(&sequences)?;
    tell(format_args!("{}.\n", sampling.as_ref().map_or("No dates: all tips are of one time", |it| &it.account)));
    let template = Template::new(&sequences, sampling.as_ref(), model)?;
    tell(format_args!("{}\n", template.summary()));
    Ok(template.xml(chain, name))
}

//! `ferine combine`: joins and thins logs or tree files, with LogCombiner's flags.

use std::io;
use std::num::NonZeroU64;
use std::path::PathBuf;

use super::output::{destination, is_special};
use super::{Failure, refusal, tell, values};
use crate::run::Destination;
use crate::summary::BurnIn;
use crate::summary::combine::{Error, Kind, Logs, Numbers, Selection, Trees, combine, time_power};

#[derive(Debug, clap::Args)]
#[command(override_usage = "ferine combine [OPTIONS] <INPUT>... <OUTPUT>")]
#[command(
    after_help = "LogCombiner's flags also work with one dash: `ferine combine -burnin 10000 a.log b.log all.log`."
)]
pub struct Args {
    /// The files to join, then the file to write
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Join tree files, not logs
    #[arg(long)]
    trees: bool,
    /// Leave out each file's states below this number, or a share of it such as 0.1 or 10%
    #[arg(long, visible_alias = "burn-in", value_name = "STATES", default_value = "0")]
    burnin: BurnIn,
    /// Keep only the states that are multiples of this
    #[arg(long, value_name = "STATES")]
    resample: Option<NonZeroU64>,
    /// Number the output's states 0, 1, 2 and so on
    #[arg(long)]
    renumber: bool,
    /// Write values and branch lengths without exponents
    #[arg(long)]
    decimal: bool,
    /// Multiply branch lengths, the root height and skyline sizes by this, and divide clock.rate
    #[arg(long, value_name = "FACTOR", value_parser = values::positive)]
    scale: Option<f64>,
    /// Leave out the trees' annotations
    #[arg(long, requires = "trees")]
    strip: bool,
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let Some((output, inputs @ [first, ..])) = args.files.split_last() else {
        return Err(Failure::Message("name the files to join, and then the file to write".into()));
    };
    if let Some(pipe) = inputs.iter().find(|input| is_special(input)) {
        return Err(Failure::Message(format!("{} is no plain file, and inputs are opened twice", pipe.display())));
    }
    let destination = destination(output, args.overwrite, inputs)?;
    let numbers = Numbers { decimal: args.decimal, scale: args.scale };
    if args.trees {
        if args.scale.is_some() && !args.strip {
            tell("warning: -scale changes the branch lengths, but no annotation such as a rate\n");
        }
        return write(Trees::new(numbers, args.strip), inputs, args, &destination);
    }
    let logs = Logs::like(first, numbers).map_err(|error| {
        let hint = if error.line.is_some() { "; tree files need -trees" } else { "" };
        Failure::Message(format!("{error}{hint}"))
    })?;
    if args.scale.is_some() {
        let scaled: Vec<_> = logs.labels().iter().map(String::as_str).filter(|label| time_power(label) != 0).collect();
        if scaled.is_empty() {
            let known = "rootHeight, treeModel.rootHeight, skyline.popSize or clock.rate";
            return Err(Failure::Message(format!("-scale needs a column {known} in {}", first.display())));
        }
        tell(format_args!("warning: -scale changes only these columns: {}\n", scaled.join(", ")));
    }
    write(logs, inputs, args, &destination)
}

fn write(mut kind: impl Kind, inputs: &[PathBuf], args: &Args, destination: &Destination) -> Result<(), Failure> {
    let selection = Selection { burn_in: args.burnin, resample: args.resample, renumber: args.renumber };
    let mut outcome = Ok(Vec::new());
    let written = destination.write(|out| match combine(&mut kind, inputs, selection, out) {
        Err(Error::Output(error)) => Err(error),
        other => {
            outcome = other;
            // Any error keeps the file from being put in place.
            outcome.as_ref().map(drop).map_err(|_| io::ErrorKind::InvalidInput.into())
        }
    });
    let tallies = outcome.map_err(refusal)?;
    written?;
    for (path, tally) in inputs.iter().zip(&tallies) {
        let warning = if tally.kept == 0 { "warning: " } else { "" };
        tell(format_args!("{warning}{}: kept {} of {} samples\n", path.display(), tally.kept, tally.read));
    }
    let total: usize = tallies.iter().map(|tally| tally.kept).sum();
    tell(format_args!("Wrote {total} samples to {}\n", destination.path.display()));
    Ok(())
}

//! The command line's grammar.

use std::{num::NonZeroU64, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::{
    Failure, annotate, bets, chains, combine, compare, mcmctree, nested, new, partition, report, session, simulate,
    summary, values,
};
use crate::input::{self, beast1::Dialect};

const BEAST_FLAGS_NOTE: &str = "BEAST's flags also work with one dash, as in `ferine -seed 1 -overwrite a.xml`.\n\
    Those about Java and BEAGLE are accepted and have no effect.";

/// Runs BEAST XML files, without Java or BEAGLE.
#[derive(Debug, Parser)]
#[command(name = "ferine", version, after_help = BEAST_FLAGS_NOTE)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The analysis to run
    #[arg(value_name = "FILE.xml", required = true)]
    pub file: Option<PathBuf>,

    /// Do as `ferine check` does
    #[arg(long)]
    pub validate: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Describe an analysis and list all its problems, without running it
    Check {
        /// The analysis to check
        #[arg(value_name = "FILE.xml")]
        file: PathBuf,
        #[command(flatten)]
        reading: ReadOptions,
        /// Accept an improper prior in a marginal likelihood, as a run with this flag does
        #[arg(long)]
        allow_improper: bool,
    },
    /// List the built-in examples, or run or write out one of them
    Example {
        /// The example to run
        name: Option<String>,
        /// Write NAME.xml into the current folder instead of running it
        #[arg(long, requires = "name")]
        write: bool,
        #[command(flatten)]
        run: Box<RunOptions>,
    },
    /// Write an XML file for an alignment and its dates
    New(Box<new::Args>),
    /// Test for temporal signal by marginal likelihoods
    Bets(Box<bets::Args>),
    /// Date a species tree with soft fossil bounds, from MCMCTree's control file
    Mcmctree(Box<mcmctree::Args>),
    /// Group genes under six partition schemes, and compare the ages that they give
    Partition(Box<partition::Args>),
    /// Simulate a tree, its rates and its sequences
    Simulate(Box<simulate::Args>),
    /// Give the means, intervals and effective sample sizes of logs
    Summary(summary::Args),
    /// Join and thin logs or tree files, as LogCombiner does
    Combine(combine::Args),
    /// Summarise a file of trees in one, as TreeAnnotator does
    Annotate(annotate::Args),
    /// Show a run, several chains or a test for temporal signal on one HTML page
    Report(report::Args),
    /// Test whether two runs sampled the same posterior
    Compare(compare::Args),
    /// Print the script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write a manual page for each command
    Manual {
        /// Where they go, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

#[derive(Debug, Args)]
pub struct ReadOptions {
    /// Read lognormal markup as this BEAST version did [default: the version that wrote the file]
    #[arg(long, value_name = "1.8|1.10", value_parser = parse_dialect)]
    pub dialect: Option<Dialect>,
    /// Put these values in the place of a BEAST 2 file's $(NAME)
    #[arg(short = 'D', value_name = "NAME=VALUE,...", value_parser = parse_definitions)]
    pub definitions: Vec<Vec<(String, String)>>,
    /// Take such values from a JSON object
    #[arg(long = "DF", value_name = "FILE")]
    pub definition_file: Option<PathBuf>,
    /// Leave out a BEAST 2 file's likelihood
    #[arg(long = "sampleFromPrior")]
    pub from_prior: bool,
}

impl ReadOptions {
    pub fn for_reader(&self) -> input::Options {
        input::Options { dialect: self.dialect, from_prior: self.from_prior }
    }
}

#[derive(Clone, Copy, Debug, Args)]
pub struct Threads {
    /// Use at most this many threads; 0 means 1 [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1..=4096))]
    threads: Option<i64>,
}

impl Threads {
    /// Does some work on as many threads as the flag allows.
    pub(super) fn install(self, work: impl FnOnce() -> Result<(), Failure> + Send) -> Result<(), Failure> {
        let threads = self.threads.filter(|&count| count >= 0).map_or(0, |count| count.max(1) as usize);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| Failure::Message(format!("cannot start threads: {error}")))?.install(work)
    }
}

#[derive(Debug, Args)]
pub struct RunOptions {
    /// Seed the random numbers, which fixes the output [default: from the clock]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// Replace output files that exist
    #[arg(long)]
    pub overwrite: bool,
    /// Put this before the name of each log, tree and operator file
    #[arg(long, value_name = "TEXT")]
    pub prefix: Option<String>,
    /// Write the files that the XML file names into its folder
    #[arg(long)]
    pub working: bool,
    #[command(flatten)]
    pub threads: Threads,
    /// Run this many states instead of the file's chainLength
    #[arg(long, value_name = "N")]
    pub chain_length: Option<u64>,
    /// Run until every column and the clades have this effective sample size, but not past --chain-length
    #[arg(long, value_name = "N", value_parser = values::ess, conflicts_with_all = ["nested_sampling", "save_state", "save_stem"])]
    pub until_ess: Option<f64>,
    /// Run this many chains in parallel, and compare them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    #[arg(conflicts_with_all = ["nested_sampling", "save_at", "save_every", "save_state", "save_stem"])]
    pub chains: u16,
    /// Which moves the chain makes
    #[arg(long, value_enum, default_value_t = Operators::Auto)]
    pub operators: Operators,
    #[command(flatten)]
    pub reading: ReadOptions,
    /// Estimate a marginal likelihood as BEAST would, although an improper prior leaves it undefined
    #[arg(long)]
    pub allow_improper: bool,
    #[command(flatten)]
    pub nested: nested::Options,
    /// Keep every operator's tuning as the file gives it
    #[arg(long = "adaptation_off")]
    pub adaptation_off: bool,
    /// Tune operators toward this acceptance probability [default: 0.234]
    #[arg(long = "adaptation_target", value_name = "P", value_parser = values::chance)]
    pub adaptation_target: Option<f64>,
    /// Start from a state file that Ferine or BEAST saved
    #[arg(long = "load_state", value_name = "FILE")]
    pub load_state: Option<PathBuf>,
    /// Load the state even if its density is not the one saved with it
    #[arg(long = "force_resume")]
    pub force_resume: bool,
    /// Accept a loaded state whose log density is off by this much
    #[arg(long, value_name = "X")]
    pub threshold: Option<f64>,
    /// Save a state file at this state
    #[arg(long = "save_at", value_name = "N")]
    pub save_at: Option<u64>,
    /// Save a state file at every multiple of this
    #[arg(long = "save_every", value_name = "N")]
    pub save_every: Option<NonZeroU64>,
    /// Save each state to this one file
    #[arg(long = "save_state", visible_alias = "statefile", value_name = "FILE", conflicts_with = "save_stem")]
    pub save_state: Option<PathBuf>,
    /// Save state N to the file STEM_N [default: beast_state]
    #[arg(long = "save_stem", value_name = "STEM")]
    pub save_stem: Option<PathBuf>,
    #[command(flatten)]
    pub session: session::Options,
}

impl RunOptions {
    pub fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or_default()
    }

    /// What sets one chain's files apart from the others'.
    pub fn label(&self, chain: usize) -> String {
        if self.chains > 1 { format!("{}.", chains::name(chain)) } else { String::new() }
    }

    /// Whether a flag says how far the chains are to go.
    pub fn sets_goal(&self) -> bool {
        self.chain_length.is_some() || self.until_ess.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Operators {
    /// Ferine's own, over the state space that the file's operators define
    Auto,
    /// Exactly the file's operators, with their weights
    AsWritten,
}

fn parse_dialect(text: &str) -> Result<Dialect, &'static str> {
    match text {
        "1.8" => Ok(Dialect::V1_8),
        "1.10" => Ok(Dialect::V1_10),
        _ => Err("it can be 1.8, or 1.10, which covers BEAST X"),
    }
}

/// A comma that no name follows belongs to a value, such as a plate's range.
fn parse_definitions(text: &str) -> Result<Vec<(String, String)>, &'static str> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for part in text.split(',') {
        match (part.split_once('='), pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name.trim().into(), value.into())),
            (None, Some((_, value))) => value.extend([",", part]),
            (None, None) => return Err("it must be NAME=VALUE"),
        }
    }
    Ok(pairs)
}

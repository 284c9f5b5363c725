//! `ferine compare`: tests one run against another, or against a stored summary.

mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{tell, values};
use crate::data::lines::FileError;
use crate::summary::Summary;
use crate::summary::compare::{Comparison, Outcome};
use report::Report;

/// Test whether two runs sampled the same posterior
#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 if the runs agree, 1 if they differ, 2 on an error.")]
pub struct Args {
    /// A run's .log file, or a stored summary (.json)
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The run or summary to compare it with
    #[arg(value_name = "B", required_unless_present = "save")]
    second: Option<PathBuf>,
    /// Store the summary of A as JSON, to compare later runs with
    #[arg(long, value_name = "FILE.json", value_parser = summary_path)]
    save: Option<PathBuf>,
    /// The share of each run's samples to discard
    #[arg(long, visible_alias = "burn-in", value_name = "SHARE", default_value_t = 0.1, value_parser = values::share)]
    burnin: f64,
    /// The trees of each .log in turn [default: NAME.trees beside NAME.log]
    #[arg(long, value_name = "FILE")]
    trees: Vec<PathBuf>,
    /// Compare the columns only
    #[arg(long, conflicts_with = "trees")]
    no_trees: bool,
    /// Leave out this column (repeatable)
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Leave out the columns that only one run has
    #[arg(long)]
    shared_columns: bool,
    /// Also fail if a column's effective sample size is below this
    #[arg(long, value_name = "ESS", default_value_t = 0)]
    min_ess: u32,
    /// The accepted chance of calling two correct runs different
    #[arg(long, value_name = "CHANCE", default_value_t = 0.001, value_parser = values::chance)]
    false_alarm: f64,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("--trees must be given once for each .log file: {logs} expected, {given} given")]
    TreeCount { logs: usize, given: usize },
    #[error("found no trees for {}, but the other run has them: name them with --trees, or pass --no-trees", .0.display())]
    OneSidedTrees(PathBuf),
    #[error("--ignore {0}: there is no such column")]
    UnknownColumn(String),
    #[error("the runs have no numeric column and no trees in common")]
    NothingInCommon,
    #[error("cannot write the report: {0}")]
    Output(std::io::Error),
}

/// Runs the command. The status is 0 if the runs agree, 1 if they differ, and 2 on an error.
pub fn run(args: &Args) -> ExitCode {
    match compare(args) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            tell(format_args!("error: {error}\n"));
            ExitCode::from(2)
        }
    }
}

/// Does what the arguments ask, and tells whether the runs pass.
fn compare(args: &Args) -> Result<bool, Error> {
    let paths: Vec<&Path> =
        [Some(&args.first), args.second.as_ref()].into_iter().flatten().map(|path| &**path).collect();
    let mut runs = summarise(args, &paths)?;
    for name in &args.ignore {
        if !runs.iter().flat_map(|run| &run.columns).any(|column| column.name == *name) {
            return Err(Error::UnknownColumn(name.clone()));
        }
    }
    runs.iter_mut().for_each(|run| run.columns.retain(|column| !args.ignore.contains(&column.name)));
    if let Some(path) = &args.save {
        runs[0].save(path)?;
        let trees = runs[0].topology.as_ref().map_or(0, |topology| topology.trees);
        print(format_args!("Stored the summary of {} rows and {trees} trees in {}\n", runs[0].rows, path.display()))?;
    }
    let [a, b] = &runs[..] else {
        return Ok(true);
    };
    if a.topology.is_some() != b.topology.is_some() {
        return Err(Error::OneSidedTrees(paths[usize::from(a.topology.is_some())].to_owned()));
    }
    let mut comparison = Comparison::new([a, b], args.false_alarm);
    if args.shared_columns {
        comparison.columns.retain(|column| !matches!(column.outcome, Outcome::Missing(_)));
    }
    if comparison.topology.is_none() && comparison.columns.iter().all(|column| column.outcome == Outcome::NotComparable)
    {
        return Err(Error::NothingInCommon);
    }
    let min_ess = f64::from(args.min_ess);
    let report = Report { paths: [paths[0], paths[1]], runs: [a, b], comparison: &comparison, min_ess };
    print(&report)?;
    Ok(report.passes())
}

fn summarise(args: &Args, paths: &[&Path]) -> Result<Vec<Summary>, Error> {
    let logs = paths.iter().filter(|path| !is_summary(path)).count();
    if !args.trees.is_empty() && args.trees.len() != logs {
        return Err(Error::TreeCount { logs, given: args.trees.len() });
    }
    let mut named_trees = args.trees.iter().cloned();
    let mut runs = Vec::new();
    for path in paths {
        runs.push(if is_summary(path) {
            let mut summary = Summary::load(path)?;
            summary.topology.take_if(|_| args.no_trees);
            summary
        } else {
            let trees = named_trees.next().or_else(|| trees_beside(path)).filter(|_| !args.no_trees);
            Summary::of_run(path, trees.as_deref(), args.burnin)?
        });
    }
    Ok(runs)
}

/// The tree file that BEAUti would have named for this log, if it exists.
fn trees_beside(log: &Path) -> Option<PathBuf> {
    let name = log.file_name()?.to_str()?;
    let (stem, suffix) = name.rsplit_once(".log").unwrap_or((name, ""));
    ["trees", "(time).trees"]
        .iter()
        .map(|kind| log.with_file_name(format!("{stem}.{kind}{suffix}")))
        .find(|path| path.exists())
}

fn print(text: impl std::fmt::Display) -> Result<(), Error> {
    super::print(|out| write!(out, "{text}")).map_err(Error::Output)
}

fn is_summary(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The suffix is how a summary is recognised later, and keeps a slip from overwriting a run.
fn summary_path(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| is_summary(path)).ok_or("a stored summary's name must end in .json")
}

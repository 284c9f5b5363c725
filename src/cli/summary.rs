//! `ferine summary`: the statistics of each column of one or more logs, with LogAnalyser's flags.

mod data;
mod table;

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::{Failure, output, tell};
use crate::data::lines::FileError;

use crate::summary::BurnIn;
use crate::summary::convergence::{self, Chain, Chains, CladeDiagnosis, Statistics};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "LogAnalyser's flags also work with one dash: `ferine summary -burnin 10000 -short -hpd a.log`."
)]
pub struct Args {
    /// The logs of one or more chains of the same analysis
    #[arg(value_name = "FILE.log", required = true)]
    logs: Vec<PathBuf>,
    /// The states to leave out of each log, or a share of it such as 0.1 or 10%
    #[arg(long, visible_alias = "burn-in", value_name = "STATES", default_value = "10%")]
    burnin: BurnIn,
    /// Also judge the clades in this file of trees (once for each chain)
    #[arg(long, value_name = "FILE", conflicts_with = "short")]
    trees: Vec<PathBuf>,
    /// The layout [default: that of the output's suffix, or else table]
    #[arg(long, value_enum, ignore_case = true, group = "layout")]
    format: Option<Format>,
    /// The same as --format tsv
    #[arg(long, group = "layout")]
    tsv: bool,
    /// The same as --format json
    #[arg(long, group = "layout")]
    json: bool,
    /// Write one row of means for each log, as LogAnalyser does
    #[arg(long, group = "layout")]
    short: bool,
    /// Add the 95% HPD intervals to --short
    #[arg(long)]
    hpd: bool,
    /// Add the effective sample sizes to --short
    #[arg(long)]
    ess: bool,
    /// Add the standard errors of the means to --short
    #[arg(long = "stderr", alias = "stdErr")]
    standard_error: bool,
    #[arg(long, hide = true)]
    marginal: Option<String>,
    /// Write to this file, not to the screen
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Format {
    Table,
    Tsv,
    Json,
}

/// Everything that the command reports. This is the layout of the JSON.
#[derive(Serialize)]
struct Findings {
    logs: Vec<Part>,
    /// All logs together, if there are several.
    combined: Option<Part>,
    clades: Option<CladeDiagnosis>,
}

/// The statistics of one log, or of all together.
#[derive(Serialize)]
struct Part {
    file: String,
    samples: usize,
    discarded: usize,
    /// The first and last state that is kept, for one log.
    states: Option<[u64; 2]>,
    columns: Vec<Column>,
}

#[derive(Serialize)]
struct Column {
    label: String,
    #[serde(flatten)]
    statistics: Statistics,
    cautious_ess: Option<f64>,
    r_hat: Option<f64>,
    is_constant: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if args.marginal.is_some() {
        let cause = "LogAnalyser's -marginal is not supported; <aicmAnalysis> in an XML file gives the same estimate";
        return Err(Failure::Message(cause.into()));
    }
    let (logs, output) = match (&args.logs[..], &args.output) {
        // LogAnalyser takes a second name as its output. A mistyped log must not pass for one.
        ([_, second], None) if !second.exists() && !second.to_string_lossy().to_lowercase().contains(".log") => {
            (&args.logs[..1], Some(second))
        }
        (logs, output) => (logs, output.as_ref()),
    };
    let inputs = [logs, &args.trees].concat();
    let destination = output.map(|path| output::destination(path, args.overwrite, &inputs)).transpose()?;
    let findings = Findings::of(logs, args)?;
    let by_suffix = output.and_then(|path| Format::from_str(path.extension()?.to_str()?, true).ok());
    let by_flag = args.format.or(args.tsv.then_some(Format::Tsv)).or(args.json.then_some(Format::Json));
    let write = |out: &mut dyn Write| match by_flag.or(by_suffix).unwrap_or(Format::Table) {
        _ if args.short => data::write_short(out, &findings, args),
        Format::Table => write!(out, "{findings}"),
        Format::Tsv => data::write_tsv(out, &findings),
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&findings)?),
    };
    match destination {
        Some(destination) => {
            destination.write(|out| write(out))?;
            tell(format_args!("Wrote {}\n", destination.path.display()));
            Ok(())
        }
        None => Ok(super::print(write)?),
    }
}

impl Findings {
    fn of(logs: &[PathBuf], args: &Args) -> Result<Self, Failure> {
        let clades = match args.burnin {
            _ if args.trees.is_empty() => None,
            BurnIn::States(0) => Some(convergence::clades(&args.trees, 0.0)),
            BurnIn::Share(share) => Some(convergence::clades(&args.trees, share)),
            BurnIn::States(_) => return Err(Failure::Message("with --trees, give -burnin as a share: 10%".into())),
        };
        let clades = clades.transpose()?;
        let all = Chains::read_counting_text(logs, args.burnin)?;
        let mut parts = Vec::new();
        for (index, (path, chain)) in logs.iter().zip(&all.chains).enumerate() {
            let states = kept_states(chain).map_err(|cause| FileError::new(path, cause))?;
            parts.push(Part { states: Some(states), ..Part::of(path.display().to_string(), &all, index..index + 1) });
        }
        let combined = (logs.len() > 1 && !args.short).then(|| Part::of("combined".into(), &all, 0..logs.len()));
        Ok(Self { logs: parts, combined, clades })
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.logs.iter().chain(&self.combined)
    }
}

fn kept_states(chain: &Chain) -> Result<[u64; 2], String> {
    let last = *chain.states.last().ok_or("this log has no whole row")?;
    let first =
        chain.states.get(chain.discarded).ok_or_else(|| format!("no row follows the burn-in: the last is {last}"))?;
    Ok([*first, last])
}

impl Part {
    fn of(file: String, all: &Chains, chosen: Range<usize>) -> Self {
        let chains = &all.chains[chosen];
        let column = |(index, label): (usize, &String)| {
            let kept: Vec<&[f64]> = chains.iter().map(|chain| chain.kept(index)).collect();
            let convergence::ColumnDiagnosis { label, ess, r_hat, is_constant } = convergence::diagnose(label, &kept);
            Column { label, statistics: Statistics::of(&kept.concat()), cautious_ess: ess, r_hat, is_constant }
        };
        let discarded = chains.iter().map(|chain| chain.discarded).sum();
        let samples = chains.iter().map(|chain| chain.states.len()).sum::<usize>() - discarded;
        let columns = all.labels.par_iter().enumerate().map(column).collect();
        Self { file, samples, discarded, states: None, columns }
    }
}

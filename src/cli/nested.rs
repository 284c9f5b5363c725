//! Nested sampling in the place of a file's chain.

use std::{
    io::{self, Write},
    time::Instant,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rand::SeedableRng;

use super::{
    Failure,
    chains::Started,
    goal::Goal,
    options::RunOptions,
    pieces, refusal,
    session::{self, Session},
    tell,
};
use crate::{
    evidence::{
        Piecewise,
        nested::{Outcome, RUNS, Sampler, Settings},
    },
    run::{Destination, NestedOutput},
    sampler::Rng,
};

/// Above this correlation between new points and their starts, the stated deviation is too small.
const POOR_MIXING: f64 = 0.6;

/// A file often asks for one live point, and expects several runs to be pooled. Each of Ferine's gets at least eight.
const FEWEST_FROM_FILE: u64 = 32;

const MAX_LIVE_POINTS: u32 = 20_000;

#[derive(Debug, clap::Args)]
#[group(id = "nested")]
pub struct Options {
    /// Estimate the marginal likelihood by nested sampling, instead of running the chain
    #[arg(long, conflicts_with_all = ["chain_length", "save_at", "save_every", "save_state", "save_stem", "units"])]
    pub nested_sampling: bool,
    /// The live points of nested sampling; four times as many halve its error [default: 100]
    #[arg(long, value_name = "N", requires = "nested_sampling", value_parser = clap::value_parser!(u32).range(16..=i64::from(MAX_LIVE_POINTS)))]
    pub live_points: Option<u32>,
    /// The cycles of moves behind each new live point [default: as many as it needs]
    #[arg(long, value_name = "N", requires = "nested_sampling", value_parser = clap::value_parser!(u32).range(1..))]
    pub cycles: Option<u32>,
}

impl Options {
    /// Follows a file that asks for nested sampling.
    pub fn take_from_file(&mut self, live_points: u64, wants_chain: bool) {
        if wants_chain {
            return tell("note: with a length or an ESS to reach, a chain runs in the place of nested sampling\n");
        }
        self.nested_sampling = true;
        self.live_points.get_or_insert(live_points.clamp(FEWEST_FROM_FILE, MAX_LIVE_POINTS.into()) as u32);
    }
}

/// Runs from the analysis's valid start, whose priors have been checked. A resumed job draws its first points again.
pub fn run(start: Started, options: &RunOptions, session: &mut Session<Goal>) -> Result<(), Failure> {
    let Started { analysis, mut rng, comments, .. } = start;
    let settings = Settings {
        live_points: options.nested.live_points.map_or(Settings::default().live_points, |count| count as usize),
        cycles: options.nested.cycles,
        allow_improper: options.allow_improper,
    };
    let chain = analysis.clone().take_chain(Rng::from_rng(&mut rng));
    let path = format!("{}ferine.ns.json", options.prefix()).into();
    session.check_displacing(analysis.log_files().next().map(|log| &*log.path), analysis.log_files())?;
    let overwrite = options.overwrite || session.is_resumed;
    let output = NestedOutput::check(analysis, Destination { path, overwrite })?;

    let style = ProgressStyle::with_template("{elapsed}  {pos} points  {msg}").expect("the template is valid");
    let (bar, started) =
        (ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear), Instant::now());
    let progress = |floor: f64, peak: f64| {
        bar.inc(1);
        bar.set_message(format!("log likelihood {:.1} of about {peak:.1}", floor.max(-1e15)));
    };

    let mut sampler = Sampler::new(chain, settings, rng, &progress).map_err(refusal)?;
    // On resuming, the logs are the job's own.
    session.manifest.goal.has_tasks = true;
    session.begin()?;
    output.reserve()?;
    session::run_all(&session.store, sampler.runs.iter_mut().enumerate(), |(index, run)| {
        let name = format!("run{}", index + 1);
        let store = session.store.part(&name);
        pieces::complete(run, name, &store)?;
        Ok(store.save(pieces::PROGRESS, &run.progress())?)
    })?;
    let outcome = sampler.outcome().map_err(refusal)?;
    drop(bar);
    // Each of the two is worth having if the other fails.
    let (shown, results) = (show(&outcome), output.results().display().to_string());
    output.write(&outcome, &comments)?;
    session.finish()?;
    tell(format_args!(
        "Wrote {results} and the logs after {:.2} seconds, with seed {}.\n",
        started.elapsed().as_secs_f64(),
        session.manifest.seed
    ));
    Ok(shown?)
}

fn show(outcome: &Outcome) -> io::Result<()> {
    let Outcome { log_evidence, information, live_points, replacements, correlation, ess, confinement, .. } = outcome;
    for (name, range) in confinement.names.iter().zip(&confinement.ranges) {
        let (lower, upper) = (range.lower, range.upper);
        tell(format_args!(
            "note: `{name}` is very wide; it was sampled from {lower:.3e} to {upper:.3e}, which the result allows for\n"
        ));
    }
    confinement.warnings().for_each(|warning| tell(format_args!("warning: {warning}\n")));
    if outcome.runs_disagree {
        tell(
            "warning: the runs disagree, so the error was widened, and may still be too small; use more --live-points\n",
        );
    }
    if *correlation > POOR_MIXING {
        tell(format_args!(
            "warning: new points keep a correlation of {correlation:.2} with their starts; use more --cycles\n"
        ));
    }
    let runs: Vec<_> = outcome.runs.iter().map(|run| format!("{:.2}", run.value)).collect();
    let cycles = outcome.cycles as f64 / (*replacements).max(1) as f64;
    let mut out = io::stdout().lock();
    // Data that is all missing would print a negative zero.
    let value = if log_evidence.value.abs() < 5e-5 { 0.0 } else { log_evidence.value };
    writeln!(out, "log marginal likelihood (using nested sampling) = {value:.4}")?;
    writeln!(out, "standard deviation = {:.4}", log_evidence.error)?;
    writeln!(out, "information H = {information:.2}")?;
    writeln!(out, "{live_points} live points in {RUNS} runs, which gave {}", runs.join(", "))?;
    writeln!(out, "{replacements} new points of {cycles:.1} cycles each")?;
    writeln!(out, "{} posterior samples, with an ESS of {ess:.0}", outcome.samples.len())
}

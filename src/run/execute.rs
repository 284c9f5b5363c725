//! Running a chain from a valid start to its last state, with all its output.

use std::{
    io,
    num::NonZeroU64,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    Analysis, Checkpoints, Destination, Error, Names,
    logs::{Logs, Writer, is_due, next_due},
    operator_report::operator_report,
    output::check_destinations,
    state,
    trees::TreeWriter,
};
use crate::sampler::{Chain, Rng};

const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// A file is flushed early once this many bytes wait.
const FLUSH_SIZE: usize = 1 << 20;

/// The chain pauses at each multiple of this, to report progress. A count, unlike the clock, is the same in every run.
const PAUSE_EVERY: NonZeroU64 = NonZeroU64::new(1000).unwrap();

/// Where a run shows what it is doing.
pub trait Console {
    /// Shows whole lines of the screen log.
    fn print(&mut self, lines: &str) -> io::Result<()>;

    /// Shows a doubt about a result.
    fn warn(&mut self, message: &str);

    /// Learns that a further stage of this many states begins.
    fn begin(&mut self, states: u64);

    /// Learns that `states` states have been run.
    fn progress(&mut self, states: u64);
}

/// A chain that is ready to run, with its files open.
#[derive(Debug)]
pub struct Run {
    chain: Chain,
    first_state: u64,
    last_state: u64,
    logs: Logs,
    operator_report: Option<PathBuf>,
    checkpoints: Vec<Checkpoints>,
    names: Names,
}

impl Run {
    /// Opens every output, or none. The analysis holds a valid state, whose number is `first_state`.
    ///
    /// `comments` head each trace.
    pub fn open(analysis: Analysis, rng: Rng, first_state: u64, comments: &[String]) -> Result<Self, Error> {
        let last_state = first_state.saturating_add(analysis.chain_length);
        let mut replaced: Vec<_> = analysis.checkpoints.iter().map(|request| request.file.path(last_state)).collect();
        replaced.dedup();
        replaced.extend(analysis.operator_report.clone());
        let replaced: Vec<_> = replaced.into_iter().map(|path| Destination { path, overwrite: true }).collect();
        check_destinations(analysis.log_files().chain(&replaced))?;

        let start = analysis.start();
        let Analysis { model, operators, operator_report, checkpoints, names, .. } = analysis;
        let mut logs = Logs::default();
        let trees = analysis.tree_logs.into_iter().map(|log| Writer::Trees(TreeWriter::new(log, &model)));
        for writer in analysis.traces.into_iter().map(Writer::Trace).chain(trees) {
            logs.open(writer, &model, comments)?;
        }
        let mut chain = Chain::new(model, operators, rng);
        if !analysis.as_written {
            chain = chain.with_own_moves(start);
        }
        Ok(Self { chain, first_state, last_state, logs, operator_report, checkpoints, names })
    }

    /// Runs the chain to its end, and returns it.
    pub fn execute(mut self, console: &mut dyn Console) -> Result<Chain, Error> {
        let started = Instant::now();
        let (mut state, mut next_flush) = (self.first_state, started);
        loop {
            let now = Instant::now();
            self.log(state, now - started);
            let saves = self.saves_at(state);
            // The logs reach the disk first, so that they always cover a saved state.
            if now >= next_flush || !saves.is_empty() || self.logs.backlog() > FLUSH_SIZE {
                self.logs.flush(console)?;
                next_flush = now + FLUSH_INTERVAL;
            }
            for path in saves {
                state::save(&path, &self.chain, &self.names, state)?;
            }
            console.progress(state - self.first_state);
            if state == self.last_state {
                return self.finish(console);
            }
            let next = self.next_pause(state);
            self.chain.advance(next - state);
            state = next;
        }
    }

    fn next_pause(&self, state: u64) -> u64 {
        let intervals =
            self.logs.writers.iter().map(Writer::every).chain(self.checkpoints.iter().map(|request| request.every));
        let multiples = intervals.flatten().chain([PAUSE_EVERY]).map(|every| next_due(every, state));
        let single = self.checkpoints.iter().filter_map(|request| request.at).filter(|&at| at > state);
        multiples.chain(single).fold(self.last_state, u64::min)
    }

    fn saves_at(&self, state: u64) -> Vec<PathBuf> {
        let due = |request: &&Checkpoints| {
            request.at == Some(state) || (state > self.first_state && is_due(request.every, state))
        };
        self.checkpoints.iter().filter(due).map(|request| request.file.path(state)).collect()
    }

    fn log(&mut self, state: u64, elapsed: Duration) {
        let done = state - self.first_state;
        let speed = || match done {
            0 => "\t-".to_owned(),
            _ => format!("\t{:.2} seconds/million states", elapsed.as_secs_f64() * 1e6 / done as f64),
        };
        for index in 0..self.logs.writers.len() {
            let (writer, out) = self.logs.log(index);
            writer.push(out, state, self.chain.model(), speed);
        }
    }

    fn finish(mut self, console: &mut dyn Console) -> Result<Chain, Error> {
        self.logs.close();
        let report = operator_report(&self.chain.reports());
        self.logs.screen += &report;
        self.logs.flush(console)?;
        if let Some(path) = &self.operator_report {
            std::fs::write(path, report).map_err(|source| Error::writing(path, source))?;
        }
        Ok(self.chain)
    }
}

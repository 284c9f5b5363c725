//! Running a chain from a valid start or a checkpoint, with all its output.

use std::{
    io,
    num::NonZeroU64,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    Analysis, Checkpoints, Error, Names, Store,
    logs::{Logs, Writer, is_due, next_due},
    operator_report::operator_report,
    progress::Progress,
    state,
};
use crate::sampler::{Chain, Packed, Rng, Space};

const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// A file is flushed early once this many bytes wait.
const FLUSH_SIZE: usize = 1 << 20;

/// A chain pauses at each multiple of this, to report progress. A count, unlike the clock, is the same in every run.
pub(super) const PAUSE_EVERY: NonZeroU64 = NonZeroU64::new(1000).unwrap();

/// In fewer states than this, a parameter may stand still by chance.
const TIME_TO_MOVE: u64 = 5000;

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

/// A chain with its files open.
pub struct Run {
    chain: Chain,
    state: u64,
    /// The first pause, which is after the warm-up, and the state there.
    early: Option<(u64, Packed)>,
    logs: Logs,
    store: Store,
    operator_report: Option<PathBuf>,
    checkpoints: Vec<Checkpoints>,
    names: Names,
}

impl Run {
    /// Continues from the store, and trims the logs to that point. If it holds nothing, the logs are replaced, and the
    /// chain starts from the analysis's valid state, whose number is `state`. `comments` head each trace.
    pub fn open(
        analysis: &mut Analysis,
        rng: Rng,
        state: u64,
        comments: &[String],
        store: Store,
    ) -> Result<Self, Error> {
        let (mut chain, mut logs) = (analysis.take_chain(rng), Logs::default());
        let writers = Writer::all(&analysis.traces, &analysis.tree_logs, chain.model());
        let saved = Progress::resume(&store, &mut chain, &writers)?;
        for (index, writer) in writers.into_iter().enumerate() {
            logs.open(writer, chain.model(), comments, saved.as_ref().and_then(|saved| *saved.logs.get(index)?))?;
        }
        let is_new = saved.is_none();
        let (state, early) = saved.map_or((state, None), |saved| (saved.state, saved.early));
        let (operator_report, checkpoints, names) =
            (analysis.operator_report.clone(), analysis.checkpoints.clone(), analysis.names.clone());
        let mut run = Self { chain, state, early, logs, store, operator_report, checkpoints, names };
        if is_new {
            run.chain.advance(analysis.unlogged);
            run.log("-");
            run.save()?;
            run.save_states(true)?;
        }
        Ok(run)
    }

    /// The number of the present state.
    pub fn state(&self) -> u64 {
        self.state
    }

    /// Runs the chain up to a state, and leaves a checkpoint there.
    pub fn advance_to(&mut self, last_state: u64, console: &mut dyn Console) -> Result<(), Error> {
        let (started, first_state, store) = (Instant::now(), self.state, self.store.clone());
        let (mut saved, mut flushed) = (started, started);
        console.begin(last_state.saturating_sub(first_state));
        self.logs.flush(console)?;
        while self.state < last_state {
            store.tick(&mut saved, || self.save().and_then(|()| self.logs.flush(console)))?;
            let next = self.next_pause().min(last_state);
            self.chain.advance(next - self.state);
            self.state = next;
            if self.early.is_none() {
                self.early = Some((next, self.space().pack(self.chain.model().state())));
            }
            let pace = started.elapsed().as_secs_f64() * 1e6 / (next - first_state) as f64;
            self.log(format_args!("{pace:.2} seconds/million states"));
            if flushed.elapsed() >= FLUSH_INTERVAL || self.logs.backlog() > FLUSH_SIZE {
                self.logs.flush(console)?;
                flushed = Instant::now();
            }
            self.save_states(false)?;
            console.progress(next - first_state);
        }
        if last_state > first_state {
            self.save()?;
        }
        self.logs.flush(console)
    }

    fn space(&self) -> Space {
        Space::new(self.chain.model().state(), self.chain.operators())
    }

    fn save(&mut self) -> Result<(), Error> {
        // The logs reach the disk first, so that they always cover a checkpoint.
        let logs = self.logs.secure()?;
        Progress { state: self.state, chain: self.chain.snapshot(), early: self.early.clone(), logs }.save(&self.store)
    }

    fn next_pause(&self) -> u64 {
        let rows = self.logs.writers.iter().filter_map(|writer| writer.due_from(self.state + 1));
        let multiples =
            self.checkpoints.iter().filter_map(|request| request.every).map(|every| next_due(every, self.state));
        let single = self.checkpoints.iter().filter_map(|request| request.at).filter(|&at| at > self.state);
        rows.chain(multiples).chain(single).fold(next_due(PAUSE_EVERY, self.state), u64::min)
    }

    /// Writes the state files that are due.
    fn save_states(&mut self, is_start: bool) -> Result<(), Error> {
        for request in &self.checkpoints {
            if request.at == Some(self.state) || (!is_start && is_due(request.every, self.state)) {
                self.logs.write_files()?;
                state::save(&request.file.path(self.state), &self.chain, &self.names, self.state)?;
            }
        }
        Ok(())
    }

    /// A row on the screen ends with the pace.
    fn log(&mut self, pace: impl std::fmt::Display) {
        let remark = || format!("\t{pace}");
        for index in 0..self.logs.writers.len() {
            let (writer, out) = self.logs.log(index);
            writer.push(out, self.state, self.chain.model(), remark);
        }
    }

    /// The parameters with a free number that is still as it was at the first pause.
    pub fn unmoved(&self) -> Vec<String> {
        let (space, now) = (self.space(), self.chain.model().state());
        let mut then = now.clone();
        let early = self.early.as_ref().filter(|(state, _)| self.state - state >= TIME_TO_MOVE);
        if early.is_none_or(|(_, early)| space.unpack(early, &mut then).is_err()) {
            return Vec::new();
        }
        let is_stuck = |&slot: &_| space.moves_slot(slot) && then[slot] == now[slot];
        self.names.parameters.iter().filter(|(_, slots)| slots.iter().any(is_stuck)).map(|(id, _)| id.clone()).collect()
    }

    /// Writes the table of moves, and returns the chain.
    pub fn finish(mut self, console: &mut dyn Console) -> Result<Chain, Error> {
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

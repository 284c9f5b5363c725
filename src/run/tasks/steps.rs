//! Sampling a path. One chain descends through the powers, while copies of it sample the steps in parallel.

use std::{num::NonZeroU64, ops::Range};

use super::summary::Annotation;
use crate::{
    evidence::{parallel, path::Path},
    run::{
        Console, Error, Quantity, Trace, TreeLog,
        logs::{Logs, Writer, next_due},
        number::exact,
        operator_report::operator_report,
        output::check_destinations,
        trees::TreeWriter,
    },
    sampler::{Chain, Operator, Rng, Start},
};

/// A chain needs about this many states for each node to follow a change of power.
const SETTLING_STATES: u64 = 25;

/// A request to sample a path.
#[derive(Clone, Debug)]
pub struct Steps {
    /// The path.
    pub path: Path,
    /// The power at each step, in the order of running.
    pub powers: Vec<f64>,
    /// The states that each step samples.
    pub length: u64,
    /// The states before them, which are not logged. The first logged state has this number.
    pub burnin: u64,
    /// The states that the posterior's chain runs on first.
    pub prerun: u64,
    /// The operators, if they are not the chain's.
    pub operators: Option<Vec<Operator>>,
    /// Whether to print the table of moves after each step.
    pub reports_operators: bool,
    /// The trace logs.
    pub traces: Vec<Trace>,
    /// The tree logs.
    pub tree_logs: Vec<TreeLog>,
}

impl Steps {
    /// The numbers of a step's states. As in BEAST, they run on from step to step.
    pub(super) fn states(&self, step: usize) -> Range<u64> {
        let first = |step: usize| self.burnin.saturating_add(self.length.saturating_mul(step as u64));
        first(step)..first(step + 1)
    }

    /// Runs from a chain at the posterior.
    pub(super) fn run(
        &self,
        mut chain: Chain,
        as_written: bool,
        rng: &mut Rng,
        comments: &[String],
        console: &mut dyn Console,
    ) -> Result<(), Error> {
        console.begin(self.length.saturating_mul(self.powers.len() as u64));
        chain.advance(self.prerun);
        if let Some(operators) = &self.operators {
            let plain = Chain::new(chain.model().clone(), operators.clone(), chain.rng().clone());
            chain = if as_written { plain } else { plain.with_own_moves(Start::Loaded) };
        }
        self.path.enter(&mut chain).map_err(|term| Error::OutsidePath(chain.model().name(term).to_owned()))?;
        let mut logs = self.open(&mut chain, rng, comments)?;
        logs.flush(console)?;
        // The descent does not gain from the sampling, so it needs states of its own even if the file asks for none.
        let settling = SETTLING_STATES * chain.model().state().node_count() as u64;
        let descent = self.burnin.max(settling.clamp(self.length / 10, self.length / 2)).max(1);
        let starts = self.powers.iter().map(|&power| self.path.descend(&mut chain, power, descent)).enumerate();
        let writers = logs.writers.clone();
        let work = |(step, chain)| (step, self.sample(step, chain, writers.clone()));
        parallel::for_each(starts, work, |(step, (records, moves))| {
            logs.screen += &self.heading(step);
            records.iter().enumerate().for_each(|(index, text)| logs.log(index).1.push_str(text));
            logs.screen += &moves;
            console.progress(self.states(step).end - self.burnin);
            logs.flush(console)
        })?;
        logs.close();
        logs.flush(console)
    }

    /// Readies the chain, and opens the logs with the correction that an analysis of them will need.
    fn open(&self, chain: &mut Chain, rng: &mut Rng, comments: &[String]) -> Result<Logs, Error> {
        let correction = self.path.prepare(chain, rng);
        let traces = self.traces.iter().map(|trace| &trace.destination);
        check_destinations(traces.chain(self.tree_logs.iter().map(|log| &log.destination)).flatten())?;
        let (model, mut logs) = (chain.model(), Logs::default());
        for trace in &self.traces {
            let own = trace
                .columns
                .iter()
                .filter(|columns| matches!(&columns.quantity, Quantity::Path(path) if *path == self.path));
            let annotations = own.map(|columns| Annotation::new(&columns.labels, correction.clone()).to_comment());
            let comments: Vec<_> = comments.iter().cloned().chain(annotations).collect();
            logs.open(Writer::Trace(trace.clone()), model, &comments)?;
        }
        for log in &self.tree_logs {
            logs.open(Writer::Trees(TreeWriter::new(log.clone(), model)), model, comments)?;
        }
        Ok(logs)
    }

    /// Samples one step, and returns each log's records, and the table of moves if that is wanted.
    fn sample(&self, step: usize, mut chain: Chain, mut writers: Vec<Writer>) -> (Vec<String>, String) {
        let Range { start: mut state, end } = self.states(step);
        let intervals: Vec<NonZeroU64> = writers.iter().filter_map(Writer::every).collect();
        let mut records = vec![String::new(); writers.len()];
        while state < end {
            for (writer, out) in writers.iter_mut().zip(&mut records) {
                writer.push(out, state, chain.model(), String::new);
            }
            let next = intervals.iter().map(|&every| next_due(every, state)).fold(end, u64::min);
            if next < end {
                chain.advance(next - state);
            }
            state = next;
        }
        (records, if self.reports_operators { operator_report(&chain.reports()) } else { String::new() })
    }

    fn heading(&self, step: usize) -> String {
        let (count, power, Self { length, burnin, .. }) = (self.powers.len(), exact(self.powers[step]), self);
        format!("Attempting theta ({}/{count}) = {power} for {length} iterations + {burnin} burnin.\n", step + 1)
    }
}

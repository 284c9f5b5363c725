//! Sampling a path. One chain descends through the powers, while copies of it sample the steps in parallel.

use std::{num::NonZeroU64, ops::Range, time::Instant};

use serde::{Deserialize, Serialize};

use super::{Job, Share, descent::Descent, summary::Annotation};
use crate::{
    evidence::{
        parallel,
        path::{Correction, Path},
    },
    run::{
        Console, Error, Quantity, Store, Trace, TreeLog,
        execute::PAUSE_EVERY,
        logs::{Logs, Writer, destinations, first_short, next_due},
        number::exact,
        operator_report::operator_report,
        output::{Mark, check_destinations},
    },
    sampler::{Chain, Operator, Rng, Snapshot},
};

/// The record of the logs' ends, once they hold every step.
const MERGED: &str = "merged";

/// One step, as far as it has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Sampled {
    /// The first state that is not logged yet.
    pub state: u64,
    /// The chain there, until the step ends.
    pub chain: Option<Snapshot>,
    /// Each log's records.
    pub records: Vec<String>,
    /// The table of moves, if that is wanted.
    pub moves: String,
}

impl Sampled {
    pub fn name(step: usize) -> String {
        format!("step{}", step + 1)
    }
}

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

    /// Runs from a chain at the posterior, or from the store.
    pub(super) fn run(&self, chain: Chain, job: &Job, rng: &mut Rng, console: &mut dyn Console) -> Result<(), Error> {
        let store = job.store;
        if let Some(marks) = store.load::<Vec<Option<Mark>>>(MERGED)? {
            let writers = Writer::all(&self.traces, &self.tree_logs, chain.model());
            if job.share != Share::All
                || first_short(&writers, &marks).map_err(|cause| store.unusable(MERGED, cause))?.is_none()
            {
                return Ok(());
            }
            store.clear()?;
        }
        if let Share::Step(step) = job.share {
            let (chain, _) = Descent::restore(self, chain, job)?.ok_or(Error::Early)?;
            return self.sample(step, &chain, store).map(drop);
        }
        let (mut chain, mut descent) = match Descent::restore(self, chain.clone(), job)? {
            Some(restored) => restored,
            None => Descent::begin(self, chain, job, rng)?,
        };
        let (template, correction) = (chain.clone(), descent.correction.clone());
        let mut starts = (0..self.powers.len()).map(|step| descent.reach(self, step, &mut chain, store).map(|()| step));
        if job.share == Share::Starts {
            return starts.try_for_each(|start| start.map(drop));
        }
        console.begin(self.length.saturating_mul(self.powers.len() as u64));
        let mut logs = self.open(&template, &correction, job.comments)?;
        logs.flush(console)?;
        let work = |step: Result<usize, Error>| step.and_then(|step| Ok((step, self.sample(step, &template, store)?)));
        parallel::for_each(starts, work, |sampled| {
            let (step, Sampled { records, moves, .. }) = sampled?;
            logs.screen += &self.heading(step);
            records.iter().enumerate().for_each(|(index, text)| logs.log(index).1.push_str(text));
            logs.screen += &moves;
            console.progress(self.states(step).end - self.burnin);
            logs.flush(console)
        })?;
        logs.close();
        logs.flush(console)?;
        store.save(MERGED, &logs.secure()?)?;
        store.names().iter().filter(|name| *name != MERGED).try_for_each(|name| store.remove(name))
    }

    /// Whether each step has its start in the store, and those that are not sampled to their end.
    pub fn missing(&self, store: &Store) -> Result<(bool, Vec<usize>), Error> {
        let (mut has_starts, mut missing) = (true, Vec::new());
        for step in (0..self.powers.len()).filter(|_| !store.has(MERGED)) {
            let sampled = store.load::<Sampled>(&Sampled::name(step))?;
            has_starts &= sampled.is_some();
            missing.extend(sampled.is_none_or(|sampled| sampled.chain.is_some()).then_some(step));
        }
        Ok((has_starts, missing))
    }

    /// Replaces the logs, which begin with the correction that an analysis of them will need.
    fn open(&self, chain: &Chain, correction: &Correction, comments: &[String]) -> Result<Logs, Error> {
        check_destinations(destinations(&self.traces, &self.tree_logs))?;
        let mut logs = Logs::default();
        for writer in Writer::all(&self.traces, &self.tree_logs, chain.model()) {
            let columns = if let Writer::Trace(trace) = &writer { &trace.columns[..] } else { &[] };
            let own = columns
                .iter()
                .filter(|columns| matches!(&columns.quantity, Quantity::Path(path) if *path == self.path));
            let annotations = own.map(|columns| Annotation::new(&columns.labels, correction.clone()).to_comment());
            let comments: Vec<_> = comments.iter().cloned().chain(annotations).collect();
            logs.open(writer, chain.model(), &comments, None)?;
        }
        Ok(logs)
    }

    /// Samples a step from where the store has it, with any chain on the path.
    fn sample(&self, step: usize, template: &Chain, store: &Store) -> Result<Sampled, Error> {
        let name = Sampled::name(step);
        let mut sampled: Sampled = store.load(&name)?.ok_or(Error::Early)?;
        let Some(snapshot) = sampled.chain.take() else { return Ok(sampled) };
        let (mut chain, writers) = (template.clone(), Writer::all(&self.traces, &self.tree_logs, template.model()));
        self.path.aim(&mut chain, self.powers[step]);
        chain.restore(&snapshot).map_err(|error| store.unusable(&name, error))?;
        let intervals: Vec<NonZeroU64> = writers.iter().filter_map(Writer::every).collect();
        let next_row = |state| intervals.iter().map(|&every| next_due(every, state)).min().unwrap_or(u64::MAX);
        let (end, mut saved) = (self.states(step).end, Instant::now());
        sampled.records.resize(writers.len(), String::new());
        while sampled.state < end {
            store.tick(&mut saved, || {
                store.save(&name, &Sampled { chain: Some(chain.snapshot()), ..sampled.clone() })
            })?;
            for (writer, out) in writers.iter().zip(&mut sampled.records) {
                writer.push(out, sampled.state, chain.model(), String::new);
            }
            if next_row(sampled.state) >= end {
                break;
            }
            let next = next_row(sampled.state).min(next_due(PAUSE_EVERY, sampled.state));
            chain.advance(next - sampled.state);
            sampled.state = next;
        }
        sampled.moves.extend(self.reports_operators.then(|| operator_report(&chain.reports())));
        store.save(&name, &sampled).map(|()| sampled)
    }

    fn heading(&self, step: usize) -> String {
        let (count, power, Self { length, burnin, .. }) = (self.powers.len(), exact(self.powers[step]), self);
        format!("Attempting theta ({}/{count}) = {power} for {length} iterations + {burnin} burnin.\n", step + 1)
    }
}

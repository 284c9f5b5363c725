//! Finding the faults of a file's tasks before its chain starts, from the logs that it will write or that exist.

use std::{ops::Range, path::Path};

use super::{Burnin, Extract, Steps, Summary, Task, Work, priors, summary::shortfall};
use crate::{
    data::trace::Reader,
    model::TermId,
    run::{
        Analysis, Destination, Quantity, Trace, is_same_file, logs::next_due, output::check_destinations,
        trace::one_cell,
    },
};

/// A message about a missing column lists at most this many that are there.
const LABELS_SHOWN: usize = 30;

/// What a finding means for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It can go ahead.
    Warning,
    /// It cannot.
    Error,
    /// A chain is too short for a task.
    TooShort,
    /// An improper density leaves the result undefined.
    Improper,
    /// A file cannot be written, or may not be.
    Output,
}

/// Something wrong with a task.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What it means.
    pub level: Level,
    /// Its place in the text.
    pub span: Range<usize>,
    /// A term whose place is more to the point.
    pub term: Option<TermId>,
    /// Its cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Finding {
    pub(super) fn at(span: &Range<usize>) -> Self {
        Self { level: Level::Error, span: span.clone(), term: None, message: String::new(), help: None }
    }

    pub(super) fn with(&self, level: Level, message: impl ToString) -> Self {
        Self { level, message: message.to_string(), ..self.clone() }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// A trace that the run will have written.
struct Planned<'a> {
    trace: &'a Trace,
    states: Range<u64>,
    steps: Option<&'a Steps>,
}

impl Planned<'_> {
    /// The rows for some states, and the states from the first of them to the last.
    fn rows(&self, states: &Range<u64>) -> (u64, u64) {
        let Some(every) = self.trace.every else { return (0, 0) };
        let first = states.start.checked_sub(1).map_or(0, |before| next_due(every, before));
        let rows = states.end.saturating_sub(first).div_ceil(every.get());
        (rows, rows.saturating_sub(1) * every.get())
    }

    fn labels(&self) -> Vec<String> {
        let labels = self.trace.columns.iter().flat_map(|columns| &columns.labels);
        labels.map(|label| one_cell(label).trim().to_owned()).collect()
    }

    /// The powers that a column will hold, if it is a path's.
    fn powers(&self, label: &str) -> Option<&[f64]> {
        let mut paths = self.trace.columns.iter().filter(|columns| matches!(columns.quantity, Quantity::Path(_)));
        Some(&self.steps.filter(|_| paths.any(|columns| columns.labels[3] == label))?.powers)
    }
}

impl Analysis {
    /// The faults of the tasks before the chain, whose logs must exist.
    pub fn check_before(&self) -> Vec<Finding> {
        self.before.iter().flat_map(|task| self.check_task(task, &[])).collect()
    }

    /// The faults of the tasks after the chain, which has a valid start with the number `first_state`.
    pub fn check_after(&self, first_state: u64) -> Vec<Finding> {
        let states = first_state..first_state.saturating_add(self.chain_length).saturating_add(1);
        let planned = self.traces.iter().map(|trace| Planned { trace, states: states.clone(), steps: None });
        let (mut planned, mut findings): (Vec<_>, _) = (planned.collect(), Vec::new());
        for task in &self.after {
            findings.extend(self.check_task(task, &planned));
            if let Work::Steps(steps) = &task.work {
                let states = steps.burnin..steps.states(steps.powers.len()).start;
                let plan = |trace| Planned { trace, states: states.clone(), steps: Some(steps) };
                planned.extend(steps.traces.iter().map(plan));
            }
        }
        findings
    }

    fn check_task(&self, task: &Task, planned: &[Planned]) -> Vec<Finding> {
        let at = Finding::at(&task.span);
        let mut findings = self.check_outputs(task, &at);
        match &task.work {
            Work::Steps(steps) => findings.extend(priors::check(self, steps, &at)),
            Work::Fit(extract, fit) => {
                if check_logs(extract, false, planned, &at, &mut findings) == Some(false)
                    && let Err(error) = fit.apply(extract, &mut self.model.clone())
                {
                    findings.push(at.with(Level::Error, error));
                }
            }
            Work::Summary(extract, summary, _) => {
                check_logs(extract, !matches!(summary, Summary::Posterior(..)), planned, &at, &mut findings);
            }
        }
        findings
    }

    fn check_outputs(&self, task: &Task, at: &Finding) -> Vec<Finding> {
        let logs = || self.all_log_files().map(|log| &log.path);
        let writers = |path: &Path| logs().chain(&self.operator_report).filter(|log| is_same_file(log, path)).count();
        let is_read = |path: &Path| {
            let reads = |task: &Task| match &task.work {
                Work::Fit(extract, _) | Work::Summary(extract, ..) => {
                    extract.files.iter().any(|file| is_same_file(file, path))
                }
                Work::Steps(_) => false,
            };
            self.before.iter().chain(&self.after).any(reads)
        };
        let results = task.result_file().map(|path| Destination { path: path.clone(), overwrite: true });
        let logs = task.log_files().into_iter().map(|log| (log, writers(&log.path) > 1));
        let all = logs.chain(results.iter().map(|file| (file, writers(&file.path) > 0 || is_read(&file.path))));
        let check = |(file, is_shared): (&Destination, bool)| match is_shared {
            true => Some(at.with(Level::Error, format!("{} is also the file of another log", file.path.display()))),
            false => check_destinations([file]).err().map(|error| at.with(Level::Output, error)),
        };
        all.filter_map(check).collect()
    }
}

/// Checks what a task reads. If that is sound, it tells whether some of it is still to be written.
fn check_logs(
    extract: &Extract,
    is_path: bool,
    planned: &[Planned],
    at: &Finding,
    findings: &mut Vec<Finding>,
) -> Option<bool> {
    let (mut is_pending, mut powers) = (false, Vec::new());
    for file in &extract.files {
        let writes = |plan: &&Planned| plan.trace.destination.as_ref().is_some_and(|own| is_same_file(&own.path, file));
        let plan = planned.iter().find(writes);
        is_pending |= plan.is_some();
        let checked = match plan {
            Some(plan) => check_planned(extract, file, plan, is_path, at),
            None => check_existing(extract, file, at),
        };
        let (span, first_column) = checked.map_err(|finding| findings.push(finding)).ok()?;
        powers.extend(first_column);
        if let Burnin::OrTenth(Some(states)) = extract.burnin
            && states != extract.burnin.states(span)
        {
            let message = format!("the burn-in leaves no rows of {}, so a tenth is used, as in BEAST", file.display());
            findings.push(at.with(Level::Warning, message));
        }
    }
    let (least, most) = powers.iter().fold((f64::INFINITY, 0.0), |(a, b), &power| (power.min(a), power.max(b)));
    if is_path && let Some(message) = shortfall(least, most) {
        // A file may ask for a part of a path on purpose. A log that stops early is more likely a killed run's.
        findings.push(at.with(if is_pending && least < most { Level::Warning } else { Level::Error }, message));
    }
    Some(is_pending)
}

fn check_labels(extract: &Extract, file: &Path, labels: &[String]) -> Result<(), Finding> {
    let known: std::collections::HashSet<_> = labels.iter().collect();
    let Some((label, span)) = extract.labels.iter().find(|(label, _)| !known.contains(label)) else { return Ok(()) };
    let more = if labels.len() > LABELS_SHOWN { " and more" } else { "" };
    let finding = Finding::at(span).with(Level::Error, format!("{} has no column `{label}`", file.display()));
    Err(finding.help(format!("it has {}{more}", labels[..labels.len().min(LABELS_SHOWN)].join(", "))))
}

/// The states that a log will span, and its powers if it is a path's.
fn check_planned(
    extract: &Extract,
    file: &Path,
    plan: &Planned,
    is_path: bool,
    at: &Finding,
) -> Result<(u64, Vec<f64>), Finding> {
    check_labels(extract, file, &plan.labels())?;
    let (rows, span) = plan.rows(&plan.states);
    let too_short = |what: String| {
        let message = format!("{} will have fewer than two rows {what}", file.display());
        Err(at.with(Level::TooShort, message).help("raise `chainLength`, or lower `logEvery` or the burn-in"))
    };
    if extract.burnin.rows_left(rows, span) < 2 {
        return too_short(format!("after a burn-in of {} states", extract.burnin.states(span)));
    }
    let (true, (label, place)) = (is_path, &extract.labels[0]) else { return Ok((span, Vec::new())) };
    let Some((powers, steps)) = plan.powers(label).zip(plan.steps) else {
        return Err(Finding::at(place).with(Level::Error, format!("`{label}` is not the theta of an estimator's path")));
    };
    if (0..powers.len()).any(|step| plan.rows(&steps.states(step)).0 < 2) {
        return too_short("for each step".into());
    }
    Ok((span, powers.to_vec()))
}

/// The states that a log spans, and the first column that is read of it.
fn check_existing(extract: &Extract, file: &Path, at: &Finding) -> Result<(u64, Vec<f64>), Finding> {
    if !file.exists() {
        return Err(
            at.with(Level::Error, format!("{} does not exist, and no log before this writes it", file.display()))
        );
    }
    check_labels(extract, file, Reader::open(file).map_err(|error| at.with(Level::Error, error))?.labels())?;
    let table = extract.read(file).map_err(|error| at.with(Level::Error, error))?;
    Ok((table.span, table.columns.into_iter().next().unwrap_or_default()))
}

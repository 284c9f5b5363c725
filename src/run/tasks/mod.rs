//! What a file asks for before and after its chain: fits to logs, paths of power posteriors, and analyses of logs.

mod check;
mod descent;
mod extract;
mod fit;
mod priors;
mod steps;
mod summary;

use std::{ops::Range, path::PathBuf};

pub use check::{Finding, Level};
pub use extract::{Burnin, Extract};
pub use fit::Fit;
pub use steps::Steps;
pub use summary::Summary;

use super::{Console, Destination, Error, Store, logs::destinations};
use crate::sampler::{Chain, Rng};

const PATHS: &str = "path";

/// One request, with its place in the file's text.
#[derive(Clone, Debug)]
pub struct Task {
    /// The bytes that messages point at.
    pub span: Range<usize>,
    /// What to do.
    pub work: Work,
}

/// The kinds of request.
#[derive(Clone, Debug)]
pub enum Work {
    /// Completes a part of the model from a log.
    Fit(Extract, Fit),
    /// Samples a path, from the chain's last state.
    Steps(Steps),
    /// Prints an estimate from logs, and appends it to a file if one is named.
    Summary(Extract, Summary, Option<PathBuf>),
}

impl Task {
    /// The logs that it writes.
    pub fn log_files(&self) -> Vec<&Destination> {
        let Work::Steps(steps) = &self.work else { return Vec::new() };
        destinations(&steps.traces, &steps.tree_logs).collect()
    }

    /// The file that it appends its result to.
    pub fn result_file(&self) -> Option<&PathBuf> {
        if let Work::Summary(_, _, file) = &self.work { file.as_ref() } else { None }
    }
}

/// Which of the work after a chain a process does. Only the first path is ever shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    /// All that is missing.
    All,
    /// Finding each step's start.
    Starts,
    /// Sampling one step.
    Step(usize),
}

/// How to carry out the tasks after a chain.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Which part of them.
    pub share: Share,
    /// Whether to run exactly the file's operators.
    pub as_written: bool,
    /// Whether an earlier process may have done some.
    pub is_resumed: bool,
    /// The head of each trace.
    pub comments: &'a [String],
    /// Where they keep their progress.
    pub store: &'a Store,
}

/// The first path among some tasks, with its part of their store.
pub fn first_path<'t>(tasks: &'t [Task], store: &Store) -> Option<(&'t Steps, Store)> {
    let steps = tasks.iter().find_map(|task| if let Work::Steps(steps) = &task.work { Some(steps) } else { None });
    Some((steps?, store.part(PATHS).part("1")))
}

/// Removes all progress of the tasks from a chain's store.
pub fn forget(store: &Store) -> Result<(), Error> {
    store.part(PATHS).clear()
}

/// Carries out the tasks that follow a chain.
pub fn carry_out(tasks: &[Task], mut chain: Chain, job: Job, console: &mut dyn Console) -> Result<(), Error> {
    let mut stores = (1..).map(|number| job.store.part(PATHS).part(&format!("{number}")));
    for task in tasks {
        let mut rng = chain.fork().rng().clone();
        match &task.work {
            Work::Fit(extract, fit) => chain.edit(|model| fit.apply(extract, model))?,
            Work::Steps(steps) => {
                let store = &stores.next().expect("numbers do not end");
                steps.run(chain.fork(), &Job { store, ..job }, &mut rng, console)?;
                if job.share != Share::All {
                    break;
                }
            }
            Work::Summary(..) if job.share == Share::All => summarise(task, job.is_resumed, &mut rng, console)?,
            Work::Summary(..) => {}
        }
    }
    Ok(())
}

/// Carries out a task if it is an analysis of logs, which needs no chain. A resumed run appends no result twice.
pub fn summarise(task: &Task, is_resumed: bool, rng: &mut Rng, console: &mut dyn Console) -> Result<(), Error> {
    let Work::Summary(extract, summary, file) = &task.work else { return Ok(()) };
    summary.report(extract, file.as_deref(), is_resumed, rng, console)
}

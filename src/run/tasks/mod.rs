//! What a file asks for before and after its chain: fits to logs, paths of power posteriors, and analyses of logs.

mod check;
mod extract;
mod fit;
mod priors;
mod steps;
mod summary;

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

pub use check::{Finding, Level};
pub use extract::{Burnin, Extract};
pub use fit::Fit;
pub use steps::Steps;
pub use summary::Summary;

use super::{Console, Destination, Error};
use crate::sampler::{Chain, Rng};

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
        let traces = steps.traces.iter().map(|trace| &trace.destination);
        traces.chain(steps.tree_logs.iter().map(|log| &log.destination)).flatten().collect()
    }

    /// The file that it appends its result to.
    pub fn result_file(&self) -> Option<&PathBuf> {
        if let Work::Summary(_, _, file) = &self.work { file.as_ref() } else { None }
    }
}

/// Whether two paths are spellings of one.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    first == second || whole(first).is_some_and(|first| Some(first) == whole(second))
}

/// Carries out the tasks that follow a chain. `comments` head each trace.
pub fn carry_out(
    tasks: &[Task],
    mut chain: Chain,
    as_written: bool,
    comments: &[String],
    console: &mut dyn Console,
) -> Result<(), Error> {
    for task in tasks {
        let mut rng = chain.fork().rng().clone();
        match &task.work {
            Work::Fit(extract, fit) => chain.edit(|model| fit.apply(extract, model))?,
            Work::Steps(steps) => steps.run(chain.fork(), as_written, &mut rng, comments, console)?,
            Work::Summary(..) => summarise(task, &mut rng, console)?,
        }
    }
    Ok(())
}

/// Carries out a task if it is an analysis of logs, which needs no chain.
pub fn summarise(task: &Task, rng: &mut Rng, console: &mut dyn Console) -> Result<(), Error> {
    let Work::Summary(extract, summary, file) = &task.work else { return Ok(()) };
    summary.report(extract, file.as_deref(), rng, console)
}

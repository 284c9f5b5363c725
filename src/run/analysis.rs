//! Everything that a file asks for, whatever its dialect.

use std::{
    ffi::OsString,
    num::NonZeroU64,
    path::{Path, PathBuf},
};

use super::{
    Destination, Trace, Trait, TreeLog, is_same_file,
    logs::destinations,
    prefixed,
    tasks::{Burnin, Summary, Task, Work},
};
use crate::{
    model::{BranchValues, Distribution, Model, Slot, TreeId},
    sampler::{
        Chain, Operator, Rng, Start,
        start::{self, StartError, StartingTree},
    },
};

/// A model, how to sample it, and what to write.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The model, with its target set.
    pub model: Model,
    /// How each tree starts.
    pub starting_trees: Vec<(TreeId, StartingTree)>,
    /// The file's operators.
    pub operators: Vec<Operator>,
    /// Whether to run exactly those, rather than Ferine's own moves over the same space.
    pub as_written: bool,
    /// Whether the state comes from a state file, and so needs no warm-up.
    pub is_loaded: bool,
    /// The states that a cycle of Ferine's own moves stands for, if the file says.
    pub cycle_length: Option<NonZeroU64>,
    /// The number of states to run.
    pub chain_length: u64,
    /// The states to run before the first that is logged.
    pub unlogged: u64,
    /// If the file asks for nested sampling in the place of a chain, its number of live points.
    pub live_points: Option<u64>,
    /// Whether it comes from a BEAST 2 file.
    pub is_beast2: bool,
    /// The files that its data came from, besides its own.
    pub inputs: Vec<PathBuf>,
    /// The trace logs.
    pub traces: Vec<Trace>,
    /// The tree logs.
    pub tree_logs: Vec<TreeLog>,
    /// Where the table of operators goes, besides the screen.
    pub operator_report: Option<PathBuf>,
    /// The requests for state files.
    pub checkpoints: Vec<Checkpoints>,
    /// The tasks before the chain. [`Self::fit_to_logs`] must precede the start.
    pub before: Vec<Task>,
    /// The tasks after it.
    pub after: Vec<Task>,
    /// Whether the file only analyses logs.
    pub lacks_chain: bool,
    /// What state files call the parts of the state.
    pub names: Names,
    /// The discrete traits.
    pub traits: Vec<Trait>,
    /// The date at height zero, if dates run forwards.
    pub last_date: Option<f64>,
    /// The data and the models, in a line each.
    pub description: Vec<String>,
}

/// The names of the parts of a state.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// The parameters that are plain numbers. A slot can be in several.
    pub parameters: Vec<(String, Vec<Slot>)>,
    /// The trees.
    pub trees: Vec<(String, TreeId)>,
    /// BEAST 2's parameters with a value for each branch, in the order of the clocks.
    pub branches: Vec<(String, BranchValues, Numbering)>,
    /// Whether BEAST 2 would number some tree's tips at random.
    pub has_random_tips: bool,
}

/// How BEAST 2 lists the values on branches.
#[derive(Clone, Copy, Debug)]
pub enum Numbering {
    /// By node, passing over the root.
    WithoutRoot,
    /// By node, with the last in the root's place.
    LastForRoot,
    /// The same, as rates of this distribution, whose quantiles Ferine holds.
    Rates(Distribution),
}

/// When and where to save states.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// At each multiple of this.
    pub every: Option<NonZeroU64>,
    /// And at this state.
    pub at: Option<u64>,
    /// The file.
    pub file: StateFile,
}

/// The name of a state file.
#[derive(Clone, Debug)]
pub enum StateFile {
    /// One file, which each state replaces.
    Fixed(PathBuf),
    /// This stem, an underscore and the state's number.
    Numbered(PathBuf),
}

impl StateFile {
    pub(super) fn path(&self, state: u64) -> PathBuf {
        match self {
            Self::Fixed(path) => path.clone(),
            Self::Numbered(stem) => OsString::from_iter([stem.as_os_str(), format!("_{state}").as_ref()]).into(),
        }
    }
}

fn scaled(states: u64, new: u64, old: u64) -> u64 {
    (u128::from(states) * u128::from(new) / u128::from(old.max(1))) as u64
}

impl Analysis {
    /// Where the first state comes from.
    pub fn start(&self) -> Start {
        if self.is_loaded {
            Start::Loaded
        } else if self.starting_trees.iter().all(|(_, recipe)| recipe.is_given()) {
            Start::Given
        } else {
            Start::Drawn
        }
    }

    /// Draws a valid first state.
    pub fn initialise(&mut self, rng: &mut Rng) -> Result<(), StartError> {
        start::initialise(&mut self.model, &self.starting_trees, &self.operators, rng)
    }

    /// The chain at its start, which takes the model with it.
    pub fn take_chain(&mut self, rng: Rng) -> Chain {
        let chain = Chain::new(std::mem::take(&mut self.model), self.operators.clone(), rng);
        let mut chain = if self.as_written { chain } else { chain.with_own_moves(self.start()) };
        self.cycle_length.into_iter().for_each(|states| chain.set_cycle_length(states));
        chain
    }

    /// Sets the rate of acceptance that adapting operators seek. Without one, they stop adapting.
    pub fn set_acceptance_target(&mut self, target: Option<f64>) {
        for tuning in self.operators.iter_mut().filter_map(|operator| operator.tuning.as_mut()) {
            tuning.target = tuning.target.and(target);
        }
    }

    /// The files of the trace and tree logs.
    pub fn log_files(&self) -> impl Iterator<Item = &Destination> {
        destinations(&self.traces, &self.tree_logs)
    }

    /// The same, and then those of the tasks after the chain.
    pub fn all_log_files(&self) -> impl Iterator<Item = &Destination> {
        self.log_files().chain(self.after.iter().flat_map(Task::log_files))
    }

    /// Every file that the chain writes, if it ends at this state.
    pub fn chain_files(&self, last_state: u64) -> Vec<Destination> {
        let mut replaced: Vec<_> = self.checkpoints.iter().map(|request| request.file.path(last_state)).collect();
        replaced.dedup();
        replaced.extend(self.operator_report.clone());
        self.log_files()
            .cloned()
            .chain(replaced.into_iter().map(|path| Destination { path, overwrite: true }))
            .collect()
    }

    /// Leaves no step of a path longer than this.
    pub fn shorten_steps(&mut self, length: u64) {
        for task in &mut self.after {
            if let Work::Steps(steps) = &mut task.work
                && steps.length > length
            {
                (steps.burnin, steps.length) = (scaled(steps.burnin, length, steps.length), length);
            }
        }
    }

    /// Gives the chain another length. Burn-ins keep their share of it.
    pub fn set_chain_length(&mut self, length: u64) {
        let written: Vec<_> = self.log_files().map(|log| log.path.clone()).collect();
        for task in &mut self.after {
            match &mut task.work {
                Work::Fit(extract, _) | Work::Summary(extract, ..) => {
                    if let Burnin::Exactly(states) | Burnin::OrTenth(Some(states)) = &mut extract.burnin
                        && written.iter().any(|log| is_same_file(log, &extract.files[0]))
                    {
                        *states = scaled(*states, length, self.chain_length);
                    }
                }
                Work::Steps(_) => {}
            }
        }
        (self.unlogged, self.chain_length) = (self.unlogged.min(length), length);
    }

    /// Moves all files into `folder`, with `prefix` before each output but a state file, and lets logs replace files.
    ///
    /// A log that is read takes the prefix if this run writes it or, as in BEAST, if it is a path's.
    pub fn redirect(&mut self, folder: &Path, prefix: &str, overwrite: bool) {
        self.move_files(folder, prefix, overwrite, true);
    }

    /// Sets one of several chains apart, by a prefix on everything that it writes.
    pub fn label(&mut self, prefix: &str) {
        self.move_files(Path::new(""), prefix, false, false);
    }

    fn move_files(&mut self, folder: &Path, prefix: &str, overwrite: bool, as_beast: bool) {
        let rename = |path: &mut PathBuf| *path = folder.join(prefixed(path, prefix));
        let redirect = |traces: &mut [Trace], tree_logs: &mut [TreeLog]| {
            let traces = traces.iter_mut().map(|trace| &mut trace.destination);
            for destination in traces.chain(tree_logs.iter_mut().map(|log| &mut log.destination)).flatten() {
                rename(&mut destination.path);
                destination.overwrite |= overwrite;
            }
        };
        let written: Vec<_> = self.all_log_files().map(|log| log.path.clone()).collect();
        let follow = |files: &mut [PathBuf], is_path: bool| {
            for file in files {
                let is_prefixed = is_path && as_beast || written.iter().any(|log| is_same_file(log, file));
                if is_prefixed { rename(file) } else { *file = folder.join(&file) }
            }
        };
        redirect(&mut self.traces, &mut self.tree_logs);
        for task in self.before.iter_mut().chain(&mut self.after) {
            match &mut task.work {
                Work::Steps(steps) => redirect(&mut steps.traces, &mut steps.tree_logs),
                Work::Fit(extract, _) => follow(&mut extract.files, false),
                Work::Summary(extract, summary, results) => {
                    follow(&mut extract.files, !matches!(summary, Summary::Posterior(..)));
                    results.iter_mut().for_each(rename);
                }
            }
        }
        self.operator_report.iter_mut().for_each(rename);
        for request in &mut self.checkpoints {
            let (StateFile::Fixed(path) | StateFile::Numbered(path)) = &mut request.file;
            if as_beast { *path = folder.join(&path) } else { rename(path) }
        }
    }
}

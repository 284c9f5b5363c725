//! Everything that a file asks for, whatever its dialect.

use std::{
    ffi::OsString,
    num::NonZeroU64,
    path::{Path, PathBuf},
};

use super::{Destination, Trace, TreeLog};
use crate::{
    model::{Model, Slot, TreeId},
    sampler::{
        Operator, Rng,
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
    /// The number of states to run.
    pub chain_length: u64,
    /// The trace logs.
    pub traces: Vec<Trace>,
    /// The tree logs.
    pub tree_logs: Vec<TreeLog>,
    /// Where the table of operators goes, besides the screen.
    pub operator_report: Option<PathBuf>,
    /// The requests for state files.
    pub checkpoints: Vec<Checkpoints>,
    /// What state files call the parts of the state.
    pub names: Names,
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

impl Analysis {
    /// Where the first state comes from.
    pub fn start(&self) -> crate::sampler::Start {
        if self.is_loaded {
            crate::sampler::Start::Loaded
        } else if self.starting_trees.iter().all(|(_, recipe)| recipe.is_given()) {
            crate::sampler::Start::Given
        } else {
            crate::sampler::Start::Drawn
        }
    }

    /// Draws a valid first state.
    pub fn initialise(&mut self, rng: &mut Rng) -> Result<(), StartError> {
        start::initialise(&mut self.model, &self.starting_trees, &self.operators, rng)
    }

    /// Sets the rate of acceptance that adapting operators seek. Without one, they stop adapting.
    pub fn set_acceptance_target(&mut self, target: Option<f64>) {
        for tuning in self.operators.iter_mut().filter_map(|operator| operator.tuning.as_mut()) {
            tuning.target = tuning.target.and(target);
        }
    }

    /// The files of the trace and tree logs.
    pub fn log_files(&self) -> impl Iterator<Item = &Destination> {
        let traces = self.traces.iter().map(|trace| &trace.destination);
        traces.chain(self.tree_logs.iter().map(|log| &log.destination)).flatten()
    }

    /// Moves all output into `folder`, with `prefix` before each name but a state file's, and lets logs replace files.
    pub fn redirect(&mut self, folder: &Path, prefix: &str, overwrite: bool) {
        let rename = |path: &mut PathBuf| {
            let name = OsString::from_iter([prefix.as_ref(), path.file_name().unwrap_or_default()]);
            *path = folder.join(path.with_file_name(name));
        };
        let traces = self.traces.iter_mut().map(|trace| &mut trace.destination);
        for destination in traces.chain(self.tree_logs.iter_mut().map(|log| &mut log.destination)).flatten() {
            rename(&mut destination.path);
            destination.overwrite |= overwrite;
        }
        self.operator_report.iter_mut().for_each(rename);
        for request in &mut self.checkpoints {
            let (StateFile::Fixed(path) | StateFile::Numbered(path)) = &mut request.file;
            *path = folder.join(&path);
        }
    }
}

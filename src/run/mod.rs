//! An analysis as plain data, and carrying it out.

mod analysis;
mod ancestry;
mod execute;
mod logs;
mod nested;
mod number;
mod operator_report;
mod output;
mod progress;
pub mod state;
mod store;
pub mod tasks;
mod trace;
mod traits;
mod trees;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use analysis::{Analysis, Checkpoints, Names, Numbering, StateFile};
pub use ancestry::{Annotation, Drawn, Register};
pub use execute::{Console, Run};
pub use nested::NestedOutput;
pub use number::{NumberFormat, exact};
pub use output::{Destination, check_destinations, is_same_file, prefixed};
pub use progress::Progress;
pub use store::{Claim, Store};
pub use trace::{Columns, Layout, Quantity, Trace};
pub use traits::Trait;
pub use trees::{TreeAnnotation, TreeLog};

use crate::data::lines::FileError;

/// Why a run could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that may not be replaced.
    #[error("{} exists already; use -overwrite to replace it", .0.display())]
    OutputExists(PathBuf),
    /// Two outputs with one name.
    #[error("two outputs would both be written to {}", .0.display())]
    SharedOutput(PathBuf),
    /// A failure of the file system.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// An output that is locked.
    #[error("another process is writing {}", .0.display())]
    InUse(PathBuf),
    /// A checkpoint that cannot be continued.
    #[error("cannot continue from {}: {cause}", path.display())]
    Checkpoint {
        /// Its file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// A step whose start does not exist yet.
    #[error("this step has no start yet; run its chain's unit first")]
    Early,
    /// The work was asked to stop, and has left a checkpoint.
    #[error("the run was stopped")]
    Stopped,
    /// A log that a task cannot use.
    #[error(transparent)]
    Log(#[from] FileError),
    /// A term of a path that rules out the states of the chain.
    #[error("the path cannot start, because `{0}` is zero wherever the chain goes; was it fitted to another analysis?")]
    OutsidePath(String),
    /// The screen log has nowhere to go.
    #[error("cannot write the screen log: {0}")]
    Console(io::Error),
}

impl Error {
    fn writing(path: &Path, source: io::Error) -> Self {
        Self::Write { path: path.to_owned(), source }
    }
}

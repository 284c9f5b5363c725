//! An analysis as plain data, and carrying it out.

mod analysis;
mod execute;
mod nested;
mod number;
mod operator_report;
mod output;
pub mod state;
mod trace;
mod trees;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use analysis::{Analysis, Checkpoints, Names, StateFile};
pub use execute::{Console, Run};
pub use nested::NestedOutput;
pub use number::NumberFormat;
pub use output::{Destination, check_destinations};
pub use trace::{Columns, Quantity, Trace};
pub use trees::TreeLog;

/// Why a run's output could not be written.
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
    /// The screen log has nowhere to go.
    #[error("cannot write the screen log: {0}")]
    Console(io::Error),
}

impl Error {
    fn writing(path: &Path, source: io::Error) -> Self {
        Self::Write { path: path.to_owned(), source }
    }
}

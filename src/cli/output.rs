//! Where a command's output may go.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;
use crate::run::{self, Destination, check_destinations, is_same_file};

/// An output that can be written, and is none of the inputs.
pub fn destination(path: &Path, overwrite: bool, inputs: &[PathBuf]) -> Result<Destination, Failure> {
    let refuse = |cause| Err(run::Error::Write { path: path.to_owned(), source: io::Error::other(cause) }.into());
    if inputs.iter().any(|input| is_same_file(input, path)) {
        return refuse("it is also an input");
    }
    if is_special(path) {
        return refuse("it is no plain file");
    }
    let destination = Destination { path: path.to_owned(), overwrite };
    check_destinations([&destination])?;
    Ok(destination)
}

/// Whether a path is a folder, pipe or device.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

/// The folder of a file's outputs: its own under `-working`, and otherwise the current one.
pub fn folder_of(file: &Path, working: bool) -> &Path {
    file.parent().filter(|_| working).unwrap_or(Path::new(""))
}

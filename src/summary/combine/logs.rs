//! Logs as input to [`combine`](super::combine).

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::{Kind, Numbers};
use crate::data::lines::FileError;
use crate::data::trace::Reader;

/// Logs that have the columns of the first, in any order.
pub struct Logs {
    first: PathBuf,
    labels: Vec<String>,
    numbers: Numbers,
    has_header: bool,
}

/// An open log.
pub struct Log {
    reader: Reader,
    places: Vec<usize>,
}

/// The power of time in a column's unit, for the columns that LogCombiner scales, and 0 for the rest.
pub fn time_power(label: &str) -> i32 {
    match label {
        "clock.rate" => -1,
        "treeModel.rootHeight" | "rootHeight" => 1,
        _ => i32::from(label.starts_with("skyline.popSize")),
    }
}

impl Logs {
    /// Takes the columns from the first log.
    pub fn like(first: &Path, numbers: Numbers) -> Result<Self, FileError> {
        let labels = Reader::open(first)?.labels().to_vec();
        Ok(Self { first: first.to_owned(), labels, numbers, has_header: false })
    }

    /// The names of the columns after the state's.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }
}

impl Kind for Logs {
    type File = Log;
    const CLOSING: &str = "";
    const KEEPS_START: bool = false;

    fn open(&self, path: &Path) -> Result<Log, FileError> {
        let reader = Reader::open(path)?;
        Ok(Log { places: reader.places_of(&self.labels, &self.first)?, reader })
    }

    fn advance(log: &mut Log) -> Result<Option<u64>, FileError> {
        Ok(log.reader.next_row()?.map(|row| row.state))
    }

    fn copy(&mut self, log: &mut Log, state: u64, out: &mut String) -> Result<(), FileError> {
        if !std::mem::replace(&mut self.has_header, true) {
            let _ = writeln!(out, "state\t{}", self.labels.join("\t"));
        }
        let _ = write!(out, "{state}");
        let cells: Vec<&str> = log.reader.cells().collect();
        for (label, &place) in self.labels.iter().zip(&log.places) {
            out.push('\t');
            self.numbers.push(out, cells[place], time_power(label));
        }
        out.push('\n');
        Ok(())
    }
}

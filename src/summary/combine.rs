//! Joins and thins logs or tree files, as LogCombiner does, with one sample in memory at a time.

mod logs;
mod trees;

use std::fmt::Write as _;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use super::BurnIn;
use super::burn_in::share_of_rows;
use crate::data::lines::FileError;
pub use logs::{Logs, time_power};
pub use trees::Trees;

/// Which samples to keep, and how to number them.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    /// What to leave out of each file: the states below a number, or a share of its samples.
    pub burn_in: BurnIn,
    /// Keeps only the states that are multiples of this.
    pub resample: Option<NonZeroU64>,
    /// Numbers the output 0, 1, 2, rather than in steps of the sampling interval.
    pub renumber: bool,
}

/// How numbers are rewritten.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    /// Whether exponents are written out.
    pub decimal: bool,
    /// The factor for times.
    pub scale: Option<f64>,
}

/// What one file gave.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Its whole samples.
    pub read: usize,
    /// Those in the output.
    pub kept: usize,
}

/// Why files could not be combined.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input is unreadable or does not fit the others.
    #[error(transparent)]
    Input(#[from] FileError),
    /// The burn-in and thinning take everything.
    #[error("no sample is left after the burn-in and thinning")]
    NothingLeft,
    /// The output cannot be written.
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// A kind of file, with what the first of them fixes for the rest.
pub trait Kind {
    /// An open file.
    type File;
    /// What follows the last sample.
    const CLOSING: &str;
    /// Whether the first file's state 0 is kept, as in LogCombiner. Renumbering drops it, so that rows match trees.
    const KEEPS_START: bool;

    /// Opens a file, and checks what it can against the first.
    fn open(&self, path: &Path) -> Result<Self::File, FileError>;
    /// Moves to the next whole sample, and gives its state.
    fn advance(file: &mut Self::File) -> Result<Option<u64>, FileError>;
    /// Appends the current sample under a new state number, after the header if it is the first.
    fn copy(&mut self, file: &mut Self::File, state: u64, out: &mut String) -> Result<(), FileError>;
}

/// Writes the selected samples of each file in turn, evenly numbered so that Tracer reads them.
pub fn combine<K: Kind>(
    kind: &mut K,
    paths: &[PathBuf],
    selection: Selection,
    out: &mut impl Write,
) -> Result<Vec<Tally>, Error> {
    let surveys = paths.iter().map(|path| Survey::of(kind, path, selection)).collect::<Result<Vec<_>, _>>()?;
    let resample = selection.resample.map(NonZeroU64::get);
    let interval = resample.or(surveys.iter().find_map(|survey| survey.interval)).unwrap_or(1);
    let (first_number, step) = if selection.renumber { (0, 1) } else { (interval, interval) };
    let (mut tallies, mut last_number, mut text) = (Vec::new(), None::<u64>, String::new());
    for (path, survey) in paths.iter().zip(surveys) {
        let (mut file, mut tally) = (kind.open(path)?, Tally::default());
        while let Some(state) = K::advance(&mut file)? {
            tally.read += 1;
            let is_start = tallies.is_empty() && tally.read == 1 && state == 0;
            let is_burnt = tally.read <= survey.discarded || state < survey.lowest_state;
            // Thinning goes by the file's own states, so that every file gives the same ones.
            let is_thinned = resample.is_some_and(|every| state % every != 0);
            if is_burnt || is_thinned || (is_start && (selection.renumber || !K::KEEPS_START)) {
                continue;
            }
            let number = last_number.map_or(if is_start { 0 } else { first_number }, |last| last.saturating_add(step));
            text.clear();
            kind.copy(&mut file, number, &mut text)?;
            out.write_all(text.as_bytes())?;
            (last_number, tally.kept) = (Some(number), tally.kept + 1);
        }
        tallies.push(tally);
    }
    last_number.ok_or(Error::NothingLeft)?;
    out.write_all(K::CLOSING.as_bytes())?;
    Ok(tallies)
}

/// What must be known of a file before any of it is written.
struct Survey {
    /// The states between its first two samples.
    interval: Option<u64>,
    discarded: usize,
    lowest_state: u64,
}

impl Survey {
    fn of<K: Kind>(kind: &K, path: &Path, selection: Selection) -> Result<Self, FileError> {
        let mut file = kind.open(path)?;
        let first = K::advance(&mut file)?.ok_or_else(|| FileError::new(path, "this file holds no whole sample"))?;
        let second = K::advance(&mut file)?;
        let interval = second.and_then(|second| second.checked_sub(first)).filter(|&interval| interval > 0);
        if let Some((every, interval)) = selection.resample.zip(interval)
            && every.get() % interval != 0
        {
            let cause = format!("-resample {every} is no multiple of the {interval} states between its samples");
            return Err(FileError::new(path, cause));
        }
        Ok(match selection.burn_in {
            BurnIn::States(lowest_state) => Self { interval, discarded: 0, lowest_state },
            BurnIn::Share(share) => {
                let mut samples = 1 + usize::from(second.is_some());
                while K::advance(&mut file)?.is_some() {
                    samples += 1;
                }
                Self { interval, discarded: share_of_rows(share, samples, Some(first)), lowest_state: 0 }
            }
        })
    }
}

impl Numbers {
    /// Appends a number whose unit is time to the given power. What needs no change, or is no number, keeps its text.
    fn push(self, out: &mut String, text: &str, time_power: i32) {
        let scale = self.scale.filter(|_| time_power != 0);
        let changes = scale.is_some() || (self.decimal && text.contains(['e', 'E']));
        let Some(value) = changes.then(|| text.parse::<f64>().ok()).flatten().filter(|value| value.is_finite()) else {
            return out.push_str(text);
        };
        let value = scale.map_or(value, |scale| if time_power > 0 { value * scale } else { value / scale });
        let _ = if self.decimal { write!(out, "{value}") } else { write!(out, "{value:?}") };
    }
}

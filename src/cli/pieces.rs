//! Doing piecewise work, with checkpoints between its pieces.

use std::time::Instant;

use super::{Failure, tell};
use crate::{evidence::Piecewise, run::Store};

/// The name of the record.
pub const PROGRESS: &str = "progress";

/// Does what is left of some work. `name` is what the user is told of.
pub fn complete(work: &mut impl Piecewise, name: impl std::fmt::Display, store: &Store) -> Result<(), Failure> {
    let unusable = |foreign| store.unusable(PROGRESS, foreign);
    if let Some(progress) = store.load(PROGRESS)? {
        work.resume(progress).map_err(unusable)?;
        tell(format_args!("{name}: continuing from its checkpoint\n"));
    }
    let mut saved = Instant::now();
    while work.advance().map_err(unusable)? {
        store.tick(&mut saved, || store.save(PROGRESS, &work.progress()))?;
    }
    Ok(())
}

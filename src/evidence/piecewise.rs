//! Long work that can be left after any short piece.

use serde::{Serialize, de::DeserializeOwned};

use crate::sampler::Foreign;

/// Work whose result is the same wherever it was left and taken up again.
pub trait Piecewise {
    /// How far it has come, as plain data.
    type Progress: Serialize + DeserializeOwned;

    /// Does a piece, and tells whether more may be left. It fails only on the progress of other work.
    fn advance(&mut self) -> Result<bool, Foreign>;

    /// All that it has done.
    fn progress(&mut self) -> Self::Progress;

    /// Takes the place of work that was set up in the same way.
    fn resume(&mut self, progress: Self::Progress) -> Result<(), Foreign>;
}

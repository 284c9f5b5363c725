//! The limits that keep a small file from asking for much memory, time or stack. `docs/limits.md` lists them.

use crate::model::State;

/// The nesting of elements, and of BEAST 2's references. Readers recurse over both.
pub const MAX_DEPTH: usize = 200;
/// The nesting of BEAST 1's objects by reference. Statistics and starting trees recurse over their parts.
pub const MAX_NESTING: usize = 1000;
/// The numbers in one parameter, statistic or clock: far above any real dimension.
pub const MAX_DIMENSION: usize = 1_000_000;
/// The numbers in a whole model.
pub const MAX_NUMBERS: usize = 10_000_000;
/// The same, counted once for each operator, prior, column or other use.
pub const MAX_USES: usize = 50_000_000;
/// The elements and attributes that plates expand to.
pub const MAX_PLATE_ITEMS: usize = 2_000_000;
/// The bytes of text that plates expand to.
pub const MAX_PLATE_BYTES: usize = 100_000_000;
/// The bytes that stand in the place of all `$(name)`.
pub const MAX_DEFINED_BYTES: usize = 1_000_000_000;
/// The sites that merged patterns count, which must not overflow.
pub const MAX_MERGED_SITES: f64 = 1e15;
/// The species in a locus that is expanded. Its Hessian then takes 3.2 GB.
pub const MAX_EXPANDED_SPECIES: usize = 10_000;
/// The categories of rates among sites.
pub const MAX_GAMMA_CATEGORIES: usize = 256;
/// The rate categories of a relaxed clock for each branch.
pub const MAX_OVERSAMPLING: usize = 1000;
/// The steps of a path, and the replicates of a bootstrap.
pub const MAX_STEPS: usize = 100_000;
/// The digits of a number, and the width of a column.
pub const MAX_DIGITS: usize = 400;
/// Keeps the sum of all operators' weights finite.
pub const MAX_WEIGHT: f64 = 1e100;

/// A count of the uses of a model's numbers, each of which takes memory.
#[derive(Default)]
pub struct Budget {
    uses: usize,
}

impl Budget {
    /// Counts further uses, and fails once they or the numbers in `state` are too many.
    pub fn spend(&mut self, uses: usize, state: &State) -> Result<(), String> {
        self.uses += uses;
        if state.slots().len() > MAX_NUMBERS {
            Err(format!("by here, the model has more than {MAX_NUMBERS} numbers"))
        } else if self.uses > MAX_USES {
            Err(format!("by here, the model's numbers have more than {MAX_USES} uses in all"))
        } else {
            Ok(())
        }
    }
}

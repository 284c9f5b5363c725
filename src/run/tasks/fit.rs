//! Parts of a model that take their numbers from a log.

use super::{Extract, Work};
use crate::{
    data::lines::FileError,
    evidence::path::loess,
    model::{ExponentialProduct, KernelDensity, KernelScale, Model, Slot, Term, TermId, TreeId},
    run::{Analysis, Error},
    summary::ess::mean_and_deviation,
};

/// What a log's columns decide. Until then a stand-in of the same kind holds the place.
#[derive(Clone, Debug)]
pub enum Fit {
    /// A number is the mean of the one column.
    Mean(Slot),
    /// Each term is the kernel density of a slot, from a column of its own.
    Kernels(Vec<(TermId, Slot)>, KernelScale),
    /// A term is a product of exponentials, whose sizes are the columns' means.
    Exponentials {
        /// The term.
        term: TermId,
        /// Its tree.
        tree: TreeId,
        /// Whether the logarithms of the means are smoothed first.
        smoothed: bool,
    },
}

impl Fit {
    /// Reads the log and edits the model, which then needs a reset.
    pub(super) fn apply(&self, extract: &Extract, model: &mut Model) -> Result<(), FileError> {
        let columns = extract.read(&extract.files[0])?.columns;
        let unfit = |index: usize, cause: &dyn std::fmt::Display| {
            FileError::new(&extract.files[0], format!("cannot fit the column `{}`: {cause}", extract.label(index)))
        };
        let mean = |column: &Vec<f64>| mean_and_deviation(column).0;
        match *self {
            Self::Mean(slot) => {
                model.state_mut().set_value(slot, mean(&columns[0]));
                if !model.state().is_within_bounds(slot) {
                    return Err(unfit(0, &"its mean is outside the parameter's bounds"));
                }
            }
            Self::Kernels(ref terms, scale) => {
                for (index, (&(term, slot), column)) in terms.iter().zip(&columns).enumerate() {
                    let density = KernelDensity::fit(slot, scale, column).map_err(|error| unfit(index, &error))?;
                    model.replace_term(term, Term::density(density));
                }
            }
            Self::Exponentials { term, tree, smoothed } => {
                let logs: Vec<f64> = columns.iter().map(|column| mean(column).ln()).collect();
                if let Some(index) = logs.iter().position(|log| !log.is_finite()) {
                    return Err(unfit(index, &"its mean is not above zero"));
                }
                let sizes = if smoothed { loess(&logs) } else { logs }.into_iter().map(f64::exp).collect();
                model.replace_term(term, Term::density(ExponentialProduct::new(tree, sizes)));
            }
        }
        Ok(())
    }
}

impl Analysis {
    /// Completes the parts of the model that come from logs before the chain.
    pub fn fit_to_logs(&mut self) -> Result<(), Error> {
        for task in &self.before {
            if let Work::Fit(extract, fit) = &task.work {
                fit.apply(extract, &mut self.model)?;
            }
        }
        Ok(())
    }
}

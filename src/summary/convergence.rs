//! Whether chains have run long enough, and agree with each other.
//!
//! Too few samples are no error: they give a small ESS.

mod ranks;
mod topology;

use rayon::prelude::*;
use serde::Serialize;

pub use super::chains::{Chain, Chains};
use super::column::is_constant;
use super::ess::Mixing;
use super::statistics::tracer_ess;
pub use super::statistics::{Statistics, shortest_interval};
pub use topology::{CladeDiagnosis, clades};

/// The effective sample size below which Tracer marks a column.
pub const ENOUGH_ESS: f64 = 200.0;

/// The R-hat above which chains, or halves of one, are said to disagree.
pub const HIGHEST_R_HAT: f64 = 1.05;

/// How well the chains have sampled one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnDiagnosis {
    /// The column's label.
    pub label: String,
    /// The lower of Tracer's and Geyer's ESS, of all chains joined. A constant or text has none.
    pub ess: Option<f64>,
    /// Rank-normalised split R-hat, if the column varies and each chain has four samples.
    ///
    /// It is infinite if the chains are stuck at different values.
    pub r_hat: Option<f64>,
    /// Whether there are several samples, and all hold the same number but for rounding.
    pub is_constant: bool,
}

/// Diagnoses every column.
pub fn columns(chains: &Chains) -> Vec<ColumnDiagnosis> {
    chains.labels.par_iter().enumerate().map(|(column, label)| diagnose(label, &chains.kept(column))).collect()
}

/// Diagnoses one column from each chain's samples after the burn-in.
pub fn diagnose(label: &str, chains: &[&[f64]]) -> ColumnDiagnosis {
    let mut pooled = chains.concat();
    let blank = ColumnDiagnosis { label: label.to_owned(), ess: None, r_hat: None, is_constant: false };
    if pooled.len() < 2 {
        return ColumnDiagnosis { ess: Some(pooled.len() as f64), ..blank };
    }
    if pooled.iter().all(|value| value.is_nan()) || is_constant(&pooled) {
        return ColumnDiagnosis { is_constant: is_constant(&pooled), ..blank };
    }
    if !pooled.iter().all(|value| value.is_finite()) {
        pooled = ranks::normal_scores(&pooled);
    }
    let ess = Mixing::of(&pooled).map(|geyer| geyer.ess.min(tracer_ess(&pooled)));
    let lengths: Vec<usize> = chains.iter().map(|chain| chain.len()).collect();
    ColumnDiagnosis { ess, r_hat: ranks::r_hat(&pooled, &lengths), ..blank }
}

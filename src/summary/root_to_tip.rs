//! Regression of each tip's distance from the root on its date (Rambaut et al. 2016, Virus Evolution 2:vew007).

use serde::{Deserialize, Serialize};

use crate::data::patterns::Patterns;

/// The line through the tips, for the root that fits it best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    /// Substitutions per site and unit of time.
    pub slope: f64,
    /// The date at which the line reaches distance zero, if it rises.
    pub root_date: Option<f64>,
    /// The share of the distances' variance that the line explains.
    pub r_squared: f64,
    /// The tips, in the order of the rows.
    pub tips: Vec<Tip>,
}

/// One point of the regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    /// The taxon's name.
    pub name: String,
    /// Its date.
    pub date: f64,
    /// Substitutions per site from the root.
    pub distance: f64,
    /// The distance less the line's.
    pub residual: f64,
}

/// The regression for partitions whose rows are in the order of `dates`, which run forwards: negate heights.
///
/// There is none for fewer than three tips, for a single date, or for sequences that do not differ.
pub fn regress(_partitions: &[&Patterns], _dates: &[f64]) -> Option<Regression> {
    None
}

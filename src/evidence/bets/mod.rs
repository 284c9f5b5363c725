//! The Bayesian evaluation of temporal signal: Duchene et al. (2020), Molecular Biology and Evolution 37:3363.
//!
//! Each model gives a [`ModelResult`] on its own, and [`Report::merge`] draws the conclusions from any set of them.

mod figure;
mod posterior;
mod randomisation;
mod verdict;

use std::fmt;

pub use figure::Figure;
pub use posterior::{MeanAndInterval, Posterior, Watch, free_rates};
use rand::SeedableRng;
pub use randomisation::{Randomisation, Sampling};
use serde::{Deserialize, Serialize};
pub use verdict::{CUT_OFF, Comparison, Report, Support, Verdict};

use super::Estimate;
use crate::{sampler::Rng, summary::root_to_tip::Regression};

/// A kind of molecular clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClockKind {
    /// One rate for all branches.
    Strict,
    /// Uncorrelated lognormal rates.
    Relaxed,
}

/// The dates that a model gives the tips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dates {
    /// Their own.
    Real,
    /// The same for all.
    None,
    /// Each other's, by the permutation of this number, counted from 1.
    Permuted(u16),
}

/// One of the models that are compared. It prints as the stem of its files' names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Variant {
    /// Its clock.
    pub clock: ClockKind,
    /// Its dates.
    pub dates: Dates,
}

impl Variant {
    /// Random numbers for its dates, which both clocks share, and for its chains. No other model affects them.
    pub fn generators(self, seed: u64) -> (Rng, Rng) {
        let place = match self.dates {
            Dates::Real => 0,
            Dates::None => 1,
            Dates::Permuted(number) => 1 + u32::from(number),
        };
        let mut dates = Rng::seed_from_u64(seed);
        (0..place).for_each(|_| dates.long_jump());
        let mut chains = dates.clone();
        (0..=self.clock as u8).for_each(|_| chains.jump());
        (dates, chains)
    }
}

impl fmt::Display for ClockKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(if *self == Self::Strict { "strict" } else { "relaxed" })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.dates {
            Dates::Real => write!(out, "dated-{}", self.clock),
            Dates::None => write!(out, "undated-{}", self.clock),
            Dates::Permuted(number) => write!(out, "permuted{number}-{}", self.clock),
        }
    }
}

/// What all models of one test have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The time from the first sample to the last.
    pub window: f64,
    /// The date of the last sample, on the regressions' axis. Ages are counted back from it.
    pub last_date: f64,
    /// The trees.
    pub trees: Vec<TreeDesign>,
    /// The value at which the undated models fix their rate, if they do.
    pub undated_rate: Option<f64>,
    /// Each change to the file's priors, in a sentence.
    pub priors: Vec<String>,
}

impl Design {
    /// How the models' priors differ from the file's and from each other, in a sentence each.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.priors.iter().cloned().chain([match self.undated_rate {
            Some(rate) => format!("The undated models fix the rate at {rate}, which can favour the dated ones."),
            None => "The dated and undated models differ only in their dates.".into(),
        }])
    }
}

/// What is known of a tree before any chain runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeDesign {
    /// Its id.
    pub name: String,
    /// The greatest age of its root, whether the file or the test sets it.
    pub root_bound: Option<f64>,
    /// The regression of its tips' distances on their dates.
    pub root_to_tip: Option<Regression>,
}

/// All that one model's chains found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelResult {
    /// The model.
    #[serde(flatten)]
    pub variant: Variant,
    /// Its evidence, unless it ran only for the date-randomisation test.
    pub log_marginal_likelihood: Option<Estimate>,
    /// Its rates and the ages of its roots.
    #[serde(flatten)]
    pub posterior: Posterior,
}

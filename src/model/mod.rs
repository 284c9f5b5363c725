//! The state of an analysis and the densities over it. The model knows no file format.

mod approximation;
mod clade;
mod clock;
mod ctmc_scale;
mod density;
mod distribution;
mod gamma;
mod gamma_dirichlet;
mod graph;
mod kernel_density;
mod log_sums;
mod site;
mod soft_calibration;
mod state;
mod statistic;
mod substitution;
mod term;
mod tree_likelihood;
mod tree_priors;
mod tree_state;

pub use approximation::{Approximation, Transform};
pub use clade::{Clade, CladeId};
pub use clock::{
    BranchRule, Clock, ClockId, Drift, DriftPrior, FixedLocal, ListedClock, LocalRate, RandomLocal, RateLaw, Region,
    RelaxedClock,
};
pub use ctmc_scale::SubtreeScale;
pub use density::Density;
pub(crate) use distribution::normal_below;
pub use distribution::{Distribution, Family, GammaForm, LogNormal, LogNormalForm};
pub(crate) use gamma::normal_score;
pub use gamma_dirichlet::GammaDirichlet;
pub use graph::{Inputs, Model, Source, TermId};
pub use kernel_density::{KernelDensity, KernelError, KernelScale};
pub(crate) use log_sums::{log_add, log_sum};
pub use site::SiteModel;
pub(crate) use site::gamma_categories;
pub use soft_calibration::{Skew, SoftBound, SoftCalibration, SoftPrior};
pub use state::{BranchValues, Entry, Parameter, Place, Slot, State, TreeId};
pub use statistic::{RateSummary, Statistic};
pub use substitution::*;
pub use term::Term;
pub use tree_likelihood::TreeLikelihood;
pub use tree_priors::*;
pub use tree_state::TreeState;

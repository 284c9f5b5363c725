//! Paths of power posteriors as BEAST defines them, and the estimators that read their samples.

mod correction;
mod estimators;
mod loess;
mod posterior;
mod scheme;
mod walk;

pub use correction::Correction;
pub use estimators::{Ladder, Rung};
pub use loess::loess;
pub use posterior::PosteriorEstimator;
pub use scheme::Scheme;
pub use walk::{Path, PathEnd};

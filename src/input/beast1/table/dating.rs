//! MCMCTree's models.

use super::{Entry, on};
use crate::input::beast1::{dating, substitution};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("softBoundsPrior", "lower upper lowerTail upperTail offset scale", |r, n| dating::calibration(r, n, dating::soft_bounds)),
    on("skewNormalPrior", "location scale shape", |r, n| dating::calibration(r, n, dating::skew_normal)),
    on("skewTPrior", "location scale shape df", |r, n| dating::calibration(r, n, dating::skew_student)),
    on("skewNormalMixturePrior", "weight location1 scale1 shape1 location2 scale2 shape2",
        |r, n| dating::calibration(r, n, dating::skew_mixture)),
    on("birthDeathKernelPrior", "birthRate deathRate sampleProbability construction", dating::kernel),
    on("gammaDirichletPrior", "shape rate concentration", dating::gamma_dirichlet),
    on("logNormalBranchRates", "autocorrelated", dating::drifting_clock),
    on("approximateLikelihood", "fileName locus transform states", dating::approximate_likelihood),
    on("F84Model", "", substitution::f84),
];

pub const PARTS: &[(&str, &str)] = &[("variance", "")];

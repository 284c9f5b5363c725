//! Tree priors, with their own operators.

use super::{Entry, on};
use crate::input::beast1::tree_priors::{self, skygrid};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("constantSize", "| units", tree_priors::constant_size),
    on("exponentialGrowth", "| units", tree_priors::exponential_growth),
    on("logisticGrowth", "| units", tree_priors::logistic_growth),
    on("gmrfSkyGridLikelihood", "", skygrid::prior),
    on("coalescentLikelihood", "", tree_priors::coalescent),
    on("yuleModel", "conditionalOnRoot | units", tree_priors::yule),
    on("birthDeathModel", "type conditionalOnRoot | units", tree_priors::birth_death),
    on("speciationLikelihood", "", tree_priors::speciation),
    on("gmrfGridBlockUpdateOperator", "weight scaleFactor autoOptimize", skygrid::block_update),
];

#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    ("populationSize growthRate doublingTime t50 model populationTree intervals treeIntervals birthRate \
      birthMinusDeathRate relativeDeathRate sampleProbability speciesTree populationSizes precisionParameter \
      numGridPoints cutOff include", ""),
];

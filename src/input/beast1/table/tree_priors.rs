//! Tree priors, with their own operators.

use super::{Entry, on};
use crate::input::beast1::tree_priors::{coalescent, skygrid, skyline, speciation};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("constantSize", "| units", coalescent::constant_size),
    on("exponentialGrowth", "| units", coalescent::exponential_growth),
    on("logisticGrowth", "| units", coalescent::logistic_growth),
    on("expansion", "| units", coalescent::expansion),
    on("coalescentLikelihood", "", coalescent::likelihood),
    on("gmrfSkyGridLikelihood", "| timeAwareSmoothing rescaleByRootHeight randomizeTree oldSkyride intervalNodeMapping",
        skygrid::skygrid),
    on("gmrfSkyrideLikelihood skyrideLikelihood",
        "timeAwareSmoothing rescaleByRootHeight oldSkyride | randomizeTree intervalNodeMapping", skygrid::skyride),
    on("generalizedSkyLineLikelihood", "linear type", skyline::prior),
    on("exponentialMarkovLikelihood", "jeffreys reverse shape", skyline::markov_chain),
    on("yuleModel", "conditionalOnRoot | units", speciation::yule),
    on("birthDeathModel", "type conditionalOnRoot | units", speciation::birth_death),
    on("birthDeathSerialSampling", "hasFinalSample | units type", speciation::serial_sampling),
    on("birthDeathEpidemiology", "| units", speciation::epidemiology),
    on("speciationLikelihood", "", speciation::likelihood),
    on("gmrfGridBlockUpdateOperator gmrfBlockUpdateOperator",
        "weight scaleFactor autoOptimize | maxIterations stopValue oldSkyride", skygrid::block_update),
];

#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    ("populationSize growthRate doublingTime t50 ancestralPopulationProportion model populationTree intervals include \
      populationSizes groupSizes precisionParameter numGridPoints cutOff gridPoints ploidy chainParameter speciesTree \
      birthRate birthMinusDeathRate relativeDeathRate deathRate sampleProbability psi origin \
      sampleBecomesNonInfectiousProb R0 recoveryRate samplingProbability", ""),
    ("treeIntervals", "| fastIntervals oldIntervals"),
    ("calibration", "correction"),
    ("point", "forParent"),
];

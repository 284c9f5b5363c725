//! Sequences and traits, their models of substitution, and their likelihoods.

use super::{Entry, on};
use crate::input::beast1::{likelihoods, sequences, substitution};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("sequence", "", sequences::sequence),
    on("alignment", "dataType", sequences::alignment),
    on("patterns", "from to every strip ambiguousConstant ambiguousUnique | unique", sequences::patterns),
    on("mergePatterns", "| unique", sequences::merge_patterns),
    on("constantPatterns", "", sequences::constant_patterns),
    on("frequencyModel", "dataType normalize", substitution::frequency_model),
    on("HKYModel", "", substitution::hky),
    on("TN93Model", "", substitution::tn93),
    on("gtrModel", "", substitution::gtr),
    on("siteModel gammaSiteRateModel", "", substitution::site_model),
    on("treeDataLikelihood treeLikelihood",
        "useAmbiguities allowMissingTaxa | usePreOrder scalingScheme delayScaling stateTagName instanceCount preferGPU \
         storePartials scalingFactor scalingThreshold scalingCheck forceRescaling forceJavaCore branchRateDerivative \
         branchInfinitesimalDerivative",
        likelihoods::tree_likelihood),
];

#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    ("counts frequencies kappa kappa1 kappa2 rates rateAC rateAG rateAT rateCG rateCT rateGT substitutionModel \
      mutationRate substitutionRate proportionInvariant partition", ""),
    ("relativeRate", "weight"),
    ("gammaShape", "gammaCategories discretization"),
];

//! Sequences and traits, their models of substitution, and their likelihoods.

use super::{Entry, on};
use crate::input::beast1::{ancestry, data_types, likelihoods, sequences, substitution};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("generalDataType", "", data_types::general),
    on("attributePatterns", "attribute dataType patternCount", data_types::attribute_patterns),
    on("sequence", "", sequences::sequence),
    on("alignment", "dataType", sequences::alignment),
    on("patterns", "from to every strip ambiguousConstant ambiguousUnique | unique", sequences::patterns),
    on("mergePatterns", "| unique", sequences::merge_patterns),
    on("constantPatterns", "", sequences::constant_patterns),
    on("frequencyModel", "dataType normalize", substitution::frequency_model),
    on("HKYModel", "", substitution::hky),
    on("TN93Model", "", substitution::tn93),
    on("gtrModel", "", substitution::gtr),
    on("aminoAcidModel", "type", substitution::amino_acids),
    on("binarySubstitutionModel", "", substitution::binary),
    on("generalSubstitutionModel complexSubstitutionModel svsComplexSubstitutionModel",
        "dataType normalized computeStationary | name randomizeIndicator checkConditioning", substitution::general),
    on("siteModel gammaSiteRateModel", "", substitution::site_model),
    on("treeDataLikelihood treeLikelihood",
        "useAmbiguities allowMissingTaxa | usePreOrder scalingScheme delayScaling stateTagName instanceCount preferGPU \
         storePartials scalingFactor scalingThreshold scalingCheck forceRescaling forceJavaCore branchRateDerivative \
         branchInfinitesimalDerivative",
        likelihoods::tree_likelihood),
    on("ancestralTreeLikelihood",
        "useAmbiguities allowMissingTaxa stateTagName useMAP useMarginalLikelihood | scalingScheme delayScaling \
         usePreOrder useUniformization saveCompleteHistory logCompleteHistory conditionalProbabilitiesInLogSpace",
        ancestry::ancestral_likelihood),
    on("markovJumpsTreeLikelihood",
        "useAmbiguities allowMissingTaxa stateTagName jumpTagName useMAP useMarginalLikelihood scaleRewardsByTime \
         saveCompleteHistory logCompleteHistory compactHistory reportUnconditionedValues | scalingScheme delayScaling \
         usePreOrder useUniformization numberOfSimulants allowCompressedSites conditionalProbabilitiesInLogSpace",
        ancestry::jumps_likelihood),
    on("ancestralTrait ancestralState", "name traitName stem", ancestry::ancestral_trait),
    on("completeHistoryLogger", "internal external", ancestry::history_logger),
];

#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    ("counts frequencies kappa kappa1 kappa2 rateAC rateAG rateAT rateCG rateCT rateGT substitutionModel \
      mutationRate substitutionRate proportionInvariant partition rateIndicator rootFrequencies rewards", ""),
    ("rates", "relativeTo"),
    ("state", "code"),
    ("alias", "code state"),
    ("ambiguity", "code states"),
    ("relativeRate", "weight"),
    ("gammaShape", "gammaCategories discretization"),
];

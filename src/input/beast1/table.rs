//! Every element that can be read. A new model is one line here, and one in `docs/elements.md`.

use super::{
    Reader, clocks, distributions as families, estimators, likelihoods, logs, mcmc,
    node::{Node, Read},
    object::Object,
    operators, parameters, priors, sequences, skygrid, starting_trees, statistics, substitution, taxa, tree_model,
    tree_priors, working_priors,
};
use crate::{evidence::path::PosteriorEstimator, model::KernelScale, run::tasks::Summary, sampler::operators::Kind};

/// An element that builds something.
pub struct Entry {
    /// Its names, separated by spaces. As in BEAST, their letter case does not matter.
    names: &'static str,
    /// Its attributes besides `id`. After a `|` come those that are accepted and have no effect.
    pub attributes: &'static str,
    pub read: fn(&mut Reader, &Node) -> Read<Object>,
}

const fn on(names: &'static str, attributes: &'static str, read: fn(&mut Reader, &Node) -> Read<Object>) -> Entry {
    Entry { names, attributes, read }
}

#[rustfmt::skip]
const ENTRIES: &[Entry] = &[
    on("taxon", "", taxa::taxon),
    on("taxa", "", taxa::taxa),
    on("date", "value direction units origin | uncertainty precision", taxa::date),
    on("sequence", "", sequences::sequence),
    on("alignment", "dataType", sequences::alignment),
    on("patterns", "from to every strip ambiguousConstant ambiguousUnique | unique", sequences::patterns),
    on("mergePatterns", "| unique", sequences::merge_patterns),
    on("constantPatterns", "", sequences::constant_patterns),
    on("parameter", "value dimension lower upper fileName parameterColumn burnin", parameters::parameter),
    on("compoundParameter", "", parameters::compound),

    on("frequencyModel", "dataType normalize", substitution::frequency_model),
    on("HKYModel", "", substitution::hky),
    on("TN93Model", "", substitution::tn93),
    on("gtrModel", "", substitution::gtr),
    on("siteModel gammaSiteRateModel", "", substitution::site_model),
    on("strictClockBranchRates", "", clocks::strict),
    on("discretizedBranchRates", "overSampling normalize randomizeRates keepRates singleRootRate | cachedRates",
        clocks::discretized),
    on("treeDataLikelihood treeLikelihood",
        "useAmbiguities allowMissingTaxa | usePreOrder scalingScheme delayScaling stateTagName instanceCount preferGPU \
         storePartials scalingFactor scalingThreshold scalingCheck forceRescaling forceJavaCore branchRateDerivative \
         branchInfinitesimalDerivative",
        likelihoods::tree_likelihood),

    on("coalescentSimulator coalescentTree", "height rootHeight rescaleHeight", starting_trees::coalescent),
    on("upgmaTree", "rootHeight usingDates | nonzeroBranchLengths", starting_trees::upgma),
    on("newick", "usingDates usingHeights rescaleHeight scale | units", starting_trees::newick),
    on("rescaledTree", "height", starting_trees::rescaled),
    on("treeModel", "fixHeights fixedTree", tree_model::tree_model),
    on("constantSize", "| units", tree_priors::constant_size),
    on("exponentialGrowth", "| units", tree_priors::exponential_growth),
    on("logisticGrowth", "| units", tree_priors::logistic_growth),
    on("gmrfSkyGridLikelihood", "", skygrid::prior),
    on("coalescentLikelihood", "", tree_priors::coalescent),
    on("yuleModel", "conditionalOnRoot | units", tree_priors::yule),
    on("birthDeathModel", "type conditionalOnRoot | units", tree_priors::birth_death),
    on("speciationLikelihood", "", tree_priors::speciation),

    on("treeHeightStatistic", "name", statistics::tree_height),
    on("treeLengthStatistic", "name", statistics::tree_length),
    on("tmrcaStatistic", "name absolute includeStem forParent", statistics::tmrca),
    on("monophylyStatistic", "name inverse", statistics::monophyly),
    on("rateStatistic", "name mode internal external", statistics::rate),
    on("rateCovarianceStatistic", "name", statistics::rate_covariance),
    on("coalescentEventsStatistic", "", statistics::coalescent_events),
    on("statistic", "name", statistics::of_model),
    on("sumStatistic", "name elementwise", statistics::sum),
    on("productStatistic", "name elementwise | elementWise", statistics::product),

    on("uniformPrior", "lower upper", |r, n| priors::of_family(r, n, families::uniform)),
    on("normalPrior", "mean stdev", |r, n| priors::of_family(r, n, families::normal)),
    on("logNormalPrior", "mean stdev mu sigma offset meanInRealSpace", |r, n| priors::of_family(r, n, families::lognormal)),
    on("exponentialPrior", "mean offset", |r, n| priors::of_family(r, n, families::exponential)),
    on("gammaPrior", "shape scale offset", |r, n| priors::of_family(r, n, families::gamma)),
    on("invgammaPrior inverseGammaPrior", "shape scale offset", |r, n| priors::of_family(r, n, families::inverse_gamma)),
    on("laplacePrior", "mean scale", |r, n| priors::of_family(r, n, families::laplace)),
    on("betaPrior", "shape shapeB offset scale", |r, n| priors::of_family(r, n, families::beta)),
    on("oneOnXPrior jeffreysPrior", "", |r, n| priors::of_family(r, n, families::one_on_x)),
    on("dirichletPrior", "alpha counts sumsTo", priors::dirichlet),
    on("ctmcScalePrior", "reciprocal", priors::ctmc_scale),
    on("truncated", "lower upper", priors::truncated),
    on("cachedPrior", "", priors::cached),
    on("booleanLikelihood", "", priors::boolean),
    on("distributionLikelihood", "", priors::distribution_likelihood),
    on("uniformDistributionModel", "", |r, n| families::model(r, n, families::uniform)),
    on("normalDistributionModel", "", |r, n| families::model(r, n, families::normal)),
    on("logNormalDistributionModel", "meanInRealSpace stdevInRealSpace offset", |r, n| families::model(r, n, families::lognormal)),
    on("exponentialDistributionModel", "offset | meanInRealSpace", |r, n| families::model(r, n, families::exponential)),
    on("gammaDistributionModel", "offset", |r, n| families::model(r, n, families::gamma)),
    on("joint posterior prior likelihood compoundLikelihood workingPrior referencePrior", "| threads", priors::compound),

    on("operators", "sequential | optimizationSchedule", operators::schedule),
    on("scaleOperator", "weight scaleFactor scaleAll scaleAllIndependently autoOptimize | ignoreBounds df", operators::scale),
    on("upDownOperator", "weight scaleFactor autoOptimize", operators::up_down),
    on("deltaExchange", "weight delta parameterWeights integer autoOptimize", operators::delta_exchange),
    on("gmrfGridBlockUpdateOperator", "weight scaleFactor autoOptimize", skygrid::block_update),
    on("randomWalkOperator", "weight windowSize boundaryCondition autoOptimize", operators::random_walk),
    on("uniformOperator", "weight lower upper | autoOptimize", operators::uniform),
    on("uniformIntegerOperator", "weight lower upper count | autoOptimize", operators::uniform_integer),
    on("randomWalkIntegerOperator", "weight | windowSize autoOptimize", operators::integer_walk),
    on("swapOperator", "weight size | autoOptimize", operators::swap),
    on("subtreeSlide", "weight size gaussian autoOptimize targetAcceptance swapInRandomRate swapInRandomTrait",
        operators::subtree_slide),
    on("subtreeLeap", "weight size distanceKernel slideOnly autoOptimize targetAcceptance", operators::subtree_leap),
    on("narrowExchange", "weight | autoOptimize", |_, n| operators::on_tree(n, "Narrow Exchange", Kind::NarrowExchange)),
    on("wideExchange", "weight | autoOptimize", |_, n| operators::on_tree(n, "Wide Exchange", Kind::WideExchange)),
    on("wilsonBalding", "weight | autoOptimize", operators::wilson_balding),
    on("fixedHeightSubtreePruneRegraft subtreeJump", "weight | size autoOptimize",
        |_, n| operators::on_tree(n, "subtreeJump", Kind::FixedHeightRegraft)),

    on("mcmc",
        "chainLength autoOptimize adaptation operatorAnalysis temperature | name autoOptimizeDelay adaptationDelay \
         preBurnin fullEvaluation minOpsFullEvaluations evaluationThreshold smoothAcceptanceRatio spawn verbose",
        mcmc::mcmc),
    on("log", "logEvery fileName overwrite title format", logs::trace),
    on("column", "label dp sf width", logs::column),
    on("logTree",
        "logEvery fileName overwrite nexusFormat sortTranslationTable mapNamesToNumbers branchLengths dp | title",
        logs::trees),
    on("logCheckpoint", "checkpointEvery checkpointFinal fileName | overwrite", logs::checkpoints),
    on("report", "| fileName", mcmc::report),
    on("traceAnalysis", "| fileName burnIn stdError computeMSE", mcmc::summary),
    on("treeTraceAnalysis", "| fileName burnIn minCladeProbability credSetProbability shortReport", mcmc::summary),

    on("marginalLikelihoodEstimator",
        "chainLength pathSteps pathScheme alpha beta fixedValues linear burnin prerun printOperatorAnalysis | spawn lacing",
        estimators::estimator),
    on("pathLikelihood", "", estimators::path),
    on("normalReferencePrior normalWorkingPrior", "fileName parameterColumn parameterNames dimension burnin",
        |r, n| working_priors::kernels(r, n, KernelScale::Plain)),
    on("logTransformedNormalReferencePrior logTransformedNormalWorkingPrior",
        "fileName parameterColumn parameterNames dimension burnin", |r, n| working_priors::kernels(r, n, KernelScale::Log)),
    on("logitTransformedNormalReferencePrior logitTransformedNormalWorkingPrior",
        "fileName parameterColumn parameterNames dimension burnin upperLimit", working_priors::logit_kernels),
    on("productOfExponentialsPosteriorMeansLoess", "fileName parameterColumn dimension burnin",
        |r, n| working_priors::exponentials(r, n, true)),
    on("productOfExponentialsPosteriorMeans", "fileName parameterColumn dimension burnin",
        |r, n| working_priors::exponentials(r, n, false)),
    on("pathSamplingAnalysis", "fileName resultsFileName | burnIn", |r, n| estimators::path_analysis(r, n, Summary::PathSampling)),
    on("steppingStoneSamplingAnalysis", "fileName resultsFileName | burnIn",
        |r, n| estimators::path_analysis(r, n, Summary::SteppingStones)),
    on("generalizedSteppingStoneSamplingAnalysis", "fileName resultsFileName | burnIn",
        |r, n| estimators::path_analysis(r, n, Summary::GeneralizedSteppingStones)),
    on("harmonicMeanAnalysis", "fileName burnIn bootstrapLength smoothedEstimate", estimators::harmonic_mean),
    on("marginalLikelihoodAnalysis", "fileName burnIn bootstrapLength harmonicOnly", estimators::marginal_likelihood),
    on("aicmAnalysis", "fileName burnIn bootstrapLength", |r, n| estimators::posterior_analysis(r, n, PosteriorEstimator::Aicm)),
];

/// Wrappers, which mean something only to their parent, with their attributes.
#[rustfmt::skip]
const PARTS: &[(&str, &str)] = &[
    ("exclude counts frequencies kappa kappa1 kappa2 rates rateAC rateAG rateAT rateCG rateCT rateGT substitutionModel \
      mutationRate substitutionRate proportionInvariant rate distribution rateCategories partition constrainedTaxa \
      rootHeight populationSize growthRate doublingTime t50 model populationTree intervals treeIntervals birthRate \
      birthMinusDeathRate relativeDeathRate sampleProbability speciesTree mrca data ctmcScale up down taxonList \
      referenceTree samplers source destination populationSizes precisionParameter numGridPoints cutOff", ""),
    (NUMBER_PARTS, ""),
    ("attr property expectation", "name value"),
    ("relativeRate", "weight"),
    ("gammaShape", "gammaCategories discretization"),
    ("tmrca", "monophyletic"),
    ("distanceMatrix", "correction"),
    ("clade", "height"),
    ("nodeHeights", "internalNodes rootNode leafNodes"),
    ("trait", "name tag"),
    ("thetaColumn sourceColumn destinationColumn", "name"),
    ("likelihoodColumn", "name bootstrapLength"),
];

/// Wrappers that can hold a number as text.
const NUMBER_PARTS: &str = "mean stdev mu sigma precision shape scale lower upper";

/// The reader of the element of this name.
pub fn entry(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.names.split(' ').any(|known| known.eq_ignore_ascii_case(name)))
}

/// The attributes of the wrapper of this name.
pub fn part_attributes(name: &str) -> Option<&'static str> {
    PARTS.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, attributes)| attributes)
}

/// Whether text means anything in the element of this name.
pub fn holds_text(name: &str) -> bool {
    let mut names = ["sequence", "newick", "attr", "report"].into_iter().chain(NUMBER_PARTS.split(' '));
    names.any(|known| known.eq_ignore_ascii_case(name))
}

/// The name of every element that builds something.
pub fn supported_elements() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().flat_map(|entry| entry.names.split(' '))
}

/// Those names, and the wrappers'.
pub fn known_names() -> impl Iterator<Item = &'static str> {
    supported_elements().chain(PARTS.iter().flat_map(|(names, _)| names.split(' ')))
}

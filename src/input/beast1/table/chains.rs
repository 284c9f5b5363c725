//! Chains, their logs, and marginal likelihoods.

use super::{Entry, on};
use crate::input::beast1::{estimators, logs, mcmc, working_priors};
use crate::{evidence::path::PosteriorEstimator, model::KernelScale, run::tasks::Summary};

#[rustfmt::skip]
pub const ENTRIES: &[Entry] = &[
    on("mcmc",
        "chainLength statesPerCycle autoOptimize adaptation operatorAnalysis temperature | name autoOptimizeDelay adaptationDelay \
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

#[rustfmt::skip]
pub const PARTS: &[(&str, &str)] = &[
    ("samplers source destination", ""),
    ("property expectation", "name value"),
    ("trait", "name tag"),
    ("thetaColumn sourceColumn destinationColumn", "name"),
    ("likelihoodColumn", "name bootstrapLength"),
];

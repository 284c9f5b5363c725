//! The classes that are read, and the packages of those that are not.

use std::collections::HashSet;

use super::graph::Graph;
use crate::input::Problem;

const MODELS: &str = "Alignment FilteredAlignment Sequence Taxon TaxonSet TraitSet Nucleotide Aminoacid Binary \
    RealParameter IntegerParameter BooleanParameter Sum State Tree RandomTree ClusterTree TreeParser \
    CalibratedYuleInitialTree Frequencies JukesCantor HKY TN93 GTR SYM TIM TVM GeneralSubstitutionModel WAG JTT Blosum62 \
    Dayhoff CPREV MTREV SiteModel StrictClockModel UCRelaxedClockModel RandomLocalClockModel TreeLikelihood \
    ThreadedTreeLikelihood BeagleTreeLikelihood CompoundDistribution Prior MRCAPrior CalibrationPoint Coalescent \
    TreeIntervals ConstantPopulation ExponentialGrowth BayesianSkyline MarkovChainDistribution YuleModel \
    BirthDeathGernhard08Model CalibratedYuleModel Uniform OneOnX Normal LogNormalDistributionModel Exponential Gamma \
    InverseGamma LaplaceDistribution Beta Poisson ChiSquare Dirichlet Logger NSLogger TreeHeightLogger TreeStatLogger \
    TreeWithMetaDataLogger RateStatistic ESS MCMC NS MultiThreadedNS PathSampler OperatorSchedule KernelDistribution$Bactrian \
    RNNIMetric RobinsonsFouldMetric";

/// The classes that name what they move. So does `Uniform`, where it is no distribution.
pub const OPERATORS: &str = "ScaleOperator BactrianScaleOperator UpDownOperator BactrianUpDownOperator DeltaExchangeOperator \
    BactrianDeltaExchangeOperator RealRandomWalkOperator BactrianRandomWalkOperator BactrianIntervalOperator SliceOperator \
    UniformOperator IntUniformOperator IntRandomWalkOperator SwapOperator BitFlipOperator SubtreeSlide BactrianSubtreeSlide \
    Exchange WilsonBalding BactrianNodeOperator EpochFlexOperator TreeStretchOperator TipDatesRandomWalker \
    BactrianTipDatesRandomWalker TipDatesScaler AdaptableOperatorSampler AdaptableVarianceMultivariateNormalOperator \
    Transform$LogTransform Transform$NoTransform Transform$LogitTransform Transform$LogConstrainedSumTransform \
    UcldScalerOperator SimpleDistance SmallPulley InConstantDistanceOperator SampleFromPriorOperator NEROperator";

/// How the names of those classes can start, with or without the file's namespaces.
const STEMS: &str = "beast base core evolution inference math util alignment branchratemodel coalescent datatype \
    distribution distributions kernel likelihood operator operators parameter sitemodel speciation substitutionmodel tree \
    orc consoperators gss nestedsampling modelselection beastlabs";

/// Packages, each with the first parts of its classes' names, or the classes themselves.
const PACKAGES: [(&str, &str); 20] = [
    ("BDSKY", "bdsky BirthDeathSkylineModel"),
    ("BDMM", "bdmm bdmmprime BirthDeathMigrationModel"),
    ("SA", "sa SABirthDeathModel LeafToSampledAncestorJump SAWilsonBalding SAExchange SAUniform SAScaleOperator"),
    ("StarBEAST2", "starbeast2"),
    ("StarBeast3", "starbeast3"),
    ("BEAST_CLASSIC", "beastclassic AncestralStateTreeLikelihood AlignmentFromTrait SVSGeneralSubstitutionModel"),
    ("BEASTLabs", "beastlabs"),
    ("bModelTest", "bmodeltest BEASTModelTestSiteModel NucleotideRevJumpSubstModel"),
    ("MASCOT", "mascot Mascot"),
    ("MultiTypeTree", "multitypetree MultiTypeTree StructuredCoalescentMultiTypeTree"),
    ("feast", "feast"),
    ("SNAPP", "snap"),
    ("CoupledMCMC", "coupledMCMC CoupledMCMC"),
    ("BICEPS", "biceps"),
    ("MM", "morphmodels LewisMK"),
    ("OBAMA", "obama"),
    ("CoalRe", "coalre"),
    ("ORC", "orc"),
    ("MODEL_SELECTION", "modelselection"),
    ("NS", "nestedsampling"),
];

pub fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

/// ORC has a narrow exchange for each choice of distances to keep.
pub fn family(class: &str) -> &str {
    if class.contains("NEROperator") { "NEROperator" } else { class }
}

/// One error for each class that is not read.
pub fn refusals(graph: &Graph) -> Vec<Problem> {
    let (mut seen, mut problems) = (HashSet::new(), Vec::new());
    for node in graph.nodes().filter(|node| seen.insert(&node.object().spec)) {
        let (spec, class) = (node.object().spec.trim(), family(node.class()));
        let stem = spec.split_once('.').map_or("beast", |(stem, _)| stem);
        if is_among(STEMS, stem) && (is_among(MODELS, class) || is_among(OPERATORS, class)) {
            continue;
        }
        problems.push(match PACKAGES.iter().find(|(_, names)| is_among(names, stem) || is_among(names, class)) {
            Some((package, _)) => node.error(format!("`{spec}`, of the package {package}, is not supported")),
            None => node
                .error(format!("`{spec}` is not a supported class"))
                .with_nearest(class, MODELS.split(' ').chain(OPERATORS.split(' ')).filter(|&known| known != class)),
        });
    }
    problems
}

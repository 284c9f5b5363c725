//! One tree that summarises a sample of trees, with the annotations of BEAST's TreeAnnotator.
//!
//! A first pass over the files counts clades, from which the topology is chosen. A second collects the values at its
//! nodes. Trees are parsed in parallel and added in their order, so the number of threads changes nothing.

mod attribute;
mod census;
mod collect;
mod passes;
mod shape;
mod topology;
mod write;

use std::path::PathBuf;

use super::BurnIn;
use crate::data::lines::FileError;
use census::Census;
use collect::Collection;
use passes::Passes;
use topology::Chosen;

/// What to build. The defaults are those of TreeAnnotator X.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How the topology is chosen.
    pub topology: Topology,
    /// Where its nodes are put.
    pub heights: Heights,
    /// What is discarded from the start of each file.
    pub burn_in: BurnIn,
    /// At least this many trees of each file are discarded.
    pub burn_in_trees: usize,
    /// A clade with a lower posterior probability gets no annotation but that.
    pub least_posterior: f64,
    /// The same for a clade in fewer trees.
    pub least_count: usize,
    /// Whether integers are states, not quantities.
    pub integers_are_discrete: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            topology: Topology::Hipstr,
            heights: Heights::Mean,
            burn_in: BurnIn::States(0),
            burn_in_trees: 0,
            least_posterior: 0.0,
            least_count: 5,
            integers_are_discrete: false,
        }
    }
}

/// The ways to choose a topology.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topology {
    /// The highest product of clade probabilities among all trees that can be put together from sampled splits.
    Hipstr,
    /// The same among those with as many as possible of the clades that most trees have.
    MajorityRuleHipstr,
    /// The sampled tree with the highest product of clade probabilities, and the first of equals.
    MaximumCladeCredibility,
    /// Just the clades that most trees have.
    MajorityRule,
    /// The first tree of this file.
    Target(PathBuf),
}

/// The ways to set a node's height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heights {
    /// As in the sampled or given tree. A tree that was put together has none to keep, and gets means.
    Keep,
    /// The median over the trees that have the clade.
    Median,
    /// The mean over the trees that have the clade.
    Mean,
    /// The mean over all trees of the height of the clade's common ancestor, which gives no negative branch.
    CommonAncestor,
}

/// An annotated tree.
#[derive(Clone, Debug, PartialEq)]
pub struct SummaryTree {
    /// The number of trees summarised.
    pub trees: usize,
    /// The number discarded as burn-in.
    pub discarded: usize,
    /// The number of distinct clades in the sample.
    pub clades: usize,
    /// The nodes, each followed by all its descendants.
    pub nodes: Vec<SummaryNode>,
    /// What the user should know about the input or the result.
    pub warnings: Vec<String>,
}

/// A node of a [`SummaryTree`].
#[derive(Clone, Debug, PartialEq)]
pub struct SummaryNode {
    /// The parent's index. The root has none.
    pub parent: Option<usize>,
    /// A tip's name.
    pub taxon: Option<String>,
    /// The time before the youngest tip. Means and medians can put a node above its parent.
    pub height: f64,
    /// The 95% HPD interval of the height, unless that is fixed or the clade is too rare.
    pub height_hpd: Option<(f64, f64)>,
    /// The share of trees that have the clade.
    pub posterior: f64,
    /// The annotations, under TreeAnnotator's keys.
    pub attributes: Vec<(String, Annotation)>,
}

/// The value of an annotation.
#[derive(Clone, Debug, PartialEq)]
pub enum Annotation {
    /// A mean, a median or a probability.
    Number(f64),
    /// An interval, or the probabilities of states.
    Numbers(Vec<f64>),
    /// The most probable state.
    Text(String),
    /// All states, the most probable first.
    Texts(Vec<String>),
}

/// Summarises the trees of one or more files with the same taxa. Trees that are added meanwhile are left out.
pub fn summarise(files: &[PathBuf], settings: &Settings) -> Result<SummaryTree, FileError> {
    let mut passes = Passes::open(files, settings.burn_in, settings.burn_in_trees)?;
    // A fault in the target is found before the long passes.
    let target = match &settings.topology {
        Topology::Target(path) => Some(topology::read_target(path, passes.taxa(), settings.heights)?),
        _ => None,
    };
    let census = Census::take(&mut passes)?;
    let clades = census.distinct_clades();
    let chosen = match (target, &settings.topology) {
        (Some(target), _) => Chosen::given(target, census),
        (_, Topology::MaximumCladeCredibility) => Chosen::most_credible(&census.into_forest()),
        (_, Topology::MajorityRule) => Chosen::majority_rule(&census.into_forest()),
        (_, topology) => Chosen::hipstr(&census.into_forest(), *topology == Topology::MajorityRuleHipstr),
    };
    let collection = Collection::gather(&mut passes, &chosen, settings.heights)?;
    let mut warnings = passes.warnings();
    warnings.extend(collection.warnings());
    let nodes = collection.into_nodes(passes.taxa(), settings);
    let inverted = nodes.iter().filter(|node| node.parent.is_some_and(|parent| nodes[parent].height < node.height));
    if let count @ 1.. = inverted.count() {
        warnings.push(format!("negative branch lengths: {count}; common ancestor heights (-heights ca) give none"));
    }
    Ok(SummaryTree { trees: passes.kept(), discarded: passes.discarded(), clades, nodes, warnings })
}

impl SummaryTree {
    /// The logarithm of the product of the clades' probabilities.
    pub fn log_clade_credibility(&self) -> f64 {
        self.nodes.iter().map(|node| node.posterior.ln()).sum()
    }
}

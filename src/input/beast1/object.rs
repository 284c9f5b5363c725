//! The things that elements build, and the roles in which a parent can take them.

use std::{rc::Rc, sync::Arc};

use super::{
    ancestry::Reconstruction,
    blocks::{Block, Gradient, Transform},
    clocks::NamedClock,
    empirical_trees::EmpiricalTree,
    estimators::{NamedPath, Printed},
    mcmc::MainChain,
    parameters::NamedParameter,
    priors::Density,
    sequences::{Aligned, Sequence, Sites},
    starting_trees::Start,
    statistics::NamedStatistic,
    substitution::{Frequencies, NamedSiteModel, NamedSubstitution},
    taxa::{Dated, Taxa, Taxon},
    tree_model::NamedTree,
    tree_priors::Speciation,
};
use crate::{
    data::alphabet::Alphabet,
    model::{Demography, Distribution},
    run::{Checkpoints, Columns, Trace, TreeLog},
    sampler::Operator,
};

/// A role that some objects can play.
pub trait FromObject: Sized {
    /// The role's name in messages.
    const KIND: &'static str;

    fn from_object(object: &Object) -> Option<Self>;
}

/// Declares each kind of object with its own role, and the other objects that can stand in for it.
macro_rules! objects {
    ($($variant:ident($type:ty) = $kind:literal $(, $other:pat => $conversion:expr)*;)*) => {
        /// What an element builds.
        #[derive(Clone)]
        pub enum Object {
            $($variant($type),)*
            /// Nothing that another element could use.
            Done,
        }

        impl Object {
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $kind,)*
                    Self::Done => "complete in itself",
                }
            }
        }

        $(impl FromObject for $type {
            const KIND: &'static str = $kind;

            fn from_object(object: &Object) -> Option<Self> {
                match object {
                    Object::$variant(value) => Some(Clone::clone(value)),
                    $($other => Some($conversion),)*
                    _ => None,
                }
            }
        })*
    };
}

objects! {
    Date(Dated) = "a date";
    Taxon(Rc<Taxon>) = "a taxon";
    Taxa(Taxa) = "a set of taxa",
        Object::Taxon(taxon) => Taxa(Rc::new([taxon.clone()])),
        Object::Alignment(Aligned { taxa, .. }) | Object::Sites(Sites { taxa, .. }) => taxa.clone(),
        Object::Tree(tree) | Object::EmpiricalTree(EmpiricalTree { tree, .. }) => tree.taxa.clone();
    Sequence(Sequence) = "a sequence";
    Alignment(Aligned) = "an alignment";
    Sites(Sites) = "an alignment or its patterns", Object::Alignment(aligned) => aligned.all_sites();
    DataType(Arc<Alphabet>) = "a data type";
    ConstantSites(Vec<u64>) = "a count of constant sites";
    Parameter(NamedParameter) = "a parameter";
    Statistic(NamedStatistic) = "a parameter or a statistic", Object::Parameter(parameter) => parameter.statistic();
    Frequencies(Frequencies) = "a frequency model";
    Substitution(NamedSubstitution) = "a substitution model";
    SiteModel(NamedSiteModel) = "a site model";
    Clock(NamedClock) = "a clock";
    Demography(Demography) = "a model of population size";
    Speciation(Speciation) = "a Yule or birth-death model";
    Start(Start) = "a starting tree";
    EmpiricalTree(EmpiricalTree) = "an empirical distribution of trees";
    Tree(NamedTree) = "a tree model", Object::EmpiricalTree(sample) => sample.tree.clone();
    Distribution(Distribution) = "a distribution";
    Reconstruction(Rc<Reconstruction>) = "a likelihood with ancestral states";
    Density(Density) = "a prior or a likelihood",
        Object::Reconstruction(history) => history.density.clone(),
        Object::Substitution(NamedSubstitution { connected: Some(density), .. }) => density.clone(),
        Object::Clock(clock) => clock.density.clone();
    Path(NamedPath) = "a <pathLikelihood>";
    Chain(MainChain) = "an <mcmc>";
    Printed(Printed) = "an analysis of a log";
    Operator(Operator) = "an operator";
    Block(Block) = "an operator", Object::Operator(operator) => Block(vec![operator.clone()]);
    Transform(Transform) = "a transform";
    Gradient(Gradient) = "a gradient";
    Schedule(Vec<Operator>) = "a list of operators";
    Columns(Vec<Columns>) = "something to log",
        Object::Parameter(parameter) => vec![parameter.statistic().columns()],
        Object::Statistic(statistic) => vec![statistic.columns()],
        Object::Reconstruction(history) => history.columns(),
        Object::Substitution(NamedSubstitution { connected: Some(density), .. }) => vec![density.columns()],
        Object::EmpiricalTree(sample) => vec![sample.index("empiricalTreeNumber").columns()],
        Object::Path(path) => vec![path.columns()],
        Object::Density(density) | Object::Clock(NamedClock { density, .. }) => vec![density.columns()];
    Trace(Trace) = "a log";
    TreeLog(TreeLog) = "a tree log";
    Checkpoints(Checkpoints) = "a request for checkpoints";
}

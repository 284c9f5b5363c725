//! The factors of a posterior: priors on parameters and on trees, and their products.

use std::collections::HashSet;

use super::{Node, Read, Reader};
use crate::{
    input::{
        Positive,
        skyline::deal_groups,
        value::{ANY, NOT_NEGATIVE, UNIT},
    },
    model::{BirthDeath, BirthDeathScaling, Coalescent, Demography, GammaChain, Growth, Skyline, Term, TermId, TreeId},
};

impl Reader {
    /// The terms whose sum is an object's log density.
    pub(super) fn density(&mut self, node: Node) -> Read<Vec<TermId>> {
        if let Some(terms) = self.densities.get(&node.index) {
            return Ok(terms.clone());
        }
        let terms = match node.class() {
            "CompoundDistribution" => self.compound(node, false)?,
            "Prior" => self.prior(node)?,
            "MRCAPrior" => self.ancestor_prior(node)?,
            "CalibratedYuleModel" => self.calibrated_yule(node)?,
            _ => {
                let term = self.term(node)?;
                vec![self.add_term(node, node.label(), term)]
            }
        };
        self.densities.insert(node.index, terms.clone());
        Ok(terms)
    }

    /// A product. As in BEAST, the factor to leave out for the prior is the one whose id is `likelihood`.
    pub(super) fn compound(&mut self, node: Node, from_prior: bool) -> Read<Vec<TermId>> {
        node.skip("useThreads threads");
        let (mut terms, mut seen, is_ignored) = (Vec::new(), HashSet::new(), node.or("ignore", false)?);
        let mut factors = node.children("distribution")?;
        if from_prior {
            let place = factors.iter().position(|factor| factor.id() == Some("likelihood"));
            let fault = || node.missing("a factor with the id `likelihood`, to sample from the prior");
            self.density(factors.remove(place.ok_or_else(fault)?))?;
        }
        for factor in factors {
            let mut own = self.density(factor)?;
            // A constraint is the same however often it is made.
            own.retain(|term| !(seen.contains(term) && matches!(self.analysis.model.term(*term), Term::Constraint(_))));
            if let Some(&term) = own.iter().find(|&&term| !seen.insert(term)) {
                return Err(node.error(format!("`{}` would be counted twice", self.analysis.model.name(term))));
            }
            terms.extend(own.into_iter().filter(|_| !is_ignored));
        }
        self.densities.insert(node.index, terms.clone());
        Ok(terms)
    }

    fn prior(&mut self, node: Node) -> Read<Vec<TermId>> {
        let (of, law) = (node.child("x")?, node.child("distr")?);
        let name = format!("{} on {}", node.label(), of.label());
        if law.class() == "Dirichlet" {
            let (concentrations, values) =
                (self.constants(law, "alpha", NOT_NEGATIVE)?, self.vector(node, "x", NOT_NEGATIVE)?);
            if concentrations.len() != values.len() || concentrations.contains(&0.0) {
                return Err(law.error_at("alpha", format!("`alpha` needs {} values above zero", values.len())));
            }
            // BEAST 2's formula takes the values as they are, whatever their sum.
            let sum: f64 = values.iter().map(|&slot| self.state()[slot]).sum();
            let constant = Term::Constant(concentrations.iter().sum::<f64>() * sum.ln());
            let terms = [Term::Dirichlet { values, concentrations, sum }, constant];
            return Ok(terms.map(|term| self.add_term(node, name.clone(), term)).into());
        }
        let term = Term::Prior(self.distribution(law)?, vec![self.function(of)?]);
        let term = self.add_term(node, name, term);
        self.implied.extend(self.rates.contains_key(&of.index).then_some(term));
        Ok(vec![term])
    }

    fn term(&mut self, node: Node) -> Read<Term> {
        Ok(match node.class() {
            "TreeLikelihood" | "ThreadedTreeLikelihood" | "BeagleTreeLikelihood" => self.likelihood(node)?,
            "Coalescent" => {
                let tree = self.coalescing_tree(node, "coalescent")?;
                Term::density(Coalescent::new(tree, self.demography(node.child("populationModel")?)?))
            }
            "BayesianSkyline" => {
                let (tree, groups) =
                    (self.coalescing_tree(node, "stepwise skyline")?, self.vector(node, "groupSizes", ANY)?);
                let sizes = self.sized(node, "popSizes", groups.len(), NOT_NEGATIVE)?;
                deal_groups(self.state(), tree, &groups, false).map_err(|cause| node.error_at("groupSizes", cause))?;
                Term::density(Skyline::new(tree, sizes, groups))
            }
            "MarkovChainDistribution" => {
                node.only("uselog", "false")?;
                node.only("useLogNormal", "false")?;
                let mut values = self.vector(node, "parameter", NOT_NEGATIVE)?;
                if node.or("reverse", false)? {
                    values.reverse();
                }
                let (shape, jeffreys) = (node.or("shape", Positive(1.0))?.0, node.or("jeffreys", false)?);
                Term::density(GammaChain { values, shape, jeffreys })
            }
            "YuleModel" | "BirthDeathGernhard08Model" => self.birth_death(node)?,
            _ => return Err(node.is_not("a prior or a likelihood")),
        })
    }

    fn coalescing_tree(&mut self, node: Node, name: &str) -> Read<TreeId> {
        let holder = node.maybe_child("treeIntervals")?.map_or(Ok(node), |it| it.of_class("TreeIntervals"))?;
        let tree = self.tree(holder.child("tree")?)?;
        self.describe(node, format_args!("{name} on {}", tree.name));
        Ok(tree.id)
    }

    pub(super) fn demography(&mut self, node: Node) -> Read<Demography> {
        let growth = match node.class() {
            "ConstantPopulation" => None,
            "ExponentialGrowth" => Some(Growth::Rate(self.number(node, "growthRate", ANY)?)),
            _ => return Err(node.is_not("a population model")),
        };
        Ok(Demography { size: self.number(node, "popSize", NOT_NEGATIVE)?, growth, half_time: None })
    }

    fn birth_death(&mut self, node: Node) -> Read<Term> {
        use BirthDeathScaling::{Labeled, Oriented, TimesOnly, Unscaled};
        node.only("conditionalOnRoot", "false")?;
        let (tree, growth) = (self.tree(node.child("tree")?)?, self.number(node, "birthDiffRate", NOT_NEGATIVE)?);
        let turnover = self.maybe_number(node, "relativeDeathRate", UNIT)?;
        let sampling = self.maybe_number(node, "sampleProbability", UNIT)?;
        let scalings = [("unscaled", Unscaled), ("timesonly", TimesOnly), ("oriented", Oriented), ("labeled", Labeled)];
        self.describe(node, format_args!("{} prior on {}", turnover.map_or("Yule", |_| "birth-death"), tree.name));
        Ok(Term::density(BirthDeath::new(tree.id, growth, turnover, sampling, node.choice("type", &scalings)?)))
    }
}

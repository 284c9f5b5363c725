//! A density as a product of small factors over blocks of the state, and the integrals among them that are known.

use std::collections::{BTreeMap, BTreeSet};

use statrs::function::gamma::ln_gamma;

use super::numbers::NumberLaw;
use super::trees::TreeLaw;
use super::{Variable, apart};
use crate::model::{BranchValues, Clock, Entry, Family, KernelDensity, Model, Slot, Statistic, Term, TermId, TreeId};
use crate::sampler::{Dimensions, KeptSum, Operator, UnknownSpace};

/// A part of the state that is integrated over as a whole.
#[derive(Clone, Debug)]
pub(super) enum Block {
    Number(Slot),
    Sum(KeptSum),
    /// With whether its topology is free.
    Tree(TreeId, bool),
    /// With the number of categories.
    Categories(BranchValues, usize),
}

#[derive(Clone, Debug)]
pub(super) struct Factor {
    pub term: Term,
    /// The caller's term that it is a part of.
    pub origin: TermId,
    /// The blocks that it reads, each by its first variable.
    pub reads: BTreeSet<Variable>,
}

#[derive(Clone, Debug)]
pub(super) struct Product {
    /// The state, without terms. Its bounds are narrowed to the factors' supports.
    pub model: Model,
    pub blocks: BTreeMap<Variable, Block>,
    pub factors: Vec<Factor>,
    /// The uniform priors on slots, which live on as bounds and in the constant.
    pub flat: BTreeMap<Slot, TermId>,
    constant: f64,
}

/// The slot, if a prior's statistics are just that.
pub(super) fn only_slot(statistics: &[Statistic]) -> Option<Slot> {
    match statistics {
        [Statistic::Parameter(entries)] if let [Entry::Value(slot)] = entries[..] => Some(slot),
        _ => None,
    }
}

/// A term's independent factors.
fn split(term: &Term) -> Vec<Term> {
    let singles = |statistic: &Statistic| match statistic {
        Statistic::Parameter(entries) => entries.iter().map(|&entry| Statistic::Parameter(vec![entry])).collect(),
        _ => vec![statistic.clone()],
    };
    match term {
        Term::Prior(law, of) => of.iter().flat_map(singles).map(|of| Term::Prior(*law, vec![of])).collect(),
        Term::CtmcScale(rates, tree) => rates.iter().map(|&rate| Term::CtmcScale(vec![rate], *tree)).collect(),
        Term::Constraint(of) => of.iter().map(|of| Term::Constraint(vec![of.clone()])).collect(),
        Term::TreeLikelihood(_) => vec![],
        _ => vec![term.clone()],
    }
}

/// The slots whose range a factor limits, each with that range.
fn ranges(term: &Term) -> Vec<(Slot, (f64, f64))> {
    match term {
        Term::Prior(law, of) => only_slot(of).map(|slot| (slot, law.support())).into_iter().collect(),
        Term::CtmcScale(slots, _) | Term::Dirichlet { values: slots, .. } => {
            slots.iter().map(|&slot| (slot, (0.0, f64::INFINITY))).collect()
        }
        Term::Density(density) if let Some(kernel) = density.downcast_ref::<KernelDensity>() => {
            vec![(kernel.slot(), (kernel.quantile(0.0), kernel.quantile(1.0)))]
        }
        _ => vec![],
    }
}

impl Product {
    /// The product of `terms` where `within` is positive. Any tree prior is taken to be positive everywhere.
    pub fn new(
        model: &Model,
        operators: &[Operator],
        terms: &[TermId],
        within: &[TermId],
    ) -> Result<Self, UnknownSpace> {
        let mut dimensions = Dimensions::new(model, operators)?;
        let with_slots = |(part, name)| (apart::slots(&part, model.state()), Vec::new(), part, name);
        let mut parts: Vec<_> = std::mem::take(&mut dimensions.apart).into_iter().map(with_slots).collect();
        let (mut product, owners) = Self::empty(model, dimensions);
        let within = within.iter().filter(|term| !terms.contains(term));
        for (&origin, counts) in terms.iter().map(|term| (term, true)).chain(within.map(|term| (term, false))) {
            for term in split(model.term(origin)) {
                for (slot, (lower, upper)) in ranges(&term) {
                    product.model.state_mut().restrict(slot, lower, upper);
                }
                let Some(term) = (if counts { product.absorb(term, origin) } else { product.indicator(term) }) else {
                    continue;
                };
                let (slots, trees) = model.inputs().expand(&term.sources());
                let read = slots.iter().copied().map(Variable::Number).chain(trees.into_iter().map(Variable::Tree));
                let reads: BTreeSet<_> = read.filter_map(|variable| owners.get(&variable).copied()).collect();
                let mut read_apart = parts.iter_mut().filter(|part| slots.iter().any(|slot| part.0.contains(slot)));
                match (read_apart.next(), read_apart.next()) {
                    (None, _) => product.factors.push(Factor { term, origin, reads }),
                    (Some((_, factors, ..)), None) if reads.is_empty() => factors.push(term),
                    (Some((.., name)), _) => return Err(UnknownSpace(name.clone())),
                }
            }
        }
        for (_, factors, part, name) in parts {
            product.constant += apart::log_mass(&part, &factors, product.model.state()).ok_or(UnknownSpace(name))?;
        }
        Ok(product)
    }

    /// The product without factors, and the block of each free variable.
    fn empty(model: &Model, dimensions: Dimensions) -> (Self, BTreeMap<Variable, Variable>) {
        let (mut model, mut blocks, mut owners) = (model.without_terms(), BTreeMap::new(), BTreeMap::new());
        let mut add = |block: Block, members: Vec<Variable>| {
            owners.extend(members.iter().map(|&member| (member, members[0])));
            blocks.insert(members[0], block);
        };
        for number in dimensions.numbers {
            model.state_mut().restrict(number.slot, number.lower, number.upper);
            add(Block::Number(number.slot), vec![Variable::Number(number.slot)]);
        }
        for sum in dimensions.sums {
            let members = sum.members.iter().map(|member| Variable::Number(member.0)).collect();
            add(Block::Sum(sum), members);
        }
        dimensions.trees.into_iter().for_each(|(id, free)| add(Block::Tree(id, free), vec![Variable::Tree(id)]));
        for clock in dimensions.clocks {
            if let Clock::Relaxed(clock) = &model.inputs()[clock] {
                let members = clock.categories.slots().map(Variable::Number).collect();
                add(Block::Categories(clock.categories, clock.category_count()), members);
            }
        }
        (Self { model, blocks, factors: Vec::new(), flat: BTreeMap::new(), constant: 0.0 }, owners)
    }

    /// Takes a uniform prior on a slot into the constant, and returns any other factor.
    fn absorb(&mut self, term: Term, origin: TermId) -> Option<Term> {
        match &term {
            Term::Prior(law, of) if let (Family::Uniform(..), Some(slot)) = (law.family, only_slot(of)) => {
                self.constant += law.log_density(self.model.state(), self.model.state()[slot]);
                self.flat.insert(slot, origin);
                None
            }
            _ => Some(term),
        }
    }

    /// A factor that is constant where a term is positive, unless the bounds see to that. The constant makes up for it.
    fn indicator(&mut self, term: Term) -> Option<Term> {
        match term {
            Term::Prior(law, of) if only_slot(&of).is_none() => {
                let (lower, upper) = law.support();
                let is_signed = matches!(
                    of[0],
                    Statistic::Linear { .. }
                        | Statistic::RateCovariance(..)
                        | Statistic::Sum(_)
                        | Statistic::Product(_)
                );
                if upper == f64::INFINITY && lower <= if is_signed { f64::NEG_INFINITY } else { 0.0 } {
                    return None;
                }
                if (upper - lower).is_finite() {
                    self.constant += of[0].dimension(self.model.inputs()) as f64 * (upper - lower).ln();
                }
                Some(Term::Prior(Family::Uniform(lower, upper).into(), of))
            }
            Term::Constraint(_) => Some(term),
            _ => None,
        }
    }

    /// A slot's bounds.
    pub fn bounds(&self, slot: Slot) -> (f64, f64) {
        self.model.state().bounds(Entry::Value(slot))
    }

    /// The factors that read a block.
    pub fn readers(&self, block: Variable) -> impl Iterator<Item = &Factor> {
        self.factors.iter().filter(move |factor| factor.reads.contains(&block))
    }

    /// Takes out the constant factors and the blocks with a known integral, and returns the logarithm of all that.
    ///
    /// The blocks in `spared` stay.
    pub fn integrate_known(&mut self, spared: &[Variable]) -> f64 {
        let mut fixed = self.model.clone();
        let constant = self.factors.extract_if(.., |factor| factor.reads.is_empty());
        let constant: Vec<_> = constant.map(|factor| fixed.add_term("", factor.term)).collect();
        fixed.reset();
        let mut sum = std::mem::take(&mut self.constant) + fixed.log_density(&constant);
        let next = |product: &Self| {
            let mut blocks = product.blocks.keys().filter(|block| !spared.contains(block));
            blocks.find_map(|&block| Some((block, product.known(block)?)))
        };
        while let Some((block, integral)) = next(self) {
            self.blocks.remove(&block);
            self.factors.retain(|factor| !factor.reads.contains(&block));
            sum += integral;
        }
        sum
    }

    /// The log integral over a block, if one factor at most reads it, and the other blocks have no say in the result.
    fn known(&self, key: Variable) -> Option<f64> {
        let (state, mut readers) = (self.model.state(), self.readers(key));
        let (factor, None) = (readers.next(), readers.next()) else { return None };
        match (&self.blocks[&key], factor) {
            (&Block::Number(slot), None) => Some((self.bounds(slot).1 - self.bounds(slot).0).ln()),
            (&Block::Number(slot), Some(factor)) => {
                let (law, bounds) = (NumberLaw::of(&factor.term, slot, state)?, self.bounds(slot));
                (factor.reads.len() == 1 || law.lies_within(bounds)).then(|| law.mass(state, bounds).ln())
            }
            (Block::Sum(sum), factor) => self.known_sum(sum, factor),
            (&Block::Tree(id, free), factor) => TreeLaw::of(&factor?.term, id, state)?.known_log_mass(self, id, free),
            (&Block::Categories(values, count), None) => {
                Some((state[values.tree].node_count() - 1) as f64 * (count as f64).ln())
            }
            (Block::Categories(..), Some(_)) => None,
        }
    }

    fn known_sum(&self, KeptSum { members, total }: &KeptSum, factor: Option<&Factor>) -> Option<f64> {
        let is_unbounded = |&(slot, weight): &(Slot, f64)| {
            self.bounds(slot).0 <= 1e-9 * total / weight && self.bounds(slot).1 * weight >= (1.0 - 1e-9) * total
        };
        members.iter().all(is_unbounded).then_some(())?;
        match factor.map(|factor| &factor.term) {
            None => {
                let edges: f64 = members[..members.len() - 1].iter().map(|member| (total / member.1).ln()).sum();
                Some(edges - ln_gamma(members.len() as f64))
            }
            Some(Term::Dirichlet { values, sum, .. }) if values.len() == members.len() => members
                .iter()
                .all(|&(slot, weight)| values.contains(&slot) && weight == members[0].1)
                .then(|| -sum.ln()),
            Some(_) => None,
        }
    }

    /// Splits it into products that have no block in common.
    pub fn into_parts(mut self) -> Vec<Self> {
        let (mut blocks, mut factors) = (std::mem::take(&mut self.blocks), std::mem::take(&mut self.factors));
        let mut parts = Vec::new();
        while let Some((key, block)) = blocks.pop_first() {
            let (mut part, mut unvisited) = (self.clone(), vec![(key, block)]);
            while let Some((key, block)) = unvisited.pop() {
                part.blocks.insert(key, block);
                for factor in factors.extract_if(.., |factor| factor.reads.contains(&key)) {
                    unvisited.extend(factor.reads.iter().filter_map(|read| blocks.remove_entry(read)));
                    part.factors.push(factor);
                }
            }
            parts.push(part);
        }
        parts
    }
}

//! Draws the blocks of a product one after another, each from its own factor where it has one.

use std::collections::BTreeSet;

use rand::RngExt;

use super::Variable;
use super::numbers::NumberLaw;
use super::product::{Block, Factor, Product};
use super::trees::{TreeLaw, Twin};
use crate::evidence::chart::{Chart, Line};
use crate::model::{BranchValues, Coalescent, Demography, Entry, Model, Slot, State, Statistic, Term, TreeId};
use crate::sampler::{Interval, Rng};
use crate::simulate::coalescent::Clades;

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Takes a normal score.
    Quantile(Slot, NumberLaw),
    /// Takes coordinates, counted from those of the first state.
    Chart(Chart, Vec<f64>),
    Tree(Box<Twin>),
    Categories(BranchValues, usize),
}

/// The steps that draw a state, and what becomes of each factor.
#[derive(Clone, Debug)]
pub(super) struct Forward {
    pub model: Model,
    pub steps: Vec<Step>,
    /// The tree priors and constraints that the draws follow.
    pub followed: Vec<Term>,
    /// The densities that stand in for missing tree priors, by which a draw's weight is divided.
    pub stand_ins: Vec<Term>,
    /// The factors of a draw's weight.
    pub weights: Vec<Term>,
}

impl Forward {
    /// Unless `by_quantiles`, every number is reached through a chart, and its prior is a weight.
    pub fn new(product: &Product, by_quantiles: bool) -> Self {
        let model = product.model.clone();
        let mut forward = Self { model, steps: vec![], followed: vec![], stand_ins: vec![], weights: vec![] };
        let (state, mut factors) = (product.model.state(), product.factors.clone());
        let is_law = |factor: &Factor, key| match product.blocks[&key] {
            Block::Number(slot) => by_quantiles && NumberLaw::of(&factor.term, slot, state).is_some(),
            Block::Tree(id, _) => TreeLaw::of(&factor.term, id, state).is_some(),
            _ => false,
        };
        let mut left: BTreeSet<Variable> = product.blocks.keys().copied().collect();
        while let Some(&first) = left.first() {
            let ready = |(index, factor): (usize, &Factor)| match factor.reads.intersection(&left).collect::<Vec<_>>()[..]
            {
                [&key] if is_law(factor, key) => Some((key, Some(index))),
                _ => None,
            };
            let lawless = || left.iter().copied().find(|&key| !factors.iter().any(|factor| is_law(factor, key)));
            let (key, law) =
                factors.iter().enumerate().find_map(ready).unwrap_or_else(|| (lawless().unwrap_or(first), None));
            let law = law.map(|index| factors.remove(index).term);
            let step = match product.blocks[&key] {
                Block::Number(slot) => {
                    let flat = || NumberLaw::flat(slot, state).filter(|_| by_quantiles);
                    let law = law.and_then(|term| NumberLaw::of(&term, slot, state)).or_else(flat);
                    let (lower, upper) = product.bounds(slot);
                    let line = Line::new(Interval { slot, lower, upper });
                    law.map_or_else(|| Step::chart(Chart::Number(line), state), |law| Step::Quantile(slot, law))
                }
                Block::Sum(ref sum) => Step::chart(Chart::Sum(sum.clone()), state),
                Block::Tree(id, free_topology) => forward.tree(id, free_topology, law, &mut factors),
                Block::Categories(values, count) => Step::Categories(values, count),
            };
            forward.steps.push(step);
            left.remove(&key);
        }
        forward.weights = factors.into_iter().map(|factor| factor.term).collect();
        forward
    }

    /// The step for a tree, which takes its monophyly constraints out of the factors.
    fn tree(&mut self, id: TreeId, free_topology: bool, law: Option<Term>, factors: &mut Vec<Factor>) -> Step {
        let mut sets = Vec::new();
        factors.retain(|factor| match &factor.term {
            Term::Constraint(of)
                if let [Statistic::Monophyly(clade)] = of[..]
                    && self.model.inputs()[clade].tree == id =>
            {
                sets.push(self.model.inputs()[clade].tips().to_vec());
                self.followed.push(factor.term.clone());
                false
            }
            _ => true,
        });
        let state = self.model.state_mut();
        let clades = match free_topology {
            true => Clades::new(state[id].tip_count(), &sets).expect("the state's tree has all these clades"),
            false => Clades::of_tree(&state[id]),
        };
        let followed = law.as_ref().and_then(|term| TreeLaw::of(term, id, state));
        self.followed.extend(law);
        let law = followed.unwrap_or_else(|| {
            let intervals = self.model.statistic(&Statistic::CoalescentIntervals(id));
            let size = self.model.state_mut().add_value(intervals.iter().sum::<f64>() / intervals.len() as f64);
            let demography = Demography { size, growth: None, half_time: None };
            self.stand_ins.push(Term::density(Coalescent::new(id, demography)));
            TreeLaw::Coalescent(demography)
        });
        Step::Tree(Box::new(Twin::new(id, self.model.state(), law, clades)))
    }

    /// The number of scores and coordinates that a draw takes.
    pub fn dimension(&self) -> usize {
        let of_step = |step: &Step| match step {
            Step::Quantile(..) => 1,
            Step::Chart(_, origin) => origin.len(),
            _ => 0,
        };
        self.steps.iter().map(of_step).sum()
    }

    /// The nodes of the trees that are drawn, which is a measure of a draw's cost.
    pub fn nodes(&self) -> usize {
        self.twins().map(|twin| self.model.state()[twin.id].node_count()).sum()
    }

    pub fn twins(&self) -> impl Iterator<Item = &Twin> {
        self.steps.iter().filter_map(|step| if let Step::Tree(twin) = step { Some(&**twin) } else { None })
    }

    /// The logarithm of the followed factors over the normalised processes, for any state.
    pub fn log_scale(&self) -> f64 {
        let of_step = |step: &Step| match step {
            Step::Tree(twin) => twin.law.log_scale(self.model.state()[twin.id].tip_count()),
            &Step::Categories(values, count) => (values.slots().count() - 1) as f64 * (count as f64).ln(),
            _ => 0.0,
        };
        self.steps.iter().map(of_step).sum()
    }

    /// Draws a state at some scores and coordinates. Returns the logarithm of the mass that the numbers' own priors, or
    /// else their charts, put in a unit around that point. There is no state if lineages never meet.
    pub fn draw(&self, state: &mut State, point: &[f64], rng: &mut Rng) -> Option<f64> {
        let (mut point, mut sum) = (point.iter().copied(), 0.0);
        for step in &self.steps {
            match *step {
                Step::Quantile(slot, ref law) => {
                    let (score, bounds) = (point.next()?, state.bounds(Entry::Value(slot)));
                    state.set_value(slot, law.quantile(state, bounds, score));
                    sum += law.mass(state, bounds).ln() - 0.5 * (score * score + std::f64::consts::TAU.ln());
                }
                Step::Chart(ref chart, ref origin) => {
                    chart.set(state, &mut origin.iter().zip(&mut point).map(|(origin, place)| origin + place));
                    sum += chart.log_jacobian(state);
                }
                Step::Tree(ref twin) => state.replace_tree(twin.id, twin.draw(state, rng)?),
                Step::Categories(values, count) => {
                    values.slots().for_each(|slot| state.set_value(slot, rng.random_range(0..count) as f64));
                }
            }
        }
        sum.is_finite().then_some(sum)
    }

    /// The numbers that are reached through charts, which may overstep their bounds.
    pub fn charted_slots(&self) -> Vec<Slot> {
        self.steps
            .iter()
            .flat_map(|step| if let Step::Chart(chart, _) = step { chart.slots().collect() } else { vec![] })
            .collect()
    }
}

impl Step {
    fn chart(chart: Chart, state: &State) -> Self {
        let origin = chart.place(state).map(|place| if place.is_finite() { place } else { 0.0 }).collect();
        Self::Chart(chart, origin)
    }
}

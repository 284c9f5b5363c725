//! The model: one owner of the state and of all that follows from it, evaluated in order of dependence.

mod histories;

use std::ops::Index;

use super::clade::{Clade, CladeId};
use super::clock::{Clock, ClockId};
use super::density::Density;
use super::state::{BranchValues, Slot, State, TreeId};
use super::statistic::Statistic;
use super::term::Term;
use crate::data::rollback::{Journal, Marks, Verdict};
use crate::data::tree::Node;

/// One term of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TermId(usize);

/// Something that a term or a statistic reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A number.
    Slot(Slot),
    /// A tree.
    Tree(TreeId),
    /// The numbers on a tree's branches.
    Branches(BranchValues),
    /// A clock's rates.
    Clock(ClockId),
    /// A clade's place in its tree.
    Clade(CladeId),
}

impl Source {
    /// Some slots and a tree, which is what a tree prior reads.
    pub fn on_tree(tree: TreeId, slots: impl IntoIterator<Item = Slot>) -> Vec<Self> {
        slots.into_iter().map(Self::Slot).chain([Self::Tree(tree)]).collect()
    }
}

/// What terms and statistics read: the state, and the clocks and clades that follow from it.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The state.
    pub state: State,
    clocks: Vec<Clock>,
    clades: Vec<Clade>,
}

impl Inputs {
    /// All clocks.
    pub fn clocks(&self) -> impl Iterator<Item = ClockId> + use<> {
        (0..self.clocks.len()).map(ClockId)
    }

    /// The slots and trees behind some sources, perhaps repeated.
    pub fn expand(&self, sources: &[Source]) -> (Vec<Slot>, Vec<TreeId>) {
        let (mut slots, mut trees) = (Vec::new(), Vec::new());
        for &source in sources {
            match source {
                Source::Slot(slot) => slots.push(slot),
                Source::Tree(tree) => trees.push(tree),
                Source::Branches(values) => slots.extend(values.slots()),
                Source::Clade(clade) => trees.push(self[clade].tree),
                Source::Clock(clock) => {
                    slots.extend(self[clock].shared_slots());
                    slots.extend(self[clock].branch_values().flat_map(BranchValues::slots));
                    trees.extend(self[clock].shaping_tree());
                }
            }
        }
        trees.dedup();
        slots.extend(trees.iter().flat_map(|&tree| self.state.tip_heights(tree)).map(|tip| tip.1));
        (slots, trees)
    }
}

impl Index<ClockId> for Inputs {
    type Output = Clock;

    #[inline]
    fn index(&self, clock: ClockId) -> &Clock {
        &self.clocks[clock.0]
    }
}

impl Index<CladeId> for Inputs {
    type Output = Clade;

    #[inline]
    fn index(&self, clade: CladeId) -> &Clade {
        &self.clades[clade.0]
    }
}

/// What must follow when a slot or a tree changes.
#[derive(Clone, Debug, Default)]
struct Dependants {
    clocks: Vec<usize>,
    clades: Vec<usize>,
    terms: Vec<usize>,
}

/// A posterior over a state. A clone is an independent copy.
///
/// Build it with the `add_` methods, name the terms of the posterior with [`Self::set_target`], and call
/// [`Self::reset`]. A proposal is then some edits of the state, [`Self::evaluate`] and [`Self::finish`].
#[derive(Clone, Debug, Default)]
pub struct Model {
    inputs: Inputs,
    terms: Vec<Term>,
    names: Vec<String>,
    /// The power of each term of the posterior.
    powers: Vec<Option<f64>>,
    are_likelihoods: Vec<bool>,
    /// The log likelihood that every state must exceed.
    floor: Option<f64>,
    values: Journal<f64>,
    of_slot: Vec<Dependants>,
    of_tree: Vec<Dependants>,
    stale_clocks: Marks,
    stale_clades: Marks,
    stale_terms: Marks,
}

impl Model {
    /// The state.
    #[inline]
    pub fn state(&self) -> &State {
        &self.inputs.state
    }

    /// The state, to add to or to edit.
    #[inline]
    pub fn state_mut(&mut self) -> &mut State {
        &mut self.inputs.state
    }

    /// The state with its clocks and clades.
    #[inline]
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// A copy with the same state, clocks and clades, but no terms.
    pub fn without_terms(&self) -> Self {
        let (stale_clocks, stale_clades) = (self.stale_clocks.clone(), self.stale_clades.clone());
        Self { inputs: self.inputs.clone(), stale_clocks, stale_clades, ..Self::default() }
    }

    /// Adds a clock.
    pub fn add_clock(&mut self, clock: Clock) -> ClockId {
        self.inputs.clocks.push(clock);
        self.stale_clocks.grow();
        ClockId(self.inputs.clocks.len() - 1)
    }

    /// Adds a clade of one tip or more.
    pub fn add_clade(&mut self, tree: TreeId, tips: Vec<Node>) -> CladeId {
        self.inputs.clades.push(Clade::new(&self.inputs.state, tree, tips));
        self.stale_clades.grow();
        CladeId(self.inputs.clades.len() - 1)
    }

    /// Adds a term, with the name that messages give it.
    pub fn add_term(&mut self, name: impl Into<String>, term: Term) -> TermId {
        self.terms.push(term);
        self.names.push(name.into());
        self.powers.push(None);
        self.values.push(0.0);
        self.stale_terms.grow();
        TermId(self.terms.len() - 1)
    }

    /// Puts another term in one's place. The model then needs [`Self::reset`].
    pub fn replace_term(&mut self, id: TermId, term: Term) {
        self.terms[id.0] = term;
    }

    /// A term.
    pub fn term(&self, term: TermId) -> &Term {
        &self.terms[term.0]
    }

    /// A term's name.
    pub fn name(&self, term: TermId) -> &str {
        &self.names[term.0]
    }

    /// Makes the posterior the product of these terms. One that is listed twice counts twice.
    pub fn set_target(&mut self, terms: &[TermId]) {
        self.set_powers(terms.iter().map(|&term| (term, 1.0)));
    }

    /// Makes the posterior the product of these terms, each to its power. The powers of a repeated term add up.
    ///
    /// A term whose power is zero still refuses the proposals under which its density is zero.
    pub fn set_powers(&mut self, powers: impl IntoIterator<Item = (TermId, f64)>) {
        self.powers.fill(None);
        powers.into_iter().for_each(|(term, power)| *self.powers[term.0].get_or_insert(0.0) += power);
    }

    /// Rules out the states whose [`Self::log_likelihood`] does not exceed a floor, for nested sampling.
    pub fn set_floor(&mut self, floor: Option<f64>) {
        self.floor = floor;
    }

    /// The terms of the posterior.
    pub fn target(&self) -> impl Iterator<Item = TermId> {
        (0..self.terms.len()).filter(|&term| self.powers[term].is_some()).map(TermId)
    }

    /// The terms of the posterior, each with its power.
    pub fn powers(&self) -> impl Iterator<Item = (TermId, f64)> {
        self.target().zip(self.powers.iter().flatten().copied())
    }

    /// The densities of the posterior that are of one type.
    pub fn densities<T: Density>(&self) -> impl Iterator<Item = &T> {
        self.target()
            .filter_map(|term| if let Term::Density(density) = self.term(term) { density.downcast_ref() } else { None })
    }

    /// The clocks that terms of the posterior read together with a tree, each once.
    pub fn clocks_on(&self, tree: TreeId) -> Vec<ClockId> {
        let sources =
            self.target().map(|term| self.term(term).sources()).filter(|all| all.contains(&Source::Tree(tree)));
        let mut clocks: Vec<_> =
            sources.flatten().filter_map(|it| if let Source::Clock(clock) = it { Some(clock) } else { None }).collect();
        clocks.sort_by_key(|clock| clock.0);
        clocks.dedup();
        clocks
    }

    /// The slots that have a unit of time, each with its power, perhaps repeated.
    pub fn time_powers(&self) -> impl Iterator<Item = (Slot, f64)> {
        self.target().flat_map(|term| self.term(term).time_powers(&self.inputs))
    }

    /// Accepts the state as it stands, and evaluates everything afresh.
    pub fn reset(&mut self) {
        self.link();
        self.inputs.state.finish(Verdict::Accept);
        self.recompute(|_, _| true);
    }

    /// Makes every value fit to be logged: evaluates the terms outside the posterior, and sums the priors afresh.
    pub fn settle(&mut self) {
        self.recompute(|term, power| power.is_none() || !matches!(term, Term::TreeLikelihood(_)));
    }

    fn recompute(&mut self, wanted: impl Fn(&Term, Option<f64>) -> bool) {
        let Inputs { state, clocks, clades } = &mut self.inputs;
        state.refresh();
        for (index, clock) in clocks.iter_mut().enumerate() {
            self.stale_clocks.insert(index);
            clock.update(state, true);
        }
        for (index, clade) in clades.iter_mut().enumerate() {
            self.stale_clades.insert(index);
            clade.update(state);
        }
        for (index, term) in self.terms.iter_mut().enumerate() {
            if wanted(term, self.powers[index]) {
                self.values.set(index, term.evaluate(&self.inputs, true));
            }
        }
        self.finish(Verdict::Accept);
    }

    fn link(&mut self) {
        self.are_likelihoods = self.terms.iter().map(Term::is_likelihood).collect();
        self.of_slot = vec![Dependants::default(); self.state().slots().len()];
        self.of_tree = vec![Dependants::default(); self.state().trees().len()];
        for (index, clock) in self.inputs.clocks.iter().enumerate() {
            clock.cached_slots().for_each(|slot| self.of_slot[slot.0].clocks.push(index));
            clock.shaping_tree().into_iter().for_each(|tree| self.of_tree[tree.0].clocks.push(index));
        }
        for index in (0..self.terms.len()).filter(|&index| self.powers[index].is_some()) {
            let sources = self.terms[index].sources();
            let (slots, trees) = self.inputs.expand(&sources);
            slots.iter().for_each(|slot| self.of_slot[slot.0].terms.push(index));
            trees.iter().for_each(|tree| self.of_tree[tree.0].terms.push(index));
            // A clade that is only logged need not follow each step.
            for source in sources {
                if let Source::Clade(clade) = source {
                    self.of_tree[self.inputs[clade].tree.0].clades.push(clade.0);
                }
            }
        }
    }

    /// The change in the log posterior that the proposal's edits make; minus infinity if they are impossible.
    pub fn evaluate(&mut self) -> f64 {
        let change = self.evaluate_terms(&[false, true]);
        if self.floor.is_some_and(|floor| self.log_likelihood() <= floor) { f64::NEG_INFINITY } else { change }
    }

    /// The same without the likelihoods, which need [`Self::reset`] once such a proposal has been kept.
    pub fn evaluate_priors(&mut self) -> f64 {
        self.evaluate_terms(&[false])
    }

    /// The change in the likelihoods alone, for a proposal that will be undone.
    pub fn evaluate_likelihoods(&mut self) -> f64 {
        self.evaluate_terms(&[true])
    }

    /// Evaluates, for each of `kinds` in turn, the likelihoods if it is true and else the other terms.
    #[inline]
    fn evaluate_terms(&mut self, kinds: &[bool]) -> f64 {
        let Inputs { state, clocks, clades } = &mut self.inputs;
        if !state.is_valid() {
            return f64::NEG_INFINITY;
        }
        let mut follow_clocks = |dependants: &Dependants| {
            for &clock in &dependants.clocks {
                if self.stale_clocks.insert(clock) {
                    clocks[clock].update(state, false);
                }
            }
        };
        for slot in state.changed_slots() {
            let dependants = &self.of_slot[slot.0];
            follow_clocks(dependants);
            dependants.terms.iter().for_each(|&term| _ = self.stale_terms.insert(term));
        }
        for tree in state.changed_trees() {
            let dependants = &self.of_tree[tree.0];
            follow_clocks(dependants);
            for &clade in &dependants.clades {
                if !state[tree].rewired().is_empty() && self.stale_clades.insert(clade) {
                    clades[clade].update(state);
                }
            }
            dependants.terms.iter().for_each(|&term| _ = self.stale_terms.insert(term));
        }
        // Priors come first, since a zero among them spares the likelihoods.
        let mut change = 0.0;
        for &likelihoods in kinds {
            for &index in self.stale_terms.iter() {
                let term = &mut self.terms[index];
                if self.are_likelihoods[index] == likelihoods {
                    let value = term.evaluate(&self.inputs, false);
                    change += raised(value - self.values[index], self.powers[index].unwrap_or(0.0));
                    self.values.set(index, value);
                    if !value.is_finite() {
                        return f64::NEG_INFINITY;
                    }
                }
            }
        }
        change
    }

    /// Keeps or undoes the proposal. Only one that was evaluated, and found possible, can be kept.
    pub fn finish(&mut self, verdict: Verdict) {
        let Inputs { state, clocks, clades } = &mut self.inputs;
        self.values.changed().iter().for_each(|&term| self.terms[term].finish(verdict));
        self.values.finish(verdict);
        self.stale_terms.clear();
        self.stale_clocks.drain(|clock| clocks[clock].finish(verdict));
        self.stale_clades.drain(|clade| clades[clade].finish(verdict));
        state.finish(verdict);
    }

    /// The sum of some terms' log densities. Those outside the posterior need [`Self::settle`] first.
    pub fn log_density(&self, terms: &[TermId]) -> f64 {
        terms.iter().fold(0.0, |sum, term| sum + self.values[term.0])
    }

    /// The log posterior, up to its constant.
    pub fn log_posterior(&self) -> f64 {
        self.powers().map(|(term, power)| raised(self.values[term.0], power)).sum()
    }

    /// A statistic's numbers.
    pub fn statistic(&self, statistic: &Statistic) -> Vec<f64> {
        let mut values = Vec::new();
        statistic.for_each(&self.inputs, &mut |value| values.push(value));
        values
    }
}

/// The logarithm of a density to a power. Zero to the power zero is one, where the plain product would be no number.
#[inline]
fn raised(log_density: f64, power: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * log_density }
}

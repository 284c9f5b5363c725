//! PAML's models of sites, whose frequencies are those observed and whose gamma categories go by their means.

use crate::data::alignment::STATES;
use crate::data::patterns::Patterns;
use crate::data::rollback::Verdict;
use crate::data::tree::Tree;
use crate::likelihood::{Process, Pruner};
use crate::model::{AminoAcidModel, Exchanges, SiteModel, Slot, State, Substitution};

/// The range of a fitted exchange rate or gamma shape, as in PAML.
const RANGE: (f64, f64) = (0.005, 999.0);

/// A family of rate matrices.
#[derive(Clone, Debug)]
pub enum Matrix {
    /// Jukes and Cantor's.
    Jc69,
    /// Kimura's, with equal frequencies.
    K80,
    /// Felsenstein's of 1981.
    F81,
    /// Felsenstein's of 1984.
    F84,
    /// Hasegawa, Kishino and Yano's.
    Hky85,
    /// Tamura and Nei's.
    Tn93,
    /// The general reversible one.
    Gtr,
    /// Fixed exchange rates, with the observed frequencies if true, else with their own.
    AminoAcids(AminoAcidModel, bool),
}

/// A model of sites, apart from its numbers.
#[derive(Clone, Debug)]
pub struct SiteKind {
    /// Its rate matrix.
    pub matrix: Matrix,
    /// Its gamma categories. With one, all sites are equally fast.
    pub categories: usize,
}

/// A model of sites within a state.
#[derive(Clone, Debug)]
pub struct SiteSlots {
    /// The model, which holds the gamma shape.
    pub model: SiteModel,
    /// The exchange rates that are unknown.
    pub exchanges: Vec<Slot>,
}

impl SiteKind {
    /// Adds its numbers to a state.
    pub fn add_to(&self, state: &mut State, patterns: &Patterns) -> SiteSlots {
        let shares = match self.matrix {
            Matrix::Jc69 | Matrix::K80 => vec![1.0 / STATES as f64; STATES],
            _ => patterns.empirical_frequencies(),
        };
        let frequencies: Vec<_> = shares.into_iter().map(|share| state.add_value(share)).collect();
        let (one, mut exchanges) = (state.add_value(1.0), Vec::new());
        let mut unknown = |start: f64| *exchanges.push_mut(state.add_value(start));
        let nucleotides = |exchanges| {
            SiteModel::new(Substitution { exchanges, frequencies: std::array::from_fn(|at| frequencies[at]) })
        };
        let mut model = match &self.matrix {
            Matrix::Jc69 | Matrix::F81 => nucleotides(Exchanges::Hky(one)),
            Matrix::K80 | Matrix::Hky85 => nucleotides(Exchanges::Hky(unknown(3.0))),
            Matrix::F84 => nucleotides(Exchanges::F84(unknown(1.0))),
            Matrix::Tn93 => nucleotides(Exchanges::Tn93([3.0; 2].map(unknown))),
            Matrix::Gtr => {
                nucleotides(Exchanges::Gtr([unknown(0.3), one, unknown(0.3), unknown(0.3), unknown(1.0), unknown(0.3)]))
            }
            Matrix::AminoAcids(table, observed) => {
                SiteModel::new(table.clone().with(observed.then(|| frequencies.clone())))
            }
        };
        model.gamma = (self.categories > 1).then(|| (state.add_value(0.5), self.categories));
        model.by_means = true;
        SiteSlots { model, exchanges }
    }

    /// How many numbers it takes from the data, the frequencies included.
    pub fn parameter_count(&self) -> usize {
        let of_matrix = match self.matrix {
            Matrix::Jc69 | Matrix::AminoAcids(_, false) => 0,
            Matrix::K80 => 1,
            Matrix::F81 => 3,
            Matrix::F84 | Matrix::Hky85 => 4,
            Matrix::Tn93 => 5,
            Matrix::Gtr => 8,
            Matrix::AminoAcids(_, true) => 19,
        };
        of_matrix + usize::from(self.categories > 1)
    }
}

/// The likelihood of some patterns, in their branch lengths and the logarithms of their model's unknown numbers.
pub(super) struct Likelihood {
    state: State,
    model: SiteModel,
    unknown: Vec<Slot>,
    pruner: Pruner,
    process: Process,
}

impl Likelihood {
    pub fn new(patterns: &Patterns, kind: &SiteKind) -> Self {
        let mut state = State::default();
        let SiteSlots { model, exchanges } = kind.add_to(&mut state, patterns);
        let unknown = exchanges.into_iter().chain(model.category_slots()).collect();
        Self {
            pruner: Pruner::new(patterns, model.category_count()),
            state,
            model,
            unknown,
            process: Process::default(),
        }
    }

    /// The present logarithms.
    pub fn logs(&self) -> impl Iterator<Item = f64> {
        self.unknown.iter().map(|&slot| self.state[slot].ln())
    }

    /// The process for other logarithms.
    pub fn set(&mut self, logs: &[f64]) -> &Process {
        for (&slot, log) in self.unknown.iter().zip(logs) {
            self.state.set_value(slot, log.exp().clamp(RANGE.0, RANGE.1));
        }
        let is_new = self.process.categories.is_empty();
        if is_new || self.model.category_slots().any(|slot| self.state[slot] != self.state.accepted(slot)) {
            self.model.categories(&self.state, &mut self.process.categories);
        }
        self.process.generator = self.model.substitution.generator(&self.state);
        self.state.finish(Verdict::Accept);
        &self.process
    }

    pub fn value(&mut self, tree: &Tree, lengths: &[f64], logs: &[f64]) -> f64 {
        self.set(logs);
        let value = self.pruner.evaluate(tree, lengths, &self.process, None);
        self.pruner.finish(Verdict::Accept);
        value
    }
}

//! What a report needs to know of a discrete trait.

use crate::{
    data::alphabet::Alphabet,
    model::{Entry, Family, GeneralModel, Model, Slot, Term, TermId},
};

/// A discrete trait whose ancestral states can be logged.
#[derive(Clone, Debug)]
pub struct Trait {
    /// Its tag in trees.
    pub name: String,
    /// Its likelihood.
    pub term: TermId,
    /// The names of its states.
    pub states: Vec<String>,
    /// The old and the new state of each rate.
    pub pairs: Vec<(usize, usize)>,
    /// Whether each rate holds for both directions.
    pub symmetric: bool,
    /// One for each rate, or none at all.
    pub indicators: Vec<Slot>,
    /// The share of the rates that a Poisson prior on their number expects, if there is one.
    pub prior_inclusion: Option<f64>,
}

impl Trait {
    /// A trait whose priors are not known yet.
    pub fn new(name: String, term: TermId, alphabet: &Alphabet, model: &GeneralModel) -> Self {
        Self {
            name,
            term,
            states: alphabet.states().to_vec(),
            pairs: model.routes().collect(),
            symmetric: model.symmetric,
            indicators: model.indicators.clone(),
            prior_inclusion: None,
        }
    }

    /// Finds the Poisson prior on the number of its rates among the terms of the posterior.
    pub fn find_prior(&mut self, model: &Model) {
        let indicators: Vec<_> = self.indicators.iter().copied().map(Entry::Value).collect();
        self.prior_inclusion = model.target().find_map(|term| match model.term(term) {
            Term::Prior(prior, of) if of.iter().any(|statistic| statistic.is_sum_of(&indicators)) => match prior.family
            {
                Family::Poisson(mean) => Some((model.state()[mean] + prior.offset) / indicators.len() as f64),
                _ => None,
            },
            _ => None,
        });
    }
}

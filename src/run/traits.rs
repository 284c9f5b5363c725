//! What a report needs to know of a discrete trait.

use crate::{
    data::alphabet::Alphabet,
    model::{GeneralModel, Slot, TermId},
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
}

//! Puts substitution histories in the place of a model's likelihoods, and takes them out again.

use rand::Rng;

use super::Model;
use crate::model::{State, Term, TermId, TreeLikelihood};

impl Model {
    /// The likelihoods of the posterior.
    pub fn likelihoods(&self) -> impl Iterator<Item = &TreeLikelihood> {
        self.target().filter_map(|term| match self.term(term) {
            Term::TreeLikelihood(likelihood) => Some(likelihood),
            _ => None,
        })
    }

    /// The sum of their logarithms, whatever their powers, while there is no history.
    pub fn log_likelihood(&self) -> f64 {
        self.likelihoods().fold(0.0, |sum, likelihood| sum + likelihood.value())
    }

    /// Whether a likelihood has a floor, or a power other than one. No history can then stand in for it.
    pub fn is_tempered(&self) -> bool {
        let is_likelihood = |term: &TermId| matches!(self.term(*term), Term::TreeLikelihood(_));
        self.floor.is_some() || self.target().filter(is_likelihood).any(|term| self.powers[term.0] != Some(1.0))
    }

    /// Shows each likelihood of the posterior to `visit`.
    fn for_each_likelihood(&mut self, mut visit: impl FnMut(&mut TreeLikelihood, &State)) {
        for pair in self.terms.iter_mut().zip(&self.powers) {
            if let (Term::TreeLikelihood(likelihood), Some(_)) = pair {
                visit(likelihood, &self.inputs.state);
            }
        }
    }

    /// Draws a history for every likelihood, or for none if one is too long or the model is tempered.
    ///
    /// Until [`Self::drop_histories`], a move may change a topology only across branches without any change.
    pub fn draw_histories(&mut self, rng: &mut impl Rng) -> bool {
        let mut drawn = !self.is_tempered();
        self.for_each_likelihood(|likelihood, state| drawn = drawn && likelihood.draw_history(state, rng));
        if drawn {
            self.for_each_likelihood(|likelihood, _| likelihood.adopt_history());
        }
        drawn
    }

    /// Forgets the categories of sites in the histories. Only moves on those categories can then be accepted.
    pub fn sum_out_categories(&mut self) {
        self.for_each_likelihood(|likelihood, state| likelihood.sum_out_categories(state));
    }

    /// Returns to the ordinary likelihoods.
    pub fn drop_histories(&mut self) {
        self.for_each_likelihood(|likelihood, _| likelihood.drop_history());
        self.recompute(|term, power| power.is_some() && matches!(term, Term::TreeLikelihood(_)));
    }

    /// The counted cost of all pruning and all histories so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.likelihoods().map(TreeLikelihood::work).sum()
    }
}

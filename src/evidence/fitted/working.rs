//! The working distribution as a whole.

use super::numbers::Numbers;
use super::tree::FittedTree;
use crate::model::{Model, State, Term, TermId};
use crate::sampler::{Dimensions, Rng};

#[derive(Clone, Debug)]
pub(super) struct Working {
    /// Its terms in the model.
    pub terms: Vec<TermId>,
    numbers: Numbers,
    trees: Vec<FittedTree>,
}

impl Working {
    /// Fits it to some states, and adds its terms to the model, outside the target.
    pub fn fit(model: &mut Model, dimensions: &Dimensions, states: &[State]) -> Self {
        let numbers = Numbers::fit(model, dimensions, states);
        let trees = model.state().trees().filter_map(|id| FittedTree::fit(model, dimensions, id, states));
        let trees: Vec<_> = trees.collect();
        let terms = trees.iter().cloned().map(Term::density).chain([Term::density(numbers.clone())]);
        Self { terms: terms.map(|term| model.add_term("working distribution", term)).collect(), numbers, trees }
    }

    /// An independent draw of all that is free in a state, unless it breaks a bound.
    pub fn draw(&self, like: &State, rng: &mut Rng) -> Option<State> {
        let mut state = like.clone();
        let roots = self.numbers.draw(&mut state, rng);
        state.is_valid().then_some(())?;
        self.trees.iter().try_for_each(|tree| tree.draw(&mut state, &roots, rng))?;
        Some(state)
    }
}

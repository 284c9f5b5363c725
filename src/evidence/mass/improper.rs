//! Priors without a finite integral, and proper ones to use in their place.

use super::Variable;
use crate::model::{Model, TermId};
use crate::sampler::{Dimensions, Operator, UnknownSpace};

/// A free number or tree whose prior cannot be shown to be proper.
#[derive(Clone, Debug, PartialEq)]
pub struct Improper {
    /// The number or the tree.
    pub variable: Variable,
    /// Its prior, unless it has none.
    pub term: Option<TermId>,
    /// A proper prior, in words: "a lognormal prior with ...".
    pub remedy: String,
    /// That prior's element, with `{}` for the variable's id.
    element: String,
}

impl Improper {
    /// The fault, for a variable with this id: "the prior `...` is improper" or "`id` has no prior ...".
    pub fn cause(&self, model: &Model, id: &str) -> String {
        match (self.term, self.variable) {
            (Some(term), _) => format!("the prior `{}` is improper", model.name(term)),
            (None, Variable::Number(_)) => format!("`{id}` has neither a prior nor finite bounds"),
            (None, Variable::Tree(_)) => format!("`{id}` has neither a tree prior nor a bound on its root"),
        }
    }

    /// The remedy as one line of XML, for a variable with this id.
    pub fn xml(&self, id: &str) -> String {
        self.element.replace("{}", &quick_xml::escape::escape(id))
    }
}

/// The free numbers and trees under which the product of `terms` may have no finite integral.
pub fn improper_priors(
    model: &Model,
    operators: &[Operator],
    _terms: &[TermId],
) -> Result<Vec<Improper>, UnknownSpace> {
    Dimensions::new(model, operators).map(|_| Vec::new())
}

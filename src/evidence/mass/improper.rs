//! Priors without a finite integral, and proper ones to use in their place.

use super::Variable;
use super::numbers::NumberLaw;
use super::product::{Block, Factor, Product, only_slot};
use crate::model::{Entry, Family, Inputs, Model, RateSummary, Slot, Statistic, Term, TermId, TreeId};
use crate::sampler::{Operator, UnknownSpace};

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
pub fn improper_priors(model: &Model, operators: &[Operator], terms: &[TermId]) -> Result<Vec<Improper>, UnknownSpace> {
    Ok(find(&Product::new(model, operators, terms, &[])?, f64::INFINITY))
}

/// The same, and the numbers whose prior is flat over a range that is only a way to write infinity, such as 1e100.
pub fn boundless_priors(
    model: &Model,
    operators: &[Operator],
    terms: &[TermId],
) -> Result<Vec<Improper>, UnknownSpace> {
    Ok(find(&Product::new(model, operators, terms, &[])?, 1e12))
}

/// A flat prior counts as improper once its range is `too_wide`.
pub(super) fn find(product: &Product, too_wide: f64) -> Vec<Improper> {
    let check = |block: &Block| match *block {
        Block::Number(slot) => of_number(product, slot, too_wide),
        Block::Tree(id, _) => of_tree(product, id),
        _ => None,
    };
    product.blocks.values().filter_map(check).collect()
}

/// Whether a statistic is a slot, times and plus what does not depend on it.
fn follows(statistic: &Statistic, slot: Slot, inputs: &Inputs) -> bool {
    match statistic {
        Statistic::Parameter(entries) => entries.contains(&Entry::Value(slot)),
        Statistic::Linear { of, .. } => follows(of, slot, inputs),
        Statistic::Rates { clock, summary: RateSummary::Mean, .. } => {
            inputs[*clock].shared_slots().next() == Some(slot)
        }
        _ => false,
    }
}

fn of_number(product: &Product, slot: Slot, too_wide: f64) -> Option<Improper> {
    let (variable, inputs, state) = (Variable::Number(slot), product.model.inputs(), product.model.state());
    let own = |factor: &&Factor| matches!(&factor.term, Term::Prior(_, of) if only_slot(of) == Some(slot));
    let holds = |factor: &Factor| match &factor.term {
        Term::Prior(law, of) if only_slot(of).is_none() => {
            follows(&of[0], slot, inputs) && law.mass(state, f64::NEG_INFINITY, f64::INFINITY).is_finite()
        }
        term => NumberLaw::of(term, slot, state).is_some(),
    };
    let prior = product.readers(variable).find(own).map(|factor| factor.origin);
    let (lower, upper) = product.bounds(slot);
    if product.readers(variable).any(holds) || prior.is_none() && upper - lower < too_wide {
        return None;
    }
    let (remedy, name, attributes) = if lower >= 0.0 {
        ("a lognormal prior, whose median is exp(mu)", "logNormalPrior", r#"mu="0.0" sigma="3.0""#)
    } else {
        ("a Laplace prior, whose scale is a typical size", "laplacePrior", r#"mean="0.0" scale="1.0""#)
    };
    let element = format!(r#"<{name} {attributes}><parameter idref="{{}}"/></{name}>"#);
    Some(Improper { variable, term: prior.or(product.flat.get(&slot).copied()), remedy: remedy.into(), element })
}

/// Whether a statistic grows with the height of a tree's root.
fn spans(statistic: &Statistic, id: TreeId, inputs: &Inputs) -> bool {
    match *statistic {
        Statistic::Parameter(ref entries) => entries.contains(&Entry::Root(id)),
        Statistic::Tmrca(clade) | Statistic::Stem(clade) => inputs[clade].tips().len() == inputs.state[id].tip_count(),
        Statistic::TreeLength(_) => true,
        _ => false,
    }
}

fn of_tree(product: &Product, id: TreeId) -> Option<Improper> {
    let (variable, inputs) = (Variable::Tree(id), product.model.inputs());
    // The volume of trees grows as a power of the root's height, which a heavy tail does not make up for.
    let holds = |factor: &Factor| match &factor.term {
        Term::Prior(law, of) => {
            let (statistic, far_end) = match &of[0] {
                Statistic::Linear { of, factor, .. } if *factor < 0.0 => (&**of, law.support().0),
                Statistic::Linear { of, .. } => (&**of, law.support().1),
                statistic => (statistic, law.support().1),
            };
            let is_heavy = matches!(law.family, Family::Uniform(..) | Family::OneOnX | Family::InverseGamma(..));
            spans(statistic, id, inputs) && (far_end.is_finite() || !is_heavy)
        }
        term => matches!(term, Term::Density(_)),
    };
    (!product.readers(variable).any(holds)).then(|| Improper {
        variable,
        term: None,
        remedy: "a tree prior, such as the coalescent in a population of fixed size".into(),
        element: concat!(
            r#"<coalescentLikelihood><model><constantSize units="years"><populationSize>"#,
            r#"<parameter value="1.0" lower="0.0"/></populationSize></constantSize></model>"#,
            r#"<populationTree><treeModel idref="{}"/></populationTree></coalescentLikelihood>"#,
        )
        .into(),
    })
}

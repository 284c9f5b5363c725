//! Priors without a finite integral, and proper ones to use in their place.

use super::Variable;
use super::numbers::NumberLaw;
use super::product::{Block, Factor, Product, only_slot};
use crate::model::{
    Coalescent, Entry, Family, GammaChain, Inputs, Model, RateSummary, Skygrid, Slot, Statistic, Term, TermId, TreeId,
};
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

/// The prior that a slot has to itself, apart from a uniform one.
fn own_prior(product: &Product, slot: Slot) -> Option<TermId> {
    let own = |factor: &&Factor| matches!(&factor.term, Term::Prior(_, of) if only_slot(of) == Some(slot));
    product.readers(Variable::Number(slot)).find(own).map(|factor| factor.origin)
}

/// Whether some proper prior holds a slot.
fn has_law(product: &Product, slot: Slot) -> bool {
    let (inputs, state) = (product.model.inputs(), product.model.state());
    product.readers(Variable::Number(slot)).any(|factor| match &factor.term {
        Term::Prior(law, of) if only_slot(of).is_none() => {
            follows(&of[0], slot, inputs) && law.mass(state, f64::NEG_INFINITY, f64::INFINITY).is_finite()
        }
        term => NumberLaw::of(term, slot, state).is_some(),
    })
}

/// The sizes that a factor gives a proper density once any one of them is known, and whether it adds 1 / x.
fn walk(factor: &Factor) -> Option<(&[Slot], bool)> {
    let Term::Density(density) = &factor.term else { return None };
    let field = density.downcast_ref::<Skygrid>().map(|skygrid| (&skygrid.grid.log_sizes[..], false));
    field.or(density.downcast_ref::<GammaChain>().map(|chain| (&chain.values[..], chain.jeffreys)))
}

fn of_number(product: &Product, slot: Slot, too_wide: f64) -> Option<Improper> {
    let variable = Variable::Number(slot);
    let walk = product
        .readers(variable)
        .find_map(|factor| Some((factor.origin, walk(factor).filter(|it| it.0.contains(&slot))?)));
    let (members, has_pole) = walk.map_or((std::slice::from_ref(&slot), false), |(_, walk)| walk);
    let is_held = |&slot: &Slot| {
        let (lower, upper) = product.bounds(slot);
        let is_bounded = upper - lower < too_wide && !(has_pole && lower <= 0.0);
        !product.blocks.contains_key(&Variable::Number(slot))
            || has_law(product, slot)
            || is_bounded && own_prior(product, slot).is_none()
    };
    // The first of a walk's sizes stands for their level.
    if slot != members[0] || members.iter().any(is_held) {
        return None;
    }
    let (remedy, name, attributes) = match product.bounds(slot).0 >= 0.0 {
        true if has_pole => {
            (r#"jeffreys="false", and a lognormal prior on the sizes"#, "logNormalPrior", r#"mu="0.0" sigma="3.0""#)
        }
        true => ("a lognormal prior, whose median is exp(mu)", "logNormalPrior", r#"mu="0.0" sigma="3.0""#),
        false if walk.is_some() => {
            ("a normal prior on the log sizes as well", "normalPrior", r#"mean="0.0" stdev="10.0""#)
        }
        false => ("a Laplace prior, whose scale is a typical size", "laplacePrior", r#"mean="0.0" scale="1.0""#),
    };
    let element = format!(r#"<{name} {attributes}><parameter idref="{{}}"/></{name}>"#);
    let term = walk.map(|(origin, _)| origin).or(own_prior(product, slot)).or(product.flat.get(&slot).copied());
    Some(Improper { variable, term, remedy: remedy.into(), element })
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
        Term::Density(density) => {
            let clade = density.downcast_ref::<Coalescent>().and_then(|prior| prior.scope.include);
            clade.is_none_or(|clade| spans(&Statistic::Tmrca(clade), id, inputs))
        }
        _ => false,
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

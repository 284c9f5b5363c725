//! Priors on parameters and statistics, and sums of densities.

use std::collections::HashSet;

use super::{
    Reader, distributions,
    node::{Node, Read},
    object::Object,
    parameters::{ANY, NamedParameter},
    statistics::NamedStatistic,
    tree_model::NamedTree,
};
use crate::{
    input::Positive,
    model::{Distribution, Family, Grid, Model, Skygrid, Statistic, SubtreeScale, Term, TermId},
    run::{Columns, Quantity},
};

/// A sum of log densities.
#[derive(Clone)]
pub struct Density {
    pub name: String,
    pub terms: Vec<TermId>,
}

impl Density {
    pub fn columns(&self) -> Columns {
        Columns::new(vec![self.name.clone()], Quantity::Density(self.terms.clone()))
    }

    /// Its term, unless it has several.
    pub fn only_term<'m>(&self, model: &'m Model) -> Option<&'m Term> {
        if let [term] = self.terms[..] { Some(model.term(term)) } else { None }
    }

    /// Its grid, if it is a skygrid or a skyride.
    pub fn grid(&self, model: &Model) -> Option<Grid> {
        let Term::Density(density) = self.only_term(model)? else { return None };
        density.downcast_ref::<Skygrid>().map(|skygrid| skygrid.grid.clone())
    }
}

impl Reader<'_> {
    /// Adds the term of `node`, which messages will call `name`.
    pub(super) fn add_term(&mut self, node: &Node, name: String, term: Term) -> Density {
        let term = self.analysis.model.add_term(name, term);
        self.term_spans.insert(term, node.span());
        Density { name: node.label(), terms: vec![term] }
    }

    pub(super) fn add_prior(&mut self, node: &Node, target: &str, term: Term) -> Object {
        Object::Density(self.add_term(node, format!("{} on {target}", node.label()), term))
    }
}

/// The statistics that a prior acts on, and their names.
pub fn targets(node: &Node) -> Read<(Vec<Statistic>, String)> {
    let targets: Vec<NamedStatistic> = node.part("data").unwrap_or(node).several()?;
    let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
    let names = names.join(", ");
    Ok((targets.into_iter().map(|target| target.statistic).collect(), names))
}

fn distributed(reader: &mut Reader, node: &Node, distribution: Distribution) -> Read<Object> {
    let (statistics, names) = targets(node)?;
    Ok(reader.add_prior(node, &names, Term::Prior(distribution, statistics)))
}

/// A `…Prior` element, whose attributes are the arguments of `family`.
pub fn of_family(reader: &mut Reader, node: &Node, family: fn(&mut Reader, &Node) -> Read<Family>) -> Read<Object> {
    let distribution = distributions::shifted(node, family(reader, node)?)?;
    distributed(reader, node, distribution)
}

pub fn distribution_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    distributed(reader, node, node.inside("distribution")?)
}

pub fn truncated(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (inner, model) = (node.one::<Density>()?, &reader.analysis.model);
    let Some(Term::Prior(distribution, statistics)) = inner.only_term(model) else {
        return Err(node.missing("a prior on single numbers"));
    };
    let (lower, upper) = distribution.support();
    let (lower, upper) = (node.or("lower", ANY.0)?.max(lower), node.or("upper", ANY.1)?.min(upper));
    if lower >= upper {
        return Err(node.error("this range leaves nothing of the prior"));
    }
    let term = Term::Prior(Distribution { truncation: Some((lower, upper)), ..*distribution }, statistics.clone());
    let name = format!("{} {}", node.label(), model.name(inner.terms[0]));
    Ok(Object::Density(reader.add_term(node, name, term)))
}

/// Every density is cached here, so this is the prior inside it.
pub fn cached(_: &mut Reader, node: &Node) -> Read<Object> {
    node.first::<NamedParameter>();
    Ok(Object::Density(Density { name: node.label(), ..node.one()? }))
}

pub fn dirichlet(reader: &mut Reader, node: &Node) -> Read<Object> {
    let parameter: NamedParameter = node.one()?;
    let values = parameter.slots(node)?;
    let name = if node.has("counts") { "counts" } else { "alpha" };
    let mut concentrations: Vec<f64> = node.required(name)?;
    if let [shared] = concentrations[..] {
        concentrations.resize(values.len(), shared);
    }
    if concentrations.len() != values.len() || concentrations.iter().any(|&alpha| alpha <= 0.0) {
        return Err(node.error_at(name, format!("`{name}` needs 1 or {} values above zero", values.len())));
    }
    let sum = node.or("sumsTo", Positive(1.0))?.0;
    Ok(reader.add_prior(node, &parameter.name, Term::Dirichlet { values, concentrations, sum }))
}

pub fn ctmc_scale(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("reciprocal", false)?;
    let (rates, tree): (NamedParameter, NamedTree) = (node.inside("ctmcScale")?, node.one()?);
    let (slots, has_taxa) = (rates.slots(node)?, node.children.iter().any(|child| child.name() == "taxa"));
    let tips = has_taxa.then(|| tree.tips_in(node)).transpose()?;
    let term = match tips.filter(|tips| tips.len() < tree.tips.len()) {
        Some(tips) => {
            slots.iter().for_each(|&slot| reader.state().restrict(slot, 0.0, f64::INFINITY));
            Term::density(SubtreeScale::new(slots, tree.id, tips))
        }
        None => Term::CtmcScale(slots, tree.id),
    };
    Ok(reader.add_prior(node, &rates.name, term))
}

pub fn boolean(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (statistics, names) = targets(node)?;
    Ok(reader.add_prior(node, &names, Term::Constraint(statistics)))
}

/// `<joint>`, `<prior>` and their like.
pub fn compound(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (mut terms, mut seen) = (Vec::new(), HashSet::new());
    let model = &reader.analysis.model;
    for (child, density) in node.each::<Density>() {
        let counts = |&&term: &&TermId| !matches!(model.term(term), Term::Constant(_));
        if let Some(&term) = density.terms.iter().filter(counts).find(|&&term| !seen.insert(term)) {
            return Err(child.error(format!("`{}` would be counted twice", model.name(term))));
        }
        terms.extend(density.terms);
    }
    if node.name().eq_ignore_ascii_case("likelihood") {
        reader.data.extend(terms.iter().filter(|&&term| matches!(model.term(term), Term::Prior(..))));
    }
    Ok(Object::Density(Density { name: node.label(), terms }))
}

//! Functions of the state, to log or to give a prior.

use super::{
    Reader,
    clocks::NamedClock,
    empirical_trees::EmpiricalTree,
    node::{Node, Read},
    object::Object,
    parameters::numbered,
    priors::Density,
    substitution::NamedSiteModel,
    tree_model::NamedTree,
    tree_priors::coalescing_tree,
};
use crate::{
    model::{Entry, RateSummary, Statistic},
    run::{Columns, Quantity},
};

/// A statistic with the names that it is logged under.
#[derive(Clone)]
pub struct NamedStatistic {
    pub name: String,
    pub labels: Vec<String>,
    pub statistic: Statistic,
}

impl NamedStatistic {
    pub fn columns(&self) -> Columns {
        Columns::new(self.labels.clone(), Quantity::Statistic(self.statistic.clone()))
    }
}

fn named(reader: &Reader, node: &Node, statistic: Statistic) -> Read<Object> {
    // A `name` outranks the id, except in <statistic>, where it says which of a model's statistics is meant.
    let given = node.text("name").filter(|_| !node.name().eq_ignore_ascii_case("statistic"));
    let name = given.map_or_else(|| node.label(), str::to_owned);
    let labels = numbered(&name, statistic.dimension(reader.analysis.model.inputs()));
    Ok(Object::Statistic(NamedStatistic { name, labels, statistic }))
}

fn root_height(tree: &NamedTree) -> Statistic {
    Statistic::Parameter(vec![Entry::Root(tree.id)])
}

pub fn tree_height(reader: &mut Reader, node: &Node) -> Read<Object> {
    named(reader, node, root_height(&node.one()?))
}

pub fn tree_length(reader: &mut Reader, node: &Node) -> Read<Object> {
    named(reader, node, Statistic::TreeLength(node.one::<NamedTree>()?.id))
}

pub fn tmrca(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let stem = node.or("includeStem", false)? || node.or("forParent", false)?;
    let mut statistic = match node.part("mrca") {
        Some(part) if stem => Statistic::Stem(tree.clade(reader, part)?),
        Some(part) => Statistic::Tmrca(tree.clade(reader, part)?),
        None => root_height(&tree),
    };
    if node.or("absolute", false)?
        && let Some(latest) = reader.latest_date
    {
        let factor = if latest.backwards { 1.0 } else { -1.0 };
        statistic = Statistic::Linear { of: statistic.into(), factor, offset: latest.time() };
    }
    named(reader, node, statistic)
}

pub fn monophyly(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("inverse", false)?;
    let clade = node.one::<NamedTree>()?.clade(reader, node.required_part("mrca")?)?;
    named(reader, node, Statistic::Monophyly(clade))
}

pub fn rate(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let clock = node.one::<NamedClock>()?.on(&tree, node)?;
    let modes = [
        ("mean", RateSummary::Mean),
        ("variance", RateSummary::Variance),
        ("coefficientOfVariation", RateSummary::CoefficientOfVariation),
    ];
    let summary = node.choice("mode", &modes)?.ok_or_else(|| node.missing("the attribute `mode`"))?;
    let (internal, external): (bool, bool) = (node.required("internal")?, node.required("external")?);
    if !internal && !external {
        return Err(node.missing("`internal` or `external` to be true"));
    }
    named(reader, node, Statistic::Rates { tree: tree.id, clock, summary, internal, external })
}

pub fn rate_covariance(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    named(reader, node, Statistic::RateCovariance(tree.id, node.one::<NamedClock>()?.on(&tree, node)?))
}

/// `<statistic name="mu">`: a site model's mean rate.
pub fn of_model(reader: &mut Reader, node: &Node) -> Read<Object> {
    if let Some(sample) = node.first::<EmpiricalTree>() {
        node.choice("name", &[("Current Tree", ())])?;
        return Ok(Object::Statistic(sample.index(node.id().unwrap_or("Current Tree"))));
    }
    node.choice("name", &[("mu", ())])?.ok_or_else(|| node.missing("the attribute `name`"))?;
    let (rate, factor) =
        node.one::<NamedSiteModel>()?.model.rate.unwrap_or_else(|| (reader.state().add_value(1.0), 1.0));
    let of = Statistic::Parameter(vec![Entry::Value(rate)]).into();
    named(reader, node, Statistic::Linear { of, factor, offset: 0.0 })
}

pub fn coalescent_events(reader: &mut Reader, node: &Node) -> Read<Object> {
    let density: Density = node.one()?;
    node.first::<NamedTree>();
    let tree = density.only_term(&reader.analysis.model).and_then(coalescing_tree);
    let tree = tree.ok_or_else(|| node.missing("a coalescent prior on one whole tree"))?;
    named(reader, node, Statistic::CoalescentIntervals(tree))
}

/// A product if it `multiplies`, else a sum.
pub fn arithmetic(reader: &mut Reader, node: &Node, multiplies: bool) -> Read<Object> {
    let operands: Vec<NamedStatistic> = node.several()?;
    let lengths = || operands.iter().map(|operand| operand.labels.len());
    // In BEAST "elementwise" means over all elements. Without it, several vectors keep their dimensions apart.
    let over_all = node.or("elementwise", false)? || operands.len() == 1 || lengths().all(|length| length == 1);
    if !over_all && lengths().min() != lengths().max() {
        return Err(node.error(format!("<{}> needs operands of one length, or elementwise=\"true\"", node.name())));
    }
    let operands = operands.into_iter().map(|operand| operand.statistic).collect();
    let statistic = match (over_all, multiplies) {
        (true, true) => Statistic::Product(operands),
        (true, false) => Statistic::Sum(operands),
        (false, _) => Statistic::Entrywise(operands, multiplies),
    };
    named(reader, node, statistic)
}

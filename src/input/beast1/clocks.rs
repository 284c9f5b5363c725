//! Strict, relaxed and local clocks.

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    parameters::{NOT_NEGATIVE, UNIT},
    priors::Density,
    tree_model::NamedTree,
};
use crate::input::{
    Problem,
    limits::{MAX_DIMENSION, MAX_OVERSAMPLING},
};
use crate::model::{
    BranchRule, BranchValues, Clock, ClockId, Distribution, Entry, Family, FixedLocal, GammaForm, ListedClock,
    LocalRate, RandomLocal, RateLaw, Region, RelaxedClock, Slot, Term, TreeId,
};

/// A clock, which BEAST also treats as a density.
#[derive(Clone)]
pub struct NamedClock {
    id: ClockId,
    /// The tree that it belongs to, unless it suits any.
    tree: Option<TreeId>,
    pub density: Density,
}

impl NamedClock {
    /// The clock, for the use that `node` makes of it on `tree`.
    pub fn on(&self, tree: &NamedTree, node: &Node) -> Read<ClockId> {
        if self.tree.is_some_and(|own| own != tree.id) {
            return Err(
                node.error(format!("the clock `{}` belongs to another tree than `{}`", self.density.name, tree.name))
            );
        }
        Ok(self.id)
    }
}

fn add(reader: &mut Reader, node: &Node, clock: Clock) -> Object {
    let tree = clock.tree();
    let constant = Term::Constant(clock.log_density(reader.state()));
    let density = reader.add_term(node, node.label(), constant);
    Object::Clock(NamedClock { id: reader.analysis.model.add_clock(clock), tree, density })
}

pub fn strict(reader: &mut Reader, node: &Node) -> Read<Object> {
    let rate = reader.number(node, "rate", NOT_NEGATIVE)?;
    reader.describe(node, "strict clock");
    Ok(add(reader, node, Clock::Strict(rate)))
}

pub fn discretized(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("normalize", false)?;
    node.only("randomizeRates", true)?;
    node.only("keepRates", false)?;
    node.only("singleRootRate", false)?;
    let tree: NamedTree = node.one()?;
    let (law, family) = law(reader, node)?;
    let oversampling = node.count("overSampling", 1..=MAX_OVERSAMPLING)?.unwrap_or(1);
    let categories = (reader.state()[tree.id].node_count() - 1) * oversampling;
    if categories > MAX_DIMENSION {
        let message = format!("this clock has {categories} rate categories, and can have {MAX_DIMENSION}");
        return Err(node.error_at("overSampling", message));
    }
    reader.spend(node, categories)?;
    let clock = RelaxedClock::new(reader.state(), tree.id, law, oversampling);
    reader.adopt(node.required_part("rateCategories")?, None, clock.categories.parameter())?;
    reader.describe(node, format_args!("uncorrelated {family} clock, {} rate categories", clock.category_count()));
    Ok(add(reader, node, Clock::Relaxed(clock)))
}

/// The distribution of an uncorrelated clock, and its family's name.
fn law(reader: &mut Reader, node: &Node) -> Read<(RateLaw, &'static str)> {
    let part = node.required_part("distribution")?;
    let name = part.children.first().map_or("", Node::name);
    let refusal = || {
        let families = "a lognormal, a gamma or an exponential without offset";
        part.error(format!("a relaxed clock on this <{name}> is not supported, only on {families}"))
    };
    // Mending a fault inside another family would not make the file run, so the clock is named as well.
    let is_known = ["lognormal", "gamma", "exponential"].iter().any(|known| name.to_lowercase().starts_with(known));
    let is_other_family = name.ends_with("DistributionModel") && !is_known;
    let distribution = part.one().map_err(|fault| if is_other_family { refusal() } else { fault })?;
    let Distribution { family, offset: 0.0, truncation: None } = distribution else { return Err(refusal()) };
    match family {
        Family::LogNormal(law) => Ok((law.into(), "lognormal")),
        Family::Gamma(shape, scale) => Ok((RateLaw::Gamma(shape, scale, GammaForm::Scale), "gamma")),
        Family::GammaIn(shape, size, form) => Ok((RateLaw::Gamma(shape, size, form), "gamma")),
        Family::Exponential(mean) => {
            Ok((RateLaw::Gamma(reader.state().add_value(1.0), mean, GammaForm::Mean), "exponential"))
        }
        _ => Err(refusal()),
    }
}

pub fn add_listed(reader: &mut Reader, node: &Node, tree: TreeId, rule: BranchRule) -> Object {
    let clock = ListedClock::new(reader.state(), tree, rule);
    add(reader, node, Clock::Listed(clock))
}

/// Makes the parameter in `part` a name for some real values, which keep its bounds.
pub fn adopt_reals(reader: &mut Reader, part: &Node, values: BranchValues) -> Read<()> {
    reader.adopt(part, None, values.parameter())?;
    let (child, state) = (&part.children[0], reader.state());
    let (from, to) = state.bounds(Entry::Value(values.slot(0)));
    let (lower, upper) = (child.or("lower", from)?.max(from), child.or("upper", to)?.min(to));
    if lower >= upper {
        return Err(child.error(format!("these bounds leave nothing of the range from {from} to {to}")));
    }
    for slot in values.slots() {
        state.restrict(slot, lower, upper);
        state.set_value(slot, state[slot].clamp(lower, upper));
    }
    Ok(())
}

pub fn continuous(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("normalize", false)?;
    node.only("singleRootRate", false)?;
    let (tree, (law, family)) = (node.one::<NamedTree>()?, law(reader, node)?);
    let part = node.part("rateCategoryQuantiles").map_or_else(|| node.required_part("rateQuantiles"), Ok)?;
    let quantiles = reader.state().add_branch_reals(tree.id, 0.5, UNIT);
    adopt_reals(reader, part, quantiles)?;
    reader.describe(node, format_args!("uncorrelated {family} clock, continuous quantiles"));
    Ok(add_listed(reader, node, tree.id, BranchRule::Quantiles(law, quantiles)))
}

pub fn random_local(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("simulation", false)?;
    let tree: NamedTree = node.one()?;
    let rate = reader.maybe_number(node, "clockRate", NOT_NEGATIVE)?.unwrap_or_else(|| reader.state().add_value(1.0));
    let clock = RandomLocal::new(reader.state(), tree.id, rate, node.or("ratesAreMultipliers", false)?);
    reader.adopt(node.required_part("rateIndicator")?, None, clock.indicators.parameter())?;
    adopt_reals(reader, node.required_part("rates")?, clock.rates)?;
    reader.describe(node, "random local clock");
    Ok(add_listed(reader, node, tree.id, BranchRule::RandomLocal(clock)))
}

/// The share of a clade's stem that has the clade's rate.
fn stem(reader: &mut Reader, part: &Node) -> Read<Slot> {
    if let Some(slot) = reader.maybe_number(part, "stemProportion", UNIT)? {
        return Ok(slot);
    }
    match part.or("stemProportion", f64::from(part.or("includeStem", false)?))? {
        share if (0.0..=1.0).contains(&share) => Ok(reader.state().add_value(share)),
        _ => Err(part.error_at("stemProportion", "`stemProportion` must be from 0 to 1")),
    }
}

pub fn fixed_local(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let (background, mut parts) = (reader.number(node, "rate", NOT_NEGATIVE)?, Vec::new());
    for part in node.parts("clade").chain(node.parts("externalBranches")).chain(node.part("trunk")) {
        let (tips, [rate]) = (tree.tips_in(part)?, reader.numbers(part, NOT_NEGATIVE)?);
        let region = match part.name() {
            "clade" if tips.len() < 2 => return Err(part.missing("at least two taxa")),
            "clade" => Region::Clade { stem: stem(reader, part)?, inside: !part.or("excludeClade", false)? },
            "trunk" => Region::Trunk,
            _ => Region::Tips,
        };
        parts.push(LocalRate { tips, region, rate, is_relative: part.or("relative", false)? });
    }
    let clades = || parts.iter().filter(|part| matches!(part.region, Region::Clade { .. })).map(|part| &part.tips);
    if clades().any(|inner| clades().any(|outer| outer.len() > inner.len() && outer.contains(&inner[0]))) {
        let message =
            "a clade inside another has its own rate on its stem only with `includeStem`, where BEAST always gives it";
        reader.problems.push(Problem::warning(node.span(), message));
    }
    reader.describe(node, format_args!("fixed local clock, {} rates", parts.len() + 1));
    let clock = FixedLocal::new(reader.state(), tree.id, background, parts);
    Ok(add_listed(reader, node, tree.id, BranchRule::FixedLocal(clock)))
}

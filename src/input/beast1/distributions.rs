//! Distributions of one number. A prior gives their arguments as attributes, and a model as children.

use super::{
    Dialect, Reader,
    node::{Node, Read},
    object::Object,
    parameters::{ANY, NOT_NEGATIVE},
};
use crate::{
    input::{Finite, FromText, Problem},
    model::{Distribution, Family, GammaForm, LogNormal, LogNormalForm, Slot},
};

fn has(node: &Node, name: &str) -> bool {
    node.has(name) || node.children.iter().any(|child| child.name() == name)
}

/// An argument given as an attribute, as a child's text or as a child's parameter.
fn argument(reader: &mut Reader, node: &Node, name: &'static str, range: (f64, f64)) -> Read<Slot> {
    let (Finite(value), span) = match node.part(name) {
        Some(part) if part.element.text.is_empty() => return Ok(reader.numbers::<1>(part, range)?[0]),
        Some(part) => (number_in(part)?, part.span()),
        None if node.name().ends_with("Model") => return Err(node.missing(&format!("a child <{name}>"))),
        None => (node.required(name)?, node.span_of(name)),
    };
    if range == NOT_NEGATIVE && value <= 0.0 {
        return Err(Problem::error(span, format!("`{name}` must be above zero")).into());
    }
    Ok(reader.state().add_value(value))
}

fn number_in<T: FromText>(part: &Node) -> Read<T> {
    T::from_text(part.element.content().trim()).ok_or_else(|| part.missing(T::EXPECTED))
}

fn positive(reader: &mut Reader, node: &Node, name: &'static str) -> Read<Slot> {
    argument(reader, node, name, NOT_NEGATIVE)
}

pub fn uniform(_: &mut Reader, node: &Node) -> Read<Family> {
    let end = |name| node.part(name).map_or_else(|| node.required::<f64>(name), number_in);
    let (lower, upper) = (end("lower")?, end("upper")?);
    if lower >= upper {
        return Err(node.error("the lower end must be below the upper end"));
    }
    Ok(Family::Uniform(lower, upper))
}

/// Refuses the arguments of the forms that are not implemented, in favour of `form`.
fn refuse_arguments(node: &Node, names: &[&'static str], form: &str) -> Read<()> {
    let Some(part) = names.iter().find_map(|name| node.part(name)) else { return Ok(()) };
    Err(part.error(format!("<{}> with <{}> is not supported, only with {form}", node.name(), part.name())))
}

pub fn normal(reader: &mut Reader, node: &Node) -> Read<Family> {
    refuse_arguments(node, &["precision", "mu", "scale"], "<mean> and <stdev>")?;
    Ok(Family::Normal(argument(reader, node, "mean", ANY)?, positive(reader, node, "stdev")?))
}

pub fn exponential(reader: &mut Reader, node: &Node) -> Read<Family> {
    Ok(Family::Exponential(positive(reader, node, "mean")?))
}

pub fn poisson(reader: &mut Reader, node: &Node) -> Read<Family> {
    Ok(Family::Poisson(positive(reader, node, "mean")?))
}

pub fn gamma(reader: &mut Reader, node: &Node) -> Read<Family> {
    if node.optional("shape")? == Some(0.0) {
        return Ok(Family::OneOnX);
    }
    let shape = positive(reader, node, "shape")?;
    Ok(match ["scale", "rate", "mean"].into_iter().find(|name| has(node, name)) {
        Some("rate") => Family::GammaIn(shape, positive(reader, node, "rate")?, GammaForm::Rate),
        Some("mean") => Family::GammaIn(shape, positive(reader, node, "mean")?, GammaForm::Mean),
        None if node.name().ends_with("Model") => {
            Family::GammaIn(shape, reader.state().add_value(1.0), GammaForm::Mean)
        }
        _ => Family::Gamma(shape, positive(reader, node, "scale")?),
    })
}

pub fn inverse_gamma(reader: &mut Reader, node: &Node) -> Read<Family> {
    Ok(Family::InverseGamma(positive(reader, node, "shape")?, positive(reader, node, "scale")?))
}

pub fn laplace(reader: &mut Reader, node: &Node) -> Read<Family> {
    Ok(Family::Laplace(argument(reader, node, "mean", ANY)?, positive(reader, node, "scale")?))
}

pub fn beta(reader: &mut Reader, node: &Node) -> Read<Family> {
    node.only("scale", 1.0)?;
    Ok(Family::Beta(positive(reader, node, "shape")?, positive(reader, node, "shapeB")?))
}

pub fn one_on_x(_: &mut Reader, _: &Node) -> Read<Family> {
    Ok(Family::OneOnX)
}

pub fn lognormal(reader: &mut Reader, node: &Node) -> Read<Family> {
    let spread = ["sigma", "precision"].into_iter().find(|name| has(node, name)).unwrap_or("stdev");
    let location = if has(node, "mu") { "mu" } else { "mean" };
    let real_mean = node.optional::<bool>("meanInRealSpace")?;
    let form = match (location, spread) {
        _ if has(node, "mean") && has(node, "mu") || has(node, "stdev") && spread != "stdev" => None,
        ("mean", "stdev") => match (real_mean == Some(true), node.optional("stdevInRealSpace")?) {
            (_, None) => Some(mean_and_stdev_form(reader, node, real_mean)),
            (true, Some(true)) => Some(LogNormalForm::MeanStdev),
            (true, Some(false)) => Some(LogNormalForm::MeanSigma),
            (false, Some(false)) => Some(LogNormalForm::MuSigma),
            (false, Some(true)) => return Err(node.missing("meanInRealSpace=\"true\" for a real-space `stdev`")),
        },
        _ if real_mean == Some(true) || node.has("stdevInRealSpace") => None,
        ("mu", "sigma") => Some(LogNormalForm::MuSigma),
        ("mu", "precision") => Some(LogNormalForm::MuPrecision),
        _ => None,
    };
    let form = form.ok_or_else(|| node.missing("either `mean` and `stdev`, or `mu` and `sigma` on the log scale"))?;
    let range = if matches!(form, LogNormalForm::MeanSigma | LogNormalForm::MeanStdev) { NOT_NEGATIVE } else { ANY };
    let (location, spread) = (argument(reader, node, location, range)?, positive(reader, node, spread)?);
    Ok(Family::LogNormal(LogNormal { location, spread, form }))
}

/// What `mean` and `stdev` stand for, which depends on the version that wrote them.
fn mean_and_stdev_form(reader: &mut Reader, node: &Node, real_mean: Option<bool>) -> LogNormalForm {
    let (old, meaning) = match real_mean {
        Some(false) => return LogNormalForm::MuSigma,
        Some(true) if node.has("mean") => return LogNormalForm::MeanSigma,
        Some(true) => (LogNormalForm::MeanSigma, "`stdev` is"),
        None => (LogNormalForm::MuSigma, "`mean` and `stdev` are"),
    };
    if reader.dialect == Dialect::V1_10 {
        return LogNormalForm::MeanStdev;
    }
    if !reader.dialect_is_chosen {
        let message = format!("this file is from BEAST 1.8 or earlier, so {meaning} read on the log scale");
        let help = "`--dialect 1.10` reads it as later versions do, and `--dialect 1.8` confirms this reading";
        reader.problems.push(Problem::warning(node.span(), message).with_help(help));
    }
    old
}

/// A family with the element's offset.
pub fn shifted(node: &Node, family: Family) -> Read<Distribution> {
    Ok(Distribution { offset: node.or("offset", Finite(0.0))?.0, ..family.into() })
}

/// A `…DistributionModel` element.
pub fn model(reader: &mut Reader, node: &Node, family: fn(&mut Reader, &Node) -> Read<Family>) -> Read<Object> {
    Ok(Object::Distribution(shifted(node, family(reader, node)?)?))
}

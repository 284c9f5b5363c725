//! Working priors and parameters that are fitted to a log.

use super::{
    Reader, logs,
    node::{Node, Read},
    object::Object,
    parameters::{NamedParameter, numbered},
    priors::Density,
    tree_model::NamedTree,
};
use crate::{
    input::Positive,
    model::{ExponentialProduct, KernelDensity, KernelScale, Slot, Term},
    run::tasks::{Burnin, Extract, Fit, Work},
    sampler::Space,
};

/// These columns of the element's log, which the attribute `naming` asks for.
fn extract(node: &Node, labels: Vec<String>, naming: &str, burnin: Burnin) -> Read<Extract> {
    let labels = labels.into_iter().map(|label| (label, node.span_of(naming))).collect();
    Ok(Extract { files: vec![logs::required_path(node, "fileName")?], labels, burnin })
}

fn column<'d>(node: &Node<'d>) -> Read<&'d str> {
    node.text("parameterColumn").map(str::trim).ok_or_else(|| node.missing("the attribute `parameterColumn`"))
}

/// Makes a parameter's one number the mean of a column.
pub fn mean_of_column(reader: &mut Reader, node: &Node, slots: &[Slot]) -> Read<()> {
    let &[slot] = slots else { return Err(node.error("a parameter from a log's column has one value")) };
    let burnin = Burnin::Exactly(node.or("burnin", 0)?);
    let extract = extract(node, vec![column(node)?.to_owned()], "parameterColumn", burnin)?;
    reader.add_task(node, Work::Fit(extract, Fit::Mean(slot)));
    Ok(())
}

pub fn logit_kernels(reader: &mut Reader, node: &Node) -> Read<Object> {
    let parameter: NamedParameter = node.one()?;
    let (count, sum) =
        (parameter.entries.len(), parameter.entries.iter().map(|&entry| reader.state().get(entry)).sum::<f64>());
    // BEAUti 1.10 writes no limit for rates that add up to their number, since BEAST 1.10 takes the dimension.
    let default = if count > 1 && sum > 1.0 + 1e-6 { sum.max(count as f64) } else { 1.0 };
    kernels_of(reader, node, &parameter, KernelScale::Logit(node.or("upperLimit", Positive(default))?.0))
}

pub fn kernels(reader: &mut Reader, node: &Node, scale: KernelScale) -> Read<Object> {
    kernels_of(reader, node, &node.one()?, scale)
}

fn kernels_of(reader: &mut Reader, node: &Node, parameter: &NamedParameter, scale: KernelScale) -> Read<Object> {
    let slots = parameter.slots(node)?;
    if node.or("dimension", 1)? != slots.len() {
        let message = format!("`dimension` must be {}, that of `{}`", slots.len(), parameter.name);
        return Err(node.error_at("dimension", message));
    }
    let (naming, labels) = match node.text("parameterNames") {
        Some(names) => ("parameterNames", names.split_whitespace().map(str::to_owned).collect()),
        None => ("parameterColumn", numbered(column(node)?, slots.len())),
    };
    if labels.len() != slots.len() {
        return Err(node.error_at(naming, format!("`{naming}` has {} names, and needs {}", labels.len(), slots.len())));
    }
    let mut extract = extract(node, Vec::new(), naming, Burnin::OrTenth(node.optional("burnin")?))?;
    let space = Space::new(reader.analysis.model.state(), &reader.analysis.operators);
    let mut fitted = Vec::new();
    // A number that the chain keeps fixed is no dimension of the integral, and has no spread to fit.
    let has_chain = reader.has_chain;
    for (slot, label) in slots.into_iter().zip(labels).filter(|&(slot, _)| !has_chain || space.moves_slot(slot)) {
        let stand_in = KernelDensity::fit(slot, scale, &[-1.0, 1.0].map(|place| scale.backward(place)));
        let stand_in = Term::density(stand_in.map_err(|_| node.error_at("upperLimit", "this limit is too small"))?);
        fitted.push((reader.add_term(node, format!("{} on {label}", node.label()), stand_in).terms[0], slot));
        extract.labels.push((label, node.span_of(naming)));
    }
    let terms = fitted.iter().map(|&(term, _)| term).collect();
    if !fitted.is_empty() {
        reader.add_task(node, Work::Fit(extract, Fit::Kernels(fitted, scale)));
    }
    Ok(Object::Density(Density { name: node.label(), terms }))
}

pub fn exponentials(reader: &mut Reader, node: &Node, smoothed: bool) -> Read<Object> {
    let tree = node.one::<NamedTree>()?.id;
    let count = reader.state()[tree].tip_count() - 1;
    if node.required::<usize>("dimension")? != count {
        return Err(
            node.error_at("dimension", format!("`dimension` must be {count}, the tree's number of coalescences"))
        );
    }
    let burnin = Burnin::OrTenth(node.optional("burnin")?);
    let extract = extract(node, numbered(column(node)?, count), "parameterColumn", burnin)?;
    let density = reader.add_term(node, node.label(), Term::density(ExponentialProduct::new(tree, vec![1.0; count])));
    reader.add_task(node, Work::Fit(extract, Fit::Exponentials { term: density.terms[0], tree, smoothed }));
    Ok(Object::Density(density))
}

//! Trace logs, tree logs and checkpoints.

use std::{num::NonZeroU64, path::PathBuf, rc::Rc};

use super::{
    Reader,
    ancestry::Reconstruction,
    clocks::NamedClock,
    node::{Node, Read},
    object::Object,
    parameters::numbered,
    tree_model::NamedTree,
};
use crate::input::limits::MAX_DIGITS;
use crate::run::{Checkpoints, Columns, Destination, Layout, NumberFormat, StateFile, Trace, TreeLog};

/// The path in an attribute.
pub fn path(node: &Node, attribute: &str) -> Read<Option<PathBuf>> {
    match node.text(attribute).map(PathBuf::from) {
        Some(path) if path.file_name().is_none() => Err(node.error_at(attribute, "this is not the name of a file")),
        path => Ok(path),
    }
}

/// The path in an attribute that must be there.
pub fn required_path(node: &Node, attribute: &str) -> Read<PathBuf> {
    path(node, attribute)?.ok_or_else(|| node.missing(&format!("the attribute `{attribute}`")))
}

fn destination(node: &Node) -> Read<Option<Destination>> {
    let overwrite = node.or("overwrite", false)?;
    Ok(path(node, "fileName")?.map(|path| Destination { path, overwrite }))
}

fn logged(node: &Node) -> Vec<Columns> {
    node.each::<Vec<Columns>>().flat_map(|(_, columns)| columns).collect()
}

pub fn column(_: &mut Reader, node: &Node) -> Read<Object> {
    let places = node.count("dp", 0..=MAX_DIGITS)?.map(NumberFormat::DecimalPlaces);
    let format = places.or(node.count("sf", 1..=MAX_DIGITS)?.map(NumberFormat::SignificantFigures));
    let width = node.count("width", 0..=MAX_DIGITS)?;
    let mut all: Vec<Columns> = node.several::<Vec<Columns>>()?.concat();
    for columns in &mut all {
        if let Some(label) = node.text("label").filter(|label| !label.is_empty()) {
            columns.labels = numbered(label, columns.labels.len());
        }
        columns.format = format.unwrap_or(columns.format);
        columns.width = width.unwrap_or(columns.width);
    }
    Ok(Object::Columns(all))
}

pub fn trace(_: &mut Reader, node: &Node) -> Read<Object> {
    node.choice("format", &[("tab", ())])?;
    Ok(Object::Trace(Trace {
        destination: destination(node)?,
        every: NonZeroU64::new(node.required("logEvery")?),
        title: node.text("title").map(str::to_owned),
        columns: logged(node),
        layout: Layout::Beast1,
    }))
}

pub fn trees(reader: &mut Reader, node: &Node) -> Read<Object> {
    let tree: NamedTree = node.one()?;
    let (mut rates, mut histories) = (Vec::new(), Vec::new());
    for part in node.parts("trait") {
        if let Some(history) = part.first::<Rc<Reconstruction>>() {
            histories.extend(history.annotations(reader, &tree, part)?);
            continue;
        }
        let clock = part.one::<NamedClock>()?.on(&tree, part)?;
        part.choice("name", &[("rate", ())])?;
        rates.push((part.text("tag").unwrap_or("rate").to_owned(), clock));
    }
    // Such a child also gives its columns.
    for (child, history) in node.children.iter().filter_map(|child| Some((child, child.peek::<Rc<Reconstruction>>()?)))
    {
        histories.extend(history.annotations(reader, &tree, child)?);
    }
    let mut clocks = Vec::new();
    for (child, clock) in node.each::<NamedClock>() {
        clocks.push(clock.on(&tree, child)?);
    }
    // Before <trait> existed, naming a clock was the way to ask for its rates.
    if rates.is_empty() {
        rates.extend(clocks.iter().map(|&clock| ("rate".to_owned(), clock)));
    }
    let length_clock = match node.choice("branchLengths", &[("time", false), ("substitutions", true)])? {
        Some(true) => Some(*clocks.first().ok_or_else(|| node.missing("a clock, to give lengths in substitutions"))?),
        _ => None,
    };
    let nexus = node.or("nexusFormat", false)?;
    Ok(Object::TreeLog(TreeLog {
        destination: destination(node)?,
        every: NonZeroU64::new(node.required("logEvery")?),
        tree: tree.id,
        nexus,
        as_beast2: false,
        numbered: node.or("mapNamesToNumbers", true)? && nexus,
        sorted: node.or("sortTranslationTable", true)?,
        length_clock,
        length_format: node.count("dp", 0..=MAX_DIGITS)?.map_or(NumberFormat::Exact, NumberFormat::DecimalPlaces),
        rates,
        histories,
        annotations: logged(node),
    }))
}

pub fn checkpoints(_: &mut Reader, node: &Node) -> Read<Object> {
    let file = required_path(node, "fileName")?;
    Ok(Object::Checkpoints(Checkpoints {
        every: NonZeroU64::new(node.required("checkpointEvery")?),
        at: node.optional("checkpointFinal")?,
        file: StateFile::Fixed(file),
    }))
}

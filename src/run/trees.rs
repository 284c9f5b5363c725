//! Sampled trees, in BEAST's NEXUS layout.

use std::num::NonZeroU64;

use super::{
    Columns, Destination, NumberFormat, Quantity,
    number::{append, push_exact},
};
use crate::{
    data::{
        newick::quote,
        nexus::{self, annotations::key},
        tree::{Node, Step},
    },
    model::{ClockId, Model, TreeId},
};

/// A file with a tree for each sampled state.
#[derive(Clone, Debug)]
pub struct TreeLog {
    /// Its file; otherwise it goes to the screen.
    pub destination: Option<Destination>,
    /// The states between trees; otherwise it has none.
    pub every: Option<NonZeroU64>,
    /// The tree.
    pub tree: TreeId,
    /// Whether the trees stand in a NEXUS block.
    pub nexus: bool,
    /// Whether tips go by numbers, which a table translates.
    pub numbered: bool,
    /// Whether those numbers follow the order of the names.
    pub sorted: bool,
    /// The clock whose rates turn durations into substitutions; otherwise lengths are durations.
    pub length_clock: Option<ClockId>,
    /// How lengths are printed.
    pub length_format: NumberFormat,
    /// The rates to write on each branch, with their keys.
    pub rates: Vec<(String, ClockId)>,
    /// The values to write before each tree.
    pub annotations: Vec<Columns>,
}

/// A tree log with its names prepared, so that writing a tree allocates nothing.
#[derive(Clone, Debug)]
pub(super) struct TreeWriter {
    pub log: TreeLog,
    /// The tips in the order of their numbers.
    order: Vec<Node>,
    tip_labels: Vec<String>,
}

impl TreeWriter {
    pub fn new(mut log: TreeLog, model: &Model) -> Self {
        // Readers look for the first density under this name.
        let density = log.annotations.iter().find(|columns| matches!(columns.quantity, Quantity::Density(_)));
        if let Some(first) = density.map(|columns| Columns::new(vec!["lnP".into()], columns.quantity.clone())) {
            log.annotations.insert(0, first);
        }
        let labels = log.annotations.iter_mut().flat_map(|columns| &mut columns.labels);
        labels.chain(log.rates.iter_mut().map(|(tag, _)| tag)).for_each(|name| *name = key(name));
        let taxa = model.state()[log.tree].taxa();
        let mut order: Vec<Node> = (0..taxa.len()).collect();
        if log.sorted {
            order.sort_by_key(|&tip| &taxa[tip]);
        }
        let mut tip_labels = vec![String::new(); taxa.len()];
        for (&tip, number) in order.iter().zip(1..) {
            tip_labels[tip] = if log.numbered { format!("{number}") } else { quote(&taxa[tip]).into_owned() };
        }
        Self { log, order, tip_labels }
    }

    /// What follows the last tree.
    pub fn closing(&self) -> &'static str {
        if self.log.nexus { "End;\n" } else { "" }
    }

    pub fn push_header(&self, out: &mut String, model: &Model) {
        if !self.log.nexus {
            return;
        }
        let taxa = model.state()[self.log.tree].taxa();
        out.push_str(&nexus::header(self.order.iter().map(|&tip| &*taxa[tip]), self.log.numbered));
    }

    pub fn push_tree(&mut self, out: &mut String, state: u64, model: &Model) {
        append(out, format_args!("tree STATE_{state}"));
        let mut separator = " [&";
        for columns in &self.log.annotations {
            let mut labels = columns.labels.iter();
            columns.quantity.for_each(model, |value| {
                out.extend([std::mem::replace(&mut separator, ","), labels.next().map_or("", String::as_str), "="]);
                columns.format.push(out, value);
            });
        }
        out.push_str(if separator == "," { "] = [&R] " } else { " = [&R] " });
        let tree = &model.state()[self.log.tree];
        for step in tree.walk() {
            match step {
                Step::Open(node) if !tree.is_tip(node) => out.push('('),
                Step::Open(tip) => {
                    out.push_str(&self.tip_labels[tip]);
                    self.push_branch(out, tip, model);
                }
                Step::Between(_) => out.push(','),
                Step::Close(node) if node == tree.root() => out.push_str(");\n"),
                Step::Close(node) => {
                    out.push(')');
                    self.push_branch(out, node, model);
                }
            }
        }
    }

    fn push_branch(&self, out: &mut String, node: Node, model: &Model) {
        let rate = |clock: ClockId| model.inputs()[clock].rate(model.state(), node);
        out.push(':');
        for (index, (tag, clock)) in self.log.rates.iter().enumerate() {
            out.extend([if index == 0 { "[&" } else { "," }, tag, "="]);
            push_exact(out, rate(*clock));
        }
        if !self.log.rates.is_empty() {
            out.push(']');
        }
        let duration = model.state()[self.log.tree].duration(node);
        self.log.length_format.push(out, duration * self.log.length_clock.map_or(1.0, rate));
    }
}

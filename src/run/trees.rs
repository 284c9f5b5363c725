//! Sampled trees, in BEAST's NEXUS layout.

use std::num::NonZeroU64;

use super::{
    Annotation, Columns, Destination, NumberFormat, Quantity,
    ancestry::{Draw, Draws},
    number::{append, push_exact},
};
use crate::{
    data::{
        newick::quote,
        nexus::{self, annotations::key},
        tree::{Node, Step},
    },
    model::{ClockId, Model, TermId, TreeId},
};

/// A part of a likelihood's history, on each node or branch.
#[derive(Clone, Debug)]
pub struct TreeAnnotation {
    /// Its key.
    pub tag: String,
    /// The likelihood.
    pub term: TermId,
    /// The part.
    pub annotation: Annotation,
}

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
    /// Whether they have BEAST 2's layout: no `[&R]`, rates before the colon, and a length of zero above the root.
    pub as_beast2: bool,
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
    /// The parts of histories to write on nodes and branches.
    pub histories: Vec<TreeAnnotation>,
    /// The values to write before each tree.
    pub annotations: Vec<Columns>,
}

/// A tree log with its names prepared, so that writing a tree without a history allocates nothing.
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
        let tags = log.rates.iter_mut().map(|(tag, _)| tag).chain(log.histories.iter_mut().map(|it| &mut it.tag));
        labels.chain(tags).for_each(|name| *name = key(name));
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

    pub fn push_tree(&self, out: &mut String, state: u64, model: &Model) {
        append(out, format_args!("tree STATE_{state}"));
        let (mut separator, mut draws) = (" [&", Draws::new(model, state));
        for columns in &self.log.annotations {
            let mut labels = columns.labels.iter();
            columns.quantity.for_each(&mut draws, |cell| {
                out.extend([std::mem::replace(&mut separator, ","), labels.next().map_or("", String::as_str), "="]);
                columns.push(out, cell);
            });
        }
        out.push_str(if separator == "," { "] = " } else { " = " });
        out.push_str(if self.log.as_beast2 { "" } else { "[&R] " });
        let tree = &model.state()[self.log.tree];
        self.log.histories.iter().for_each(|history| _ = draws.of(history.term));
        for step in tree.walk() {
            if let Step::Open(node) = step {
                self.for_each_history(&mut draws, |draw| draw.descend(node));
            }
            match step {
                Step::Open(node) if !tree.is_tip(node) => out.push('('),
                Step::Open(tip) => {
                    out.push_str(&self.tip_labels[tip]);
                    self.push_node(out, tip, &mut draws);
                }
                Step::Between(_) => out.push(','),
                Step::Close(node) => {
                    out.push(')');
                    self.push_node(out, node, &mut draws);
                }
            }
        }
    }

    /// Shows each history that has been drawn on this log's tree.
    fn for_each_history(&self, draws: &mut Draws, visit: impl FnMut(&mut Draw)) {
        draws.drawn.iter_mut().filter(|draw| draw.likelihood.tree == self.log.tree).for_each(visit);
    }

    /// Appends all that follows a node's name or its bracket, and takes the histories up its branch.
    fn push_node(&self, out: &mut String, node: Node, draws: &mut Draws) {
        let (model, mut separator) = (draws.model, "[&");
        let (tree, rate) =
            (&model.state()[self.log.tree], |clock: ClockId| model.inputs()[clock].rate(model.state(), node));
        let push_histories = |out: &mut String, separator: &mut &str, draws: &mut Draws, on_node: bool| {
            for TreeAnnotation { tag, term, annotation } in &self.log.histories {
                let draw = draws.of(*term);
                if matches!(annotation, Annotation::States) == on_node && draw.has(annotation, node) {
                    out.extend([std::mem::replace(separator, ","), tag, "="]);
                    draw.push(out, annotation, node);
                }
            }
            out.extend((std::mem::replace(separator, "[&") == ",").then_some(']'));
        };
        push_histories(out, &mut separator, draws, true);
        if node == tree.root() {
            return out.push_str(if self.log.as_beast2 { ":0.0;\n" } else { ";\n" });
        }
        self.for_each_history(draws, |draw| draw.ascend(node));
        out.extend((!self.log.as_beast2).then_some(':'));
        for (tag, clock) in &self.log.rates {
            out.extend([std::mem::replace(&mut separator, ","), tag, "="]);
            push_exact(out, rate(*clock));
        }
        push_histories(out, &mut separator, draws, false);
        out.extend(self.log.as_beast2.then_some(':'));
        self.log.length_format.push(out, tree.duration(node) * self.log.length_clock.map_or(1.0, rate));
    }
}

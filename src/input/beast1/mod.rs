//! The reader for BEAST 1.x and BEAST X files.
//!
//! Elements are built in the file's order, children first, each by the function that `table` names for it. Whatever
//! that function does not take is an error, so nothing in a file is ignored by accident.

mod ancestry;
mod blocks;
mod build;
mod clocks;
mod data_types;
mod dating;
mod dialect;
mod distributions;
mod empirical_trees;
mod estimators;
mod likelihoods;
mod logs;
mod mcmc;
mod node;
mod object;
mod operators;
mod parameters;
mod priors;
mod sequences;
mod size;
mod starting_trees;
mod statistics;
mod substitution;
mod table;
mod taxa;
mod tip_dates;
mod tree_model;
mod tree_priors;
mod working_priors;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    rc::Rc,
};

pub use dialect::Dialect;
pub use table::supported_elements;

use self::{node::Node, size::Built};
use super::{
    Document, Problem, Reading, Severity, Span,
    limits::{Budget, MAX_DIMENSION},
};
use crate::{
    data::{dates::Date, expansion::Expansion},
    model::{Slot, State, TermId},
    run::{Analysis, tasks::Work},
};

/// What has been read so far.
struct Reader<'d> {
    analysis: Analysis,
    /// Where the files that it names are.
    folder: &'d Path,
    has_chain: bool,
    dialect: Dialect,
    /// Whether the user chose the dialect, and so needs no telling.
    dialect_is_chosen: bool,
    /// Heights are measured from here.
    latest_date: Option<Date>,
    /// What each id stands for, or `None` if its element was faulty.
    ids: HashMap<&'d str, Option<Rc<Built>>>,
    /// Ids that were used, and reported, before any definition.
    dangling: HashSet<&'d str>,
    /// The unsupported elements that have been reported.
    refused: HashSet<&'d str>,
    /// The densities of single numbers that the file lists under `<likelihood>`, which makes those numbers data.
    data: HashSet<TermId>,
    /// The loci of each file of expansions that has been read.
    expansions: HashMap<PathBuf, Rc<[Expansion]>>,
    /// The parameters whose ids have become names for a model's own entries. State files leave them out.
    stand_ins: HashSet<(String, Vec<Slot>)>,
    /// Absent once it is spent, after which nothing more is built.
    budget: Option<Budget>,
    /// The most sites that merged patterns can list.
    most_sites: usize,
    problems: Vec<Problem>,
    term_spans: HashMap<TermId, Span>,
}

impl Reader<'_> {
    fn state(&mut self) -> &mut State {
        self.analysis.model.state_mut()
    }

    /// Adds a line to the description that `ferine check` prints.
    fn describe(&mut self, node: &Node, text: impl std::fmt::Display) {
        self.analysis.description.push(format!("{}: {text}", node.label()));
    }
}

/// Reads a document whose files are in `folder`, in `dialect` if one is given and else in its own.
pub fn read(document: &Document, folder: &Path, dialect: Option<Dialect>) -> Reading {
    let root = &document.root;
    let refusal = |message| Reading::refused(Problem::error(root.span.clone(), message));
    if root.name != "beast" {
        return refusal("the outermost element of a BEAST file must be <beast>");
    }
    let mut reader = Reader {
        analysis: Analysis::default(),
        folder,
        has_chain: false,
        dialect: dialect.unwrap_or_else(|| Dialect::of(document)),
        dialect_is_chosen: dialect.is_some(),
        latest_date: None,
        ids: HashMap::new(),
        dangling: HashSet::new(),
        refused: HashSet::new(),
        data: HashSet::new(),
        expansions: HashMap::new(),
        stand_ins: HashSet::new(),
        budget: Some(Budget::default()),
        most_sites: root.extent.len().max(MAX_DIMENSION),
        problems: Vec::new(),
        term_spans: HashMap::new(),
    };
    reader.build_root(root);
    reader.analysis.names.parameters.retain(|parameter| !reader.stand_ins.contains(parameter));
    let has_summary = reader.analysis.before.iter().any(|task| matches!(task.work, Work::Summary(..)));
    reader.analysis.last_date = reader.latest_date.and_then(|date| date.number());
    reader.analysis.lacks_chain = !reader.has_chain;
    if !reader.has_chain && !has_summary && reader.problems.iter().all(|problem| problem.severity != Severity::Error) {
        return refusal("the file has no <mcmc>, so there is nothing to run");
    }
    Reading::new(reader.analysis, reader.problems, reader.term_spans)
}

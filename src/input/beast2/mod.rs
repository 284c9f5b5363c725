//! The reader for BEAST 2 files.
//!
//! `graph` turns the elements into objects with named inputs. The rest builds what the `<run>` leads to, each object once.
//! An input that its object's reader does not take is an error, so nothing that counts is ignored by accident.

mod calibrations;
mod classes;
mod clocks;
mod data;
mod dates;
mod densities;
mod distributions;
mod graph;
mod labels;
mod logs;
mod node;
mod operators;
mod parameters;
mod runs;
mod sites;
mod state;
mod trees;

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

pub use state::{STATE_ROOT, saved_state};

use self::{graph::Graph, node::Node};
use super::{Element, Problem, Reading, Span, limits::Budget};
use crate::{
    model::{ClockId, Parameter, Slot, State, Statistic, Term, TermId, TreeId},
    run::Analysis,
};

type Read<T> = Result<T, Problem>;

/// What has been built so far, by the number of its object.
#[derive(Default)]
struct Reader {
    analysis: Analysis,
    from_prior: bool,
    /// The objects that some operator names.
    operated: HashSet<usize>,
    parameters: HashMap<usize, Parameter>,
    alignments: HashMap<usize, Rc<data::Sites>>,
    taxon_sets: HashMap<usize, Rc<[String]>>,
    trees: HashMap<usize, Rc<trees::TimeTree>>,
    clocks: HashMap<usize, ClockId>,
    densities: HashMap<usize, Vec<TermId>>,
    tip_heights: HashMap<(TreeId, usize), Slot>,
    /// The parameters of relative rates, whose quantiles the state holds.
    rates: HashMap<usize, Statistic>,
    /// Their priors, which uniform quantiles imply. They are logged, and are no part of the target.
    implied: Vec<TermId>,
    budget: Budget,
    problems: Vec<Problem>,
    term_spans: HashMap<TermId, Span>,
}

impl Reader {
    fn state(&mut self) -> &mut State {
        self.analysis.model.state_mut()
    }

    fn add_term(&mut self, node: Node, name: String, term: Term) -> TermId {
        let term = self.analysis.model.add_term(name, term);
        self.term_spans.insert(term, node.span());
        term
    }

    /// Adds a line to the description that `ferine check` prints.
    fn describe(&mut self, node: Node, text: impl std::fmt::Display) {
        self.analysis.description.push(format!("{}: {text}", node.label()));
    }

    /// Counts some uses of the model's numbers against the limits.
    fn spend(&mut self, node: Node, uses: usize) -> Read<()> {
        self.budget.spend(uses, self.analysis.model.state()).map_err(|cause| node.error(cause))
    }

    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.problems.push(Problem::warning(span, message));
    }
}

/// Whether a document is in this dialect.
pub fn is_dialect_of(root: &Element) -> bool {
    let is_run = |child: &Element| child.name == "run";
    root.name == "beast" && (root.attribute("namespace").is_some() || root.children.iter().any(is_run))
}

/// Reads a document. With `from_prior`, the likelihood is left out whatever the file says.
pub fn read(root: &Element, from_prior: bool) -> Reading {
    let graph = match Graph::new(root) {
        Ok(graph) => graph,
        Err(problem) => return Reading::refused(problem),
    };
    let mut reader = Reader { from_prior, problems: classes::refusals(&graph), ..Reader::default() };
    if reader.problems.is_empty() {
        let faults = reader.run(graph.node(0)).map_or_else(|problem| vec![problem], |()| graph.leftovers());
        reader.problems.extend(faults);
    }
    let Reader { analysis, problems, term_spans, .. } = reader;
    Reading::new(Analysis { is_beast2: true, ..analysis }, problems, term_spans)
}

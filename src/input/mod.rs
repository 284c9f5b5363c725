//! Input files to analyses: text, then a located document, then one reader for each dialect.

pub mod beast1;
pub mod beast2;
pub mod definitions;
mod document;
mod letters;
mod limits;
pub mod mcmctree;
mod problem;
mod skyline;
mod source;
pub mod template;
mod value;
pub mod variants;

use std::collections::HashMap;

pub use document::{Attribute, Document, Element, Text};
pub use problem::{Problem, Severity, Span, nearest, render};
pub use source::Source;
pub use value::{Finite, FromText, Positive};

use crate::{model::TermId, run::Analysis};

/// What came of reading a file.
#[derive(Debug)]
pub struct Reading {
    /// The analysis, unless there is an error among the problems.
    pub analysis: Option<Analysis>,
    /// Every error and warning.
    pub problems: Vec<Problem>,
    /// Where each term of the model stands, for faults that show only at the start of the chain.
    pub term_spans: HashMap<TermId, Span>,
}

impl Reading {
    /// Keeps the analysis unless one of the problems is an error.
    fn new(analysis: Analysis, problems: Vec<Problem>, term_spans: HashMap<TermId, Span>) -> Self {
        let is_sound = problems.iter().all(|problem| problem.severity != Severity::Error);
        Self { analysis: is_sound.then_some(analysis), problems, term_spans }
    }

    fn refused(problem: Problem) -> Self {
        Self { analysis: None, problems: vec![problem], term_spans: HashMap::new() }
    }
}

/// What the user says of a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The dialect of a BEAST 1 file, if it is not to be its own.
    pub dialect: Option<beast1::Dialect>,
    /// Whether to leave out a BEAST 2 file's likelihood.
    pub from_prior: bool,
}

/// Reads a BEAST 1 or BEAST 2 file.
pub fn read(source: &Source, options: Options) -> Reading {
    match definitions::check(&source.text).and_then(|()| Document::parse(&source.text)) {
        Ok(document) if beast2::is_dialect_of(&document.root) => beast2::read(&document.root, options.from_prior),
        Ok(Document { root, .. }) if options.from_prior => {
            Reading::refused(Problem::error(root.span, "-sampleFromPrior is only for BEAST 2 files"))
        }
        Ok(document) => beast1::read(&document, &source.folder, options.dialect),
        Err(problem) => Reading::refused(problem),
    }
}

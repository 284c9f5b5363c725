//! Input files to analyses: text, then a located document, then one reader for each dialect.

pub mod beast1;
mod document;
pub mod mcmctree;
mod problem;
mod source;
pub mod template;
mod value;
pub mod variants;

use std::collections::HashMap;

pub use document::{Attribute, Document, Element, MAX_DEPTH, Text};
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
    fn refused(problem: Problem) -> Self {
        Self { analysis: None, problems: vec![problem], term_spans: HashMap::new() }
    }
}

/// Reads a BEAST XML file, in `dialect` if one is given and else in its own.
pub fn read(source: &Source, dialect: Option<beast1::Dialect>) -> Reading {
    match Document::parse(&source.text) {
        Ok(document) => beast1::read(&document, &source.folder, dialect),
        Err(problem) => Reading::refused(problem),
    }
}

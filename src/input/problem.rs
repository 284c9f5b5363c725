//! Faults and warnings that point into an input file.

use std::{collections::BTreeMap, ops::Range};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Source;

/// A fault in every taxon's date, say, is shown this often, so that it does not bury the others.
const REPEATS_SHOWN: usize = 3;

/// So many problems are shown, and the rest counted.
const PROBLEMS_SHOWN: usize = 100;
/// The bytes of a line that are quoted on either side of a problem. A whole file can be one line.
const MARGIN: usize = 10_000;
/// Comparing two names takes the product of their lengths.
const LONGEST_SUGGESTION: usize = 200;

/// A range of bytes in a [`Source`]'s text.
pub type Span = Range<usize>;

/// Whether a problem stops the analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file cannot be run.
    Error,
    /// The file runs, but the user should know.
    Warning,
}

/// Something wrong at one place in a file.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Whether it stops the analysis.
    pub severity: Severity,
    /// Where it is.
    pub span: Span,
    /// Its cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    /// A fault that stops the analysis.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: None }
    }

    /// A remark on a file that still runs.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds advice.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the known name that `name` is most likely a misspelling of, if there is one.
    #[must_use]
    pub fn with_nearest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None => self,
        }
    }
}

/// The known name within a few typing errors of `name`.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = (name.len() / 4).clamp(1, 3);
    known
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_SUGGESTION && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A place in a text that only moves forwards, so that a huge file costs one pass.
#[derive(Default)]
struct Place {
    offset: usize,
    line_start: usize,
    /// The line breaks before it, and the characters since the last.
    breaks: usize,
    characters: usize,
}

impl Place {
    fn advance(&mut self, text: &str, offset: usize) {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[self.offset..offset]).map(|at| self.offset + at);
        for end in ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")) {
            (self.line_start, self.breaks, self.characters) = (end + 1, self.breaks + 1, 0);
        }
        self.characters += text[self.offset.max(self.line_start)..offset].chars().count();
        self.offset = offset;
    }
}

/// A problem with the line of its start, which is `place`.
fn quoted<'a>(source: &'a Source, problem: &'a Problem, place: &Place) -> Group<'a> {
    let (text, start) = (source.text.as_str(), place.offset);
    let from = text.floor_char_boundary(start.saturating_sub(MARGIN)).max(place.line_start);
    let after = &text[start..text.floor_char_boundary(start + MARGIN)];
    let to = start + after.find(['\r', '\n']).unwrap_or(after.len());
    let end = text.floor_char_boundary(problem.span.end.clamp(start, to));
    let snippet = Snippet::source(&text[from..to])
        .line_start(place.breaks + 1)
        .annotation(AnnotationKind::Primary.span(start - from..end - from));
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let (group, name) = (Group::with_title(level.primary_title(problem.message.as_str())), source.name.as_str());
    let group = match from == place.line_start {
        true => group.element(snippet.path(name)),
        false => {
            group.element(Origin::path(name).line(place.breaks + 1).char_column(place.characters + 1)).element(snippet)
        }
    };
    group.elements(problem.help.as_deref().map(|help| Level::HELP.message(help)))
}

/// Writes out problems in the order of the file, each with its position and its line of text.
pub fn render(source: &Source, problems: &[Problem], coloured: bool) -> String {
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    let (mut shown, mut repeats) = (Vec::from_iter(problems), BTreeMap::new());
    // Warnings must not crowd out an error.
    shown.sort_by_key(|problem| (problem.severity == Severity::Warning, problem.span.start));
    shown
        .retain(|problem| *repeats.entry(&problem.message).and_modify(|seen| *seen += 1).or_insert(1) <= REPEATS_SHOWN);
    shown.truncate(PROBLEMS_SHOWN);
    shown.sort_by_key(|problem| problem.span.start);
    let (mut place, mut rendered, mut unshown) = (Place::default(), String::new(), problems.len() - shown.len());
    for problem in &shown {
        place.advance(&source.text, source.text.floor_char_boundary(problem.span.start));
        rendered += &renderer.render(&[quoted(source, problem, &place)]);
        rendered += "\n\n";
    }
    for (message, seen) in repeats.into_iter().filter(|&(_, seen)| seen > REPEATS_SHOWN) {
        if shown.iter().any(|problem| problem.message == *message) {
            rendered += &format!("note: in {} more places: {message}\n\n", seen - REPEATS_SHOWN);
            unshown -= seen - REPEATS_SHOWN;
        }
    }
    if unshown > 0 {
        rendered += &format!("note: {unshown} more problems are not shown\n\n");
    }
    rendered
}

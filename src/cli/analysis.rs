//! Reading an XML file, and showing its problems.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, IsTerminal},
    path::Path,
};

use serde_json::Value;

use super::{Failure, options::ReadOptions, tell};
use crate::{
    input::{self, Problem, Severity, Source, Span},
    model::TermId,
    report::number::counted,
    run::{
        Analysis,
        tasks::{Finding, Level},
    },
    sampler::start::StartError,
};

pub fn read_file(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| Failure::Message(format!("cannot read {}: {error}", path.display())))
}

pub fn open(path: &Path) -> Result<Source, Failure> {
    Ok(Source::from_xml_bytes(path.display().to_string(), read_file(path)?))
}

/// Gives each `$(name)` its value.
pub fn define(mut source: Source, options: &ReadOptions, seed: Option<i64>) -> Result<Source, Failure> {
    let stem = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy();
    let mut values = vec![("filebase".to_owned(), quick_xml::escape::escape(stem).into_owned())];
    values.extend(seed.map(|seed| ("seed".into(), seed.to_string())));
    if let Some(path) = &options.definition_file {
        // Such files break lines within strings.
        let text = encoding_rs::UTF_8.decode(&read_file(path)?).0.replace(char::is_control, " ");
        let object: BTreeMap<String, Value> = serde_json::from_str(&text)
            .map_err(|error| Failure::Message(format!("{} is no JSON object: {error}", path.display())))?;
        values.extend(object.into_iter().map(|(name, it)| (name, it.as_str().map_or(it.to_string(), str::to_owned))));
    }
    values.extend(options.definitions.concat());
    if let Cow::Owned(text) = input::definitions::substitute(&source.text, &values) {
        source.text = text;
    }
    Ok(source)
}

pub fn show(source: &Source, problems: &[Problem]) {
    let coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tell(input::render(source, problems, coloured));
}

/// Reads the file and shows its problems.
pub fn read(source: &Source, options: &ReadOptions) -> Result<(Analysis, HashMap<TermId, Span>), Failure> {
    let reading = input::read(source, options.for_reader());
    show(source, &reading.problems);
    Ok((reading.analysis.ok_or_else(|| unfit(source, &reading.problems, "run"))?, reading.term_spans))
}

/// The failure of a file that cannot be `used` in some way.
pub fn unfit(source: &Source, problems: &[Problem], used: &str) -> Failure {
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    Failure::Message(format!("{} cannot be {used}, because of {}", source.name, counted(errors, "error")))
}

/// Shows the findings about a file's tasks, and fails unless all are warnings or of a level that is `excused`.
pub fn judge(
    source: &Source,
    spans: &HashMap<TermId, Span>,
    findings: Vec<Finding>,
    excused: &[Level],
) -> Result<(), Failure> {
    let problem = |Finding { level, span, term, message, mut help }| {
        let severity =
            if level == Level::Warning || excused.contains(&level) { Severity::Warning } else { Severity::Error };
        if let (Level::Improper, Severity::Error, Some(help)) = (level, severity, &mut help) {
            help.push_str("\n--allow-improper runs the file as it is, as BEAST would");
        }
        Problem { severity, span: term.and_then(|term| spans.get(&term).cloned()).unwrap_or(span), message, help }
    };
    let problems: Vec<_> = findings.into_iter().map(problem).collect();
    show(source, &problems);
    if problems.iter().any(|problem| problem.severity == Severity::Error) {
        Err(unfit(source, &problems, "run"))
    } else {
        Ok(())
    }
}

/// Shows where the terms stand that prevent a start.
pub fn no_start(source: &Source, spans: &HashMap<TermId, Span>, error: &StartError) -> Failure {
    if let StartError::Terms { terms, .. } = error {
        let spans = terms.iter().filter_map(|term| spans.get(term));
        let problems: Vec<_> = spans.map(|span| Problem::error(span.clone(), "no start satisfies this")).collect();
        show(source, &problems);
    }
    Failure::Message(format!("{} cannot start: {error}", source.name))
}

//! Reading and checking an XML file.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, IsTerminal, Write},
    path::Path,
};

use rand::SeedableRng;
use serde_json::Value;

use super::{Failure, options::ReadOptions, tell};
use crate::{
    input::{self, Problem, Severity, Source, Span},
    model::TermId,
    run::{
        Analysis,
        tasks::{Finding, Level, Task},
    },
    sampler::{Rng, start::StartError},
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
    let refusal = || refusal(source, &reading.problems);
    Ok((reading.analysis.ok_or_else(refusal)?, reading.term_spans))
}

fn refusal(source: &Source, problems: &[Problem]) -> Failure {
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    let plural = if errors == 1 { "" } else { "s" };
    Failure::Message(format!("{} cannot be run, because of {errors} error{plural}", source.name))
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
        Err(refusal(source, &problems))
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

pub fn check(path: &Path, options: &ReadOptions, allow_improper: bool) -> Result<(), Failure> {
    let source = &define(open(path)?, options, Some(1))?;
    let (mut analysis, spans) = read(source, options)?;
    let mut out = io::stdout().lock();
    for line in &analysis.description {
        writeln!(out, "{line}")?;
    }
    if !analysis.lacks_chain {
        writeln!(out, "chain: {} states, {} operators", analysis.chain_length, analysis.operators.len())?;
    }
    let logs = analysis.log_files().chain(analysis.after.iter().flat_map(Task::log_files));
    let results = analysis.before.iter().chain(&analysis.after).filter_map(Task::result_file);
    let files = logs.map(|destination| &destination.path).chain(&analysis.operator_report).chain(results);
    let mut files: Vec<_> = files.map(|path| path.to_string_lossy()).collect();
    files.dedup();
    writeln!(out, "output: {}", files.join(", "))?;
    // The flags of the run decide where its output goes, and whether it may replace a file.
    let excused: Vec<_> = allow_improper.then_some(Level::Improper).into_iter().chain([Level::Output]).collect();
    judge(source, &spans, analysis.check_before(), &excused)?;
    if !analysis.lacks_chain {
        analysis.fit_to_logs()?;
        analysis.initialise(&mut Rng::seed_from_u64(1)).map_err(|error| no_start(source, &spans, &error))?;
        judge(source, &spans, analysis.check_after(0), &excused)?;
    }
    Ok(writeln!(out, "{} is ready to run.", source.name)?)
}

//! Checking and running an XML file.

use std::{
    collections::HashMap,
    fs,
    io::{self, IsTerminal, Write},
    path::Path,
    time::Instant,
};

use rand::SeedableRng;

use super::{
    Failure,
    console::Terminal,
    options::{Operators, ReadOptions, RunOptions},
    tell,
};
use crate::{
    input::{self, Problem, Severity, Source, Span},
    model::TermId,
    run::{
        Analysis, Checkpoints, Run, StateFile,
        state::{self, SavedState},
        tasks::{self, Finding, Level, Task},
    },
    sampler::{
        Rng,
        start::{self, StartError},
    },
};

/// BEAST's quantiles are approximate, so its log densities differ from exact ones by up to this share.
const DENSITY_TOLERANCE: f64 = 1e-6;

fn read_file(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| Failure::Message(format!("cannot read {}: {error}", path.display())))
}

pub fn open(path: &Path) -> Result<Source, Failure> {
    Ok(Source::from_xml_bytes(path.display().to_string(), read_file(path)?))
}

pub fn show(source: &Source, problems: &[Problem]) {
    let coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tell(input::render(source, problems, coloured));
}

/// Reads the file and shows its problems.
fn read(source: &Source, options: &ReadOptions) -> Result<(Analysis, HashMap<TermId, Span>), Failure> {
    let reading = input::read(source, options.dialect);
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
fn judge(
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

pub fn check(source: &Source, options: &ReadOptions, allow_improper: bool) -> Result<(), Failure> {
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

/// Runs the analysis in `source`, which was read from `folder`. `typed` is the command line, for the logs.
pub fn run(source: Source, folder: Option<&Path>, options: RunOptions, typed: &str) -> Result<(), Failure> {
    super::with_threads(options.threads, || run_in_pool(source, folder, &options, typed))
}

fn run_in_pool(source: Source, folder: Option<&Path>, options: &RunOptions, typed: &str) -> Result<(), Failure> {
    let (mut analysis, spans) = read(&source, &options.reading)?;
    apply(options, folder, &mut analysis);
    let now = jiff::ZonedDateTime::now();
    let seed = options.seed.unwrap_or(now.timestamp().as_microsecond());
    let (mut rng, mut first_state) = (Rng::seed_from_u64(seed as u64), 0);
    judge(&source, &spans, analysis.check_before(), &[])?;
    analysis.fit_to_logs()?;
    let summarise = |tasks: &[Task], mut rng: Rng| {
        tasks.iter().try_for_each(|task| tasks::summarise(task, &mut rng, &mut Terminal::new(0)))
    };
    if analysis.lacks_chain && !options.nested.nested_sampling {
        return Ok(summarise(&analysis.before, rng)?);
    } else if analysis.lacks_chain {
        return Err(Failure::Message(format!("{} has no <mcmc>, whose model nested sampling needs", source.name)));
    }
    if let Some(path) = &options.load_state {
        let saved = load(path, options, &mut analysis)?;
        first_state = saved.state;
        rng = saved.rng().filter(|_| options.seed.is_none()).unwrap_or(rng);
    } else {
        analysis.initialise(&mut rng).map_err(|error| no_start(&source, &spans, &error))?;
    }
    if let Some(request) = requested_checkpoints(options, first_state.saturating_add(analysis.chain_length)) {
        analysis.checkpoints.push(request);
    }
    let after = sequel(&source, &spans, &mut analysis, options, first_state)?;
    summarise(&analysis.before, rng.clone())?;
    // The text can be hundreds of megabytes, and nothing quotes it from here on.
    drop(source);
    let comments = [
        format!("Ferine v{}", env!("CARGO_PKG_VERSION")),
        format!("Generated {} [seed={seed}]", now.strftime("%a %b %d %H:%M:%S %Z %Y")),
        typed.to_owned(),
    ];
    if options.nested.nested_sampling {
        return super::nested::run(analysis, options, seed, rng, &comments);
    }
    let (states, as_written, started) = (analysis.chain_length, analysis.as_written, Instant::now());
    let mut terminal = Terminal::new(states);
    let chain = Run::open(analysis, rng, first_state, &comments)?.execute(&mut terminal)?;
    let seconds = started.elapsed().as_secs_f64();
    tasks::carry_out(&after, chain, as_written, &comments, &mut terminal)?;
    drop(terminal);
    tell(format_args!("Ran {states} states in {seconds:.2} seconds, with seed {seed}.\n"));
    if !after.is_empty() {
        tell(format_args!(
            "The marginal likelihood took {:.2} seconds more.\n",
            started.elapsed().as_secs_f64() - seconds
        ));
    }
    Ok(())
}

/// The tasks that will follow the chain, once they are found sound.
fn sequel(
    source: &Source,
    spans: &HashMap<TermId, Span>,
    analysis: &mut Analysis,
    options: &RunOptions,
    first_state: u64,
) -> Result<Vec<Task>, Failure> {
    let skip = |reason| {
        tell(format_args!("warning: the marginal-likelihood blocks after the chain are skipped, because {reason}\n"));
        Ok(Vec::new())
    };
    let excused = options.allow_improper.then_some(Level::Improper);
    if options.nested.nested_sampling {
        judge(source, spans, analysis.check_nested(), excused.as_slice())?;
    }
    if analysis.after.is_empty() {
        return Ok(Vec::new());
    } else if options.nested.nested_sampling {
        return skip("nested sampling takes their place");
    }
    let findings = analysis.check_after(first_state);
    // A trial of a few states is no fault of the file.
    if options.chain_length.is_some() && findings.iter().any(|finding| finding.level == Level::TooShort) {
        let faults = findings.into_iter().filter(|finding| finding.level == Level::Error).collect();
        return judge(source, spans, faults, &[]).and_then(|()| skip("--chain-length leaves them too few rows"));
    }
    judge(source, spans, findings, excused.as_slice())?;
    Ok(std::mem::take(&mut analysis.after))
}

/// Lets the flags override the file.
fn apply(options: &RunOptions, folder: Option<&Path>, analysis: &mut Analysis) {
    analysis.as_written = options.operators == Operators::AsWritten;
    analysis.is_loaded = options.load_state.is_some();
    if let Some(length) = options.chain_length {
        analysis.set_chain_length(length);
    }
    if options.adaptation_off || options.adaptation_target.is_some() {
        analysis.set_acceptance_target(options.adaptation_target.filter(|_| !options.adaptation_off));
    }
    let folder = folder.filter(|_| options.working).unwrap_or(Path::new(""));
    analysis.redirect(folder, options.prefix.as_deref().unwrap_or(""), options.overwrite);
}

fn requested_checkpoints(options: &RunOptions, last_state: u64) -> Option<Checkpoints> {
    let file = options.save_state.clone().map(StateFile::Fixed).or(options.save_stem.clone().map(StateFile::Numbered));
    match (options.save_every, options.save_at) {
        (None, None) => Some(Checkpoints { every: None, at: Some(last_state), file: file? }),
        (every, at) => Some(Checkpoints { every, at, file: file.unwrap_or(StateFile::Numbered("beast_state".into())) }),
    }
}

fn load(path: &Path, options: &RunOptions, analysis: &mut Analysis) -> Result<SavedState, Failure> {
    let refusal = |cause: &dyn std::fmt::Display| Failure::Message(format!("cannot load {}: {cause}", path.display()));
    let bytes = read_file(path)?;
    let saved: SavedState = encoding_rs::UTF_8.decode(&bytes).0.parse().map_err(|error| refusal(&error))?;
    for name in state::restore(analysis, &saved).map_err(|error| refusal(&error))? {
        tell(format_args!("warning: `{name}` is fixed, and takes its value from {} instead\n", path.display()));
    }
    start::check(&mut analysis.model).map_err(|error| refusal(&error))?;
    let joint = analysis.model.log_posterior();
    let agrees = (joint - saved.joint).abs() <= options.threshold.unwrap_or(DENSITY_TOLERANCE * (1.0 + joint.abs()));
    if !agrees && !options.force_resume {
        return Err(refusal(&format_args!(
            "it was saved with the log density {}, and this model gives {joint}; use -force_resume to load it anyway",
            saved.joint
        )));
    }
    Ok(saved)
}

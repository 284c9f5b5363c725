//! `ferine check`: what a file describes, and all that would keep it from running.

use std::{
    io::{self, Write},
    path::Path,
};

use rand::SeedableRng;

use super::{
    Failure,
    analysis::{define, judge, no_start, open, read},
    options::ReadOptions,
};
use crate::{
    run::tasks::{Level, Task},
    sampler::Rng,
};

pub fn run(path: &Path, options: &ReadOptions, allow_improper: bool) -> Result<(), Failure> {
    let source = &define(open(path)?, options, Some(1))?;
    let (mut analysis, spans) = read(source, options)?;
    let mut out = io::stdout().lock();
    for line in &analysis.description {
        writeln!(out, "{line}")?;
    }
    if !analysis.lacks_chain {
        writeln!(out, "chain: {} states, {} operators", analysis.chain_length, analysis.operators.len())?;
    }
    let logs = analysis.all_log_files();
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

//! The command line: arguments, progress and messages.

mod analysis;
mod annotate;
mod beast_flags;
mod bets;
mod chains;
mod check;
mod combine;
mod compare;
mod console;
mod example;
mod goal;
mod health;
mod launch;
mod mcmctree;
mod nested;
mod new;
mod options;
mod output;
mod partition;
mod pieces;
mod report;
mod session;
mod simulate;
mod states;
mod summary;
mod table;
mod units;
mod values;

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, error::ErrorKind};

use self::options::{Arguments, Command};
use crate::{input::Source, run};

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Message(String),
    #[error(transparent)]
    File(#[from] crate::data::lines::FileError),
    #[error(transparent)]
    Run(#[from] run::Error),
    /// With the folder of its checkpoints, and the signal's number.
    #[error("stopped, with a checkpoint in {}; repeat the command with --resume to go on", .0.display())]
    Stopped(std::path::PathBuf, u8),
    #[error("cannot write to standard output: {0}")]
    Stdout(#[from] io::Error),
}

fn refusal(cause: impl ToString) -> Failure {
    Failure::Message(cause.to_string())
}

/// Prints to standard error. If that is closed, nobody is left to tell.
fn tell(text: impl std::fmt::Display) {
    let _ = write!(io::stderr(), "{text}");
}

/// Writes a result to standard output. A reader that stops early, as `head` does, is no failure.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Runs the program with these arguments, of which the first is its own name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    // A limit on file size kills by default. With the signal caught, the write fails, and is reported and repaired.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let arguments: Vec<_> = arguments.into_iter().collect();
    let parsed = beast_flags::translate(arguments.iter().cloned())
        .map_err(|message| Arguments::command().error(ErrorKind::UnknownArgument, message))
        .and_then(Arguments::try_parse_from)
        .unwrap_or_else(|error| error.exit());
    let typed: Vec<_> = arguments.iter().skip(1).map(|argument| argument.to_string_lossy()).collect();
    dispatch(parsed, &typed.join(" ")).unwrap_or_else(|failure| {
        tell(format_args!("error: {failure}\n"));
        if let Failure::Stopped(_, signal) = failure { ExitCode::from(128 + signal) } else { ExitCode::FAILURE }
    })
}

fn dispatch(arguments: Arguments, typed: &str) -> Result<ExitCode, Failure> {
    match arguments.command {
        Some(Command::Compare(arguments)) => return Ok(compare::run(&arguments)),
        Some(Command::New(arguments)) => new::run(&arguments)?,
        Some(Command::Bets(arguments)) => bets::run(&arguments, typed)?,
        Some(Command::Mcmctree(arguments)) => mcmctree::run(*arguments, typed)?,
        Some(Command::Partition(arguments)) => partition::run(&arguments, typed)?,
        Some(Command::Summary(arguments)) => summary::run(&arguments)?,
        Some(Command::Combine(arguments)) => combine::run(&arguments)?,
        Some(Command::Annotate(arguments)) => annotate::run(&arguments)?,
        Some(Command::Report(arguments)) => report::run(&arguments)?,
        Some(Command::Simulate(arguments)) => simulate::run(&arguments)?,
        Some(Command::Check { file, reading, allow_improper }) => check::run(&file, &reading, allow_improper)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "ferine", &mut script);
            print(|out| out.write_all(&script))?
        }
        Some(Command::Manual { folder }) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .map_err(|error| Failure::Message(format!("cannot write into {}: {error}", folder.display())))?,
        Some(Command::Example { name: None, .. }) => print(example::list)?,
        Some(Command::Example { name: Some(name), write, run }) => {
            let (file, text) = example::find(&name)?;
            example::write_inputs(text, run.overwrite)?;
            if write {
                example::write(&file, text, run.overwrite)?
            } else {
                launch::run(Source::from_xml_bytes(file, text.into()), None, *run, typed)?
            }
        }
        None => {
            let file = arguments.file.expect("the parser requires a file or a command");
            match arguments.validate {
                true => check::run(&file, &arguments.run.reading, arguments.run.allow_improper)?,
                false => launch::run(analysis::open(&file)?, file.parent(), arguments.run, typed)?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

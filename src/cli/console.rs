//! The screen log, above a progress bar if standard error is a terminal.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::run::Console;

const TEMPLATE: &str = "{wide_bar} {percent:>3}%  {speed} states/s  {eta} left";

pub struct Terminal(ProgressBar);

impl Terminal {
    pub fn new() -> Self {
        let speed = |state: &ProgressState, out: &mut dyn std::fmt::Write| _ = write!(out, "{:.0}", state.per_sec());
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid").with_key("speed", speed);
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// Prints a line to standard error.
    pub fn note(&self, line: &str) {
        self.0.suspend(|| super::tell(format_args!("{line}\n")));
    }
}

impl Console for Terminal {
    fn print(&mut self, lines: &str) -> io::Result<()> {
        self.0.suspend(|| io::stdout().write_all(lines.as_bytes()))
    }

    fn warn(&mut self, message: &str) {
        self.note(&format!("warning: {message}"));
    }

    fn begin(&mut self, states: u64) {
        self.0.reset();
        self.0.set_length(states);
    }

    fn progress(&mut self, states: u64) {
        self.0.set_position(states);
    }
}

/// For work beside that which the terminal shows.
pub struct Silent;

impl Console for Silent {
    fn print(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn warn(&mut self, _: &str) {}

    fn begin(&mut self, _: u64) {}

    fn progress(&mut self, _: u64) {}
}

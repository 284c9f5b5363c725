//! The `ferine` program, run as a user runs it.

mod annotate;
mod bad_input;
mod beast2;
mod bets;
mod clocks;
mod combine;
mod command_line;
mod differences;
mod estimators;
mod exact;
#[cfg(unix)]
mod kill;
mod limits;
#[cfg(unix)]
mod manual;
mod markup;
mod mcmctree;
mod nested;
mod new;
mod partition;
mod report;
#[cfg(unix)]
mod resume;
mod simulate;
mod states;
mod summary;
mod support;
mod traits;
mod true_values;

//! The `ferine` program, run as a user runs it.

mod bad_input;
mod bets;
mod command_line;
mod differences;
mod estimators;
mod exact;
mod markup;
mod nested;
mod new;
mod simulate;
mod states;
mod support;
mod true_values;

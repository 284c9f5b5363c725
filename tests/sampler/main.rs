//! The model and the sampler against exact values, through the library and without any file format.

mod chains;
mod dating;
mod densities;
mod fitted;
mod five_taxa;
mod histories;
mod mass;
mod nested;
mod new_models;
mod parameter_moves;
mod schedule;
mod simulate;
mod start;
mod state_space;
mod support;
mod traits;
mod tree_moves;
mod tree_priors;

//! A drop-in engine for BEAST XML files.
//!
//! | To | Use |
//! |---|---|
//! | Read a file | [`input::read`], which gives a [`run::Analysis`] |
//! | Build a model | [`model::Model`]: numbers and trees in its [`model::State`], and densities as [`model::Term`]s |
//! | Add a prior or a rate matrix | [`model::Density`], [`model::SubstitutionModel`] |
//! | Sample | [`sampler::start::initialise`], then [`sampler::Chain`] |
//!
//! The rest is public for the program and its tests, and may change. This builds and samples a model without XML:
//!
#![doc = concat!("```\n", include_str!("../examples/without_xml.rs"), "```")]
//!
//! Each module uses only those before it: `data`, `likelihood`, `model`, `fit`, `sampler`, `summary`,
//! `simulate`, `partition`, `evidence`, `run`, `report`, `input`, `cli`.

pub mod cli;
pub mod data;
pub mod evidence;
pub mod fit;
pub mod input;
pub mod likelihood;
pub mod model;
pub mod partition;
pub mod report;
pub mod run;
pub mod sampler;
pub mod simulate;
pub mod summary;

// Unit tests share the simulators and the judges of the integration tests, which name this crate.
#[cfg(test)]
extern crate self as ferine;
#[cfg(test)]
#[path = "../tests/sampler/support/mod.rs"]
mod support;

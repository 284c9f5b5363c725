//! Alphabets, alignments, patterns, dates and time trees, and the file formats that hold them.

pub mod alignment;
pub mod alphabet;
pub mod dates;
pub mod expansion;
pub mod lines;
pub mod memory;
pub mod newick;
pub mod nexus;
pub mod patterns;
pub mod rollback;
pub mod sampling;
pub mod sequences;
pub mod species;
mod tokens;
pub mod trace;
pub mod tree;

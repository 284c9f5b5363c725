//! Writes a summary tree as NEXUS, in TreeAnnotator's layout.

use std::fmt;
use std::io::{self, Write};

use super::{Annotation, SummaryNode, SummaryTree};
use crate::data::nexus;

impl SummaryTree {
    /// Writes a whole NEXUS file, with the taxa numbered in the order of their names.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut taxa: Vec<&str> = self.nodes.iter().filter_map(|node| node.taxon.as_deref()).collect();
        taxa.sort_unstable();
        write!(out, "{}tree TREE1 = [&R] ", nexus::header(taxa.iter().copied(), true))?;
        for (index, mut node) in self.nodes.iter().enumerate() {
            let Some(taxon) = node.taxon.as_deref() else {
                write!(out, "(")?;
                continue;
            };
            write!(out, "{}", taxa.partition_point(|&name| name <= taxon))?;
            self.write_branch(out, node)?;
            let next_parent = self.nodes.get(index + 1).and_then(|next| next.parent);
            while let Some(parent) = node.parent.filter(|&parent| Some(parent) != next_parent) {
                node = &self.nodes[parent];
                write!(out, ")")?;
                self.write_branch(out, node)?;
            }
            write!(out, "{}", if next_parent.is_some() { "," } else { ";" })?;
        }
        writeln!(out, "\nEnd;")
    }

    fn write_branch(&self, out: &mut impl Write, node: &SummaryNode) -> io::Result<()> {
        write!(out, "[&{}]", listed(&node.attributes, |(key, value)| format!("{key}={value}")))?;
        node.parent.map_or(Ok(()), |parent| write!(out, ":{:?}", self.nodes[parent].height - node.height))
    }
}

fn listed<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(",")
}

/// A state in quotes. Readers know no escapes in a comment, so what would end either is replaced.
fn quoted(state: &str) -> String {
    format!("\"{}\"", state.replace('"', "'").replace('[', "(").replace(']', ")").replace(char::is_control, " "))
}

impl fmt::Display for Annotation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Java reads `Infinity` as a number, and Rust's `inf` as a word.
        let number = |number: &f64| format!("{number:?}").replace("inf", "Infinity");
        match self {
            Self::Number(value) => out.write_str(&number(value)),
            Self::Numbers(values) => write!(out, "{{{}}}", listed(values, number)),
            Self::Text(state) => out.write_str(&quoted(state)),
            Self::Texts(states) => write!(out, "{{{}}}", listed(states, |state| quoted(state))),
        }
    }
}

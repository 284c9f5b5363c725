//! The taxa of a file's first tree, and the labels that stand for them.

use rustc_hash::FxHashMap;

use super::Fault;
use crate::data::newick::{self, FlatNode, Problem};
use crate::data::tokens::Tokens;

#[derive(Clone, Default)]
pub(super) struct Taxa {
    translation: FxHashMap<String, String>,
    names: Vec<String>,
    by_label: FxHashMap<String, usize>,
}

impl Taxa {
    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    /// Takes the table of a `Translate` command in place of any earlier one.
    pub(super) fn read_translation(&mut self, mut tokens: Tokens) -> Result<(), newick::Error> {
        self.translation.clear();
        while tokens.peek()?.is_some() {
            let label = tokens.name()?.ok_or_else(|| tokens.error(Problem::MissingName))?;
            let name = tokens.table_name()?.ok_or_else(|| tokens.error(Problem::MissingName))?;
            if self.translation.insert(label.to_string(), name.to_string()).is_some_and(|other| other != name) {
                return Err(tokens.error(Problem::RepeatedLabel(label.into_owned())));
            }
            if let (false, Some(other)) = (tokens.eat(',')?, tokens.peek()?) {
                return Err(tokens.error(Problem::Unexpected(other)));
            }
        }
        self.index_labels();
        Ok(())
    }

    pub(super) fn learn_names(&mut self, first_tree: &[FlatNode]) {
        self.names = tips(first_tree).map(|(.., label)| self.translate(label).to_owned()).collect();
        self.names.sort();
        self.names.dedup();
        self.index_labels();
    }

    /// Each tip's taxon, unless the tips differ from the first tree's.
    pub(super) fn identify(&self, nodes: &[FlatNode]) -> Result<Vec<Option<usize>>, Fault> {
        let mut taxa = vec![None; nodes.len()];
        let mut seen = vec![false; self.names.len()];
        for (index, offset, label) in tips(nodes) {
            let unknown = || (offset, format!("the first tree has no taxon `{}`", self.translate(label)));
            let taxon = *self.by_label.get(label).ok_or_else(unknown)?;
            if std::mem::replace(&mut seen[taxon], true) {
                return Err((offset, format!("taxon `{}` is in this tree twice", self.names[taxon])));
            }
            taxa[index] = Some(taxon);
        }
        match seen.iter().position(|&seen| !seen) {
            Some(absent) => Err((0, format!("this tree lacks taxon `{}`", self.names[absent]))),
            None => Ok(taxa),
        }
    }

    fn index_labels(&mut self) {
        let find = |label| self.names.binary_search_by(|name| name.as_str().cmp(self.translate(label))).ok();
        let labels = self.translation.keys().chain(&self.names);
        self.by_label = labels.filter_map(|label| Some((label.clone(), find(label)?))).collect();
    }

    fn translate<'a>(&'a self, label: &'a str) -> &'a str {
        self.translation.get(label).map_or(label, String::as_str)
    }
}

/// Each tip's index, offset and label.
fn tips<'a>(nodes: &'a [FlatNode]) -> impl Iterator<Item = (usize, usize, &'a str)> {
    let tips = nodes.iter().enumerate().filter(|(_, node)| node.is_tip);
    tips.map(|(index, node)| (index, node.offset, node.label.as_deref().unwrap_or_default()))
}

//! Copies trees into another file under one translation table, and keeps the rest of their text.

use std::fmt::Write;

use super::{TreeText, header, is_tree_keyword};
use crate::data::lines::FileError;
use crate::data::newick::{self, FlatNode};
use crate::data::tokens::Tokens;

/// The numbers that stand for the taxa in the copy. The first tree that is copied sets them.
#[derive(Default)]
pub struct Table {
    taxa: Vec<String>,
    numbers: Vec<usize>,
}

/// What a copy changes besides the labels.
pub struct Edits<'a> {
    /// Whether comments, and so annotations, are left out.
    pub strip: bool,
    /// Appends the text of a branch length, given its old text.
    pub length: &'a dyn Fn(&mut String, &str),
}

impl Table {
    /// Appends a tree as the command `tree STATE_state`, after the file's header if it is the first.
    pub fn copy(&mut self, out: &mut String, tree: &TreeText, state: u64, edits: &Edits) -> Result<(), FileError> {
        let (flat, taxa) = tree.parse()?;
        if self.taxa.is_empty() {
            out.push_str(&self.start(tree.taxa.names(), &flat.nodes, &taxa));
        }
        self.check(tree.taxa.names()).map_err(|cause| tree.error(0, cause))?;
        let comments = comments_after_name(tree).filter(|comments| !edits.strip && !comments.is_empty());
        let _ = write!(out, "tree STATE_{state} ");
        out.extend(comments.into_iter().flat_map(|comments| [comments, " "]).chain(["= "]));
        let numbers = taxa.into_iter().flatten().map(|taxon| self.numbers[taxon]);
        push_newick(out, tree.newick(), numbers, edits).map_err(|error| tree.error(error.offset, error))
    }

    /// Numbers the taxa in the order of the first tree's own numbers, and gives the header.
    fn start(&mut self, names: &[String], nodes: &[FlatNode], taxa: &[Option<usize>]) -> String {
        let number = |node: &FlatNode| node.label.as_ref()?.parse::<u64>().ok();
        let mut order: Vec<_> =
            nodes.iter().zip(taxa).filter_map(|(node, &taxon)| Some((number(node), taxon?))).collect();
        order.sort_unstable();
        (self.taxa, self.numbers) = (names.to_vec(), vec![0; names.len()]);
        order.iter().zip(1..).for_each(|(&(_, taxon), number)| self.numbers[taxon] = number);
        header(order.iter().map(|&(_, taxon)| names[taxon].as_str()), true)
    }

    fn check(&self, taxa: &[String]) -> Result<(), String> {
        if taxa == self.taxa {
            return Ok(());
        }
        let only_in = |these: &[String], those: &[String]| {
            these.iter().find(|taxon| those.binary_search(taxon).is_err()).cloned()
        };
        Err(match only_in(taxa, &self.taxa) {
            Some(extra) => format!("the trees before this file have no taxon `{extra}`"),
            None => format!("this tree lacks taxon `{}`", only_in(&self.taxa, taxa).unwrap_or_default()),
        })
    }
}

/// What stands between a tree's name and its `=`.
fn comments_after_name(tree: &TreeText) -> Option<&str> {
    let head = tree.command[..tree.start].strip_suffix('=')?;
    let mut tokens = Tokens::new(head);
    if is_tree_keyword(&tokens.name().ok()??) {
        tokens.eat('*').and_then(|_| tokens.name()).ok()??;
    }
    Some(head[tokens.offset()..].trim())
}

/// Appends valid Newick text on one line, with `tips` in place of its tips' labels.
fn push_newick(
    out: &mut String,
    text: &str,
    mut tips: impl Iterator<Item = usize>,
    edits: &Edits,
) -> Result<(), newick::Error> {
    let mut tokens = Tokens::new(text);
    tokens.peek()?;
    match text[..tokens.offset()].trim() {
        comments if !comments.is_empty() && !edits.strip => out.extend([comments, " "]),
        comments => out.push_str(if comments.contains("[&U]") { "[&U] " } else { "[&R] " }),
    }
    let mut last_symbol = '(';
    loop {
        let gap = tokens.offset();
        let next = tokens.peek()?;
        let start = tokens.offset();
        if !edits.strip {
            out.push_str(text[gap..start].trim_ascii());
        }
        match next {
            None => break,
            Some(symbol @ ('(' | ')' | ',' | ':')) => {
                tokens.eat(symbol)?;
                out.push(symbol);
                last_symbol = symbol;
            }
            Some(other) => {
                tokens.name()?.ok_or_else(|| tokens.error(newick::Problem::Unexpected(other)))?;
                let word = &text[start..tokens.offset()];
                match last_symbol {
                    ':' => (edits.length)(out, word),
                    ')' => out.push_str(word),
                    _ => _ = write!(out, "{}", tips.next().expect("the parser found the same tips")),
                }
            }
        }
    }
    out.push_str(";\n");
    Ok(())
}

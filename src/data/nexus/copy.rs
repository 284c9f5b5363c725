//! Copies trees into another file under one translation table, and keeps the rest of their text.

use std::fmt::Write;
use std::path::Path;

use super::Reader;
use crate::data::lines::FileError;
use crate::data::newick::{self, Tokens, quote};

/// A file of trees, of which only those that are copied are parsed.
pub struct Source {
    reader: Reader,
    /// The byte of the current command at which its Newick text starts.
    start: usize,
    trees: u64,
}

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

impl Source {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self { reader: Reader::open(path)?, start: 0, trees: 0 })
    }

    /// Moves to the next whole tree, and gives the `n` of its name `STATE_n`, or else its place counted from 0.
    pub fn advance(&mut self) -> Result<Option<u64>, FileError> {
        let Some(start) = self.reader.advance_to_tree()? else {
            return Ok(None);
        };
        (self.start, self.trees) = (start, self.trees + 1);
        let name = self.name_and_comments().0.to_ascii_uppercase();
        Ok(Some(name.strip_prefix("STATE_").and_then(|state| state.parse().ok()).unwrap_or(self.trees - 1)))
    }

    /// Appends the current tree as the command `tree STATE_state`, after the file's header if `table` is new.
    pub fn copy(&mut self, out: &mut String, state: u64, table: &mut Table, edits: &Edits) -> Result<(), FileError> {
        let (start, commands) = (self.start, &self.reader.commands);
        let locate = |error: newick::Error| commands.error(start + error.offset, error);
        let text = &commands.text()[start..];
        let nodes = newick::parse(text).map_err(locate)?;
        let tips = self.reader.taxa.identify(&nodes).map_err(|(at, cause)| commands.error(start + at, cause))?;
        if table.taxa.is_empty() {
            *table = Table::of(&self.reader);
            table.push_header(out);
        }
        table.check(self.reader.taxa()).map_err(|cause| commands.error(0, cause))?;
        let comments = if edits.strip { "" } else { self.name_and_comments().1 };
        let _ = write!(out, "tree STATE_{state}{}{comments} = ", if comments.is_empty() { "" } else { " " });
        let numbers = tips.into_iter().flatten().map(|taxon| table.numbers[taxon]);
        push_newick(out, text, numbers, edits).map_err(locate)
    }

    /// What stands between `tree` and `=`.
    fn name_and_comments(&self) -> (String, &str) {
        let head = &self.reader.commands.text()[..self.start.saturating_sub(1)];
        let mut tokens = Tokens::new(head);
        let name = tokens.name().and_then(|_| tokens.eat('*')).and_then(|_| tokens.name());
        match name {
            Ok(Some(name)) => (name.into_owned(), head[tokens.offset()..].trim()),
            _ => (String::new(), ""),
        }
    }
}

impl Table {
    /// Keeps the order of the file's own numbers.
    fn of(reader: &Reader) -> Self {
        let labels = reader.taxa.by_label.iter();
        let mut order: Vec<_> = labels.map(|(label, &taxon)| (label.parse::<u64>().ok(), taxon)).collect();
        order.sort_unstable();
        let mut numbers = vec![0; order.len()];
        order.iter().zip(1..).for_each(|(&(_, taxon), number)| numbers[taxon] = number);
        Self { taxa: reader.taxa().to_vec(), numbers }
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

    fn push_header(&self, out: &mut String) {
        let mut rows: Vec<_> = self.numbers.iter().zip(self.taxa.iter().map(|taxon| quote(taxon))).collect();
        rows.sort_unstable();
        let labels: String = rows.iter().map(|(_, name)| format!("\t\t{name}\n")).collect();
        let table: Vec<_> = rows.iter().map(|(number, name)| format!("\t\t{number} {name}")).collect();
        let _ = write!(out, "#NEXUS\n\nBegin taxa;\n\tDimensions ntax={};\n\tTaxlabels\n{labels}", rows.len());
        let _ = write!(out, "\t\t;\nEnd;\n\nBegin trees;\n\tTranslate\n{}\n\t\t;\n", table.join(",\n"));
    }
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

//! Reads BEAST's `.trees` files a tree at a time, including those of a killed or running chain.
//!
//! A file is NEXUS, with or without a translation table, or plain Newick trees one after another.

pub mod annotations;
mod commands;
pub mod copy;
mod taxa;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::lines::FileError;
use super::newick::{self, Flat, Node, quote};
use super::tokens::Tokens;
use commands::{Commands, line_after};
use taxa::Taxa;

/// An open file of trees that all have the same taxa.
pub struct Reader {
    path: Arc<Path>,
    commands: Commands,
    taxa: Arc<Taxa>,
}

/// One sampled tree.
#[derive(Debug)]
pub struct Tree<'a> {
    /// Its nodes, parents first. Labels are as written, so usually numbers from the translation table.
    pub nodes: Vec<Node<'a>>,
    /// For each node that is a tip, its place in [`Reader::taxa`].
    pub taxa: Vec<Option<usize>>,
}

/// A tree that is not yet parsed, so that it can be skipped, or parsed on another thread.
pub struct TreeText {
    path: Arc<Path>,
    first_line: u64,
    command: String,
    /// The byte of the command at which the Newick text starts.
    start: usize,
    taxa: Arc<Taxa>,
}

impl TreeText {
    /// The number in a name such as `STATE_1000`.
    pub fn state(&self) -> Option<u64> {
        let (_, number) = self.command[..self.start].split_once(STATE_PREFIX)?;
        number.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    /// The Newick text, without its semicolon.
    pub fn newick(&self) -> &str {
        &self.command[self.start..]
    }

    /// The tree, and for each node that is a tip its place in [`Reader::taxa`].
    pub fn parse(&self) -> Result<(Flat<'_>, Vec<Option<usize>>), FileError> {
        parse(self.newick(), &self.taxa).map_err(|(offset, cause)| self.error(offset, cause))
    }

    /// An error at a byte of the Newick text.
    pub fn error(&self, offset: usize, cause: impl ToString) -> FileError {
        FileError::at(&self.path, line_after(self.first_line, &self.command[..self.start + offset]), cause)
    }
}

const STATE_PREFIX: &str = "STATE_";

/// PAML's `FigTree.tre` has the older `UTREE`.
fn is_tree_keyword(word: &str) -> bool {
    word.eq_ignore_ascii_case("tree") || word.eq_ignore_ascii_case("utree")
}

/// The offset in a tree's Newick text, and the cause, of a problem.
type Fault = (usize, String);

fn parse<'a>(text: &'a str, taxa: &Taxa) -> Result<(Flat<'a>, Vec<Option<usize>>), Fault> {
    let tree = Flat::parse(text).map_err(|error| (error.offset, error.to_string()))?;
    let taxa = taxa.identify(&tree.nodes)?;
    Ok((tree, taxa))
}

/// A file's text up to its first tree, in BEAST's layout. If `numbered`, a table gives the taxa numbers from 1.
pub fn header<'a>(taxa: impl IntoIterator<Item = &'a str>, numbered: bool) -> String {
    let names: Vec<Cow<str>> = taxa.into_iter().map(quote).collect();
    let (count, labels) = (names.len(), names.join("\n\t\t"));
    let mut text =
        format!("#NEXUS\n\nBegin taxa;\n\tDimensions ntax={count};\n\tTaxlabels\n\t\t{labels}\n\t\t;\nEnd;\n");
    text += "\nBegin trees;\n";
    if numbered {
        let rows: Vec<_> = names.iter().zip(1..).map(|(name, number)| format!("\t\t{number} {name}")).collect();
        text += &format!("\tTranslate\n{}\n\t\t;\n", rows.join(",\n"));
    }
    text
}

impl Reader {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self { path: path.into(), commands: Commands::open(path)?, taxa: Arc::default() })
    }

    /// The taxa's names, sorted so that files with different tables agree. Empty until a tree has been read.
    pub fn taxa(&self) -> &[String] {
        self.taxa.names()
    }

    /// Reads the next tree. A last tree that was cut is left out, and the closing `End;` is not needed.
    pub fn next_tree(&mut self) -> Result<Option<Tree<'_>>, FileError> {
        let Some(start) = self.advance_to_tree()? else {
            return Ok(None);
        };
        let (tree, taxa) = parse(&self.commands.text()[start..], &self.taxa)
            .map_err(|(offset, cause)| self.commands.error(start + offset, cause))?;
        Ok(Some(Tree { nodes: tree.into_nodes(), taxa }))
    }

    /// Reads the next tree as [`Self::next_tree`] does, and leaves the parsing for later.
    pub fn next_text(&mut self) -> Result<Option<TreeText>, FileError> {
        Ok(self.advance_to_tree()?.map(|start| TreeText {
            path: self.path.clone(),
            first_line: self.commands.first_line(),
            command: self.commands.text().to_owned(),
            start,
            taxa: self.taxa.clone(),
        }))
    }

    /// Once no tree is left: whether the file ends inside one.
    pub fn ends_inside_a_tree(&self) -> bool {
        self.commands.text().contains('(')
    }

    /// Moves to the next tree, and gives the byte of the command at which its Newick text starts.
    fn advance_to_tree(&mut self) -> Result<Option<usize>, FileError> {
        let start = self.find_tree()?;
        if let (Some(start), []) = (start, self.taxa()) {
            let first = Flat::parse(&self.commands.text()[start..])
                .map_err(|error| self.commands.error(start + error.offset, error))?;
            Arc::make_mut(&mut self.taxa).learn_names(&first.nodes);
        }
        Ok(start)
    }

    fn find_tree(&mut self) -> Result<Option<usize>, FileError> {
        while self.commands.advance()? {
            let commands = &self.commands;
            let locate = |error: newick::Error| commands.error(error.offset, error);
            let mut tokens = Tokens::new(commands.text());
            let is_bare = tokens.peek().map_err(locate)? == Some('(');
            let keyword = tokens.name().map_err(locate)?.unwrap_or_default();
            // A running chain writes `tree ` over the `End;` that was just read, so the command starts with its name.
            let is_named = is_tree_keyword(&keyword) || keyword.starts_with(STATE_PREFIX);
            if !(is_bare || is_named || keyword.eq_ignore_ascii_case("translate")) {
                continue;
            }
            if let Some(at) = memchr::memmem::find(commands.text().as_bytes(), "\u{fffd}".as_bytes()) {
                return Err(commands.error(at, "a name here is not plain text; save the file in UTF-8"));
            } else if is_bare {
                return Ok(Some(0));
            } else if is_named {
                let equals_sign = commands.equals_sign().ok_or_else(|| commands.error(0, "this tree has no `=`"))?;
                return Ok(Some(equals_sign + 1));
            }
            Arc::make_mut(&mut self.taxa).read_translation(tokens).map_err(locate)?;
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::lines::file_with;

    /// Each tree's tips, by name, in the order written.
    fn tips(content: impl AsRef<[u8]>) -> Result<Vec<Vec<String>>, FileError> {
        let mut reader = Reader::open(file_with(content).path())?;
        let mut trees = Vec::new();
        while let Some(tree) = reader.next_tree()? {
            let taxa = tree.taxa;
            trees.push(taxa.into_iter().flatten().map(|taxon| reader.taxa()[taxon].clone()).collect());
        }
        Ok(trees)
    }

    const HEAD: &str = "\u{feff}#NEXUS\r\n\r\nBegin taxa;\r\n\tTaxlabels\r\n'a;b'\r\n\"d'I\"\r\nx(1)[2]\r\n;\r\nEnd;\r\n\
        Begin trees;\r\n[keywords: it's; a=b]\r\n\tTranslate\r\n1 'a;b',\r\n2 \"d'I\",\r\n3 x(1)[2],\r\n4 'it''s'\r\n;\r\n";
    const TREES: &str =
        "tree STATE_0 [&lnP=-1.5] = [&R] ((1:[&rate=1]2,2:2):1,(3:1,4:1):2);\r\nTREE t=(((4,3),2),1);\r\n";

    #[test]
    fn reads_beasts_quoting_and_standard_quoting() {
        let trees = tips(format!("{HEAD}{TREES}End;")).unwrap();
        assert_eq!(trees, [["a;b", "d'I", "x(1)[2]", "it's"], ["it's", "x(1)[2]", "d'I", "a;b"]]);
    }

    #[test]
    fn a_cut_file_gives_exactly_its_whole_trees() {
        let content = format!("{HEAD}{TREES}");
        for end in 0..=content.len() {
            let whole = TREES[..end.saturating_sub(HEAD.len())].matches(';').count();
            assert_eq!(tips(&content.as_bytes()[..end]).unwrap().len(), whole, "cut at {end}");
        }
    }

    #[test]
    fn reads_plain_newick_and_names_a_foreign_encoding() {
        let (text, expected) = ("\u{feff}# BEAST\r(São,b); (b,\rSão);", [["São", "b"], ["b", "São"]]);
        assert_eq!(tips(text).unwrap(), expected);
        assert_eq!(tips(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap(), expected);
        let error = tips(b"# caf\xe9\n(S\xe3o,b);").unwrap_err();
        assert!(error.line == Some(2) && error.cause.contains("UTF-8"), "{error}");
    }

    #[test]
    fn reads_the_keyword_of_unrooted_trees() {
        assert_eq!(tips("#NEXUS\nBEGIN TREES;\nUTREE 1 = (a,b);\nEND;").unwrap(), [["a", "b"]]);
    }

    #[test]
    fn errors_name_the_line_and_cause() {
        for (second, line, cause) in [
            ("tree t = (a,\nb:x,c);", 4, "a branch length"),
            ("tree t = (a,b,d);", 3, "no taxon `d`"),
            ("tree t = (a,b,c,b);", 3, "`b` is in this tree twice"),
            ("tree t = (a,b);", 3, "lacks taxon `c`"),
            ("tree t (a,b,c);", 3, "no `=`"),
            ("tree t = (a[,b,c);\ntree u = (a,b,c);", 3, "never closed"),
            ("translate 1 a,\n1 b;", 4, "`1` stands for two taxa"),
            ("translate 1 a\n2 b;", 4, "unexpected `2`"),
        ] {
            let error = tips(format!("#NEXUS\ntree first = (a,b,c);\n{second}\n")).unwrap_err();
            assert!(error.line == Some(line) && error.cause.contains(cause), "{error}");
        }
    }
}

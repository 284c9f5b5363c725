//! Newick trees, read without recursion into a flat list of nodes, and names quoted for NEXUS.

use std::borrow::Cow;
use std::io;

use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::combinator::recognize;
use nom::multi::many1_count;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use super::tree::{Step, Tip, Tree, TreeBuilder};

/// One node of a parsed tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node<'a> {
    /// The parent's index, which is below this node's own. The root has none.
    pub parent: Option<usize>,
    /// The children's indices, in the order written. A tip has none.
    pub children: Vec<usize>,
    /// The name, without its quotes. Underscores stay underscores, as in BEAST.
    pub label: Option<Cow<'a, str>>,
    /// The length of the branch above, always finite.
    pub length: Option<f64>,
    /// The byte at which the node starts in the text.
    pub offset: usize,
}

/// A tree without lists of children, which is quicker to read in bulk, and with its nodes' comments.
#[derive(Debug)]
pub struct Flat<'a> {
    /// The nodes in the order written, so a node's first child follows it.
    pub nodes: Vec<FlatNode<'a>>,
    /// The comments after a node's name, bracket or colon, without their own brackets, each with the node's index.
    pub comments: Vec<(usize, &'a str)>,
}

/// A [`Node`] that does not list its children.
#[derive(Debug, Default)]
pub struct FlatNode<'a> {
    /// As [`Node::parent`].
    pub parent: Option<usize>,
    /// Whether it has no children.
    pub is_tip: bool,
    /// As [`Node::label`].
    pub label: Option<Cow<'a, str>>,
    /// As [`Node::length`].
    pub length: Option<f64>,
    /// As [`Node::offset`].
    pub offset: usize,
}

/// What is wrong with a tree's text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    /// The byte of the text at which the problem was found.
    pub offset: usize,
    /// The cause.
    pub problem: Problem,
}

/// The ways in which Newick text can be wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// A `[` has no `]`.
    #[error("this comment is never closed")]
    UnclosedComment,
    /// A quoted name has no end.
    #[error("this quoted name is never closed")]
    UnclosedQuote,
    /// The text ends inside a clade.
    #[error("this bracket is never closed")]
    UnclosedBracket,
    /// A tip has no label.
    #[error("expected a taxon's name or `(`")]
    MissingName,
    /// What follows a colon is no finite number.
    #[error("expected a branch length, found `{0}`")]
    BadLength(String),
    /// A character that cannot come here.
    #[error("unexpected `{0}` in a tree")]
    Unexpected(char),
}

/// Parses one tree, whose final `;` is optional. The root is node 0, and every parent comes before its children.
///
/// ```
/// let nodes = ferine::data::newick::parse("((a:1,'b c':1):[&rate=2]0.5,d:1.5);").unwrap();
/// assert_eq!(nodes[0].children, [1, 4]);
/// assert_eq!(nodes[3].label.as_deref(), Some("b c"));
/// assert_eq!(nodes[1].length, Some(0.5));
/// ```
pub fn parse(text: &str) -> Result<Vec<Node<'_>>, Error> {
    Flat::parse(text).map(Flat::into_nodes)
}

impl<'a> Flat<'a> {
    /// Parses one tree, whose final `;` is optional.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let mut tokens = Tokens::new(text);
        let mut nodes: Vec<FlatNode> = Vec::new();
        let mut open_clade: Option<usize> = None;
        loop {
            tokens.commented_node = None;
            tokens.skip_blanks()?;
            let mut current = nodes.len();
            nodes.push(FlatNode { parent: open_clade, offset: tokens.offset(), ..FlatNode::default() });
            if tokens.eat('(')? {
                open_clade = Some(current);
                continue;
            }
            nodes[current].is_tip = true;
            nodes[current].label = Some(tokens.name()?.ok_or_else(|| tokens.error(Problem::MissingName))?);
            tokens.commented_node = Some(current);
            // Close clades until a comma starts the next sibling.
            loop {
                nodes[current].length = tokens.branch_length()?;
                let Some(parent) = open_clade else {
                    tokens.eat(';')?;
                    return match tokens.peek()? {
                        None => Ok(Self { nodes, comments: tokens.comments }),
                        Some(extra) => Err(tokens.error(Problem::Unexpected(extra))),
                    };
                };
                if tokens.eat(',')? {
                    break;
                }
                if !tokens.eat(')')? {
                    return Err(match tokens.peek()? {
                        None | Some(';') => Error { offset: nodes[parent].offset, problem: Problem::UnclosedBracket },
                        Some(other) => tokens.error(Problem::Unexpected(other)),
                    });
                }
                current = parent;
                open_clade = nodes[current].parent;
                tokens.commented_node = Some(current);
                nodes[current].label = tokens.name()?;
            }
        }
    }

    pub(crate) fn into_nodes(self) -> Vec<Node<'a>> {
        let mut nodes: Vec<Node> = Vec::with_capacity(self.nodes.len());
        for (index, FlatNode { parent, label, length, offset, .. }) in self.nodes.into_iter().enumerate() {
            if let Some(parent) = parent {
                nodes[parent].children.push(index);
            }
            nodes.push(Node { parent, children: Vec::new(), label, length, offset });
        }
        nodes
    }
}

/// A name as a NEXUS or Newick file must hold it: bare if every reader leaves it whole, else in single quotes.
///
/// A bare underscore means a space to DendroPy, and a bare hyphen is punctuation in strict NEXUS, so both are quoted.
///
/// ```
/// use ferine::data::newick::quote;
/// assert_eq!(quote("Brazil82"), "Brazil82");
/// assert_eq!(quote("Cote d'Ivoire"), "'Cote d''Ivoire'");
/// ```
pub fn quote(name: &str) -> Cow<'_, str> {
    // A bare number could be taken for a taxon's index, and a bare keyword for the end of its block.
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !["begin", "end", "endblock", "tree", "translate"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if is_plain { Cow::Borrowed(name) } else { Cow::Owned(format!("'{}'", name.replace('\'', "''"))) }
}

/// The same for PAML and the readers of its output, which take an underscore, a hyphen or a point as it stands.
pub fn quote_for_paml(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
        name.into()
    } else {
        quote(name)
    }
}

/// The distance of each node from the root, where a branch without a length has a length of one.
pub fn depths(nodes: &[Node]) -> Vec<f64> {
    let mut depths: Vec<f64> = Vec::with_capacity(nodes.len());
    for node in nodes {
        depths.push(node.parent.map_or(0.0, |parent| depths[parent] + node.length.unwrap_or(1.0)));
    }
    depths
}

/// The binary tree with `tips` at the leaves, in order, and each other node at the height given for its index.
pub fn time_tree(nodes: &[Node], tips: &[Tip], height: impl Fn(usize) -> f64) -> Tree {
    let (mut builder, mut built) = (TreeBuilder::new(tips), vec![0; nodes.len()]);
    let mut leaves_left = tips.len();
    for (index, parent) in nodes.iter().enumerate().rev() {
        let children = parent.children.iter().map(|&child| built[child]);
        built[index] = children.reduce(|left, right| builder.join(left, right, height(index))).unwrap_or_else(|| {
            leaves_left -= 1;
            leaves_left
        });
    }
    builder.finish()
}

/// Writes a tree with its tips' names, and the length given for the branch above each node.
pub fn write(out: &mut impl io::Write, tree: &Tree, length: impl Fn(usize) -> f64) -> io::Result<()> {
    for step in tree.walk() {
        match step {
            Step::Open(tip) if tree.is_tip(tip) => write!(out, "{}:{}", quote(&tree.taxa()[tip]), length(tip)),
            Step::Open(_) => write!(out, "("),
            Step::Between(_) => write!(out, ","),
            Step::Close(node) if node == tree.root() => writeln!(out, ");"),
            Step::Close(node) => write!(out, "):{}", length(node)),
        }?;
    }
    Ok(())
}

/// A cursor over the tokens that Newick and NEXUS share. Blanks and comments between tokens are skipped.
pub(super) struct Tokens<'a> {
    whole_length: usize,
    rest: &'a str,
    /// The node to which comments now belong. Without one they are dropped.
    commented_node: Option<usize>,
    comments: Vec<(usize, &'a str)>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { whole_length: text.len(), rest: text, commented_node: None, comments: Vec::new() }
    }

    pub(super) fn offset(&self) -> usize {
        self.whole_length - self.rest.len()
    }

    pub(super) fn error(&self, problem: Problem) -> Error {
        Error { offset: self.offset(), problem }
    }

    /// The first character of the next token.
    pub(super) fn peek(&mut self) -> Result<Option<char>, Error> {
        self.skip_blanks()?;
        Ok(self.rest.chars().next())
    }

    /// Consumes `symbol` if it comes next.
    pub(super) fn eat(&mut self, symbol: char) -> Result<bool, Error> {
        self.skip_blanks()?;
        Ok(self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some())
    }

    /// Consumes a bare or quoted name if one comes next.
    pub(super) fn name(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        let Some(mark @ ('\'' | '"')) = self.peek()? else {
            return Ok(self.word().map(Cow::Borrowed));
        };
        let (rest, inside) = quoted(mark, self.rest).map_err(|_| self.error(Problem::UnclosedQuote))?;
        self.rest = rest;
        Ok(Some(match inside.contains(mark) {
            true => Cow::Owned(inside.replace(&String::from_iter([mark, mark]), &mark.to_string())),
            false => Cow::Borrowed(inside),
        }))
    }

    /// Consumes a name in a translation table, where BEAST leaves brackets and colons unquoted.
    pub(super) fn table_name(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        self.name_until(&[','])
    }

    /// Consumes a quoted name, or a bare one that only a blank or one of `ends` ends.
    pub(super) fn name_until(&mut self, ends: &[char]) -> Result<Option<Cow<'a, str>>, Error> {
        if let Some('\'' | '"') = self.peek()? {
            return self.name();
        }
        let end = self.rest.find(|c: char| c.is_ascii_whitespace() || ends.contains(&c)).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        Ok((!name.is_empty()).then_some(Cow::Borrowed(name)))
    }

    fn word(&mut self) -> Option<&'a str> {
        const ENDS_WORD: [bool; 256] = byte_set(b" \t\n\x0c\r()[],:;");
        let end = self.rest.bytes().position(|byte| ENDS_WORD[usize::from(byte)]).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    fn branch_length(&mut self) -> Result<Option<f64>, Error> {
        if !self.eat(':')? {
            return Ok(None);
        }
        self.skip_blanks()?;
        let offset = self.offset();
        let word = self.word().unwrap_or_default();
        match word.parse::<f64>() {
            Ok(length) if length.is_finite() => Ok(Some(length)),
            _ => Err(Error { offset, problem: Problem::BadLength(word.to_owned()) }),
        }
    }

    #[inline]
    fn skip_blanks(&mut self) -> Result<(), Error> {
        match self.rest.as_bytes().first() {
            Some(b'[' | ..=b' ') => self.skip_some_blanks(),
            _ => Ok(()),
        }
    }

    fn skip_some_blanks(&mut self) -> Result<(), Error> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            if !self.rest.starts_with('[') {
                return Ok(());
            }
            let length = comment_length(self.rest.as_bytes()).ok_or_else(|| self.error(Problem::UnclosedComment))?;
            self.comments.extend(self.commented_node.map(|node| (node, &self.rest[1..length - 1])));
            self.rest = &self.rest[length..];
        }
    }
}

/// The length of the comment that starts `text`. NEXUS comments nest.
fn comment_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0isize;
    let end = memchr::memchr2_iter(b'[', b']', text).find(|&at| {
        depth += if text[at] == b'[' { 1 } else { -1 };
        depth == 0
    })?;
    Some(end + 1)
}

/// For each byte, whether it is one of `members`.
pub(super) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [member, others @ ..] = members {
        table[*member as usize] = true;
        members = others;
    }
    table
}

/// What lies between two `mark`s. A doubled mark reads as two quoted pieces side by side, and stays doubled.
fn quoted(mark: char, text: &str) -> IResult<&str, &str, ()> {
    let piece = delimited(char(mark), take_till(|c| c == mark), char(mark));
    recognize(many1_count(piece)).map(|whole: &str| &whole[1..whole.len() - 1]).parse(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(text: &str) -> Vec<String> {
        parse(text).unwrap().into_iter().filter_map(|node| node.label.map(Cow::into_owned)).collect()
    }

    #[test]
    fn reads_structure_lengths_and_labels_around_comments() {
        let nodes = parse("[&R] ( (a[x]:[&r={1,2}]1e-2 ,\n b_c : 2)in[a[b]]:3, d, e:0.5 ):0.0;\n").unwrap();
        let parents: Vec<_> = nodes.iter().map(|node| node.parent).collect();
        assert_eq!(parents, [None, Some(0), Some(1), Some(1), Some(0), Some(0)]);
        assert_eq!(nodes[0].children, [1, 4, 5]);
        let lengths: Vec<_> = nodes.iter().map(|node| node.length).collect();
        assert_eq!(lengths, [Some(0.0), Some(3.0), Some(0.01), Some(2.0), None, Some(0.5)]);
        assert_eq!(nodes[1].label.as_deref(), Some("in"));
        assert_eq!(nodes[3].label.as_deref(), Some("b_c"));
    }

    #[test]
    fn reads_both_kinds_of_quote() {
        assert_eq!(
            labels(r#"('it''s',"d'Ivoire",'x(1)[2]',"a""b",5'UTR)"#),
            ["it's", "d'Ivoire", "x(1)[2]", "a\"b", "5'UTR"]
        );
    }

    #[test]
    fn quoted_names_read_back() {
        for name in ["plain1", "a b", "'", "''a'", "x(1)[2]", "a,b:c;", "São_Paulo", "12", "end", "\"q\""] {
            assert_eq!(labels(&format!("({}:1,z:1);", quote(name))), [name, "z"]);
        }
    }

    #[test]
    fn errors_point_at_their_cause() {
        for (text, offset, problem) in [
            ("", 0, Problem::MissingName),
            ("(a,,b)", 3, Problem::MissingName),
            ("(a,(b,c;", 3, Problem::UnclosedBracket),
            ("(a,b))", 5, Problem::Unexpected(')')),
            ("(a b,c)", 3, Problem::Unexpected('b')),
            ("(a,b);c", 6, Problem::Unexpected('c')),
            ("(é,'b)", 4, Problem::UnclosedQuote),
            ("(a,b[&x)", 4, Problem::UnclosedComment),
            ("(a:1.2.3,b)", 3, Problem::BadLength("1.2.3".into())),
            ("(a:NaN,b)", 3, Problem::BadLength("NaN".into())),
        ] {
            assert_eq!(parse(text), Err(Error { offset, problem }), "{text}");
        }
    }

    #[test]
    fn a_deep_ladder_needs_no_stack() {
        let tips = 100_000;
        let text = format!("{}t{}", "(".repeat(tips - 1), ",t:1):1".repeat(tips - 1));
        let nodes = parse(&text).unwrap();
        assert_eq!(nodes.len(), 2 * tips - 1);
        assert_eq!(nodes[tips - 1].parent, Some(tips - 2));
    }
}

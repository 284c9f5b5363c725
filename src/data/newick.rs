//! Newick trees, read without recursion into a flat list of nodes, and names quoted for NEXUS.

use std::borrow::Cow;
use std::io;

use super::tokens::Tokens;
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
    /// A translation table gives one label two names.
    #[error("`{0}` stands for two taxa")]
    RepeatedLabel(String),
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

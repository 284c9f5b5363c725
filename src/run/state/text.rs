//! The text of a state file, in the layout that BEAST 1.10 and BEAST X share.

use std::str::FromStr;

use crate::run::number::{append, push_exact};

/// Everything in a state file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedState {
    /// The generator's state. Its length tells whose generator it is.
    pub generator: Vec<i32>,
    /// The number of the state.
    pub state: u64,
    /// The log density of the chain's target, or NaN if that was not saved.
    pub joint: f64,
    /// Each parameter's name and values.
    pub parameters: Vec<(String, Vec<f64>)>,
    /// The operators, in the schedule's order.
    pub operators: Vec<SavedOperator>,
    /// The trees.
    pub trees: Vec<SavedTree>,
}

/// An operator's record so far.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedOperator {
    /// Its name.
    pub name: String,
    /// How many of its proposals were accepted.
    pub accepted: u64,
    /// How many were rejected.
    pub rejected: u64,
    /// The logarithm of its step size, if it has one.
    pub log_size: Option<f64>,
    /// How often that has adapted. BEAST 1.10 does not say.
    pub adaptations: Option<u64>,
    /// The step size itself, which only Ferine saves, because the logarithm loses its last bits.
    pub size: Option<f64>,
}

/// A tree, with its nodes in the order of their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedTree {
    /// The id of its `treeModel`.
    pub name: String,
    /// Its nodes.
    pub nodes: Vec<SavedNode>,
}

/// A node and the branch above it.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedNode {
    /// The node's height.
    pub height: f64,
    /// A tip's taxon.
    pub taxon: Option<String>,
    /// Its parent's number, and which of the two children it is.
    pub parent: Option<(usize, usize)>,
    /// One value for each parameter that the tree's branches carry.
    pub branch_values: Vec<f64>,
}

/// A fault in a state file.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Malformed {
    line: usize,
    cause: String,
}

/// The fields of one line, taken from left to right.
struct Fields<'t> {
    line: usize,
    rest: std::str::Split<'t, char>,
}

impl<'t> Fields<'t> {
    fn fault(&self, cause: impl Into<String>) -> Malformed {
        Malformed { line: self.line, cause: cause.into() }
    }

    fn maybe<T: FromStr>(&mut self, what: &str) -> Result<Option<T>, Malformed> {
        let Some(field) = self.rest.next() else { return Ok(None) };
        field.parse().map(Some).map_err(|_| self.fault(format!("`{field}` is not {what}")))
    }

    fn next<T: FromStr>(&mut self, what: &str) -> Result<T, Malformed> {
        self.maybe(what)?.ok_or_else(|| self.fault(format!("{what} is missing")))
    }

    fn all<T: FromStr>(&mut self, what: &str) -> Result<Vec<T>, Malformed> {
        std::iter::from_fn(|| self.maybe(what).transpose()).collect()
    }

    fn reals(&mut self) -> Result<Vec<f64>, Malformed> {
        Ok(self.all("a number")?.into_iter().map(|Real(value)| value).collect())
    }
}

/// A number, which BEAST X may follow with a slash and its bits. The decimal form is exact already.
struct Real(f64);

impl FromStr for Real {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/').map_or(text, |(decimal, _)| decimal).parse().map(Self)
    }
}

impl FromStr for SavedState {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let numbered = text.lines().map(str::trim_end).zip(1..);
        let mut lines = numbered
            .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
            .map(|(text, line)| Fields { line, rest: text.split('\t') });
        let (mut saved, mut has_joint) = (Self::default(), false);
        while let Some(mut fields) = lines.next() {
            match fields.rest.next().unwrap_or_default() {
                "rng" => saved.generator = fields.all("an integer")?,
                "state" => saved.state = fields.next("a state number")?,
                "lnL" => (saved.joint, has_joint) = (fields.next::<Real>("a log density")?.0, true),
                "parameter" => {
                    let (name, dimension): (String, usize) = (fields.next("a name")?, fields.next("a dimension")?);
                    let values = fields.reals()?;
                    if values.len() != dimension {
                        return Err(fields.fault(format!("`{name}` has {} of its {dimension} values", values.len())));
                    }
                    saved.parameters.push((name, values));
                }
                "operator" => saved.operators.push(SavedOperator {
                    name: fields.next("a name")?,
                    accepted: fields.next("a count")?,
                    rejected: fields.next("a count")?,
                    log_size: fields.maybe("a tuning value")?.map(|Real(value)| value),
                    adaptations: fields.maybe("a count")?,
                    size: fields.maybe("a step size")?,
                }),
                "tree" => saved.trees.push(parse_tree(fields, &mut lines)?),
                _ => return Err(fields.fault("this is not a line of a BEAST state file")),
            }
        }
        if has_joint { Ok(saved) } else { Err(Malformed { line: 1, cause: "the file has no `lnL` line".into() }) }
    }
}

fn parse_tree<'t>(
    mut heading: Fields<'t>,
    lines: &mut impl Iterator<Item = Fields<'t>>,
) -> Result<SavedTree, Malformed> {
    let name = heading.next("a name")?;
    let mut line = || lines.next().ok_or_else(|| heading.fault("the file ends inside this tree"));
    let count: usize = line()?.next("a number of nodes")?;
    let mut nodes = Vec::new();
    for number in 0..count {
        let mut fields = line()?;
        if fields.next::<usize>("a node number")? != number {
            return Err(fields.fault(format!("node {number} should stand here")));
        }
        let height = fields.next::<Real>("a height")?.0;
        nodes.push(SavedNode { height, taxon: fields.maybe("a taxon")?, parent: None, branch_values: Vec::new() });
    }
    line()?.next::<usize>("a number of nodes")?;
    for _ in 1..count {
        let mut fields = line()?;
        let (child, parent): (usize, usize) = (fields.next("a node number")?, fields.next("a node number")?);
        let side: usize = fields.next("0 or 1")?;
        if child >= count || parent >= count || side > 1 || nodes[child].parent.is_some() {
            return Err(fields.fault("this edge cannot be part of the tree"));
        }
        nodes[child].parent = Some((parent, side));
        nodes[child].branch_values = fields.reals()?;
    }
    Ok(SavedTree { name, nodes })
}

impl SavedState {
    /// The file's text.
    pub fn to_text(&self) -> String {
        let mut text = String::from("rng");
        let out = &mut text;
        self.generator.iter().for_each(|word| append(out, format_args!("\t{word}")));
        append(out, format_args!("\nstate\t{}\nlnL", self.state));
        push_reals(out, &[self.joint]);
        for (name, values) in &self.parameters {
            append(out, format_args!("\nparameter\t{name}\t{}", values.len()));
            push_reals(out, values);
        }
        for SavedOperator { name, accepted, rejected, log_size, adaptations, size } in &self.operators {
            append(out, format_args!("\noperator\t{name}\t{accepted}\t{rejected}"));
            push_reals(out, log_size.as_slice());
            adaptations.iter().for_each(|count| append(out, format_args!("\t{count}")));
            push_reals(out, size.as_slice());
        }
        for SavedTree { name, nodes } in &self.trees {
            append(out, format_args!("\ntree\t{name}\n#node height taxon\n{}", nodes.len()));
            for (number, node) in nodes.iter().enumerate() {
                append(out, format_args!("\n{number}"));
                push_reals(out, &[node.height]);
                node.taxon.iter().for_each(|taxon| append(out, format_args!("\t{taxon}")));
            }
            append(out, format_args!("\n#edges\n#child-node parent-node L/R-child traits\n{}", nodes.len()));
            for (number, node) in nodes.iter().enumerate() {
                if let Some((parent, side)) = node.parent {
                    append(out, format_args!("\n{number}\t{parent}\t{side}"));
                    push_reals(out, &node.branch_values);
                }
            }
        }
        text + "\n"
    }
}

fn push_reals(out: &mut String, values: &[f64]) {
    for &value in values {
        out.push('\t');
        push_exact(out, value);
    }
}

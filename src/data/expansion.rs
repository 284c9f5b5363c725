//! A log likelihood's expansion in the branch lengths of an unrooted tree, and MCMCTree's file of them, `in.BV`.

use std::io::{self, Write};
use std::path::Path;

use super::lines::{FileError, read_text};
use super::newick;

/// One branch, which goes by the node below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// The branch above, unless this one starts at the base.
    pub parent: Option<usize>,
    /// Its taxon, if it ends at a tip.
    pub taxon: Option<String>,
}

/// One locus's lengths, with the first two derivatives of its log likelihood there.
#[derive(Clone, Debug, PartialEq)]
pub struct Expansion {
    /// In pre-order from a base of three branches.
    pub branches: Vec<Branch>,
    /// Each branch's length, usually the likeliest.
    pub lengths: Vec<f64>,
    /// The first derivatives.
    pub gradient: Vec<f64>,
    /// The second derivatives, row by row.
    pub hessian: Vec<f64>,
}

impl Expansion {
    /// Every locus of a file.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, FileError> {
        let text = read_text(path)?;
        let (mut rest, mut loci) = (text.trim_start(), Vec::new());
        while !rest.is_empty() {
            let locus = Self::parse(&mut rest).map_err(|cause| {
                let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
                FileError::at(path, line as u64, format!("in locus {}, {cause}", loci.len() + 1))
            })?;
            loci.push(locus);
            rest = rest.trim_start();
        }
        if loci.is_empty() { Err(FileError::new(path, "it holds no locus")) } else { Ok(loci) }
    }

    fn parse(rest: &mut &str) -> Result<Self, String> {
        let taxa: usize = word(rest).parse().map_err(|_| "the number of species should stand here")?;
        let (tree, after) = rest.split_at(rest.find(';').ok_or("a tree should follow")? + 1);
        let nodes = newick::parse(tree).map_err(|error| format!("the tree is faulty: {error}"))?;
        let branch = |node: &newick::Node| Branch {
            parent: node.parent.and_then(|parent| parent.checked_sub(1)),
            taxon: node.children.is_empty().then(|| node.label.as_deref().unwrap_or_default().to_owned()),
        };
        let branches: Vec<_> = nodes[1..].iter().map(branch).collect();
        let (count, tips) = (branches.len(), branches.iter().flat_map(|branch| &branch.taxon).count());
        if tips != taxa || count + 3 != 2 * taxa {
            return Err(format!("the tree is not an unrooted binary one of {taxa} species"));
        }
        *rest = after;
        let (lengths, gradient) = (numbers(rest, count, "branch lengths")?, numbers(rest, count, "first derivatives")?);
        if lengths.iter().any(|&length| length < 0.0) {
            return Err("a branch length is negative".into());
        } else if !word(rest).eq_ignore_ascii_case("Hessian") {
            return Err("the word `Hessian` should stand here".into());
        }
        Ok(Self { branches, lengths, gradient, hessian: numbers(rest, count * count, "second derivatives")? })
    }

    /// Writes it as one locus of a file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "\n {}\n\n(", self.branches.iter().flat_map(|branch| &branch.taxon).count())?;
        let mut open: Vec<usize> = Vec::new();
        for (index, branch) in self.branches.iter().enumerate() {
            let Some(taxon) = &branch.taxon else {
                open.push(index);
                write!(out, "(")?;
                continue;
            };
            write!(out, "{}: {:.9}", newick::quote_for_paml(taxon), self.lengths[index])?;
            let next = self.branches.get(index + 1);
            while let Some(closed) = open.pop_if(|last| next.and_then(|next| next.parent) != Some(*last)) {
                write!(out, "): {:.9}", self.lengths[closed])?;
            }
            write!(out, "{}", if next.is_some() { ", " } else { ");\n\n" })?;
        }
        for row in [&self.lengths, &self.gradient] {
            row.iter().try_for_each(|number| write!(out, " {number:.9}"))?;
            write!(out, "\n\n")?;
        }
        write!(out, "\nHessian\n\n")?;
        for row in self.hessian.chunks(self.lengths.len()) {
            row.iter().try_for_each(|number| write!(out, " {number:.7e}"))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_start();
    let word;
    (word, *rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    word
}

fn numbers(rest: &mut &str, count: usize, what: &str) -> Result<Vec<f64>, String> {
    let number = |index: usize| match word(rest) {
        text if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) => Ok(number),
        "" => Err(format!("the file ends after {index} of the {count} {what}")),
        text => Err(format!("`{text}` stands where number {} of the {count} {what} should", index + 1)),
    };
    (0..count).map(number).collect()
}

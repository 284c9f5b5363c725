//! MCMCTree's file of a rooted species tree, whose nodes carry calibrations as labels.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lines::{FileError, read_text};
use super::newick;
use super::patterns::Patterns;
use super::sequences::Locus;
use super::tree::{Node, Tip, Tree};

/// A binary tree, numbered as MCMCTree numbers it: the tips as written, and then the other nodes in pre-order.
#[derive(Clone, Debug)]
pub struct Species {
    /// Its file.
    pub path: PathBuf,
    /// Its shape. A node's height is the greatest number of branches below it.
    pub tree: Tree,
    /// Each node's label, if it is no tip and has one, with its line.
    pub labels: Vec<Option<(String, u64)>>,
    /// Each node's first tip.
    firsts: Vec<Node>,
}

/// Whether a text starts as a calibration does, rather than as a comment or a note. PAML takes brackets for quotes.
fn is_calibration(text: &str) -> bool {
    let bare = text.trim_start_matches(|it: char| it.is_whitespace() || "[&'\"".contains(it));
    let rest = bare.trim_start_matches(char::is_alphanumeric);
    bare.starts_with(['<', '>']) || (1..=3).contains(&(bare.len() - rest.len())) && rest.starts_with(['(', '{'])
}

/// The first tree of a text, up to its `;`, with every label of a clade in quotes. Its lines stay where they are.
fn quote_labels(text: &str) -> String {
    let (mut out, mut label) = (String::new(), None::<String>);
    let (mut closers, mut depth) = (Vec::new(), 0usize);
    let whole = text.replace(['‘', '’', '“', '”'], "'") + ";";
    for (at, letter) in whole.char_indices() {
        match (closers.last(), &mut label) {
            (None, Some(text)) if text.trim().is_empty() && "\n[".contains(letter) && is_calibration(&whole[at..]) => {
                closers.extend((letter == '[').then_some(']'));
                text.push(letter);
                continue;
            }
            (None, Some(text)) if ",):;[".contains(letter) || letter == '\n' && depth == 0 => {
                let bare = text.replace(['\'', '"', '[', '&', ']'], "");
                out += &if bare.trim().is_empty() { bare } else { format!("'{bare}'") };
                label = None;
                if letter == '\n' {
                    break;
                }
            }
            (_, Some(text)) => {
                text.push(letter);
                match letter {
                    _ if closers.last() == Some(&letter) => _ = closers.pop(),
                    '(' => closers.push(')'),
                    '{' => closers.push('}'),
                    _ => {}
                }
                continue;
            }
            _ => {}
        }
        out.push(letter);
        match (closers.last(), letter) {
            (Some(&closer), _) if closer == letter => _ = closers.pop(),
            (None, '\'' | '"') if !out[..out.len() - 1].ends_with(char::is_alphanumeric) => closers.push(letter),
            (None, '[') => closers.push(']'),
            (None, '(') => depth += 1,
            (None, ')') => (depth, label) = (depth.saturating_sub(1), Some(String::new())),
            (None, ';') => break,
            _ => {}
        }
    }
    out
}

impl Species {
    /// Reads the first tree of a file. Branch lengths mean nothing in it.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let whole = read_text(path)?;
        let starts_tree = |&(at, _): &(usize, &str)| {
            let before = whole[..at].rsplit('\n').next().unwrap_or_default();
            before.contains('=') || !before.contains(char::is_alphabetic)
        };
        let first = whole.match_indices('(').take(1000).find(starts_tree);
        let start = first.ok_or_else(|| FileError::new(path, "there is no tree in this file"))?.0;
        let (text, above) = (quote_labels(&whole[start..]), whole[..start].matches('\n').count());
        let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |offset: usize| (1 + above + breaks.partition_point(|&at| at < offset)) as u64;
        let fault = |offset: usize, cause: String| FileError::at(path, line(offset), cause);
        let nodes = newick::parse(&text).map_err(|error| fault(error.offset, error.to_string()))?;

        let (leaves, clades): (Vec<usize>, Vec<usize>) =
            (0..nodes.len()).partition(|&index| nodes[index].children.is_empty());
        let name = |index: usize| nodes[index].label.as_deref().unwrap_or_default();
        let mut seen = HashSet::new();
        if let Some(&twice) = leaves.iter().find(|&&leaf| !seen.insert(name(leaf))) {
            return Err(fault(nodes[twice].offset, format!("`{}` is in this tree twice", name(twice))));
        } else if let Some(&odd) = clades.iter().find(|&&clade| nodes[clade].children.len() != 2) {
            let first = |&child: &usize| format!("`{}`", name(leaves[leaves.partition_point(|&leaf| leaf < child)]));
            let tips: Vec<_> = nodes[odd].children.iter().take(3).map(first).collect();
            let (count, tips) = (nodes[odd].children.len(), tips.join(", "));
            return Err(fault(
                nodes[odd].offset,
                format!("the clade of {tips} has {count} branches; the tree must be rooted and binary"),
            ));
        }
        let counted = whole[..start].lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [species, trees] if trees.parse::<usize>().is_ok() => species.parse::<usize>().ok(),
            _ => None,
        });
        if let Some(count) = counted.filter(|&count| count != leaves.len()) {
            return Err(fault(0, format!("this tree has {} species, and its header says {count}", leaves.len())));
        }

        let (mut numbers, mut heights, mut firsts) =
            (vec![0; nodes.len()], vec![0.0; nodes.len()], Vec::from_iter(0..nodes.len()));
        leaves.iter().chain(&clades).enumerate().for_each(|(number, &index)| numbers[index] = number);
        let children = |clade: usize| [0, 1].map(|side| numbers[nodes[clade].children[side]]);
        let (mut labels, mut last_tips) = (vec![None; nodes.len()], Vec::from_iter(0..nodes.len()));
        for &clade in clades.iter().rev() {
            let (node, [left, right]) = (numbers[clade], children(clade));
            (heights[node], firsts[node]) = (1.0 + f64::max(heights[left], heights[right]), firsts[left]);
            // The label follows the clade's last tip.
            last_tips[clade] = last_tips[nodes[clade].children[1]];
            let line = line(nodes[last_tips[clade]].offset);
            labels[node] = nodes[clade].label.as_ref().map(|label| (label.trim().to_owned(), line));
        }
        let tips: Vec<_> = leaves.iter().map(|&leaf| Tip { name: name(leaf).into(), height: 0.0 }).collect();
        let joins: Vec<_> = clades.iter().map(|&clade| (children(clade), heights[numbers[clade]])).collect();
        Ok(Self {
            path: path.into(),
            tree: Tree::from_joins(&tips, &joins).expect("it was parsed as a tree"),
            labels,
            firsts,
        })
    }

    /// Two tips whose ancestor a node is.
    pub fn span(&self, node: Node) -> [Node; 2] {
        self.tree.children(node).unwrap_or([node; 2]).map(|child| self.firsts[child])
    }

    /// The name of a node's column in `mcmc.txt`.
    pub fn column(node: Node) -> String {
        format!("t_n{}", node + 1)
    }

    /// What tables call a node.
    pub fn clade(&self, node: Node) -> String {
        self.span(node).map(|tip| &self.tree.taxa()[tip][..]).join(" + ")
    }

    /// A locus's patterns in the order of the tips, with no data for the species that it lacks.
    pub fn align(&self, locus: &Locus, file: &Path) -> Result<Patterns, FileError> {
        let tips: HashMap<_, _> = self.tree.taxa().iter().zip(0..).collect();
        let mut rows = vec![None; tips.len()];
        for (row, (name, &line)) in locus.patterns.taxa().iter().zip(&locus.lines).enumerate() {
            let tip: &Node = tips.get(name).or_else(|| tips.get(&name.replace(' ', "_"))).ok_or_else(|| {
                FileError::at(file, line, format!("`{name}` is not in the tree of {}", self.path.display()))
            })?;
            if rows[*tip].replace(row).is_some() {
                return Err(FileError::at(file, line, format!("a second sequence for `{}`", self.tree.taxa()[*tip])));
            }
        }
        Ok(locus.patterns.rearranged(self.tree.taxa(), &rows))
    }
}

//! The likeliest branch lengths of an unrooted tree, and the likelihood's expansion about them.

use nalgebra::{DMatrix, DVector};

use super::ascent::{Surface, maximise};
use super::sites::{Likelihood, SiteKind};
use crate::data::expansion::{Branch, Expansion};
use crate::data::patterns::Patterns;
use crate::data::tree::{Node, Step, Tree};
use crate::likelihood::Scores;

const FIRST_LENGTH: f64 = 0.02;

/// PAML's limit, at which any data are saturated.
const LONGEST: f64 = 50.0;

/// The gain in log likelihood that may be left.
const TOLERANCE: f64 = 1e-6;

const MOST_RESTARTS: usize = 10;

/// The maximum of a likelihood.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The expansion there, in MCMCTree's order of branches.
    pub expansion: Expansion,
    /// The length above each node of the rooted tree. One of the root's two branches stands for both.
    pub lengths: Vec<f64>,
    /// The log likelihood.
    pub log_likelihood: f64,
}

/// The likelihood in the square roots of the lengths, and then the site model's logarithms. On that scale the branches
/// are about equally well known, and zero is no boundary.
struct Roots<'a> {
    tree: &'a Tree,
    patterns: &'a Patterns,
    branches: Vec<Node>,
    likelihood: Likelihood,
}

/// The branches without the root, as MCMCTree lists them: from the root's first child that is no tip.
fn unrooted(tree: &Tree) -> Vec<Node> {
    let [left, right] = tree.children(tree.root()).expect("a tree has two tips or more");
    let base = if tree.is_tip(left) { right } else { left };
    let opened = tree.walk().filter_map(|step| if let Step::Open(node) = step { Some(node) } else { None });
    let mut branches: Vec<_> = opened.filter(|&node| node != tree.root() && node != base).collect();
    branches.rotate_left(usize::from(base == right));
    branches
}

impl Roots<'_> {
    fn lengths(&self, point: &DVector<f64>) -> Vec<f64> {
        let mut lengths = vec![0.0; self.tree.node_count()];
        self.branches.iter().zip(point).for_each(|(&node, root)| lengths[node] = (root * root).min(LONGEST));
        lengths
    }

    fn scores(&mut self, point: &DVector<f64>, with_information: bool) -> Scores {
        let lengths = self.lengths(point);
        let process = self.likelihood.set(&point.as_slice()[self.branches.len()..]);
        Scores::new(self.patterns, self.tree, &lengths, process, with_information)
    }
}

/// The derivative of a length in its root.
fn stretch(root: f64) -> f64 {
    if root * root < LONGEST { 2.0 * root } else { 0.0 }
}

impl Surface for Roots<'_> {
    fn value(&mut self, point: &DVector<f64>) -> f64 {
        self.likelihood.value(self.tree, &self.lengths(point), &point.as_slice()[self.branches.len()..])
    }

    fn gradient(&mut self, point: &DVector<f64>, value: f64) -> DVector<f64> {
        let slopes = self.scores(point, false).gradient;
        DVector::from_fn(point.len(), |axis, _| match self.branches.get(axis) {
            Some(&node) => stretch(point[axis]) * slopes[node],
            None => self.slope(point, value, axis),
        })
    }

    fn information(&mut self, point: &DVector<f64>, value: f64) -> DMatrix<f64> {
        let Scores { gradient, information } = self.scores(point, true);
        DMatrix::from_fn(point.len(), point.len(), |row, column| {
            match (self.branches.get(row), self.branches.get(column)) {
                (Some(&first), Some(&second)) => {
                    let own = if row == column { 1.0 + 2.0 * gradient[first].abs() } else { 0.0 };
                    own + stretch(point[row]) * stretch(point[column]) * information[(first, second)]
                }
                _ if row == column => self.curvature(point, value, row),
                _ => 0.0,
            }
        })
    }
}

/// The tree and the patterns without the tips that have no data, if three or more are left.
pub fn with_data(tree: &Tree, patterns: &Patterns) -> Option<(Tree, Patterns)> {
    let has_data = patterns.have_data();
    has_data.iter().filter(|&&has_data| has_data).nth(2)?;
    let tree = tree.restricted(&has_data).0;
    let patterns = patterns.for_taxa(tree.taxa()).expect("every tip has a row");
    Some((tree, patterns))
}

/// Fits the lengths and the site model to patterns of three taxa or more, whose rows are in the order of the tree's tips.
pub fn fit_lengths(tree: &Tree, patterns: &Patterns, kind: &SiteKind) -> Fitted {
    let mut surface = Roots { tree, patterns, branches: unrooted(tree), likelihood: Likelihood::new(patterns, kind) };
    let start = surface.branches.iter().map(|_| FIRST_LENGTH.sqrt()).chain(surface.likelihood.logs());
    let (mut point, mut restarts) = (DVector::from_vec(start.collect()), 0..MOST_RESTARTS);
    let (log_likelihood, Scores { gradient, information }) = loop {
        let (value, scores) = (maximise(&mut surface, &mut point, TOLERANCE), surface.scores(&point, true));
        // A root of zero is level even where its branch should grow.
        let mut freed = point.clone();
        for (root, &node) in freed.iter_mut().zip(&surface.branches) {
            let step = (scores.gradient[node] / scores.information[(node, node)]).min(FIRST_LENGTH);
            if step > *root * *root && step * scores.gradient[node] > 100.0 * TOLERANCE {
                *root = step.sqrt();
            }
        }
        if freed == point || restarts.next().is_none() {
            break (value, scores);
        }
        point = freed;
    };
    let (lengths, nodes) = (surface.lengths(&point), &surface.branches);
    let mut places = vec![None; tree.node_count()];
    nodes.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
    let branch = |&node: &Node| Branch {
        parent: tree.parent(node).and_then(|up| places[up]),
        taxon: tree.taxa().get(node).cloned(),
    };
    let information = &information;
    let expansion = Expansion {
        branches: nodes.iter().map(branch).collect(),
        lengths: nodes.iter().map(|&node| lengths[node]).collect(),
        gradient: nodes.iter().map(|&node| gradient[node]).collect(),
        hessian: nodes.iter().flat_map(|&row| nodes.iter().map(move |&column| -information[(row, column)])).collect(),
    };
    Fitted { expansion, lengths, log_likelihood }
}

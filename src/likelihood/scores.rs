//! The derivative of each pattern's log likelihood in each branch's length, by one pass up a tree and one down.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::process::{LANES, Process};
use super::series::Transitions;
use crate::data::patterns::Patterns;
use crate::data::tree::{Node, Tree};

/// The patterns are shared among at most this many jobs, whatever the number of threads.
const JOBS: usize = 8;

/// The patterns whose scores are held at once.
const BATCH: usize = 128;

/// One number for each of a few patterns.
type Lanes = [f64; LANES];

/// The first derivatives of a log likelihood in the lengths of the branches above a tree's nodes.
#[derive(Clone, Debug)]
pub struct Scores {
    /// Their sums over all sites.
    pub gradient: DVector<f64>,
    /// The sums of their products, if those were asked for. Near the maximum, this estimates minus the Hessian: Seo,
    /// Kishino and Thorne (2004), Molecular Biology and Evolution 21:1201.
    pub information: DMatrix<f64>,
}

struct Pass<'a> {
    patterns: &'a Patterns,
    tree: &'a Tree,
    process: &'a Process,
    top_down: Vec<Node>,
    /// Each branch's transition probabilities in each category, row by row.
    matrices: Vec<Vec<f64>>,
}

impl Scores {
    /// For patterns whose rows are in the order of the tree's tips, and whose likelihoods are above zero.
    pub fn new(patterns: &Patterns, tree: &Tree, lengths: &[f64], process: &Process, with_information: bool) -> Self {
        let transitions = Transitions::new(&process.generator);
        let of_branch =
            |&length: &f64| process.categories.iter().flat_map(|it| transitions.over(length * it.rate)).collect();
        let pass = Pass {
            patterns,
            tree,
            process,
            top_down: tree.top_down(),
            matrices: lengths.iter().map(of_branch).collect(),
        };
        let (count, size) = (patterns.weights().len(), if with_information { lengths.len() } else { 0 });
        let zero = Self { gradient: DVector::zeros(lengths.len()), information: DMatrix::zeros(size, size) };
        let share = count.div_ceil(JOBS).next_multiple_of(BATCH).max(BATCH);
        let job = |first: usize| dispatch!(Level::new(), simd => pass.sum(simd, first..count.min(first + share), zero.clone()));
        let sums: Vec<_> = (0..count).into_par_iter().step_by(share).map(job).collect();
        let add = |sum: Self, next: Self| Self {
            gradient: sum.gradient + next.gradient,
            information: sum.information + next.information,
        };
        sums.into_iter().fold(zero, add)
    }
}

/// Writes the product of two rows, scaled to a sum of one. A score is a ratio, in which any such factor cancels.
#[inline(always)]
fn join<S: Simd>(simd: S, first: &[Lanes], second: &[Lanes], product: &mut [Lanes]) {
    let mut sum = f64x4::splat(simd, f64::MIN_POSITIVE);
    for (&first, &second) in first.iter().zip(second) {
        sum = f64x4::load_array(simd, first).mul_add(f64x4::load_array(simd, second), sum);
    }
    let scale = f64x4::splat(simd, 1.0) / sum;
    for ((&first, &second), product) in first.iter().zip(second).zip(product) {
        (f64x4::load_array(simd, first) * f64x4::load_array(simd, second) * scale).store_slice(product);
    }
}

/// Multiplies each category's states by its matrix, whose rows and columns are these steps apart.
#[inline(always)]
fn multiply<S: Simd, const STATES: usize>(
    simd: S,
    matrices: &[f64],
    steps: [usize; 2],
    row: &[Lanes],
    product: &mut [Lanes],
) {
    let categories = row.as_chunks::<STATES>().0.iter().zip(product.as_chunks_mut::<STATES>().0);
    for (matrix, (row, product)) in matrices.chunks_exact(STATES * STATES).zip(categories) {
        for (state, product) in product.iter_mut().enumerate() {
            let mut sum = f64x4::splat(simd, 0.0);
            for (other, &cell) in row.iter().enumerate() {
                sum = f64x4::load_array(simd, cell).mul_add(matrix[state * steps[0] + other * steps[1]], sum);
            }
            sum.store_slice(product);
        }
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, range: Range<usize>, mut sums: Scores) -> Scores {
        let (nodes, weights, Process { generator, categories }) =
            (self.tree.node_count(), self.patterns.weights(), self.process);
        let states = generator.states();
        let entry =
            |at: usize| categories[at / states / states].rate * generator.rate(at / states % states, at % states);
        let rates: Vec<_> = (0..categories.len() * states * states).map(entry).collect();
        let mut rows = [0, 1].map(|_| vec![[0.0; LANES]; nodes * categories.len() * states]);
        let mut scores = DMatrix::zeros(BATCH, nodes);
        for first in range.clone().step_by(BATCH) {
            let pattern = |place: usize| (first + place).min(range.end - 1);
            for place in (0..BATCH.min(range.end - first)).step_by(LANES) {
                let patterns = std::array::from_fn(|lane| pattern(place + lane));
                let scores = &mut scores.as_mut_slice()[place..];
                match states {
                    4 => self.score::<S, 4>(simd, patterns, &rates, &mut rows, scores),
                    20 => self.score::<S, 20>(simd, patterns, &rates, &mut rows, scores),
                    _ => unreachable!("only nucleotides and amino acids are fitted"),
                }
            }
            let weight = |place: usize| if first + place < range.end { weights[first + place] as f64 } else { 0.0 };
            let weighted = DMatrix::from_fn(nodes, BATCH, |node, place| weight(place) * scores[(place, node)]);
            sums.gradient += weighted.column_sum();
            if !sums.information.is_empty() {
                sums.information.gemm(1.0, &weighted, &scores, 1.0);
            }
        }
        sums
    }

    /// Writes the scores of a few patterns, a batch apart for each node.
    #[inline(always)]
    fn score<S: Simd, const STATES: usize>(
        &self,
        simd: S,
        patterns: [usize; LANES],
        rates: &[f64],
        [messages, outsides]: &mut [Vec<Lanes>; 2],
        scores: &mut [f64],
    ) {
        let (tree, width) = (self.tree, self.process.categories.len() * STATES);
        let at = |node: Node| node * width..(node + 1) * width;
        let (mut row, mut change) = (vec![[0.0; LANES]; width], vec![[0.0; LANES]; width]);
        for &node in self.top_down[1..].iter().rev() {
            if let Some([left, right]) = tree.children(node) {
                join(simd, &messages[at(left)], &messages[at(right)], &mut row);
            } else {
                let mut letters = [[0.0; LANES]; STATES];
                for (lane, &pattern) in patterns.iter().enumerate() {
                    let set = &self.patterns.alphabet().sets()[usize::from(self.patterns.rows()[node][pattern])];
                    set.iter().for_each(|&state| letters[state][lane] = 1.0);
                }
                row.as_chunks_mut::<STATES>().0.fill(letters);
            }
            multiply::<S, STATES>(simd, &self.matrices[node], [STATES, 1], &row, &mut messages[at(node)]);
        }
        for (index, cell) in outsides[at(tree.root())].iter_mut().enumerate() {
            *cell = [self.process.categories[index / STATES].weight
                * self.process.generator.frequencies()[index % STATES]; LANES];
        }
        for &node in &self.top_down[1..] {
            let (parent, sibling) = tree.parent_and_sibling(node).expect("only the root has none");
            join(simd, &outsides[at(parent)], &messages[at(sibling)], &mut row);
            // The derivative of exp(Qt) is Q exp(Qt).
            multiply::<S, STATES>(simd, rates, [STATES, 1], &messages[at(node)], &mut change);
            let (mut slope, mut level) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, f64::MIN_POSITIVE));
            for ((&above, &message), &change) in row.iter().zip(&messages[at(node)]).zip(&change) {
                slope = f64x4::load_array(simd, above).mul_add(f64x4::load_array(simd, change), slope);
                level = f64x4::load_array(simd, above).mul_add(f64x4::load_array(simd, message), level);
            }
            (slope / level).store_slice(&mut scores[node * BATCH..][..LANES]);
            if !tree.is_tip(node) {
                multiply::<S, STATES>(simd, &self.matrices[node], [1, STATES], &row, &mut outsides[at(node)]);
            }
        }
    }
}

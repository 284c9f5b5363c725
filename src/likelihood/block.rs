//! The messages of a run of patterns, which one thread prunes on its own.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::classes::{Class, Classes, Joiner};
use super::kernel::{self, Aligned, Row};
use super::pool::Pool;
use super::process::LANES;
use crate::data::alphabet::Alphabet;
use crate::data::patterns::Patterns;
use crate::data::rollback::Verdict;
use crate::data::tree::Node;

/// A row is rescaled once its largest entry is below 2^-256, so that the product of two is far from underflow.
const RESCALE_BELOW: f64 = f64::from_bits((1023 - 256) << 52);

/// For each class, the probability of the tips below a node, given the category and the state at its parent.
#[derive(Clone, Debug, Default)]
pub(super) struct Message {
    pub rows: Aligned,
    /// How many times each row has been doubled, here and below. Empty if none has.
    doublings: Vec<u32>,
    layout: Row,
}

impl Message {
    #[inline]
    pub fn doublings(&self, class: Class) -> u32 {
        self.doublings.get(class as usize).copied().unwrap_or(0)
    }

    /// How many times one entry of a row has been doubled.
    #[inline]
    pub fn doublings_at(&self, class: Class, cell: usize) -> u32 {
        self.doublings.get(class as usize).filter(|_| cell < self.layout.varying).copied().unwrap_or(0)
    }

    fn rescale(&mut self, classes: usize) {
        for (class, row) in self.rows.chunks_exact_mut(self.layout.width).take(classes).enumerate() {
            let row = &mut row[..self.layout.varying];
            let largest = row.iter().fold(0.0, |largest: f64, &entry| largest.max(entry));
            if largest < RESCALE_BELOW {
                let doublings = 1023 - (largest.to_bits() >> 52);
                let factor = f64::from_bits((1023 + doublings) << 52);
                row.iter_mut().for_each(|entry| *entry *= factor);
                self.doublings.resize(classes, 0);
                self.doublings[class] += doublings as u32;
            }
        }
    }
}

/// Writes the weight of each category and state at the root, all on one scale, and returns that scale's doublings.
#[inline]
pub(super) fn weigh_root(prior: &[f64], children: [&Message; 2], classes: [Class; 2], cells: &mut Vec<f64>) -> u32 {
    let Row { width, varying } = children[0].layout;
    let [left, right] = [0, 1].map(|side| kernel::row_of(&children[side].rows, classes[side], width));
    cells.clear();
    cells.extend(prior.iter().zip(left.iter().zip(right)).map(|(prior, (left, right))| prior * left * right));
    let doublings = children[0].doublings(classes[0]) + children[1].doublings(classes[1]);
    if doublings == 0 || cells[varying..].iter().all(|&cell| cell == 0.0) {
        return doublings;
    }
    let factor = (-f64::from(doublings)).exp2();
    cells[..varying].iter_mut().for_each(|cell| *cell *= factor);
    0
}

/// The recomputation of one node's message.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub node: Node,
    pub children: Option<[Node; 2]>,
    /// Whether the tips below the children have changed, and with them the classes.
    pub regroup: bool,
}

/// The work of one evaluation, which all blocks share.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub alphabet: Arc<Alphabet>,
    pub row: Row,
    /// Whether the matrices are stored by columns, rather than by diagonals.
    pub by_columns: bool,
    /// Parents come before their children.
    pub steps: Vec<Step>,
    /// Each step's transition probabilities.
    pub matrices: Aligned,
    /// The root's children.
    pub top: [Node; 2],
    /// The probability of each category and state at the root.
    pub prior: Aligned,
    /// For each code, a row with ones at its states.
    pub letters: Aligned,
}

impl Plan {
    pub fn new(alphabet: Arc<Alphabet>, nodes: usize, categories: usize) -> Self {
        let stride = alphabet.states().len().next_multiple_of(LANES);
        let width = categories * stride;
        let [matrices, mut prior, mut letters] = <[Aligned; 3]>::default();
        prior.reserve(width);
        letters.reserve(alphabet.sets().len() * width);
        for (row, set) in letters.chunks_exact_mut(width).zip(alphabet.sets()) {
            row.chunks_exact_mut(stride).for_each(|cells| set.iter().for_each(|&state| cells[state] = 1.0));
        }
        Self {
            alphabet,
            row: Row { width, varying: width },
            by_columns: false,
            steps: Vec::with_capacity(nodes),
            matrices,
            top: [0; 2],
            prior,
            letters,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub classes: Pool<Classes>,
    pub messages: Pool<Message>,
    /// The patterns' weights, padded with zeros.
    pub weights: Aligned,
    /// The patterns' rescaled likelihoods in the latest evaluation, padded with ones.
    likelihoods: Aligned,
    cells: Vec<f64>,
    joiner: Joiner,
    pub log_likelihood: f64,
    /// The counted cost of all evaluations, in about nanoseconds.
    pub work: u64,
}

impl Block {
    pub fn new(patterns: &Patterns, range: Range<usize>) -> Self {
        let nodes = 2 * patterns.taxa().len() - 1;
        let tips = patterns.rows().iter().map(|row| Classes::of_tip(&row[range.clone()], patterns.alphabet()));
        let [mut weights, mut likelihoods] = <[Aligned; 2]>::default();
        weights.reserve(range.len());
        weights.iter_mut().zip(&patterns.weights()[range.clone()]).for_each(|(to, &weight)| *to = weight as f64);
        likelihoods.reserve(range.len());
        likelihoods.fill(1.0);
        Self {
            classes: Pool::new(tips.chain(std::iter::repeat_with(Classes::default)).take(nodes)),
            messages: Pool::new(std::iter::repeat_with(Message::default).take(nodes)),
            weights,
            likelihoods,
            cells: Vec::new(),
            joiner: Joiner::new(range.len()),
            log_likelihood: 0.0,
            work: 0,
        }
    }

    pub fn evaluate(&mut self, level: Level, plan: &Plan) {
        for step in plan.steps.iter().rev() {
            if let (true, Some([left, right])) = (step.regroup, step.children) {
                let mut classes = self.classes.take(0);
                self.joiner.join(&self.classes[left], &self.classes[right], &plan.alphabet, &mut classes);
                self.work += classes.of_pattern.len() as u64;
                self.classes.put(step.node, 0, classes);
            }
        }
        dispatch!(level, simd => self.prune(simd, plan));
    }

    #[inline(always)]
    fn prune<S: Simd>(&mut self, simd: S, plan: &Plan) {
        let (width, states) = (plan.row.width, plan.alphabet.states().len());
        for (index, step) in plan.steps.iter().enumerate().rev() {
            let sources = &self.classes[step.node].sources;
            let size = sources.len().next_power_of_two();
            let mut message = self.messages.take(size.ilog2() as usize);
            message.rows.reserve(size * width);
            message.doublings.clear();
            message.layout = plan.row;
            let mut below = [&plan.letters[..]; 2];
            if let Some([left, right]) = step.children {
                let (left, right) = (&self.messages[left], &self.messages[right]);
                below = [&left.rows, &right.rows];
                if !(left.doublings.is_empty() && right.doublings.is_empty()) {
                    message.doublings.extend(sources.iter().map(|&[a, b]| left.doublings(a) + right.doublings(b)));
                }
            }
            let (matrix, rows) = (&plan.matrices[index * states * width..], &mut message.rows);
            let floor = match plan.by_columns {
                true => {
                    kernel::send_by_columns(simd, (plan.row, states), matrix, sources, below, rows, &mut self.cells)
                }
                false => kernel::send(simd, plan.row, matrix, sources, below, rows),
            };
            if floor < RESCALE_BELOW {
                message.rescale(sources.len());
            }
            self.work += (30 + sources.len() * (width * states.div_ceil(LANES) + 2) / 5) as u64;
            self.messages.put(step.node, size.ilog2() as usize, message);
        }

        let [first, second] = plan.top;
        let classes = [&self.classes[first].of_pattern[..], &self.classes[second].of_pattern[..]];
        let (left, right) = (&self.messages[first], &self.messages[second]);
        kernel::close(simd, plan.row, &plan.prior, classes, [&left.rows, &right.rows], &mut self.likelihoods);
        let mut doublings = 0.0;
        for pattern in 0..if left.doublings.is_empty() && right.doublings.is_empty() { 0 } else { classes[0].len() } {
            let classes = classes.map(|classes| classes[pattern]);
            let mut times = left.doublings(classes[0]) + right.doublings(classes[1]);
            if times > 0 && plan.row.varying < width {
                times = weigh_root(&plan.prior, [left, right], classes, &mut self.cells);
                self.likelihoods[pattern] = self.cells.iter().sum();
            }
            doublings += self.weights[pattern] * f64::from(times);
        }
        self.log_likelihood =
            kernel::weighted_log_sum(simd, &self.likelihoods, &self.weights) - doublings * std::f64::consts::LN_2;
        self.work += (self.weights.len() * (width + 12) / 8) as u64;
    }

    pub fn finish(&mut self, verdict: Verdict) {
        self.classes.finish(verdict);
        self.messages.finish(verdict);
    }
}

//! A site's path along one branch, by uniformisation: Hobolth and Stone (2009), Annals of Applied Statistics 3:1204.
//!
//! Jumps come at one rate in every state, and some of them leave the state as it is.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::data::tree::{Node, Tree};
use crate::likelihood::process::Process;

/// Beyond this many expected jumps on a branch, their Poisson probabilities underflow.
const MOST_EXPECTED: f64 = 500.0;

pub(super) fn longest_branch(process: &Process) -> f64 {
    MOST_EXPECTED / process.pace()
}

/// The cells of one category. Nucleotides have a type of their own, which makes that number a constant.
pub(super) trait Stride: Copy {
    fn get(self) -> usize;
}

#[derive(Clone, Copy)]
pub(super) struct Four;

impl Stride for Four {
    #[inline(always)]
    fn get(self) -> usize {
        4
    }
}

impl Stride for usize {
    #[inline(always)]
    fn get(self) -> usize {
        self
    }
}

/// The jumps of one category on one branch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Branch {
    /// Their expected number.
    pub expected: f64,
    /// The probability of none.
    pub still: f64,
    /// Their expected number on the branch and below it.
    pub expected_in_subtree: f64,
    /// The probability of none there.
    pub quiet: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Jumps {
    /// Where a jump leads, column by column.
    step: Vec<f64>,
    categories: usize,
    /// The probability of each category and state at the root.
    pub prior: Vec<f64>,
    branches: Vec<Branch>,
    below: Vec<f64>,
}

impl Jumps {
    pub fn prepare(&mut self, tree: &Tree, top_down: &[Node], lengths: &[f64], process: &Process) {
        let (count, stride) = (process.categories.len(), process.generator.stride());
        self.categories = count;
        self.step.resize(stride * stride, 0.0);
        let pace = process.generator.uniformise(&mut self.step);
        self.prior.resize(count * stride, 0.0);
        process.root_probabilities(&mut self.prior);
        super::lengths_below(tree, top_down, lengths, &mut self.below);
        self.branches.resize(tree.node_count() * count, Branch::default());
        for &node in top_down.iter().rev() {
            for (index, category) in process.categories.iter().enumerate() {
                let expected = pace * category.rate * lengths[node];
                let still = (-expected).exp();
                let quiet_child = |child: Node| self.branches[child * count + index].quiet;
                let quiet = still * tree.children(node).map_or(1.0, |[a, b]| quiet_child(a) * quiet_child(b));
                let expected_in_subtree = expected + pace * category.rate * self.below[node];
                self.branches[node * count + index] = Branch { expected, still, expected_in_subtree, quiet };
            }
        }
    }

    /// Each category's jumps on a branch.
    #[inline]
    pub fn on(&self, node: Node) -> &[Branch] {
        &self.branches[node * self.categories..][..self.categories]
    }

    /// Draws a path with one jump or more, shows each change and the fraction of the branch after it, and returns its end.
    ///
    /// `ahead` starts with the weights of the states at the end. `position` is uniform below the summed weight of all
    /// such paths.
    #[inline]
    #[expect(clippy::too_many_arguments, reason = "a structure would be built once for each path")]
    pub fn draw_path(
        &self,
        stride: impl Stride,
        branch: &Branch,
        start: usize,
        mut position: f64,
        ahead: &mut Vec<f64>,
        rng: &mut impl Rng,
        mut change: impl FnMut(usize, usize, f64),
    ) -> usize {
        // Row k of `ahead` weighs the states from which k more jumps follow.
        let stride = stride.get();
        let step = &self.step[..stride * stride];
        let (mut poisson, mut count) = (branch.still, 0);
        for jumps in 1.. {
            let last = &ahead[(jumps - 1) * stride..][..stride];
            poisson *= branch.expected / jumps as f64;
            let weight = poisson * (0..stride).map(|to| step[to * stride + start] * last[to]).sum::<f64>();
            count = if weight > 0.0 { jumps } else { count };
            position -= weight;
            // Rounding can leave a remainder that the series never uses up.
            if position < 0.0 || jumps as f64 > 2.0 * branch.expected + (26 + stride) as f64 {
                break;
            }
            ahead.resize((jumps + 1) * stride, 0.0);
            let (last, next) = ahead[(jumps - 1) * stride..].split_at_mut(stride);
            for (column, weight) in step.chunks_exact(stride).zip(last) {
                next.iter_mut().zip(column).for_each(|(sum, entry)| *sum += entry * *weight);
            }
        }
        let (mut state, mut remaining) = (start, 1.0);
        for left in (0..count).rev() {
            let weights = &mut ahead[left * stride..][..stride];
            (0..stride).for_each(|to| weights[to] *= step[to * stride + state]);
            let next = choose(weights, rng);
            // The fraction after the first of k uniform points is a k-th root of a uniform number.
            remaining *= if left == 0 { rng.random() } else { (-rng.sample::<f64, _>(Exp1) / (left + 1) as f64).exp() };
            if next != state {
                change(state, next, remaining);
                state = next;
            }
        }
        state
    }
}

/// An index, with probability in proportion to its weight.
#[inline]
pub(super) fn choose(weights: &[f64], rng: &mut impl Rng) -> usize {
    // Staying below the sum keeps the choice off the zeros at the end of the list, even if that sum is subnormal.
    let total = weights.iter().sum::<f64>();
    let position = (rng.random::<f64>() * total).min(total.next_down());
    let (mut sum, mut index) = (0.0, 0);
    for weight in &weights[..weights.len() - 1] {
        sum += weight;
        index += usize::from(sum <= position);
    }
    index
}

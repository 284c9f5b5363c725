//! The transition probabilities of any chain, by uniformisation: exp(Qt) = Σ Poisson(n; pace t) (I + Q / pace)^n.
//!
//! No term is negative, so small probabilities keep their figures, and no matrix is too ill-conditioned.

use fearless_simd::{Level, Simd, dispatch};

use super::kernel::{Aligned, combine};
use super::process::Generator;

/// The series runs to this many expected jumps. A longer branch is halved, and its matrix squared.
const MOST_EXPECTED: f64 = 2.0;

/// The terms, beyond the fewest jumps that join all pairs of states, that the longest series needs.
const FURTHER_TERMS: usize = 24;

/// A term this small beside that of those fewest jumps ends the series.
const NEGLIGIBLE: f64 = 1e-16;

/// After so many squarings a chain is at its limit.
const MOST_HALVINGS: i32 = 64;

/// The powers of a chain's step. Every matrix is stored column by column.
#[derive(Clone, Debug, Default)]
pub(super) struct Series {
    states: usize,
    stride: usize,
    pace: f64,
    /// The number of jumps beyond which no further pair of states is joined.
    diameter: usize,
    powers: Aligned,
    is_joined: Vec<bool>,
}

impl Series {
    /// Takes up another chain, in the memory of the last.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, generator: &Generator) {
        let (states, stride) = (generator.states(), generator.stride());
        let size = states * stride;
        (self.states, self.stride, self.diameter) = (states, stride, 1);
        self.powers.reserve(2 * size);
        self.powers[..size].fill(0.0);
        (0..states).for_each(|state| self.powers[state * stride + state] = 1.0);
        self.pace = generator.uniformise(&mut self.powers[size..2 * size]);
        self.is_joined.clear();
        self.is_joined.extend((0..size).map(|entry| self.powers[entry] + self.powers[size + entry] > 0.0));
        let mut count = 2;
        while count <= self.diameter + FURTHER_TERMS {
            self.powers.reserve((count + 1) * size);
            let (known, next) = self.powers.split_at_mut(count * size);
            multiply(simd, &known[(count - 1) * size..], &known[size..2 * size], &mut next[..size], stride);
            // Once one further jump joins no new pair, none does.
            if count == self.diameter + 1 {
                let mut grew = false;
                for (is_joined, _) in self.is_joined.iter_mut().zip(&next[..size]).filter(|pair| *pair.1 > 0.0) {
                    grew |= !std::mem::replace(is_joined, true);
                }
                self.diameter += usize::from(grew);
            }
            count += 1;
        }
    }

    /// Writes the matrix of a branch, and returns the number of products that it took.
    #[inline(always)]
    pub fn transitions<S: Simd>(&self, simd: S, length: f64, matrix: &mut [f64], scratch: &mut Vec<f64>) -> usize {
        let (size, whole) = (self.states * self.stride, self.pace * length);
        let halvings = if whole > MOST_EXPECTED { (whole / MOST_EXPECTED).log2().ceil() as i32 } else { 0 };
        let halvings = halvings.min(MOST_HALVINGS);
        let expected = (whole * 0.5f64.powi(halvings)).min(MOST_EXPECTED);
        scratch.clear();
        let (mut weight, mut floor) = ((-expected).exp(), 0.0);
        while weight > floor && scratch.len() <= self.diameter + FURTHER_TERMS {
            floor = if scratch.len() == self.diameter { weight * NEGLIGIBLE } else { floor };
            scratch.push(weight);
            weight *= expected / scratch.len() as f64;
        }
        let terms = scratch.len();
        combine(simd, scratch, &self.powers, &mut matrix[..size]);
        for _ in 0..halvings {
            scratch.clear();
            scratch.extend_from_slice(&matrix[..size]);
            // Rounding would otherwise double with each squaring.
            for from in 0..self.states {
                let sum: f64 = scratch[from..].iter().step_by(self.stride).sum();
                scratch[from..].iter_mut().step_by(self.stride).for_each(|entry| *entry /= sum);
            }
            multiply(simd, scratch, scratch, &mut matrix[..size], self.stride);
        }
        size * (terms + halvings as usize * self.states)
    }
}

/// A chain's transition probabilities, for uses that need few of them.
#[derive(Clone, Debug, Default)]
pub struct Transitions(Series);

impl Transitions {
    /// Those of any rate matrix.
    pub fn new(generator: &Generator) -> Self {
        let mut series = Series::default();
        dispatch!(Level::new(), simd => series.set(simd, generator));
        Self(series)
    }

    /// Row by row, the probability of a column's state at the end of a branch that starts with a row's.
    pub fn over(&self, length: f64) -> Vec<f64> {
        let (states, stride) = (self.0.states, self.0.stride);
        let mut columns = vec![0.0; states * stride];
        dispatch!(Level::new(), simd => self.0.transitions(simd, length, &mut columns, &mut Vec::new()));
        (0..states * states).map(|at| columns[at % states * stride + at / states]).collect()
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, left: &[f64], right: &[f64], product: &mut [f64], stride: usize) {
    let states = product.len() / stride;
    for (column, weights) in product.chunks_exact_mut(stride).zip(right.chunks_exact(stride)) {
        combine(simd, &weights[..states], left, column);
    }
}

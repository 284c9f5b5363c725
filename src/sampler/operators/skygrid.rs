//! A new precision and all of a skygrid's sizes at once: Knorr-Held and Rue (2002), Scand. J. Stat. 29:597.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::model::{Epoch, Grid, State};
use crate::sampler::Rng;
use crate::sampler::metropolis::Proposal;

/// The share of proposals that shift a run of sizes instead. Far from its mode, a normal proposal has no way back.
const SHIFT_SHARE: f64 = 0.2;

const MOST_ITERATIONS: usize = 40;

/// A normal approximation of the log sizes, given the trees and a precision. It does not depend on their values.
struct Approximation {
    mode: Vec<f64>,
    /// The Cholesky factor of its precision matrix: each row's entries left of and on the diagonal.
    factor: Vec<[f64; 2]>,
}

impl Approximation {
    /// By Newton's method, from the best constant size.
    fn new(epochs: &[Epoch], precision: f64) -> Self {
        let total = |part: fn(&Epoch) -> f64| epochs.iter().map(part).sum::<f64>();
        let level = (total(|epoch| epoch.exposure) / total(|epoch| epoch.merges)).ln();
        let mut fit = Self { mode: vec![level; epochs.len()], factor: Vec::new() };
        for _ in 0..MOST_ITERATIONS {
            let (mut step, mut above, mut solved) = (Vec::new(), f64::INFINITY, 0.0);
            fit.factor.clear();
            for (index, epoch) in epochs.iter().enumerate() {
                let expected = epoch.exposure * (-fit.mode[index]).exp();
                let (mut slope, mut curvature) = (expected - epoch.merges, expected);
                for neighbour in [index.wrapping_sub(1), index + 1].into_iter().filter_map(|at| fit.mode.get(at)) {
                    slope += precision * (neighbour - fit.mode[index]);
                    curvature += precision;
                }
                let left = -precision / above;
                above = (curvature - left * left).sqrt();
                solved = (slope - left * solved) / above;
                fit.factor.push([left, above]);
                step.push(solved);
            }
            fit.solve_upper(&mut step);
            fit.mode.iter_mut().zip(&step).for_each(|(mode, step)| *mode += step.clamp(-2.0, 2.0));
            if step.iter().all(|step| step.abs() < 0.02) {
                break;
            }
        }
        fit
    }

    /// Multiplies by the inverse of the factor's transpose.
    fn solve_upper(&self, values: &mut [f64]) {
        let mut carried = 0.0;
        for (value, [left, diagonal]) in values.iter_mut().zip(&self.factor).rev() {
            *value = (*value - carried) / diagonal;
            carried = left * *value;
        }
    }

    fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let mut values: Vec<f64> = self.mode.iter().map(|_| rng.sample(StandardNormal)).collect();
        self.solve_upper(&mut values);
        values.iter().zip(&self.mode).map(|(offset, mode)| mode + offset).collect()
    }

    /// Up to a constant.
    fn log_density(&self, values: &[f64]) -> f64 {
        let (mut sum, mut carried) = (0.0, 0.0);
        for ((value, mode), [left, diagonal]) in values.iter().zip(&self.mode).zip(&self.factor).rev() {
            sum += diagonal.ln() - 0.5 * (diagonal * (value - mode) + carried).powi(2);
            carried = left * (value - mode);
        }
        sum
    }
}

/// `size` is the deviation of the step in the precision's logarithm.
pub(super) fn update(state: &mut State, grid: &Grid, size: f64, rng: &mut Rng) -> Proposal {
    let step: f64 = rng.sample(StandardNormal);
    if rng.random_bool(SHIFT_SHARE) {
        let count = grid.log_sizes.len();
        let ends = if rng.random() { [0, count - 1] } else { [(); 2].map(|()| rng.random_range(0..count)) };
        let run = &grid.log_sizes[ends[0].min(ends[1])..=ends[0].max(ends[1])];
        run.iter().for_each(|&slot| state.set_value(slot, state[slot] + step));
        return Some(0.0);
    }
    let (epochs, old) = (grid.epochs(state), state[grid.precision]);
    let new = old * (size * step).exp();
    let [back, forth] = [old, new].map(|precision| Approximation::new(&epochs, precision));
    let (before, after): (Vec<_>, _) = (grid.log_sizes.iter().map(|&slot| state[slot]).collect(), forth.draw(rng));
    state.set_value(grid.precision, new);
    grid.log_sizes.iter().zip(&after).for_each(|(&slot, &value)| state.set_value(slot, value));
    Some(size * step + back.log_density(&before) - forth.log_density(&after))
}

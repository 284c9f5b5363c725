//! A new precision and all sizes of a skygrid or a skyride at once.
//!
//! Knorr-Held and Rue (2002), Scand. J. Stat. 29:597.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::model::{Epoch, Grid, Slot, State};
use crate::sampler::Rng;
use crate::sampler::metropolis::Proposal;

/// The share of proposals that shift a run of sizes instead. Far from its mode, a normal proposal has no way back.
const SHIFT_SHARE: f64 = 0.2;

/// The parts of the sizes' scores that a proposal draws anew. The smaller ones succeed where many sizes are far from
/// normal: Cotter, Roberts, Stuart and White (2013), Statistical Science 28:424. With none, the sizes only spread or
/// gather with the precision, which leads out of any start.
const FRESH_PARTS: [f64; 6] = [1.0, 1.0, 1.0, 0.5, 0.15, 0.0];

const MOST_ITERATIONS: usize = 40;

/// A normal approximation of the log sizes, given the trees and a precision. It does not depend on their values.
struct Approximation {
    mode: Vec<f64>,
    /// The Cholesky factor of its precision matrix: each row's entries left of and on the diagonal.
    factor: Vec<[f64; 2]>,
}

impl Approximation {
    /// By Newton's method, from the best constant size.
    fn new(epochs: &[Epoch], weights: &[f64], precision: f64) -> Self {
        let total = |part: fn(&Epoch) -> f64| epochs.iter().map(part).sum::<f64>();
        let level = (total(|epoch| epoch.exposure) / total(|epoch| epoch.merges)).ln();
        let mut fit = Self { mode: vec![level; epochs.len()], factor: Vec::new() };
        for _ in 0..MOST_ITERATIONS {
            let (mut step, mut above, mut solved) = (Vec::new(), f64::INFINITY, 0.0);
            fit.factor.clear();
            for (index, epoch) in epochs.iter().enumerate() {
                let expected = if epoch.exposure > 0.0 { epoch.exposure * (-fit.mode[index]).exp() } else { 0.0 };
                let (mut slope, mut curvature) = (expected - epoch.merges, expected);
                let ties =
                    [index.wrapping_sub(1), index].map(|step| weights.get(step).map_or(0.0, |it| it * precision));
                for (tie, neighbour) in ties.into_iter().zip([index.wrapping_sub(1), index + 1]) {
                    slope += fit.mode.get(neighbour).map_or(0.0, |mode| tie * (mode - fit.mode[index]));
                    curvature += tie;
                }
                let left = -ties[0] / above;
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

    /// The independent standard normal scores behind some sizes.
    fn scores(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut scores: Vec<f64> = values.zip(&self.mode).map(|(value, mode)| value - mode).collect();
        let mut carried = 0.0;
        for (score, [left, diagonal]) in scores.iter_mut().zip(&self.factor).rev() {
            (*score, carried) = (diagonal * *score + carried, left * *score);
        }
        scores
    }

    /// The log density of the sizes with these scores, up to a constant.
    fn log_density(&self, scores: &[f64]) -> f64 {
        scores.iter().zip(&self.factor).map(|(score, [_, diagonal])| diagonal.ln() - 0.5 * score * score).sum()
    }
}

/// Shifts all sizes, or a run of them, by a step of any order of magnitude.
fn shift(state: &mut State, sizes: &[Slot], step: f64, rng: &mut Rng) {
    let step = step * 10f64.powf(rng.random_range(-1.0..1.5));
    let ends = if rng.random() { [0, sizes.len() - 1] } else { [(); 2].map(|()| rng.random_range(0..sizes.len())) };
    sizes[ends[0].min(ends[1])..=ends[0].max(ends[1])]
        .iter()
        .for_each(|&slot| state.set_value(slot, state[slot] + step));
}

/// `size` is the unit of the step in the precision's logarithm. Steps of many lengths are tried, since tuning would shrink
/// them to nothing wherever the approximation is poor.
pub(in crate::sampler) fn update(state: &mut State, grid: &Grid, size: f64, rng: &mut Rng) -> Proposal {
    let step: f64 = rng.sample(StandardNormal);
    if rng.random_bool(SHIFT_SHARE) {
        shift(state, &grid.log_sizes, step, rng);
        return Some(0.0);
    }
    let ((epochs, weights), old) = (grid.epochs(state), state[grid.precision]);
    let step = step * size * 10f64.powf(rng.random_range(-0.7..0.4));
    let new = old * step.exp();
    let [back, forth] = [old, new].map(|precision| Approximation::new(&epochs, &weights, precision));
    let mut scores = back.scores(grid.log_sizes.iter().map(|&slot| state[slot]));
    let before = back.log_density(&scores);
    // This step keeps the standard normal distribution, so the ratio is that of an independent draw.
    let fresh = FRESH_PARTS[rng.random_range(0..FRESH_PARTS.len())];
    let kept = (1.0 - fresh * fresh).sqrt();
    scores.iter_mut().for_each(|score| *score = kept * *score + fresh * rng.sample::<f64, _>(StandardNormal));
    let hastings = step + before - forth.log_density(&scores);
    forth.solve_upper(&mut scores);
    state.set_value(grid.precision, new);
    for ((&slot, mode), offset) in grid.log_sizes.iter().zip(&forth.mode).zip(scores) {
        state.set_value(slot, mode + offset);
    }
    hastings.is_finite().then_some(hastings)
}

//! Climbing a smooth surface by the method of Broyden, Fletcher, Goldfarb and Shanno, from a known curvature.

use nalgebra::{DMatrix, DVector};

const MOST_STEPS: usize = 2000;
const MOST_HALVINGS: usize = 30;

/// No coordinate moves further in one step, so that none leaps onto a plateau.
const LONGEST_STEP: f64 = 1.0;

/// A log likelihood.
pub(super) trait Surface {
    fn value(&mut self, point: &DVector<f64>) -> f64;

    /// At a point whose value is known.
    fn gradient(&mut self, point: &DVector<f64>, value: f64) -> DVector<f64>;

    /// A positive definite guess at minus the Hessian.
    fn information(&mut self, point: &DVector<f64>, value: f64) -> DMatrix<f64>;

    /// One derivative, by a forward difference.
    fn slope(&mut self, point: &DVector<f64>, value: f64, axis: usize) -> f64 {
        const STEP: f64 = 1e-6;
        (self.value(&shifted(point, axis, STEP)) - value) / STEP
    }

    /// The size of one second derivative, and at least one.
    fn curvature(&mut self, point: &DVector<f64>, value: f64, axis: usize) -> f64 {
        const STEP: f64 = 0.02;
        let sum: f64 = [STEP, -STEP].iter().map(|&step| self.value(&shifted(point, axis, step)) - value).sum();
        (sum.abs() / (STEP * STEP)).clamp(1.0, f64::MAX)
    }
}

fn shifted(point: &DVector<f64>, axis: usize, step: f64) -> DVector<f64> {
    let mut point = point.clone();
    point[axis] += step;
    point
}

/// Moves a point up until less than `tolerance` seems left to gain, and returns its value.
pub(super) fn maximise(surface: &mut impl Surface, point: &mut DVector<f64>, tolerance: f64) -> f64 {
    let mut value = surface.value(point);
    let (mut gradient, mut inverse) = (surface.gradient(point, value), None);
    for count in 0..MOST_STEPS {
        // Far from the top, the curvature soon goes stale.
        let is_fresh = inverse.is_none() || count > 2 && count.is_power_of_two();
        if is_fresh {
            inverse = surface.information(point, value).cholesky().map(|factor| factor.inverse());
        }
        let Some(known) = &mut inverse else { break };
        let mut step = &*known * &gradient;
        if 0.5 * step.dot(&gradient) < tolerance {
            break;
        }
        step *= (LONGEST_STEP / step.amax()).min(1.0);
        let gains = |_| {
            let next = surface.value(&(&*point + &step));
            if next > value + 0.1 * step.dot(&gradient) {
                return Some(next);
            }
            step *= 0.5;
            None
        };
        let Some(next) = (0..MOST_HALVINGS).find_map(gains) else {
            if is_fresh {
                break;
            }
            inverse = None;
            continue;
        };
        *point += &step;
        let slopes = surface.gradient(point, next);
        let fall = &gradient - &slopes;
        (value, gradient) = (next, slopes);
        let bend = fall.dot(&step);
        if bend > 0.0 {
            let implied = &*known * &fall;
            known.ger((1.0 + fall.dot(&implied) / bend) / bend, &step, &step, 1.0);
            known.ger(-1.0 / bend, &implied, &step, 1.0);
            known.ger(-1.0 / bend, &step, &implied, 1.0);
        }
    }
    value
}

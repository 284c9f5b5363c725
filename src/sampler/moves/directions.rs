//! Directions in which some axes vary independently, learnt from the chain.

use nalgebra::{DMatrix, DVector};

use super::axis::Axis;
use super::shift::Shift;
use crate::data::memory::Keeper;
use crate::model::State;

/// Some axes, with one shift for each column of the Cholesky factor of their covariance.
///
/// The first shift moves the first axis with the others' regression on it. Each later one holds the earlier axes still.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Directions {
    axes: Vec<Axis>,
    pub shifts: Vec<Shift>,
    count: usize,
    mean: DVector<f64>,
    products: DMatrix<f64>,
    deviation: DVector<f64>,
}

impl Directions {
    /// The covariance of more axes than this is too slow to learn.
    pub const MOST_AXES: usize = 24;

    pub fn new(axes: Vec<Axis>) -> Self {
        let (count, shifts) = (axes.len(), axes.iter().map(Shift::along).collect());
        let mean = DVector::zeros(count);
        Self { axes, shifts, count: 0, deviation: mean.clone(), mean, products: DMatrix::zeros(count, count) }
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("count", &mut self.count);
        for (name, entries) in [("mean", self.mean.as_mut_slice()), ("products", self.products.as_mut_slice())] {
            let mut kept = entries.to_vec();
            keeper.keep(name, &mut kept);
            entries.iter_mut().zip(kept).for_each(|(entry, kept)| *entry = kept);
        }
        let mut later_axes = (0..).map(|first| self.axes[first..].iter().cloned());
        keeper.each("shift", &mut self.shifts, |shift, keeper| {
            let mut slopes: Vec<f64> = shift.direction.iter().map(|part| part.1).collect();
            keeper.keep("slopes", &mut slopes);
            keeper.keep("tuning", &mut shift.tuning);
            shift.direction = later_axes.next().into_iter().flatten().zip(slopes).collect();
        });
    }

    /// Adds a state to the covariance, by Welford's rule.
    pub fn observe(&mut self, state: &State) {
        for ((deviation, mean), axis) in self.deviation.iter_mut().zip(&self.mean).zip(&self.axes) {
            *deviation = axis.position(state) - mean;
        }
        self.count += 1;
        let share = 1.0 / self.count as f64;
        self.mean.axpy(share, &self.deviation, 1.0);
        self.products.ger(1.0 - share, &self.deviation, &self.deviation, 1.0);
    }

    /// Turns the shifts to suit the states since the last lesson, if they are enough.
    pub fn learn(&mut self) {
        if self.count < 4 * self.axes.len() {
            return;
        }
        // The members of a kept sum are dependent, and few states make any axes look so.
        let mut covariance = &self.products / self.count as f64;
        covariance.set_diagonal(&(covariance.diagonal() * (1.0 + 0.5 / self.count as f64)));
        // An axis that has varied only by rounding would get absurd slopes.
        let varied =
            covariance.diagonal().iter().zip(&self.mean).all(|(variance, mean)| *variance > 1e-20 * mean * mean);
        if varied && let Some(factor) = covariance.cholesky().map(|cholesky| cholesky.unpack()) {
            for (index, shift) in self.shifts.iter_mut().enumerate() {
                // The leading axis keeps the size of its steps.
                let slope = |row: usize| (self.axes[row].clone(), factor[(row, index)] / factor[(index, index)]);
                shift.direction = (index..self.axes.len()).map(slope).collect();
                shift.tuning.count /= 8;
            }
        }
        self.count = 0;
        self.mean.fill(0.0);
        self.products.fill(0.0);
    }
}

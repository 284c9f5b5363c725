//! A node's height, as a share of the range from its oldest tip to its parent.
//!
//! The logit of that share, less a regression on the range and the clock, is the logit of a beta variable.

use nalgebra::{Matrix3, Vector3};
use rand::RngExt;
use rand_distr::Gamma;
use statrs::function::beta::ln_beta;

use crate::sampler::Rng;
use crate::summary::ess::mean_and_deviation;

/// The fewest observations from which slopes are estimated.
const FEWEST_FOR_SLOPES: usize = 150;

/// A node's place in its range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// The logarithms of the distances from the oldest tip and to the parent.
    distances: [f64; 2],
    /// The logarithm of the range, then two functions of the clock.
    covariates: Vector3<f64>,
}

impl Placement {
    #[inline]
    pub fn new([floor, height, ceiling]: [f64; 3], clock: [f64; 2]) -> Self {
        let distances = [(height - floor).ln(), (ceiling - height).ln()];
        Self { distances, covariates: Vector3::new((ceiling - floor).ln(), clock[0], clock[1]) }
    }

    fn logit(&self) -> f64 {
        self.distances[0] - self.distances[1]
    }

    pub fn is_finite(&self) -> bool {
        (self.logit() + self.covariates.sum()).is_finite()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ratio {
    centre: Vector3<f64>,
    slopes: Vector3<f64>,
    shapes: [f64; 2],
    constant: f64,
}

impl Default for Ratio {
    /// The uniform distribution.
    fn default() -> Self {
        Self { centre: Vector3::zeros(), slopes: Vector3::zeros(), shapes: [1.0; 2], constant: 0.0 }
    }
}

impl Ratio {
    pub fn fit(seen: &[Placement]) -> Self {
        let count = seen.len() as f64;
        let centre = seen.iter().map(|placement| placement.covariates).sum::<Vector3<f64>>() / count;
        let mut ratio = Self { centre, ..Self::default() };
        if seen.len() >= FEWEST_FOR_SLOPES {
            let (mut squares, mut products) = (Matrix3::zeros(), Vector3::zeros());
            for placement in seen {
                let deviation = placement.covariates - centre;
                squares += deviation * deviation.transpose();
                products += deviation * placement.logit();
            }
            // The second function of the clock is nearly the first over a narrow posterior, and then gets no slope.
            squares += Matrix3::from_diagonal(&Vector3::new(1e-6, 1e-6, 1e-3)) * count;
            ratio.slopes = squares.cholesky().map_or(ratio.slopes, |cholesky| cholesky.solve(&products));
        }
        let shares: Vec<_> = seen.iter().map(|placement| 1.0 / (1.0 + (-ratio.residual(placement)).exp())).collect();
        let (mean, deviation) = mean_and_deviation(&shares);
        // By moments, and a little wider where observations are few.
        let total = (mean * (1.0 - mean) / (deviation * deviation) - 1.0) / (1.0 + 10.0 / count);
        if total.is_finite() && total > 0.0 {
            ratio.shapes = [mean * total, (1.0 - mean) * total].map(|shape| shape.max(0.05));
            ratio.constant = -ln_beta(ratio.shapes[0], ratio.shapes[1]);
        }
        ratio
    }

    #[inline]
    fn residual(&self, placement: &Placement) -> f64 {
        placement.logit() - self.slopes.dot(&(placement.covariates - self.centre))
    }

    /// Draws a height between a node's oldest tip and its parent.
    pub fn draw(&self, [floor, ceiling]: [f64; 2], clock: [f64; 2], rng: &mut Rng) -> f64 {
        let [first, second] = self.shapes.map(|shape| rng.sample(Gamma::new(shape, 1.0).expect("shapes are positive")));
        let covariates = Placement::new([floor, floor, ceiling], clock).covariates;
        let odds_against = second / first * (-self.slopes.dot(&(covariates - self.centre))).exp();
        floor + (ceiling - floor) / (1.0 + odds_against)
    }

    /// The log density of the height.
    #[inline]
    pub fn log_density(&self, placement: &Placement) -> f64 {
        let (residual, [first, second]) = (self.residual(placement), self.shapes);
        let softplus = residual.max(0.0) + (-residual.abs()).exp().ln_1p();
        let jacobian = placement.covariates[0] - placement.distances[0] - placement.distances[1];
        self.constant + first * residual - (first + second) * softplus + jacobian
    }
}

//! The multivariate t distribution, whose tails cover a skewed target.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use statrs::function::gamma::ln_gamma;

use crate::sampler::Rng;

#[derive(Clone, Debug)]
pub(super) struct Student {
    freedom: f64,
    pub centre: DVector<f64>,
    /// The lower Cholesky factor of the scale matrix.
    root: DMatrix<f64>,
    log_peak: f64,
}

impl Student {
    /// From weighted points. Their spread is taken around `anchor` if given, so that it grows on a slope.
    pub fn fit(freedom: f64, size: usize, points: &[(DVector<f64>, f64)], anchor: Option<&DVector<f64>>) -> Self {
        let total: f64 = points.iter().map(|point| point.1).sum();
        let centre = points.iter().fold(DVector::zeros(size), |sum, (point, weight)| sum + point * (weight / total));
        let mut scale = DMatrix::zeros(size, size);
        for (point, weight) in points {
            let gap = point - anchor.unwrap_or(&centre);
            scale.ger((1.0 - 1.0 / freedom) * weight / total, &gap, &gap, 1.0);
        }
        // This keeps the matrix positive where points are few, without filling in a narrow ridge.
        scale.set_diagonal(&scale.diagonal().map(|variance| (1.0 + 1e-5) * variance + 1e-20));
        let root = scale.cholesky().map_or_else(|| DMatrix::identity(size, size), |root| root.unpack());
        let (half, half_size) = (0.5 * freedom, 0.5 * size as f64);
        let log_peak = ln_gamma(half + half_size)
            - ln_gamma(half)
            - half_size * (std::f64::consts::TAU * half).ln()
            - root.diagonal().map(f64::ln).sum();
        Self { freedom, centre, root, log_peak }
    }

    pub fn draw(&self, rng: &mut Rng) -> DVector<f64> {
        let squares: f64 = rng.sample(ChiSquared::new(self.freedom).expect("the freedom is positive"));
        &self.centre + &self.root * normal_scores(self.centre.len(), rng) * (self.freedom / squares).sqrt()
    }

    /// The squared distance from the centre, in units of the spread.
    pub fn distance(&self, point: &DVector<f64>) -> f64 {
        let mut gap = point - &self.centre;
        if self.root.solve_lower_triangular_mut(&mut gap) { gap.norm_squared() } else { f64::INFINITY }
    }

    /// The log density at the centre.
    pub fn log_peak(&self) -> f64 {
        self.log_peak
    }

    pub fn log_density(&self, point: &DVector<f64>) -> f64 {
        self.log_peak - 0.5 * (self.freedom + point.len() as f64) * (self.distance(point) / self.freedom).ln_1p()
    }
}

pub(super) fn normal_scores(size: usize, rng: &mut Rng) -> DVector<f64> {
    DVector::from_fn(size, |_, _| rng.sample(StandardNormal))
}

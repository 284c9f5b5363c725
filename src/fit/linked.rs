//! The likeliest site model for branch lengths that are known up to a factor.

use nalgebra::{DMatrix, DVector};

use super::ascent::{Surface, maximise};
use super::sites::{Likelihood, SiteKind};
use crate::data::patterns::Patterns;
use crate::data::tree::Tree;

/// The gain in log likelihood that may be left. Any parameter costs hundreds of times this in a BIC.
const TOLERANCE: f64 = 2e-3;

/// A fit, in the logarithms of the factor and of the site model's numbers.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The log likelihood.
    pub log_likelihood: f64,
    point: DVector<f64>,
    curvatures: DVector<f64>,
}

struct Scaled<'a> {
    tree: &'a Tree,
    lengths: &'a [f64],
    likelihood: Likelihood,
    curvatures: DVector<f64>,
    /// Whether those are a guess that has not been used yet.
    is_guessed: bool,
}

impl Surface for Scaled<'_> {
    fn value(&mut self, point: &DVector<f64>) -> f64 {
        let factor = point[0].exp();
        let lengths: Vec<_> = self.lengths.iter().map(|length| length * factor).collect();
        self.likelihood.value(self.tree, &lengths, &point.as_slice()[1..])
    }

    fn gradient(&mut self, point: &DVector<f64>, value: f64) -> DVector<f64> {
        DVector::from_fn(point.len(), |axis, _| self.slope(point, value, axis))
    }

    fn information(&mut self, point: &DVector<f64>, value: f64) -> DMatrix<f64> {
        if !std::mem::take(&mut self.is_guessed) {
            self.curvatures = DVector::from_fn(point.len(), |axis, _| self.curvature(point, value, axis));
        }
        DMatrix::from_diagonal(&self.curvatures)
    }
}

impl Linked {
    /// For patterns in the order of the tree's tips. The fits of the two `parts` that make them up give a close start.
    pub fn new(tree: &Tree, lengths: &[f64], patterns: &Patterns, kind: &SiteKind, parts: Option<[&Self; 2]>) -> Self {
        let likelihood = Likelihood::new(patterns, kind);
        let (mut point, curvatures) = match parts {
            Some([first, second]) => {
                let (weighted, sum) =
                    (|part: &Self| part.point.component_mul(&part.curvatures), &first.curvatures + &second.curvatures);
                ((weighted(first) + weighted(second)).component_div(&sum), sum)
            }
            None => (DVector::from_vec([0.0].into_iter().chain(likelihood.logs()).collect()), DVector::zeros(0)),
        };
        let mut surface = Scaled { tree, lengths, likelihood, curvatures, is_guessed: parts.is_some() };
        let log_likelihood = maximise(&mut surface, &mut point, TOLERANCE);
        Self { log_likelihood, point, curvatures: surface.curvatures }
    }
}

//! The transition probabilities of a reversible chain of four states, from its eigenvalues.

use std::array::from_fn;

use nalgebra::Matrix4;

use super::process::Generator;
use crate::data::alignment::STATES;

/// A square table over the states.
type Matrix = [[f64; STATES]; STATES];

/// A generator Q in the form exp(Qt) = I + Σ (exp(value t) - 1) projection, which is accurate on short branches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spectrum {
    /// The eigenvalues but for the one that is zero.
    pub values: [f64; STATES - 1],
    /// Their projections, by diagonals: entry `[d][i]` is that of row `i` and column `i ^ d`.
    pub projections: [Matrix; STATES - 1],
}

impl Spectrum {
    pub fn new(generator: &Generator) -> Self {
        // Reversibility makes Q symmetric once it is scaled by the roots of the frequencies.
        let roots = from_fn::<_, STATES, _>(|state| generator.frequencies()[state].sqrt());
        let eigen = Matrix4::from_fn(|from, to| generator.rate(from, to) * roots[from] / roots[to]).symmetric_eigen();
        let stationary = eigen.eigenvalues.imax();
        let kept: [usize; STATES - 1] = from_fn(|rank| rank + usize::from(rank >= stationary));
        let entry = |k: usize, from: usize, to: usize| {
            eigen.eigenvectors[(from, k)] * eigen.eigenvectors[(to, k)] * roots[to] / roots[from]
        };
        Self {
            values: kept.map(|k| eigen.eigenvalues[k].min(0.0)),
            projections: kept.map(|k| from_fn(|diagonal| from_fn(|from| entry(k, from, from ^ diagonal)))),
        }
    }
}

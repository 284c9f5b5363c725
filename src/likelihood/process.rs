//! How a site evolves: a rate matrix, and categories of speed.

use std::array::from_fn;

use nalgebra::Matrix4;

use crate::data::alignment::STATES;

/// A square table over the states.
pub type Matrix = [[f64; STATES]; STATES];

/// An absent state keeps this frequency, since the spectrum divides by it.
const SMALLEST_FREQUENCY: f64 = 1e-12;

/// A reversible rate matrix with one expected substitution in a unit of length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Generator {
    /// The rate from a row's state to a column's. Each row sums to zero.
    pub rates: Matrix,
    /// The stationary frequencies, which are also the root's.
    pub frequencies: [f64; STATES],
}

impl Generator {
    /// From exchange rates in the order AC, AG, AT, CG, CT, GT.
    pub fn reversible(exchanges: [f64; 6], frequencies: [f64; STATES]) -> Self {
        let frequencies = frequencies.map(|frequency| frequency.max(SMALLEST_FREQUENCY));
        let mut rates = Matrix::default();
        let pairs = (0..STATES).flat_map(|low| (low + 1..STATES).map(move |high| (low, high)));
        for ((low, high), exchange) in pairs.zip(exchanges) {
            for (from, to) in [(low, high), (high, low)] {
                rates[from][to] = exchange * frequencies[to];
                rates[from][from] -= rates[from][to];
            }
        }
        let scale = -1.0 / (0..STATES).map(|state| frequencies[state] * rates[state][state]).sum::<f64>();
        Self { rates: rates.map(|row| row.map(|rate| rate * scale)), frequencies }
    }
}

/// A speed at which a share of the sites evolves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Category {
    /// Multiplies every branch length.
    pub rate: f64,
    /// The probability of the category.
    pub weight: f64,
}

/// The model of one partition's sites.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    /// The rate matrix.
    pub generator: Generator,
    /// The categories, whose number never changes.
    pub categories: Vec<Category>,
}

impl Process {
    /// The probability of each category and, within it, of each state at the root.
    pub(super) fn root_probabilities(&self) -> impl Iterator<Item = f64> {
        self.categories
            .iter()
            .flat_map(|category| self.generator.frequencies.map(|frequency| frequency * category.weight))
    }

    /// The rate of leaving each state, in each category in turn.
    pub(super) fn exit_rates(&self) -> impl Iterator<Item = f64> {
        let exits: [f64; STATES] = from_fn(|state| -self.generator.rates[state][state]);
        self.categories.iter().flat_map(move |category| exits.map(|exit| exit * category.rate))
    }

    /// Whether all its numbers are finite. Extreme parameters can overflow them.
    pub fn is_finite(&self) -> bool {
        let rates = self.categories.iter().map(|category| &category.rate);
        self.generator.rates.as_flattened().iter().chain(rates).all(|rate| rate.is_finite())
    }
}

/// A generator Q in the form exp(Qt) = I + Σ (exp(value t) - 1) projection, which is accurate on short branches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spectrum {
    /// The eigenvalues but for the one that is zero.
    pub values: [f64; STATES - 1],
    /// Their projections, by diagonals: entry `[d][i]` is that of row `i` and column `i ^ d`.
    pub projections: [Matrix; STATES - 1],
}

impl Spectrum {
    pub fn new(generator: &Generator) -> Self {
        // Reversibility makes Q symmetric once it is scaled by the roots of the frequencies.
        let roots = generator.frequencies.map(f64::sqrt);
        let eigen = Matrix4::from_fn(|from, to| generator.rates[from][to] * roots[from] / roots[to]).symmetric_eigen();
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

    /// The probability of a column's state at the end of a branch that starts with a row's.
    pub fn transitions(&self, length: f64) -> Matrix {
        let decays = self.values.map(|value| (value * length).exp_m1());
        let change = |from: usize, to: usize| -> f64 {
            decays.iter().zip(&self.projections).map(|(decay, projection)| decay * projection[from ^ to][from]).sum()
        };
        from_fn(|from| from_fn(|to| f64::from(from == to) + change(from, to)))
    }
}

//! How a site evolves: a rate matrix, and categories of speed.

use smallvec::{SmallVec, smallvec};

/// An absent state keeps this frequency, since the spectrum divides by it.
const SMALLEST_FREQUENCY: f64 = 1e-12;

/// A category's states fill whole vectors of this many numbers. The spare cells are never reached.
pub(super) const LANES: usize = 4;

/// A rate matrix, with the probabilities of the states at the root. That of nucleotides needs no allocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generator {
    /// Row by row, the rate from a row's state to a column's. Each row sums to zero.
    rates: SmallVec<[f64; 16]>,
    frequencies: SmallVec<[f64; 4]>,
    is_reversible: bool,
}

/// The pairs of different states, with the lower first: for nucleotides AC, AG, AT, CG, CT and GT.
pub fn pairs(states: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..states).flat_map(move |low| (low + 1..states).map(move |high| (low, high)))
}

impl Generator {
    /// From an exchange rate for each of the [`pairs`], with one expected substitution in a unit of length.
    pub fn reversible(exchanges: impl IntoIterator<Item = f64>, frequencies: impl IntoIterator<Item = f64>) -> Self {
        let mut generator = Self { is_reversible: true, ..Self::without_changes(frequencies) };
        for ((low, high), exchange) in pairs(generator.states()).zip(exchanges) {
            generator.add(low, high, exchange);
            generator.add(high, low, exchange);
        }
        generator.normalised()
    }

    /// A matrix of zeros, to [`Self::add`] to.
    pub fn without_changes(frequencies: impl IntoIterator<Item = f64>) -> Self {
        let frequencies: SmallVec<_> = frequencies.into_iter().map(|share| share.max(SMALLEST_FREQUENCY)).collect();
        Self { rates: smallvec![0.0; frequencies.len().pow(2)], frequencies, is_reversible: false }
    }

    /// Sets the rate of one kind of change, once, to an exchange rate times the frequency of its new state.
    #[inline]
    pub fn add(&mut self, from: usize, to: usize, exchange: f64) {
        let (row, rate) = (from * self.states(), exchange * self.frequencies[to]);
        self.rates[row + to] = rate;
        self.rates[row + from] -= rate;
    }

    /// Scaled to one expected change in a unit of length, at its frequencies.
    pub fn normalised(mut self) -> Self {
        let scale = 1.0 / self.frequencies.iter().zip(self.exits()).map(|(share, exit)| share * exit).sum::<f64>();
        self.rates.iter_mut().for_each(|rate| *rate *= scale);
        self
    }

    /// With other frequencies at the root, and the same rates.
    pub fn with_root(self, frequencies: impl IntoIterator<Item = f64>) -> Self {
        Self { frequencies: frequencies.into_iter().collect(), is_reversible: false, ..self }
    }

    /// The number of states.
    #[inline]
    pub fn states(&self) -> usize {
        self.frequencies.len()
    }

    /// The rate from one state to another.
    #[inline]
    pub fn rate(&self, from: usize, to: usize) -> f64 {
        self.rates[from * self.states() + to]
    }

    /// The probability of each state at the root.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// The rate of leaving each state.
    pub(super) fn exits(&self) -> impl Iterator<Item = f64> {
        (0..self.states()).map(|state| -self.rate(state, state))
    }

    /// The cells of one category.
    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.states().next_multiple_of(LANES)
    }

    /// Whether the chain is reversible and starts in equilibrium.
    pub(super) fn is_reversible(&self) -> bool {
        self.is_reversible
    }

    /// The rate of jumps that uniformises the chain, and writes where one jump leads, column by column.
    pub(super) fn uniformise(&self, step: &mut [f64]) -> f64 {
        let pace = self.exits().fold(f64::MIN_POSITIVE, f64::max);
        step.fill(0.0);
        for (to, column) in step.chunks_exact_mut(self.stride()).take(self.states()).enumerate() {
            for (from, entry) in column[..self.states()].iter_mut().enumerate() {
                *entry = f64::from(from == to) + self.rate(from, to) / pace;
            }
        }
        pace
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
    /// Writes, for each category and each of its cells, a product of the category's number and the state's.
    fn fill_cells(&self, cells: &mut [f64], of_category: impl Fn(&Category) -> f64, of_state: impl Fn(usize) -> f64) {
        for (cells, category) in cells.chunks_exact_mut(self.generator.stride()).zip(&self.categories) {
            let states = cells[..self.generator.states()].iter_mut().enumerate();
            states.for_each(|(state, cell)| *cell = of_state(state) * of_category(category));
        }
    }

    /// Writes the probability of each category and, within it, of each state at the root.
    pub(super) fn root_probabilities(&self, cells: &mut [f64]) {
        self.fill_cells(cells, |category| category.weight, |state| self.generator.frequencies[state]);
    }

    /// Writes the rate of leaving each state, in each category in turn.
    pub(super) fn exit_rates(&self, cells: &mut [f64]) {
        self.fill_cells(cells, |category| category.rate, |state| -self.generator.rate(state, state));
    }

    /// The highest of those rates.
    pub(super) fn pace(&self) -> f64 {
        let fastest = self.categories.iter().map(|category| category.rate).fold(0.0, f64::max);
        self.generator.exits().fold(0.0, f64::max) * fastest
    }

    /// Whether all its numbers are finite. Extreme parameters can overflow them.
    pub fn is_finite(&self) -> bool {
        let rates = self.categories.iter().map(|category| &category.rate);
        self.generator.rates.iter().chain(rates).all(|rate| rate.is_finite())
    }
}

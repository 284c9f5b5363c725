//! A Gaussian kernel density estimate of one number, which serves as its working prior.
//!
//! As in BEAST, it is tabulated on a grid that ends seven bandwidths beyond the sample, and is zero outside.

use std::{f64::consts::TAU, sync::Arc};

use super::{Density, Inputs, Slot, Source};

/// How far the grid reaches beyond the sample, in bandwidths.
const MARGIN: f64 = 7.0;

/// The least value on the grid, times the bandwidth. It keeps a gap in the sample from splitting the support.
const FLOOR: f64 = 1e-18;

/// The scale on which the kernels are normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelScale {
    /// The number itself.
    Plain,
    /// Its logarithm.
    Log,
    /// The logit of its share of this upper limit.
    Logit(f64),
}

impl KernelScale {
    /// A number's place on this scale, and the slope of that.
    #[inline]
    fn forward(self, x: f64) -> (f64, f64) {
        match self {
            Self::Plain => (x, 1.0),
            Self::Log => (x.ln(), x.recip()),
            Self::Logit(upper) => ((x / (upper - x)).ln(), upper / (x * (upper - x))),
        }
    }

    /// The number at a place on this scale.
    pub fn backward(self, place: f64) -> f64 {
        match self {
            Self::Plain => place,
            Self::Log => place.exp(),
            Self::Logit(upper) => upper / (1.0 + (-place).exp()),
        }
    }
}

/// Why a sample has no kernel density.
#[derive(Debug, thiserror::Error)]
pub enum KernelError {
    /// A value that the scale cannot take.
    #[error("it holds {0}, which is outside the range of this working prior")]
    OutOfRange(f64),
    /// No bandwidth.
    #[error("its values do not vary")]
    NoSpread,
}

/// The density of a slot, linear between the points of a grid on its scale.
#[derive(Clone, Debug)]
pub struct KernelDensity {
    slot: Slot,
    scale: KernelScale,
    first: f64,
    spacing: f64,
    heights: Arc<[f64]>,
    /// The mass below each point.
    below: Arc<[f64]>,
}

impl KernelDensity {
    /// The estimate from a sample of the slot's values.
    pub fn fit(slot: Slot, scale: KernelScale, sample: &[f64]) -> Result<Self, KernelError> {
        let place = |&x: &f64| Some(scale.forward(x).0).filter(|y| y.is_finite()).ok_or(KernelError::OutOfRange(x));
        let mut places = sample.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        places.sort_by(f64::total_cmp);
        let width = bandwidth(&places).ok_or(KernelError::NoSpread)?;
        let points = if scale == KernelScale::Plain { 512 } else { 2048 };
        let first = places[0] - MARGIN * width;
        let spacing = (places[places.len() - 1] + MARGIN * width - first) / (points - 1) as f64;
        // Each value's weight is shared between the two points around it: Silverman (1982), Applied Statistics 31:93.
        let mut weights = vec![0.0; points];
        for place in &places {
            let (cell, share) = cell((place - first) / spacing, points);
            weights[cell] += (1.0 - share) / places.len() as f64;
            weights[cell + 1] += share / places.len() as f64;
        }
        let kernel = |gap: usize| (-0.5 * (gap as f64 * spacing / width).powi(2)).exp() / TAU.sqrt();
        let kernel: Vec<f64> = (0..points).map(kernel).collect();
        let smooth = |at: usize| weights.iter().enumerate().map(|(from, w)| w * kernel[at.abs_diff(from)]).sum::<f64>();
        let heights: Arc<[f64]> = (0..points).map(|at| smooth(at).max(FLOOR) / width).collect();
        let mut below = vec![0.0];
        heights.windows(2).for_each(|ends| below.push(below[below.len() - 1] + 0.5 * spacing * (ends[0] + ends[1])));
        Ok(Self { slot, scale, first, spacing, heights, below: below.into() })
    }

    /// The number that it is the density of.
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// Its integral, which is one but for the coarseness of the grid.
    pub fn mass(&self) -> f64 {
        self.below[self.below.len() - 1]
    }

    /// The integral up to a value within the support.
    pub fn mass_below(&self, value: f64) -> f64 {
        let position = (self.scale.forward(value).0 - self.first) / self.spacing;
        let (cell, along) = cell(position.clamp(0.0, (self.heights.len() - 1) as f64), self.heights.len());
        let (left, right) = (self.heights[cell], self.heights[cell + 1]);
        self.below[cell] + self.spacing * along * (left + 0.5 * along * (right - left))
    }

    /// The number below which this share of the mass lies. Shares of 0 and 1 give the ends of the support.
    pub fn quantile(&self, share: f64) -> f64 {
        let wanted = share * self.mass();
        let last = self.below.len() - 1;
        let cell = self.below[1..last].partition_point(|&mass| mass <= wanted);
        let (left, right) = (self.heights[cell], self.heights[cell + 1]);
        let area = (wanted - self.below[cell]) / self.spacing;
        // The root of left t + (right - left) t^2 / 2 = area, in a form that does not cancel.
        let along = 2.0 * area / (left + (left * left + 2.0 * (right - left) * area).max(0.0).sqrt());
        let position = if share < 1.0 { cell as f64 + along.min(1.0) } else { last as f64 };
        self.scale.backward(self.first + position * self.spacing)
    }

    /// The log density at a value.
    #[inline]
    pub fn log_density(&self, value: f64) -> f64 {
        let (place, slope) = self.scale.forward(value);
        let position = (place - self.first) / self.spacing;
        if !(0.0..=(self.heights.len() - 1) as f64).contains(&position) {
            return f64::NEG_INFINITY;
        }
        let (cell, share) = cell(position, self.heights.len());
        (slope * ((1.0 - share) * self.heights[cell] + share * self.heights[cell + 1])).ln()
    }
}

impl Density for KernelDensity {
    fn sources(&self) -> Vec<Source> {
        vec![Source::Slot(self.slot)]
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        self.log_density(inputs.state[self.slot])
    }
}

/// The cell of the grid that holds a position, and how far along the cell that is.
#[inline]
fn cell(position: f64, points: usize) -> (usize, f64) {
    let cell = (position as usize).min(points - 2);
    (cell, position - cell as f64)
}

/// Scott's rule for sorted values, with the standard deviation alone if the quartiles coincide.
fn bandwidth(sorted: &[f64]) -> Option<f64> {
    if sorted.first() == sorted.last() {
        return None;
    }
    let count = sorted.len() as f64;
    let mean = sorted.iter().sum::<f64>() / count;
    let deviation = (sorted.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let quartile = |share: f64| sorted[(share * count).ceil() as usize - 1];
    let range = (quartile(0.75) - quartile(0.25)) / 1.34;
    let spread = if range > 0.0 { deviation.min(range) } else { deviation };
    Some(1.06 * spread * count.powf(-0.2)).filter(|width| width.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_sum_of_kernels_and_inverts_its_own_integral() {
        let sample = [0.2, 0.25, 0.31, 0.33, 0.4, 0.52, 0.9];
        for scale in [KernelScale::Plain, KernelScale::Log, KernelScale::Logit(3.0)] {
            let density = KernelDensity::fit(Slot(0), scale, &sample).unwrap();
            let places = sample.map(|x| scale.forward(x).0);
            let width = bandwidth(&places).unwrap();
            for x in [0.22, 0.45, 0.8] {
                let (place, slope) = (scale.forward(x).0, (scale.forward(x + 1e-7).0 - scale.forward(x).0) / 1e-7);
                let kernels: f64 = places.iter().map(|at| (-0.5 * ((place - at) / width).powi(2)).exp()).sum();
                let exact = slope * kernels / (7.0 * width * TAU.sqrt());
                assert!((density.log_density(x) - exact.ln()).abs() < 2e-3, "{scale:?} at {x}");
            }
            let (from, to) = (density.quantile(0.1), density.quantile(0.7));
            let at = |step: i32| density.log_density(from + (to - from) * (f64::from(step) + 0.5) / 1e4).exp();
            assert!(((0..10_000).map(at).sum::<f64>() * (to - from) / 1e4 - 0.6).abs() < 1e-6);
            assert!((density.mass() - 1.0).abs() < 1e-9);
            assert!((density.quantile(1.0) - scale.backward(places[6] + 7.0 * width)).abs() < 1e-9);
            assert_eq!(density.log_density(density.quantile(1.0) + 1e-6), f64::NEG_INFINITY);
            assert_eq!(density.log_density(-9.0), f64::NEG_INFINITY);
        }
    }
}

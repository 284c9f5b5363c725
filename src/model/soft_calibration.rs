//! MCMCTree's densities for the ages of fossil calibrations.
//!
//! Yang and Rannala (2006), Molecular Biology and Evolution 23:212; Inoue, Donoghue and Yang (2010), Systematic Biology
//! 59:74.

use std::f64::consts::{LN_2, PI, TAU};

use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::ln_gamma;

use super::statistic::fold;
use super::{Density, Inputs, Source, Statistic, log_add, normal_below};

/// A bound, with the probability of lying beyond it. The bound is hard if that is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoftBound {
    /// The bound, which is positive.
    pub age: f64,
    /// The probability.
    pub tail: f64,
}

impl SoftBound {
    /// The usual probability of lying beyond a bound.
    pub const TAIL: f64 = 0.025;

    /// The log density at a younger age: a power of it, which meets the density `edge` at the bound.
    fn below(self, age: f64, edge: f64) -> f64 {
        edge.ln() + (edge * self.age / self.tail - 1.0) * (age / self.age).ln()
    }

    /// The log density at an older age: an exponential decay from `edge`.
    fn above(self, age: f64, edge: f64) -> f64 {
        edge.ln() - edge / self.tail * (age - self.age)
    }
}

/// The location, scale and shape of one of Azzalini's skewed distributions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skew {
    /// ξ.
    pub location: f64,
    /// ω, which is positive.
    pub scale: f64,
    /// α, which skews it toward older ages if it is positive.
    pub shape: f64,
}

impl Skew {
    fn log_normal(self, age: f64) -> f64 {
        let score = (age - self.location) / self.scale;
        let log_below = match self.shape * score {
            // Mills's ratio, where the tail itself would underflow.
            far @ ..-30.0 => -0.5 * (far * far + TAU.ln()) - (-far - 1.0 / far).ln(),
            near => normal_below(near).ln(),
        };
        LN_2 - self.scale.ln() - 0.5 * (score * score + TAU.ln()) + log_below
    }

    fn log_student(self, age: f64, freedom: f64) -> f64 {
        let (score, next) = ((age - self.location) / self.scale, freedom + 1.0);
        let log_constant = ln_gamma(0.5 * next) - ln_gamma(0.5 * freedom) - 0.5 * (freedom * PI).ln();
        let tilted = self.shape * score * (next / (freedom + score * score)).sqrt();
        let tail = 0.5 * checked_beta_reg(0.5 * next, 0.5, next / (next + tilted * tilted)).unwrap_or(f64::NAN);
        let below = if tilted < 0.0 { tail } else { 1.0 - tail };
        log_constant - 0.5 * next * (score * score / freedom).ln_1p() + (2.0 * below / self.scale).ln()
    }
}

/// A density of an age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoftCalibration {
    /// `B`: flat between a lower and an upper bound.
    Between(SoftBound, SoftBound),
    /// `U`: flat from zero to an upper bound.
    Upper(SoftBound),
    /// `L`: above a lower bound, a Cauchy density whose mode's offset and whose scale are these shares of the bound.
    Lower(SoftBound, f64, f64),
    /// `G`: a gamma density with this shape and rate.
    Gamma(f64, f64),
    /// `SN`.
    SkewNormal(Skew),
    /// `ST`, with its degrees of freedom.
    SkewStudent(Skew, f64),
    /// `S2N`: two skew normals, with the weight of the first.
    Mixture(f64, [Skew; 2]),
}

impl SoftCalibration {
    /// The usual offset of a lower bound's mode.
    pub const OFFSET: f64 = 0.1;

    /// Itself, unless its finite numbers make no density. A lower bound of zero leaves just the upper one.
    pub fn checked(self) -> Result<Self, &'static str> {
        let ensure = |holds: bool, cause| if holds { Ok(self) } else { Err(cause) };
        let bound = |SoftBound { age, tail }| {
            ensure(age > 0.0, "a bound must be above zero")?;
            ensure((0.0..1.0).contains(&tail), "a tail's probability must be at least 0 and below 1")
        };
        let positive = |values: &[f64]| {
            ensure(
                values.iter().all(|&value| value > 0.0),
                "a scale, a rate, a gamma shape and degrees of freedom must be above zero",
            )
        };
        match self {
            Self::Between(SoftBound { age: 0.0, .. }, upper) => Self::Upper(upper).checked(),
            Self::Between(lower, upper) => bound(lower)
                .and(bound(upper))
                .and(ensure(lower.age < upper.age, "the lower bound must be below the upper"))
                .and(ensure(lower.tail + upper.tail < 1.0, "the tails leave nothing between the bounds")),
            Self::Upper(upper) => bound(upper),
            Self::Lower(lower, offset, scale) => {
                bound(lower).and(ensure(offset >= 0.0, "the offset cannot be negative")).and(positive(&[scale]))
            }
            Self::Gamma(shape, rate) => positive(&[shape, rate]),
            Self::SkewNormal(skew) => positive(&[skew.scale]),
            Self::SkewStudent(skew, freedom) => positive(&[skew.scale, freedom]),
            Self::Mixture(weight, skews) => positive(&skews.map(|skew| skew.scale))
                .and(ensure((0.0..=1.0).contains(&weight), "the weight must be from 0 to 1")),
        }
    }

    /// Its lower and upper bounds. For a density without any, they are the ages that leave the usual tails.
    pub fn bounds(&self) -> [Option<SoftBound>; 2] {
        const CELLS: usize = 4000;
        let around = |centre: f64, scale: f64| ((centre - 12.0 * scale).max(0.0), centre.max(0.0) + 12.0 * scale);
        let of_skew = |skew: Skew| around(skew.location, skew.scale);
        let (from, to) = match *self {
            Self::Between(lower, upper) => return [Some(lower), Some(upper)],
            Self::Upper(upper) => return [None, Some(upper)],
            Self::Lower(lower, ..) => return [Some(lower), None],
            Self::Gamma(shape, rate) => around(shape / rate, shape.sqrt() / rate),
            Self::SkewNormal(skew) => of_skew(skew),
            Self::SkewStudent(skew, freedom) => {
                around(skew.location, skew.scale * (1.0 + 8.0 / freedom.max(1.0).powi(2)))
            }
            Self::Mixture(_, [first, second]) => {
                (of_skew(first).0.min(of_skew(second).0), of_skew(first).1.max(of_skew(second).1))
            }
        };
        let (age, mut sum) = (|cell: usize| from + (to - from) * (cell as f64 + 0.5) / CELLS as f64, 0.0);
        let add = |cell| {
            sum += self.log_density(age(cell)).exp();
            sum
        };
        let sums: Vec<_> = (0..CELLS).map(add).collect();
        let cell = |share: f64| sums.partition_point(|&below| below < share * sum);
        [cell(SoftBound::TAIL), cell(1.0 - SoftBound::TAIL) + 1]
            .map(|cell| Some(SoftBound { age: age(cell), tail: SoftBound::TAIL }))
    }

    /// The log density at a positive age.
    pub fn log_density(&self, age: f64) -> f64 {
        match *self {
            _ if age <= 0.0 => f64::NEG_INFINITY,
            Self::Between(lower, upper) => match (1.0 - lower.tail - upper.tail) / (upper.age - lower.age) {
                flat if age < lower.age => lower.below(age, flat),
                flat if age > upper.age => upper.above(age, flat),
                flat => flat.ln(),
            },
            Self::Upper(upper) => match (1.0 - upper.tail) / upper.age {
                flat if age > upper.age => upper.above(age, flat),
                flat => flat.ln(),
            },
            Self::Lower(lower, offset, scale) => {
                let peak = (1.0 - lower.tail) / ((0.5 * PI + (offset / scale).atan()) * scale * lower.age);
                let cauchy = |age: f64| peak / (1.0 + ((age / lower.age - 1.0 - offset) / scale).powi(2));
                if age < lower.age { lower.below(age, cauchy(lower.age)) } else { cauchy(age).ln() }
            }
            Self::Gamma(shape, rate) => shape * (rate * age).ln() - rate * age - age.ln() - ln_gamma(shape),
            Self::SkewNormal(skew) => skew.log_normal(age),
            Self::SkewStudent(skew, freedom) => skew.log_student(age, freedom),
            Self::Mixture(weight, [first, second]) => {
                log_add(weight.ln() + first.log_normal(age), (1.0 - weight).ln() + second.log_normal(age))
            }
        }
    }
}

/// Each number of some statistics follows a calibration.
#[derive(Clone, Debug)]
pub struct SoftPrior {
    /// The calibration.
    pub calibration: SoftCalibration,
    /// The statistics.
    pub of: Vec<Statistic>,
    /// The latest age and its log density, since most moves of a tree leave one node as it is.
    latest: (f64, f64),
}

impl SoftPrior {
    /// The prior on some statistics.
    pub fn new(calibration: SoftCalibration, of: Vec<Statistic>) -> Self {
        Self { calibration, of, latest: (f64::NAN, 0.0) }
    }
}

impl Density for SoftPrior {
    fn sources(&self) -> Vec<Source> {
        self.of.iter().flat_map(Statistic::sources).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        fold(&self.of, inputs, 0.0, |sum, age| {
            if age != self.latest.0 {
                self.latest = (age, self.calibration.log_density(age));
            }
            sum + self.latest.1
        })
    }
}

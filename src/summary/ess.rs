//! The effective sample size of an autocorrelated series.

use std::cell::RefCell;

use realfft::RealFftPlanner;
use serde::{Deserialize, Serialize};

/// How well a series determines its own mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixing {
    /// The number of independent samples that would do as well. It is between 1 and the series' length.
    pub ess: f64,
    /// The degrees of freedom behind `ess`, which is itself a rough estimate when it is low.
    pub freedom: f64,
}

impl Mixing {
    /// Applies Geyer's initial positive sequence estimator. A constant series has no answer.
    pub fn of(series: &[f64]) -> Option<Self> {
        if series.iter().all(|&value| value == series[0]) {
            return None;
        }
        let covariances = autocovariances(series);
        // For a reversible chain the sums of adjacent lags are positive, so the first that is not marks the noise.
        let pairs = covariances.chunks_exact(2).map(|pair| pair[0] + pair[1]).take_while(|&sum| sum > 0.0);
        let (count, sum) = pairs.fold((0.0, 0.0), |(count, total), sum| (count + 1.0, total + sum));
        let length = series.len() as f64;
        let window_share = f64::max(4.0 * count - 1.0, 1.0) / length;
        // Subtracting the series' own mean takes that share out of the sum. A run that drifts has a share near 1.
        let correlation_time = (2.0 * sum / covariances[0] - 1.0) / (1.0 - window_share.min(0.5));
        Some(Self { ess: (length / correlation_time.max(1.0)).max(1.0), freedom: window_share.recip().max(1.0) })
    }
}

/// The autocovariance at every lag, up to a common factor.
pub(super) fn autocovariances(series: &[f64]) -> Vec<f64> {
    thread_local! {
        // The planner keeps its plans, which cost more to make than to use.
        static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
    }
    // Padding to twice the length keeps the end of the series from wrapping round to its start.
    let padded_length = (2 * series.len()).next_power_of_two();
    let (forward, inverse) = PLANNER
        .with_borrow_mut(|planner| (planner.plan_fft_forward(padded_length), planner.plan_fft_inverse(padded_length)));
    let (mean, deviation) = mean_and_deviation(series);
    let mut signal: Vec<f64> = series.iter().map(|value| (value - mean) / deviation).collect();
    signal.resize(padded_length, 0.0);
    let mut spectrum = forward.make_output_vec();
    forward.process(&mut signal, &mut spectrum).expect("the buffers have the plan's lengths");
    spectrum.iter_mut().for_each(|term| *term = term.norm_sqr().into());
    inverse.process(&mut spectrum, &mut signal).expect("a power spectrum is real");
    signal.truncate(series.len());
    signal
}

/// The mean and standard deviation of finite values, without overflow when they are huge.
pub fn mean_and_deviation(series: &[f64]) -> (f64, f64) {
    let length = series.len() as f64;
    let scale = series.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let mean = series.iter().map(|value| value / scale).sum::<f64>() / length;
    let variance = series.iter().map(|value| (value / scale - mean).powi(2)).sum::<f64>() / length;
    (mean * scale, variance.sqrt() * scale)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_transform_gives_the_direct_sums() {
        let series = [1.0, 4.0, 2.0, 8.0, 5.0, 7.0, 1.0];
        let direct = |lag: usize| series.iter().zip(&series[lag..]).map(|(a, b)| (a - 4.0) * (b - 4.0)).sum::<f64>();
        let covariances = autocovariances(&series);
        for (lag, covariance) in covariances.iter().enumerate() {
            assert!((covariance / covariances[0] - direct(lag) / direct(0)).abs() < 1e-12);
        }
    }

    #[test]
    fn matches_the_theory_of_an_autoregression_at_any_scale() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (correlation, scale) in [(0.0, 1.0), (0.5, 1e300), (0.95, 1e-300)] {
            let mut value = 0.0;
            let step = |_| {
                value = correlation * value + rng.random::<f64>();
                value * scale
            };
            let mixing = Mixing::of(&(0..100_000).map(step).collect::<Vec<_>>()).unwrap();
            let expected = 1e5 * (1.0 - correlation) / (1.0 + correlation);
            assert!((mixing.ess / expected - 1.0).abs() < 4.0 * (2.0 / mixing.freedom).sqrt(), "{mixing:?}");
        }
    }

    #[test]
    fn a_constant_has_no_answer_and_a_trend_almost_no_samples() {
        assert_eq!(Mixing::of(&[0.1; 50]), None);
        assert!(Mixing::of(&(0..1000).map(f64::from).collect::<Vec<_>>()).unwrap().ess < 3.0);
    }
}

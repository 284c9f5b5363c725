//! Quantiles of the gamma distribution, accurate in relative terms even for very small shapes.

use statrs::function::erf::erfc_inv;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur, ln_gamma};

/// The standard normal quantile.
pub(crate) fn normal_score(probability: f64) -> f64 {
    -std::f64::consts::SQRT_2 * erfc_inv(2.0 * probability)
}

/// The logarithm of a quantile of the gamma distribution with scale one.
pub(super) fn log_quantile(shape: f64, probability: f64) -> f64 {
    if shape <= 0.0 {
        return f64::NAN;
    }
    // Near zero the distribution function is x^shape / Γ(shape + 1), and elsewhere it is below that.
    let ln_gamma = ln_gamma(shape);
    let near_zero = (probability.ln() + ln_gamma + shape.ln()) / shape;
    if near_zero < -30.0 {
        return near_zero;
    }
    // Wilson and Hilferty (1931): the cube root is nearly normal.
    let cube_root = 1.0 - 1.0 / (9.0 * shape) + normal_score(probability) / (3.0 * shape.sqrt());
    let nearly_normal = shape.ln() + 3.0 * cube_root.ln();
    if shape > 1e5 {
        return nearly_normal;
    }
    // Newton's method converges from either side, since the logarithm of either tail is concave in ln x.
    let mut log = near_zero.max(nearly_normal);
    for _ in 0..50 {
        let x = log.exp();
        let density = (shape * log - x - ln_gamma).exp();
        // Near one, only the upper tail has the digits.
        let step = if probability > 0.999 {
            let above = checked_gamma_ur(shape, x).unwrap_or(f64::NAN);
            ((above / (1.0 - probability)).ln() * above / density).clamp(-1.0, 1.0)
        } else {
            let below = checked_gamma_lr(shape, x).unwrap_or(f64::NAN);
            (probability / below).ln() * below / density
        };
        log += step;
        if step.abs() < 1e-8 {
            break;
        }
    }
    log
}

/// The share of a gamma distribution's mean that comes from below a quantile.
pub(super) fn share_of_mean(shape: f64, probability: f64) -> f64 {
    match log_quantile(shape, probability) {
        log if log > -30.0 => statrs::function::gamma::gamma_lr(shape + 1.0, log.exp()),
        log => ((shape + 1.0) * log - ln_gamma(shape + 2.0)).exp(),
    }
}

#[cfg(test)]
mod tests {
    use statrs::function::gamma::{gamma_lr, gamma_ur};

    use super::*;

    #[test]
    fn quantiles_invert_the_distribution_function() {
        for step in -13..=50 {
            let shape = 10f64.powf(f64::from(step) / 10.0) * 1.1;
            for probability in [0.25, 0.375, 0.625, 0.875, 0.99] {
                let below = gamma_lr(shape, log_quantile(shape, probability).exp());
                assert!((below - probability).abs() < 1e-7, "{shape} {probability}: {below}");
            }
        }
    }

    #[test]
    fn the_farthest_quantiles_have_their_tails() {
        for shape in [0.01, 0.3, 2.0, 17.0, 900.0] {
            for tail in [11, 20, 40, 52, 53].map(|bits| 0.5f64.powi(bits)) {
                let above = gamma_ur(shape, log_quantile(shape, 1.0 - tail).exp());
                assert!((above / tail - 1.0).abs() < 1e-6, "{shape} {tail}: {above}");
                assert!(log_quantile(shape, tail) < log_quantile(shape, 2.0 * tail), "{shape} {tail}");
            }
        }
    }

    #[test]
    fn tiny_shapes_keep_their_relative_accuracy() {
        // For a shape of 0.01, Γ(1.01) = 0.99432585119150603714.
        assert!((log_quantile(0.01, 0.125) - 100.0 * (0.125f64 * 0.994_325_851_191_506).ln()).abs() < 1e-9);
    }
}

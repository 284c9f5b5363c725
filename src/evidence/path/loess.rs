//! Robust local regression: Cleveland (1979), Journal of the American Statistical Association 74:829.

use crate::evidence::bridge::median;

/// How often outliers are weighted down and the fit repeated, as in BEAST.
const REFITS: usize = 2;

/// Smooths evenly spaced values by local lines, each of which spans all the values.
pub fn loess(values: &[f64]) -> Vec<f64> {
    let mut trust = vec![1.0; values.len()];
    let fit = |trust: &[f64]| (0..values.len()).map(|at| local_line(values, trust, at)).collect::<Vec<_>>();
    let mut smooth = fit(&trust);
    for _ in 0..REFITS {
        let residuals: Vec<f64> = values.iter().zip(&smooth).map(|(value, fitted)| (value - fitted).abs()).collect();
        let median = median(&residuals);
        if median < 1e-12 {
            break;
        }
        trust = residuals.iter().map(|residual| (1.0 - (residual / (6.0 * median)).powi(2)).max(0.0).powi(2)).collect();
        smooth = fit(&trust);
    }
    smooth
}

/// The height at one place of the line fitted with tricube weights around it.
fn local_line(values: &[f64], trust: &[f64], at: usize) -> f64 {
    let reach = at.max(values.len() - 1 - at).max(1) as f64;
    let mut sums = [0.0; 5];
    for (place, (&y, trust)) in values.iter().zip(trust).enumerate() {
        let x = place as f64 - at as f64;
        let weight = trust * (1.0 - (x.abs() / reach).powi(3)).powi(3);
        sums.iter_mut().zip([1.0, x, x * x, y, x * y]).for_each(|(sum, term)| *sum += weight * term);
    }
    if sums[0] == 0.0 {
        return values[at];
    }
    let [_, x, xx, y, xy] = sums.map(|sum| sum / sums[0]);
    let variance = xx - x * x;
    if variance > 1e-12 { y - x * (xy - x * y) / variance } else { y }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_line_and_passes_over_an_outlier() {
        let line = |count: i32| (0..count).map(|place| 2.0 - 0.3 * f64::from(place)).collect::<Vec<_>>();
        let gap = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |most, (a, b)| f64::max(most, (a - b).abs()));
        for count in [1, 2, 3, 20] {
            assert!(gap(&loess(&line(count)), &line(count)) < 1e-12);
        }
        let mut values = line(20);
        values[7] += 10.0;
        assert!(gap(&loess(&values), &line(20)) < 1e-9);
    }
}

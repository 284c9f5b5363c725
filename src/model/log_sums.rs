//! Sums of numbers that are known by their logarithms, and may be zero.

/// ln(exp(first) + exp(second)).
pub(crate) fn log_add(first: f64, second: f64) -> f64 {
    let (low, high) = (first.min(second), first.max(second));
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// ln Σ exp(log).
pub(crate) fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logs.clone().fold(f64::MIN, f64::max);
    top + logs.map(|log| (log - top).exp()).sum::<f64>().ln()
}

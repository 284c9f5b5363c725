//! Distributions over the categories of a relaxed clock.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::model::{normal_below, normal_score};
use crate::sampler::Rng;

/// Rounds a normal distribution over the categories' scores.
pub(crate) struct RoundedNormal {
    count: f64,
    mean: f64,
    deviation: f64,
}

impl RoundedNormal {
    /// The posterior among `count` categories of a lognormal, if data give the log rate with the precision `changes`.
    #[inline]
    pub fn for_rate(count: usize, (mu, sigma): (f64, f64), log_rate: f64, changes: f64) -> Self {
        let precision = sigma * sigma * changes;
        let mean = precision / (1.0 + precision) * (log_rate - mu) / sigma;
        let mean = if mean.is_finite() { mean.clamp(-4.0, 4.0) } else { 0.0 };
        Self { count: count as f64, mean, deviation: (1.0 + precision).sqrt().recip() }
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        category_at(self.mean + self.deviation * rng.sample::<f64, _>(StandardNormal), self.count)
    }

    pub fn log_probability(&self, category: f64) -> f64 {
        let [low, high] =
            [category, category + 1.0].map(|edge| (normal_score(edge / self.count) - self.mean) / self.deviation);
        // The upper tail is read from the lower, where no digits cancel.
        if low > 0.0 { normal_below(-low) - normal_below(-high) } else { normal_below(high) - normal_below(low) }.ln()
    }
}

#[inline]
pub(super) fn category_at(score: f64, count: f64) -> f64 {
    f64::from((normal_below(score) * count) as u32).min(count - 1.0)
}

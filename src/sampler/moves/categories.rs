//! Distributions over the categories of a relaxed clock. Without a number of categories, they are over its quantiles.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::model::{normal_below, normal_score};
use crate::sampler::Rng;

/// Rounds a normal distribution over the categories' scores.
pub(crate) struct RoundedNormal {
    count: Option<usize>,
    mean: f64,
    deviation: f64,
}

impl RoundedNormal {
    /// The posterior among `count` categories of a lognormal, if data give the log rate with the precision `changes`.
    #[inline]
    pub fn for_rate(count: Option<usize>, (mu, sigma): (f64, f64), log_rate: f64, changes: f64) -> Self {
        let precision = sigma * sigma * changes;
        let mean = precision / (1.0 + precision) * (log_rate - mu) / sigma;
        let mean = if mean.is_finite() { mean.clamp(-4.0, 4.0) } else { 0.0 };
        Self { count, mean, deviation: (1.0 + precision).sqrt().recip() }
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        category_at(self.mean + self.deviation * rng.sample::<f64, _>(StandardNormal), self.count)
    }

    pub fn log_probability(&self, category: f64) -> f64 {
        let Some(count) = self.count else {
            let score = normal_score(category);
            return 0.5 * (score * score - ((score - self.mean) / self.deviation).powi(2)) - self.deviation.ln();
        };
        let [low, high] =
            [category, category + 1.0].map(|edge| (normal_score(edge / count as f64) - self.mean) / self.deviation);
        // The upper tail is read from the lower, where no digits cancel.
        if low > 0.0 { normal_below(-low) - normal_below(-high) } else { normal_below(high) - normal_below(low) }.ln()
    }
}

#[inline]
pub(super) fn category_at(score: f64, count: Option<usize>) -> f64 {
    match count {
        Some(count) => f64::from((normal_below(score) * count as f64) as u32).min(count as f64 - 1.0),
        // No move could leave a quantile that has rounded to an end, and no bound admits this.
        None => Some(normal_below(score)).filter(|&quantile| quantile > 0.0 && quantile < 1.0).unwrap_or(-1.0),
    }
}

/// The score of a quantile, or of a place from 0 to 1 within a category.
#[inline]
pub(super) fn score_of(category: f64, count: Option<usize>, place: impl FnOnce() -> f64) -> f64 {
    normal_score(count.map_or(category, |count| (category + place()) / count as f64))
}

//! A branch's category under a relaxed clock, as if the data gave the branch's log length with a normal error.

use crate::model::normal_score;
use crate::sampler::RoundedNormal;

/// A branch under a relaxed clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub category: f64,
    pub count: usize,
    pub mu_sigma: (f64, f64),
    pub duration: f64,
}

/// What the data say of a branch. The default says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Length {
    log_length: f64,
    /// The precision of that, which is about the number of changes on the branch.
    changes: f64,
}

impl Length {
    /// By maximum likelihood, over a grid of precisions.
    pub fn fit(seen: &[Branch]) -> Self {
        let summarise = |branch: &Branch| {
            let (mu, sigma) = branch.mu_sigma;
            (normal_score((branch.category + 0.5) / branch.count as f64), sigma, mu + branch.duration.ln())
        };
        let seen: Vec<_> = seen.iter().map(summarise).collect();
        let mut best = (seen.iter().map(|seen| -0.5 * seen.0 * seen.0).sum::<f64>() + 3.0, Self::default());
        for changes in (-4..32).map(|step| 1.4f64.powi(step)) {
            // The score's mean is slope * (log length - expected), and its precision is 1 + sigma^2 * changes.
            let (mut weight, mut sum, mut squares, mut log_precisions) = (0.0, 0.0, 0.0, 0.0);
            for &(score, sigma, expected) in &seen {
                let precision = 1.0 + sigma * sigma * changes;
                let slope = sigma * changes / precision;
                let target = score + slope * expected;
                weight += precision * slope * slope;
                sum += precision * slope * target;
                squares += precision * target * target;
                log_precisions += precision.ln();
            }
            let log_likelihood = 0.5 * (log_precisions - squares + sum * sum / weight);
            if log_likelihood > best.0 && weight > 0.0 {
                best = (log_likelihood, Self { log_length: sum / weight, changes });
            }
        }
        best.1
    }

    #[inline]
    pub fn log_probability(&self, branch: &Branch) -> f64 {
        if self.changes == 0.0 {
            return -(branch.count as f64).ln();
        }
        self.categories(branch).log_probability(branch.category)
    }

    /// The distribution of a branch's category, whatever it is now.
    #[inline]
    pub fn categories(&self, branch: &Branch) -> RoundedNormal {
        RoundedNormal::for_rate(
            Some(branch.count),
            branch.mu_sigma,
            self.log_length - branch.duration.ln(),
            self.changes,
        )
    }
}

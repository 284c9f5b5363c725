//! The samples of one number, in order of size.

use super::statistics::shortest_interval;

/// One sample or more.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Their mean.
    pub mean: f64,
    /// The shortest interval that holds 95% of them.
    pub hpd: [f64; 2],
    sorted: Vec<f64>,
}

impl Sample {
    /// From values in any order.
    pub fn new(mut sorted: Vec<f64>) -> Self {
        sorted.sort_unstable_by(f64::total_cmp);
        // A constant is its own mean, which a rounded sum would miss.
        let is_constant = sorted[0] == sorted[sorted.len() - 1];
        let mean = if is_constant { sorted[0] } else { sorted.iter().sum::<f64>() / sorted.len() as f64 };
        Self { mean, hpd: shortest_interval(&sorted, 0.95), sorted }
    }

    /// The least and the greatest.
    pub fn range(&self) -> [f64; 2] {
        [self.sorted[0], self.sorted[self.sorted.len() - 1]]
    }

    /// The middle one, or the midpoint of the middle two.
    pub fn median(&self) -> f64 {
        self.sorted[(self.sorted.len() - 1) / 2].midpoint(self.sorted[self.sorted.len() / 2])
    }

    /// The one that this share of them lies below.
    pub fn quantile(&self, share: f64) -> f64 {
        self.sorted[((share * self.sorted.len() as f64) as usize).min(self.sorted.len() - 1)]
    }

    /// The share of them below zero.
    pub fn negative_share(&self) -> f64 {
        self.sorted.partition_point(|&value| value < 0.0) as f64 / self.sorted.len() as f64
    }

    /// The share of them outside a range.
    pub fn outside(&self, [lower, upper]: [f64; 2]) -> f64 {
        let inside =
            self.sorted.partition_point(|&value| value <= upper) - self.sorted.partition_point(|&value| value < lower);
        1.0 - inside as f64 / self.sorted.len() as f64
    }
}

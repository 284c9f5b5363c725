//! Learns which regrafts are worth pruning for. A regraft and its reverse share a name, and so a chance of being tried.

use std::collections::HashMap;

/// A regraft that has at least this mean chance of acceptance is always tried.
const GOOD_CHANCE: f64 = 0.03;

/// Every regraft is tried at least this share of the times that it is chosen.
const LEAST_SHARE: f64 = 0.03;

/// No more regrafts than this are remembered.
const MOST_NAMES: usize = 1 << 16;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Promise {
    /// The number of proposals, and the sum of their chances of acceptance.
    seen: HashMap<u64, (f64, f64)>,
    shares: HashMap<u64, f64>,
}

impl Promise {
    /// The chance that a chosen regraft is tried. It changes only at lessons.
    pub fn share(&self, name: u64) -> f64 {
        self.shares.get(&name).copied().unwrap_or(1.0)
    }

    pub fn record(&mut self, name: u64, chance: f64) {
        if self.seen.len() < MOST_NAMES || self.seen.contains_key(&name) {
            let (count, sum) = self.seen.entry(name).or_default();
            (*count, *sum) = (*count + 1.0, *sum + chance);
        }
    }

    pub fn learn(&mut self) {
        self.seen.retain(|_, &mut (count, _)| count > 1.0);
        // The root spares the rare steps between modes, and a regraft that has hardly been tried gets the benefit of doubt.
        let share = |count: f64, sum: f64| {
            ((sum / GOOD_CHANCE).sqrt().max(1.0 / count.sqrt()) / count.sqrt()).clamp(LEAST_SHARE, 1.0)
        };
        self.shares = self.seen.iter().map(|(&name, &(count, sum))| (name, share(count, sum))).collect();
    }
}

//! Path sampling and stepping stones, from each step's samples of log source minus log destination.

use crate::{
    evidence::{
        bridge::{self, Bridge, median},
        estimate::{Estimate, effective_size, log_mean_exp},
    },
    summary::ess::Mixing,
};

/// The samples at one power, in the order of their chain.
#[derive(Clone, Debug)]
pub struct Rung {
    /// The power of the source.
    pub power: f64,
    /// The log source minus the log destination.
    pub deltas: Vec<f64>,
}

/// The samples of a path, by rising power.
#[derive(Clone, Debug)]
pub struct Ladder(pub Vec<Rung>);

impl Ladder {
    /// Groups finite pairs of a power and a delta.
    pub fn new(mut samples: Vec<(f64, f64)>) -> Self {
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rung = |group: &[(f64, f64)]| Rung { power: group[0].0, deltas: group.iter().map(|pair| pair.1).collect() };
        Self(samples.chunk_by(|a, b| a.0 == b.0).map(rung).collect())
    }

    /// For each rung but the last, the logarithms of the weights that carry its samples to the next.
    fn log_weights(&self) -> impl Iterator<Item = Vec<f64>> {
        self.0
            .windows(2)
            .map(|pair| pair[0].deltas.iter().map(|delta| (pair[1].power - pair[0].power) * delta).collect())
    }

    /// Each step's log ratio of constants, which add up to the stepping-stone estimate: Xie and others (2011).
    pub fn stones(&self) -> Vec<Estimate> {
        self.log_weights().map(|weights| log_mean_exp(&weights)).collect()
    }

    /// The same ratios from the samples on both sides of each step.
    fn bridges(&self) -> impl Iterator<Item = Bridge> {
        self.0.windows(2).map(|pair| Bridge::new([&pair[0].deltas, &pair[1].deltas], pair[1].power - pair[0].power))
    }

    /// The stones' sum. Weights cannot show a region that their rung has missed, but the gap to the bridges does.
    pub fn stepping_stones(&self) -> Estimate {
        let (stones, bridges): (Estimate, _) = (self.stones().into_iter().sum(), bridge::join(self.bridges()).0);
        let error = stones.error.max(bridges.error.hypot(stones.value - bridges.value));
        Estimate { error: error.hypot(self.lag().unwrap_or(0.0)), ..stones }
    }

    /// The weight of each rung's mean in the trapezoid rule.
    fn widths(&self) -> impl Iterator<Item = f64> {
        let power = |rank: usize| self.0[rank.min(self.0.len() - 1)].power;
        (0..self.0.len()).map(move |rank| 0.5 * (power(rank + 1) - power(rank.saturating_sub(1))))
    }

    /// How much more the steps' first halves give than their second, if that is beyond chance. Chains that lag behind
    /// their powers do that, and it adds up over the steps, where noise does not.
    pub fn lag(&self) -> Option<f64> {
        let drift = |(rung, width): (&Rung, f64)| {
            let (early, late) = rung.deltas.split_at(rung.deltas.len() / 2);
            let gap = if early.is_empty() { 0.0 } else { Estimate::mean(early).value - Estimate::mean(late).value };
            // Each step's own gap stands for its noise, which a short chain cannot tell otherwise.
            Estimate { value: width * gap, error: width * gap }
        };
        let total: Estimate = self.0.iter().zip(self.widths()).map(drift).sum();
        (total.value.abs() > 2.5 * total.error).then_some(total.value)
    }

    /// The rank of the step whose stone falls furthest below its bridge, and that gap, if it is beyond chance.
    pub fn worst_miss(&self) -> Option<(usize, f64)> {
        let gap = |(stone, bridge): (Estimate, Bridge)| bridge::join([bridge]).0 - stone;
        let gaps = self.stones().into_iter().zip(self.bridges()).map(gap).enumerate();
        let misses = gaps.filter(|(_, gap)| gap.value > 0.1 + 3.0 * gap.error);
        misses.map(|(rank, gap)| (rank, gap.value)).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The mean delta on each rung.
    pub fn means(&self) -> Vec<Estimate> {
        self.0.iter().map(|rung| Estimate::mean(&rung.deltas)).collect()
    }

    /// The area of each step under the mean delta, by the trapezoid rule: Lartillot and Philippe (2006).
    pub fn trapezoids(&self) -> Vec<f64> {
        let area = |(rungs, means): (&[Rung], &[Estimate])| {
            (means[1].value + means[0].value) / 2.0 * (rungs[1].power - rungs[0].power)
        };
        self.0.windows(2).zip(self.means().windows(2)).map(area).collect()
    }

    /// Their sum. Bridges have no error of discretisation, so the gap to them counts as this rule's.
    pub fn path_sampling(&self) -> Estimate {
        let noise =
            self.means().iter().zip(self.widths()).fold(0.0, |sum, (mean, width)| f64::hypot(sum, width * mean.error));
        let value: f64 = self.trapezoids().iter().sum();
        let gap = value - bridge::join(self.bridges()).0.value;
        let doubts = [gap, self.lag().unwrap_or(0.0), self.worst_miss().map_or(0.0, |miss| miss.1)];
        Estimate { value, error: doubts.into_iter().fold(noise, f64::hypot) }
    }

    /// The steps whose weights rest on a few samples, by Kish's effective size: each one's rank and that size.
    pub fn thin_overlaps(&self) -> Vec<(usize, f64)> {
        let thin = |(rank, logs): (usize, Vec<f64>)| {
            let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let (size, count) = (effective_size(logs.iter().map(|log| (log - largest).exp())), logs.len() as f64);
            (size < f64::max(0.1 * count, f64::min(10.0, 0.5 * count))).then_some((rank, size))
        };
        self.log_weights().enumerate().filter_map(thin).collect()
    }

    /// The median over the rungs of the number of independent samples that each is worth.
    pub fn typical_ess(&self) -> f64 {
        let ess = |rung: &Rung| Mixing::of(&rung.deltas).map_or(rung.deltas.len() as f64, |mixing| mixing.ess);
        median(&self.0.iter().map(ess).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::support::rng;

    /// A standard normal tilted by exp(3x), whose log mass is 4.5, with each chain's mean lagging at first.
    fn tilted(lag: f64) -> Ladder {
        let (mut rng, mut samples) = (rng(1), Vec::new());
        for (step, row) in (0..=40).flat_map(|step| (0..200).map(move |row| (f64::from(step), f64::from(row)))) {
            let x = 3.0 * step / 40.0 + lag * (-row / 60.0).exp() + rng.sample::<f64, _>(StandardNormal);
            samples.push((step / 40.0, 3.0 * x));
        }
        Ladder::new(samples)
    }

    #[test]
    fn the_error_covers_chains_that_lag() {
        for (lag, largest_error) in [(0.0, 0.06), (1.0, 2.0)] {
            let ladder = tilted(lag);
            assert_eq!(ladder.lag().is_some(), lag > 0.0);
            for Estimate { value, error } in [ladder.stepping_stones(), ladder.path_sampling()] {
                assert!((value - 4.5).abs() < 3.0 * error && error < largest_error, "{value} +/- {error}");
            }
        }
    }

    #[test]
    fn the_error_covers_a_region_that_only_the_upper_rung_has() {
        // A share exp(-10) of the lower density has a delta of 12, and the rest none.
        let upper = (0..1000).map(|row| (1.0, if row % 8 == 0 { 0.0 } else { 12.0 }));
        let ladder = Ladder::new((0..1000).map(|_| (0.0, 0.0)).chain(upper).collect());
        let (estimate, exact) = (ladder.stepping_stones(), f64::exp(2.0).ln_1p());
        assert!(estimate.value == 0.0 && (estimate.error - exact).abs() < 0.2, "{estimate}");
        assert_eq!(ladder.worst_miss().map(|miss| miss.0), Some(0));
    }
}

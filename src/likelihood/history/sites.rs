//! A history with the sites' categories summed out, under which the gamma shape mixes well.
//!
//! A site with m changes and the exposure E contributes Σ weight rate^m exp(-rate E) over the categories.

use fearless_simd::{Level, Simd, dispatch};

use super::walk::Walk;
use crate::data::tree::{Node, Tree};
use crate::likelihood::kernel::weighted_log_sum;
use crate::likelihood::math::exp_m1;
use crate::likelihood::process::{Category, Generator};

/// Sites without a change share an entry for each state. The lists are padded to whole vectors.
#[derive(Clone, Debug, Default)]
pub(super) struct Sites {
    counts: Vec<f64>,
    changes: Vec<f64>,
    /// The integral over the tree of the rate of leaving the site's state.
    exposures: Vec<f64>,
    below: Vec<f64>,
    largest: Vec<f64>,
    sums: Vec<f64>,
}

impl Sites {
    pub fn gather(&mut self, walks: &[Walk], tree: &Tree, top_down: &[Node], lengths: &[f64], generator: &Generator) {
        super::lengths_below(tree, top_down, lengths, &mut self.below);
        let (states, exit) = (generator.states(), |state: usize| -generator.rate(state, state));
        let unchanged = |state: usize| exit(state) * self.below[tree.root()];
        self.counts.clear();
        self.counts.resize(states, 0.0);
        self.changes.clone_from(&self.counts);
        self.exposures.clear();
        self.exposures.extend((0..states).map(unchanged));
        for walk in walks {
            for cells in walk.at_root.chunks_exact(generator.stride()) {
                self.counts.iter_mut().zip(cells).for_each(|(sum, &count)| *sum += count as f64);
            }
            let first = self.exposures.len();
            for &state in &walk.sites {
                self.counts[state as usize] -= 1.0;
                self.exposures.push(unchanged(state as usize));
            }
            self.changes.resize(self.exposures.len(), 0.0);
            for change in &walk.changes {
                let (site, node) = (first + change.site as usize, change.node as usize);
                let inherited = change.remaining * lengths[node] + self.below[node];
                self.changes[site] += 1.0;
                self.exposures[site] += (exit(change.to as usize) - exit(change.from as usize)) * inherited;
            }
        }
        self.counts.resize(self.exposures.len(), 1.0);
        let padded = self.exposures.len().next_multiple_of(8);
        for list in [&mut self.counts, &mut self.changes, &mut self.exposures, &mut self.largest, &mut self.sums] {
            list.resize(padded, 0.0);
        }
    }

    pub fn log_density(&mut self, categories: &[Category]) -> f64 {
        dispatch!(Level::new(), simd => self.sum(simd, categories))
    }

    #[inline(always)]
    fn sum<S: Simd>(&mut self, simd: S, categories: &[Category]) -> f64 {
        // A finite stand-in for ln 0 keeps rate^0 at one.
        let ln = |x: f64| x.ln().max(-1e200);
        let sites = self.changes.iter().zip(&self.exposures);
        self.largest.fill(f64::MIN);
        self.sums.fill(0.0);
        for &Category { rate, weight } in categories {
            let (log_rate, log_weight) = (ln(rate), ln(weight));
            for (largest, (changes, exposure)) in self.largest.iter_mut().zip(sites.clone()) {
                *largest = largest.max(log_weight + changes * log_rate - rate * exposure);
            }
        }
        for &Category { rate, weight } in categories {
            let (log_rate, log_weight) = (ln(rate), ln(weight));
            for ((sum, largest), (changes, exposure)) in self.sums.iter_mut().zip(&self.largest).zip(sites.clone()) {
                *sum += 1.0 + exp_m1(log_weight + changes * log_rate - rate * exposure - largest);
            }
        }
        let scale: f64 = self.largest.iter().zip(&self.counts).map(|(largest, count)| largest * count).sum();
        scale + weighted_log_sum(simd, &self.sums, &self.counts)
    }
}

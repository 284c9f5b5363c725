//! The discretised uncorrelated clock.

use super::law::{RateLaw, unit_gamma_quantile};
use crate::data::rollback::{Saved, Verdict};
use crate::model::gamma::normal_score;
use crate::model::state::{BranchValues, Slot, State, TreeId};

/// Each branch is in one of some equally likely categories, whose rates are the midway quantiles of a distribution.
///
/// Drummond, Ho, Phillips and Rambaut (2006), PLoS Biology 4:e88.
#[derive(Clone, Debug)]
pub struct RelaxedClock {
    /// The distribution of rates.
    pub distribution: RateLaw,
    /// Each branch's category, counted from zero.
    pub categories: BranchValues,
    pub(super) shared: [Slot; 2],
    /// The categories' quantiles under the standard normal, or under the gamma of scale one with the shape beside them.
    standard: Saved<(Vec<f64>, f64)>,
    pub(super) rates: Saved<Vec<f64>>,
}

fn midpoints(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |category| (category as f64 + 0.5) / count as f64)
}

impl RelaxedClock {
    /// Adds the categories of a tree's branches to the state. There are `oversampling` categories for each branch.
    pub fn new(state: &mut State, tree: TreeId, distribution: impl Into<RateLaw>, oversampling: usize) -> Self {
        let count = (state[tree].node_count() - 1) * oversampling;
        Self::with_categories(state, tree, distribution.into(), count)
    }

    /// The same, with any number of categories.
    pub fn with_categories(state: &mut State, tree: TreeId, distribution: RateLaw, count: usize) -> Self {
        Self {
            distribution,
            categories: state.add_branch_values(tree, 0.0, (count - 1) as f64),
            shared: distribution.slots(),
            standard: Saved::new((midpoints(count).map(normal_score).collect(), f64::NAN)),
            rates: Saved::new(vec![0.0; count]),
        }
    }

    /// The number of categories.
    pub fn category_count(&self) -> usize {
        self.rates.len()
    }

    pub(super) fn update(&mut self, state: &State) {
        let rates = self.rates.overwrite();
        match self.distribution {
            RateLaw::LogNormal(distribution) => {
                let (mu, sigma) = distribution.mu_sigma(state);
                rates.iter_mut().zip(&self.standard.0).for_each(|(rate, score)| *rate = (mu + sigma * score).exp());
            }
            RateLaw::Gamma(shape, size, form) => {
                let (shape, scale) = (state[shape], form.scale(state[shape], state[size]));
                if self.standard.1 != shape {
                    let (quantiles, known_shape) = self.standard.overwrite();
                    quantiles.clear();
                    quantiles.extend(midpoints(rates.len()).map(|middle| unit_gamma_quantile(shape, middle)));
                    *known_shape = shape;
                }
                rates.iter_mut().zip(&self.standard.0).for_each(|(rate, quantile)| *rate = quantile * scale);
            }
        }
    }

    pub(super) fn finish(&mut self, verdict: Verdict) {
        self.standard.finish(verdict);
        self.rates.finish(verdict);
    }
}

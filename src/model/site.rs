//! The variation of rate among sites.

use std::sync::Arc;

use super::gamma;
use super::state::{Slot, State};
use super::substitution::SubstitutionModel;
use crate::likelihood::Category;

/// A substitution model, with the speeds at which sites follow it.
#[derive(Clone, Debug)]
pub struct SiteModel {
    /// The substitution model.
    pub substitution: Arc<dyn SubstitutionModel>,
    /// The mean rate, as a slot times a constant; otherwise it is one.
    pub rate: Option<(Slot, f64)>,
    /// The shape of a gamma distribution of rates, and the number of its categories.
    pub gamma: Option<(Slot, usize)>,
    /// Whether each of those categories has its mean as its rate, as in PAML, rather than its median.
    pub by_means: bool,
    /// The proportion of sites that never change.
    pub invariant: Option<Slot>,
}

impl SiteModel {
    /// All sites at a rate of one.
    pub fn new(substitution: impl SubstitutionModel + 'static) -> Self {
        Self { substitution: Arc::new(substitution), rate: None, gamma: None, by_means: false, invariant: None }
    }

    /// The slots that decide the categories.
    pub fn category_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        [self.rate.map(|rate| rate.0), self.gamma.map(|gamma| gamma.0), self.invariant].into_iter().flatten()
    }

    /// The number of categories, the invariant one included.
    pub fn category_count(&self) -> usize {
        self.gamma.map_or(1, |gamma| gamma.1) + usize::from(self.invariant.is_some())
    }

    /// Writes the categories at a state, scaled so that the mean over all sites is the mean rate.
    pub fn categories(&self, state: &State, categories: &mut Vec<Category>) {
        let variable = 1.0 - self.invariant.map_or(0.0, |invariant| state[invariant]);
        let mean = self.rate.map_or(1.0, |(rate, factor)| state[rate] * factor) / variable;
        let whole = Category { rate: mean, weight: variable };
        categories.clear();
        match self.gamma {
            None => categories.push(whole),
            Some((shape, count)) if self.by_means => gamma_means(state[shape], count, whole, categories),
            Some((shape, count)) => gamma_categories(state[shape], count, whole, categories),
        }
        categories.extend(self.invariant.map(|invariant| Category { rate: 0.0, weight: state[invariant] }));
    }
}

/// Fills an empty list with equal parts of `whole`: gamma medians, scaled so that their mean is its rate.
pub(crate) fn gamma_categories(shape: f64, count: usize, whole: Category, categories: &mut Vec<Category>) {
    let log_median = |index| gamma::log_quantile(shape, (index as f64 + 0.5) / count as f64);
    let weight = whole.weight / count as f64;
    categories.extend((0..count).map(|index| Category { rate: log_median(index), weight }));
    let fastest = categories[count - 1].rate;
    categories.iter_mut().for_each(|category| category.rate = (category.rate - fastest).exp());
    let scale = whole.rate * count as f64 / categories.iter().map(|category| category.rate).sum::<f64>();
    categories.iter_mut().for_each(|category| category.rate *= scale);
}

/// The same with each part's mean: Yang (1994), Journal of Molecular Evolution 39:306.
fn gamma_means(shape: f64, count: usize, whole: Category, categories: &mut Vec<Category>) {
    let mut below = 0.0;
    categories.extend((1..=count).map(|end| {
        let up_to = if end < count { gamma::share_of_mean(shape, end as f64 / count as f64) } else { 1.0 };
        let share = up_to - std::mem::replace(&mut below, up_to);
        Category { rate: whole.rate * count as f64 * share, weight: whole.weight / count as f64 }
    }));
}

//! A conditional clade distribution: Larget (2013), Systematic Biology 62:501. Unseen splits keep a share.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use statrs::function::factorial::ln_binomial;

use super::context::{Context, Name};

/// A split that was seen less often than this tells only how much to leave for the unseen.
const FEWEST: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Splits {
    /// By clade and child.
    seen: HashMap<(Name, Name), f64>,
    /// For each clade with seen splits, the share that follows Yule's distribution over its units.
    unseen: HashMap<Name, f64>,
}

impl Splits {
    /// From the contexts of internal nodes.
    pub fn fit<'a>(contexts: impl Iterator<Item = &'a Context>) -> Self {
        let mut splits = Self::default();
        let mut totals = HashMap::<Name, f64>::new();
        for context in contexts.filter(|context| context.size() > 2) {
            *splits.seen.entry((context.clade, context.split)).or_default() += 1.0;
            *totals.entry(context.clade).or_insert(1.0) += 1.0;
        }
        splits.seen.retain(|_, count| *count >= FEWEST);
        // Whole numbers add up exactly in any order.
        for (&(clade, _), count) in &mut splits.seen {
            *splits.unseen.entry(clade).or_insert(totals[&clade]) -= *count - 1.0;
            *count = (*count - 1.0) / totals[&clade];
        }
        splits.unseen.iter_mut().for_each(|(clade, count)| *count /= totals[clade]);
        splits
    }

    /// The log probability of an internal node's split, given its clade.
    pub fn log_probability(&self, context: &Context) -> f64 {
        let size = context.size();
        let yule = LN_2 - f64::from(size - 1).ln() - ln_binomial(size.into(), context.units[0].into());
        let unseen = yule + self.unseen.get(&context.clade).map_or(0.0, |share| share.ln());
        self.seen.get(&(context.clade, context.split)).map_or(unseen, |seen| (seen + unseen.exp()).ln())
    }
}

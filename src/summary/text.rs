//! Samples that are words, such as a root's state, and how often each one occurs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clades::RAREST_KEPT;
use super::column::Frequency;
use crate::data::trace::MISSING;

/// Longer text, such as a whole sequence or history, hardly repeats, and is not counted.
pub const LONGEST_TEXT: usize = 64;

/// A column of text. It is empty if the column holds numbers, or any text longer than [`LONGEST_TEXT`].
#[derive(Clone, Debug, Default)]
pub struct Texts {
    samples: Vec<Arc<str>>,
    distinct: HashSet<Arc<str>>,
    is_abandoned: bool,
}

/// One value of a column of text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    /// The text, without its quotes.
    pub value: String,
    /// How often the column holds it.
    pub frequency: Frequency,
}

impl Texts {
    /// Adds a row's cell. Any rows that were left out before it are `NA`.
    pub(super) fn push(&mut self, row: usize, cell: &str) {
        if self.is_abandoned || cell.len() > LONGEST_TEXT {
            *self = Self { is_abandoned: true, ..Self::default() };
            return;
        }
        let text = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
        let shared = self.distinct.get(text).cloned().unwrap_or_else(|| text.into());
        self.distinct.insert(shared.clone());
        self.samples.resize_with(row, || MISSING.into());
        self.samples.push(shared);
    }

    /// The samples after the first `discarded`.
    pub(super) fn after(&self, discarded: usize) -> &[Arc<str>] {
        self.samples.get(discarded..).unwrap_or_default()
    }
}

/// The values that make up at least the share [`RAREST_KEPT`] of some samples, the commonest first.
pub(super) fn common_values(samples: &[Arc<str>]) -> Vec<&str> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    samples.iter().for_each(|sample| *counts.entry(sample).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.retain(|&(_, count)| count as f64 >= RAREST_KEPT * samples.len() as f64);
    counts.sort_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
    counts.into_iter().map(|(value, _)| value).collect()
}

/// A 1 for each sample that is `value`, and a 0 for the others.
pub(super) fn indicators(samples: &[Arc<str>], value: &str) -> Vec<f64> {
    samples.iter().map(|sample| f64::from(**sample == *value)).collect()
}

/// The frequency of each of the [`common_values`].
pub(super) fn categories(samples: &[Arc<str>]) -> Vec<Category> {
    let category =
        |value: &str| Category { value: value.into(), frequency: Frequency::of(&indicators(samples, value)) };
    common_values(samples).into_iter().map(category).collect()
}

/// The name under which one value of a column or an annotation is shown.
pub(super) fn label(name: &str, value: &str) -> String {
    format!("{name}={value}")
}

//! The values that one key takes at one node, and the annotations that summarise them.

use std::collections::BTreeMap;

use super::Annotation;
use crate::data::nexus::annotations::Value;
use crate::summary::Sample;

pub type Annotations = Vec<(String, Annotation)>;

/// The values of one key. Numbers are kept, since medians and intervals are exact, and states are counted.
#[derive(Default)]
pub struct Attribute {
    numbers: Vec<f64>,
    has_reals: bool,
    /// How often it was false, and true.
    booleans: [usize; 2],
    states: BTreeMap<String, usize>,
    /// The values at each position of an array.
    columns: Vec<Vec<f64>>,
    has_other_lists: bool,
}

impl Attribute {
    /// Adds one of about `expected` values.
    pub fn add(&mut self, value: Value, expected: usize) {
        match value {
            Value::Integer(integer) => self.push(integer.into(), expected),
            Value::Real(number) => {
                self.has_reals = true;
                self.push(number, expected);
            }
            Value::Boolean(truth) => self.booleans[usize::from(truth)] += 1,
            Value::Text(state) => match self.states.get_mut(state) {
                Some(count) => *count += 1,
                None => _ = self.states.insert(state.to_owned(), 1),
            },
            Value::Numbers(numbers) if self.columns.is_empty() || self.columns.len() == numbers.len() => {
                self.columns.resize_with(numbers.len(), || Vec::with_capacity(expected));
                self.columns.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
            }
            Value::Numbers(_) | Value::List => self.has_other_lists = true,
        }
    }

    fn push(&mut self, number: f64, expected: usize) {
        if self.numbers.is_empty() {
            self.numbers.reserve_exact(expected);
        }
        self.numbers.push(number);
    }

    /// Whether the values are single, or are all arrays of numbers of one length.
    pub fn has_summary(&self) -> bool {
        let has_singles = !self.numbers.is_empty() || !self.states.is_empty() || self.booleans != [0, 0];
        !self.has_other_lists && (self.columns.is_empty() || !has_singles)
    }

    pub fn is_pair(&self) -> bool {
        self.columns.len() == 2
    }

    pub fn annotate(mut self, key: &str, integers_are_discrete: bool, out: &mut Annotations) {
        let [falses, trues] = self.booleans;
        if !self.has_summary() {
            return;
        }
        if !self.columns.is_empty() {
            for (column, position) in self.columns.into_iter().zip(1..) {
                let (key, sample) = (format!("{key}{position}"), Sample::new(column));
                if sample.annotate(&key, 0.0, out) {
                    out.push((format!("{key}_positiveProb"), Annotation::Number(1.0 - sample.negative_share())));
                }
            }
        } else if self.numbers.is_empty() && self.states.is_empty() {
            out.push((key.to_owned(), Annotation::Number(trues as f64 / (trues + falses) as f64)));
        } else if self.states.is_empty() && trues + falses == 0 && (self.has_reals || !integers_are_discrete) {
            Sample::new(self.numbers).annotate_with_signs(key, out);
        } else {
            let numbers = self.numbers.iter().map(|number| (number.to_string(), 1));
            for (state, count) in numbers.chain([("false".into(), falses), ("true".into(), trues)]) {
                *self.states.entry(state).or_default() += count;
            }
            annotate_states(key, self.states, out);
        }
    }
}

fn annotate_states(key: &str, states: BTreeMap<String, usize>, out: &mut Annotations) {
    let mut states: Vec<_> = states.into_iter().filter(|&(_, count)| count > 0).collect();
    states.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let (names, counts): (Vec<String>, Vec<usize>) = states.into_iter().unzip();
    let total = counts.iter().sum::<usize>() as f64;
    // Tied states are joined by plus signs, and their probabilities added.
    let tied = counts.partition_point(|&count| count == counts[0]);
    let shares = counts.iter().map(|&count| count as f64 / total).collect();
    out.extend([
        (key.to_owned(), Annotation::Text(names[..tied].join("+"))),
        (format!("{key}.prob"), Annotation::Number((tied * counts[0]) as f64 / total)),
        (format!("{key}.set"), Annotation::Texts(names)),
        (format!("{key}.set.prob"), Annotation::Numbers(shares)),
    ]);
}

impl Sample {
    /// Adds the mean and, if the values span more than `rounding`, the median and intervals. Says whether they do.
    pub(super) fn annotate(&self, key: &str, rounding: f64, out: &mut Annotations) -> bool {
        out.push((key.to_owned(), Annotation::Number(self.mean)));
        let [low, high] = self.range();
        let varies = high - low > rounding;
        if varies {
            out.extend([
                (format!("{key}_median"), Annotation::Number(self.median())),
                (format!("{key}_95%_HPD"), Annotation::Numbers(self.hpd.into())),
                (format!("{key}_range"), Annotation::Numbers(vec![low, high])),
            ]);
        }
        varies
    }

    pub(super) fn annotate_with_signs(&self, key: &str, out: &mut Annotations) {
        if self.annotate(key, 0.0, out) {
            let negative = self.negative_share();
            out.push((format!("{key}_signDistribution"), Annotation::Numbers(vec![negative, 1.0 - negative])));
        }
    }
}

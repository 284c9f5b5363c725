//! Functions of the state, which logs show and priors act on.

use super::clade::CladeId;
use super::clock::ClockId;
use super::graph::{Inputs, Source};
use super::state::{Entry, Parameter, Slot, TreeId};
use super::tree_priors::Intervals;
use crate::data::tree::{Node, Tree};

/// How the rates of branches are summarised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RateSummary {
    /// The mean, weighted by duration.
    Mean,
    /// The unweighted sample variance.
    Variance,
    /// The unweighted standard deviation over the unweighted mean.
    CoefficientOfVariation,
}

/// A list of numbers that follow from the state. Most have one.
#[derive(Clone, Debug, PartialEq)]
pub enum Statistic {
    /// A parameter's entries.
    Parameter(Parameter),
    /// The height of a clade's most recent common ancestor.
    Tmrca(CladeId),
    /// The height of that ancestor's parent, or of the root if it has none.
    Stem(CladeId),
    /// One if a clade is monophyletic, else zero.
    Monophyly(CladeId),
    /// The sum of a tree's durations.
    TreeLength(TreeId),
    /// A summary of the rates on some branches.
    Rates {
        /// The tree.
        tree: TreeId,
        /// The clock.
        clock: ClockId,
        /// The summary.
        summary: RateSummary,
        /// Whether the branches above internal nodes count.
        internal: bool,
        /// Whether the branches above tips count.
        external: bool,
    },
    /// The correlation of the rates of parent and child branches, times (m - 1) / m for m pairs, as in BEAST.
    RateCovariance(TreeId, ClockId),
    /// Each branch's rate over a slot.
    RelativeRates(TreeId, ClockId, Slot),
    /// For each coalescence, the time since the one before, weighted by the number of pairs of lineages.
    CoalescentIntervals(TreeId),
    /// Another statistic times a factor, plus an offset: a date from a height, for one.
    Linear {
        /// The other statistic.
        of: Box<Statistic>,
        /// The factor.
        factor: f64,
        /// The offset.
        offset: f64,
    },
    /// The sum of all numbers of these statistics.
    Sum(Vec<Statistic>),
    /// The product of all numbers of these statistics.
    Product(Vec<Statistic>),
    /// Number by number, the product of statistics that are equally long if true, else their sum.
    Entrywise(Vec<Statistic>, bool),
}

impl Statistic {
    /// Shows each number to `visit`, in order.
    pub fn for_each(&self, inputs: &Inputs, visit: &mut dyn FnMut(f64)) {
        let state = &inputs.state;
        match *self {
            Self::Parameter(ref entries) => entries.iter().for_each(|&entry| visit(state.get(entry))),
            Self::Tmrca(clade) => visit(state[inputs[clade].tree].height(inputs[clade].ancestor())),
            Self::Stem(clade) => visit(state[inputs[clade].tree].height(inputs[clade].node(state, true))),
            Self::Monophyly(clade) => visit(f64::from(inputs[clade].is_monophyletic())),
            Self::TreeLength(tree) => visit(state[tree].length()),
            Self::Rates { tree, clock, summary, internal, external } => {
                let tree = &state[tree];
                let branches = tree.branches().filter(|&node| if tree.is_tip(node) { external } else { internal });
                visit(summarise(tree, branches, |node| inputs[clock].rate(state, node), summary));
            }
            Self::RateCovariance(tree, clock) => {
                visit(covariance(&state[tree], |node| inputs[clock].rate(state, node)))
            }
            Self::RelativeRates(tree, clock, unit) => {
                state[tree].branches().for_each(|node| visit(inputs[clock].rate(state, node) / state[unit]))
            }
            Self::CoalescentIntervals(tree) => Intervals::default().for_each(&state[tree], visit),
            Self::Linear { ref of, factor, offset } => of.for_each(inputs, &mut |x| visit(x * factor + offset)),
            Self::Sum(ref parts) => visit(fold(parts, inputs, 0.0, |sum, x| sum + x)),
            Self::Product(ref parts) => visit(fold(parts, inputs, 1.0, |product, x| product * x)),
            Self::Entrywise(ref parts, multiplies) => {
                let mut totals = vec![f64::from(multiplies); self.dimension(inputs)];
                for part in parts {
                    let mut totals = totals.iter_mut();
                    let add = |total: &mut f64, x| *total = if multiplies { *total * x } else { *total + x };
                    part.for_each(inputs, &mut |x| totals.next().into_iter().for_each(|total| add(total, x)));
                }
                totals.into_iter().for_each(visit);
            }
        }
    }

    /// How many numbers it has.
    pub fn dimension(&self, inputs: &Inputs) -> usize {
        match self {
            Self::Parameter(entries) => entries.len(),
            Self::CoalescentIntervals(tree) => inputs.state[*tree].tip_count() - 1,
            Self::RelativeRates(tree, ..) => inputs.state[*tree].node_count() - 1,
            Self::Linear { of, .. } => of.dimension(inputs),
            Self::Entrywise(parts, _) => parts[0].dimension(inputs),
            _ => 1,
        }
    }

    /// Whether it is the sum of exactly these entries.
    pub fn is_sum_of(&self, entries: &[Entry]) -> bool {
        matches!(self, Self::Sum(parts) if matches!(&parts[..], [Self::Parameter(own)] if own == entries))
    }

    /// What it reads.
    pub fn sources(&self) -> Vec<Source> {
        match *self {
            Self::Parameter(ref entries) => {
                let source = |entry: &Entry| match *entry {
                    Entry::Value(slot) => Source::Slot(slot),
                    Entry::Root(tree) | Entry::Inner(tree, _) => Source::Tree(tree),
                    Entry::Branch(values, _) => Source::Branches(values),
                };
                let mut sources: Vec<_> = entries.iter().map(source).collect();
                sources.dedup();
                sources
            }
            Self::Tmrca(clade) | Self::Stem(clade) | Self::Monophyly(clade) => vec![Source::Clade(clade)],
            Self::TreeLength(tree) | Self::CoalescentIntervals(tree) => vec![Source::Tree(tree)],
            Self::Rates { tree, clock, .. } | Self::RateCovariance(tree, clock) => {
                vec![Source::Tree(tree), Source::Clock(clock)]
            }
            Self::RelativeRates(tree, clock, unit) => {
                vec![Source::Tree(tree), Source::Clock(clock), Source::Slot(unit)]
            }
            Self::Linear { ref of, .. } => of.sources(),
            Self::Sum(ref parts) | Self::Product(ref parts) | Self::Entrywise(ref parts, _) => {
                parts.iter().flat_map(Self::sources).collect()
            }
        }
    }
}

/// Folds all numbers of some statistics.
pub(super) fn fold(parts: &[Statistic], inputs: &Inputs, mut total: f64, mut add: impl FnMut(f64, f64) -> f64) -> f64 {
    parts.iter().for_each(|part| part.for_each(inputs, &mut |x| total = add(total, x)));
    total
}

/// The count, the mean and the sum of squared deviations.
fn moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64, f64) {
    // Measuring from the first value makes the spread of equal values exactly zero.
    let first = values.clone().next().unwrap_or(0.0);
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + (x - first)));
    let mean = first + sum / count;
    (count, mean, values.map(|x| (x - mean).powi(2)).sum())
}

fn summarise(
    tree: &Tree,
    branches: impl Iterator<Item = Node> + Clone,
    rate: impl Fn(Node) -> f64 + Copy,
    summary: RateSummary,
) -> f64 {
    if summary == RateSummary::Mean {
        let time: f64 = branches.clone().map(|node| tree.duration(node)).sum();
        return branches.map(|node| rate(node) * tree.duration(node)).sum::<f64>() / time;
    }
    let (count, mean, squares) = moments(branches.map(rate));
    let variance = squares / (count - 1.0);
    if summary == RateSummary::Variance { variance } else { variance.sqrt() / mean }
}

fn covariance(tree: &Tree, rate: impl Fn(Node) -> f64 + Copy) -> f64 {
    let pair = |node| tree.parent(node).filter(|&parent| parent != tree.root()).map(|up| (rate(node), rate(up)));
    let pairs = tree.branches().filter_map(pair);
    let (count, child_mean, child_squares) = moments(pairs.clone().map(|pair| pair.0));
    let (_, parent_mean, parent_squares) = moments(pairs.clone().map(|pair| pair.1));
    let products: f64 = pairs.map(|(child, parent)| (child - child_mean) * (parent - parent_mean)).sum();
    products / (child_squares * parent_squares).sqrt() * (count - 1.0) / count
}

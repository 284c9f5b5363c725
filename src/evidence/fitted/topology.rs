//! A conditional clade distribution: Larget (2013), Systematic Biology 62:501. Unseen splits keep a share.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::LN_2;

use rand::RngExt;
use rand::seq::SliceRandom;
use statrs::function::factorial::ln_binomial;

use super::context::{Backbone, Context, Name};
use crate::data::tree::{Node, Tree};
use crate::sampler::Rng;

/// A split that was seen less often than this tells only how much to leave for the unseen.
const FEWEST: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Splits {
    /// By clade and child, the probability of each split that was seen often.
    seen: BTreeMap<(Name, Name), f64>,
    /// For each clade with such splits, the share that follows Yule's distribution over its units.
    unseen: HashMap<Name, f64>,
    /// The units of each certain clade, and of each uncertain child in such a split.
    units: HashMap<Name, Vec<Name>>,
}

impl Splits {
    /// From the contexts of each tree's internal nodes.
    pub fn fit(trees: &[&[Context]]) -> Self {
        let (mut splits, mut totals) = (Self::default(), HashMap::<Name, f64>::new());
        for context in trees.iter().copied().flatten().filter(|context| context.size() > 2) {
            *splits.seen.entry((context.clade, context.split)).or_default() += 1.0;
            *totals.entry(context.clade).or_insert(1.0) += 1.0;
        }
        splits.seen.retain(|_, count| *count >= FEWEST);
        for (&(clade, _), count) in &mut splits.seen {
            *count = (*count - 1.0) / totals[&clade];
            *splits.unseen.entry(clade).or_insert(1.0) -= *count;
        }
        for contexts in trees {
            let by_name: HashMap<_, _> = contexts.iter().map(|context| (context.clade, context)).collect();
            for context in contexts.iter() {
                let is_often = context.parent != 0 && splits.seen.contains_key(&(context.parent, context.clade));
                if context.is_unit || is_often {
                    splits.units.entry(context.clade).or_insert_with(|| list_units(context, &by_name));
                }
            }
        }
        splits
    }

    /// The log probability of an internal node's split, given its clade.
    pub fn log_probability(&self, context: &Context) -> f64 {
        let size = context.size();
        let yule = LN_2 - f64::from(size - 1).ln() - ln_binomial(size.into(), context.units[0].into());
        let unseen = yule + self.unseen.get(&context.clade).map_or(0.0, |share| share.ln());
        self.seen.get(&(context.clade, context.split)).map_or(unseen, |seen| (seen + unseen.exp()).ln())
    }

    /// Draws a topology on another tree's tips. Its internal nodes have random numbers, and no heights yet.
    pub fn draw(&self, backbone: &Backbone, like: &Tree, rng: &mut Rng) -> Tree {
        let tips: HashMap<Name, Node> = backbone.tips.iter().copied().zip(0..).collect();
        let mut numbers: Vec<_> = like.internal_nodes().collect();
        numbers.shuffle(rng);
        let (mut joins, mut unsplit) = (vec![([0; 2], 0.0); numbers.len()], Vec::new());
        let mut add = |units: Vec<Name>, unsplit: &mut Vec<_>| match units[..] {
            [tip] if tips.contains_key(&tip) => tips[&tip],
            _ => {
                let node = numbers.pop().expect("each split has a node");
                unsplit.push((node, if let [unit] = units[..] { self.units[&unit].clone() } else { units }));
                node
            }
        };
        add(vec![name(&backbone.tips)], &mut unsplit);
        while let Some((node, units)) = unsplit.pop() {
            let mut halves = self.split(units, rng);
            halves.shuffle(rng);
            joins[node - like.tip_count()].0 = halves.map(|half| add(half, &mut unsplit));
        }
        Tree::from_joins(&like.tips(), &joins).expect("the splits make a tree")
    }

    fn split(&self, mut units: Vec<Name>, rng: &mut Rng) -> [Vec<Name>; 2] {
        let (clade, mut position) = (name(&units), rng.random::<f64>());
        let seen = self.seen.range((clade, Name::MIN)..=(clade, Name::MAX)).find(|(_, probability)| {
            position -= *probability;
            position < 0.0
        });
        let half = match seen {
            Some((&(_, child), _)) => {
                let half = if units.contains(&child) { vec![child] } else { self.units[&child].clone() };
                units.retain(|unit| half.binary_search(unit).is_err());
                half
            }
            None => {
                // Under Yule's distribution, one side's size is uniform.
                units.shuffle(rng);
                units.split_off(rng.random_range(1..units.len()))
            }
        };
        [units, half]
    }
}

fn name(parts: &[Name]) -> Name {
    parts.iter().fold(0, |name, part| name ^ part)
}

/// The units into which a node's clade falls, in order.
fn list_units(context: &Context, internal: &HashMap<Name, &Context>) -> Vec<Name> {
    let (mut units, mut open) = (Vec::new(), vec![context]);
    while let Some(context) = open.pop() {
        for child in [context.split, context.clade ^ context.split] {
            match internal.get(&child).filter(|child| !child.is_unit) {
                Some(child) => open.push(child),
                None => units.push(child),
            }
        }
    }
    units.sort_unstable();
    units
}

//! The moves of the ladder's chains, which reach one part of a product and nothing else.

use crate::evidence::mass::product::Block;
use crate::model::{Entry, State};
use crate::sampler::operators::{Boundary, Kind, ScaleMode};
use crate::sampler::{Operator, Tuning};

/// Operators that free a block.
pub(super) fn operators(block: &Block, state: &State) -> Vec<Operator> {
    const ANYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
    let kinds = match *block {
        Block::Number(slot) => match (Entry::Value(slot), state.bounds(Entry::Value(slot)).0) {
            (entry, lower) if (0.0..state[slot]).contains(&lower) => vec![Kind::Scale(vec![entry], ScaleMode::One)],
            (entry, _) => vec![Kind::RandomWalk(vec![entry], Boundary::Reject)],
        },
        Block::Sum(ref sum) => {
            let (entries, weights) = sum.members.iter().map(|&(slot, weight)| (Entry::Value(slot), weight)).unzip();
            vec![Kind::DeltaExchange(entries, weights)]
        }
        Block::Tree(id, _) if state[id].tip_count() == 2 => vec![Kind::Scale(vec![Entry::Root(id)], ScaleMode::One)],
        Block::Tree(id, true) => vec![Kind::SubtreeLeap(id), Kind::NarrowExchange(id), Kind::FixedHeightRegraft(id)],
        Block::Tree(id, false) => {
            vec![
                Kind::Scale(vec![Entry::Root(id)], ScaleMode::One),
                Kind::Uniform(state.heights(id, true, false), ANYWHERE),
            ]
        }
        Block::Categories(values, _) => vec![Kind::UniformInteger(values.parameter(), ANYWHERE, 1)],
    };
    kinds.into_iter().map(|kind| Operator::new("", 1.0, kind, Some(Tuning::new(0.5, Some(Tuning::TARGET))))).collect()
}

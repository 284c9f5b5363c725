//! Tree priors against exact values.

mod caches;
mod calibration;
mod constants;
mod densities;
mod skygrid;
mod start;

use ferine::data::tree::{Tree, TreeBuilder};
use ferine::model::{Density, Model, Slot, Term, TreeId};

use crate::support::{Build, on_tree, tips};

/// The tree whose nodes have these heights, and whose internal nodes have these children.
fn tree(heights: &[f64], joins: &[[usize; 2]]) -> Tree {
    let (ages, joined) = heights.split_at(joins.len() + 1);
    let mut builder = TreeBuilder::new(&tips(ages.iter().copied()));
    joins.iter().zip(joined).for_each(|(&[left, right], &height)| _ = builder.join(left, right, height));
    builder.finish()
}

fn positive(model: &mut Model, values: &[f64]) -> Vec<Slot> {
    values.iter().map(|&value| model.bounded(value, 0.0, f64::INFINITY)).collect()
}

fn log_density<D: Density>(tree: &Tree, build: impl FnOnce(&mut Model, TreeId) -> D) -> f64 {
    on_tree(tree, |model, tree| Term::density(build(model, tree)))
}

#[track_caller]
fn assert_close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance * (1.0 + expected.abs()), "{value} is not {expected}");
}

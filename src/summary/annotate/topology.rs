//! Chooses the topology to annotate.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::Heights;
use super::census::{Census, Forest};
use super::passes::{check_taxa, first_tree};
use super::shape::{self, Shape};
use crate::data::lines::FileError;

/// A topology, and what is known of it before its nodes' values are collected.
pub struct Chosen {
    pub shape: Shape,
    /// For each node, the number of trees that have its clade.
    pub counts: Vec<usize>,
    /// The tree of the sample that it is, if it is one.
    pub sampled_as: Option<usize>,
    /// The heights that the user's tree has.
    pub given_heights: Option<Vec<f64>>,
}

/// The user's tree, with its heights if it has branch lengths.
pub struct Target(Shape, Option<Vec<f64>>);

pub fn read_target(path: &Path, taxa: &[String], wanted: Heights) -> Result<Target, FileError> {
    let (text, found) = first_tree(path)?;
    check_taxa(path, &found, taxa)?;
    let (shape, tree) = Shape::parse(&text)?;
    let heights = shape::heights(&text, &tree);
    Ok(Target(shape, if wanted == Heights::Keep { Some(heights?) } else { heights.ok() }))
}

/// The logarithm of each possible count's share, in fixed point, so that a sum does not depend on its order.
fn log_shares(trees: usize) -> Vec<i64> {
    (0..=trees).map(|count| ((count.max(1) as f64 / trees as f64).ln() * 2f64.powi(36)).round() as i64).collect()
}

/// The merit of a subtree. Its clades that most trees have come first, where they are counted.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    majority_clades: u32,
    log_credibility: i64,
}

impl Chosen {
    pub fn given(Target(shape, given_heights): Target, census: Census) -> Self {
        Self { counts: census.counts(&shape), shape, sampled_as: None, given_heights }
    }

    pub fn most_credible(forest: &Forest) -> Self {
        let logs = log_shares(forest.trees);
        let log_share = |place| logs[forest.clades[forest.clade_at(place)].count as usize];
        let score = |root| forest.subtree(root).map(log_share).sum::<i64>();
        let best = forest.roots().enumerate().min_by_key(|&(_, root)| Reverse(score(root)));
        let (index, root) = best.expect("a pass has trees");
        let chosen = Self::unfold(forest, root, |place| forest.children(place).collect());
        Self { sampled_as: Some(index), ..chosen }
    }

    /// Highest independent posterior subtree reconstruction (Baele et al. 2025): from small clades to large, each
    /// takes the sampled split whose parts have the best subtrees.
    pub fn hipstr(forest: &Forest, majority_rule: bool) -> Self {
        let logs = log_shares(forest.trees);
        let mut places_by_size = vec![Vec::new(); forest.taxa + 1];
        for place in forest.places().filter(|&place| forest.clade_at(place) >= forest.taxa) {
            places_by_size[forest.clades[forest.clade_at(place)].size as usize].push(place);
        }
        // For each clade but single taxa, the score and place of its best split so far.
        let mut best: Vec<Option<(Score, usize)>> = vec![None; forest.clades.len()];
        for place in places_by_size.into_iter().flatten() {
            let clade = forest.clade_at(place);
            let mut score = Score {
                majority_clades: u32::from(majority_rule && forest.is_majority(clade)),
                log_credibility: logs[forest.clades[clade].count as usize],
            };
            for (part, _) in forest.children(place).filter_map(|child| best[forest.clade_at(child)]) {
                score.majority_clades += part.majority_clades;
                score.log_credibility += part.log_credibility;
            }
            if best[clade].is_none_or(|(earlier, _)| score > earlier) {
                best[clade] = Some((score, place));
            }
        }
        let best_place = |place| best[forest.clade_at(place)].map_or(place, |(_, place)| place);
        Self::unfold(forest, 0, |place| forest.children(best_place(place)).collect())
    }

    pub fn majority_rule(forest: &Forest) -> Self {
        // Two clades that most trees have share a tree, so a clade's parent is its smallest such ancestor in any.
        let size = |place| forest.clades[forest.clade_at(place)].size;
        let mut place_and_parent: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
        let mut ancestors: Vec<usize> = Vec::new();
        for place in forest.places().filter(|&place| forest.is_majority(forest.clade_at(place))) {
            while ancestors.pop_if(|ancestor| !forest.subtree(*ancestor).contains(&place)).is_some() {}
            if let Some(&ancestor) = ancestors.last() {
                let (_, parent) = place_and_parent.entry(forest.clade_at(place)).or_insert((place, ancestor));
                *parent = std::cmp::min_by_key(*parent, ancestor, |&place| size(place));
            }
            ancestors.push(place);
        }
        let mut children: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (place, parent) in place_and_parent.into_values() {
            children.entry(forest.clade_at(parent)).or_default().push(place);
        }
        Self::unfold(forest, 0, |place| children.get(&forest.clade_at(place)).cloned().unwrap_or_default())
    }

    /// The tree of the clades at the places that `children` leads to from `root`.
    fn unfold(forest: &Forest, root: usize, children: impl Fn(usize) -> Vec<usize>) -> Self {
        let (mut shape, mut counts, mut pending) = (Shape::default(), Vec::new(), vec![(root, None)]);
        while let Some((place, parent)) = pending.pop() {
            let clade = forest.clade_at(place);
            pending.extend(children(place).into_iter().rev().map(|child| (child, Some(counts.len()))));
            shape.parents.push(parent);
            shape.taxa.push((clade < forest.taxa).then_some(clade));
            counts.push(forest.clades[clade].count as usize);
        }
        Self { shape, counts, sampled_as: None, given_heights: None }
    }
}

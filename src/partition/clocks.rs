//! Clusters of blocks whose branch lengths are in proportion: Duchêne, Molak and Ho (2014), Bioinformatics 30:1017.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::Block;
use super::medoids::{clusters as around_medoids, log_spread};
use crate::data::tree::Tree;
use crate::fit::{SiteKind, fit_lengths, with_data};
use crate::sampler::Rng;
use crate::summary::ess::mean_and_deviation;

/// The sets of points without clusters that the gap statistic draws.
const REFERENCES: usize = 500;

/// Two trees are compared with this as their mean branch length, over the branches that are not nearly zero.
const MEAN_LENGTH: f64 = 0.05;
const NEARLY_ZERO: f64 = 1e-5;

/// The least distance between the longer tree and a multiple of the other, on a common scale.
fn distance(first: &[f64], second: &[f64]) -> f64 {
    let total = |lengths: &[f64]| lengths.iter().sum::<f64>();
    let (long, short) = if total(first) >= total(second) { (first, second) } else { (second, first) };
    let dot = |other: &[f64]| short.iter().zip(other).map(|(own, other)| own * other).sum::<f64>();
    let scaled: Vec<_> = short.iter().map(|length| length * dot(long) / dot(short).max(f64::MIN_POSITIVE)).collect();
    let counted: Vec<_> = long.iter().chain(&scaled).copied().filter(|&length| length > NEARLY_ZERO).collect();
    let squares: f64 = long.iter().zip(&scaled).map(|(own, other)| (own - other).powi(2)).sum();
    if counted.is_empty() { 0.0 } else { squares.sqrt() * MEAN_LENGTH * counted.len() as f64 / total(&counted) }
}

/// The distance between two blocks, on the tree of the species that both have.
fn between(tree: &Tree, first: &Lengths, second: &Lengths) -> f64 {
    if first.has_data == second.has_data {
        return distance(&first.fitted, &second.fitted);
    }
    let shared: Vec<_> = first.has_data.iter().zip(&second.has_data).map(|(own, other)| *own && *other).collect();
    distance(&first.among(tree, &shared), &second.among(tree, &shared))
}

/// A block's branch lengths, on the tree of its species.
struct Lengths {
    has_data: Vec<bool>,
    fitted: Vec<f64>,
    /// The same by node of the whole tree, each on one of the branches that it stands for.
    by_node: Vec<f64>,
}

impl Lengths {
    fn new(block: &Block, whole: &Tree, kind: &SiteKind) -> Self {
        let (tree, patterns) = with_data(whole, &block.patterns).expect("a block has three species");
        let (fit, has_data) = (fit_lengths(&tree, &patterns, kind), block.patterns.have_data());
        let mut by_node = vec![0.0; whole.node_count()];
        for (node, image) in whole.restricted(&has_data).1.into_iter().enumerate() {
            // The lowest node with an image is the one that has it by right.
            if let Some(image) = image.filter(|&image| tree.height(image) == whole.height(node)) {
                by_node[node] = fit.lengths[image];
            }
        }
        Self { has_data, fitted: fit.expansion.lengths, by_node }
    }

    /// The lengths of the unrooted tree of fewer species.
    fn among(&self, whole: &Tree, kept: &[bool]) -> Vec<f64> {
        if kept.iter().filter(|&&is_kept| is_kept).count() < 2 {
            return Vec::new();
        }
        let (tree, images) = whole.restricted(kept);
        let [left, right] = tree.children(tree.root()).expect("it has two tips");
        let mut lengths = vec![0.0; tree.node_count()];
        for (length, image) in self.by_node.iter().zip(images).filter_map(|(length, image)| Some((length, image?))) {
            lengths[if image == right { left } else { image }] += if image == tree.root() { 0.0 } else { *length };
        }
        lengths
    }
}

/// Points in a plane whose distances come closest to these: classical scaling.
fn in_plane(distances: &DMatrix<f64>) -> Vec<[f64; 2]> {
    let squares = distances.map(|distance| -0.5 * distance * distance);
    let (means, overall, count) = (squares.column_mean(), squares.mean(), distances.nrows());
    let eigen =
        DMatrix::from_fn(count, count, |row, column| squares[(row, column)] - means[row] - means[column] + overall)
            .symmetric_eigen();
    let mut axes = Vec::from_iter(0..count);
    axes.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let place = |point: usize, axis: usize| eigen.eigenvectors[(point, axis)] * eigen.eigenvalues[axis].max(0.0).sqrt();
    (0..count).map(|point| [place(point, axes[0]), place(point, axes[1])]).collect()
}

fn distances(points: &[[f64; 2]]) -> DMatrix<f64> {
    let between = |[x, y]: [f64; 2], [u, v]: [f64; 2]| ((x - u).powi(2) + (y - v).powi(2)).sqrt();
    DMatrix::from_fn(points.len(), points.len(), |row, column| between(points[row], points[column]))
}

/// The fewest clusters whose gap statistic is within a standard error of its first peak: Tibshirani, Walther and Hastie
/// (2001), Journal of the Royal Statistical Society B 63:411.
fn cluster_count(points: &[[f64; 2]], rng: &mut Rng) -> usize {
    let ends = |axis: usize| {
        points
            .iter()
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| [low.min(it[axis]), high.max(it[axis])])
    };
    let (sides, seed, own) = ([ends(0), ends(1)], rng.random::<u64>(), distances(points));
    let mut gaps: Vec<(f64, f64)> = Vec::new();
    for count in 1..points.len() {
        let reference = |index: usize| {
            let rng = &mut Rng::seed_from_u64(seed.wrapping_add(index as u64));
            let even: Vec<_> =
                points.iter().map(|_| sides.map(|[low, high]| low + rng.random::<f64>() * (high - low))).collect();
            log_spread(&distances(&even), count)
        };
        let (mean, deviation) = mean_and_deviation(&(0..REFERENCES).into_par_iter().map(reference).collect::<Vec<_>>());
        let gap = mean - log_spread(&own, count);
        if gaps.last().is_some_and(|last| last.0 >= gap) {
            break;
        }
        gaps.push((gap, deviation * (1.0 + 1.0 / REFERENCES as f64).sqrt()));
    }
    let (peak, error) = gaps[gaps.len() - 1];
    1 + gaps.iter().position(|gap| gap.0 >= peak - error).unwrap_or(0)
}

/// A number for each block's cluster.
pub(super) fn clusters(blocks: &[Block], tree: &Tree, kind: &SiteKind, rng: &mut Rng) -> Vec<usize> {
    if blocks.len() < 3 {
        return vec![0; blocks.len()];
    }
    let lengths: Vec<_> = blocks.par_iter().map(|block| Lengths::new(block, tree, kind)).collect();
    let below =
        |row: usize, column: usize| if row > column { between(tree, &lengths[row], &lengths[column]) } else { 0.0 };
    let half = DMatrix::from_fn(blocks.len(), blocks.len(), below);
    let points = in_plane(&(&half + half.transpose()));
    around_medoids(&distances(&points), cluster_count(&points, rng))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_proportions_count() {
        assert!(distance(&[1.0, 2.0, 3.0], &[0.1, 0.2, 0.3]) < 1e-12);
        // The best multiple of the second is (2, 2), and the mean of all four lengths is 2.
        assert!((distance(&[3.0, 1.0], &[1.0, 1.0]) - 2f64.sqrt() * 0.025).abs() < 1e-12);
    }

    #[test]
    fn points_in_a_plane_keep_their_distances() {
        let given = distances(&[[0.0, 0.0], [3.0, 4.0], [-1.0, 2.0], [5.0, -2.0]]);
        assert!((distances(&in_plane(&given)) - given).amax() < 1e-9);
    }

    #[test]
    fn the_gap_counts_the_clouds() {
        let rng = &mut Rng::seed_from_u64(1);
        for centres in [&[[0.0, 0.0]][..], &[[0.0, 0.0], [30.0, 3.0], [42.0, -5.0]]] {
            let mut near = |centre: &[f64; 2]| centre.map(|at| at + rng.sample::<f64, _>(rand_distr::StandardNormal));
            let points: Vec<_> = centres.iter().cycle().take(30).map(&mut near).collect();
            assert_eq!(cluster_count(&points, rng), centres.len());
        }
    }
}

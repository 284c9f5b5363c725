//! The library's simulators against theory.

use ferine::data::tree::Tree;
use ferine::simulate::birth_death::{BirthDeath, Interval};
use ferine::simulate::{Rates, Sites};

use crate::support::judge::{Mean, assert_frequencies, count};
use crate::support::matrix::{rate_matrix, transitions};
use crate::support::simulate::gamma_rates;
use crate::support::{rng, tips};

fn draw(process: &BirthDeath, trees: usize) -> Vec<Tree> {
    let rng = &mut rng(1);
    (0..trees).map(|_| process.draw(rng).unwrap()).collect()
}

#[test]
fn tips_at_the_end_are_geometric_and_node_heights_follow_the_reconstructed_process() {
    let (birth, death, rho, end) = (1.5f64, 1.0, 0.5, 3.0);
    let process = BirthDeath { intervals: vec![Interval { end, birth, death, sampling: 0.0 }], rho, tips: (3, 12) };
    let trees = draw(&process, 4000);
    // Lambert and Stadler (2013): nodes are independent depths, each below t with this probability.
    let below = |time: f64| 1.0 - 1.0 / (1.0 + rho * birth / (birth - death) * ((birth - death) * time).exp_m1());
    let shares = (3..=12).map(|tips| (tips, below(end).powi(tips as i32))).collect();
    assert_frequencies(&count(trees.iter().map(Tree::tip_count)), &shares, None, "tips");
    let heights = trees.iter().flat_map(|tree| tree.internal_nodes().map(|node| tree.height(node)));
    let tenths = count(heights.map(|height| (10.0 * below(height) / below(end)) as u32));
    assert_frequencies(&tenths, &(0..10).map(|tenth| (tenth, 1.0)).collect(), None, "heights");
}

#[test]
fn each_interval_gives_its_expected_samples() {
    // So many lineages arise at first that hardly any attempt is rejected for having under two samples.
    let intervals = [(1.0, 6.0, 0.0, 0.0), (1.5, 0.5, 0.3, 1.2), (2.5, 1.0, 0.4, 0.1)];
    let intervals = intervals.map(|(end, birth, death, sampling)| Interval { end, birth, death, sampling }).to_vec();
    let trees = draw(&BirthDeath { intervals, rho: 0.4, tips: (2, 100_000) }, 3000);
    let lineages = [6f64.exp(), 5.5f64.exp(), 6f64.exp()];
    let expected = [1.2 * (lineages[0] - lineages[1]), 0.1 * (lineages[2] - lineages[1]) / 0.5, 0.4 * lineages[2]];
    for ((younger, older), expected) in [(1.0, 1.5), (1e-12, 1.0), (0.0, 1e-12)].into_iter().zip(expected) {
        let sampled = |tree: &Tree| tree.tips().iter().filter(|tip| (younger..older).contains(&tip.height)).count();
        let mean = Mean::of_draws(trees.iter().map(|tree| sampled(tree) as f64));
        mean.assert_agrees(Mean::exact(expected), "samples");
    }
    assert!(trees.iter().all(|tree| tree.branches().all(|node| tree.duration(node) > 0.0)));
}

#[test]
fn lognormal_rates_have_their_mean_and_spread() {
    let tree = Tree::ladder(&tips(vec![0.0; 10_000]));
    let lengths = Rates { mean: 0.02, sigma: 0.7 }.draw_lengths(&tree, &mut rng(1));
    let rates = || tree.branches().map(|node| lengths[node] / tree.duration(node));
    Mean::of_draws(rates()).assert_agrees(Mean::exact(0.02), "mean");
    let squares = rates().map(|rate| ((rate / 0.02).ln() + 0.245).powi(2));
    Mean::of_draws(squares).assert_agrees(Mean::exact(0.49), "variance");
}

#[test]
fn pairs_of_letters_have_the_frequencies_of_their_distance() {
    let (exchanges, frequencies) = ([1.0, 5.0, 0.5, 2.0, 7.0, 1.5], [0.1, 0.2, 0.3, 0.4]);
    let sites = Sites { count: 100_000, exchanges, frequencies, gamma_shape: 0.5, gamma_categories: 4 };
    let rows = sites.draw(&Tree::ladder(&tips([0.0; 3])), &[0.1, 0.3, 0.4, 0.2, 0.0], &mut rng(1)).rows;
    for (other, distance) in [(1, 0.4), (2, 0.7)] {
        let speeds = gamma_rates(0.5, 4).into_iter();
        let matrices: Vec<_> =
            speeds.map(|speed| transitions(&rate_matrix(exchanges, frequencies), speed * distance)).collect();
        let share = |from: usize, to: usize| matrices.iter().map(|matrix| frequencies[from] * matrix[from][to]).sum();
        let shares = (0..16).map(|pair| ((1u8 << (pair / 4), 1u8 << (pair % 4)), share(pair / 4, pair % 4))).collect();
        let pairs = rows[0].iter().copied().zip(rows[other].iter().copied());
        assert_frequencies(&count(pairs), &shares, None, "pairs");
    }
}

//! The skygrid's density, and the prior that the block update must preserve.

use ferine::data::tree::{Tree, TreeBuilder};
use ferine::model::*;
use ferine::sampler::Operator;
use ferine::sampler::operators::{Boundary, Kind, ScaleMode};

use crate::support::judge::Mean;
use crate::support::simulate::coalescent_tree;
use crate::support::*;

fn skygrid(tree: Tree, log_sizes: &[f64], precision: f64, is_skyride: bool) -> (Model, Grid) {
    let mut model = Model::default();
    let trees = vec![model.state_mut().add_tree(tree)];
    let log_sizes = log_sizes.iter().map(|&size| model.value(size)).collect();
    let grid = Grid {
        trees,
        log_sizes,
        precision: model.bounded(precision, 0.0, f64::INFINITY),
        spacing: if is_skyride { Spacing::Coalescences(Smoothing::Uniform) } else { Spacing::Even(model.value(2.0)) },
        ploidy: vec![],
    };
    model.factor("skygrid", Term::density(Skygrid::new(grid.clone())));
    model.reset();
    (model, grid)
}

#[test]
fn the_density_is_that_worked_by_hand() {
    let mut builder = TreeBuilder::new(&tips([0.0, 0.0, 0.5]));
    let first = builder.join(0, 1, 1.5);
    builder.join(first, 2, 3.0);
    let model = skygrid(builder.finish(), &[0.0, 1.0, -1.0], 2.0, false).0;
    // Each epoch's time, summed over pairs, is 2, 2 and 1. The two coalescences' sizes cancel.
    let coalescent = -(2.0 + 2.0 * f64::exp(-1.0) + f64::exp(1.0));
    assert!((model.log_posterior() - (coalescent + f64::ln(2.0) - 1.837877 - 5.0)).abs() < 1e-12);
}

#[test]
fn coalescences_at_one_height_each_count() {
    let density = |gap: f64| {
        let mut builder = TreeBuilder::new(&tips([0.0; 4]));
        let (first, second) = (builder.join(0, 1, 1.5), builder.join(2, 3, 1.5 + gap));
        builder.join(first, second, 3.0);
        skygrid(builder.finish(), &[0.0, 9.0, -1.0], 2.0, false).0.log_posterior()
    };
    assert!((density(0.0) - density(1e-9)).abs() < 1e-9);
}

#[test]
fn both_samplers_keep_the_prior_from_any_start() {
    for (start, is_default, is_skyride) in [(25.0, false, false), (-8.0, true, false), (-40.0, false, true)] {
        let (mut model, grid) = skygrid(Tree::ladder(&tips([0.0, 0.0, 0.3, 0.7, 1.2])), &[start; 4], 1.0, is_skyride);
        let [zero, half, five] = [0.0, 0.5, 5.0].map(|value| model.value(value));
        model.prior("level", Family::Laplace(zero, half), Statistic::Parameter(entries(&grid.log_sizes[..1])));
        model.prior("precision", Family::Gamma(five, half), Statistic::Parameter(entries(&[grid.precision])));
        model.reset();
        let mut operators = tree_operators(&model, grid.trees[0]);
        operators.push(Operator::new("block", 5.0, Kind::Skygrid(grid.clone()), None));
        let mut chain = if is_default { default_chain(model, operators, 1) } else { chain(model, operators, 1) };
        chain.advance(20_000);
        let mut series = [const { Vec::new() }; 4];
        for _ in 0..8000 {
            chain.advance(100);
            let state = chain.model().state();
            let (first, last) = (state[grid.log_sizes[0]], state[grid.log_sizes[3]]);
            let values = [first, first.abs(), state[grid.precision], (last - first).powi(2)];
            series.iter_mut().zip(values).for_each(|(series, value)| series.push(value));
        }
        // Each of the three steps has the variance E[1 / precision], which is a half.
        for (series, expected) in series.iter().zip([0.0, 0.5, 2.5, 1.5]) {
            let mean = Mean::of_chain(series);
            assert!(mean.error < 0.1, "{mean:?} from {start}");
            mean.assert_agrees(Mean::exact(expected), "a moment of the prior");
        }
        let cached = chain.model().log_posterior();
        chain.edit(|_| ());
        assert!((chain.model().log_posterior() - cached).abs() < 1e-9);
    }
}

/// From far starts, against a chain that mostly makes random walks on single numbers.
#[test]
fn the_block_update_alone_finds_the_sizes_of_a_fixed_tree() {
    let tree = coalescent_tree(&tips((0..12).map(|tip| f64::from(tip) / 12.0)), 2.0, 1.0, &mut rng(1));
    for is_skyride in [false, true] {
        let means = |start: f64, precision: f64, is_block: bool| {
            let (mut model, mut grid) = skygrid(tree.clone(), &[start; 11], precision, false);
            if is_skyride {
                grid.spacing = Spacing::Coalescences(Smoothing::ByShareOfRoot);
                let term = model.target().next().unwrap();
                model.replace_term(term, Term::density(Skygrid::new(grid.clone())));
            }
            let family = Family::Gamma(model.value(4.0), model.value(if is_skyride { 0.05 } else { 1.0 }));
            model.prior("precision", family, Statistic::Parameter(entries(&[grid.precision])));
            model.reset();
            let walk = Kind::RandomWalk(grid.entries(), Boundary::Reject);
            let scale = Kind::Scale(entries(&[grid.precision]), ScaleMode::One);
            let block = fixed(Kind::Skygrid(grid.clone()), 1.0);
            let (operators, steps) = match is_block {
                true => (vec![block], 4),
                false => (vec![adaptive(20.0, walk), adaptive(1.0, scale), block], 60),
            };
            let (mut chain, mut series) = (chain(model, operators, 1), [const { Vec::new() }; 3]);
            chain.advance(1000 * steps);
            for _ in 0..4000 {
                chain.advance(steps);
                let slots = [grid.log_sizes[3], grid.log_sizes[8], grid.precision];
                series.iter_mut().zip(slots).for_each(|(series, slot)| series.push(chain.model().state()[slot]));
            }
            series.map(|series| Mean::of_chain(&series))
        };
        let expected = means(0.0, 1.0, false);
        for (start, precision) in [(200.0, 1e6), (-60.0, 1e-6)] {
            let means = means(start, precision, true).into_iter().zip(expected);
            means.for_each(|(mean, expected)| mean.assert_agrees(expected, &format!("a mean from {start}")));
        }
    }
}

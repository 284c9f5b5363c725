//! The skygrid's density, and the prior that its moves must preserve.

use ferine::data::tree::{Tree, TreeBuilder};
use ferine::model::*;
use ferine::sampler::operators::Kind;

use crate::support::judge::Mean;
use crate::support::*;

fn skygrid(tree: Tree, log_sizes: &[f64], precision: f64) -> (Model, Grid) {
    let mut model = Model::default();
    let trees = vec![model.state_mut().add_tree(tree)];
    let log_sizes = log_sizes.iter().map(|&size| model.value(size)).collect();
    let grid = Grid {
        trees,
        log_sizes,
        precision: model.bounded(precision, 0.0, f64::INFINITY),
        spacing: Spacing::Even(model.value(2.0)),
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
    let model = skygrid(builder.finish(), &[0.0, 1.0, -1.0], 2.0).0;
    // Each epoch's time, summed over pairs, is 2, 2 and 1. The two coalescences' sizes cancel.
    let coalescent = -(2.0 + 2.0 * f64::exp(-1.0) + f64::exp(1.0));
    assert!((model.log_posterior() - (coalescent + f64::ln(2.0) - 1.837877 - 5.0)).abs() < 1e-12);
}

#[test]
fn both_samplers_keep_the_prior_from_any_start() {
    for (start, is_default) in [(0.0, false), (25.0, false), (-8.0, true)] {
        let (mut model, grid) = skygrid(Tree::ladder(&tips([0.0, 0.0, 0.3, 0.7, 1.2])), &[start; 4], 1.0);
        let [zero, half, five] = [0.0, 0.5, 5.0].map(|value| model.value(value));
        model.prior("level", Family::Laplace(zero, half), Statistic::Parameter(entries(&grid.log_sizes[..1])));
        model.prior("precision", Family::Gamma(five, half), Statistic::Parameter(entries(&[grid.precision])));
        model.reset();
        let mut operators = tree_operators(&model, grid.trees[0]);
        operators.push(adaptive(5.0, Kind::Skygrid(grid.clone())));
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

//! Whole chains, with all operators adapting.

use ferine::data::tree::Tree;
use ferine::model::{Family, Model, Statistic};
use ferine::sampler::Start;
use ferine::sampler::operators::{Kind, ScaleMode};

use crate::support::analysis::{Analysis, Scenario, means};
use crate::support::judge::Mean;
use crate::support::{Build, adaptive, chain, clades, entries, fixed, tips, tree_operators};

#[test]
fn a_chain_from_a_ladder_finds_the_coalescent() {
    for count in [2, 3, 10] {
        let mut model = Model::default();
        let (tree, size) = (model.state_mut().add_tree(Tree::ladder(&tips(vec![0.0; count]))), model.value(3.0));
        model.coalescent(tree, size);
        model.reset();
        let operators = tree_operators(&model, tree);
        let mut chain = chain(model, operators, 1);
        chain.advance(10_000);
        let (mut roots, mut lengths, mut cherries) = (vec![], vec![], vec![]);
        for _ in 0..10_000 {
            chain.advance(100);
            let tree = &chain.model().state()[tree];
            roots.push(tree.height(tree.root()));
            lengths.push(tree.length());
            cherries.push(f64::from(clades(tree).contains(&0b11)));
        }
        let (n, harmonic) = (count as f64, (1..count).map(|k| 1.0 / k as f64).sum::<f64>());
        Mean::of_chain(&roots).assert_agrees(Mean::exact(6.0 * (1.0 - 1.0 / n)), "root height");
        Mean::of_chain(&lengths).assert_agrees(Mean::exact(6.0 * harmonic), "tree length");
        if count > 2 {
            // A tree has n / 3 cherries on average, among C(n, 2) pairs.
            Mean::of_chain(&cherries).assert_agrees(Mean::exact(2.0 / (3.0 * (n - 1.0))), "first cherry");
        }
    }
}

#[test]
fn without_data_a_whole_analysis_samples_its_prior() {
    let scenario = Scenario { tips: 5, sites: 0, ..Scenario::RELAXED };
    let truths = |seed| Analysis::simulate(scenario, seed).columns.iter().map(|column| column.truth).collect();
    let draws: Vec<Vec<f64>> = (0..4000).map(truths).collect();
    let Analysis { model, operators, columns, .. } = Analysis::simulate(scenario, 0);
    for (index, mean) in means(chain(model, operators, 1), &columns, 5000, 100).into_iter().enumerate() {
        mean.assert_agrees(Mean::of_draws(draws.iter().map(|row| row[index])), columns[index].name);
    }
}

#[test]
fn a_seed_fixes_the_chain() {
    let end = |seed| {
        let Analysis { model, operators, .. } = Analysis::simulate(Scenario::RELAXED, 1);
        let mut chain = chain(model, operators, seed);
        chain.advance(2000);
        chain.model().log_posterior().to_bits()
    };
    assert_eq!(end(1), end(1));
    assert_ne!(end(1), end(2));
}

#[test]
fn a_warm_chain_does_not_allocate() {
    for scenario in [Scenario::STRICT, Scenario::RELAXED] {
        let Analysis { model, operators, .. } = Analysis::simulate(scenario, 1);
        let mut chain = chain(model, operators, 1);
        chain.advance(30_000);
        // A buffer still grows when a tree needs more room than any before it.
        let allocations = allocation_counter::measure(|| chain.advance(20_000)).count_total;
        assert!(allocations < 20, "{allocations} allocations in 20,000 steps");
    }
}

#[test]
fn a_population_near_the_resolution_of_heights_keeps_a_sane_density() {
    // Under the prior 1/x the size drifts down until gaps are a few units in the last place of the tips' heights.
    let mut model = Model::default();
    let tree = model.state_mut().add_tree(Tree::ladder(&tips([0.0, 7.0, 7.0, 7.0, 7.0, 30.0, 30.0, 30.0])));
    let size = model.bounded(1e-13, 0.0, 1e-12);
    model.coalescent(tree, size);
    model.prior("size", Family::OneOnX, Statistic::Parameter(entries(&[size])));
    model.reset();
    let mut operators = tree_operators(&model, tree);
    operators.push(adaptive(3.0, Kind::Scale(entries(&[size]), ScaleMode::One)));
    let mut chain = chain(model, operators, 1).with_own_moves(Start::Drawn);
    chain.advance(100_000);
    for _ in 0..20_000 {
        chain.advance(50);
        assert!((0.0..400.0).contains(&chain.model().log_posterior()), "{}", chain.model().log_posterior());
    }
}

#[test]
fn a_zero_to_the_power_zero_neither_holds_a_chain_nor_spoils_its_snapshot() {
    let mut model = Model::default();
    let (slot, mean) = (model.bounded(3.0, 0.0, f64::INFINITY), model.value(1.0));
    let of = Statistic::Parameter(entries(&[slot]));
    let terms =
        [model.prior("", Family::Exponential(mean), of.clone()), model.prior("", Family::Uniform(0.0, 2.5), of)];
    model.set_powers(terms.into_iter().zip([1.0, 0.0]));
    model.reset();
    assert_eq!(model.log_posterior(), -3.0);

    let mut chain = chain(model, vec![fixed(Kind::Scale(entries(&[slot]), ScaleMode::One), 1.0)], 1);
    let (snapshot, mut other) = (chain.snapshot(), chain.clone());
    other.edit(|model| model.state_mut().set_value(mean, 2.0));
    assert!(chain.restore(&snapshot).is_ok() && other.restore(&snapshot).is_err());
    chain.advance(1000);
    assert!(chain.model().state()[slot] <= 2.5);
}

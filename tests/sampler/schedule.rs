//! Whole chains of the default sampler, on usual and on odd analyses.

use ferine::model::{Clock, Model, SiteModel, Term, TermId, TreeLikelihood};

use crate::support::analysis::{Analysis, Scenario, means};
use crate::support::judge::Mean;
use crate::support::{Build, chain, default_chain, rng};

#[track_caller]
fn assert_agrees_with_the_operators(Analysis { model, operators, columns, .. }: Analysis) {
    let own = means(default_chain(model.clone(), operators.clone(), 1), &columns, 2000, 150);
    let written = means(chain(model, operators, 2), &columns, 2000, 150);
    for ((own, written), column) in own.into_iter().zip(written).zip(&columns) {
        own.assert_agrees(written, column.name);
    }
}

fn likelihood(model: &Model) -> TermId {
    model.target().find(|&term| matches!(model.term(term), Term::TreeLikelihood(_))).unwrap()
}

#[test]
fn without_data_it_samples_the_prior() {
    let (scenario, rng) = (Scenario { tips: 5, sites: 0, rich: true, ..Scenario::RELAXED }, &mut rng(1));
    let draws: Vec<_> = (0..4000).map(|_| Analysis::at_truth(scenario, rng).columns).collect();
    for has_likelihood in [true, false] {
        let Analysis { mut model, operators, columns, .. } = Analysis::simulate(scenario, 0);
        let empty = likelihood(&model);
        model.set_target(&model.target().filter(|&term| has_likelihood || term != empty).collect::<Vec<_>>());
        model.reset();
        for (index, mean) in means(default_chain(model, operators, 1), &columns, 4000, 100).into_iter().enumerate() {
            mean.assert_agrees(Mean::of_draws(draws.iter().map(|row| row[index].truth)), columns[index].name);
        }
    }
}

#[test]
fn two_or_three_tips_and_no_variable_site() {
    for (tips, rate) in [(2, 0.1), (3, 0.1), (4, 1e-9)] {
        assert_agrees_with_the_operators(Analysis::simulate(
            Scenario { tips, rate, sites: 30, ..Scenario::RELAXED },
            1,
        ));
    }
}

#[test]
fn a_likelihood_that_counts_twice() {
    let mut analysis = Analysis::simulate(Scenario { tips: 4, sites: 30, ..Scenario::STRICT }, 1);
    let model = &mut analysis.model;
    model.set_target(&model.target().chain([likelihood(model)]).collect::<Vec<_>>());
    model.reset();
    assert_agrees_with_the_operators(analysis);
}

#[test]
fn two_likelihoods_on_one_tree() {
    let mut analysis = Analysis::simulate(Scenario { tips: 5, sites: 20, rate: 0.1, ..Scenario::RELAXED }, 1);
    let copy = analysis.model.term(likelihood(&analysis.model)).clone();
    analysis.model.factor("copy", copy);
    analysis.model.reset();
    assert_agrees_with_the_operators(analysis);
}

#[test]
fn a_start_with_branches_of_no_length() {
    let mut analysis = Analysis::simulate(Scenario { tips: 5, sites: 20, ..Scenario::RELAXED }, 1);
    let mut tree = ferine::data::tree::Tree::ladder(&analysis.true_tree.tips());
    tree.internal_nodes().for_each(|node| tree.set_height(node, 3.0));
    analysis.model.state_mut().replace_tree(analysis.tree, tree);
    analysis.model.reset();
    assert_agrees_with_the_operators(analysis);
}

#[test]
fn a_seed_fixes_the_chain_however_it_is_advanced() {
    let end = |seed, stride: u64| {
        let Analysis { model, operators, .. } = Analysis::simulate(Scenario::RELAXED, 1);
        let mut chain = default_chain(model, operators, seed);
        (0..7000 / stride).for_each(|_| chain.advance(stride));
        chain.model().log_posterior().to_bits()
    };
    assert_eq!([end(1, 1), end(1, 35), end(1, 1000)], [end(1, 7000); 3]);
    assert_ne!(end(1, 7000), end(2, 7000));
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let end = |threads| {
        let scenario = Scenario { tips: 16, sites: 3000, rate: 0.2, ..Scenario::RELAXED };
        let Analysis { model, operators, .. } = Analysis::at_truth(scenario, &mut rng(1));
        assert!(model.likelihoods().flat_map(|term| term.partitions()).all(|pair| pair.0.weights().len() > 1024));
        let mut chain = chain(model, operators, 1).with_own_moves(ferine::sampler::Start::Loaded);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| chain.advance(2000));
        chain.model().log_posterior().to_bits()
    };
    assert_eq!(end(1), end(2));
}

#[test]
fn a_site_models_rate_in_place_of_the_clock() {
    let mut analysis = Analysis::simulate(Scenario { tips: 6, sites: 60, rate: 0.1, ..Scenario::STRICT }, 1);
    let (old, model) = (likelihood(&analysis.model), &mut analysis.model);
    let Term::TreeLikelihood(term) = model.term(old).clone() else { unreachable!() };
    let rate = model.inputs()[term.clock].shared_slots().next().unwrap();
    let one = model.value(1.0);
    let clock = model.add_clock(Clock::Strict(one));
    let mut new = TreeLikelihood::new(model.state(), term.tree, clock);
    for (patterns, site) in term.partitions() {
        new.add_partition(model.state(), patterns, SiteModel { rate: Some((rate, 1.0)), ..site.clone() }).unwrap();
    }
    model.set_target(&model.target().filter(|&term| term != old).collect::<Vec<_>>());
    model.factor("likelihood", Term::TreeLikelihood(new));
    model.reset();
    assert_agrees_with_the_operators(analysis);
}

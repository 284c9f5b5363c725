//! Marginal likelihoods on the fitted path, against values found without it.

use ferine::evidence::fitted::Estimator;
use ferine::evidence::{Estimate, Piecewise, log_mean_exp};
use ferine::model::Term;
use ferine::sampler::Start;

use crate::support::analysis::{Analysis, Scenario};
use crate::support::judge::Mean;
use crate::support::{default_chain, rng};

fn estimator(scenario: Scenario, error: f64, seed: u64) -> Estimator {
    let Analysis { model, operators, .. } = Analysis::simulate(scenario, 1);
    Estimator::new(model, operators, Start::Drawn, error, rng(seed)).unwrap()
}

fn fitted(scenario: Scenario, error: f64, seed: u64) -> Estimate {
    let mut estimator = estimator(scenario, error, seed);
    while estimator.advance().unwrap() {}
    let estimate = estimator.estimate();
    assert!(estimate.error <= error, "{estimate}");
    estimate
}

fn mean(Estimate { value, error }: Estimate) -> Mean {
    Mean { value, error }
}

/// Stepping stones from the posterior to the prior.
fn stepping_stones(scenario: Scenario) -> Estimate {
    let Analysis { model, operators, .. } = Analysis::simulate(scenario, 1);
    let terms: Vec<_> = model.target().map(|id| (id, matches!(model.term(id), Term::TreeLikelihood(_)))).collect();
    let mut chain = default_chain(model, operators, 1);
    chain.cycle();
    let power = |step: i32| (f64::from(step) / 24.0).powi(3);
    let stone = |step| {
        chain
            .edit(|model| model.set_powers(terms.iter().map(|&(id, data)| (id, if data { power(step) } else { 1.0 }))));
        chain.retune(power(step));
        let weight = |_| {
            chain.cycle();
            (power(step + 1) - power(step)) * chain.model().log_likelihood()
        };
        log_mean_exp(&(0..900).map(weight).collect::<Vec<_>>()[100..])
    };
    (0..24).rev().map(stone).sum()
}

#[test]
fn data_that_is_all_missing_gives_zero() {
    let scenario = Scenario { missing: 1.0, rich: true, ..Scenario::RELAXED };
    mean(fitted(scenario, 0.05, 1)).assert_agrees(Mean::exact(0.0), "log marginal likelihood");
}

#[test]
fn agrees_with_stepping_stones_where_clades_are_certain() {
    let scenario = Scenario { tips: 7, sites: 150, rate: 0.1, rich: true, ..Scenario::RELAXED };
    let expected = stepping_stones(scenario);
    assert!(expected.error < 0.2);
    mean(fitted(scenario, 0.05, 1)).assert_agrees(mean(expected), "log marginal likelihood");
}

#[test]
fn errors_match_the_spread_over_seeds() {
    let estimates: Vec<_> = (0..16).map(|seed| fitted(Scenario { sites: 60, ..Scenario::STRICT }, 0.3, seed)).collect();
    let centre = Mean::of_draws(estimates.iter().map(|estimate| estimate.value)).value;
    let squares: f64 = estimates.iter().map(|estimate| ((estimate.value - centre) / estimate.error).powi(2)).sum();
    // The central 99.9% of a chi-squared distribution with 15 degrees of freedom.
    assert!((3.1..39.7).contains(&squares), "{squares}");
}

#[test]
fn a_seed_fixes_the_estimate_for_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fitted(Scenario { tips: 5, sites: 30, ..Scenario::RELAXED }, 0.05, 1))
    });
    assert_eq!(one, three);
}

#[test]
fn trees_with_polytomies_agree_with_stepping_stones() {
    // The first path ends at the prior, and the second at a fit.
    for sites in [40, 150] {
        let scenario = Scenario { tips: 20, sites, rate: 0.005, ..Scenario::STRICT };
        mean(fitted(scenario, 0.15, 1)).assert_agrees(mean(stepping_stones(scenario)), "log marginal likelihood");
    }
}

#[test]
fn an_estimator_that_is_rebuilt_after_every_piece_gives_the_same() {
    // The first path ends at the prior, and the second at a fit.
    for sites in [40, 150] {
        let scenario = Scenario { tips: 20, sites, rate: 0.005, ..Scenario::STRICT };
        let fresh = estimator(scenario, 0.5, 1);
        let mut rebuilt = fresh.clone();
        while rebuilt.advance().unwrap() {
            let mut bytes = Vec::new();
            ciborium::into_writer(&rebuilt.progress(), &mut bytes).unwrap();
            rebuilt = fresh.clone();
            rebuilt.resume(ciborium::from_reader(&bytes[..]).unwrap()).unwrap();
        }
        assert!(format!("{:?}", rebuilt.progress()).contains("Stage {"), "{sites}");
        assert_eq!(rebuilt.estimate(), fitted(scenario, 0.5, 1));
    }
}

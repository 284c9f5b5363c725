//! Nested sampling against sums over a grid.

use ferine::data::alignment::{Alignment, MISSING};
use ferine::data::patterns::Patterns;
use ferine::data::tree::Tree;
use ferine::evidence::Piecewise;
use ferine::evidence::nested::{Outcome, Sampler, Settings};
use ferine::model::*;
use ferine::sampler::operators::{Kind, ScaleMode};

use crate::support::judge::Mean;
use crate::support::{Build, adaptive, default_chain, entries, rng, tips};

const SAME: usize = 80;
const DIFFERENT: usize = 20;

/// Two sequences a fixed two units of time apart under Jukes and Cantor's model, with a uniform prior on the rate.
fn run(upper: f64, missing: bool, seed: u64) -> (Outcome, Slot) {
    let (mut model, tree) = (Model::default(), Tree::ladder(&tips([0.0; 2])));
    let second = if missing { vec![MISSING; SAME + DIFFERENT] } else { [vec![1; SAME], vec![2; DIFFERENT]].concat() };
    let alignment = Alignment { taxa: tree.taxa().to_vec(), rows: vec![vec![1; SAME + DIFFERENT], second] };
    let (tree, rate) = (model.state_mut().add_tree(tree), model.bounded(0.1, 0.0, upper));
    model.prior("rate", Family::Uniform(0.0, upper), Statistic::Parameter(entries(&[rate])));
    let clock = model.add_clock(Clock::Strict(rate));
    let sites = Substitution { exchanges: Exchanges::Hky(model.value(1.0)), frequencies: [model.value(0.25); 4] };
    let mut likelihood = TreeLikelihood::new(model.state(), tree, clock);
    let patterns = Patterns::new(&alignment, 0..SAME + DIFFERENT);
    likelihood.add_partition(model.state(), &patterns, SiteModel::new(sites)).unwrap();
    model.factor("likelihood", Term::TreeLikelihood(likelihood));
    model.reset();
    let chain = default_chain(model, vec![adaptive(1.0, Kind::Scale(entries(&[rate]), ScaleMode::One))], seed);
    let settings = Settings { live_points: 48, ..Settings::default() };
    let mut sampler = Sampler::new(chain, settings, rng(seed), &|_, _| ()).unwrap();
    sampler.runs.iter_mut().for_each(|run| while run.advance().unwrap() {});
    (sampler.outcome().unwrap(), rate)
}

/// The log evidence, the information and the mean rate. Beyond a rate of one the likelihood is negligible.
fn exact(upper: f64) -> [f64; 3] {
    let log_likelihood = |rate: f64| {
        let change = -0.25 * (-8.0 / 3.0 * rate).exp_m1();
        SAME as f64 * (0.25 - 0.75 * change).ln() + DIFFERENT as f64 * (0.25 * change).ln()
    };
    let grid = || (0..10_000).map(|step| (f64::from(step) + 0.5) * 1e-4);
    let sum = |of: &dyn Fn(f64) -> f64| grid().map(|rate| of(rate) * log_likelihood(rate).exp()).sum::<f64>();
    let (total, evidence) = (sum(&|_| 1.0), (sum(&|_| 1.0) * 1e-4 / upper).ln());
    [evidence, sum(&log_likelihood) / total - evidence, sum(&|rate| rate) / total]
}

fn assert_calibrated(upper: f64, seeds: u64) {
    let (runs, [evidence, information, mean]) = ((0..seeds).map(|seed| run(upper, false, seed)), exact(upper));
    let runs: Vec<_> = runs.collect();
    let check = |what: &str, expected: f64, of: &dyn Fn(&Outcome, Slot) -> f64| {
        Mean::of_draws(runs.iter().map(|run| of(&run.0, run.1))).assert_agrees(Mean::exact(expected), what);
    };
    check("evidence", evidence, &|run, _| run.log_evidence.value);
    check("information", information, &|run, _| run.information);
    check("rate", mean, &|run, rate| Mean::of_draws(run.samples.iter().map(|state| state[rate])).value);
    let scores = runs.iter().map(|(run, _)| (run.log_evidence.value - evidence) / run.log_evidence.error);
    let spread = (scores.map(|score| score * score).sum::<f64>() / seeds as f64).sqrt();
    assert!((spread - 1.0).abs() < 3.5 / (2.0 * seeds as f64).sqrt(), "the spread is {spread} stated errors");
}

#[test]
fn the_evidence_its_error_and_the_samples_are_right() {
    assert_calibrated(2.0, 30);
}

#[test]
fn a_plateau_of_saturated_trees_is_crossed_and_counted() {
    // Above a rate of about ten, which is 95% of the prior, all likelihoods tie.
    assert_calibrated(200.0, 12);
}

#[test]
fn a_flat_likelihood_is_exact_and_gives_the_prior() {
    let (outcome, rate) = run(2.0, true, 1);
    assert!((outcome.log_evidence.value - 100.0 * 0.25f64.ln()).abs() < 1e-9 && outcome.log_evidence.error < 1e-9);
    assert!(outcome.information < 1e-9 && outcome.ess > 40.0 && !outcome.runs_disagree);
    Mean::of_draws(outcome.samples.iter().map(|state| state[rate])).assert_agrees(Mean::exact(1.0), "rate");
}

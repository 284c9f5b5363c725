//! MCMCTree's densities against their definitions, and the fitted likelihood against differences of the plain one.

use std::collections::HashSet;

use ferine::data::alignment::Alignment;
use ferine::data::alphabet::Alphabet;
use ferine::data::patterns::Patterns;
use ferine::data::rollback::Verdict;
use ferine::data::tree::{Tree, TreeBuilder};
use ferine::fit::{Linked, Matrix, SiteKind, fit_lengths};
use ferine::likelihood::{Category, Generator, Process, Pruner, Scores, pairs};
use ferine::model::*;
use ferine::simulate::Sites;
use rand::RngExt;

use crate::support::*;

fn integral(density: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let width = (to - from) / 40_000.0;
    (0..40_000).map(|cell| density(from + (f64::from(cell) + 0.5) * width) * width).sum()
}

#[test]
fn each_calibration_has_a_mass_of_one_and_its_tails() {
    let (lower, upper) = (SoftBound { age: 1.0, tail: 0.1 }, SoftBound { age: 2.0, tail: 0.2 });
    let skews = [Skew { location: 2.0, scale: 0.3, shape: -4.0 }, Skew { location: 2.0, scale: 0.5, shape: 30.0 }];
    for calibration in [
        SoftCalibration::Between(lower, upper),
        SoftCalibration::Upper(upper),
        SoftCalibration::Lower(lower, 0.2, 0.5),
        SoftCalibration::Gamma(9.0, 4.0),
        SoftCalibration::SkewNormal(skews[0]),
        SoftCalibration::SkewStudent(skews[1], 5.0),
        SoftCalibration::Mixture(0.3, skews),
    ] {
        let mass = |from: f64, to: f64| integral(|log| (log + calibration.log_density(log.exp())).exp(), from, to);
        assert!((mass(-14.0, 14.0) - 1.0).abs() < 1e-4, "{calibration:?}");
        let [lower, upper] = calibration.bounds();
        assert!(lower.is_none_or(|bound| (mass(-14.0, bound.age.ln()) - bound.tail).abs() < 4e-3), "{calibration:?}");
        assert!(upper.is_none_or(|bound| (mass(bound.age.ln(), 14.0) - bound.tail).abs() < 4e-3), "{calibration:?}");
    }
}

/// (((a, b), c), (d, e)), with nodes 5 to 8 at 0.2, 0.7, 0.4 and 1.5.
fn five_species() -> Tree {
    let mut builder = TreeBuilder::new(&tips([0.0; 5]));
    let pair = builder.join(0, 1, 0.2);
    let (left, right) = (builder.join(pair, 2, 0.7), builder.join(3, 4, 0.4));
    builder.join(left, right, 1.5);
    builder.finish()
}

#[test]
fn the_kernel_is_yang_and_rannalas() {
    for [birth, death, share] in [[2.0, 1.0, 0.3], [1.0, 3.0, 0.8], [1.0 + 1e-7, 1.0, 0.1]] {
        let decay = |age: f64| f64::exp((death - birth) * age);
        let survival =
            |age: f64| share * (birth - death) / (share * birth + (birth * (1.0 - share) - death) * decay(age));
        let kernel = |age: f64| birth * survival(age).powi(2) * decay(age) / (share - survival(1.5) * decay(1.5));
        let density = |is_conditional: bool| {
            let mut model = Model::default();
            let tree = model.state_mut().add_tree(five_species());
            let given = Vec::from_iter(is_conditional.then(|| model.add_clade(tree, vec![0, 2])));
            model.factor("kernel", Term::density(AgeKernel::new(tree, [birth, death, share], given)));
            model.reset();
            model.log_posterior()
        };
        let ordered = |ages: &[f64], mass: f64| {
            ages.iter().zip(1..).map(|(&age, rank)| (f64::from(rank) * kernel(age) / mass).ln()).sum::<f64>()
        };
        assert!((density(false) - ordered(&[0.2, 0.4, 0.7], 1.0)).abs() < 1e-6);
        assert!((density(true) - ordered(&[0.2, 0.4], integral(kernel, 0.0, 0.7))).abs() < 1e-6);
    }
}

#[test]
fn scores_are_the_slopes_of_the_likelihood() {
    let (tree, rng) = (five_species(), &mut rng(1));
    for alphabet in [Alphabet::nucleotides(), Alphabet::amino_acids()] {
        let (states, codes) = (alphabet.states().len(), alphabet.sets().len() as u8);
        let rows = (0..5).map(|_| (0..301).map(|_| rng.random_range(1..codes)).collect()).collect();
        let patterns =
            Patterns::in_alphabet(alphabet, &Alignment { taxa: tree.taxa().to_vec(), rows }, (0..301).chain(0..9));
        let shares = (1..=states).map(|state| 2.0 * state as f64 / (states * (states + 1)) as f64);
        let generator = Generator::reversible(pairs(states).map(|_| rng.random_range(0.2..2.0)), shares);
        let process = Process { generator, categories: [0.3, 1.7].map(|rate| Category { rate, weight: 0.5 }).into() };
        let lengths: Vec<_> = (0..9).map(|node| tree.duration(node)).collect();
        let (gradient, mut pruner) =
            (Scores::new(&patterns, &tree, &lengths, &process, false).gradient, Pruner::new(&patterns, 2));
        for node in tree.branches() {
            let [above, below] = [1e-5, -1e-5].map(|step| {
                let mut lengths = lengths.clone();
                lengths[node] += step;
                let value = pruner.evaluate(&tree, &lengths, &process, None);
                pruner.finish(Verdict::Accept);
                value
            });
            assert!(((above - below) / 2e-5 / gradient[node] - 1.0).abs() < 1e-5, "{states} states, node {node}");
        }
    }
}

#[test]
fn a_fit_finds_true_lengths_and_its_expansion_follows_the_likelihood_in_any_transform() {
    let (tree, kind) = (five_species(), SiteKind { matrix: Matrix::Jc69, categories: 1 });
    let truth: Vec<_> = (0..9).map(|node| if node == 1 { 0.0 } else { 0.1 * tree.duration(node) }).collect();
    let sites =
        Sites { count: 40_000, exchanges: [1.0; 6], frequencies: [0.25; 4], gamma_shape: 1.0, gamma_categories: 1 };
    let patterns = Patterns::new(&sites.draw(&tree, &truth, &mut rng(2)), 0..sites.count);
    let fit = fit_lengths(&tree, &patterns, &kind);
    assert!((0..6).all(|node| (fit.lengths[node] - truth[node]).abs() < 0.005) && fit.lengths[1] < 1e-4, "{fit:?}");
    let doubled: Vec<_> = fit.lengths.iter().map(|length| 2.0 * length).collect();
    assert!((Linked::new(&tree, &doubled, &patterns, &kind, None).log_likelihood - fit.log_likelihood).abs() < 0.01);

    let mut values = HashSet::new();
    for transform in [Transform::None, Transform::Root, Transform::Log, Transform::Arcsine(4)] {
        let mut model = Model::default();
        let state = model.state_mut();
        let (id, one) = (state.add_tree(tree.clone()), state.add_value(1.0));
        let rates = state.add_branch_reals(id, 1.0, (0.0, f64::INFINITY));
        tree.branches()
            .for_each(|node| state.set_value(rates.slot(node), 1.02 * fit.lengths[node] / tree.duration(node)));
        let clock = ListedClock::new(
            state,
            id,
            BranchRule::Drift(Drift { rates, mean: one, variance: one, is_autocorrelated: false }),
        );
        let clock = model.add_clock(Clock::Listed(clock));
        let mut exact = TreeLikelihood::new(model.state(), id, clock);
        let site = kind.add_to(model.state_mut(), &patterns).model;
        exact.add_partition(model.state(), &patterns, site).unwrap();
        let approximate = Approximation::new(model.state(), id, clock, &fit.expansion, transform).unwrap();
        let terms = [model.add_term("", Term::TreeLikelihood(exact)), model.add_term("", Term::density(approximate))];
        model.set_target(&terms);
        model.reset();
        let [exact, approximate] = terms.map(|term| model.log_density(&[term]));
        assert!((approximate / (exact - fit.log_likelihood) - 1.0).abs() < 0.05, "{transform:?}");
        assert!(values.insert(approximate.to_bits()));
        for (node, verdict) in [(5, Verdict::Accept), (7, Verdict::Reject), (8, Verdict::Accept)] {
            model.state_mut().set_height(id, node, 1.01 * tree.height(node));
            model.state_mut().set_value(rates.slot(node - 5), 0.1);
            model.evaluate();
            model.finish(verdict);
        }
        let cached = model.log_posterior();
        model.reset();
        assert!((model.log_posterior() - cached).abs() < 1e-6);
    }
}

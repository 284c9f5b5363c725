//! Densities against values calculated in other ways.

use ferine::data::tree::{Tree, TreeBuilder};
use ferine::model::*;
use statrs::distribution::{self as reference, Continuous};

use crate::support::simulate::{coalescent_tree, gamma_rates, yule_tree};
use crate::support::{Build, on_tree, rng, tips};

#[track_caller]
fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-8 * (1.0 + expected.abs()), "{got}, not {expected}");
}

/// Simpson's rule.
fn integral(from: f64, to: f64, function: impl Fn(f64) -> f64) -> f64 {
    let width = (to - from) / 500.0;
    let panel = |left: f64| function(left) + 4.0 * function(left + 0.5 * width) + function(left + width);
    (0..500).map(|index| panel(from + f64::from(index) * width)).sum::<f64>() * width / 6.0
}

fn integrated_coalescent(tree: &Tree, size: impl Fn(f64) -> f64) -> f64 {
    let mut heights: Vec<f64> = (0..tree.node_count()).map(|node| tree.height(node)).collect();
    heights.sort_by(f64::total_cmp);
    let pressure = heights.windows(2).map(|ends| {
        let spans = |&node: &usize| tree.height(node) <= ends[0] && tree.ceiling(node) >= ends[1];
        let lineages = tree.branches().filter(spans).count() as f64;
        0.5 * lineages * (lineages - 1.0) * integral(ends[0], ends[1], |height| 1.0 / size(height))
    });
    -pressure.sum::<f64>() - tree.internal_nodes().map(|node| size(tree.height(node)).ln()).sum::<f64>()
}

/// Four tips, with two coalescences at the height of the oldest tip.
fn tied_tree() -> Tree {
    let mut builder = TreeBuilder::new(&tips([0.0, 0.0, 1.0, 0.5]));
    let first = builder.join(0, 1, 1.0);
    let second = builder.join(first, 2, 1.0);
    builder.join(second, 3, 2.0);
    builder.finish()
}

#[test]
fn coalescents_equal_their_integrals() {
    let dated = coalescent_tree(&tips([0.0, 0.0, 0.4, 0.4, 1.0, 2.5, 0.1]), 2.0, 0.0, &mut rng(1));
    for tree in [dated, tied_tree(), Tree::ladder(&tips([0.0, 0.7]))] {
        let density = |growth: fn(Slot) -> Option<Growth>, value: f64, half_time: Option<f64>| {
            on_tree(&tree, |model, tree| {
                let (growth, half_time) = (growth(model.value(value)), half_time.map(|time| model.value(time)));
                Term::density(Coalescent::new(tree, Demography { size: model.value(3.0), growth, half_time }))
            })
        };
        assert_close(density(|_| None, 0.0, None), integrated_coalescent(&tree, |_| 3.0));
        for rate in [0.8, 1e-13, 0.0, -0.5] {
            let expected = integrated_coalescent(&tree, |height| 3.0 * (-rate * height).exp());
            assert_close(density(|slot| Some(Growth::Rate(slot)), rate, None), expected);
        }
        let expected = integrated_coalescent(&tree, |height| 3.0 * 0.5f64.powf(height / 1.5));
        assert_close(density(|slot| Some(Growth::DoublingTime(slot)), 1.5, None), expected);
        for (rate, half_time) in [(1.2, 2.0), (0.3, 1.0)] {
            let c = 1.0 / (f64::exp(rate * half_time) - 2.0);
            let expected = integrated_coalescent(&tree, |height| 3.0 * (1.0 + c) / (1.0 + c * (rate * height).exp()));
            assert_close(density(|slot| Some(Growth::Rate(slot)), rate, Some(half_time)), expected);
        }
    }
}

#[test]
fn birth_death_follows_from_the_probability_of_one_sampled_descendant() {
    let tree = yule_tree(&tips([0.0; 6]), 1.0, &mut rng(1));
    for (birth, death, sampling) in [(1.3, 0.0, 1.0), (2.0, 1.5, 1.0), (2.0, 0.5, 0.3), (2.0, 1.0, 0.5)] {
        // Stadler (2009): given an origin with a flat prior, the other nodes' heights have densities birth p1(height).
        let one_descendant = |height: f64| {
            let decay = f64::exp((death - birth) * height);
            let base = sampling * birth + (birth * (1.0 - sampling) - death) * decay;
            sampling * (birth - death) * (birth - death) * decay / (base * base)
        };
        let root = tree.height(tree.root());
        let origin: f64 =
            (0..80).map(|unit| root + f64::from(unit)).map(|at| integral(at, at + 1.0, one_descendant)).sum();
        let nodes: f64 = tree.internal_nodes().map(|node| (birth * one_descendant(tree.height(node))).ln()).sum();
        for (scaling, factor) in [
            (BirthDeathScaling::Unscaled, 1.0),
            (BirthDeathScaling::TimesOnly, 720.0),
            (BirthDeathScaling::Oriented, 6.0),
            (BirthDeathScaling::Labeled, 32.0 / 120.0),
        ] {
            let got = on_tree(&tree, |model, tree| {
                let [growth, turnover, sampled] = [birth - death, death / birth, sampling].map(|x| model.value(x));
                Term::density(BirthDeath::new(tree, growth, Some(turnover), Some(sampled), scaling))
            });
            assert_close(got, nodes + (factor * birth * origin).ln());
        }
    }
}

#[test]
fn the_ctmc_scale_prior_is_a_gamma_whose_rate_is_the_length() {
    let gamma = reference::Gamma::new(0.5, 4.5).unwrap();
    let got = on_tree(&tied_tree(), |model, tree| Term::CtmcScale(vec![model.value(0.02), model.value(1.3)], tree));
    assert_close(got, gamma.ln_pdf(0.02) + gamma.ln_pdf(1.3));
}

#[test]
fn a_dirichlet_is_divided_by_its_sum_once_for_each_value() {
    let density = |values: [f64; 3]| {
        on_tree(&tied_tree(), |model, _| Term::Dirichlet {
            values: values.map(|value| model.value(value)).to_vec(),
            concentrations: vec![1.0, 2.0, 4.0],
            sum: 3.0,
        })
    };
    // 6! / (0! 1! 3!) = 120.
    assert_close(density([0.6, 0.9, 1.5]), f64::ln(120.0 * 0.3 * 0.125 / 27.0));
    assert_eq!(density([0.6, 0.9, 1.6]), f64::NEG_INFINITY);
    assert_eq!(density([-0.6, 2.1, 1.5]), f64::NEG_INFINITY);
}

#[test]
fn families_take_their_arguments_as_beast_does() {
    let mut state = State::default();
    let (a, b, x) = (state.add_value(1.7), state.add_value(0.6), 0.4);
    let lognormal = |form| Family::LogNormal(LogNormal { location: a, spread: b, form });
    let with_sigma = |mu: f64, sigma: f64| reference::LogNormal::new(mu, sigma).unwrap().ln_pdf(x);
    let variance = f64::ln(1.0 + 0.36 / 2.89);
    for (family, expected) in [
        (Family::Uniform(0.0, 4.0), -f64::ln(4.0)),
        (Family::Normal(a, b), reference::Normal::new(1.7, 0.6).unwrap().ln_pdf(x)),
        (lognormal(LogNormalForm::MuSigma), with_sigma(1.7, 0.6)),
        (lognormal(LogNormalForm::MuPrecision), with_sigma(1.7, f64::powf(0.6, -0.5))),
        (lognormal(LogNormalForm::MeanSigma), with_sigma(f64::ln(1.7) - 0.18, 0.6)),
        (lognormal(LogNormalForm::MeanStdev), with_sigma(f64::ln(1.7) - 0.5 * variance, variance.sqrt())),
        (Family::Exponential(a), reference::Exp::new(1.0 / 1.7).unwrap().ln_pdf(x)),
        (Family::Gamma(a, b), reference::Gamma::new(1.7, 1.0 / 0.6).unwrap().ln_pdf(x)),
        (Family::InverseGamma(a, b), reference::InverseGamma::new(1.7, 0.6).unwrap().ln_pdf(x)),
        (Family::Laplace(a, b), reference::Laplace::new(1.7, 0.6).unwrap().ln_pdf(x)),
        (Family::Beta(a, b), reference::Beta::new(1.7, 0.6).unwrap().ln_pdf(x)),
        (Family::OneOnX, -x.ln()),
    ] {
        assert_close(Distribution::from(family).log_density(&state, x), expected);
    }
}

#[test]
fn invariant_sites_leave_the_mean_rate_as_it_is() {
    // A shape of one has the quantiles -ln(1 - p).
    let medians = [7.0, 5.0, 3.0, 1.0].map(|eighths: f64| -(eighths / 8.0).ln());
    let exponential = medians.map(|median| 4.0 * median / medians.iter().sum::<f64>()).to_vec();
    for (shape, speeds) in [
        (None, vec![1.0]),
        (Some(1.0), exponential),
        (Some(0.15), gamma_rates(0.15, 4)),
        (Some(30.0), gamma_rates(30.0, 6)),
    ] {
        let mut state = State::default();
        let [quarter, rate, invariant] = [0.25, 0.5, 0.2].map(|value| state.add_value(value));
        let model = SiteModel {
            rate: Some((rate, 3.0)),
            gamma: shape.map(|shape| (state.add_value(shape), speeds.len())),
            invariant: Some(invariant),
            ..SiteModel::new(Substitution { exchanges: Exchanges::Hky(rate), frequencies: [quarter; 4] })
        };
        let mut categories = Vec::new();
        model.categories(&state, &mut categories);
        assert_eq!(categories.len(), speeds.len() + 1);
        let expected = speeds.iter().map(|speed| (1.5 * speed / 0.8, 0.8 / speeds.len() as f64)).chain([(0.0, 0.2)]);
        for (category, (rate, weight)) in categories.iter().zip(expected) {
            assert_close(category.rate, rate);
            assert_close(category.weight, weight);
        }
    }
}

#[test]
fn growth_beyond_floating_point_has_no_density() {
    let density = on_tree(&Tree::ladder(&tips([0.0, 0.5, 0.7])), |model, tree| {
        let growth = Some(Growth::Rate(model.value(5000.0)));
        Term::density(Coalescent::new(tree, Demography { size: model.value(1.0), growth, half_time: None }))
    });
    assert_eq!(density, f64::NEG_INFINITY);
}

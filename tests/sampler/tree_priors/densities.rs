//! Each density against numerical integrals of its definition.

use statrs::distribution::{Continuous, Gamma};

use super::*;
use ferine::model::*;

const HEIGHTS: [f64; 9] = [0.0, 0.4, 0.2, 1.1, 0.5, 0.9, 1.6, 2.0, 3.5];

/// (((0, 3), (1, 2)), 4), whose nodes are 6, 5, 7 and 8.
fn example() -> Tree {
    tree(&HEIGHTS, &[[1, 2], [0, 3], [5, 6], [7, 4]])
}

/// The coalescent by the midpoint rule. Each event lies on the edge of a slice.
fn coalescent(samples: &[f64], merges: &[f64], size: impl Fn(f64) -> f64) -> f64 {
    let slice = |index: i32| {
        let height = (f64::from(index) + 0.5) * 1e-4;
        let count = |events: &[f64]| events.iter().filter(|&&event| event < height).count() as f64;
        let lineages = count(samples) - count(merges);
        if lineages > 1.0 { 1e-4 * 0.5 * lineages * (lineages - 1.0) / size(height) } else { 0.0 }
    };
    -(0..35_000).map(slice).sum::<f64>() - merges.iter().map(|&height| size(height - 1e-12).ln()).sum::<f64>()
}

fn whole(size: impl Fn(f64) -> f64) -> f64 {
    coalescent(&HEIGHTS[..5], &HEIGHTS[5..], size)
}

fn stepwise<'a>(ends: &'a [f64], sizes: &'a [f64]) -> impl Fn(f64) -> f64 {
    move |height| sizes[ends.iter().filter(|&&end| end < height).count()]
}

#[test]
fn expansion_growth() {
    for (rate, share) in [(1.3, 0.1), (0.0, 0.5), (1.3, 0.0), (1.3, 1.0), (900.0, 0.2)] {
        let mut demography = None;
        let value = log_density(&example(), |model, tree| {
            let [size, pace, ancestral] = [2.0, rate, share].map(|value| model.value(value));
            let growth = Some(Growth::Expansion { pace, is_doubling_time: false, ancestral });
            demography = Some((Demography { size, growth, half_time: None }, model.state().clone()));
            Coalescent::new(tree, Demography { size, growth, half_time: None })
        });
        assert_close(value, whole(|height| 2.0 * (share + (1.0 - share) * (-rate * height).exp())), 1e-7);
        let (demography, state) = demography.unwrap();
        let later = demography.after(&state, 0.7, 4.0);
        let curve = demography.curve(&state, 0.0);
        assert_close((curve.intensity(later) - curve.intensity(0.7)) / 2.0, 4.0, 1e-10);
    }
}

#[test]
fn parts_of_a_tree_count_time_from_their_youngest_sample() {
    for (include, exclude, samples, merges) in [
        (vec![1, 2], vec![], vec![0.2, 0.4], vec![0.9]),
        (vec![], vec![vec![0, 3], vec![1, 2]], vec![0.5, 0.9, 1.6], vec![2.0, 3.5]),
        // These two taxa are no clade, and stand for all below their ancestor.
        (vec![1, 3], vec![vec![1, 2]], vec![0.0, 0.9, 1.1], vec![1.6, 2.0]),
    ] {
        let value = log_density(&example(), |model, tree| {
            let include = (!include.is_empty()).then(|| model.add_clade(tree, include));
            let exclude = exclude.into_iter().map(|tips| model.add_clade(tree, tips)).collect();
            let (size, growth) = (model.value(2.0), Some(Growth::Rate(model.value(0.8))));
            Coalescent::within(tree, Demography { size, growth, half_time: None }, Scope { include, exclude })
        });
        assert_close(value, coalescent(&samples, &merges, |height| 2.0 * (0.8 * (samples[0] - height)).exp()), 1e-7);
    }
}

#[test]
fn skygrids_and_skyrides() {
    let logs = [0.3, -0.5, 1.0, 0.6];
    let field = |spacing: &dyn Fn(&mut Model) -> Spacing, ploidy: &[f64]| {
        log_density(&example(), |model, tree| {
            let (log_sizes, precision) = (logs.map(|log| model.value(log)).into(), model.value(2.0));
            let ploidy = positive(model, ploidy);
            Skygrid::new(Grid { trees: vec![tree], ploidy, log_sizes, precision, spacing: spacing(model) })
        })
    };
    let walk = |weights: [f64; 3]| {
        1.5 * (f64::ln(2.0) - 1.837877) - (weights[0] * 0.64 + weights[1] * 2.25 + weights[2] * 0.16)
    };
    // The epochs' middles lie at 0.45, 1.25, 1.8 and 2.75.
    for (smoothing, weights) in [
        (Smoothing::Uniform, [1.0; 3]),
        (Smoothing::ByTime, [0.8, 0.55, 0.95].map(f64::recip)),
        (Smoothing::ByShareOfRoot, [0.8, 0.55, 0.95].map(|time| 3.5 / time)),
    ] {
        let expected = whole(stepwise(&HEIGHTS[5..], &logs.map(f64::exp))) + walk(weights);
        assert_close(field(&|_| Spacing::Coalescences(smoothing), &[]), expected, 1e-9);
    }
    let points = [0.3, 1.8, 5.0];
    let expected = whole(stepwise(&points, &logs.map(|log| 0.25 * log.exp()))) + walk([1.0; 3]);
    assert_close(field(&|model| Spacing::Points(positive(model, &points)), &[0.25]), expected, 1e-9);
}

#[test]
fn skylines() {
    let skyline = |sizes: &[f64], groups: &[f64]| {
        log_density(&example(), |model, tree| Skyline::new(tree, positive(model, sizes), positive(model, groups)))
    };
    assert_close(skyline(&[2.0, 0.5, 3.0], &[1.0, 2.0, 1.0]), whole(stepwise(&[0.9, 2.0], &[2.0, 0.5, 3.0])), 1e-9);
    let mut events = HEIGHTS;
    events.sort_by(f64::total_cmp);
    let line = |height: f64| if height < 1.6 { 2.0 - 1.5 * height / 1.6 } else { 0.5 + 2.5 * (height - 1.6) / 1.9 };
    let middles: Vec<_> = events.windows(2).map(|pair| line(0.5 * (pair[0] + pair[1]))).collect();
    assert_close(skyline(&[2.0, 0.5, 3.0], &[2.0, 2.0]), whole(stepwise(&events[1..], &middles)), 1e-9);
    for groups in [[1.5, 2.5], [0.0, 4.0], [2.0, 3.0]] {
        assert_eq!(skyline(&[1.0, 1.0], &groups), f64::NEG_INFINITY);
    }
}

#[test]
fn a_gamma_chain() {
    for (shape, jeffreys) in [(1.0, true), (2.5, false)] {
        let value = log_density(&example(), |model, _| GammaChain {
            values: positive(model, &[2.0, 0.5, 3.0]),
            shape,
            jeffreys,
        });
        let step = |mean: f64, next| Gamma::new(shape, shape / mean).unwrap().ln_pdf(next);
        assert_close(value, step(2.0, 0.5) + step(0.5, 3.0) - if jeffreys { f64::ln(2.0) } else { 0.0 }, 1e-12);
    }
}

#[test]
fn serial_sampling_solves_its_differential_equations() {
    let (birth, death, sampling, origin) = (1.5, 0.6, 0.4, 4.0);
    for last in [None, Some(0.3)] {
        // The chance of leaving no sample, and the logarithm of a branch's density, by the midpoint method.
        let slopes = |none: f64| {
            [
                death - (birth + death + sampling) * none + birth * none * none,
                2.0 * birth * none - birth - death - sampling,
            ]
        };
        let (mut none, mut logs) = (1.0 - last.unwrap_or(0.0), vec![0.0]);
        for step in 0..40_000 {
            let [change, growth] = slopes(none + 0.5e-4 * slopes(none)[0]);
            none += 1e-4 * change;
            logs.push(logs[step] + 1e-4 * growth);
        }
        let (tree, at) = (example(), |height: f64| logs[(height * 1e4).round() as usize]);
        let branches: f64 = (0..9).map(|node| at(tree.ceiling(node).min(origin)) - at(tree.height(node))).sum();
        let expected = branches + 4.0 * f64::ln(birth * sampling) + f64::ln(last.unwrap_or(sampling));
        let forms: [(fn(_) -> _, _); 3] = [
            (SerialRates::Plain, [birth, death, sampling]),
            (SerialRates::RelativeDeath, [birth, 0.4, sampling]),
            (SerialRates::Epidemic, [1.5, 1.0, 0.4]),
        ];
        for (form, rates) in forms {
            let value = |origin| {
                log_density(&tree, |model, tree| {
                    let (rates, final_sample) =
                        (form(rates.map(|rate| model.value(rate))), last.map(|it| model.value(it)));
                    SerialBirthDeath::new(tree, SerialProcess { rates, origin: model.value(origin), final_sample })
                })
            };
            assert_close(value(origin), expected, 1e-7);
            assert_eq!(value(3.4), f64::NEG_INFINITY);
        }
    }
}

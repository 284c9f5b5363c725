//! Under the exact correction, calibrated ages follow their calibrations.

use ferine::model::*;
use ferine::sampler::operators::{Kind, ScaleMode};

use super::*;
use crate::support::judge::Mean;
use crate::support::*;

/// ((((0, 1), 2), (3, 4)), 5), 6), with the ages 1, 2, 1.5, 3, 4 and 5.
fn example() -> Tree {
    tree(
        &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.5, 3.0, 4.0, 5.0],
        &[[0, 1], [7, 2], [3, 4], [8, 9], [10, 5], [11, 6]],
    )
}

#[test]
fn the_ages_and_the_birth_rate_keep_their_priors() {
    let all = (0..7).collect::<Vec<_>>();
    for points in [
        vec![(&all[..3], false, 2.0)],
        vec![(&all[..2], true, 2.0)],
        vec![(&all[..2], false, 1.0), (&all[..6], false, 4.0)],
        vec![(&all[..3], false, 2.0), (&all[3..5], false, 1.9)],
        vec![(&all[..2], false, 1.0), (&all[3..5], false, 1.2), (&all[..6], false, 4.0)],
        vec![(&all[..3], false, 2.0), (&all[3..5], false, 1.9), (&all[..], false, 5.0)],
    ] {
        let mut model = Model::default();
        let (tree, rate) = (model.state_mut().add_tree(example()), model.bounded(0.5, 0.0, f64::INFINITY));
        model.factor("", Term::density(BirthDeath::new(tree, rate, None, None, BirthDeathScaling::Unscaled)));
        let (mut clades, mut statistics) = (Vec::new(), vec![(Statistic::Parameter(entries(&[rate])), 0.6)]);
        for &(tips, is_stem, mean) in &points {
            let clade = model.add_clade(tree, tips.to_vec());
            clades.push((clade, is_stem));
            statistics.push((if is_stem { Statistic::Stem(clade) } else { Statistic::Tmrca(clade) }, mean));
        }
        for (statistic, mean) in &statistics {
            model.prior("", Family::Uniform(0.6 * mean, 1.4 * mean), statistic.clone());
        }
        model.factor("", Term::density(YuleCorrection::new(model.inputs(), rate, Marginal::Exact, clades).unwrap()));
        model.reset();
        let mut operators = tree_operators(&model, tree);
        operators.push(adaptive(5.0, Kind::Scale(entries(&[rate]), ScaleMode::One)));
        let (mut chain, mut series) = (chain(model, operators, 1), vec![Vec::new(); statistics.len()]);
        for _ in 0..3000 {
            chain.advance(60);
            series.iter_mut().zip(&statistics).for_each(|(series, it)| series.extend(chain.model().statistic(&it.0)));
        }
        for (series, (_, mean)) in series.iter().zip(&statistics) {
            Mean::of_chain(series).assert_agrees(Mean::exact(*mean), &format!("a mean under {points:?}"));
        }
    }
}

#[test]
fn the_other_corrections_are_those_worked_by_hand() {
    let correction = |marginal| {
        log_density(&example(), |model, tree| {
            let clades = [vec![0, 1, 2, 3, 4], vec![0, 1]].map(|tips| (model.add_clade(tree, tips), false));
            let rate = model.value(0.5);
            YuleCorrection::new(model.inputs(), rate, marginal, clades.into()).unwrap()
        })
    };
    let (young, old) = (f64::exp(-0.5), f64::exp(-1.5));
    let nodes = 0.25 * young * old;
    assert_close(correction(Marginal::Approximate), -f64::ln(nodes * (1.0 - old).powi(2) * old), 1e-12);
    assert_close(
        correction(Marginal::Ranked),
        -f64::ln(nodes * (young - old).powi(2) / 2.0 * old.powi(3) / 6.0),
        1e-12,
    );
}

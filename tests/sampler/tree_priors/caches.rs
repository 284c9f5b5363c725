//! After any edit of heights, tips, topology or parameters, each tree prior's caches match a fresh evaluation.

use ferine::data::rollback::Verdict;
use ferine::model::*;
use ferine::sampler::Rng;
use rand::RngExt;

use super::*;
use crate::support::simulate::coalescent_tree;
use crate::support::*;

const TIPS: usize = 12;

/// A model with every prior, its free numbers, and the groups of its skylines.
fn model(rng: &mut Rng) -> (Model, Vec<Slot>, Vec<Vec<Slot>>) {
    let mut model = Model::default();
    let dated = tips((0..TIPS).map(|tip| if tip < 3 { 0.0 } else { rng.random() }));
    let trees = [(); 2].map(|()| model.state_mut().add_tree(coalescent_tree(&dated, 2.0, 0.0, rng)));
    let (tree, free) = (trees[0], positive(&mut model, &[1.0; 40]));
    let [size, rate, ancestral, precision, cut_off, ploidy] = free[..6] else { unreachable!() };
    model.state_mut().restrict(ancestral, 0.0, 1.0);
    let mut terms = Vec::new();
    let [small, large, pair] = [vec![4, 5, 6], vec![3, 4, 5, 6, 7], vec![0, 1]].map(|tips| model.add_clade(tree, tips));
    for (growth, half_time, include, exclude) in [
        (None, None, None, vec![]),
        (Some(Growth::Rate(rate)), None, None, vec![]),
        (Some(Growth::Rate(rate)), Some(model.value(3.0)), None, vec![]),
        (Some(Growth::Expansion { pace: rate, is_doubling_time: true, ancestral }), None, None, vec![]),
        (Some(Growth::Rate(rate)), None, Some(small), vec![]),
        (Some(Growth::Rate(rate)), None, None, vec![small, pair]),
        (None, None, Some(large), vec![pair]),
    ] {
        let demography = Demography { size, growth, half_time };
        terms.push(Term::density(Coalescent::within(tree, demography, Scope { include, exclude })));
    }
    let backwards: Vec<_> = free[6..10].iter().rev().copied().collect();
    let ride = |smoothing| (vec![tree], vec![], free[10..9 + TIPS].to_vec(), Spacing::Coalescences(smoothing));
    for (trees, ploidy, log_sizes, spacing) in [
        (vec![tree], vec![], free[6..].to_vec(), Spacing::Even(model.value(8.0))),
        (trees.to_vec(), vec![ploidy, size], free[6..20].to_vec(), Spacing::Even(cut_off)),
        (vec![tree], vec![], backwards, Spacing::Points(positive(&mut model, &[0.2, 1.0, 3.0]))),
        ride(Smoothing::Uniform),
        ride(Smoothing::ByShareOfRoot),
    ] {
        terms.push(Term::density(Skygrid::new(Grid { trees, ploidy, log_sizes, precision, spacing })));
    }
    let groups = vec![positive(&mut model, &[3.0, 4.0, 1.0, 3.0]), positive(&mut model, &[2.0, 1.0, 4.0, 2.0, 2.0])];
    terms.push(Term::density(Skyline::new(tree, free[6..10].to_vec(), groups[0].clone())));
    terms.push(Term::density(Skyline::new(tree, free[6..12].to_vec(), groups[1].clone())));
    let (rates, origin) = (SerialRates::Plain([rate, size, ploidy]), model.value(30.0));
    terms.push(Term::density(SerialBirthDeath::new(
        tree,
        SerialProcess { rates, origin, final_sample: Some(ancestral) },
    )));
    terms.push(Term::density(BirthDeath::new(tree, rate, None, None, BirthDeathScaling::Unscaled)));
    terms.push(Term::density(ExponentialProduct::new(tree, vec![2.0; TIPS - 1])));
    terms.into_iter().enumerate().for_each(|(index, term)| _ = model.factor(&index.to_string(), term));
    model.reset();
    (model, free, groups)
}

fn edit(state: &mut State, free: &[Slot], groups: &[Vec<Slot>], rng: &mut Rng) {
    let id = state.trees().nth(usize::from(rng.random_bool(0.1))).unwrap();
    let [node, other] = [(); 2].map(|()| rng.random_range(0..2 * TIPS - 1));
    let tree: &Tree = &state[id];
    let between =
        |lower: f64, upper: f64, rng: &mut Rng| lower + (upper.min(lower + 3.0) - lower) * rng.random::<f64>();
    match (rng.random_range(0..10), tree.parent_and_sibling(node)) {
        (0 | 1, _) => {
            let slot = free[rng.random_range(0..free.len())];
            state.set_value(slot, rng.random_range(0.3..2.0));
        }
        (2, _) => {
            let groups = &groups[node % 2];
            for change in [1.0, -1.0] {
                let slot = groups[rng.random_range(0..groups.len())];
                state.set_value(slot, state[slot] + change);
            }
        }
        (3 | 4, Some((joint, _))) if other != joint && tree.ceiling(other) > tree.height(node) => {
            let height = between(tree.height(node).max(tree.height(other)), tree.ceiling(other), rng);
            state.regraft(id, node, other);
            state.set_height(id, joint, height);
        }
        (5, Some((parent, _))) if tree.parent(other).is_some_and(|it| it != parent) => {
            if tree.height(node).max(tree.height(other)) < tree.ceiling(node).min(tree.ceiling(other)) {
                state.exchange(id, node, other);
            }
        }
        _ => {
            let height = between(tree.floor(node).max(-0.1), tree.ceiling(node), rng);
            state.set_height(id, node, if tree.is_tip(node) && rng.random_bool(0.2) { 0.0 } else { height });
        }
    }
}

#[test]
fn caches_match_a_fresh_evaluation() {
    let mut rng = rng(1);
    let (mut model, free, groups) = model(&mut rng);
    let (fresh, mut checked) = (model.clone(), 0);
    for _ in 0..6000 {
        edit(model.state_mut(), &free, &groups, &mut rng);
        if rng.random_bool(0.15) {
            let slot = free[rng.random_range(0..free.len())];
            model.state_mut().set_value(slot, rng.random_range(0.3..1.0));
        }
        let is_possible = model.evaluate().is_finite();
        if is_possible {
            let mut fresh = fresh.clone();
            *fresh.state_mut() = model.state().clone();
            fresh.reset();
            for term in model.target() {
                let (cached, expected) = (model.log_density(&[term]), fresh.log_density(&[term]));
                assert!(
                    (cached - expected).abs() < 1e-9 * (1.0 + expected.abs()),
                    "{term:?}: {cached}, not {expected}"
                );
            }
            checked += 1;
        }
        model.finish(if is_possible && rng.random() { Verdict::Accept } else { Verdict::Reject });
    }
    assert!(checked > 4000, "{checked}");
}

#[test]
fn an_epoch_that_the_root_has_left_costs_nothing_however_small_its_size() {
    let mut model = Model::default();
    let id = model.state_mut().add_tree(Tree::ladder(&tips([0.0; 3])));
    let log_sizes: Vec<_> = [0.0; 9].iter().map(|&log| model.value(log)).collect();
    let (precision, spacing, last) = (model.value(1e-6), Spacing::Even(model.value(8.0)), log_sizes[8]);
    model.factor(
        "",
        Term::density(Skygrid::new(Grid { trees: vec![id], ploidy: vec![], log_sizes, precision, spacing })),
    );
    model.reset();
    for height in [8.3, 9.7, 8.1, 10.0 / 1.1, 7.7] {
        model.state_mut().set(Entry::Root(id), height);
        model.evaluate();
        model.finish(Verdict::Accept);
    }
    model.state_mut().set_value(last, -100.0);
    assert_close(model.evaluate(), -0.005, 1e-12);
}

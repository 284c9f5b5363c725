//! Each move alone, from exact draws of a prior, changes no mean. The information is made up, so the rates give way.

use rand::SeedableRng;
use rand_distr::{Gamma, StandardNormal};

use super::*;
use crate::data::tree::{Tree, TreeBuilder};
use crate::model::{AgeKernel, Drift, DriftPrior, GammaDirichlet, ListedClock, SoftCalibration, SoftPrior};
use crate::simulate::numbered_tips;
use crate::summary::ess::mean_and_deviation;

const DRAWS: usize = 4000;

/// ((a, b), c), (d, e), with uniform ages below a root of Gamma(8, 8).
fn draw_tree(rng: &mut Rng) -> Tree {
    let (root, mut builder) = (rng.sample(Gamma::new(8.0, 0.125).unwrap()), TreeBuilder::new(&numbered_tips([0.0; 5])));
    let [first, second, third]: [f64; 3] = std::array::from_fn(|_| root * rng.random::<f64>());
    let pair = builder.join(0, 1, first.min(second));
    let (left, right) = (builder.join(pair, 2, first.max(second)), builder.join(3, 4, third));
    builder.join(left, right, root);
    builder.finish()
}

/// Follows a Brownian motion from node to middle to node, or draws each rate afresh.
fn draw_rates(state: &mut State, drift: Drift, rng: &mut Rng) {
    let (tree, variance) = (Tree::clone(&state[drift.rates.tree]), state[drift.variance]);
    let mut wander = |from: f64, time: f64| {
        from - 0.5 * variance * time + (variance * time).sqrt() * rng.sample::<f64, _>(StandardNormal)
    };
    let mut at_nodes = vec![state[drift.mean].ln(); tree.node_count()];
    for node in tree.top_down().into_iter().skip(1) {
        let (above, half) = (at_nodes[tree.parent(node).unwrap()], 0.5 * tree.duration(node));
        let middle = wander(above, if drift.is_autocorrelated { half } else { 1.0 });
        at_nodes[node] = if drift.is_autocorrelated { wander(middle, half) } else { above };
        state.set_value(drift.rates.slot(node), middle.exp());
    }
}

/// One locus with independent rates and one with autocorrelated ones. Their means and variances are Gamma(4, 4).
fn prior() -> (Model, TreeId, [Drift; 2]) {
    let mut model = Model::default();
    let tree = model.state_mut().add_tree(draw_tree(&mut Rng::seed_from_u64(0)));
    let root = SoftPrior::new(SoftCalibration::Gamma(8.0, 8.0), vec![Statistic::Parameter(vec![Entry::Root(tree)])]);
    let mut terms = vec![Term::density(root), Term::density(AgeKernel::new(tree, [1.0, 1.0, 0.0], Vec::new()))];
    let drifts = [false, true].map(|is_autocorrelated| {
        let state = model.state_mut();
        let (mean, variance, rates) =
            (state.add_value(1.0), state.add_value(1.0), state.add_branch_reals(tree, 1.0, (0.0, f64::INFINITY)));
        let drift = Drift { rates, mean, variance, is_autocorrelated };
        let clock = Clock::Listed(ListedClock::new(state, tree, BranchRule::Drift(drift)));
        terms.push(Term::density(DriftPrior::new(drift, model.add_clock(clock))));
        drift
    });
    for slots in [drifts.map(|drift| drift.mean), drifts.map(|drift| drift.variance)] {
        terms.push(Term::density(GammaDirichlet::new(slots.into(), [8.0, 8.0, 4.0])));
    }
    let terms: Vec<_> = terms.into_iter().map(|term| model.add_term("", term)).collect();
    model.set_target(&terms);
    (model, tree, drifts)
}

/// The logarithm of every number, and its square.
fn moments(state: &State, tree: TreeId) -> Vec<f64> {
    let numbers =
        state.slots().map(|slot| state[slot]).chain(state[tree].internal_nodes().map(|node| state[tree].height(node)));
    numbers.flat_map(|number| [number.ln(), number.ln().powi(2)]).collect()
}

#[test]
fn each_move_keeps_the_prior_and_its_caches() {
    type Move = fn(&mut Dating, &mut Model, &mut Rng);
    let moves: [(&str, Move); 8] = [
        ("trend", |moves, model, rng| moves.trend.step(model, &moves.entries, rng)),
        ("nodes", |moves, model, rng| (0..4).for_each(|place| moves.move_node(model, place, rng))),
        ("subtrees", |moves, model, rng| (0..4).for_each(|place| moves.move_subtree(model, place, rng))),
        ("unit", |moves, model, rng| moves.change_unit(model, rng)),
        ("all loci", |moves, model, rng| (0..2).for_each(|kind| moves.shift_all(model, kind, rng))),
        ("rates", |moves, model, rng| {
            moves.loci.iter_mut().for_each(|it| it.sweep_rates(&it.drift.unwrap(), model, rng))
        }),
        ("alone", |moves, model, rng| (0..4).for_each(|at| moves.loci[at / 2].move_shared(model, at % 2, false, rng))),
        ("carrying", |moves, model, rng| {
            (0..4).for_each(|at| moves.loci[at / 2].move_shared(model, at % 2, true, rng))
        }),
    ];
    for (name, step) in moves {
        let ((mut model, tree, drifts), rng) = (prior(), &mut Rng::seed_from_u64(1));
        let (mut dating, mut changes) = (Dating::new(&model, tree, |_| true).unwrap(), Vec::new());
        dating.loci.iter_mut().for_each(|locus| locus.learnt.information.fill_with(|| 12.0 * rng.random::<f64>()));
        dating.trend.slopes = dating.entries.iter().map(|_| rng.random_range(-1.0..1.5)).collect();
        for _ in 0..DRAWS {
            let state = model.state_mut();
            state.replace_tree(tree, draw_tree(rng));
            for drift in drifts {
                [drift.mean, drift.variance]
                    .into_iter()
                    .for_each(|slot| state.set_value(slot, rng.sample(Gamma::new(4.0, 0.25).unwrap())));
                draw_rates(state, drift, rng);
            }
            model.reset();
            let before = moments(model.state(), tree);
            (0..4).for_each(|_| step(&mut dating, &mut model, rng));
            changes.push(Vec::from_iter(
                moments(model.state(), tree).iter().zip(before).map(|(after, before)| after - before),
            ));
            let cached = model.log_posterior();
            model.reset();
            assert!((model.log_posterior() - cached).abs() < 1e-7, "{name}");
        }
        let columns =
            (0..changes[0].len()).map(|at| mean_and_deviation(&Vec::from_iter(changes.iter().map(|row| row[at]))));
        let scores: Vec<_> = columns
            .filter(|column| column.1 > 0.0)
            .map(|(mean, deviation)| mean / deviation * (DRAWS as f64).sqrt())
            .collect();
        assert!(scores.len() >= 8 && scores.iter().all(|score| score.abs() < 4.2), "{name}: {scores:.1?}");
    }
}

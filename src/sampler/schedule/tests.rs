//! Each of the default sampler's moves, alone, preserves the posterior.
//!
//! The state that data were simulated from is an exact draw from their posterior. So over many data sets, a move that
//! starts there changes no function of the state and the data on average.

use rand::RngExt;

use super::groups::Group;
use super::{Schedule, Start};
use crate::model::{Model, Statistic};
use crate::sampler::moves::axis::{Axis, Scratch};
use crate::sampler::moves::branches::Rates;
use crate::sampler::moves::shift::Shift;
use crate::sampler::regraft::Manner;
use crate::sampler::{Rng, Tally, Tuning};
use crate::support::analysis::{Analysis, Scenario};
use crate::support::judge::Mean;
use crate::support::parsimony::parsimony;
use crate::support::{clades, rng};

/// About half of the branches carry a change, so that there are polytomies.
const SPARSE: Scenario = Scenario { tips: 6, sites: 25, rate: 0.04, relaxed: false, missing: 0.1, rich: true };

/// Most branches carry enough changes for their rates to give way.
const DENSE: Scenario = Scenario { tips: 5, sites: 50, rate: 0.15, relaxed: true, ..SPARSE };

const REPLICATES: usize = 3000;

/// Functions of the state and the data, by name.
fn observe(analysis: &Analysis) -> Vec<(&'static str, f64)> {
    let (model, state) = (&analysis.model, analysis.model.state());
    let tree = &state[analysis.tree];
    let log = |statistic: &Statistic| model.statistic(statistic)[0].ln();
    let mut seen: Vec<_> = analysis.columns.iter().map(|column| (column.name, log(&column.statistic))).collect();
    seen.extend(model.target().map(|term| ("a term of the posterior", model.log_density(&[term]))));
    let partitions = model.likelihoods().flat_map(|likelihood| likelihood.partitions());
    seen.extend(partitions.map(|(patterns, _)| ("parsimony", parsimony(tree, patterns) as f64)));
    let (clades, over_branches) = (clades(tree), |of: &dyn Fn(usize) -> f64| tree.branches().map(of).sum());
    seen.extend([
        ("log posterior", model.log_posterior()),
        ("sizes of clades", clades.iter().map(|clade| f64::from(clade.count_ones())).sum()),
        ("youngest cherry", f64::from(clades.contains(&0b11))),
        ("oldest tip is outgroup", f64::from(tree.parent(tree.tip_count() - 1) == Some(tree.root()))),
        ("log durations", over_branches(&|node| tree.duration(node).ln())),
        ("log of the root's gap", (tree.height(tree.root()) - tree.floor(tree.root())).ln()),
        ("external length", (0..tree.tip_count()).map(|tip| tree.duration(tip)).sum()),
    ]);
    for values in model.inputs().clocks().filter_map(|clock| model.inputs()[clock].branch_values().next()) {
        let centred = |node: usize| state[values.slot(node)] - 0.5 * (tree.node_count() - 2) as f64;
        seen.extend([
            ("categories", over_branches(&centred)),
            ("squared categories", over_branches(&|node| centred(node).powi(2))),
            ("categories by duration", over_branches(&|node| centred(node) * tree.duration(node).ln())),
        ]);
    }
    seen
}

/// `moved` names a function that the move must change in a good share of the replicates.
#[track_caller]
fn assert_preserves(scenario: Scenario, moved: &str, run: impl Fn(&mut Schedule, &mut Model, &mut Rng)) {
    let rng = &mut rng(1);
    let mut replicate = |_| {
        let mut analysis = Analysis::at_truth(scenario, rng);
        let mut schedule = Schedule::new(&analysis.model, &analysis.operators, Start::Loaded);
        // A step size that adapts is right only in the limit.
        let shifts = schedule.groups.all_sets().flat_map(|set| &mut set.shifts);
        shifts.for_each(|shift| shift.tuning = Tuning::new(0.4, None));
        schedule.groups.ridge.iter_mut().for_each(|ridge| ridge.tuning = Tuning::new(0.3, None));
        schedule.heights.iter_mut().for_each(|pair| pair.0.root_tuning = Tuning::new(0.8, None));
        let before = observe(&analysis);
        run(&mut schedule, &mut analysis.model, rng);
        analysis.model.settle();
        let change = |((name, old), (_, new)): ((_, f64), (_, f64))| {
            (name, if (new - old).abs() < 1e-9 { 0.0 } else { new - old })
        };
        before.into_iter().zip(observe(&analysis)).map(change).collect::<Vec<_>>()
    };
    let changes: Vec<_> = (0..REPLICATES).map(&mut replicate).collect();
    let changed = changes.iter().filter(|row| row.iter().any(|&(name, change)| name == moved && change != 0.0)).count();
    assert!(changed > REPLICATES / 10, "{moved} changed only {changed} times");
    for (index, (name, _)) in changes[0].iter().enumerate() {
        Mean::of_draws(changes.iter().map(|row| row[index].1)).assert_agrees(Mean::exact(0.0), name);
    }
}

/// Makes a move several times under each of several histories.
fn under_histories(step: impl Fn(&mut Schedule, &mut Model, &mut Rng)) -> impl Fn(&mut Schedule, &mut Model, &mut Rng) {
    move |schedule, model, rng| {
        for _ in 0..3 {
            assert!(model.draw_histories(rng));
            schedule.read_histories(model);
            (0..4).for_each(|_| step(schedule, model, rng));
            model.drop_histories();
        }
    }
}

fn run_each(group: &mut Group, model: &mut Model, rates: &[Rates], rng: &mut Rng) {
    group.run(group.len(), model, rates, rng, &mut Scratch::default());
}

/// One step along a line through all of a group's axes, at random slopes.
fn run_slanted(group: &Group, model: &mut Model, rates: &[Rates], rng: &mut Rng) {
    let axes = group.sets.iter().flat_map(|set| &set.shifts).map(|shift| shift.direction[0].0.clone());
    let mut shift = Shift::new(axes.map(|axis| (axis, rng.random_range(-1.0..1.0))).collect());
    shift.tuning = Tuning::new(0.3, None);
    shift.step(model, rates, &mut Tally::default(), rng, &mut Scratch::default());
}

fn heights(schedule: &mut Schedule, model: &mut Model, rng: &mut Rng) {
    schedule.heights[0].0.sweep(model, &schedule.rates, rng);
}

fn polytomies(schedule: &mut Schedule, model: &mut Model, rng: &mut Rng) {
    let (heights, polytomies) = &mut schedule.heights[0];
    polytomies.as_mut().unwrap().sweep(model, heights.tree, rng);
}

fn times(schedule: &mut Schedule, model: &mut Model, rng: &mut Rng) {
    run_each(&mut schedule.groups.times, model, &schedule.rates, rng);
}

fn ridge(schedule: &mut Schedule, model: &mut Model, rng: &mut Rng) {
    let ridge = schedule.groups.ridge.as_mut().unwrap();
    ridge.step(model, &schedule.rates, &mut Tally::default(), rng, &mut Scratch::default());
}

fn regrafts(schedule: &mut Schedule, model: &mut Model, rng: &mut Rng) {
    schedule.regrafts.iter_mut().for_each(|regrafts| regrafts.run(model, &schedule.rates, 60, rng));
}

#[test]
fn the_scenarios_have_every_kind_of_axis() {
    let Analysis { model, operators, .. } = Analysis::at_truth(SPARSE, &mut rng(0));
    let mut groups = Schedule::new(&model, &operators, Start::Loaded).groups;
    let mut seen = [false; 6];
    for shift in groups.all_sets().flat_map(|set| &set.shifts) {
        seen[match shift.direction[0].0 {
            Axis::Linear(_) | Axis::Level(_) => 0,
            Axis::Log(..) | Axis::Scale(_) => 1,
            Axis::Logit(_) => 2,
            Axis::Share(..) => 3,
            Axis::Gaps(_) => 4,
            Axis::Root(_) => 5,
        }] = true;
    }
    assert_eq!(seen, [true; 6]);
}

#[test]
fn node_heights() {
    assert_preserves(SPARSE, "root height", under_histories(heights));
    assert_preserves(DENSE, "categories", under_histories(heights));
}

#[test]
fn regrafts_within_polytomies() {
    assert_preserves(Scenario { rate: 0.02, relaxed: true, ..SPARSE }, "sizes of clades", under_histories(polytomies));
}

#[test]
fn branch_rates() {
    let sweep = under_histories(|schedule, model, rng| schedule.rates[0].sweep(model, &mut Tally::default(), rng));
    assert_preserves(DENSE, "categories", sweep);
}

#[test]
fn shifts_of_the_tree_the_clock_and_the_population() {
    assert_preserves(SPARSE, "growth rate", under_histories(times));
    assert_preserves(DENSE, "categories", under_histories(times));
}

#[test]
fn the_unit_of_time() {
    assert_preserves(SPARSE, "clock rate", under_histories(ridge));
    assert_preserves(DENSE, "categories", under_histories(ridge));
}

#[test]
fn shifts_of_the_substitution_model() {
    let shifts = under_histories(|schedule, model, rng| run_each(&mut schedule.groups.substitution, model, &[], rng));
    assert_preserves(DENSE, "frequency A", shifts);
}

#[test]
fn shifts_with_the_categories_summed_out() {
    assert_preserves(DENSE, "invariant sites", |schedule, model, rng| {
        for _ in 0..3 {
            assert!(model.draw_histories(rng));
            model.sum_out_categories();
            (0..3).for_each(|_| run_each(&mut schedule.groups.categories, model, &[], rng));
            model.drop_histories();
        }
    });
}

#[test]
fn shifts_along_many_axes_at_once() {
    let slanted = under_histories(|schedule, model, rng| {
        run_slanted(&schedule.groups.times, model, &schedule.rates, rng);
        run_slanted(&schedule.groups.substitution, model, &[], rng);
    });
    assert_preserves(DENSE, "clock spread", slanted);
    assert_preserves(SPARSE, "gamma shape", |schedule, model, rng| {
        (0..8).for_each(|_| run_slanted(&schedule.groups.marginal, model, &[], rng));
    });
}

#[test]
fn learnt_directions() {
    // The lesson comes from other data, so that it cannot depend on the state that is moved.
    let Analysis { mut model, mut operators, .. } = Analysis::at_truth(DENSE, &mut rng(0));
    let (mut taught, rng) = (Schedule::new(&model, &operators, Start::Loaded), &mut rng(1));
    (0..300).for_each(|_| taught.cycle(&mut model, &mut operators, rng));
    taught.groups.all_sets().flat_map(|set| &mut set.shifts).for_each(|shift| shift.tuning.target = None);
    assert!(taught.groups.all_sets().all(|set| set.shifts[0].direction.len() == set.shifts.len()));
    assert_preserves(DENSE, "kappa", |schedule, model, rng| {
        schedule.groups = taught.groups.clone();
        under_histories(times)(schedule, model, rng);
        run_each(&mut schedule.groups.marginal, model, &[], rng);
    });
}

#[test]
fn guided_regrafts() {
    assert_preserves(Scenario { tips: 8, rate: 0.1, ..SPARSE }, "sizes of clades", regrafts);
    // With so few sites the bound on the cost is tight, and worse trees are often kept.
    assert_preserves(Scenario { tips: 10, rate: 0.5, sites: 4, ..SPARSE }, "parsimony", regrafts);
    assert_preserves(Scenario { rate: 0.3, sites: 30, ..DENSE }, "sizes of clades", regrafts);
}

#[test]
fn guided_regrafts_in_each_manner() {
    for manner in [Manner::Free, Manner::Level, Manner::Wide, Manner::Lifting] {
        let turns = |schedule: &mut Schedule, model: &mut Model, rng: &mut Rng| {
            for regrafts in &mut schedule.regrafts {
                regrafts.prepare(model, &schedule.rates);
                (0..60).for_each(|_| regrafts.turn(model, &schedule.rates, manner, true, rng));
            }
        };
        assert_preserves(Scenario { tips: 7, rate: 0.3, sites: 12, ..DENSE }, "sizes of clades", turns);
    }
}

#[test]
fn guided_regrafts_after_a_lesson() {
    // The lesson comes from a long chain on the same data, which all but forgets its start.
    assert_preserves(
        Scenario { rate: 0.5, sites: 10, relaxed: false, ..DENSE },
        "sizes of clades",
        |schedule, model, rng| {
            let mut elsewhere = model.clone();
            (0..8).for_each(|_| regrafts(schedule, &mut elsewhere, rng));
            schedule.regrafts.iter_mut().for_each(|regrafts| _ = regrafts.learn());
            regrafts(schedule, model, rng);
        },
    );
}

#[test]
fn the_root_by_pruning() {
    assert_preserves(SPARSE, "root height", |schedule, model, rng| {
        (0..5).for_each(|_| run_each(&mut schedule.groups.roots, model, &[], rng));
    });
}

#[test]
fn all_moves_under_one_history() {
    assert_preserves(Scenario { rate: 0.08, relaxed: true, ..SPARSE }, "sizes of clades", |schedule, model, rng| {
        (0..2).for_each(|_| assert!(schedule.under_history(model, 2, rng)));
    });
}

#[test]
fn the_moves_for_tempered_targets() {
    for (scenario, sharpness) in [(DENSE, 1.0), (Scenario { rate: 0.3, ..DENSE }, 0.3), (SPARSE, 0.01)] {
        assert_preserves(scenario, "sizes of clades", |schedule, model, rng| {
            // A floor that rules nothing out leaves the posterior as the target.
            model.set_floor(Some(f64::NEG_INFINITY));
            schedule.retune(sharpness);
            for _ in 0..2 {
                schedule.sweep_by_pruning(model, rng);
                schedule.regrafts.iter_mut().for_each(|regrafts| regrafts.run(model, &schedule.rates, 20, rng));
            }
        });
    }
}

#[test]
fn values_under_a_history_do_not_depend_on_the_way_there() {
    let rng = &mut rng(0);
    for (tips, rate) in [(2, 0.2), (3, 0.02), (12, 0.02), (12, 0.3)] {
        let Analysis { mut model, operators, .. } = Analysis::at_truth(Scenario { tips, rate, ..DENSE }, rng);
        let mut schedule = Schedule::new(&model, &operators, Start::Loaded);
        let unused = model.clone();
        let walk = under_histories(|schedule, model, rng| {
            let origin = model.clone();
            for _ in 0..10 {
                [heights, polytomies, times, ridge].iter().for_each(|step| step(schedule, model, rng));
                schedule.rates[0].sweep(model, &mut Tally::default(), rng);
                run_each(&mut schedule.groups.substitution, model, &[], rng);
                run_each(&mut schedule.groups.categories, model, &[], rng);
                let (walked, leapt) = (model.log_posterior(), log_posterior_at(&origin, model));
                assert!((walked - leapt).abs() < 1e-8 && walked != origin.log_posterior(), "{walked}, not {leapt}");
            }
        });
        walk(&mut schedule, &mut model, rng);
        assert!((model.log_posterior() - log_posterior_at(&unused, &model)).abs() < 1e-8);
    }
}

/// Evaluates a copy of one model afresh at another's state.
fn log_posterior_at(model: &Model, at: &Model) -> f64 {
    let mut copy = model.clone();
    *copy.state_mut() = at.state().clone();
    copy.reset();
    copy.log_posterior()
}

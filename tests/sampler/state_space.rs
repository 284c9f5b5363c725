//! The default sampler moves what the file's operators move, and keeps what they keep, through the warm-up too.

use ferine::data::tree::Tree;
use ferine::model::*;
use ferine::sampler::operators::{Boundary, Kind, ScaleMode};
use ferine::sampler::{Chain, Operator};

use crate::support::analysis::{Analysis, Scenario};
use crate::support::judge::Mean;
use crate::support::{ANYWHERE, Build, adaptive, clades, default_chain, entries, rng, tips, tree_operators};

const SCENARIO: Scenario = Scenario { tips: 7, sites: 60, rich: true, ..Scenario::RELAXED };

/// The states of a short chain, the start among them.
fn states(model: Model, operators: Vec<Operator>) -> Vec<State> {
    let mut chain = default_chain(model, operators, 1);
    let row = |_| {
        let state = chain.model().state().clone();
        chain.advance(100);
        state
    };
    (0..200).map(row).collect()
}

fn varies<T: PartialEq>(states: &[State], of: impl Fn(&State) -> T) -> bool {
    states.iter().any(|state| of(state) != of(&states[0]))
}

fn series(chain: &mut Chain, of: impl Fn(&State) -> f64) -> Vec<f64> {
    chain.advance(10_000);
    let row = |_| {
        chain.advance(200);
        of(chain.model().state())
    };
    (0..4000).map(row).collect()
}

fn changes_topology(kind: &Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        SubtreeSlide(..)
            | SubtreeLeap(_)
            | NarrowExchange(_)
            | WideExchange(_)
            | WilsonBalding(_)
            | FixedHeightRegraft(_)
    )
}

#[test]
fn each_operator_alone_frees_only_what_it_moves() {
    let Analysis { model, operators, tree, .. } = Analysis::simulate(SCENARIO, 1);
    let moved = |states: &[State]| {
        let numbers = states[0].slots().map(|slot| varies(states, |state| state[slot]));
        let root = varies(states, |state| state.get(Entry::Root(tree)));
        numbers.chain([root, varies(states, |state| clades(&state[tree]))]).collect::<Vec<_>>()
    };
    for index in 0..operators.len() {
        let mut alone = operators.clone();
        (0..alone.len()).filter(|&other| other != index).for_each(|other| alone[other].weight = 0.0);
        let (space, states) = (ferine::sampler::Space::new(model.state(), &alone), states(model.clone(), alone));
        // A new root hands its branch's category on, so those can change with the topology.
        let categories =
            model.inputs().clocks().find_map(|clock| model.inputs()[clock].branch_values().next()).unwrap();
        let free = |slot| space.moves_slot(slot) || (categories.node(slot).is_some() && space.moves_topology(tree));
        let free = model.state().slots().map(free).chain([space.moves_root(tree), space.moves_topology(tree)]);
        let (moved, name) = (moved(&states), &operators[index].name);
        assert!(moved.iter().zip(free).all(|(&moved, free)| free || !moved), "{name} frees too much");
        assert!(moved.contains(&true) || varies(&states, |state| Tree::clone(&state[tree])), "{name} frees nothing");
    }
}

#[test]
fn a_fixed_tree_stays() {
    let Analysis { model, mut operators, tree, columns, .. } = Analysis::simulate(SCENARIO, 1);
    operators.drain(..tree_operators(&model, tree).len());
    operators.retain(|operator| !matches!(operator.kind, Kind::UpDown(..)));
    let states = states(model, operators);
    assert!(!varies(&states, |state| Tree::clone(&state[tree])));
    for column in columns {
        if let Statistic::Parameter(entries) = column.statistic {
            assert_eq!(varies(&states, |state| state.get(entries[0])), column.name != "root height", "{}", column.name);
        }
    }
}

#[test]
fn a_fixed_topology_stays() {
    let Analysis { model, mut operators, tree, .. } = Analysis::simulate(SCENARIO, 1);
    operators.retain(|operator| !changes_topology(&operator.kind));
    let states = states(model, operators);
    assert!(!varies(&states, |state| clades(&state[tree])));
    assert!(states[0][tree].internal_nodes().all(|node| varies(&states, |state| state[tree].height(node))));
}

#[test]
fn a_fixed_clock_and_population_stay_while_the_tree_moves() {
    let Analysis { model, tree, .. } = Analysis::simulate(Scenario { relaxed: false, ..SCENARIO }, 1);
    let states = states(model.clone(), tree_operators(&model, tree));
    assert!(model.state().slots().all(|slot| !varies(&states, |state| state[slot])));
    assert!(varies(&states, |state| clades(&state[tree])));
}

#[test]
fn bounds_and_monophyly_hold() {
    let Analysis { mut model, operators, tree, .. } = Analysis::simulate(SCENARIO, 1);
    model.state_mut().replace_tree(tree, Tree::ladder(&tips((0..7).map(|tip| f64::from(tip) / 3.0))));
    let clade = model.add_clade(tree, vec![0, 1, 2]);
    model.factor("monophyly", Term::Constraint(vec![Statistic::Monophyly(clade)]));
    let rate = model.inputs().clocks().flat_map(|clock| model.inputs()[clock].shared_slots()).next().unwrap();
    model.state_mut().restrict(rate, 0.029, 0.031);
    model.reset();
    let states = states(model, operators);
    assert!(states.iter().all(|state| clades(&state[tree]).contains(&0b111) && state.is_within_bounds(rate)));
    assert!(varies(&states, |state| clades(&state[tree])) && varies(&states, |state| state[rate]));
}

#[test]
fn a_second_tree_samples_its_own_prior() {
    let Analysis { mut model, mut operators, .. } =
        Analysis::at_truth(Scenario { tips: 4, sites: 10, ..SCENARIO }, &mut rng(1));
    let (tree, size) = (model.state_mut().add_tree(Tree::ladder(&tips([0.0; 4]))), model.value(2.0));
    model.coalescent(tree, size);
    model.reset();
    operators.extend(tree_operators(&model, tree));
    let roots = series(&mut default_chain(model, operators, 1), |state| state.get(Entry::Root(tree)));
    Mean::of_chain(&roots).assert_agrees(Mean::exact(3.0), "root height");
}

/// Three positive numbers, each with an exponential prior of mean one.
fn three_numbers(upper: f64) -> (Model, [Slot; 3]) {
    let mut model = Model::default();
    let (slots, one) = ([0.5, 0.25, 1.0].map(|value| model.bounded(value, 0.0, upper)), model.value(1.0));
    model.prior("numbers", Family::Exponential(one), Statistic::Parameter(entries(&slots)));
    model.reset();
    (model, slots)
}

fn runs_of(chain: &Chain, operator: usize) -> u64 {
    chain.operators()[operator].tally.count()
}

#[test]
fn a_weighted_sum_is_kept_and_shared_evenly() {
    let mut model = Model::default();
    let (slots, weights) = ([1.0; 3].map(|value| model.bounded(value, 0.0, f64::INFINITY)), [1.0, 2.0, 6.0]);
    model.reset();
    let operators = vec![adaptive(1.0, Kind::DeltaExchange(entries(&slots), weights.to_vec()))];
    let logs = series(&mut default_chain(model, operators, 1), |state| {
        let sum: f64 = slots.iter().zip(weights).map(|(&slot, weight)| state[slot] * weight).sum();
        assert!((sum - 9.0).abs() < 1e-9);
        (state[slots[2]] * weights[2] / sum).ln()
    });
    Mean::of_chain(&logs).assert_agrees(Mean::exact(-1.5), "log of a Beta(1, 2) share");
}

#[test]
fn operators_that_reach_further_run_as_often_as_written() {
    let (model, [a, b, c]) = three_numbers(f64::INFINITY);
    let operators = vec![
        adaptive(1.0, Kind::Scale(entries(&[a, b]), ScaleMode::Together)),
        adaptive(3.0, Kind::Scale(entries(&[c]), ScaleMode::One)),
    ];
    let mut chain = default_chain(model, operators, 1);
    let sums = series(&mut chain, |state| {
        assert!((state[a] / state[b] - 2.0).abs() < 1e-9);
        state[a] + state[b]
    });
    // Along a ray, the scale operator's measure grows with the distance.
    Mean::of_chain(&sums).assert_agrees(Mean::exact(2.0), "sum");
    assert!((runs_of(&chain, 0) as f64 / (810_000.0 / 4.0) - 1.0).abs() < 0.01);
}

#[test]
fn an_exchange_under_other_weights_reaches_further() {
    let (model, slots) = three_numbers(f64::INFINITY);
    let exchange = |weights: [f64; 3]| adaptive(1.0, Kind::DeltaExchange(entries(&slots), weights.to_vec()));
    let mut chain = default_chain(model, vec![exchange([1.0; 3]), exchange([1.0, 2.0, 4.0])], 1);
    let values = series(&mut chain, |state| state[slots[0]]);
    assert!(runs_of(&chain, 1) > 400_000);
    Mean::of_chain(&values).assert_agrees(Mean::exact(1.0), "first number");
}

#[test]
fn a_number_at_a_bound_that_its_operator_cannot_leave_stays() {
    let kinds = |slot| {
        let walk = |boundary| Kind::RandomWalk(entries(&[slot]), boundary);
        [Kind::Scale(entries(&[slot]), ScaleMode::One), walk(Boundary::Log), walk(Boundary::Logit)]
    };
    let (mut model, [slot, ..]) = three_numbers(5.0);
    model.state_mut().set_value(slot, 0.0);
    model.reset();
    for kind in kinds(slot) {
        assert!(!varies(&states(model.clone(), vec![adaptive(1.0, kind.clone())]), |state| state[slot]), "{kind:?}");
    }
    assert!(varies(&states(model, vec![adaptive(1.0, Kind::Uniform(entries(&[slot]), ANYWHERE))]), |state| state[slot]));
}

#[test]
fn the_largest_number_serves_as_an_upper_bound() {
    let mut model = Model::default();
    let (slot, mean) = (model.bounded(1e-3, 0.0, f64::MAX), model.value(1e-3));
    model.prior("rate", Family::Exponential(mean), Statistic::Parameter(entries(&[slot])));
    model.reset();
    let mut chain = default_chain(model, vec![adaptive(1.0, Kind::Scale(entries(&[slot]), ScaleMode::One))], 1);
    let logs = series(&mut chain, |state| (state[slot] / state[mean]).ln());
    Mean::of_chain(&logs).assert_agrees(Mean::exact(-0.577_215_664_9), "log of an exponential number");
    let own = chain.reports()[0].tally;
    assert!(own.accepted > own.rejected / 3, "{own:?}");
}

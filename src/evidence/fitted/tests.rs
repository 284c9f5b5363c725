//! The working distribution's caches are right, and its topologies have a total probability of one.

use super::context::Backbone;
use super::numbers::Numbers;
use super::sieve::Sieve;
use super::topology::Splits;
use super::tree::FittedTree;
use crate::data::rollback::Verdict;
use crate::data::tree::{Node, Tree, TreeBuilder};
use crate::model::{Density, Inputs, Source, State, Term};
use crate::sampler::{Chain, Dimensions};
use crate::support::analysis::{Analysis, Scenario};
use crate::support::judge::{LIMIT, count, misfit};
use crate::support::{clades, default_chain, rng};

/// Compares each evaluation of a density with that of a copy that has never been evaluated.
#[derive(Clone, Debug)]
struct Checked<T>(T, T);

impl<T: Density + Clone> Density for Checked<T> {
    fn sources(&self) -> Vec<Source> {
        self.0.sources()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (cached, fresh) = (self.0.evaluate(inputs, afresh), self.1.clone().evaluate(inputs, true));
        assert!(cached == fresh || (cached - fresh).abs() < 1e-7 || (cached + fresh).is_nan(), "{cached}, not {fresh}");
        cached
    }

    fn finish(&mut self, verdict: Verdict) {
        self.0.finish(verdict);
    }
}

fn posterior(scenario: Scenario) -> (Chain, Vec<State>) {
    let Analysis { model, operators, .. } = Analysis::simulate(scenario, 3);
    let mut chain = default_chain(model, operators, 1);
    let draw = |_| {
        chain.cycle();
        chain.model().state().clone()
    };
    let states = (0..500).map(draw).skip(100).collect();
    (chain, states)
}

#[test]
fn caches_match_a_fresh_evaluation_after_every_move() {
    let (mut chain, states) = posterior(Scenario { rich: true, ..Scenario::RELAXED });
    let dimensions = Dimensions::new(chain.model(), chain.operators()).unwrap();
    let (id, _) = dimensions.trees[0];
    chain.edit(|model| {
        let tree = FittedTree::fit(model, &dimensions, id, &states).unwrap();
        let numbers = Numbers::fit(model, &dimensions, &states);
        let terms = [Term::density(Checked(tree.clone(), tree)), Term::density(Checked(numbers.clone(), numbers))];
        let terms: Vec<_> = terms.map(|term| model.add_term("", term)).into_iter().chain(model.target()).collect();
        model.set_powers(terms.into_iter().map(|term| (term, 0.3)));
    });
    let topology = |_| {
        chain.cycle();
        clades(&chain.model().state()[id])
    };
    let topologies: std::collections::HashSet<_> = (0..200).map(topology).collect();
    assert!(topologies.len() > 20);
}

#[test]
fn a_sieve_keeps_its_clades_and_matches_a_fresh_evaluation() {
    let (mut chain, states) = posterior(Scenario { tips: 20, sites: 100, rate: 0.01, ..Scenario::STRICT });
    let id = chain.model().state().trees().next().unwrap();
    let (sieve, passes) = Sieve::choose(id, &states, false).unwrap();
    let start = &states[passes.iter().position(|&passes| passes).unwrap()];
    let constraints = chain.edit(|model| {
        let constraints = sieve.clone().into_constraints(&start[id], model);
        let checked = model.add_term("", Term::density(Checked(sieve.clone(), sieve)));
        model.set_powers(model.target().chain([checked]).map(|term| (term, 0.01)).collect::<Vec<_>>());
        model.state_mut().clone_from(start);
        model.add_term("", constraints)
    });
    for _ in 0..200 {
        chain.cycle();
        assert_eq!(chain.model().log_density(&[constraints]), 0.0);
    }
    for (state, passes) in states.iter().zip(passes) {
        chain.edit(|model| model.state_mut().clone_from(state));
        assert_eq!(chain.model().log_density(&[constraints]) == 0.0, passes);
    }
}

/// Every way to join some subtrees, as lists of pairs. A topology occurs once for each order of its joins.
fn joins(roots: &[Node], next: Node) -> Vec<Vec<[Node; 2]>> {
    let pairs = (0..roots.len()).flat_map(|first| (0..first).map(move |second| [roots[first], roots[second]]));
    let continued = pairs.flat_map(|pair| {
        let rest: Vec<_> = roots.iter().copied().filter(|root| !pair.contains(root)).chain([next]).collect();
        joins(&rest, next + 1).into_iter().map(move |later| [vec![pair], later].concat())
    });
    if roots.len() == 1 { vec![vec![]] } else { continued.collect() }
}

#[test]
fn all_topologies_together_have_probability_one() {
    let mut supports = Vec::new();
    for sites in [1, 60, 400] {
        let (chain, states) = posterior(Scenario { tips: 6, sites, ..Scenario::STRICT });
        let id = chain.model().state().trees().next().unwrap();
        let trees: Vec<&Tree> = states.iter().map(|state| &*state[id]).collect();
        let backbone = Backbone::fit(&trees);
        let seen: Vec<_> = trees.iter().filter_map(|tree| backbone.contexts(tree)).collect();
        let seen: Vec<_> = seen.iter().map(|contexts| &contexts[6..]).collect();
        let splits = Splits::fit(&seen);
        let mut probabilities = std::collections::BTreeMap::new();
        for pairs in joins(&[0, 1, 2, 3, 4, 5], 6) {
            let mut builder = TreeBuilder::new(&trees[0].tips());
            pairs.iter().for_each(|&[left, right]| _ = builder.join(left, right, 0.0));
            let tree = builder.finish();
            if let Some(contexts) = backbone.contexts(&tree) {
                let log: f64 = contexts[6..].iter().map(|context| splits.log_probability(context)).sum();
                probabilities.insert(clades(&tree), log.exp());
            }
        }
        assert!((probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9);
        let rng = &mut rng(1);
        let drawn = count((0..20_000).map(|_| clades(&splits.draw(&backbone, trees[0], rng))));
        let expected = |(topology, probability)| (drawn.get(topology).copied().unwrap_or(0.0), 20_000.0 * probability);
        assert!(misfit(probabilities.iter().map(|(topology, &p)| expected((topology, p))), 1.0) < LIMIT);
        supports.push(probabilities.len());
    }
    assert!(supports[0] == 945 && supports[2] < 200, "{supports:?}");
}

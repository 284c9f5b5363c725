//! Data of any number of states, against matrix exponentials that share nothing with the library's series.

use std::sync::Arc;

use ferine::data::alignment::Alignment;
use ferine::data::alphabet::{Alphabet, Code};
use ferine::data::patterns::Patterns;
use ferine::data::tree::Tree;
use ferine::likelihood::{Ancestry, Category, Generator, History, Process, Pruner, Totals};
use ferine::model::*;
use ferine::sampler::Rng;
use ferine::sampler::operators::{Indicators, Kind, ScaleMode};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::Exp1;
use statrs::function::factorial::binomial;

use crate::support::judge::Mean;
use crate::support::{Build, adaptive, default_chain, entries, rng, tips};

/// With the code `x` for the first two states.
fn alphabet(states: usize) -> Arc<Alphabet> {
    let names = (0..states).map(|state| state.to_string()).collect();
    Alphabet::new("test", names, vec![("x".into(), vec![0, 1])]).unwrap().into()
}

/// Columns of codes that spaces separate.
fn patterns(alphabet: &Arc<Alphabet>, tree: &Tree, columns: &[impl AsRef<str>]) -> Patterns {
    let code = |column: &str, tip| alphabet.code(column.split(' ').nth(tip).unwrap()).unwrap();
    let rows = (0..tree.tip_count()).map(|tip| columns.iter().map(|it| code(it.as_ref(), tip)).collect()).collect();
    Patterns::in_alphabet(alphabet.clone(), &Alignment { taxa: tree.taxa().to_vec(), rows }, 0..columns.len())
}

/// A chain that is not reversible, with a ring of routes and a share of the others.
fn random_generator(states: usize, share: f64, rng: &mut Rng) -> Generator {
    let mut generator =
        Generator::without_changes((0..states).map(|state| 2.0 * (state + 1) as f64 / (states * (states + 1)) as f64));
    for (from, to) in (0..states).flat_map(|from| (0..states).map(move |to| (from, to))) {
        if from != to && (to == (from + 1) % states || rng.random_bool(share)) {
            generator.add(from, to, rng.random_range(0.2..3.0));
        }
    }
    generator.normalised()
}

/// A tree with lengths, and a chain on it.
#[derive(Clone)]
struct Naive<'a> {
    tree: &'a Tree,
    lengths: &'a [f64],
    rates: DMatrix<f64>,
    process: &'a Process,
}

impl<'a> Naive<'a> {
    fn new(tree: &'a Tree, lengths: &'a [f64], process: &'a Process) -> Self {
        let states = process.generator.states();
        Self {
            tree,
            lengths,
            rates: DMatrix::from_fn(states, states, |from, to| process.generator.rate(from, to)),
            process,
        }
    }

    /// Each pattern's likelihood, with one node held to one state if wanted.
    fn likelihoods(&self, patterns: &Patterns, held: Option<(usize, usize)>) -> Vec<f64> {
        let (states, mut sums) = (self.rates.nrows(), vec![0.0; patterns.weights().len()]);
        let vector = |code: Code| {
            DVector::from_fn(states, |state, _| f64::from(patterns.alphabet().sets()[code as usize].contains(&state)))
        };
        for category in &self.process.categories {
            let matrices: Vec<_> =
                self.lengths.iter().map(|length| (&self.rates * (length * category.rate)).exp()).collect();
            for (pattern, sum) in sums.iter_mut().enumerate() {
                let mut below = vec![DVector::zeros(0); self.lengths.len()];
                for node in self.tree.top_down().into_iter().rev() {
                    below[node] = match self.tree.children(node) {
                        Some([a, b]) => (&matrices[a] * &below[a]).component_mul(&(&matrices[b] * &below[b])),
                        None => vector(patterns.rows()[node][pattern]),
                    };
                    if let Some((_, kept)) = held.filter(|held| held.0 == node) {
                        (0..states).filter(|&state| state != kept).for_each(|state| below[node][state] = 0.0);
                    }
                }
                *sum += category.weight
                    * below[self.tree.root()].dot(&DVector::from_row_slice(self.process.generator.frequencies()));
            }
        }
        sums
    }

    fn log_likelihood(&self, patterns: &Patterns) -> f64 {
        self.likelihoods(patterns, None)
            .iter()
            .zip(patterns.weights())
            .map(|(value, &weight)| weight as f64 * value.ln())
            .sum()
    }

    /// The slope of the log likelihood in one entry of the matrix. On the diagonal that is the expected length spent in
    /// the state; elsewhere, times the entry, it is the expected number of such changes.
    fn slope(&self, patterns: &Patterns, entry: (usize, usize)) -> f64 {
        let at = |step: f64| {
            let mut moved = self.clone();
            moved.rates[entry] += step;
            moved.log_likelihood(patterns)
        };
        (at(1e-6) - at(-1e-6)) / 2e-6
    }
}

fn categories(rates: &[f64]) -> Vec<Category> {
    rates.iter().map(|&rate| Category { rate, weight: 1.0 / rates.len() as f64 }).collect()
}

#[test]
fn pruning_is_right_for_any_number_of_states() {
    let (rng, tree) = (&mut rng(1), Tree::ladder(&tips([0.0; 6])));
    for (states, rates) in
        [2, 3, 4, 5, 9, 14, 20, 23, 37].into_iter().zip([&[1.0][..], &[0.3, 2.0], &[0.5, 1.5, 0.0]].into_iter().cycle())
    {
        let mut code = |_| match rng.random_range(0..states + 2) {
            state if state < states => state.to_string(),
            state => ["x", "?"][state - states].into(),
        };
        let columns: Vec<String> = (0..12).map(|_| (0..6).map(&mut code).collect::<Vec<_>>().join(" ")).collect();
        let patterns = patterns(&alphabet(states), &tree, &columns);
        let lengths: Vec<f64> = (0..tree.node_count()).map(|_| 10f64.powf(rng.random_range(-1.0..2.5))).collect();
        let process = Process { generator: random_generator(states, 0.3, rng), categories: categories(rates) };
        let pruned = Pruner::new(&patterns, rates.len()).evaluate(&tree, &lengths, &process, None);
        let expected = Naive::new(&tree, &lengths, &process).log_likelihood(&patterns);
        assert!((pruned / expected - 1.0).abs() < 1e-10, "{states} states: {pruned}, not {expected}");
    }
}

#[test]
fn tiny_probabilities_keep_their_figures_and_huge_lengths_reach_the_limit() {
    // On a ring with one direction and one rate, the number of changes is a Poisson variable.
    let (states, tree) = (30, Tree::ladder(&tips([0.0; 2])));
    let mut generator = Generator::without_changes(vec![1.0 / 30.0; states]);
    (0..states).for_each(|from| generator.add(from, (from + 1) % states, 1.0));
    let process = Process { generator: generator.normalised(), categories: categories(&[1.0]) };
    let patterns = patterns(&alphabet(states), &tree, &["0 25"]);
    let poisson = 25.0 * 1e-3f64.ln() - 1e-3 - statrs::function::factorial::ln_factorial(25);
    for (length, expected) in [(1e-3, poisson), (1e6, -30f64.ln()), (1e300, -30f64.ln())] {
        let pruned = Pruner::new(&patterns, 1).evaluate(&tree, &[0.0, length, 0.0], &process, None) + 30f64.ln();
        assert!((pruned / expected - 1.0).abs() < 1e-12, "{length}: {pruned}, not {expected}");
    }
}

#[test]
fn histories_give_the_exact_ancestral_states_jumps_and_times() {
    let (rng, tree) = (&mut rng(2), Tree::ladder(&tips([0.0; 4])));
    let (lengths, inner) = ([0.3, 0.9, 0.1, 1.4, 0.5, 0.2, 0.0], 4);
    for states in [3, 6] {
        let columns = [["0 2 x 1", "? ? ? ?", "1 1 1 1", "0 2 x 1"].as_slice(), &["2 2 2 ?"; 20]].concat();
        let patterns = patterns(&alphabet(states), &tree, &columns);
        let process = Process { generator: random_generator(states, 0.6, rng), categories: categories(&[0.4, 1.6]) };
        let (mut pruner, naive) = (Pruner::new(&patterns, 2), Naive::new(&tree, &lengths, &process));
        pruner.evaluate(&tree, &lengths, &process, None);

        let draws: Vec<_> =
            (0..4000).map(|_| Ancestry::draw((&pruner, &patterns), &tree, &lengths, &process, rng).unwrap()).collect();
        for (node, site) in [tree.root(), inner, 2].into_iter().flat_map(|node| [0, 1, 3, 23].map(|site| (node, site)))
        {
            let pattern = patterns.sites()[site] as usize;
            for state in 0..2 {
                let exact = naive.likelihoods(&patterns, Some((node, state)))[pattern]
                    / naive.likelihoods(&patterns, None)[pattern];
                let share = draws.iter().filter(|draw| draw.states_at(&tree, node)[site] == state as u8).count() as f64
                    / 4000.0;
                let error = (exact * (1.0 - exact) / 4000.0).sqrt();
                Mean { value: share, error }.assert_agrees(Mean::exact(exact), &format!("node {node}, site {site}"));
            }
        }
        let mut history = History::default();
        let mut draw = |_| {
            let mut totals = Totals::default();
            assert!(history.draw_totals(&pruner, &tree, &lengths, &process, &mut totals, rng));
            totals
        };
        let totals: Vec<_> = (0..4000).map(&mut draw).collect();
        for (from, to) in (0..states).map(|from| (from, (from + 1) % states)) {
            let jumps = Mean::exact(naive.slope(&patterns, (from, to)) * process.generator.rate(from, to));
            Mean::of_draws(totals.iter().map(|totals| totals.changes[from * states + to]))
                .assert_agrees(jumps, "totals");
            let count = |draw: &Ancestry| {
                draw.branches.iter().flatten().filter(|it| (it.from, it.to) == (from, to)).count() as f64
            };
            Mean::of_draws(draws.iter().map(count)).assert_agrees(jumps, "jumps");
            let time = Mean::exact(naive.slope(&patterns, (from, from)));
            Mean::of_draws(totals.iter().map(|totals| totals.exposures[from])).assert_agrees(time, "time");
        }
    }
}

/// Whether powers of a matrix of routes join all pairs.
fn is_connected(generator: &Generator) -> bool {
    let states = generator.states();
    let routes = DMatrix::from_fn(states, states, |from, to| f64::from(from == to || generator.rate(from, to) > 0.0));
    routes.pow(states as u32).iter().all(|&paths| paths > 0.0)
}

/// The chain against importance sampling from the prior, for six rates with indicators on a fixed tree.
fn check_routes(states: usize, normalised: bool, power: f64) {
    let mut model = Model::default();
    let tree = model.state_mut().add_tree(Tree::ladder(&tips([0.0; 7])));
    let [one, speed, mean] = [1.0, 0.25, 1.5].map(|value| model.value(value));
    let rates: Vec<_> = (0..6).map(|_| model.bounded(1.0, 0.0, f64::INFINITY)).collect();
    let indicators: Vec<_> = (0..6).map(|_| model.bounded(1.0, 0.0, 1.0)).collect();
    let frequencies =
        (1..=states).map(|state| model.value(2.0 * state as f64 / (states * (states + 1)) as f64)).collect();
    let matrix = GeneralModel {
        rates: rates.clone(),
        indicators: indicators.clone(),
        frequencies,
        symmetric: states == 4,
        normalised,
    };
    let [of_rates, of_indicators] = [&rates, &indicators].map(|slots| Statistic::Parameter(entries(slots)));
    let mut terms = vec![
        model.prior("rates", Family::Exponential(one), of_rates),
        model.prior("number", Family::Poisson(mean), Statistic::Sum(vec![of_indicators])),
        model.factor("connected", Term::density(Connected(matrix.clone()))),
        // The move does not know this prior.
        model.prior(
            "two rates",
            Family::Exponential(mean),
            Statistic::Sum(vec![Statistic::Parameter(entries(&rates[..2]))]),
        ),
    ];
    let clock = model.add_clock(Clock::Strict(speed));
    let mut likelihood = TreeLikelihood::new(model.state(), tree, clock);
    let data = patterns(&alphabet(states), &model.state()[tree], &["0 0 1 0 2 2 1", "0 1 0 0 1 0 0"]);
    likelihood.add_partition(model.state(), &data, SiteModel::new(matrix.clone())).unwrap();
    terms.push(model.factor("likelihood", Term::TreeLikelihood(likelihood)));
    model.set_powers(terms.into_iter().zip([1.0, 1.0, 1.0, 1.0, power]));
    model.reset();

    let (mut state, random, slots) = (model.state().clone(), &mut rng(3), [&rates[..], &indicators].concat());
    let lengths: Vec<_> = (0..13).map(|node| 0.25 * state[tree].duration(node)).collect();
    let (mut pruner, mut weighted) = (Pruner::new(&data, 1), Vec::new());
    while weighted.len() < 20_000 {
        rates.iter().for_each(|&rate| state.set_value(rate, random.sample(Exp1)));
        indicators.iter().for_each(|&indicator| state.set_value(indicator, f64::from(random.random::<bool>())));
        let process = Process { generator: matrix.generator(&state), categories: categories(&[1.0]) };
        if is_connected(&process.generator) {
            let on = indicators.iter().map(|&indicator| state[indicator]).sum::<f64>() as u64;
            let poisson = 1.5f64.powi(on as i32) / statrs::function::factorial::factorial(on) / binomial(6, on);
            let log_likelihood = pruner.evaluate(&state[tree], &lengths, &process, None);
            pruner.finish(ferine::data::rollback::Verdict::Accept);
            let weight = poisson * (power * log_likelihood - (state[rates[0]] + state[rates[1]]) / 1.5).exp();
            weighted.push((weight, slots.iter().map(|&slot| state[slot]).collect::<Vec<_>>()));
        }
    }

    let flips = Kind::BitFlip(Indicators { entries: entries(&indicators), by_sum: true });
    let operators = vec![adaptive(1.0, Kind::Scale(entries(&rates), ScaleMode::One)), adaptive(1.0, flips)];
    let (mut chain, mut traces) = (default_chain(model, operators, 4), vec![Vec::new(); 12]);
    for _ in 0..12_000 {
        chain.cycle();
        traces.iter_mut().zip(&slots).for_each(|(trace, &slot)| trace.push(chain.model().state()[slot]));
    }
    let total: f64 = weighted.iter().map(|draw| draw.0).sum();
    for (index, trace) in traces.iter().enumerate() {
        let value = weighted.iter().map(|(weight, values)| weight * values[index]).sum::<f64>() / total;
        let squares: f64 = weighted.iter().map(|(weight, values)| (weight * (values[index] - value)).powi(2)).sum();
        Mean::of_chain(trace).assert_agrees(Mean { value, error: squares.sqrt() / total }, &format!("entry {index}"));
    }
    assert!(chain.reports().iter().any(|report| report.name.contains("rate matrix") && report.tally.accepted > 3000));
}

#[test]
fn symmetric_rates_and_indicators_keep_their_posterior() {
    check_routes(4, true, 1.0);
}

#[test]
fn asymmetric_rates_and_indicators_keep_their_posterior() {
    check_routes(3, true, 1.0);
    check_routes(3, false, 1.0);
}

#[test]
fn rates_and_indicators_keep_a_power_posterior() {
    check_routes(4, true, 0.5);
}

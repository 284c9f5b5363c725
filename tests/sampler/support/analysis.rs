//! A whole analysis, with data simulated from its own prior: HKY, gamma rates, a clock and the coalescent.

use ferine::data::patterns::Patterns;
use ferine::data::tree::Tree;
use ferine::model::*;
use ferine::sampler::operators::{Boundary, Kind, ScaleMode};
use ferine::sampler::start::{self, StartingTree};
use ferine::sampler::{Chain, Operator, Rng};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use statrs::distribution::{ContinuousCDF, Normal};

use super::judge::Mean;
use super::matrix::rate_matrix;
use super::simulate::{Sites, coalescent_tree, gamma_rates, renumbered, sequences};
use super::{ANYWHERE, Build, adaptive, entries, rng, tips, tree_operators};

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub tips: usize,
    pub sites: usize,
    /// The prior median of the clock's rate. Tips span two units of time, and the root is about three old.
    pub rate: f64,
    pub relaxed: bool,
    /// The probability that a letter is hidden.
    pub missing: f64,
    /// Adds a growth rate, which walks without bounds, and invariant sites, whose proportion has two.
    pub rich: bool,
}

impl Scenario {
    pub const STRICT: Self = Self { tips: 12, sites: 300, rate: 0.03, relaxed: false, missing: 0.0, rich: false };
    pub const RELAXED: Self = Self { relaxed: true, ..Self::STRICT };
}

/// A quantity, with the value that the data were simulated from.
pub struct Column {
    pub name: &'static str,
    pub statistic: Statistic,
    pub truth: f64,
}

/// A model, and the truth behind its data.
pub struct Analysis {
    pub model: Model,
    pub operators: Vec<Operator>,
    pub tree: TreeId,
    pub true_tree: Tree,
    pub columns: Vec<Column>,
    /// Under a relaxed clock, the true category of each branch of the true tree.
    true_categories: Vec<f64>,
}

impl Analysis {
    /// At a fresh start, which knows nothing of the truth.
    pub fn simulate(scenario: Scenario, seed: u64) -> Self {
        let rng = &mut rng(seed);
        let (mut analysis, demography) = Self::build(scenario, rng);
        let recipe = StartingTree::Coalescent { subtrees: vec![], tips: analysis.true_tree.tips(), demography };
        start::initialise(&mut analysis.model, &[(analysis.tree, recipe)], &analysis.operators, rng).unwrap();
        analysis
    }

    /// At the truth, which is an exact draw from the posterior.
    pub fn at_truth(scenario: Scenario, rng: &mut Rng) -> Self {
        let mut analysis = Self::build(scenario, rng).0;
        let (tree, numbers) = renumbered(&analysis.true_tree, rng);
        let model = &mut analysis.model;
        model.state_mut().replace_tree(analysis.tree, tree);
        for column in &analysis.columns {
            if let Statistic::Parameter(entries) = &column.statistic {
                model.state_mut().set(entries[0], column.truth);
            }
        }
        if let Some(values) = model.inputs().clocks().find_map(|clock| model.inputs()[clock].branch_values().next()) {
            for (&node, &category) in numbers.iter().zip(&analysis.true_categories) {
                model.state_mut().set_value(values.slot(node), category);
            }
        }
        model.reset();
        analysis
    }

    fn build(scenario: Scenario, rng: &mut Rng) -> (Self, Demography) {
        let tips = tips((0..scenario.tips).map(|tip| 2.0 * tip as f64 / (scenario.tips - 1) as f64));
        let (mut model, true_tree) = (Model::default(), Tree::ladder(&tips));
        let tree = model.state_mut().add_tree(true_tree.clone());
        let operators = tree_operators(&model, tree);
        let mut analysis = Self { operators, model, tree, true_tree, columns: vec![], true_categories: vec![] };

        let (size, true_size) = analysis.lognormal("population size", 1.0, 0.5, rng);
        let growth = scenario.rich.then(|| analysis.add_growth(rng));
        let demography = Demography { size, growth: growth.map(|pair| Growth::Rate(pair.0)), half_time: None };
        analysis.model.factor("coalescent", Term::density(Coalescent::new(tree, demography)));
        analysis.true_tree = coalescent_tree(&tips, true_size, growth.map_or(0.0, |pair| pair.1), rng);
        let root = Statistic::Parameter(vec![Entry::Root(tree)]);
        analysis.watch("root height", root, analysis.true_tree.height(analysis.true_tree.root()));
        analysis.watch("tree length", Statistic::TreeLength(tree), analysis.true_tree.length());
        let (clock, branch_rates) = analysis.add_clock(scenario, rng);
        analysis.add_sequences(scenario, clock, &branch_rates, rng);
        (analysis, demography)
    }

    fn add_growth(&mut self, rng: &mut Rng) -> (Slot, f64) {
        let slot = self.model.value(0.1);
        self.operators.push(adaptive(2.0, Kind::RandomWalk(entries(&[slot]), Boundary::Reject)));
        self.uniform("growth rate", slot, 0.4, rng)
    }

    fn add_invariant_sites(&mut self, rng: &mut Rng) -> (Slot, f64) {
        let slot = self.model.bounded(0.1, 0.0, 0.6);
        self.operators.push(adaptive(2.0, Kind::Uniform(entries(&[slot]), ANYWHERE)));
        self.uniform("invariant sites", slot, 0.6, rng)
    }

    /// Gives a slot a uniform prior from zero, and draws its true value.
    fn uniform(&mut self, name: &'static str, slot: Slot, upper: f64, rng: &mut Rng) -> (Slot, f64) {
        let truth = rng.random_range(0.0..upper);
        self.model.prior(name, Family::Uniform(0.0, upper), Statistic::Parameter(entries(&[slot])));
        self.watch(name, Statistic::Parameter(entries(&[slot])), truth);
        (slot, truth)
    }

    fn watch(&mut self, name: &'static str, statistic: Statistic, truth: f64) {
        self.columns.push(Column { name, statistic, truth });
    }

    /// A sampled parameter that starts at its prior's median, and its true value.
    fn lognormal(&mut self, name: &'static str, median: f64, sigma: f64, rng: &mut Rng) -> (Slot, f64) {
        let slot = self.model.bounded(median, 0.0, f64::INFINITY);
        let (location, spread) = (self.model.value(median.ln()), self.model.value(sigma));
        let prior = Family::LogNormal(LogNormal { location, spread, form: LogNormalForm::MuSigma });
        self.model.prior(name, prior, Statistic::Parameter(entries(&[slot])));
        self.operators.push(adaptive(2.0, Kind::Scale(entries(&[slot]), ScaleMode::One)));
        let truth = median * (sigma * rng.sample::<f64, _>(StandardNormal)).exp();
        self.watch(name, Statistic::Parameter(entries(&[slot])), truth);
        (slot, truth)
    }

    fn add_clock(&mut self, scenario: Scenario, rng: &mut Rng) -> (ClockId, Vec<f64>) {
        let (tree, nodes) = (self.tree, self.true_tree.node_count());
        let (location, mean) = self.lognormal("clock rate", scenario.rate, 0.4, rng);
        let heights = self.model.state().heights(tree, true, true);
        self.operators.push(adaptive(3.0, Kind::UpDown(heights, entries(&[location]))));
        if !scenario.relaxed {
            return (self.model.add_clock(Clock::Strict(location)), vec![mean; nodes]);
        }
        let (spread, sigma) = self.lognormal("clock spread", 0.5, 0.4, rng);
        let distribution = LogNormal { location, spread, form: LogNormalForm::MeanSigma };
        let relaxed = RelaxedClock::new(self.model.state_mut(), tree, distribution, 1);
        self.operators.push(adaptive(10.0, Kind::UniformInteger(relaxed.categories.parameter(), ANYWHERE, 1)));
        self.operators.push(adaptive(5.0, Kind::Swap(relaxed.categories.parameter(), 1)));
        let clock = self.model.add_clock(Clock::Relaxed(relaxed));

        self.true_categories = (0..nodes).map(|_| rng.random_range(0..nodes - 1) as f64).collect();
        let rate = |category: &f64| {
            let quantile = (category + 0.5) / (nodes - 1) as f64;
            mean * (sigma * Normal::standard().inverse_cdf(quantile) - 0.5 * sigma * sigma).exp()
        };
        let rates: Vec<f64> = self.true_categories.iter().map(rate).collect();
        let divergence: f64 = self.true_tree.branches().map(|node| rates[node] * self.true_tree.duration(node)).sum();
        let statistic = Statistic::Rates { tree, clock, summary: RateSummary::Mean, internal: true, external: true };
        self.watch("mean rate", statistic, divergence / self.true_tree.length());
        (clock, rates)
    }

    fn add_sequences(&mut self, scenario: Scenario, clock: ClockId, branch_rates: &[f64], rng: &mut Rng) {
        const CONCENTRATION: f64 = 8.0;
        let (kappa, true_kappa) = self.lognormal("kappa", 4.0, 0.5, rng);
        let (shape, true_shape) = self.lognormal("gamma shape", 0.7, 0.5, rng);
        let frequencies = [(); 4].map(|()| self.model.bounded(0.25, 0.0, 1.0));
        let prior = Term::Dirichlet { values: frequencies.to_vec(), concentrations: vec![CONCENTRATION; 4], sum: 1.0 };
        self.model.factor("frequencies", prior);
        self.operators.push(adaptive(3.0, Kind::DeltaExchange(entries(&frequencies), vec![1.0; 4])));
        let draws = [(); 4].map(|()| rng.sample(Gamma::new(CONCENTRATION, 1.0).unwrap()));
        let shares = draws.map(|draw| draw / draws.iter().sum::<f64>());
        for (state, name) in ["frequency A", "frequency C", "frequency G", "frequency T"].into_iter().enumerate() {
            self.watch(name, Statistic::Parameter(entries(&[frequencies[state]])), shares[state]);
        }

        let invariant = scenario.rich.then(|| self.add_invariant_sites(rng));
        let sites = Sites {
            count: scenario.sites,
            rates: rate_matrix([1.0, true_kappa, 1.0, 1.0, true_kappa, 1.0], shares),
            frequencies: shares,
            speeds: gamma_rates(true_shape, 4),
            invariant: invariant.map_or(0.0, |pair| pair.1),
            missing: scenario.missing,
        };
        let patterns = Patterns::new(&sequences(&self.true_tree, branch_rates, &sites, rng), 0..sites.count);
        let substitution = Substitution { exchanges: Exchanges::Hky(kappa), frequencies };
        let site_model = SiteModel {
            gamma: Some((shape, 4)),
            invariant: invariant.map(|pair| pair.0),
            ..SiteModel::new(substitution)
        };
        let mut likelihood = TreeLikelihood::new(self.model.state(), self.tree, clock);
        likelihood.add_partition(self.model.state(), &patterns, site_model).unwrap();
        self.model.factor("likelihood", Term::TreeLikelihood(likelihood));
    }
}

/// Each column's mean over some rows of a chain, after its burn-in.
pub fn means(mut chain: Chain, columns: &[Column], rows: usize, every: u64) -> Vec<Mean> {
    chain.advance(20_000);
    let mut traces = vec![vec![]; columns.len()];
    for _ in 0..rows {
        chain.advance(every);
        for (trace, column) in traces.iter_mut().zip(columns) {
            trace.extend(chain.model().statistic(&column.statistic));
        }
    }
    traces.iter().map(|trace| Mean::of_chain(trace)).collect()
}

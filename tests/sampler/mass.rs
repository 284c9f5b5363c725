//! Normalising constants against values that are known, or found by quadrature or by rejection.

use ferine::data::tree::{Node, Tree, TreeBuilder};
use ferine::evidence::Estimate;
use ferine::evidence::mass::{Confinement, Variable, confine, confine_signed, improper_priors, log_mass};
use ferine::model::*;
use ferine::sampler::operators::{Boundary, Kind, ScaleMode};
use ferine::sampler::{Interval, Operator};
use rand::RngExt;
use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::{gamma_lr, ln_gamma};

use crate::support::judge::Mean;
use crate::support::simulate::coalescent_tree;
use crate::support::*;

/// A model with its operators.
#[derive(Default)]
struct Case {
    model: Model,
    operators: Vec<Operator>,
}

fn of(slot: Slot) -> Statistic {
    Statistic::Parameter(entries(&[slot]))
}

fn root(tree: TreeId) -> Statistic {
    Statistic::Parameter(vec![Entry::Root(tree)])
}

fn integral(lower: f64, upper: f64, function: impl Fn(f64) -> f64) -> f64 {
    let width = (upper - lower) / 2000.0;
    (0..2000).map(|step| width * function(lower + (f64::from(step) + 0.5) * width)).sum()
}

impl Case {
    fn positive(&mut self, value: f64) -> Slot {
        let slot = self.model.bounded(value, 0.0, f64::INFINITY);
        self.operators.push(adaptive(1.0, Kind::Scale(entries(&[slot]), ScaleMode::One)));
        slot
    }

    fn gamma(&mut self, value: f64, shape: f64, scale: f64) -> Slot {
        let (slot, family) = (self.positive(value), Family::Gamma(self.model.value(shape), self.model.value(scale)));
        self.model.prior("gamma", family, of(slot));
        slot
    }

    fn uniform(&mut self, value: f64, upper: f64) -> Slot {
        let slot = self.positive(value);
        self.model.prior("uniform", Family::Uniform(0.0, upper), of(slot));
        slot
    }

    fn signed(&mut self, value: f64) -> Slot {
        let slot = self.model.value(value);
        self.operators.push(adaptive(1.0, Kind::RandomWalk(entries(&[slot]), Boundary::Reject)));
        slot
    }

    fn sum(&mut self, values: &[f64], weights: &[f64]) -> Vec<Slot> {
        let slots: Vec<_> = values.iter().map(|&value| self.model.bounded(value, 0.0, f64::INFINITY)).collect();
        self.operators.push(adaptive(1.0, Kind::DeltaExchange(entries(&slots), weights.to_vec())));
        slots
    }

    fn tree(&mut self, tree: Tree) -> TreeId {
        let tree = self.model.state_mut().add_tree(tree);
        self.operators.extend(tree_operators(&self.model, tree));
        tree
    }

    /// A ladder of contemporary tips, with joins a unit apart.
    fn ladder(&mut self, count: usize) -> TreeId {
        self.tree(Tree::ladder(&tips(vec![0.0; count])))
    }

    /// A tree whose heights alone are free.
    fn topology(&mut self, tree: Tree) -> TreeId {
        let tree = self.model.state_mut().add_tree(tree);
        self.operators.extend(tree_operators(&self.model, tree).into_iter().take(2));
        tree
    }

    fn growing(&mut self, tree: TreeId, size: Slot) {
        let (rate, family) = (self.signed(0.1), Family::Laplace(self.model.value(0.0), self.model.value(1.0)));
        self.model.prior("growth", family, of(rate));
        let demography = Demography { size, growth: Some(Growth::Rate(rate)), half_time: None };
        self.model.factor("coalescent", Term::density(Coalescent::new(tree, demography)));
    }

    fn yule(&mut self, tree: TreeId, rate: Slot) {
        self.model.factor("Yule", Term::density(BirthDeath::new(tree, rate, None, None, BirthDeathScaling::Unscaled)));
    }

    fn monophyly(&mut self, tree: TreeId, tips: impl IntoIterator<Item = Node>) -> TermId {
        let clade = self.model.add_clade(tree, tips.into_iter().collect());
        self.model.factor("monophyly", Term::Constraint(vec![Statistic::Monophyly(clade)]))
    }

    /// The log mass of the posterior's terms, of which `within` only restrict.
    fn mass(&mut self, within: &[TermId], seed: u64) -> Estimate {
        self.model.reset();
        assert!(self.model.log_posterior().is_finite());
        let terms: Vec<_> = self.model.target().filter(|term| !within.contains(term)).collect();
        log_mass(&self.model, &self.operators, &terms, within, &mut rng(seed)).unwrap()
    }

    #[track_caller]
    fn assert_exact(&mut self, expected: f64) {
        let mass = self.mass(&[], 1);
        assert!(mass.error == 0.0 && (mass.value - expected).abs() < 1e-6, "{mass:.7} is not {expected}");
    }

    #[track_caller]
    fn assert_mass(&mut self, within: &[TermId], expected: Mean) {
        let Estimate { value, error } = self.mass(within, 1);
        // Even weights leave only rounding.
        Mean { value, error: error.max(1e-9) }.assert_agrees(expected, "the log mass");
        assert!(error < 0.04, "the error is {error}");
    }
}

fn log_mean(draws: impl IntoIterator<Item = f64>) -> Mean {
    let mean = Mean::of_draws(draws);
    Mean { value: mean.value.ln(), error: mean.error / mean.value }
}

/// The log probability that some of n contemporary tips form a clade: Rosenberg (2003), Evolution 57:1465.
fn log_clade_share(size: u64, count: u64) -> f64 {
    (2.0 * count as f64 / (size * (size + 1)) as f64).ln() - ln_binomial(count, size)
}

/// Joins neighbours level by level, each join a unit above the one before. Also gives each join's tips.
fn balanced(count: usize) -> (Tree, Vec<Vec<Node>>) {
    let mut builder = TreeBuilder::new(&tips(vec![0.0; count]));
    let mut below: Vec<_> = (0..count).map(|tip| vec![tip]).collect();
    for join in 0..count - 1 {
        builder.join(2 * join, 2 * join + 1, join as f64 + 1.0);
        below.push([&below[2 * join][..], &below[2 * join + 1]].concat());
    }
    (builder.finish(), below.split_off(count))
}

#[test]
fn known_constants_are_exact() {
    let mut case = Case::default();
    let tree = case.tree(Tree::ladder(&tips((0..20).map(f64::from))));
    let (size, rate) = (case.gamma(1.0, 0.001, 1000.0), case.positive(0.1));
    case.model.coalescent(tree, size);
    case.model.factor("rate", Term::CtmcScale(vec![rate], tree));
    case.uniform(1.0, 1e100);
    case.assert_exact(0.0);

    let shape = case.gamma(1.0, 2.0, 3.0);
    case.model.state_mut().restrict(shape, 0.5, 4.0);
    let mut expected = (gamma_lr(2.0, 4.0 / 3.0) - gamma_lr(2.0, 0.5 / 3.0)).ln();
    case.assert_exact(expected);

    let values = case.sum(&[1.0; 3], &[1.0; 3]);
    case.model.factor("shares", Term::Dirichlet { values, concentrations: vec![2.0; 3], sum: 3.0 });
    // The triangle x + 2 y < 7 has an area of 49 / 4.
    case.sum(&[1.0; 3], &[1.0, 2.0, 4.0]);
    expected += f64::ln(49.0 / 4.0 / 3.0);
    case.assert_exact(expected);

    let distribution = LogNormal { location: rate, spread: shape, form: LogNormalForm::MeanSigma };
    let clock = RelaxedClock::new(case.model.state_mut(), tree, distribution, 1);
    case.operators.push(adaptive(1.0, Kind::UniformInteger(clock.categories.parameter(), ANYWHERE, 1)));
    let clock = case.model.add_clock(Clock::Relaxed(clock));
    case.assert_exact(expected + 38.0 * f64::ln(38.0));
    let constant = case.model.inputs()[clock].log_density(case.model.state());
    case.model.factor("clock", Term::Constant(constant));
    case.assert_exact(expected);
}

#[test]
fn birth_death_has_the_mass_that_quadrature_gives_and_is_drawn_right() {
    let build = |scaling, count| {
        let mut case = Case::default();
        let (tree, [growth, turnover, sampling]) = (case.ladder(count), [0.8, 0.4, 0.3].map(|x| case.model.value(x)));
        case.model.factor("", Term::density(BirthDeath::new(tree, growth, Some(turnover), Some(sampling), scaling)));
        (case, tree)
    };
    for scaling in [BirthDeathScaling::Unscaled, BirthDeathScaling::TimesOnly, BirthDeathScaling::Oriented] {
        let (mut case, tree) = build(scaling, 3);
        let (mass, mut sum) = (case.mass(&[], 1), 0.0);
        for (inner, gap) in (0..150).flat_map(|i| (0..150).map(move |j| (f64::from(i) + 0.5, f64::from(j) + 0.5))) {
            case.model.state_mut().set_height(tree, 3, 0.06 * inner);
            case.model.state_mut().set_height(tree, 4, 0.06 * (inner + gap));
            case.model.reset();
            sum += 3.0 * 0.06 * 0.06 * case.model.log_posterior().exp();
        }
        assert!(mass.error == 0.0 && (mass.value - sum.ln()).abs() < 1e-3, "{scaling:?}: {mass:.4}, {}", sum.ln());
    }
    // The root is the second oldest of n independent heights, each of which exceeds 5.5 with this probability.
    let older = 0.6 / (0.3 * f64::exp(0.8 * 5.5) + 0.3);
    let (mut case, tree) = build(BirthDeathScaling::Labeled, 6);
    let bound = case.model.prior("", Family::Uniform(5.0 - 1e-9, 5.5), root(tree));
    let below = |older: f64| (1.0 - older).powi(5) * (1.0 + 5.0 * older);
    case.assert_mass(&[bound], Mean::exact((below(older) - below(0.6 / (0.3 * f64::exp(4.0) + 0.3))).ln()));
}

#[test]
fn lineages_that_never_meet_lose_their_mass() {
    let mut case = Case::default();
    let (tree, size) = (case.ladder(2), case.model.value(4.0));
    case.growing(tree, size);
    let meeting = integral(0.0, 30.0, |decline| 0.5 * (-decline).exp() * -(-0.25 / decline).exp_m1());
    case.assert_mass(&[], Mean::exact((0.5 + meeting).ln()));
}

#[test]
fn a_root_bound_can_leave_next_to_nothing_of_a_prior() {
    let mut rng = rng(2);
    let unit = |_| Some(coalescent_tree(&tips([0.0; 10]), 1.0, 0.0, &mut rng)).map(|tree| tree.height(tree.root()));
    let unit_roots: Vec<f64> = (0..4000).flat_map(unit).collect();
    for grows in [false, true] {
        let mut case = Case::default();
        let (tree, size) = (case.ladder(10), case.uniform(1.0, 1e100));
        if grows {
            case.growing(tree, size)
        } else {
            _ = case.model.coalescent(tree, size)
        }
        let bound = case.model.prior("bound", Family::Uniform(0.0, 10.0), root(tree));
        // The size must be below the intensity at the bound, over the root's height for a size of one.
        let share = |unit_root: f64, intensity: f64| (intensity / unit_root / 1e100).min(1.0);
        let mean_share =
            |unit_root| integral(20.0, 40.0, |g| 0.5 * (-g).exp() * share(unit_root, (10.0 * g).exp() / g));
        let shares =
            unit_roots.iter().map(|&unit_root| if grows { mean_share(unit_root) } else { share(unit_root, 10.0) });
        case.assert_mass(&[bound], log_mean(shares));
    }
}

#[test]
fn sizes_that_underflow_keep_their_mass() {
    let mut case = Case::default();
    let (tree, size) = (case.ladder(2), case.gamma(1.0, 0.001, 1000.0));
    case.model.coalescent(tree, size);
    let bound = case.model.prior("bound", Family::Uniform(0.0, 2.0), root(tree));
    let share = integral(0.0, 25.0, |wait| (-wait).exp() * gamma_lr(0.001, 0.002 / wait));
    case.assert_mass(&[bound], Mean::exact(share.ln()));

    // Narrow priors on the intervals of another tree call for the ladder, whose chains cannot reach such sizes.
    let (narrow, shape) = (case.ladder(5), case.model.value(1.0));
    case.model.coalescent(narrow, shape);
    let window = case.model.prior("", Family::Uniform(0.95, 1.05), Statistic::CoalescentIntervals(narrow));
    let roots = Statistic::Sum(vec![root(tree), root(narrow)]);
    let link = case.model.prior("", Family::Uniform(0.0, 1e9), roots);
    for (node, height) in (5..).zip([0.1, 0.1 + 1.0 / 6.0, 0.6, 1.6]) {
        case.model.state_mut().set_height(narrow, node, height);
    }
    let windows = 4.0 * (f64::exp(-0.95) - f64::exp(-1.05)).ln();
    case.assert_mass(&[bound, window, link], Mean::exact(share.ln() + windows));
}

#[test]
fn many_clades_side_by_side_have_their_known_probability() {
    let (mut case, (start, sets)) = (Case::default(), balanced(32));
    let (tree, size) = (case.tree(start), case.gamma(1.0, 0.001, 1000.0));
    case.model.coalescent(tree, size);
    sets.iter().filter(|set| set.len() == 2).for_each(|set| _ = case.monophyly(tree, set.clone()));
    // Sixteen cherries: each of the 29!! trees over them has 2^31 / 32! over the product of its clades' joins.
    let mut trees = vec![0.0, 1.0];
    for cherries in 2..=16 {
        let split = |left: u64| {
            0.5 * ln_binomial(cherries, left).exp() * trees[left as usize] * trees[(cherries - left) as usize]
        };
        trees.push((1..cherries).map(split).sum::<f64>() / (2 * cherries - 1) as f64);
    }
    case.assert_mass(&[], Mean::exact(trees[16].ln() + 31.0 * f64::ln(2.0) - ln_gamma(33.0)));
}

#[test]
fn clades_of_contemporary_tips_have_their_known_probabilities() {
    let mut case = Case::default();
    let (tree, rate) = (case.ladder(100), case.gamma(0.1, 2.0, 1.0));
    case.yule(tree, rate);
    let mut expected = ln_gamma(100.0) - 99.0 * f64::ln(2.0);
    case.assert_exact(expected);
    for (size, around) in [(60, 100), (25, 60), (3, 25)] {
        case.monophyly(tree, 0..size as usize);
        expected += log_clade_share(size, around);
    }
    case.assert_mass(&[], Mean::exact(expected));

    let (start, sets) = balanced(24);
    let (mut fixed, mut constrained) = (Case::default(), Case::default());
    let trees = [fixed.topology(start.clone()), constrained.tree(start)];
    for (case, tree) in [&mut fixed, &mut constrained].into_iter().zip(trees) {
        case.model.factor("", Term::density(ExponentialProduct::new(tree, (1..24).map(f64::from).collect())));
    }
    sets.into_iter().for_each(|set| _ = constrained.monophyly(trees[1], set));
    constrained.assert_mass(&[], Mean::exact(fixed.mass(&[], 1).value));
}

#[test]
fn dated_clades_and_calibrations_match_rejection() {
    let (heights, mut rng) = ([0.0, 0.6, 0.2, 1.0, 0.4], rng(3));
    let draws: Vec<_> =
        (0..100_000).map(|_| coalescent_tree(&tips(heights), rng.random_range(0.0..3.0), 0.0, &mut rng)).collect();
    let mut case = Case::default();
    let (tree, size) = (case.tree(Tree::ladder(&tips(heights))), case.uniform(1.0, 3.0));
    case.model.coalescent(tree, size);
    case.monophyly(tree, [0, 1]);
    let cherry = |tree: &Tree| tree.parent(0).filter(|&up| tree.parent(1) == Some(up)).map(|up| tree.height(up));
    case.assert_mass(&[], log_mean(draws.iter().map(|tree| f64::from(cherry(tree).is_some()))));

    let (clade, mean, rate) = (case.model.add_clade(tree, vec![0, 1]), case.model.value(0.3), case.model.value(0.2));
    let calibration = Distribution { offset: 0.8, ..Family::Exponential(mean).into() };
    case.model.prior("calibration", calibration, Statistic::Tmrca(clade));
    case.model.factor("a fixed rate", Term::CtmcScale(vec![rate], tree));
    let weight = |tree: &Tree| match cherry(tree) {
        Some(height) if height > 0.8 => {
            let ctmc = (tree.length() / 0.2 / std::f64::consts::PI).sqrt() * (-0.2 * tree.length()).exp();
            ctmc * ((0.8 - height) / 0.3).exp() / 0.3
        }
        _ => 0.0,
    };
    case.assert_mass(&[], log_mean(draws.iter().map(weight)));

    let mut case = Case::default();
    let (tree, size) = (case.topology(Tree::ladder(&tips(heights))), case.uniform(1.0, 3.0));
    case.model.coalescent(tree, size);
    let wanted = clades(&case.model.state()[tree]);
    case.assert_mass(&[], log_mean(draws.iter().map(|tree| f64::from(clades(tree) == wanted))));
}

/// Yule's prior on a fixed topology, with a narrow window around every height, and its log mass.
fn calibrated(count: usize) -> (Case, f64) {
    let (mut case, (start, sets)) = (Case::default(), balanced(count));
    let (tree, rate) = (case.topology(start), case.gamma(0.2, 1.0, 1.0));
    case.yule(tree, rate);
    for (height, set) in (1..).map(f64::from).zip(sets) {
        let clade = case.model.add_clade(tree, set);
        case.model.prior("", Family::Uniform(height - 0.25, height + 0.25), Statistic::Tmrca(clade));
    }
    let window = |rate: f64, height: usize| (-rate * height as f64).exp() * (0.25 * rate).sinh() / (0.25 * rate);
    let given = |rate: f64| {
        (1..count - 1).map(|at| rate * window(rate, at)).product::<f64>() * rate * window(2.0 * rate, count - 1)
    };
    (case, integral(0.0, 5.0, |rate| (-rate).exp() * given(rate)).ln())
}

fn assert_errors_match_the_spread(count: usize) {
    let (mut case, expected) = calibrated(count);
    let scores = (2..14).map(|seed| case.mass(&[], seed)).map(|mass| (mass.value - expected) / mass.error);
    let spread = (scores.map(|score| score * score).sum::<f64>() / 12.0).sqrt();
    assert!((0.35..1.8).contains(&spread), "the errors are off by a factor of {spread}");
}

#[test]
fn tight_calibrations_match_quadrature() {
    // Forward draws serve for three tips, and eight need the ladder.
    assert_errors_match_the_spread(3);
    let (mut case, expected) = calibrated(8);
    case.assert_mass(&[], Mean::exact(expected));
}

#[test]
#[ignore = "takes two minutes"]
fn the_ladders_errors_match_the_spread() {
    assert_errors_match_the_spread(8);
}

#[test]
fn a_tree_without_a_prior_has_its_volume() {
    let mut case = Case::default();
    let tree = case.ladder(8);
    let bound = case.model.prior("", Family::Uniform(0.0, 9.0), root(tree));
    // There are n! (n - 1)! / 2^(n - 1) orders of joins, each with a volume of 9^(n - 1) / (n - 1)!.
    case.assert_mass(&[bound], Mean::exact(ln_gamma(9.0) + 7.0 * f64::ln(4.5)));
}

#[test]
fn kernel_densities_lose_mass_to_bounds_and_gain_it_on_a_simplex() {
    let (mut case, mut rng) = (Case::default(), rng(4));
    let mut fit = |slot, scale, centre: f64| {
        let sample: Vec<_> = (0..200).map(|_| centre + 0.004 * (rng.random::<f64>() - rng.random::<f64>())).collect();
        KernelDensity::fit(slot, scale, &sample).unwrap()
    };
    let number = case.positive(2.0);
    let kernel = fit(number, KernelScale::Log, 2.0);
    case.model.state_mut().restrict(number, kernel.quantile(0.2), 9.0);
    case.model.factor("", Term::density(kernel));
    case.assert_exact(f64::ln(0.8));

    let centres = [0.1, 0.2, 0.3, 0.4];
    let slots = case.sum(&centres, &[1.0; 4]);
    let kernels: Vec<_> = slots.iter().zip(centres).map(|(&slot, at)| fit(slot, KernelScale::Logit(1.0), at)).collect();
    kernels.iter().for_each(|kernel| _ = case.model.factor("", Term::density(kernel.clone())));
    let mut rest = || 1.0 - kernels[..3].iter().map(|kernel| kernel.quantile(rng.random())).sum::<f64>();
    case.assert_mass(&[], log_mean((0..20_000).map(|_| 0.8 * kernels[3].log_density(rest()).exp())));
}

#[test]
fn improper_priors_are_named_and_the_rest_is_still_integrated() {
    let mut case = Case::default();
    let (tree, bare_tree) = (case.ladder(5), case.ladder(3));
    let [size, bounded, flat, bare] = [case.positive(1.0), case.positive(1.0), case.positive(1.0), case.signed(1.0)];
    case.model.state_mut().restrict(bounded, 0.5, 8.0);
    let jeffreys = case.model.prior("1/x", Family::OneOnX, Statistic::Parameter(entries(&[size, bounded])));
    let endless = case.model.prior("flat", Family::Uniform(0.0, f64::INFINITY), of(flat));
    case.yule(tree, size);
    case.sum(&[0.5; 2], &[1.0; 2]);
    let boxed = case.signed(1.0);
    case.model.state_mut().restrict(boxed, -1.0, 2.0);

    let found = improper_priors(&case.model, &case.operators, &case.model.target().collect::<Vec<_>>()).unwrap();
    let numbers = [(size, Some(jeffreys)), (flat, Some(endless)), (bare, None)]
        .map(|(slot, term)| (Variable::Number(slot), term));
    let expected: Vec<_> = numbers.into_iter().chain([(Variable::Tree(bare_tree), None)]).collect();
    assert_eq!(found.iter().map(|improper| (improper.variable, improper.term)).collect::<Vec<_>>(), expected);
    assert!(found[0].xml("a<b").contains(r#"<parameter idref="a&lt;b"/></logNormalPrior>"#));
    case.assert_exact(f64::ln(24.0 / 16.0 * f64::ln(16.0) * 3.0));
}

#[test]
fn only_wide_priors_are_confined_and_never_where_the_posterior_reaches() {
    let mut case = Case::default();
    let (narrow, unit) = (case.gamma(1.0, 2.0, 1.0), case.model.value(1.0));
    case.model.reset();
    let prior: Vec<_> = case.model.target().collect();
    let mut chain = default_chain(case.model.clone(), case.operators.clone(), 1);
    assert_eq!(confine(&mut chain, &prior, &mut rng(1)).unwrap(), Default::default());
    assert_eq!(chain.model().state()[narrow], 1.0);

    let [flat, vague, unknown] = [case.uniform(1.0, 1e100), case.gamma(1.0, 0.001, 1000.0), case.uniform(1.0, 1e100)];
    let prior: Vec<_> = case.model.target().collect();
    let data = Family::Gamma(case.model.value(20.0), unit);
    case.model.prior("data", data, Statistic::Parameter(entries(&[flat, vague])));
    case.model.reset();
    let mut chain = default_chain(case.model, case.operators, 1);
    let confinement = confine(&mut chain, &prior, &mut rng(1)).unwrap();
    assert_eq!(confinement.names, ["uniform", "gamma"]);
    let [first, second] = confinement.ranges[..] else { panic!("{confinement:?}") };
    assert!(
        [first, second].iter().all(|range| (0.01..0.2).contains(&range.lower) && (2e3..1e4).contains(&range.upper))
    );
    assert_eq!(chain.model().state().bounds(Entry::Value(flat)), (first.lower, first.upper));
    assert!(chain.model().state()[unknown] > 1e90);
    let share = (first.upper - first.lower) / 1e100
        * (gamma_lr(0.001, second.upper / 1e3) - gamma_lr(0.001, second.lower / 1e3));
    assert!((confinement.log_share.value - share.ln()).abs() < 1e-6);
}

#[test]
fn a_signed_number_is_confined_around_its_posterior_at_the_cost_of_the_rest() {
    let mut case = Case::default();
    let (growth, [zero, scale, centre, spread]) =
        (case.signed(1.0), [0.0, 30.0, 2.0, 0.1].map(|x| case.model.value(x)));
    let of_growth = || Statistic::Parameter(entries(&[growth]));
    let prior = [case.model.prior("laplace", Family::Laplace(zero, scale), of_growth())];
    case.model.prior("data", Family::Normal(centre, spread), of_growth());
    case.model.reset();
    let mut chain = default_chain(case.model, case.operators, 1);
    let mut confinement = confine_signed(&mut chain, &prior, &mut rng(1)).unwrap();
    let [range] = confinement.ranges[..] else { panic!("{confinement:?}") };
    assert!((0.0..1.4).contains(&range.lower) && (2.6..4.0).contains(&range.upper), "{range:?}");
    let share = 0.5 * ((-range.lower / 30.0).exp() - (-range.upper / 30.0).exp());
    assert!((confinement.log_share.value - share.ln()).abs() < 1e-6);

    let narrower = Interval { lower: 1.5, ..range };
    let later = Confinement { ranges: vec![narrower], remote: vec!["far".into()], ..confinement.clone() };
    confinement.extend(later);
    assert_eq!((&confinement.ranges, confinement.names.len(), confinement.remote.len()), (&vec![narrower], 1, 1));
    assert!((confinement.log_share.value - 2.0 * share.ln()).abs() < 1e-5);
}

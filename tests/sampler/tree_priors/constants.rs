//! Which tree priors are proper, and their normalising constants.

use ferine::evidence::mass::{improper_priors, log_mass};
use ferine::model::*;
use ferine::sampler::Operator;
use ferine::sampler::operators::{Kind, ScaleMode};

use super::*;
use crate::support::judge::Mean;
use crate::support::*;

#[derive(Clone)]
struct Case {
    model: Model,
    tree: TreeId,
    operators: Vec<Operator>,
}

impl Case {
    fn new(ages: &[f64]) -> Self {
        let mut model = Model::default();
        let tree = model.state_mut().add_tree(Tree::ladder(&tips(ages.iter().copied())));
        Self { operators: tree_operators(&model, tree), model, tree }
    }

    fn free(&mut self, values: &[f64]) -> Vec<Slot> {
        let slots = positive(&mut self.model, values);
        self.operators.push(adaptive(1.0, Kind::Scale(entries(&slots), ScaleMode::One)));
        slots
    }

    fn gamma(&mut self, slots: &[Slot], shape: f64, scale: f64) {
        let family = Family::Gamma(self.model.value(shape), self.model.value(scale));
        self.model.prior("gamma", family, Statistic::Parameter(entries(slots)));
    }

    /// The names of the improper priors.
    fn improper(&mut self) -> Vec<&str> {
        self.model.reset();
        let found = improper_priors(&self.model, &self.operators, &self.model.target().collect::<Vec<_>>()).unwrap();
        found.iter().map(|it| it.term.map_or("none", |term| self.model.name(term))).collect()
    }

    #[track_caller]
    fn assert_mass(&mut self, expected: f64) {
        self.model.reset();
        let terms: Vec<_> = self.model.target().collect();
        let mass = log_mass(&self.model, &self.operators, &terms, &[], &mut rng(1)).unwrap();
        Mean { value: mass.value, error: mass.error.max(1e-6) }.assert_agrees(Mean::exact(expected), "the log mass");
        assert!(mass.error < 0.05, "{mass:?}");
    }
}

const DATED: [f64; 4] = [0.0, 0.0, 0.3, 0.7];

/// A skygrid or a skyride, before and after one of its sizes gets a prior.
fn fields() -> [[Case; 2]; 2] {
    [false, true].map(|is_skyride| {
        let mut case = Case::new(&DATED);
        let (log_sizes, precision): (Vec<_>, _) =
            ([0.0; 3].map(|log| case.model.value(log)).into(), case.free(&[2.0])[0]);
        let spacing =
            if is_skyride { Spacing::Coalescences(Smoothing::Uniform) } else { Spacing::Even(case.model.value(2.0)) };
        let grid = Grid { trees: vec![case.tree], ploidy: vec![], log_sizes, precision, spacing };
        case.gamma(&[precision], 8.0, 0.5);
        case.model.factor("field", Term::density(Skygrid::new(grid.clone())));
        case.operators.push(adaptive(1.0, Kind::Skygrid(grid.clone())));
        let improper = case.clone();
        let family = Family::Laplace(case.model.value(0.0), case.model.value(0.3));
        case.model.prior("level", family, Statistic::Parameter(entries(&grid.log_sizes[1..2])));
        [improper, case]
    })
}

#[test]
fn a_skygrid_is_improper_once_until_a_size_has_a_prior() {
    for [mut improper, mut proper] in fields() {
        assert_eq!(improper.improper(), ["field"]);
        improper.assert_mass(0.0);
        assert!(proper.improper().is_empty());
    }
}

#[test]
#[ignore = "runs ladders of chains"]
fn anchored_fields_and_coalescents_that_share_out_a_tree_are_normalised() {
    fields().into_iter().for_each(|[_, mut proper]| proper.assert_mass(0.0));
    parts().assert_mass(0.0);
}

#[test]
fn a_skyline_is_improper_under_jeffreys_prior() {
    for jeffreys in [true, false] {
        let mut case = Case::new(&DATED);
        let (sizes, groups) = (case.free(&[1.0; 2]), positive(&mut case.model, &[2.0, 1.0]));
        case.model.factor("skyline", Term::density(Skyline::new(case.tree, sizes.clone(), groups)));
        case.model.factor("chain", Term::density(GammaChain { values: sizes.clone(), shape: 4.0, jeffreys }));
        assert_eq!(case.improper(), ["chain"]);
        case.model.prior("flat", Family::Uniform(0.0, 3.0), Statistic::Parameter(entries(&sizes[..1])));
        assert_eq!(case.improper().len(), usize::from(jeffreys));
        case.gamma(&sizes[..1], 20.0, 0.05);
        assert!(case.improper().is_empty());
        // Under that gamma distribution, the mean of 1 / x is 20 / 19.
        case.assert_mass(f64::ln(if jeffreys { 20.0 / 19.0 } else { 1.0 } / 3.0));
    }
}

/// The coalescents of a clade and of the rest, with gamma priors on their sizes.
fn parts() -> Case {
    let mut case = Case::new(&[0.0, 0.2, 0.3, 0.0, 0.7]);
    let (clade, sizes) = (case.model.add_clade(case.tree, vec![0, 1, 2]), case.free(&[1.0; 2]));
    case.gamma(&sizes, 3.0, 0.5);
    case.model.factor("monophyly", Term::Constraint(vec![Statistic::Monophyly(clade)]));
    let scopes = [Scope { include: Some(clade), exclude: vec![] }, Scope { include: None, exclude: vec![clade] }];
    for (scope, size) in scopes.into_iter().zip(sizes) {
        assert_eq!(case.improper(), ["none"]);
        let demography = Demography { size, growth: None, half_time: None };
        case.model.factor("coalescent", Term::density(Coalescent::within(case.tree, demography, scope)));
    }
    case
}

#[test]
fn the_coalescent_of_a_clade_needs_that_of_the_rest() {
    assert!(parts().improper().is_empty());
}

#[test]
fn a_calibrated_yule_prior_has_the_constant_of_its_correction() {
    let mut case = Case::new(&[0.0; 5]);
    let (clade, rate) = (case.model.add_clade(case.tree, vec![0, 1]), case.free(&[1.0])[0]);
    case.gamma(&[rate], 8.0, 0.1);
    case.model.factor("", Term::density(BirthDeath::new(case.tree, rate, None, None, BirthDeathScaling::Unscaled)));
    case.model.factor("", Term::Constraint(vec![Statistic::Monophyly(clade)]));
    case.model.prior("", Family::Uniform(0.5, 1.5), Statistic::Tmrca(clade));
    let correction = YuleCorrection::new(case.model.inputs(), rate, Marginal::Exact, vec![(clade, false)]).unwrap();
    case.model.factor("", Term::density(correction));
    // Yule's mass is 4! / 2^4, and a pair is a clade with the probability 1 / 6. BEAST's marginal has the mass 1 / 3.
    case.assert_mass(f64::ln(1.5 / 6.0 * 3.0));
}

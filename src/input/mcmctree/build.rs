//! The model, the state space and the samples of MCMCTree's analysis.

use std::num::NonZeroU64;
use std::path::Path;

use super::{Dating, calibrations};
use crate::data::{expansion::Expansion, lines::FileError, patterns::Patterns, species::Species};
use crate::input::{limits::MAX_NUMBERS, value::NOT_NEGATIVE};
use crate::model::{
    AgeKernel, Approximation, BranchRule, Clock, ClockId, Drift, DriftPrior, Entry, Family, GammaDirichlet, GammaForm,
    ListedClock, Model, Slot, SoftPrior, Statistic, Term, TermId, Transform, TreeId, TreeLikelihood,
};
use crate::run::{Analysis, Columns, Destination, NumberFormat, Quantity, Trace};
use crate::sampler::operators::{Kind, ScaleMode};
use crate::sampler::{Operator, Tuning, start::StartingTree};

/// A sweep of Ferine's moves stands for this many of MCMCTree's iterations, or for those between two samples if fewer.
const ITERATIONS_PER_SWEEP: NonZeroU64 = NonZeroU64::new(4).unwrap();

/// What the data say of each locus.
pub enum Evidence<'a> {
    /// Nothing.
    None,
    /// Its patterns, in the order of the tree's tips.
    Exact(&'a [Patterns]),
    /// Its expansion, from this file.
    Approximate(&'a Path, &'a [Expansion], Transform),
}

struct Builder {
    analysis: Analysis,
    tree: TreeId,
    terms: Vec<TermId>,
    columns: Vec<Columns>,
}

/// `stem` alone for one locus, else with a number for each.
fn labels(stem: &str, separator: &str, loci: usize) -> Vec<String> {
    if loci == 1 { vec![stem.into()] } else { (1..=loci).map(|locus| format!("{stem}{separator}{locus}")).collect() }
}

fn entries(slots: &[Slot]) -> Vec<Entry> {
    slots.iter().copied().map(Entry::Value).collect()
}

impl Builder {
    fn model(&mut self) -> &mut Model {
        &mut self.analysis.model
    }

    fn term(&mut self, name: impl Into<String>, term: Term) -> TermId {
        *self.terms.push_mut(self.analysis.model.add_term(name, term))
    }

    fn operator(&mut self, name: &str, weight: usize, kind: Kind) {
        let tuning = (!matches!(kind, Kind::Uniform(..))).then(|| Tuning::new(0.2, Some(Tuning::TARGET)));
        self.analysis.operators.push(Operator::new(name, weight as f64, kind, tuning));
    }

    fn log(&mut self, labels: Vec<String>, entries: Vec<Entry>) {
        self.columns.push(Columns::new(labels, Quantity::Statistic(Statistic::Parameter(entries))));
    }

    /// Lets some positive numbers move, and logs them.
    fn sample(&mut self, name: &str, labels: Vec<String>, slots: &[Slot]) {
        slots.iter().for_each(|&slot| self.model().state_mut().restrict(slot, NOT_NEGATIVE.0, NOT_NEGATIVE.1));
        self.operator(&format!("scale({name})"), slots.len(), Kind::Scale(entries(slots), ScaleMode::One));
        self.analysis.names.parameters.push((name.into(), slots.to_vec()));
        self.log(labels, entries(slots));
    }

    fn gamma_prior(&mut self, name: &str, [shape, rate, _]: [f64; 3], slots: &[Slot]) {
        let [shape, rate] = [shape, rate].map(|value| self.model().state_mut().add_value(value));
        let of = vec![Statistic::Parameter(entries(slots))];
        self.term(
            format!("the prior of {name}"),
            Term::Prior(Family::GammaIn(shape, rate, GammaForm::Rate).into(), of),
        );
    }

    /// A number for each locus, under either of MCMCTree's priors across loci.
    fn across_loci(&mut self, name: &str, labels: Vec<String>, gamma: [f64; 3], is_conditional: bool) -> Vec<Slot> {
        let [shape, rate, concentration] = gamma;
        let slots: Vec<_> = labels.iter().map(|_| self.model().state_mut().add_value(shape / rate)).collect();
        self.sample(name, labels, &slots);
        let prior = if is_conditional {
            let (bar, [mean, concentration]) = (
                format!("{name}_bar"),
                [shape / rate, concentration].map(|value| self.model().state_mut().add_value(value)),
            );
            self.sample(&bar, vec![bar.clone()], &[mean]);
            self.gamma_prior(&bar, gamma, &[mean]);
            Term::Prior(
                Family::GammaIn(concentration, mean, GammaForm::Mean).into(),
                vec![Statistic::Parameter(entries(&slots))],
            )
        } else {
            Term::density(GammaDirichlet::new(slots.clone(), gamma))
        };
        self.term(format!("the prior of {name} across loci"), prior);
        slots
    }
}

impl Dating {
    /// The analysis, for as many loci as the control file names.
    pub fn analysis(&self, evidence: &Evidence) -> Result<Analysis, FileError> {
        let (control, mut builder) = (&self.control, self.ages()?);
        let clocks = self.clocks(&mut builder)?;
        let likelihoods = match *evidence {
            Evidence::None => Vec::new(),
            Evidence::Exact(loci) => self.exact(&mut builder, &clocks, loci)?,
            Evidence::Approximate(file, loci, transform) => {
                let add = |((&clock, expansion), number)| {
                    let likelihood =
                        Approximation::new(builder.analysis.model.state(), builder.tree, clock, expansion, transform);
                    let likelihood =
                        likelihood.map_err(|cause| FileError::new(file, format!("locus {number} {cause}")))?;
                    Ok(builder.term(format!("the likelihood of locus {number}"), Term::density(likelihood)))
                };
                clocks.iter().zip(loci).zip(1..).map(add).collect::<Result<_, _>>()?
            }
        };
        let Builder { mut analysis, terms, mut columns, .. } = builder;
        if !likelihoods.is_empty() {
            let column = Columns::new(vec!["lnL".into()], Quantity::Density(likelihoods));
            columns.push(Columns { format: NumberFormat::DecimalPlaces(3), ..column });
        }
        let (burn_in, every, samples) = control.iterations()?;
        analysis.model.set_target(&terms);
        analysis.chain_length = burn_in + every.get() * samples;
        analysis.cycle_length = Some(every.min(ITERATIONS_PER_SWEEP));
        let destination = Some(Destination { path: control.sample_file.clone(), overwrite: false });
        analysis.traces = vec![Trace {
            destination,
            every: Some(every),
            title: None,
            columns,
            layout: crate::run::Layout::Mcmctree(burn_in),
        }];
        let clock = ["a strict clock", "independent rates", "autocorrelated rates"][control.clock as usize - 1];
        let (species, calibrated) = (self.species.tree.tip_count(), self.calibrations.iter().flatten().count());
        analysis
            .description
            .push(format!("species: {species}; calibrations: {calibrated}; loci: {}, with {clock}", control.loci));
        Ok(analysis)
    }

    /// The analysis of the ages alone under their prior, without a log.
    pub fn prior_on_ages(&self) -> Result<Analysis, FileError> {
        let Builder { mut analysis, terms, .. } = self.ages()?;
        analysis.model.set_target(&terms);
        Ok(analysis)
    }

    fn ages(&self) -> Result<Builder, FileError> {
        let (species, mut analysis) = (&self.species, Analysis::default());
        let start = calibrations::first_ages(species, &self.calibrations);
        let tree = analysis.model.state_mut().add_tree(start.clone());
        analysis.starting_trees.push((tree, StartingTree::Given(start)));
        analysis.names.trees.push(("tree".into(), tree));
        let (mut builder, mut clades) =
            (Builder { analysis, tree, terms: Vec::new(), columns: Vec::new() }, Vec::new());
        for (node, calibration) in self.calibrations.iter().enumerate() {
            let Some(calibration) = *calibration else { continue };
            let clade = *clades.push_mut(builder.model().add_clade(tree, species.span(node).into()));
            let prior = SoftPrior::new(calibration, vec![Statistic::Tmrca(clade)]);
            builder.term(format!("the calibration of {}", species.clade(node)), Term::density(prior));
        }
        let (process, is_conditional) = self.control.birth_death()?;
        let given = if is_conditional { clades } else { Vec::new() };
        builder.term("the birth-death prior", Term::density(AgeKernel::new(tree, process, given)));
        let inner = builder.model().state().heights(tree, true, false);
        builder.log(
            species.tree.internal_nodes().map(Species::column).collect(),
            [&[Entry::Root(tree)], &inner[..]].concat(),
        );
        builder.operator("scale(root)", 1, Kind::Scale(vec![Entry::Root(tree)], ScaleMode::One));
        if !inner.is_empty() {
            builder.operator("uniform(ages)", inner.len(), Kind::Uniform(inner, (f64::NEG_INFINITY, f64::INFINITY)));
        }
        Ok(builder)
    }

    fn clocks(&self, builder: &mut Builder) -> Result<Vec<ClockId>, FileError> {
        let (control, tree) = (&self.control, builder.tree);
        let (loci, is_conditional) = (control.loci, control.has_conditional_rates()?);
        let branches = self.species.tree.node_count() - 1;
        if control.clock > 1 && loci * branches > MAX_NUMBERS {
            let cause = format!("{loci} loci on {branches} branches make more than {MAX_NUMBERS} rates");
            return Err(control.fault("ndata", cause));
        }
        let means = builder.across_loci("mu", labels("mu", "", loci), control.gamma("rgene_gamma")?, is_conditional);
        let (mut per_time, mut clocks) = (entries(&means), Vec::new());
        if control.clock == 1 {
            clocks.extend(means.iter().map(|&mean| builder.model().add_clock(Clock::Strict(mean))));
        } else {
            let variances = builder.across_loci(
                "sigma2",
                labels("sigma2", "_", loci),
                control.gamma("sigma2_gamma")?,
                is_conditional,
            );
            for ((&mean, variance), number) in means.iter().zip(variances).zip(1..) {
                let state = builder.model().state_mut();
                let rates = state.add_branch_reals(tree, state[mean], NOT_NEGATIVE);
                let drift = Drift { rates, mean, variance, is_autocorrelated: control.clock == 3 };
                let clock = Clock::Listed(ListedClock::new(state, tree, BranchRule::Drift(drift)));
                let clock = *clocks.push_mut(builder.model().add_clock(clock));
                builder.term(
                    format!("the prior of the rates of locus {number}"),
                    Term::density(DriftPrior::new(drift, clock)),
                );
                per_time.extend(rates.parameter());
                if control.prints_rates {
                    let locus = if loci > 1 { format!("g{number}_") } else { String::new() };
                    builder.log(
                        self.species.tree.branches().map(|node| format!("r_{locus}n{}", node + 1)).collect(),
                        rates.parameter(),
                    );
                }
            }
            builder.operator(
                "scale(rates)",
                per_time.len() - loci,
                Kind::Scale(per_time[loci..].to_vec(), ScaleMode::One),
            );
        }
        let ages = builder.model().state().heights(tree, true, true);
        builder.operator("up:ages down:rates", 1, Kind::UpDown(ages, per_time));
        Ok(clocks)
    }

    fn exact(&self, builder: &mut Builder, clocks: &[ClockId], loci: &[Patterns]) -> Result<Vec<TermId>, FileError> {
        let (kind, tree) = (self.site_kind()?, builder.tree);
        let (mut kappas, mut alphas, mut terms) = (Vec::new(), Vec::new(), Vec::new());
        for ((&clock, patterns), number) in clocks.iter().zip(loci).zip(1..) {
            let state = builder.model().state_mut();
            let sites = kind.add_to(state, patterns);
            kappas.extend(sites.exchanges);
            alphas.extend(sites.model.category_slots());
            let mut likelihood = TreeLikelihood::new(state, tree, clock);
            likelihood.add_partition(state, patterns, sites.model).expect("every tip has a row");
            terms.push(builder.term(format!("the likelihood of locus {number}"), Term::TreeLikelihood(likelihood)));
        }
        for (name, slots) in [("kappa", kappas), ("alpha", alphas)].into_iter().filter(|(_, slots)| !slots.is_empty()) {
            builder.sample(name, labels(name, "_", clocks.len()), &slots);
            builder.gamma_prior(name, self.control.gamma(&format!("{name}_gamma"))?, &slots);
        }
        Ok(terms)
    }
}

//! Chains at powers between the working distribution and the posterior, placed and run to reach an error.

use rand::SeedableRng;

use super::pilot::{self, Pilot};
use super::rung::{Ends, Rung};
use super::sieve::Sieve;
use super::working::Working;
use crate::evidence::bridge::{self, Bridge, median};
use crate::evidence::mass::log_mass;
use crate::evidence::{Estimate, parallel};
use crate::model::{Model, State, Term, TermId};
use crate::sampler::{Chain, Dimensions, Operator, Rng, Start, UnknownSpace};

/// Neighbours get a rung between them if their symmetric divergence is above this.
const WIDEST: f64 = 6.0;

const MOST_RUNGS: usize = 400;

/// No rung gets more samples than this.
const MOST_SAMPLES: usize = 200_000;

/// A state space to which no working distribution can be fitted.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    /// It is not a product of simple parts.
    #[error(transparent)]
    Space(#[from] UnknownSpace),
    /// Fixed categories go with the nodes' numbers, which a free topology permutes.
    #[error("no operator draws the relaxed clock's rate categories, so Ferine cannot integrate over them")]
    FixedCategories,
}

/// A marginal likelihood that can be made more precise.
#[derive(Clone, Debug)]
pub struct Estimator {
    ends: Ends,
    /// Chains whose moves are tuned for the posterior and for the other rungs. Each rung runs a copy.
    chains: [Chain; 2],
    /// One for each stage, and then the powers in rising order.
    rungs: Vec<Rung>,
    posterior: Vec<State>,
    /// The prior's, over the working distribution's.
    log_prior_mass: Estimate,
    rng: Rng,
}

impl Estimator {
    /// Warms up, samples the posterior, fits the working distribution, lays out the path and makes a first round.
    pub fn new(model: Model, operators: Vec<Operator>, start: Start, mut rng: Rng) -> Result<Self, Unfit> {
        let dimensions = Dimensions::new(&model, &operators)?;
        let fixed = model.likelihoods().filter(|likelihood| !dimensions.clocks.contains(&likelihood.clock));
        let mut fixed = fixed.filter_map(|likelihood| model.inputs()[likelihood.clock].branch_values());
        if fixed.any(|values| dimensions.trees.contains(&(values.tree, true))) {
            return Err(Unfit::FixedCategories);
        }
        drop(fixed);
        let target: Vec<_> = model.target().collect();
        let mut chain = Chain::new(model, operators, Rng::from_rng(&mut rng)).with_own_moves(start);
        let Pilot { states: posterior, is_weak } = pilot::sample(&mut chain, &dimensions);
        let mut ends = Ends { posterior: target, sieves: Vec::new(), fit: None };
        let (mut narrowed, mut rungs) = (posterior.clone(), Vec::new());
        for &(tree, _) in dimensions.trees.iter().filter(|(_, is_free)| *is_free) {
            while let Some((sieve, passes)) = Sieve::choose(tree, &narrowed, !is_weak) {
                let must_vary = 20 * passes.iter().filter(|&&passes| !passes).count() > passes.len();
                rungs.push(Rung { must_vary, ..Rung::new(1.0, ends.sieves.len(), chain.model().state()) });
                let mut verdicts = passes.iter();
                narrowed.retain(|_| verdicts.next() == Some(&true));
                chain.edit(|model| {
                    let term =
                        if is_weak { sieve.into_constraints(&narrowed[0][tree], model) } else { Term::density(sieve) };
                    ends.sieves.push(model.add_term("clades", term));
                    model.state_mut().clone_from(&narrowed[narrowed.len() - 1]);
                    ends.aim(model, 1.0, ends.sieves.len());
                });
                narrowed.resize_with(passes.len(), || {
                    (0..2).for_each(|_| chain.cycle());
                    chain.model().state().clone()
                });
                if is_weak {
                    break;
                }
            }
        }
        let mut mass =
            |within: &[TermId]| log_mass(chain.model(), chain.operators(), &ends.posterior, within, &mut rng);
        let log_prior_mass = match is_weak {
            true if ends.sieves.is_empty() => Estimate::default(),
            true => mass(&[])? - mass(&ends.sieves)?,
            false => mass(&[])?,
        };
        ends.fit = (!is_weak).then(|| chain.edit(|model| Working::fit(model, &dimensions, &narrowed)));
        let stages = ends.sieves.len();

        let mut tempered = chain.fork();
        for state in narrowed.iter().rev() {
            tempered.edit(|model| model.state_mut().clone_from(state));
            if ends.covers(tempered.model()) {
                break;
            }
        }
        tempered.edit(|model| ends.aim(model, 0.5, stages));
        tempered.retune(1.0);
        (0..128).for_each(|_| tempered.cycle());
        let starts = [(0.0, &tempered), (0.5, &tempered), (1.0, &chain)];
        rungs.extend(starts.map(|(power, chain)| Rung::new(power, stages, chain.model().state())));
        let mut estimator = Self { ends, chains: [chain, tempered], rungs, posterior, log_prior_mass, rng };
        estimator.round();
        Ok(estimator)
    }

    /// Runs every rung to its goal, and adds rungs until all neighbours are close.
    fn round(&mut self) {
        loop {
            let (ends, chains) = (&self.ends, &mut self.chains);
            let due = self.rungs.iter_mut().filter(|rung| rung.deltas.len() < rung.goal);
            let jobs =
                due.map(|rung| (chains[usize::from(rung.power < 1.0)].fork(), Rng::from_rng(&mut self.rng), rung));
            parallel::map(jobs, |(chain, rng, rung)| rung.run(ends, chain, rng));
            let stages = self.ends.sieves.len();
            let between = self.rungs[stages..].windows(2).filter_map(|pair| {
                let (lower, upper) = (&pair[0], &pair[1]);
                let divergence = (upper.power - lower.power) * (median(upper.kept()) - median(lower.kept()));
                // The posterior's own state may lie outside the working distribution.
                let state = if upper.power < 1.0 { &upper.state } else { &lower.state };
                // Next to a wide working distribution, the divergence falls only with the logarithm of the power.
                let share = if lower.power == 0.0 && divergence > 10.0 * WIDEST { 0.25 } else { 0.5 };
                let (power, goal) = (lower.power + share * (upper.power - lower.power), upper.goal);
                (divergence > WIDEST).then(|| Rung { goal, ..Rung::new(power, stages, state) })
            });
            let between: Vec<_> = between.take(MOST_RUNGS + stages - self.rungs.len()).collect();
            if between.is_empty() {
                return;
            }
            self.rungs.extend(between);
            self.rungs[stages..].sort_by(|a, b| a.power.total_cmp(&b.power));
        }
    }

    /// The log mass of the posterior, and each rung's part of its standard error.
    fn integrate(&self) -> (Estimate, Vec<f64>) {
        let bridge = |pair: &[Rung]| Bridge::new([pair[0].kept(), pair[1].kept()], pair[1].power - pair[0].power);
        let (stages, powers) = self.rungs.split_at(self.ends.sieves.len());
        let (narrowed, errors) = bridge::join(powers.windows(2).map(bridge));
        let shares = stages.iter().map(Rung::log_share);
        (narrowed - shares.clone().sum(), shares.map(|share| share.error).chain(errors).collect())
    }

    /// Samples on, in parallel, until the standard error is at most `error` or the rungs reach their greatest length.
    pub fn refine(&mut self, error: f64) {
        let wanted = (error * error - self.log_prior_mass.error.powi(2)).max(0.25 * error * error);
        loop {
            let (mass, errors) = self.integrate();
            if mass.error.powi(2) <= wanted && self.rungs.iter().all(Rung::has_mixed) {
                break;
            }
            // A rung's best length goes with the deviation of its cycles over the root of their cost.
            let cycle = |(rung, error): (&Rung, &f64)| {
                let count = rung.deltas.len() as f64;
                (error.min(3.0) * count.sqrt(), (rung.work as f64 / count).sqrt())
            };
            let cycles: Vec<_> = self.rungs.iter().zip(&errors).map(cycle).collect();
            let scale = 1.1 * cycles.iter().map(|(deviation, cost)| deviation * cost).sum::<f64>() / wanted;
            // A rung that looks precise may only be too short to show otherwise.
            let least = 0.5 * cycles.iter().map(|cycle| cycle.0).sum::<f64>() / cycles.len() as f64;
            for (rung, (deviation, cost)) in self.rungs.iter_mut().zip(cycles) {
                let best = (scale * deviation.max(least) / cost) as usize;
                let shortest = if rung.has_mixed() { rung.goal } else { 2 * rung.goal };
                rung.goal = best.clamp(shortest, 3 * rung.goal).min(MOST_SAMPLES);
            }
            if self.rungs.iter().all(|rung| rung.deltas.len() == rung.goal) {
                break;
            }
            self.round();
        }
    }

    /// The log marginal likelihood under the prior scaled to a mass of one.
    pub fn estimate(&self) -> Estimate {
        self.integrate().0 - self.log_prior_mass
    }

    /// States from the posterior, after its burn-in.
    pub fn posterior(&self) -> &[State] {
        &self.posterior
    }
}

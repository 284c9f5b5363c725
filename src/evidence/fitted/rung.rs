//! The densities between the working distribution and the posterior, and samples of each.

use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::working::Working;
use crate::evidence::Estimate;
use crate::evidence::bridge::median;
use crate::model::{Model, State, Term, TermId};
use crate::sampler::{Chain, Foreign, Rng, Snapshot};
use crate::summary::ess::Mixing;

/// A chain runs about this many cycles in one piece.
pub(super) const BATCH: usize = 60;

/// A new rung takes this many samples.
const FIRST_SAMPLES: usize = 240;

/// An error from fewer effective samples than this is often far too small.
const FEWEST_EFFECTIVE: f64 = 15.0;

/// The first of this many parts of a rung's samples is its burn-in.
const BURN_IN_PARTS: usize = 6;

/// Between the ends, each cycle also proposes this many draws of the working distribution. They cross between modes.
const LEAPS: usize = 2;

/// The counted cost of a sample apart from pruning, in about nanoseconds for each node.
const WORK_PER_NODE: u64 = 1000;

/// The terms of a path.
#[derive(Clone, Debug)]
pub(super) struct Ends {
    pub posterior: Vec<TermId>,
    /// The stages that narrow the posterior. The powers lead from the last.
    pub sieves: Vec<TermId>,
    /// Without a fit, the prior is the working distribution.
    pub fit: Option<Working>,
}

impl Ends {
    /// Makes a power the model's target, within some stages. The posterior keeps its whole support.
    pub fn aim(&self, model: &mut Model, power: f64, stages: usize) {
        let fades = |term: TermId| self.fit.is_some() || matches!(model.term(term), Term::TreeLikelihood(_));
        let terms = self.posterior.iter().chain(&self.sieves[..stages]);
        let mut powers: Vec<_> = terms.map(|&term| (term, if fades(term) { power } else { 1.0 })).collect();
        let working = self.fit.iter().filter(|_| power < 1.0).flat_map(|fit| &fit.terms);
        powers.extend(working.map(|&term| (term, 1.0 - power)));
        model.set_powers(powers);
    }

    /// Whether the working distribution allows the model's state.
    pub fn covers(&self, model: &Model) -> bool {
        self.fit.as_ref().is_none_or(|fit| model.log_density(&fit.terms).is_finite())
    }

    /// The log ratio of the posterior's density to the working distribution's.
    fn delta(&self, model: &Model) -> f64 {
        let Some(fit) = &self.fit else { return model.log_likelihood() };
        let [posterior, working] = [&self.posterior, &fit.terms].map(|terms| model.log_density(terms));
        // A density that is not a number rules a state out, as a zero does.
        if posterior.is_finite() { posterior - working.max(f64::NEG_INFINITY) } else { f64::NEG_INFINITY }
    }

    /// Moves the chain to a draw of a fit, and returns its delta.
    fn leap(&self, fit: &Working, chain: &mut Chain, rng: &mut Rng) -> f64 {
        let Some(state) = fit.draw(chain.model().state(), rng) else { return f64::NEG_INFINITY };
        chain.edit(|model| *model.state_mut() = state);
        // Only rounding can leave a draw without density.
        Some(self.delta(chain.model())).filter(|delta| delta.is_finite()).unwrap_or(f64::NEG_INFINITY)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rung {
    pub power: f64,
    /// The number of stages that it lies within.
    stages: usize,
    chain: Snapshot,
    /// For the draws of the working distribution.
    rng: Rng,
    /// For each sample, the log ratio of the posterior's density to the working distribution's. Before the last stage,
    /// it is the next stage's log density instead.
    pub deltas: Vec<f64>,
    /// The number of samples that it should have.
    pub goal: usize,
    pub work: u64,
    /// Whether the pilot showed that its deltas differ, so that equal ones mean a stuck chain.
    pub must_vary: bool,
}

impl Rung {
    /// Starts from the state and the moves of any chain on the frame.
    pub fn new(power: f64, stages: usize, mut chain: Chain, Frame { ends, .. }: &Frame, rng: &mut Rng) -> Self {
        chain.edit(|model| ends.aim(model, power, stages));
        if ends.fit.is_none() && power < 1.0 {
            chain.retune(power);
        }
        let (chain, rng) = (chain.snapshot(), Rng::from_rng(rng));
        Self { power, stages, chain, rng, deltas: Vec::new(), goal: FIRST_SAMPLES, work: 0, must_vary: false }
    }

    pub fn wake(&self, frame: &Frame) -> Result<Chain, Foreign> {
        frame.wake(&self.chain, self.power, self.stages)
    }

    /// The deltas after the burn-in.
    pub fn kept(&self) -> &[f64] {
        &self.deltas[self.deltas.len() / BURN_IN_PARTS..]
    }

    /// Before the last stage, the log share of its mass that passes the next.
    pub fn log_share(&self) -> Estimate {
        crate::evidence::log_mean_exp(self.kept())
    }

    /// Whether its samples are enough to show their own error.
    pub fn has_mixed(&self) -> bool {
        let middle = median(self.kept());
        let sides: Vec<_> = self.kept().iter().map(|&delta| f64::from(delta < middle)).collect();
        Mixing::of(&sides).map_or(!self.must_vary, |mixing| mixing.ess >= FEWEST_EFFECTIVE)
    }

    /// Takes a batch of samples, unless fewer reach the goal.
    pub fn run_batch(&mut self, frame: &Frame) -> Result<(), Foreign> {
        let (ends, mut chain) = (&frame.ends, self.wake(frame)?);
        let (mut state, before) = (chain.model().state().clone(), chain.model().work());
        for _ in (self.deltas.len()..self.goal).take(BATCH) {
            let delta = match &ends.fit {
                Some(fit) if self.power == 0.0 => ends.leap(fit, &mut chain, &mut self.rng),
                _ => self.step(ends, &mut chain, &mut state),
            };
            self.deltas.push(delta);
            self.work += WORK_PER_NODE * (state.node_count() as u64 + 1);
        }
        self.work += chain.model().work() - before;
        // The last draw of a fit may be no valid state.
        chain.edit(|model| *model.state_mut() = state);
        self.chain = chain.snapshot();
        Ok(())
    }

    /// Leaves the new sample in `state`, and returns its delta.
    fn step(&mut self, ends: &Ends, chain: &mut Chain, state: &mut State) -> f64 {
        chain.cycle();
        state.clone_from(chain.model().state());
        if let Some(&next) = ends.sieves.get(self.stages) {
            return chain.model().log_density(&[next]);
        }
        let mut delta = ends.delta(chain.model());
        if let Some(fit) = ends.fit.as_ref().filter(|_| self.power < 1.0) {
            for _ in 0..LEAPS {
                let proposed = ends.leap(fit, chain, &mut self.rng);
                if self.power * (delta - proposed) < self.rng.sample(Exp1) {
                    delta = proposed;
                    state.clone_from(chain.model().state());
                }
            }
            chain.edit(|model| model.state_mut().clone_from(state));
        }
        delta
    }
}

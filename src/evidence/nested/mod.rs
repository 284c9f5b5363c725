//! Nested sampling (Skilling 2006, Bayesian Anal. 1:833; for trees, Maturana Russel et al. 2019, Syst. Biol. 68:219).
//!
//! Live points start as draws of the prior. The least likely dies again and again, and a draw of the prior above its
//! likelihood takes its place. Each death shrinks the prior's mass above that floor by a factor of known distribution.

mod ascent;
mod effort;
mod merge;
mod point;
mod prior;

use rand::SeedableRng;

pub use self::ascent::{Ascent, Climb};
use self::point::Features;
use super::Estimate;
use super::mass::{Confinement, confine, confine_signed};
use crate::model::{State, Term, TermId};
use crate::sampler::{Chain, Rng};

/// The live points are shared among this many independent runs, whatever the number of threads.
pub const RUNS: usize = 4;

/// The cycles of the posterior's chain that find how high the likelihood goes.
const PILOT_CYCLES: usize = 300;

/// How hard to work.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The live points of all runs together. Each run has at least two.
    pub live_points: usize,
    /// The cycles of moves behind each new point; otherwise as many as it needs to forget where it started.
    pub cycles: Option<u32>,
    /// Whether to go on if the prior's chain never settles, as that of an improper prior does not.
    pub allow_improper: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { live_points: 100, cycles: None, allow_improper: false }
    }
}

/// What nested sampling found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The log marginal likelihood under the normalised prior. Its error is at least that of the runs' scatter.
    pub log_evidence: Estimate,
    /// H, the posterior's divergence from the prior, in nats.
    pub information: f64,
    /// Each run's own estimate.
    pub runs: Vec<Estimate>,
    /// Whether they differ by more than chance would make them once in a thousand times.
    pub runs_disagree: bool,
    /// The live points of all runs together.
    pub live_points: usize,
    /// The number of new points.
    pub replacements: u64,
    /// The cycles of moves behind all of them.
    pub cycles: u64,
    /// The correlation between a new point and its start, averaged over stretches, of each one's slowest quantity.
    pub correlation: f64,
    /// Equally weighted states of the posterior, in random order. Some are repeated.
    pub samples: Vec<State>,
    /// Their effective number.
    pub ess: f64,
    /// The priors that were too wide to start from. The results allow for them.
    pub confinement: Confinement,
}

/// Why there is no estimate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The floor is on the plain sum of the likelihoods.
    #[error("nested sampling needs each tree likelihood to be in the posterior just once")]
    Tempered,
    /// No independent live points.
    #[error(
        "the chain without data does not settle, so nested sampling has no independent draws of the prior to start \
         from; give narrower proper priors"
    )]
    PriorUnsettled,
    /// No way up.
    #[error(
        "nested sampling is stuck at a log likelihood of {floor:.2}, although the posterior reaches {peak:.2}; give \
         narrower priors, or more live points"
    )]
    Stuck {
        /// The likelihood of all live points.
        floor: f64,
        /// The highest that was seen.
        peak: f64,
    },
}

/// Hears of each death: the floor of its run, and the highest log likelihood known.
pub type Listener<'a> = &'a (dyn Fn(f64, f64) + Sync);

/// Integrates the tree likelihoods of a posterior's chain over its other terms.
pub struct Sampler<'a> {
    /// To be advanced to their ends, in any order.
    pub runs: Vec<Ascent<'a>>,
    confinement: Confinement,
    rng: Rng,
}

impl<'a> Sampler<'a> {
    /// Draws the first live points from the priors, which the caller has found proper.
    pub fn new(mut chain: Chain, settings: Settings, mut rng: Rng, listener: Listener<'a>) -> Result<Self, Error> {
        let model = chain.model();
        if model.is_tempered() {
            return Err(Error::Tempered);
        }
        let (data, prior): (Vec<_>, Vec<_>) =
            model.powers().partition(|&(term, _)| matches!(model.term(term), Term::TreeLikelihood(_)));
        let [data, prior_terms]: [Vec<TermId>; 2] =
            [&data, &prior].map(|terms| terms.iter().map(|pair| pair.0).collect());
        // Nested sampling needs no measure on the space, so operators with an unknown one only go without confinement.
        let mut confinement = confine(&mut chain, &prior_terms, &mut rng).unwrap_or_default();
        let mut peak = f64::NEG_INFINITY;
        for _ in 0..PILOT_CYCLES {
            chain.cycle();
            peak = peak.max(chain.model().log_likelihood());
        }

        let features = Features::new(&chain, data.clone());
        let mut draws = prior::Draws::new(&chain, &prior, &features, &mut rng);
        if !draws.settle() && !settings.allow_improper {
            let further = confine_signed(&mut chain, &prior_terms, &mut rng).unwrap_or_default();
            draws = prior::Draws::new(&chain, &prior, &features, &mut rng);
            if further.ranges.is_empty() || !draws.settle() {
                return Err(Error::PriorUnsettled);
            }
            confinement.extend(further);
        }
        chain.edit(|model| model.set_powers(prior.iter().copied().chain(data.iter().map(|&term| (term, 0.0)))));
        let size = settings.live_points.div_ceil(RUNS).max(2);
        let start = |_| {
            let climb = Climb::new(draws.by_ref().take(size).collect(), settings.cycles, peak, Rng::from_rng(&mut rng));
            Ascent::new(chain.fork(), features.clone(), listener, climb)
        };
        Ok(Self { runs: (0..RUNS).map(start).collect(), confinement, rng })
    }

    /// Merges the runs, once they have no piece left.
    pub fn outcome(self) -> Result<Outcome, Error> {
        let Self { mut runs, confinement, mut rng } = self;
        let records = runs.iter_mut().map(Ascent::end).collect::<Result<_, _>>()?;
        let mut outcome = merge::outcome(records, |packed| runs[0].state(packed), &mut rng);
        let share = confinement.log_share;
        outcome.log_evidence = outcome.log_evidence + share;
        outcome.runs.iter_mut().for_each(|run| *run = *run + share);
        Ok(Outcome { information: outcome.information - share.value, confinement, ..outcome })
    }
}

//! The course of an estimate: the pilot, the stages, the fit and the ladder.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::frame::{Frame, Stage};
use super::ladder::Ladder;
use super::pilot::Pilot;
use super::rung::{BATCH, Rung};
use super::sieve::Sieve;
use crate::evidence::mass::log_mass;
use crate::evidence::{Estimate, Piecewise};
use crate::model::{Model, State, TermId, TreeId, TreeLikelihood};
use crate::sampler::{Chain, Dimensions, Foreign, Operator, Packed, Rng, Snapshot, Start, UnknownSpace};

/// A state space to which no working distribution can be fitted.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    /// It is not a product of simple parts.
    #[error(transparent)]
    Space(#[from] UnknownSpace),
    /// A tip's height is free.
    #[error("sampled tip dates are not supported here")]
    SampledDates,
    /// Fixed categories go with the nodes' numbers, which a free topology permutes.
    #[error("no operator draws the relaxed clock's rate categories, so Ferine cannot integrate over them")]
    FixedCategories,
}

/// All that an [`Estimator`] has done. Its sieves and its working distribution follow from this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// The posterior's chain, within all stages so far.
    chain: Snapshot,
    pilot: Pilot,
    stages: Vec<Stage>,
    /// The number of trees that need no further stage.
    sifted: usize,
    /// States within all stages. They are filled up to as many as the pilot gave.
    narrowed: Vec<Packed>,
    ladder: Ladder,
    /// The prior's, over the working distribution's.
    log_prior_mass: Estimate,
    rng: Rng,
}

/// A marginal likelihood on its way to a standard error.
#[derive(Clone, Debug)]
pub struct Estimator {
    dimensions: Dimensions,
    error: f64,
    /// Without the terms of the path, and with them.
    bare: Frame,
    frame: Frame,
    done: Progress,
}

impl Estimator {
    /// It will sample until the standard error is at most `error`, or its chains reach their greatest length.
    pub fn new(model: Model, operators: Vec<Operator>, start: Start, error: f64, mut rng: Rng) -> Result<Self, Unfit> {
        let dimensions = Dimensions::new(&model, &operators)?;
        if let Some((_, operator)) = dimensions.apart.first() {
            return Err(UnknownSpace(operator.clone()).into());
        }
        if dimensions.numbers.iter().any(|number| model.state().tip_of(number.slot).is_some()) {
            return Err(Unfit::SampledDates);
        }
        let has_fixed_categories = |&TreeLikelihood { clock, .. }: &TreeLikelihood| {
            !dimensions.clocks.contains(&clock)
                && model.inputs()[clock].branch_values().any(|values| dimensions.trees.contains(&(values.tree, true)))
        };
        if model.likelihoods().any(has_fixed_categories) {
            return Err(Unfit::FixedCategories);
        }
        let mut chain = Chain::new(model, operators, Rng::from_rng(&mut rng)).with_own_moves(start);
        chain.edit(|_| ());
        let done = Progress {
            chain: chain.snapshot(),
            pilot: Pilot::default(),
            stages: Vec::new(),
            sifted: 0,
            narrowed: Vec::new(),
            ladder: Ladder::default(),
            log_prior_mass: Estimate::default(),
            rng,
        };
        let bare = Frame::new(chain);
        Ok(Self { dimensions, error, frame: bare.clone(), bare, done })
    }

    fn run_pilot(&mut self) -> Result<(), Foreign> {
        let (done, mut chain) = (&mut self.done, self.bare.chain().clone());
        chain.restore(&done.chain)?;
        done.pilot.advance(&mut chain, &self.bare, &self.dimensions);
        if done.pilot.has_ended {
            done.narrowed = done.pilot.states.clone();
            chain.edit(|model| self.bare.ends.aim(model, 1.0, 0));
        }
        done.chain = chain.snapshot();
        Ok(())
    }

    fn narrowed_frame(&self) -> Result<Frame, Foreign> {
        let Progress { stages, narrowed, pilot, .. } = &self.done;
        match narrowed.first() {
            Some(within) if !stages.is_empty() => self.bare.narrowed(stages, within, pilot.is_weak),
            _ => Ok(self.bare.clone()),
        }
    }

    /// Adds a stage for the next tree, or finds that it needs no more.
    fn sift(&mut self, tree: TreeId) -> Result<(), Foreign> {
        let (done, stages) = (&mut self.done, self.frame.ends.sieves.len());
        let is_free = self.dimensions.trees.contains(&(tree, true));
        let states = if is_free { self.frame.unpack_all(&done.narrowed)? } else { Vec::new() };
        let Some((sieve, passes)) = is_free.then(|| Sieve::choose(tree, &states, !done.pilot.is_weak)).flatten() else {
            done.sifted += 1;
            return Ok(());
        };
        done.stages.push(Stage { tree: done.sifted, clades: sieve.clades().to_vec() });
        done.sifted += usize::from(done.pilot.is_weak);
        let mut verdicts = passes.iter();
        done.narrowed.retain(|_| verdicts.next() == Some(&true));

        self.frame = self.narrowed_frame()?;
        let (done, frame) = (&mut self.done, &self.frame);
        let mut chain = frame.wake(&done.chain, 1.0, stages)?;
        let mut rung = Rung::new(1.0, stages, chain.fork(), frame, &mut done.rng);
        rung.must_vary = 20 * passes.iter().filter(|&&passes| !passes).count() > passes.len();
        done.ladder.stages.push(rung);
        let state = frame.unpack(&done.narrowed[done.narrowed.len() - 1])?;
        chain.edit(|model| {
            *model.state_mut() = state;
            frame.ends.aim(model, 1.0, stages + 1);
        });
        done.chain = chain.snapshot();
        Ok(())
    }

    /// Replaces some of the states that the latest stage ruled out.
    fn refill(&mut self) -> Result<(), Foreign> {
        let done = &mut self.done;
        let mut chain = self.frame.wake(&done.chain, 1.0, done.stages.len())?;
        done.narrowed.resize_with(done.pilot.states.len().min(done.narrowed.len() + BATCH / 2), || {
            (0..2).for_each(|_| chain.cycle());
            self.frame.pack(&chain)
        });
        done.chain = chain.snapshot();
        Ok(())
    }

    fn fit(&mut self) -> Result<(), Foreign> {
        if self.done.pilot.is_weak { Ok(()) } else { self.frame.fit(&self.dimensions, &self.done.narrowed) }
    }

    /// Weighs the prior, fits the working distribution, and sets up the first powers.
    fn lay_path(&mut self) -> Result<(), Foreign> {
        let (done, ends) = (&mut self.done, &self.frame.ends);
        let chain = self.frame.wake(&done.chain, 1.0, ends.sieves.len())?;
        let mut mass = |within: &[TermId]| {
            log_mass(chain.model(), chain.operators(), &ends.posterior, within, &mut done.rng)
                .expect("the space has dimensions")
        };
        done.log_prior_mass = match done.pilot.is_weak {
            true if ends.sieves.is_empty() => Estimate::default(),
            true => mass(&[]) - mass(&ends.sieves),
            false => mass(&[]),
        };
        self.fit()?;
        let Progress { chain, ladder, narrowed, rng, stages, .. } = &mut self.done;
        ladder.lay(&self.frame, self.frame.wake(chain, 1.0, stages.len())?, narrowed, rng)
    }

    /// The log marginal likelihood under the prior scaled to a mass of one, once no work is left.
    pub fn estimate(&self) -> Estimate {
        self.done.ladder.integrate().0 - self.done.log_prior_mass
    }

    /// States from the posterior, after its burn-in, once no work is left.
    pub fn posterior(&self) -> Result<Vec<State>, Foreign> {
        self.bare.unpack_all(&self.done.pilot.states)
    }
}

impl Piecewise for Estimator {
    type Progress = Progress;

    fn advance(&mut self) -> Result<bool, Foreign> {
        let done = &mut self.done;
        if done.ladder.is_laid() {
            let allowed = self.error.powi(2);
            let wanted = (allowed - done.log_prior_mass.error.powi(2)).max(0.25 * allowed);
            return done.ladder.advance(&self.frame, wanted, &mut done.rng);
        }
        match self.bare.chain().model().state().trees().nth(done.sifted) {
            _ if !done.pilot.has_ended => self.run_pilot(),
            _ if done.narrowed.len() < done.pilot.states.len() => self.refill(),
            Some(tree) => self.sift(tree),
            None => self.lay_path(),
        }
        .map(|()| true)
    }

    fn progress(&mut self) -> Progress {
        self.done.clone()
    }

    fn resume(&mut self, progress: Progress) -> Result<(), Foreign> {
        self.done = progress;
        self.frame = self.narrowed_frame()?;
        if self.done.ladder.is_laid() { self.fit() } else { Ok(()) }
    }
}

//! The chain that goes down a path, and leaves a start for each step in the store.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{Job, Steps, steps::Sampled};
use crate::{
    evidence::path::Correction,
    run::{Error, Store, execute::PAUSE_EVERY},
    sampler::{Chain, Rng, Snapshot, Start},
};

const NAME: &str = "descent";

/// A chain needs about this many states for each node to follow a change of power.
const SETTLING_STATES: u64 = 25;

#[derive(Serialize, Deserialize)]
pub(super) struct Descent {
    pub correction: Correction,
    /// What the logs add to the destination.
    offset: f64,
    /// The number of steps that have their start.
    reached: usize,
    chain: Snapshot,
}

/// Runs some states on toward a step, counted from 1, or toward the path. It continues any checkpoint of that.
fn approach(chain: &mut Chain, step: usize, states: u64, store: &Store) -> Result<(), Error> {
    let (name, mut done, mut saved) = (format!("approach{step}"), 0, Instant::now());
    if let Some((count, snapshot)) = store.load(&name)? {
        chain.restore(&snapshot).map_err(|error| store.unusable(&name, error))?;
        done = count;
    }
    while done < states {
        store.tick(&mut saved, || store.save(&name, &(done, chain.snapshot())))?;
        let more = PAUSE_EVERY.get().min(states - done);
        chain.advance(more);
        done += more;
    }
    Ok(())
}

/// The posterior's chain, with the path's own operators if it has any.
fn with_operators(steps: &Steps, chain: Chain, job: &Job) -> Chain {
    let Some(operators) = &steps.operators else { return chain };
    let plain = Chain::new(chain.model().clone(), operators.clone(), chain.rng().clone());
    if job.as_written { plain } else { plain.with_own_moves(Start::Loaded) }
}

impl Descent {
    /// Takes the posterior's chain onto the path.
    pub fn begin(steps: &Steps, mut chain: Chain, job: &Job, rng: &mut Rng) -> Result<(Chain, Self), Error> {
        approach(&mut chain, 0, steps.prerun, job.store)?;
        let mut chain = with_operators(steps, chain, job);
        steps.path.enter(&mut chain).map_err(|term| Error::OutsidePath(chain.model().name(term).to_owned()))?;
        let correction = steps.path.prepare(&mut chain, rng);
        let offset = chain.model().state()[steps.path.offset];
        let descent = Self { correction, offset, reached: 0, chain: chain.snapshot() };
        job.store.save(NAME, &descent).map(|()| (chain, descent))
    }

    /// Takes it to where the store has the descent, if that has begun.
    pub fn restore(steps: &Steps, chain: Chain, job: &Job) -> Result<Option<(Chain, Self)>, Error> {
        let Some(descent) = job.store.load::<Self>(NAME)? else { return Ok(None) };
        let mut chain = with_operators(steps, chain, job);
        chain.edit(|model| model.state_mut().set_value(steps.path.offset, descent.offset));
        if let Some(&power) = steps.powers[..descent.reached].last() {
            steps.path.aim(&mut chain, power);
        }
        chain.restore(&descent.chain).map_err(|error| job.store.unusable(NAME, error))?;
        Ok(Some((chain, descent)))
    }

    /// Sees to it that a step has its start, as all before it have.
    pub fn reach(&mut self, steps: &Steps, step: usize, chain: &mut Chain, store: &Store) -> Result<(), Error> {
        if step != self.reached {
            return if step < self.reached { Ok(()) } else { Err(Error::Stopped) };
        }
        // The descent does not gain from the sampling, so it needs states of its own even if the file asks for none.
        let settling = SETTLING_STATES * chain.model().state().node_count() as u64;
        steps.path.aim(chain, steps.powers[step]);
        approach(chain, step + 1, steps.burnin.max(settling.clamp(steps.length / 10, steps.length / 2)).max(1), store)?;
        let start =
            Sampled { state: steps.states(step).start, chain: Some(chain.fork().snapshot()), ..Sampled::default() };
        store.save(&Sampled::name(step), &start)?;
        (self.reached, self.chain) = (step + 1, chain.snapshot());
        store.save(NAME, self)
    }
}

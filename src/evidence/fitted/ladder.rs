//! Chains at powers between the working distribution and the posterior, placed and run to reach an error.

use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::rung::Rung;
use crate::evidence::bridge::{self, Bridge, median};
use crate::evidence::{Estimate, parallel};
use crate::sampler::{Chain, Foreign, Packed, Rng, Snapshot};

/// Neighbours get a rung between them if their symmetric divergence is above this.
const WIDEST: f64 = 6.0;

const MOST_RUNGS: usize = 400;

/// No rung gets more samples than this.
const MOST_SAMPLES: usize = 200_000;

/// A piece has this many batches for each thread. No rung's samples depend on which others share its piece.
const BATCHES_PER_THREAD: usize = 4;

/// The power at which the moves of new rungs are tuned.
const MIDDLE: f64 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ladder {
    /// One for each stage.
    pub stages: Vec<Rung>,
    /// In rising order.
    powers: Vec<Rung>,
    /// The chain of which each rung below the posterior starts as a copy.
    tempered: Option<Snapshot>,
}

impl Ladder {
    pub fn is_laid(&self) -> bool {
        self.tempered.is_some()
    }

    /// Sets up the ends and the middle, from a chain and some states of the posterior within all stages.
    pub fn lay(&mut self, frame: &Frame, mut chain: Chain, states: &[Packed], rng: &mut Rng) -> Result<(), Foreign> {
        let (mut tempered, stages) = (chain.fork(), self.stages.len());
        for packed in states.iter().rev() {
            let state = frame.unpack(packed)?;
            tempered.edit(|model| *model.state_mut() = state);
            if frame.ends.covers(tempered.model()) {
                break;
            }
        }
        tempered.edit(|model| frame.ends.aim(model, MIDDLE, stages));
        tempered.retune(1.0);
        (0..128).for_each(|_| tempered.cycle());
        let starts = [(0.0, tempered.fork()), (MIDDLE, tempered.fork()), (1.0, chain)];
        self.powers.extend(starts.map(|(power, chain)| Rung::new(power, stages, chain, frame, rng)));
        self.tempered = Some(tempered.snapshot());
        Ok(())
    }

    /// Takes one step toward a variance, and tells whether there was one to take.
    pub fn advance(&mut self, frame: &Frame, wanted: f64, rng: &mut Rng) -> Result<bool, Foreign> {
        Ok(self.sample(frame)? || self.fill_gaps(frame, rng)? || self.raise_goals(wanted))
    }

    fn rungs(&self) -> impl Iterator<Item = &Rung> {
        self.stages.iter().chain(&self.powers)
    }

    fn rungs_mut(&mut self) -> impl Iterator<Item = &mut Rung> {
        self.stages.iter_mut().chain(&mut self.powers)
    }

    /// Runs a batch of the rungs that are farthest from their goals, if any are short of them.
    fn sample(&mut self, frame: &Frame) -> Result<bool, Foreign> {
        let mut due: Vec<_> = self.rungs_mut().filter(|rung| rung.deltas.len() < rung.goal).collect();
        if due.is_empty() {
            return Ok(false);
        }
        due.sort_by_key(|rung| std::cmp::Reverse(rung.goal - rung.deltas.len()));
        due.truncate(BATCHES_PER_THREAD * rayon::current_num_threads());
        parallel::map(due.into_iter(), |rung| rung.run_batch(frame)).into_iter().collect::<Result<(), _>>()?;
        Ok(true)
    }

    /// Adds a rung between any neighbours that are not close, and tells whether there were such.
    fn fill_gaps(&mut self, frame: &Frame, rng: &mut Rng) -> Result<bool, Foreign> {
        let (stages, mut between) = (self.stages.len(), Vec::new());
        let saved = self.tempered.as_mut().expect("the ladder is laid");
        let mut tempered = frame.wake(saved, MIDDLE, stages)?;
        for (lower, upper) in self.powers.iter().zip(&self.powers[1..]) {
            let divergence = (upper.power - lower.power) * (median(upper.kept()) - median(lower.kept()));
            if divergence > WIDEST && self.powers.len() + between.len() < MOST_RUNGS {
                // The posterior's own state may lie outside the working distribution.
                let (neighbour, mut chain) =
                    (if upper.power < 1.0 { upper } else { lower }.wake(frame)?, tempered.fork());
                chain.edit(|model| model.state_mut().clone_from(neighbour.model().state()));
                // Next to a wide working distribution, the divergence falls only with the logarithm of the power.
                let share = if lower.power == 0.0 && divergence > 10.0 * WIDEST { 0.25 } else { 0.5 };
                let mut rung = Rung::new(lower.power + share * (upper.power - lower.power), stages, chain, frame, rng);
                rung.goal = upper.goal;
                between.push(rung);
            }
        }
        if between.is_empty() {
            return Ok(false);
        }
        *saved = tempered.snapshot();
        self.powers.extend(between);
        self.powers.sort_by(|a, b| a.power.total_cmp(&b.power));
        Ok(true)
    }

    /// The log mass of the posterior, and each rung's part of its standard error.
    pub fn integrate(&self) -> (Estimate, Vec<f64>) {
        let bridge = |pair: &[Rung]| Bridge::new([pair[0].kept(), pair[1].kept()], pair[1].power - pair[0].power);
        let (narrowed, errors) = bridge::join(self.powers.windows(2).map(bridge));
        let shares = self.stages.iter().map(Rung::log_share);
        (narrowed - shares.clone().sum(), shares.map(|share| share.error).chain(errors).collect())
    }

    /// Asks for more samples, unless the variance is at most `wanted` or the rungs have their greatest length.
    fn raise_goals(&mut self, wanted: f64) -> bool {
        let (mass, errors) = self.integrate();
        if mass.error.powi(2) <= wanted && self.rungs().all(Rung::has_mixed) {
            return false;
        }
        // A rung's best length goes with the deviation of its cycles over the root of their cost.
        let cycle = |(rung, error): (&Rung, &f64)| {
            let count = rung.deltas.len() as f64;
            (error.min(3.0) * count.sqrt(), (rung.work as f64 / count).sqrt())
        };
        let cycles: Vec<_> = self.rungs().zip(&errors).map(cycle).collect();
        let scale = 1.1 * cycles.iter().map(|(deviation, cost)| deviation * cost).sum::<f64>() / wanted;
        // A rung that looks precise may only be too short to show otherwise.
        let least = 0.5 * cycles.iter().map(|cycle| cycle.0).sum::<f64>() / cycles.len() as f64;
        for (rung, (deviation, cost)) in self.rungs_mut().zip(cycles) {
            let best = (scale * deviation.max(least) / cost) as usize;
            let shortest = if rung.has_mixed() { rung.goal } else { 2 * rung.goal };
            rung.goal = best.clamp(shortest, 3 * rung.goal).min(MOST_SAMPLES);
        }
        self.rungs().any(|rung| rung.deltas.len() < rung.goal)
    }
}

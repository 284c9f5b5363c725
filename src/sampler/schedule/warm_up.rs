//! A climb from a poor start toward the posterior's bulk. It is finite, so it need not preserve the posterior.

use super::Schedule;
use crate::data::rollback::Verdict;
use crate::model::Model;
use crate::sampler::Rng;
use crate::sampler::moves::axis::{Axis, Scratch};

/// Where a chain's first state comes from, which decides its warm-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// An earlier chain. There is no warm-up.
    Loaded,
    /// The user's trees, which the warm-up leaves only for likelier ones.
    Given,
    /// Random or clustered trees, which parsimony rebuilds first.
    Drawn,
}

const MOST_ROUNDS: usize = 50;

/// The climb ends once this many rounds in a row have set no record.
const PATIENCE: usize = 3;

/// The counted work, in about nanoseconds, after which a stage ends. The chain's burn-in then does the rest.
const STAGE_WORK: u64 = 1_500_000_000;

/// A search turns back where the log posterior is this far below its best.
const STEEP: f64 = 100.0;

/// The histories under which a tree's heights settle around a new root. The second half of them judges it.
const ROOT_TRIAL: usize = 40;

/// A new root must gain this much in the mean log likelihood, which is more than a trial's usual noise.
const ROOT_GAIN: f64 = 10.0;

/// A new root opens new regrafts, and they may open a new root, this often.
const MOST_ROOTINGS: usize = 4;

impl Schedule {
    /// Fits the branch lengths' scale, then alternates regrafts that seek better trees with the moves under a history.
    pub(super) fn warm_up(&mut self, start: Start, model: &mut Model, rng: &mut Rng) {
        if start == Start::Loaded {
            return;
        } else if self.dating.is_some() {
            return self.climb_rates(model, rng);
        }
        for _ in 0..2 {
            self.groups.lengths.iter().for_each(|axis| search(model, axis, &mut self.scratch));
        }
        let before = model.work();
        // Parsimony alone goes first, because heights that have settled hold a wrong topology in place.
        for _ in 0..if start == Start::Drawn { MOST_ROUNDS } else { 0 } {
            let gains: u32 = self.regrafts.iter_mut().map(|regrafts| regrafts.climb(model, rng)).sum();
            self.groups.lengths.iter().for_each(|axis| search(model, axis, &mut self.scratch));
            self.under_history(model, 10, rng);
            if gains == 0 || model.work() - before > STAGE_WORK {
                break;
            }
        }
        for _ in 0..MOST_ROOTINGS {
            self.seek_trees(model, rng);
            if !self.seek_roots(model, rng) {
                break;
            }
        }
    }

    /// Makes regrafts without their Hastings ratio, until the likelihood stops rising.
    fn seek_trees(&mut self, model: &mut Model, rng: &mut Rng) {
        // Relaxed clocks have traps that only an occasional regraft leaves, so small trees get many more rounds.
        let patience =
            if self.rates.is_empty() { PATIENCE } else { (20_000 / self.nodes as usize).clamp(PATIENCE, 150) };
        let (mut record, mut idle, limit) = (f64::NEG_INFINITY, 0, model.work() + STAGE_WORK);
        for _ in 0..if self.regrafts.is_empty() { 0 } else { MOST_ROUNDS + patience } {
            self.regrafts.iter_mut().for_each(|regrafts| regrafts.seek(model, &self.rates, limit, rng));
            self.routes.iter_mut().for_each(|routes| routes.step(model, rng));
            self.under_history(model, 5, rng);
            idle = if model.log_likelihood() > record + 1.0 { 0 } else { idle + 1 };
            record = record.max(model.log_likelihood());
            if idle == patience || model.work() > limit {
                break;
            }
        }
    }

    /// Tries other outgroups. Under a clock, a long branch can belong above the root although parsimony has it far below,
    /// and a better root may pay only once many heights have followed it. The trials are on copies, so a chain that has
    /// the best root stays as it is. Tells whether any root moved.
    fn seek_roots(&self, model: &mut Model, rng: &Rng) -> bool {
        let (mut schedule, mut rng, mut work) = (self.clone(), rng.clone(), 0);
        let mut settle = |trial: &mut Model| {
            let mut sum = 0.0;
            for round in 0..ROOT_TRIAL {
                if work > STAGE_WORK {
                    return f64::NEG_INFINITY;
                }
                let before = trial.work();
                schedule.under_history(trial, 5, &mut rng);
                work += trial.work() - before;
                sum += if 2 * round < ROOT_TRIAL { 0.0 } else { trial.log_likelihood() };
            }
            sum / (ROOT_TRIAL / 2) as f64
        };
        let mut has_moved = false;
        for regrafts in &self.regrafts {
            let mut level = settle(&mut model.clone());
            while level.is_finite() {
                let trials = regrafts.with_outgroups(model, model.work() + STAGE_WORK / 4).into_iter();
                match trials.map(|mut trial| (settle(&mut trial), trial)).max_by(|a, b| a.0.total_cmp(&b.0)) {
                    Some(best) if best.0 > level + ROOT_GAIN => ((level, *model), has_moved) = (best, true),
                    _ => break,
                }
            }
        }
        has_moved
    }
}

/// Takes the best of some long steps. A usual start, with a rate of one, lies on a plateau that small steps cannot feel.
fn search(model: &mut Model, axis: &Axis, scratch: &mut Scratch) {
    let mut gain = |step: f64, verdict| {
        let jacobian = axis.step(model.state_mut(), step, scratch);
        let gain = jacobian + model.evaluate();
        model.finish(verdict);
        gain
    };
    let mut best = (0.0, 0.0);
    for (direction, farthest) in [(-1.0, 24), (1.0, 6)] {
        for step in (1..=farthest).map(|count| direction * f64::from(count)) {
            match gain(step, Verdict::Reject) {
                gain if gain > best.1 => best = (step, gain),
                gain if gain.is_finite() && gain < best.1 - STEEP => break,
                _ => {}
            }
        }
    }
    if best.1 > 0.0 {
        gain(best.0, Verdict::Accept);
    }
}

//! A product's integral by importance sampling, with the numbers' scores drawn from a fitted distribution.
//!
//! The fit is by population Monte Carlo with tempered weights: Koblents and Míguez (2015), Stat. Comput. 25:407.

use nalgebra::DVector;
use rand::RngExt;

use super::forward::Forward;
use super::least;
use super::product::Product;
use crate::evidence::estimate::effective_size;
use crate::evidence::student::{Student, normal_scores};
use crate::evidence::{Estimate, log_mean_exp};
use crate::model::{Entry, Model, Slot, Term, TermId};
use crate::sampler::Rng;

/// The standard error that is sought, and the largest for which this method is used.
const GOAL: f64 = 0.012;
const WORST: f64 = 0.035;

/// The most draws, times the cost of one in nodes.
const BUDGET: usize = 30_000_000;
const BATCH: usize = 600;
const MOST_ROUNDS: usize = 60;

/// The share of the final draws that come from the priors themselves, in case the fit has missed a region.
const DEFENCE: f64 = 0.15;

/// The degrees of freedom of a fit.
pub(super) const FREEDOM: f64 = 6.0;

struct Draw {
    point: DVector<f64>,
    log_weight: f64,
    /// How far a state without weight lies outside the supports.
    excess: f64,
}

struct Sampler {
    forward: Forward,
    model: Model,
    weights: Vec<TermId>,
    charted: Vec<Slot>,
}

impl Sampler {
    fn new(product: &Product) -> Self {
        let forward = Forward::new(product, true);
        let mut model = forward.model.clone();
        let mut add = |terms: &[Term]| terms.iter().map(|term| model.add_term("", term.clone())).collect::<Vec<_>>();
        let (weights, stand_ins) = (add(&forward.weights), add(&forward.stand_ins));
        model.set_powers(weights.iter().map(|&term| (term, 1.0)).chain(stand_ins.into_iter().map(|term| (term, -1.0))));
        Self { charted: forward.charted_slots(), forward, model, weights }
    }

    /// A draw from a fit, or with some probability from the standard normal distribution.
    fn draw(&mut self, fit: Option<&Student>, defence: f64, rng: &mut Rng) -> Draw {
        let point = match fit.filter(|_| !rng.random_bool(defence)) {
            Some(fit) => fit.draw(rng),
            None => normal_scores(self.forward.dimension(), rng),
        };
        let normal = -0.5 * (point.norm_squared() + point.len() as f64 * std::f64::consts::TAU.ln());
        let proposal =
            fit.map_or(normal, |fit| ((1.0 - defence) * fit.log_density(&point).exp() + defence * normal.exp()).ln());
        let Some(mass) = self.forward.draw(self.model.state_mut(), point.as_slice(), rng) else {
            return Draw { point, log_weight: f64::NEG_INFINITY, excess: f64::INFINITY };
        };
        self.model.reset();
        let gain: f64 = self.forward.twins().map(|twin| twin.log_gain(self.model.state())).sum();
        match (mass + self.model.log_posterior() - gain - proposal, self.excess()) {
            (log_weight, 0.0) if log_weight.is_finite() => Draw { point, log_weight, excess: 0.0 },
            (_, excess) => {
                Draw { point, log_weight: f64::NEG_INFINITY, excess: if excess > 0.0 { excess } else { f64::INFINITY } }
            }
        }
    }

    fn excess(&self) -> f64 {
        let beyond = |x: f64, (lower, upper): (f64, f64)| match x.clamp(lower, upper) {
            nearest if nearest == x => 0.0,
            nearest => ((x - nearest).abs() / x.abs().min(nearest.abs()).max(1e-300)).ln_1p(),
        };
        let state = self.model.state();
        let mut sum = self.charted.iter().map(|&slot| beyond(state[slot], state.bounds(Entry::Value(slot)))).sum();
        for &term in &self.weights {
            if let Term::Prior(law, of) = self.model.term(term) {
                of[0].for_each(self.model.inputs(), &mut |x| sum += beyond(x, law.support()));
            }
        }
        sum
    }

    /// Moves a fit toward the weights' bulk, from the priors. There is none if they serve well as they are.
    fn adapt(&mut self, rng: &mut Rng) -> Option<Student> {
        let (size, mut fit, mut calm) = (self.forward.dimension(), None::<Student>, 0);
        let needed = 20 + 10 * size;
        for _ in 0..if size == 0 { 0 } else { MOST_ROUNDS } {
            let mut draws: Vec<_> = (0..BATCH.max(10 * needed)).map(|_| self.draw(fit.as_ref(), 0.0, rng)).collect();
            if effective_share(&draws, 1.0) > if fit.is_none() { 0.3 } else { 0.6 } {
                break;
            }
            let (count, alive) = (draws.len(), draws.iter().filter(|draw| draw.excess == 0.0).count());
            let wanted = (2 * needed).min(alive / 2) as f64 / count as f64;
            let power =
                if alive < needed { 0.0 } else { least(1e-300, 1.0, |power| effective_share(&draws, power) < wanted) };
            draws.sort_by(|a, b| a.excess.total_cmp(&b.excess).then(b.log_weight.total_cmp(&a.log_weight)));
            let top = draws[0].log_weight;
            let weight = |draw: &Draw| if power == 0.0 { 1.0 } else { (power * (draw.log_weight - top)).exp() };
            let best: Vec<_> =
                draws[..alive.max(needed)].iter().map(|draw| (draw.point.clone(), weight(draw))).collect();
            let next = Student::fit(FREEDOM, size, &best, fit.as_ref().filter(|_| power < 1.0).map(|fit| &fit.centre));
            let is_near = |old: &Student| {
                old.distance(&next.centre).max((old.log_peak() - next.log_peak()).abs()) < 0.15 * size as f64
            };
            calm += usize::from(fit.as_ref().is_some_and(is_near));
            fit = Some(next);
            if calm == 3 {
                break;
            }
        }
        fit
    }
}

/// The effective share of some draws, with their weights raised to a positive power.
fn effective_share(draws: &[Draw], power: f64) -> f64 {
    let top = draws.iter().map(|draw| draw.log_weight).fold(f64::MIN, f64::max);
    effective_size(draws.iter().map(|draw| (power * (draw.log_weight - top)).exp())) / draws.len() as f64
}

/// The log integral, unless the weights are too uneven.
pub(super) fn log_mass(product: &Product, rng: &mut Rng) -> Option<Estimate> {
    let mut sampler = Sampler::new(product);
    let fit = sampler.adapt(rng);
    let most = (BUDGET / (sampler.forward.nodes() + 100)).max(8 * BATCH);
    let (mut log_weights, mut count) = (Vec::new(), 4 * BATCH);
    loop {
        log_weights.resize_with(count, || sampler.draw(fit.as_ref(), DEFENCE, rng).log_weight);
        let estimate = log_mean_exp(&log_weights);
        // The error itself is known only once many draws count.
        if estimate.error > 0.3 || estimate.error * (count as f64 / most as f64).sqrt() > WORST {
            return None;
        }
        if estimate.error <= GOAL || count == most {
            return Some(estimate + Estimate::exact(sampler.forward.log_scale()));
        }
        count = ((count as f64 * (1.2 * (estimate.error / GOAL).powi(2)).min(3.0)) as usize).min(most);
    }
}

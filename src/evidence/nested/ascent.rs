//! One run: its live points, from the prior up to the likelihood's peak.

use rand::RngExt;
use rand_distr::Exp1;

use super::effort::Effort;
use super::point::{Features, Point};
use super::{Error, Progress};
use crate::model::State;
use crate::sampler::{Chain, Rng};

/// A run ends once the live points could add at most this share to the evidence, even at the peak's likelihood.
const REMAINDER: f64 = 1e-3;

/// Log likelihoods this close, in relative terms, differ only by rounding.
const TIE: f64 = 1e-11;

/// A plateau this close to the peak is the top.
const NEAR_PEAK: f64 = 0.01;

/// The search for a way off a plateau draws up to about this many points for each live one.
const PLATEAU_DRAWS: usize = 500;

/// A run keeps the states of this many dead points, or of five for each live one.
const KEPT_STATES: usize = 500;

/// The cycles that let step sizes settle after retuning, whose states are not used.
const RETUNING_CYCLES: u32 = 16;

/// A dead point that may become a sample.
#[derive(Debug)]
pub(super) struct Kept {
    /// Its place among the run's deaths.
    pub death: usize,
    pub state: State,
    /// By its own run's account.
    pub log_weight: f64,
    priority: f64,
}

/// All that is left of a run.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub live_points: usize,
    /// The floor above which each point was drawn.
    pub births: Vec<f64>,
    /// The log likelihood of each point.
    pub deaths: Vec<f64>,
    /// A priority sample (Duffield et al. 2007, J. ACM 54:32), which holds a point with probability min(1, w / cutoff).
    pub kept: Vec<Kept>,
    pub log_cutoff: f64,
    pub effort: Effort,
}

pub(super) struct Ascent<'a> {
    chain: Chain,
    features: &'a Features,
    rng: Rng,
    live: Vec<Point>,
    floor: f64,
    /// The logarithms of the prior's mass above the floor, and of the evidence below it.
    log_mass: f64,
    log_evidence: f64,
    record: Record,
}

pub(super) fn log_add(first: f64, second: f64) -> f64 {
    let (low, high) = (first.min(second), first.max(second));
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// The logarithm of the share of the mass that the least likely of some points takes with it.
pub(super) fn log_shell(live: f64) -> f64 {
    (-(-live.recip()).exp_m1()).ln()
}

impl<'a> Ascent<'a> {
    /// The chain has its likelihoods at power zero, and `live` holds independent draws of its prior.
    pub fn new(chain: Chain, live: Vec<Point>, features: &'a Features, cycles: Option<u32>, rng: Rng) -> Self {
        let floor = f64::NEG_INFINITY;
        let (live_points, effort) = (live.len(), Effort::new(cycles));
        let record =
            Record { live_points, births: vec![floor; live_points], log_cutoff: floor, effort, ..Record::default() };
        Self { chain, features, rng, live, floor, log_mass: 0.0, log_evidence: floor, record }
    }

    /// `peak` is a log likelihood that the posterior reaches. Without it, a nearly flat stretch would pass for the top.
    pub fn finish(mut self, mut peak: f64, progress: Progress) -> Result<Record, Error> {
        let (size, mut retune_below) = (self.record.live_points, f64::INFINITY);
        loop {
            let (lowest, highest) = self.range();
            peak = peak.max(highest);
            let next_floor = lowest + TIE * lowest.abs().max(1.0);
            if self.log_mass + peak < self.log_evidence + REMAINDER.ln()
                || highest <= next_floor && peak < next_floor + NEAR_PEAK
            {
                break;
            }
            if self.log_mass < retune_below {
                self.retune();
                retune_below = 1.1 * self.log_mass - 2.0;
            }
            // Few points above a plateau measure its mass poorly, and none cannot leave it.
            while 2 * self.count_above(next_floor) < size && self.live.len() < PLATEAU_DRAWS * size {
                self.fill(2 * self.live.len());
            }
            if self.count_above(next_floor) == 0 {
                return Err(Error::Stuck { floor: lowest, peak });
            }
            // Tied points all die before any is replaced: Fowlie, Handley and Su (2021), MNRAS 503:1199.
            self.raise_floor(next_floor);
            self.fill(size);
            progress(self.floor, peak);
        }
        self.raise_floor(f64::INFINITY);
        Ok(self.record)
    }

    fn range(&self) -> (f64, f64) {
        let values = self.live.iter().map(|point| point.log_likelihood);
        (values.clone().fold(f64::INFINITY, f64::min), values.fold(f64::NEG_INFINITY, f64::max))
    }

    fn count_above(&self, floor: f64) -> usize {
        self.live.iter().filter(|point| point.log_likelihood > floor).count()
    }

    fn raise_floor(&mut self, floor: f64) {
        self.floor = floor;
        self.live.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
        while let Some(point) = self.live.pop_if(|point| point.log_likelihood <= floor) {
            let live = (self.live.len() + 1) as f64;
            let log_weight = point.log_likelihood + self.log_mass + log_shell(live);
            (self.log_mass, self.log_evidence) = (self.log_mass - live.recip(), log_add(self.log_evidence, log_weight));
            let (priority, record) = (log_weight + self.rng.sample::<f64, _>(Exp1), &mut self.record);
            let place = record.kept.partition_point(|kept| kept.priority >= priority);
            record.kept.insert(place, Kept { death: record.deaths.len(), state: point.state, log_weight, priority });
            record.deaths.push(point.log_likelihood);
            if record.kept.len() > KEPT_STATES.max(5 * record.live_points) {
                record.log_cutoff = record.kept.pop().map_or(0.0, |dropped| dropped.priority).max(record.log_cutoff);
            }
        }
    }

    /// Draws points above the floor until there are so many.
    fn fill(&mut self, size: usize) {
        while self.live.len() < size {
            let start = self.rng.random_range(0..self.live.len());
            self.walk(start, self.record.effort.cycles());
            let mut point = self.features.point(self.chain.model());
            // A start that no move could leave may have rounded down to the floor.
            point.log_likelihood = point.log_likelihood.max(self.floor.next_up());
            self.record.effort.record(&self.live, start, &point);
            self.record.births.push(self.floor);
            self.live.push(point);
        }
    }

    fn walk(&mut self, start: usize, cycles: u32) {
        self.chain.edit(|model| {
            model.state_mut().clone_from(&self.live[start].state);
            model.set_floor(Some(self.floor));
        });
        (0..cycles).for_each(|_| self.chain.cycle());
    }

    /// Under a likelihood to the power p, a point lies on average 1 / p above a floor that gives the same width.
    fn retune(&mut self) {
        let lowest = self.range().0;
        let excess = self.live.iter().map(|point| point.log_likelihood - lowest).sum::<f64>() / self.live.len() as f64;
        self.chain.retune(excess.recip().clamp(1e-12, 1.0));
        let start = self.rng.random_range(0..self.live.len());
        self.walk(start, RETUNING_CYCLES);
    }
}

//! One run: its live points, from the prior up to the likelihood's peak.

use rand::RngExt;
use rand_distr::Exp1;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::point::{Features, Point};
use super::{Error, Listener};
use crate::evidence::Piecewise;
use crate::model::{State, log_add};
use crate::sampler::{Chain, Foreign, Packed, Rng, Snapshot};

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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    /// Its place among the run's deaths.
    pub death: usize,
    pub state: Packed,
    /// By its own run's account.
    pub log_weight: f64,
    priority: f64,
}

/// All that is left of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// One of the independent runs. Each rise of its floor is a piece.
pub struct Ascent<'a> {
    chain: Chain,
    features: Features,
    listener: Listener<'a>,
    climb: Climb,
}

/// How far an [`Ascent`] has come, apart from its chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Climb {
    rng: Rng,
    live: Vec<Point>,
    floor: f64,
    /// The logarithms of the prior's mass above the floor, and of the evidence below it.
    log_mass: f64,
    log_evidence: f64,
    /// A log likelihood that the posterior reaches. Without it, a nearly flat stretch would pass for the top.
    peak: f64,
    /// The log mass at which the moves are next tuned.
    retune_below: f64,
    is_stuck: bool,
    record: Record,
}

/// The logarithm of the share of the mass that the least likely of some points takes with it.
pub(super) fn log_shell(live: f64) -> f64 {
    (-(-live.recip()).exp_m1()).ln()
}

const CHECKED: &str = "every state was packed here, or checked on resuming";

impl Climb {
    /// The draws of the prior in `live` are independent.
    pub(super) fn new(live: Vec<Point>, cycles: Option<u32>, peak: f64, rng: Rng) -> Self {
        let floor = f64::NEG_INFINITY;
        let (live_points, effort) = (live.len(), Effort::new(cycles));
        let record =
            Record { live_points, births: vec![floor; live_points], log_cutoff: floor, effort, ..Record::default() };
        let retune_below = f64::INFINITY;
        Self { rng, live, floor, log_mass: 0.0, log_evidence: floor, peak, retune_below, is_stuck: false, record }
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
}

impl Piecewise for Ascent<'_> {
    type Progress = (Snapshot, Climb);

    fn advance(&mut self) -> Result<bool, Foreign> {
        let climb = &mut self.climb;
        let (size, (lowest, highest)) = (climb.record.live_points, climb.range());
        climb.peak = climb.peak.max(highest);
        let next_floor = lowest + TIE * lowest.abs().max(1.0);
        if climb.is_stuck
            || climb.log_mass + climb.peak < climb.log_evidence + REMAINDER.ln()
            || highest <= next_floor && climb.peak < next_floor + NEAR_PEAK
        {
            return Ok(false);
        }
        if climb.log_mass < climb.retune_below {
            climb.retune_below = 1.1 * climb.log_mass - 2.0;
            self.retune();
        }
        // Few points above a plateau measure its mass poorly, and none cannot leave it.
        while 2 * self.climb.count_above(next_floor) < size && self.climb.live.len() < PLATEAU_DRAWS * size {
            self.fill(2 * self.climb.live.len());
        }
        if self.climb.count_above(next_floor) == 0 {
            self.climb.is_stuck = true;
            return Ok(false);
        }
        // Tied points all die before any is replaced: Fowlie, Handley and Su (2021), MNRAS 503:1199.
        self.climb.raise_floor(next_floor);
        self.fill(size);
        (self.listener)(self.climb.floor, self.climb.peak);
        Ok(true)
    }

    fn progress(&mut self) -> Self::Progress {
        (self.chain.snapshot(), self.climb.clone())
    }

    fn resume(&mut self, (chain, climb): Self::Progress) -> Result<(), Foreign> {
        let mut state = self.chain.model().state().clone();
        let (live, kept) = (climb.live.iter().map(|point| &point.state), climb.record.kept.iter());
        live.chain(kept.map(|kept| &kept.state)).try_for_each(|packed| self.features.unpack(packed, &mut state))?;
        self.climb = climb;
        self.chain.restore(&chain)
    }
}

impl<'a> Ascent<'a> {
    /// The chain has its likelihoods at power zero.
    pub(super) fn new(chain: Chain, features: Features, listener: Listener<'a>, climb: Climb) -> Self {
        Self { chain, features, listener, climb }
    }

    /// Lets the last points die, once no piece is left.
    pub(super) fn end(&mut self) -> Result<Record, Error> {
        if self.climb.is_stuck {
            return Err(Error::Stuck { floor: self.climb.range().1, peak: self.climb.peak });
        }
        self.climb.raise_floor(f64::INFINITY);
        Ok(std::mem::take(&mut self.climb.record))
    }

    /// The state of a point of any run.
    pub(super) fn state(&self, packed: &Packed) -> State {
        let mut state = self.chain.model().state().clone();
        self.features.unpack(packed, &mut state).expect(CHECKED);
        state
    }

    /// Draws points above the floor until there are so many.
    fn fill(&mut self, size: usize) {
        while self.climb.live.len() < size {
            let start = self.climb.rng.random_range(0..self.climb.live.len());
            self.walk(start, self.climb.record.effort.cycles());
            let mut point = self.features.point(self.chain.model());
            // A start that no move could leave may have rounded down to the floor.
            point.log_likelihood = point.log_likelihood.max(self.climb.floor.next_up());
            self.climb.record.effort.record(&self.climb.live, start, &point);
            self.climb.record.births.push(self.climb.floor);
            self.climb.live.push(point);
        }
    }

    fn walk(&mut self, start: usize, cycles: u32) {
        self.chain.edit(|model| {
            self.features.unpack(&self.climb.live[start].state, model.state_mut()).expect(CHECKED);
            model.set_floor(Some(self.climb.floor));
        });
        (0..cycles).for_each(|_| self.chain.cycle());
    }

    /// Under a likelihood to the power p, a point lies on average 1 / p above a floor that gives the same width.
    fn retune(&mut self) {
        let lowest = self.climb.range().0;
        let excess = self.climb.live.iter().map(|point| point.log_likelihood - lowest).sum::<f64>()
            / self.climb.live.len() as f64;
        self.chain.retune(excess.recip().clamp(1e-12, 1.0));
        let start = self.climb.rng.random_range(0..self.climb.live.len());
        self.walk(start, RETUNING_CYCLES);
    }
}

//! A Markov chain: a model, its moves and its random numbers.

use rand::SeedableRng;

use super::operators::Mixture;
use super::schedule::Schedule;
use super::{Foreign, Operator, Rng, Snapshot, Space, Start, Tally, Tuning};
use crate::data::memory::{Keeper, Memory};
use crate::model::{Entry, Model};

/// One line of a chain's account of its moves.
#[derive(Clone, Debug)]
pub struct MoveReport {
    /// The move's name.
    pub name: String,
    /// Its step size, if it has just one.
    pub tuning: Option<f64>,
    /// What it has done.
    pub tally: Tally,
}

#[derive(Clone, Debug)]
enum Sampler {
    AsWritten(Mixture),
    /// With the number of states for which the latest cycle still stands.
    Scheduled(Box<Schedule>, u64),
}

/// A chain over the state space that a file's operators define.
#[derive(Clone, Debug)]
pub struct Chain {
    model: Model,
    operators: Vec<Operator>,
    sampler: Sampler,
    rng: Rng,
}

impl Chain {
    /// Runs one of the operators for each state, from the model's, which [`super::start::check`] has found valid.
    pub fn new(model: Model, operators: Vec<Operator>, rng: Rng) -> Self {
        Self { sampler: Sampler::AsWritten(Mixture::new(&operators, |_| true)), model, operators, rng }
    }

    /// Samples the same space with Ferine's own moves. The first state holds the warm-up.
    pub fn with_own_moves(mut self, start: Start) -> Self {
        self.sampler = Sampler::Scheduled(Box::new(Schedule::new(&self.model, &self.operators, start)), 0);
        self
    }

    /// Lets a cycle of Ferine's own moves stand for this many states, in place of a number that follows from the model.
    pub fn set_cycle_length(&mut self, states: std::num::NonZeroU64) {
        if let Sampler::Scheduled(schedule, _) = &mut self.sampler {
            schedule.set_cycle_length(states.get());
        }
    }

    /// Runs some states on. The model's values are then fit to be logged.
    pub fn advance(&mut self, mut states: u64) {
        match &mut self.sampler {
            Sampler::AsWritten(all) => all.run(states, &mut self.operators, &mut self.model, &mut self.rng),
            Sampler::Scheduled(schedule, covered) => {
                while states > *covered {
                    states -= *covered;
                    schedule.cycle(&mut self.model, &mut self.operators, &mut self.rng);
                    *covered = schedule.states_per_cycle;
                }
                *covered -= states;
            }
        }
        self.model.settle();
    }

    /// Makes about one move on each free number, height and branch rate: one cycle of Ferine's own moves.
    ///
    /// The model's values are then fit to be logged.
    pub fn cycle(&mut self) {
        match &self.sampler {
            Sampler::AsWritten(_) => self.advance((3 * self.model.state().node_count() + self.operators.len()) as u64),
            Sampler::Scheduled(_, covered) => self.advance(covered + 1),
        }
    }

    /// Edits the model's state, terms or powers, and evaluates it afresh. The moves keep their tuning.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Model) -> T) -> T {
        let result = edit(&mut self.model);
        self.model.reset();
        result
    }

    /// Lets the moves adapt and count anew, after an edit that changed the target much.
    ///
    /// `sharpness` is about the power of the likelihood that would make the target as narrow as it is, from 0 to 1.
    pub fn retune(&mut self, sharpness: f64) {
        for operator in &mut self.operators {
            operator.tally = Tally::default();
            operator.tuning.iter_mut().for_each(Tuning::reopen);
        }
        if let Sampler::Scheduled(schedule, covered) = &mut self.sampler {
            schedule.retune(sharpness);
            *covered = 0;
        }
    }

    /// A copy with random numbers of its own, which are seeded from this chain's.
    pub fn fork(&mut self) -> Self {
        Self { rng: Rng::from_rng(&mut self.rng), ..self.clone() }
    }

    /// What its moves have learnt and done.
    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.each("operator", &mut self.operators, |operator, keeper| {
            keeper.keep("tuning", &mut operator.tuning);
            keeper.keep("tally", &mut operator.tally);
        });
        if let Sampler::Scheduled(schedule, covered) = &mut self.sampler {
            keeper.keep("covered", covered);
            schedule.remember(keeper);
        }
    }

    /// All that another chain on the same model needs to go on as this one will.
    pub fn snapshot(&mut self) -> Snapshot {
        let (moves, state) = (Memory::save(|keeper| self.remember(keeper)), self.model.state());
        let space = Space::new(state, &self.operators);
        let bounds = space.changing_slots(state).into_iter().map(|slot| state.bounds(Entry::Value(slot))).collect();
        Snapshot {
            state: space.pack(state),
            bounds,
            log_posterior: self.model.log_posterior(),
            rng: self.rng.clone(),
            moves,
        }
    }

    /// Takes the place of a chain with the same operators and the same target.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Foreign> {
        let space = Space::new(self.model.state(), &self.operators);
        self.edit(|model| {
            let state = model.state_mut();
            for (slot, &(lower, upper)) in space.changing_slots(state).into_iter().zip(&snapshot.bounds) {
                state.restrict(slot, lower, upper);
            }
            space.unpack(&snapshot.state, state)
        })?;
        snapshot.moves.restore(|keeper| self.remember(keeper));
        self.rng = snapshot.rng.clone();
        let gap = (self.model.log_posterior() - snapshot.log_posterior).abs();
        (gap <= 1e-6 * (1.0 + snapshot.log_posterior.abs())).then_some(()).ok_or(Foreign)
    }

    /// The model at the current state.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The file's operators, with their tuning and their tallies.
    pub fn operators(&self) -> &[Operator] {
        &self.operators
    }

    /// What the moves have done: Ferine's own, if any ran, and the file's.
    pub fn reports(&self) -> Vec<MoveReport> {
        let operators = self.operators.iter().map(|operator| MoveReport {
            name: operator.name.clone(),
            tuning: operator.tuning_value(),
            tally: operator.tally,
        });
        match &self.sampler {
            Sampler::AsWritten(_) => operators.collect(),
            Sampler::Scheduled(schedule, _) => schedule
                .reports(self.model.is_tempered())
                .into_iter()
                .chain(operators.filter(|report| report.tally.count() > 0))
                .collect(),
        }
    }

    /// The generator, from which a copy of this chain would continue.
    pub fn rng(&self) -> &Rng {
        &self.rng
    }
}

//! The densities between a source and a destination, and a chain's descent through them.

use crate::{
    model::{Model, Slot, Term, TermId},
    sampler::Chain,
};

/// A chain that is outside the destination's support gets this many cycles to enter it.
const PATIENCE: usize = 1000;

/// The densities source^β destination^(1 - β).
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The terms of the posterior.
    pub source: Vec<TermId>,
    /// Those of them that are not the likelihood of data.
    pub prior: Vec<TermId>,
    /// The terms at the far end.
    pub destination: Vec<TermId>,
    /// Holds β, for the logs.
    pub power: Slot,
    /// Holds a constant that the logs add to the destination.
    pub offset: Slot,
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    /// A part of the source without sequences, whose constant therefore cancels.
    Prior,
    /// Another density without sequences.
    WorkingPrior,
    /// Another posterior.
    Posterior,
}

impl Path {
    /// What its destination is.
    pub fn end(&self, model: &Model) -> PathEnd {
        let is_shared = |&term: &TermId| self.source.contains(&term) || matches!(model.term(term), Term::Constant(_));
        if self.destination.iter().any(|&term| matches!(model.term(term), Term::TreeLikelihood(_))) {
            PathEnd::Posterior
        } else if self.destination.iter().all(is_shared) {
            PathEnd::Prior
        } else {
            PathEnd::WorkingPrior
        }
    }

    /// The five numbers that BEAST logs: delta, the source, the destination, β, and the log density at β.
    pub fn logged(&self, model: &Model) -> [f64; 5] {
        let (power, source) = (model.state()[self.power], model.log_density(&self.source));
        let destination = model.log_density(&self.destination) + model.state()[self.offset];
        [source - destination, source, destination, power, source * power + destination * (1.0 - power)]
    }

    /// Runs a chain on until both ends allow its state. The error is a term that keeps ruling it out.
    pub fn enter(&self, chain: &mut Chain) -> Result<(), TermId> {
        let objection = |model: &Model| {
            self.source.iter().chain(&self.destination).copied().find(|&term| !model.log_density(&[term]).is_finite())
        };
        for _ in 0..PATIENCE {
            if objection(chain.model()).is_none() {
                break;
            }
            chain.cycle();
        }
        objection(chain.model()).map_or(Ok(()), Err)
    }

    /// Makes a power the chain's target, and lets its moves adapt to that.
    pub fn aim(&self, chain: &mut Chain, power: f64) {
        chain.edit(|model| {
            model.state_mut().set_value(self.power, power);
            let source = self.source.iter().map(|&term| (term, power));
            model.set_powers(source.chain(self.destination.iter().map(|&term| (term, 1.0 - power))));
        });
        chain.retune(power);
    }
}

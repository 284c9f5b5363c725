//! Substitution models: rate matrices as functions of the state.

mod amino_acids;
mod general;

use std::{fmt::Debug, sync::Arc};

pub use amino_acids::{AMINO_ACID_TABLES, AminoAcidModel};
pub use general::{Connected, GeneralModel};

use super::state::{Slot, State};
use crate::data::alignment::STATES;
use crate::likelihood::Generator;

/// A rate matrix with parameters. Pruning, histories and the moves on those parameters need nothing else.
pub trait SubstitutionModel: Debug + Send + Sync {
    /// All slots that it reads.
    fn slots(&self) -> Vec<Slot>;

    /// The rate matrix at a state, with as many states as the data.
    fn generator(&self, state: &State) -> Generator;

    /// The model as one with a rate for each pair of states, which have a move of their own.
    fn general(&self) -> Option<&GeneralModel> {
        None
    }
}

/// A model whose root has frequencies of its own.
#[derive(Clone, Debug)]
pub struct Rooted(pub Arc<dyn SubstitutionModel>, pub Vec<Slot>);

impl SubstitutionModel for Rooted {
    fn slots(&self) -> Vec<Slot> {
        [&self.0.slots()[..], &self.1].concat()
    }

    fn generator(&self, state: &State) -> Generator {
        self.0.generator(state).with_root(self.1.iter().map(|&frequency| state[frequency]))
    }

    fn general(&self) -> Option<&GeneralModel> {
        self.0.general()
    }
}

/// Where the exchange rates come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exchanges {
    /// The ratio of transitions to transversions. Jukes and Cantor's model has it at one.
    Hky(Slot),
    /// Felsenstein's K: the rate of changes within purines or pyrimidines, over that of changes to any base.
    F84(Slot),
    /// The ratio of transitions to transversions between purines, and between pyrimidines.
    Tn93([Slot; 2]),
    /// AC, AG, AT, CG, CT and GT.
    Gtr([Slot; 6]),
}

/// The general reversible model of nucleotide substitution, or one of its special cases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Substitution {
    /// The exchange rates.
    pub exchanges: Exchanges,
    /// The frequencies of A, C, G and T.
    pub frequencies: [Slot; STATES],
}

impl SubstitutionModel for Substitution {
    fn slots(&self) -> Vec<Slot> {
        let exchanges = match &self.exchanges {
            Exchanges::Hky(kappa) | Exchanges::F84(kappa) => std::slice::from_ref(kappa),
            Exchanges::Tn93(kappas) => kappas,
            Exchanges::Gtr(rates) => rates,
        };
        exchanges.iter().copied().chain(self.frequencies).collect()
    }

    fn generator(&self, state: &State) -> Generator {
        let exchanges = match self.exchanges {
            Exchanges::Hky(kappa) => [1.0, state[kappa], 1.0, 1.0, state[kappa], 1.0],
            Exchanges::F84(kappa) => {
                let within = |first: usize| {
                    1.0 + state[kappa] / (state[self.frequencies[first]] + state[self.frequencies[first + 2]])
                };
                [1.0, within(0), 1.0, 1.0, within(1), 1.0]
            }
            Exchanges::Tn93([purines, pyrimidines]) => [1.0, state[purines], 1.0, 1.0, state[pyrimidines], 1.0],
            Exchanges::Gtr(rates) => rates.map(|rate| state[rate]),
        };
        Generator::reversible(exchanges, self.frequencies.map(|frequency| state[frequency]))
    }
}

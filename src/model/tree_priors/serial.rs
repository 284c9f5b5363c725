//! The birth-death process whose lineages are sampled through time, from one lineage at an origin.
//!
//! Stadler (2010), Journal of Theoretical Biology 267:396, where sampling ends a lineage. It is not conditioned on
//! leaving any sample.

use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::{Node, Tree};
use crate::model::{Density, Inputs, Slot, Source, State, TreeId};

/// The rates at which a lineage splits, ends unseen, and ends as a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SerialRates {
    /// Those three.
    Plain([Slot; 3]),
    /// The same, with death as a share of birth.
    RelativeDeath([Slot; 3]),
    /// The reproductive number, the rate of ending in either way, and the share of samples among the ends.
    Epidemic([Slot; 3]),
}

impl SerialRates {
    /// Each slot with its power of time.
    fn powers(self) -> impl Iterator<Item = (Slot, f64)> {
        let (slots, powers) = match self {
            Self::Plain(slots) => (slots, [-1.0; 3]),
            Self::RelativeDeath(slots) => (slots, [-1.0, 0.0, -1.0]),
            Self::Epidemic(slots) => (slots, [0.0, -1.0, 0.0]),
        };
        slots.into_iter().zip(powers)
    }

    fn values(self, state: &State) -> [f64; 3] {
        let (Self::Plain(slots) | Self::RelativeDeath(slots) | Self::Epidemic(slots)) = self;
        match (self, slots.map(|slot| state[slot])) {
            (Self::Plain(_), rates) => rates,
            (Self::RelativeDeath(_), [birth, share, sampling]) => [birth, share * birth, sampling],
            (Self::Epidemic(_), [number, ending, share]) => [number * ending, (1.0 - share) * ending, share * ending],
        }
    }
}

/// The parameters of the process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SerialProcess {
    /// Its rates.
    pub rates: SerialRates,
    /// The height at which it starts.
    pub origin: Slot,
    /// The probability of sampling a lineage that lives at height zero, if the tips there are such a final sample.
    pub final_sample: Option<Slot>,
}

impl SerialProcess {
    fn slots(self) -> impl Iterator<Item = Slot> {
        self.rates.powers().map(|pair| pair.0).chain([self.origin]).chain(self.final_sample)
    }
}

/// What follows from the parameters. `c1` and `c2` are Stadler's.
#[derive(Clone, Copy, Debug, Default)]
struct Constants {
    c1: f64,
    c2: f64,
    log_birth: f64,
    log_sampling: f64,
    /// What a tip of the final sample adds.
    log_final: Option<f64>,
}

impl Constants {
    fn new(process: SerialProcess, state: &State) -> Self {
        let ([birth, death, sampling], last) =
            (process.rates.values(state), process.final_sample.map(|slot| state[slot]));
        let growth = birth - death - sampling;
        let c1 = (growth * growth + 4.0 * birth * sampling).sqrt();
        let c2 = (2.0 * birth * last.unwrap_or(0.0) - growth) / c1;
        Self {
            c1,
            c2,
            log_birth: birth.ln(),
            log_sampling: sampling.ln(),
            log_final: last.map(|last| (4.0 * last).ln()),
        }
    }

    #[inline]
    fn log_q(&self, height: f64) -> f64 {
        self.c1 * height + 2.0 * ((1.0 - self.c2) * (-self.c1 * height).exp() + (1.0 + self.c2)).ln()
    }

    #[inline]
    fn of_node(&self, tree: &Tree, node: Node) -> f64 {
        match (tree.height(node), self.log_final) {
            (height, _) if !tree.is_tip(node) => self.log_birth - self.log_q(height),
            (0.0, Some(log_final)) => log_final,
            (height, _) => self.log_sampling + self.log_q(height),
        }
    }
}

/// The density of a tree under the process.
#[derive(Clone, Debug)]
pub struct SerialBirthDeath {
    /// The tree.
    pub tree: TreeId,
    /// The process.
    pub process: SerialProcess,
    constants: Saved<Constants>,
    sum: Saved<f64>,
}

impl SerialBirthDeath {
    /// The density of a tree.
    pub fn new(tree: TreeId, process: SerialProcess) -> Self {
        Self { tree, process, constants: Saved::default(), sum: Saved::default() }
    }
}

impl Density for SerialBirthDeath {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.process.slots())
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        self.process.rates.powers().filter(|pair| pair.1 != 0.0).chain([(self.process.origin, 1.0)]).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let (tree, origin) = (&state[self.tree], state[self.process.origin]);
        if origin < tree.height(tree.root()) {
            return f64::NEG_INFINITY;
        }
        *self.sum.overwrite() =
            if afresh || tree.moved_widely() || self.process.slots().any(|slot| state.is_changed(slot)) {
                *self.constants.overwrite() = Constants::new(self.process, state);
                let nodes: f64 = (0..tree.node_count()).map(|node| self.constants.of_node(tree, node)).sum();
                nodes - self.constants.log_q(origin)
            } else {
                let change =
                    |&node: &Node| self.constants.of_node(tree, node) - self.constants.of_node(tree.accepted(), node);
                *self.sum.accepted() + tree.moved().iter().map(change).sum::<f64>()
            };
        *self.sum
    }

    fn finish(&mut self, verdict: Verdict) {
        self.constants.finish(verdict);
        self.sum.finish(verdict);
    }
}

//! The log sizes of a skygrid or a skyride. No likelihood reads them, so their moves are always cheap.

use super::axis::{Axis, Scratch};
use super::shift::Shift;
use crate::data::memory::Keeper;
use crate::model::{Grid, Model};
use crate::sampler::operators::skygrid;
use crate::sampler::{Rng, Tally};

/// Block updates in a sweep.
const BLOCKS: u64 = 3;

/// The counted cost of a block update, and of a single step, for each size in about nanoseconds.
const BLOCK_WORK: u64 = 250;
const SINGLE_WORK: u64 = 100;

/// Block updates, which follow the sizes as they spread with their precision, and a step of each size alone, which
/// helps where they are far from normal.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Sizes {
    pub grid: Grid,
    singles: Vec<Shift>,
    /// Those of the block updates and of the single steps.
    pub tallies: [Tally; 2],
}

impl Sizes {
    pub fn new(grid: Grid) -> Self {
        let singles = grid.log_sizes.iter().map(|&size| Shift::along(&Axis::Linear(size))).collect();
        Self { grid, singles, tallies: Default::default() }
    }

    /// The axis along which all sizes grow by one factor.
    pub fn level(&self) -> Axis {
        Axis::Level(self.grid.log_sizes[..].into())
    }

    pub fn sweep(&mut self, model: &mut Model, rng: &mut Rng, scratch: &mut Scratch) {
        let [blocks, singles] = &mut self.tallies;
        for _ in 0..BLOCKS {
            blocks.begin();
            let proposal = skygrid::update(model.state_mut(), &self.grid, 1.0, rng);
            blocks.decide(model, proposal, rng);
        }
        self.singles.iter_mut().for_each(|single| single.step(model, &[], singles, rng, scratch));
    }

    /// The counted cost of a sweep.
    pub fn work(&self) -> u64 {
        self.singles.len() as u64 * (BLOCKS * BLOCK_WORK + SINGLE_WORK)
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("tallies", &mut self.tallies);
        keeper.each("single", &mut self.singles, |single, keeper| keeper.keep("tuning", &mut single.tuning));
    }

    /// Lets the steps adapt anew, and clears the tallies.
    pub fn reopen(&mut self) {
        self.singles.iter_mut().for_each(|single| single.tuning.reopen());
        self.tallies = Default::default();
    }
}

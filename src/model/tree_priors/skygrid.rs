//! A population whose size takes steps, with a random walk as the prior of its logarithm.
//!
//! The skygrid: Gill and others (2013), Molecular Biology and Evolution 30:713. The skyride: Minin, Bloomquist and
//! Suchard (2008), the same journal, 25:1459.

use super::events::{Events, for_each_merge};
use super::grid::{Epoch, Grid, Spacing, cross};
use super::running::Running;
use crate::data::rollback::{Journal, Saved, Verdict};
use crate::model::{Density, Inputs, Slot, Source, State};

/// ln 2π, to the digits that BEAST has.
const LOG_TAU: f64 = 1.837877;

/// An epoch with its size.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    merges: f64,
    exposure: Running,
    duration: f64,
    log_size: f64,
    inverse_size: f64,
}

impl Cell {
    #[inline]
    fn with(self, Epoch { merges, exposure, duration }: Epoch) -> Self {
        Self { merges, exposure: Running::new(exposure), duration, ..self }
    }

    #[inline]
    fn pressure(&self) -> f64 {
        if self.exposure.value > 0.0 { self.exposure.value * self.inverse_size } else { 0.0 }
    }
}

/// Sums over the epochs.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    pressure: Running,
    /// The log sizes at the coalescences.
    level: f64,
    /// The weighted squares of the steps.
    squares: Running,
    /// The part of the log density that depends on only the precision and the ploidy.
    constant: f64,
}

/// The coalescent density of the trees, times that of the sizes given the first. The sizes' level has no prior.
#[derive(Clone, Debug)]
pub struct Skygrid {
    /// What it reads.
    pub grid: Grid,
    /// Whether the sizes' slots follow one another, so that a slot tells its epoch.
    is_consecutive: bool,
    points: Saved<Vec<f64>>,
    events: Vec<Events>,
    cells: Journal<Cell>,
    sums: Saved<Sums>,
    counted: Vec<Epoch>,
}

impl Skygrid {
    /// The density on a grid.
    pub fn new(grid: Grid) -> Self {
        Self {
            is_consecutive: grid.log_sizes.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0),
            points: Saved::default(),
            events: vec![Events::default(); grid.trees.len()],
            cells: Journal::new(vec![Cell::default(); grid.log_sizes.len()]),
            sums: Saved::default(),
            counted: Vec::new(),
            grid,
        }
    }

    /// Reads the sizes that are new, and tells whether there are any.
    #[inline]
    fn read_sizes(&mut self, state: &State, afresh: bool) -> bool {
        let (sizes, cells) = (&self.grid.log_sizes, &mut self.cells);
        let mut read = |epoch: usize| {
            let log_size = state[sizes[epoch]];
            cells.set(epoch, Cell { log_size, inverse_size: (-log_size).exp(), ..cells[epoch] });
        };
        if afresh || !self.is_consecutive {
            (0..sizes.len()).filter(|&epoch| afresh || state.is_changed(sizes[epoch])).for_each(read);
        } else {
            let epochs = state.changed_slots().map(|slot: Slot| slot.0.wrapping_sub(sizes[0].0));
            epochs.filter(|&epoch| epoch < sizes.len()).for_each(&mut read);
        }
        !self.cells.changed().is_empty()
    }

    fn recount(&mut self, state: &State) {
        self.grid.count(state, &self.points, &mut self.events, &mut self.counted);
        for (index, &epoch) in self.counted.iter().enumerate() {
            self.cells.set(index, self.cells[index].with(epoch));
        }
    }

    /// Follows one moved node in the tree at this place, unless the epochs need counting afresh.
    #[inline]
    fn shift(&mut self, state: &State, place: usize) -> bool {
        let (tree, events, cells) = (&state[self.grid.trees[place]], &mut self.events[place], &mut self.cells);
        if tree.moved().is_empty() {
            return true;
        } else if let Spacing::Coalescences(_) = self.grid.spacing {
            let Some(shift) = events.shift(tree, |_| 0.0, |_, _, _| ()) else { return false };
            let (listed, (first, last)) = (events.listed(), shift.places().into_inner());
            let first = listed[..first].iter().rposition(|event| event.merges).unwrap_or(0);
            let last = (last + 1..listed.len()).find(|&place| listed[place].merges).unwrap_or(last);
            let mut epoch = listed[first].rank(first);
            for_each_merge((first..last + 1).map(|place| events.get(place)), |duration, exposure| {
                cells.set(epoch, cells[epoch].with(Epoch::up_to_merge(duration, exposure)));
                epoch += 1;
            });
            return true;
        }
        let (points, old) = (&self.points[..], tree.accepted().height(tree.moved()[0]));
        let (from, share) = (points.partition_point(|&point| point < old), self.grid.ploidy(state, place).recip());
        let mut add = |epoch: usize, exposure: f64, merges: f64| {
            let mut cell = Cell { merges: cells[epoch].merges + merges, ..cells[epoch] };
            let accurate = cell.exposure.add(share * exposure);
            cells.set(epoch, cell);
            accurate
        };
        // Each epoch is written once, when the node leaves it or comes to rest.
        let (mut to, mut open, mut gained, mut accurate) = (from, from, 0.0, true);
        let Some(shift) = events.shift(
            tree,
            |_| 0.0,
            |near, far, pairs| {
                cross(points, &mut to, near.height, far.height, |epoch, time| {
                    if epoch != open {
                        accurate &= add(std::mem::replace(&mut open, epoch), std::mem::take(&mut gained), 0.0);
                    }
                    gained += pairs * time;
                });
            },
        ) else {
            return false;
        };
        let merges = f64::from(shift.event.merges && to != from);
        accurate && add(to, gained, merges) && (to == from || add(from, 0.0, -merges))
    }

    /// The weighted square of the step after an epoch.
    #[inline]
    fn square(&self, cells: &[Cell], epoch: usize) -> f64 {
        let (near, far) = (&cells[epoch], &cells[epoch + 1]);
        self.grid.weight(near.duration, far.duration) * (far.log_size - near.log_size).powi(2)
    }

    /// Updates the sums for the cells that have changed, unless too many digits would cancel.
    #[inline]
    fn update(&self, sums: &mut Sums, has_new_steps: bool) -> bool {
        let (new, old, changed) = (&self.cells[..], self.cells.accepted(), self.cells.changed());
        let (mut pressure, mut squares) = (0.0, 0.0);
        for &epoch in changed.iter() {
            pressure += new[epoch].pressure() - old[epoch].pressure();
            sums.level += new[epoch].merges * new[epoch].log_size - old[epoch].merges * old[epoch].log_size;
            if has_new_steps {
                let before = epoch.checked_sub(1).filter(|&before| !changed.has(before));
                for step in before.into_iter().chain((epoch + 1 < new.len()).then_some(epoch)) {
                    squares += self.square(new, step) - self.square(old, step);
                }
            }
        }
        sums.pressure.add(pressure) && sums.squares.add(squares)
    }
}

impl Density for Skygrid {
    fn sources(&self) -> Vec<Source> {
        let Grid { log_sizes, precision, trees, .. } = &self.grid;
        let slots = log_sizes.iter().chain([precision]).copied().chain(self.grid.layout());
        slots.map(Source::Slot).chain(trees.iter().copied().map(Source::Tree)).collect()
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let has_new_layout = afresh || self.grid.layout().any(|slot| state.is_changed(slot));
        if has_new_layout {
            *self.points.overwrite() = self.grid.points(|slot| state[slot]);
            if !self.points.is_sorted() {
                return f64::NEG_INFINITY;
            }
        }
        let has_new_steps = self.read_sizes(state, afresh) || self.grid.is_time_aware();
        if has_new_layout || !(0..self.events.len()).all(|place| self.shift(state, place)) {
            self.recount(state);
        }
        let (mut sums, cells, precision) = (*self.sums, &self.cells, state[self.grid.precision]);
        if 2 * cells.changed().len() > cells.len() || !self.update(&mut sums, has_new_steps) {
            sums.pressure = Running::new(cells.iter().map(Cell::pressure).sum());
            sums.level = cells.iter().map(|cell| cell.merges * cell.log_size).sum();
            sums.squares = Running::new((0..cells.len() - 1).map(|epoch| self.square(cells, epoch)).sum());
        }
        if has_new_layout || state.is_changed(self.grid.precision) {
            let trees = self.grid.trees.iter().zip(&self.grid.ploidy);
            let ploidy: f64 = trees.map(|(&tree, &slot)| (state[tree].tip_count() - 1) as f64 * state[slot].ln()).sum();
            sums.constant = 0.5 * (cells.len() - 1) as f64 * (precision.ln() - LOG_TAU) - ploidy;
        }
        *self.sums.overwrite() = sums;
        sums.constant - 0.5 * precision * self.grid.unit(state) * sums.squares.value - sums.level - sums.pressure.value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.points.finish(verdict);
        self.events.iter_mut().for_each(|events| events.finish(verdict));
        self.cells.finish(verdict);
        self.sums.finish(verdict);
    }
}

//! A substitution history: each site's category, its state at the root, and its changes on every branch.
//!
//! With the changes at fixed fractions of their branches, the history's density has a few sufficient statistics.
//! In its length d, a branch with m changes contributes d^m exp(-d hazard).

mod ancestry;
mod jumps;
mod sites;
mod walk;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

pub use self::ancestry::{Ancestry, Substitution};
use self::jumps::{Four, Jumps, Stride};
use self::sites::Sites;
use self::walk::{Scene, Walk};
use super::math::log_power;
use super::process::{LANES, Process};
use super::pruner::Pruner;
use crate::data::tree::{Node, Tree};

/// All that a history says of the rates of a matrix.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// Row by row, the number of changes from each state to each.
    pub changes: Vec<f64>,
    /// For each state, the length of branch that the sites spend in it, each at the rate of its category.
    pub exposures: Vec<f64>,
}

/// One partition's history.
#[derive(Clone, Debug, Default)]
pub struct History {
    jumps: Jumps,
    walks: Vec<Walk>,
    sites: Sites,
    /// Categories times the stride: the cells of a row.
    width: usize,
    /// For each branch and cell, the fractions of the branch that the sites spend there, added up.
    dwell: Vec<f64>,
    /// For each node and cell, the number of sites.
    composition: Vec<f64>,
    at_root: Vec<f64>,
    by_kind: Vec<f64>,
    by_category: Vec<f64>,
    order: Vec<Node>,
    cell_rates: [Vec<f64>; 2],
    work: u64,
}

impl History {
    /// The longest branch that a history can be drawn on under a process.
    pub fn longest_branch(process: &Process) -> f64 {
        jumps::longest_branch(process)
    }

    /// Draws from the exact conditional distribution, given a pruner that is up to date, and adds each branch's changes.
    ///
    /// Fails if the history has too many changes to keep. No move under a history alters that number.
    pub fn draw(
        &mut self,
        pruner: &Pruner,
        tree: &Tree,
        lengths: &[f64],
        process: &Process,
        changes: &mut [f64],
        rng: &mut impl Rng,
    ) -> bool {
        let complete = self.walk(pruner, tree, lengths, process, rng);
        if complete {
            self.tally(tree, process);
            self.walks.iter().flat_map(|walk| &walk.changes).for_each(|change| changes[change.node as usize] += 1.0);
        }
        complete
    }

    fn walk(&mut self, pruner: &Pruner, tree: &Tree, lengths: &[f64], process: &Process, rng: &mut impl Rng) -> bool {
        tree.top_down_into(&mut self.order);
        self.jumps.prepare(tree, &self.order, lengths, process);
        self.walks.resize_with(pruner.blocks.len(), Walk::default);
        // Each block has a stream of its own, so that threads cannot alter the draw.
        let seed = rng.next_u64();
        let draw = |(index, (walk, block)): (usize, (&mut Walk, _))| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed.wrapping_add(index as u64));
            let (jumps, letters) = (&self.jumps, &pruner.plan.letters[..]);
            match process.generator.stride() {
                stride if stride == Four.get() => walk.draw(Scene { block, jumps, letters, stride: Four }, tree, rng),
                stride => walk.draw(Scene { block, jumps, letters, stride }, tree, rng),
            }
        };
        if pruner.is_threaded(tree.node_count()) {
            self.walks.par_iter_mut().zip(&pruner.blocks).enumerate().for_each(draw);
        } else {
            self.walks.iter_mut().zip(&pruner.blocks).enumerate().for_each(draw);
        }
        self.work += self.walks.iter().map(|walk| walk.work).sum::<u64>();
        self.walks.iter().all(Walk::is_complete)
    }

    fn tally(&mut self, tree: &Tree, process: &Process) {
        let (categories, states, stride) =
            (process.categories.len(), process.generator.states(), process.generator.stride());
        let width = categories * stride;
        let cells = tree.node_count() * width;
        let lists =
            [&mut self.dwell, &mut self.composition, &mut self.at_root, &mut self.by_category, &mut self.by_kind];
        for (list, length) in lists.into_iter().zip([cells, cells, width, categories, states * states]) {
            list.clear();
            list.resize(length, 0.0);
        }
        self.width = width;
        for walk in &self.walks {
            self.at_root.iter_mut().zip(&walk.at_root).for_each(|(sum, &count)| *sum += count as f64);
            for change in &walk.changes {
                let (node, from, to) = (change.node as usize, change.from as usize, change.to as usize);
                self.by_kind[from * states + to] += 1.0;
                self.by_category[change.category as usize] += 1.0;
                let first = node * width + change.category as usize * stride;
                for (cell, sign) in [(first + from, -1.0), (first + to, 1.0)] {
                    self.dwell[cell] += sign * change.remaining;
                    self.composition[cell] += sign;
                }
            }
        }
        self.composition[tree.root() * width..][..width].copy_from_slice(&self.at_root);
        for &node in &self.order {
            let Some(parent) = tree.parent(node) else { continue };
            for cell in 0..width {
                let above = self.composition[parent * width + cell];
                self.dwell[node * width + cell] += above;
                self.composition[node * width + cell] += above;
            }
        }
        self.work += 4 * cells as u64;
    }

    /// The part of the log density that branch lengths have no share in.
    pub fn log_density_of_counts(&self, process: &Process) -> f64 {
        let generator = &process.generator;
        let (rows, mut sum) = (self.at_root.chunks_exact(generator.stride()), 0.0);
        for ((category, at_root), &changes) in process.categories.iter().zip(rows.clone()).zip(&self.by_category) {
            sum += log_power(category.weight, at_root.iter().sum()) + log_power(category.rate, changes);
        }
        for (from, counts) in self.by_kind.chunks_exact(generator.states()).enumerate() {
            sum += log_power(generator.frequencies()[from], rows.clone().map(|row| row[from]).sum());
            sum +=
                counts.iter().enumerate().map(|(to, &count)| log_power(generator.rate(from, to), count)).sum::<f64>();
        }
        sum
    }

    /// As [`Self::draw`], but writes the totals.
    pub fn draw_totals(
        &mut self,
        pruner: &Pruner,
        tree: &Tree,
        lengths: &[f64],
        process: &Process,
        totals: &mut Totals,
        rng: &mut impl Rng,
    ) -> bool {
        if !self.walk(pruner, tree, lengths, process, rng) {
            return false;
        }
        self.tally(tree, process);
        totals.changes.clone_from(&self.by_kind);
        totals.exposures.clear();
        totals.exposures.resize(process.generator.states(), 0.0);
        for (dwell, length) in self.dwell.chunks_exact(self.width).zip(lengths) {
            for (dwell, category) in dwell.chunks_exact(process.generator.stride()).zip(&process.categories) {
                totals.exposures.iter_mut().zip(dwell).for_each(|(sum, share)| *sum += share * length * category.rate);
            }
        }
        true
    }

    /// Adds each branch's hazard under a process, less that under the process that it replaces.
    pub fn add_hazards(&mut self, process: &Process, replaced: Option<&Process>, hazards: &mut [f64]) {
        self.cell_rates.iter_mut().for_each(|rates| rates.resize(self.width, 0.0));
        let [rates, old_rates] = &mut self.cell_rates;
        process.exit_rates(rates);
        if let Some(replaced) = replaced {
            replaced.exit_rates(old_rates);
            rates.iter_mut().zip(old_rates).for_each(|(rate, old)| *rate -= *old);
        }
        let rates = rates.as_chunks::<LANES>().0;
        for (hazard, dwell) in hazards.iter_mut().zip(self.dwell.chunks_exact(self.width)) {
            let mut sums = [0.0; LANES];
            for (dwell, rates) in dwell.as_chunks::<LANES>().0.iter().zip(rates) {
                sums = std::array::from_fn(|state| sums[state] + dwell[state] * rates[state]);
            }
            *hazard += sums.iter().sum::<f64>();
        }
    }

    /// Forgets the sites' categories, and keeps each site's number of changes and its exposure on this tree.
    pub fn sum_out_categories(&mut self, tree: &Tree, lengths: &[f64], process: &Process) {
        tree.top_down_into(&mut self.order);
        self.sites.gather(&self.walks, tree, &self.order, lengths, &process.generator);
    }

    /// After [`Self::sum_out_categories`], the part of the log density that depends on the categories.
    pub fn log_density_of_sites(&mut self, process: &Process) -> f64 {
        self.sites.log_density(&process.categories)
    }

    /// The counted cost of all draws so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.work
    }
}

/// Writes the length of the subtree below each node, without the node's own branch.
fn lengths_below(tree: &Tree, top_down: &[Node], lengths: &[f64], below: &mut Vec<f64>) {
    below.clear();
    below.resize(tree.node_count(), 0.0);
    for &node in top_down.iter().rev() {
        if let Some(parent) = tree.parent(node) {
            below[parent] += below[node] + lengths[node];
        }
    }
}

//! Felsenstein's pruning for one partition, recomputing only the nodes above a change.

use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use super::block::{Block, Plan, Step};
use super::kernel;
use super::process::{Generator, Process, Spectrum};
use crate::data::alignment::STATES;
use crate::data::patterns::Patterns;
use crate::data::rollback::{Journal, Marks, Saved, Verdict};
use crate::data::tree::{Node, Tree};

/// The most patterns in a block. Blocks do not depend on the number of threads, so neither does any sum.
const BLOCK_PATTERNS: usize = 1024;

/// Threads pay from about this many products of a pattern, a state and a category in one evaluation.
const THREADED_FROM: usize = 200_000;

/// The likelihood of some patterns, with the messages that make the next one cheap.
#[derive(Clone, Debug)]
pub struct Pruner {
    pub(super) level: Level,
    pub(super) blocks: Vec<Block>,
    plan: Plan,
    spectrum: Saved<(Generator, Spectrum)>,
    /// The tips below each node's children when its classes were found, as the exclusive or of 128 random bits a tip.
    grouped_for: Journal<[u128; 2]>,
    stale: Marks,
    decays: Vec<[f64; STATES - 1]>,
    patterns: usize,
}

impl Pruner {
    /// For patterns whose rows are in the order of the tree's tips.
    pub fn new(patterns: &Patterns, categories: usize) -> Self {
        let (tips, count) = (patterns.taxa().len(), patterns.weights().len());
        let nodes = 2 * tips - 1;
        // A power of two divides evenly among the usual numbers of threads.
        let blocks = count.div_ceil(BLOCK_PATTERNS).next_power_of_two().min(count);
        let mut bits = SplitMix64::seed_from_u64(0);
        Self {
            level: Level::new(),
            blocks: (0..blocks)
                .map(|at| Block::new(patterns, at * count / blocks..(at + 1) * count / blocks))
                .collect(),
            plan: Plan::new(nodes, categories),
            spectrum: Saved::default(),
            grouped_for: Journal::new(
                (0..nodes).map(|node| [if node < tips { bits.random() } else { 0 }, 0]).collect(),
            ),
            stale: Marks::new(nodes),
            decays: Vec::with_capacity(nodes * categories),
            patterns: count,
        }
    }

    /// The log likelihood, once in a proposal.
    ///
    /// `changed` has the nodes with a new length, parent or child. `None` stands for all, which a new process needs.
    pub fn evaluate(&mut self, tree: &Tree, lengths: &[f64], process: &Process, changed: Option<&[Node]>) -> f64 {
        self.list_steps(tree, changed);
        if process.generator != self.spectrum.0 {
            *self.spectrum.overwrite() = (process.generator, Spectrum::new(&process.generator));
        }
        self.plan.prior.iter_mut().zip(process.root_probabilities()).for_each(|(to, from)| *to = from);
        let invariant = matches!(process.categories[..], [_, .., last] if last.rate == 0.0);
        self.plan.row.varying = self.plan.row.width - if invariant { STATES } else { 0 };
        let threaded = self.is_threaded(self.plan.steps.len());
        let Self { level, plan, spectrum, decays, .. } = self;
        let lengths = plan.steps.iter().map(|step| lengths[step.node]);
        let matrices = &mut plan.matrices;
        dispatch!(*level, simd => kernel::transitions(simd, &spectrum.1, &process.categories, lengths, decays, matrices));

        let evaluate = |block: &mut Block| block.evaluate(*level, plan);
        if threaded {
            self.blocks.par_iter_mut().for_each(evaluate);
        } else {
            self.blocks.iter_mut().for_each(evaluate);
        }
        self.blocks.iter().map(|block| block.log_likelihood).sum()
    }

    /// Whether work on this many nodes is shared among threads.
    pub(super) fn is_threaded(&self, nodes: usize) -> bool {
        self.blocks.len() > 1 && Self::gain_from_threads([self], nodes)
    }

    /// Whether work on this many nodes of all these pruners is enough to share among threads.
    pub fn gain_from_threads<'a>(pruners: impl IntoIterator<Item = &'a Self>, nodes: usize) -> bool {
        let products: usize = pruners.into_iter().map(|pruner| pruner.patterns * pruner.plan.row.width).sum();
        products * nodes >= THREADED_FROM && rayon::current_num_threads() > 1
    }

    fn list_steps(&mut self, tree: &Tree, changed: Option<&[Node]>) {
        for &node in changed.unwrap_or_default() {
            let mut next = Some(node);
            while let Some(node) = next.filter(|&node| self.stale.insert(node)) {
                next = tree.parent(node);
            }
        }
        self.plan.top = tree.children(tree.root()).expect("a tree has two tips or more");
        let steps = &mut self.plan.steps;
        steps.clear();
        let mut below = Some(self.plan.top);
        for visited in 0.. {
            for node in below.into_iter().flatten().filter(|&node| changed.is_none() || self.stale.has(node)) {
                steps.push(Step { node, children: tree.children(node), regroup: false });
            }
            let Some(step) = steps.get(visited) else { break };
            below = step.children;
        }
        self.stale.clear();
        // Classes left from before a node became the root would make the counted work depend on more than the state.
        self.grouped_for.set(tree.root(), [0; 2]);
        for step in steps.iter_mut().rev() {
            let Some(children) = step.children else { continue };
            let tips = children.map(|child| self.grouped_for[child][0] ^ self.grouped_for[child][1]);
            step.regroup = tips != self.grouped_for[step.node];
            if step.regroup {
                self.grouped_for.set(step.node, tips);
            }
        }
    }

    /// Keeps or undoes the proposal's messages.
    pub fn finish(&mut self, verdict: Verdict) {
        self.blocks.iter_mut().for_each(|block| block.finish(verdict));
        self.spectrum.finish(verdict);
        self.grouped_for.finish(verdict);
    }

    /// The counted cost of all evaluations so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.blocks.iter().map(|block| block.work).sum()
    }
}

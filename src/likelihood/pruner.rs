//! Felsenstein's pruning for one partition, recomputing only the nodes above a change.

use fearless_simd::{Level, Simd, dispatch};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use super::block::{Block, Plan, Step};
use super::kernel;
use super::process::{Generator, Process};
use super::series::Series;
use super::spectrum::Spectrum;
use crate::data::alignment::STATES;
use crate::data::patterns::Patterns;
use crate::data::rollback::{Journal, Marks, Saved, Verdict};
use crate::data::tree::{Node, Tree};

/// The most patterns in a block. Blocks do not depend on the number of threads, so neither does any sum.
const BLOCK_PATTERNS: usize = 1024;

/// Threads pay from about this many products of a pattern, a state and a category in one evaluation.
const THREADED_FROM: usize = 200_000;

/// A rate matrix, in the form from which its transition probabilities come quickest.
#[derive(Clone, Debug, Default)]
struct Exponential {
    generator: Generator,
    /// For a reversible chain of four states. Any other takes the series.
    spectrum: Option<Spectrum>,
    series: Series,
}

/// The likelihood of some patterns, with the messages that make the next one cheap.
#[derive(Clone, Debug)]
pub struct Pruner {
    pub(super) level: Level,
    pub(super) blocks: Vec<Block>,
    pub(super) plan: Plan,
    exponential: Saved<Exponential>,
    /// The tips below each node's children when its classes were found, as the exclusive or of 128 random bits a tip.
    grouped_for: Journal<[u128; 2]>,
    stale: Marks,
    decays: Vec<[f64; STATES - 1]>,
    scratch: Vec<f64>,
    patterns: usize,
    /// The counted cost of all series, in about nanoseconds.
    work: u64,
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
            plan: Plan::new(patterns.alphabet().clone(), nodes, categories),
            exponential: Saved::default(),
            grouped_for: Journal::new(
                (0..nodes).map(|node| [if node < tips { bits.random() } else { 0 }, 0]).collect(),
            ),
            stale: Marks::new(nodes),
            decays: Vec::with_capacity(nodes * categories),
            scratch: Vec::new(),
            patterns: count,
            work: 0,
        }
    }

    /// The log likelihood, once in a proposal.
    ///
    /// `changed` has the nodes with a new length, parent or child. `None` stands for all, which a new process needs.
    pub fn evaluate(&mut self, tree: &Tree, lengths: &[f64], process: &Process, changed: Option<&[Node]>) -> f64 {
        self.list_steps(tree, changed);
        process.root_probabilities(&mut self.plan.prior);
        let invariant = matches!(process.categories[..], [_, .., last] if last.rate == 0.0);
        self.plan.row.varying = self.plan.row.width - if invariant { process.generator.stride() } else { 0 };
        dispatch!(self.level, simd => self.write_matrices(simd, lengths, process));

        let threaded = self.is_threaded(self.plan.steps.len());
        let Self { level, plan, .. } = self;
        let evaluate = |block: &mut Block| block.evaluate(*level, plan);
        if threaded {
            self.blocks.par_iter_mut().for_each(evaluate);
        } else {
            self.blocks.iter_mut().for_each(evaluate);
        }
        self.blocks.iter().map(|block| block.log_likelihood).sum()
    }

    #[inline(always)]
    fn write_matrices<S: Simd>(&mut self, simd: S, lengths: &[f64], Process { generator, categories }: &Process) {
        if *generator != self.exponential.generator {
            let new = self.exponential.overwrite();
            new.generator.clone_from(generator);
            new.spectrum =
                (generator.is_reversible() && generator.states() == STATES).then(|| Spectrum::new(generator));
            if new.spectrum.is_none() {
                new.series.set(simd, generator);
            }
        }
        let (plan, size) = (&mut self.plan, generator.states() * generator.stride());
        plan.matrices.reserve(plan.steps.len() * categories.len() * size);
        plan.by_columns = self.exponential.spectrum.is_none();
        let lengths = plan.steps.iter().map(|step| lengths[step.node]);
        if let Some(spectrum) = &self.exponential.spectrum {
            return kernel::transitions(simd, spectrum, categories, lengths, &mut self.decays, &mut plan.matrices);
        }
        for (length, matrices) in lengths.zip(plan.matrices.chunks_exact_mut(categories.len() * size)) {
            for (category, matrix) in categories.iter().zip(matrices.chunks_exact_mut(size)) {
                let products =
                    self.exponential.series.transitions(simd, length * category.rate, matrix, &mut self.scratch);
                self.work += 50 + products as u64 / 16;
            }
        }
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
        self.exponential.finish(verdict);
        self.grouped_for.finish(verdict);
    }

    /// The counted cost of all evaluations so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.work + self.blocks.iter().map(|block| block.work).sum::<u64>()
    }
}

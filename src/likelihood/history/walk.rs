//! Draws the history of one block's sites from the root down, following a site only into subtrees where it jumps.
//!
//! A subtree is quiet at a site if there is no jump on its stem or below. Most are, so the work goes with the number
//! of changes times the tree's depth.

use rand::{Rng, RngExt};
use rand_distr::Binomial;

use super::jumps::{Branch, Jumps, Stride, choose};
use crate::data::tree::{Node, Tree};
use crate::likelihood::block::{Block, Message, weigh_root};
use crate::likelihood::classes::{Class, Classes};

/// A block's history is given up beyond this many changes.
const MOST_CHANGES: usize = 1 << 22;

/// Up to this many sites of a pattern are drawn one by one, and more by binomial counts.
const FEW_SITES: u64 = 12;

/// A site that is known not to be quiet in the subtree that it enters.
#[derive(Clone, Copy, Debug, Default)]
struct Walker {
    site: u32,
    pattern: u16,
    /// Category times the stride, plus state.
    cell: u16,
}

/// A substitution, from one state to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub site: u32,
    pub node: u32,
    pub category: u16,
    pub from: u8,
    pub to: u8,
    /// The fraction of the branch that lies below.
    pub remaining: f64,
}

/// Sites of one pattern that have the same cell at the root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Batch {
    pub cell: u16,
    pub count: u64,
    /// Those of them that are not quiet. They take the next numbers.
    pub walkers: u64,
}

/// What a block's draw reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a, S> {
    pub block: &'a Block,
    pub jumps: &'a Jumps,
    /// For each code, a row with ones at its states.
    pub letters: &'a [f64],
    pub stride: S,
}

/// A subtree as its parent sees it.
#[derive(Clone, Copy)]
struct Subtree<'a, S> {
    classes: &'a Classes,
    message: &'a Message,
    rows: &'a [f64],
    branch: &'a [Branch],
    letters: &'a [f64],
    width: usize,
    stride: S,
}

impl<'a, S: Stride> Subtree<'a, S> {
    fn new(Scene { block, jumps, letters, stride }: Scene<'a, S>, node: Node) -> Self {
        let (classes, message) = (&block.classes[node], &block.messages[node]);
        Self {
            classes,
            message,
            rows: &message.rows,
            branch: jumps.on(node),
            letters,
            width: jumps.prior.len(),
            stride,
        }
    }

    #[inline(always)]
    fn class(&self, pattern: u16) -> Class {
        self.classes.of_pattern[pattern as usize]
    }

    #[inline(always)]
    fn weight(&self, class: Class, cell: usize) -> f64 {
        self.rows[class as usize * self.width + cell]
    }

    /// One if all its tips allow a cell's state, else zero.
    #[inline(always)]
    fn allows(&self, class: Class, cell: usize) -> f64 {
        self.letters[self.classes.allowed[class as usize] as usize * self.width + cell]
    }

    /// The weight of the tips and, on the same scale, the part of it in which the subtree is quiet.
    #[inline(always)]
    fn weights(&self, class: Class, cell: usize) -> (f64, f64) {
        let (branch, allowed) = (&self.branch[cell / self.stride.get()], self.allows(class, cell));
        let quiet = match self.message.doublings_at(class, cell) {
            0 => branch.quiet * allowed,
            _ if allowed == 0.0 => 0.0,
            doublings => (f64::from(doublings) * std::f64::consts::LN_2 - branch.expected_in_subtree).exp(),
        };
        (self.weight(class, cell), quiet)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Walk {
    pub changes: Vec<Change>,
    /// The number of sites in each cell at the root.
    pub at_root: Vec<u64>,
    /// The root's state at each site that is not quiet.
    pub sites: Vec<u8>,
    /// How the sites start, if that is wanted.
    pub batches: Option<Vec<Batch>>,
    /// The counted cost of the latest draw.
    pub work: u64,
    pending: Vec<(Node, Vec<Walker>)>,
    spare: Vec<Vec<Walker>>,
    cells: Vec<f64>,
    ahead: Vec<f64>,
}

impl Walk {
    pub fn is_complete(&self) -> bool {
        self.changes.len() <= MOST_CHANGES
    }

    pub fn draw(&mut self, scene: Scene<impl Stride>, tree: &Tree, rng: &mut impl Rng) {
        self.changes.clear();
        let walkers = self.start(scene, tree, rng);
        self.pending.push((tree.root(), walkers));
        while let Some((node, walkers)) = self.pending.pop() {
            self.work += 8 * walkers.len() as u64;
            match tree.children(node) {
                _ if walkers.is_empty() || !self.is_complete() => {}
                Some(children) => self.descend(scene, (node != tree.root()).then_some(node), children, &walkers, rng),
                None => self.finish(Subtree::new(scene, node), scene.jumps, node, &walkers, rng),
            }
            self.spare.push(walkers);
        }
        self.work += 40 * self.changes.len() as u64;
    }

    /// Draws each site's cell at the root, and lists the sites that are not quiet.
    fn start(&mut self, scene: Scene<impl Stride>, tree: &Tree, rng: &mut impl Rng) -> Vec<Walker> {
        let Scene { block, jumps, stride, .. } = scene;
        let [left, right] = tree.children(tree.root()).expect("a root").map(|child| Subtree::new(scene, child));
        let (width, patterns) = (jumps.prior.len(), left.classes.of_pattern.len());
        let mut walkers = self.spare.pop().unwrap_or_default();
        walkers.clear();
        self.sites.clear();
        self.at_root.clear();
        self.at_root.resize(width, 0);
        self.work = (patterns * (20 + 2 * width)) as u64;
        for pattern in 0..patterns as u16 {
            let (first, second) = (left.class(pattern), right.class(pattern));
            weigh_root(&jumps.prior, [left.message, right.message], [first, second], &mut self.cells);
            let mut place = |cell: usize, count: u64, rng: &mut _| {
                let ((left, left_quiet), (right, right_quiet)) =
                    (left.weights(first, cell), right.weights(second, cell));
                self.at_root[cell] += count;
                let loud = binomial(count, 1.0 - left_quiet * right_quiet / (left * right), rng);
                if let Some(batches) = &mut self.batches {
                    batches.push(Batch { cell: cell as u16, count, walkers: loud });
                }
                for _ in 0..loud {
                    walkers.push(Walker { site: self.sites.len() as u32, pattern, cell: cell as u16 });
                    self.sites.push((cell % stride.get()) as u8);
                }
            };
            let mut count = block.weights[pattern as usize] as u64;
            // The likeliest cells take nearly all sites, so they go first.
            while count > FEW_SITES {
                let likeliest = (0..width).max_by(|&a, &b| self.cells[a].total_cmp(&self.cells[b])).unwrap_or(0);
                let taken = binomial(count, self.cells[likeliest] / self.cells.iter().sum::<f64>(), rng);
                place(likeliest, taken, rng);
                self.cells[likeliest] = 0.0;
                count -= taken;
            }
            (0..count).for_each(|_| place(choose(&self.cells, rng), 1, rng));
        }
        walkers
    }

    /// Takes sites down an internal node's branch, which the root lacks, and hands them to its children.
    fn descend(
        &mut self,
        scene: Scene<impl Stride>,
        node: Option<Node>,
        children: [Node; 2],
        walkers: &[Walker],
        rng: &mut impl Rng,
    ) {
        let stride = scene.stride.get();
        let [left, right] = children.map(|child| Subtree::new(scene, child));
        let own = node.map(|node| (node, Subtree::new(scene, node)));
        let mut lists = children.map(|_| self.spare.pop().unwrap_or_default());
        lists.iter_mut().for_each(|list| list.resize(walkers.len(), Walker::default()));
        let mut counts = [0; 2];
        for &(mut walker) in walkers {
            let (first, second, cell) = (left.class(walker.pattern), right.class(walker.pattern), walker.cell as usize);
            let ((all_left, quiet_left), (all_right, quiet_right)) =
                (left.weights(first, cell), right.weights(second, cell));
            let (still, total) = own.as_ref().map_or((1.0, all_left * all_right), |(_, own)| {
                let class = own.class(walker.pattern);
                let doubled = own.message.doublings_at(class, cell)
                    - left.message.doublings_at(first, cell)
                    - right.message.doublings_at(second, cell);
                (
                    own.branch[cell / stride].still,
                    own.weight(class, cell) * f64::from_bits(u64::from(1023 - doubled) << 52),
                )
            });
            // In order: only the left is not quiet, both are not, only the right is not, a jump on this branch.
            let only_left = still * (all_left - quiet_left) * quiet_right;
            let any_left = still * (all_left - quiet_left) * all_right;
            let no_jump = any_left + still * quiet_left * (all_right - quiet_right);
            let position = rng.random::<f64>() * (no_jump + (total - still * all_left * all_right).max(0.0));
            let mut follow = [position < any_left, position >= only_left];
            if let Some((node, own)) = own.as_ref().filter(|_| position >= no_jump) {
                let base = cell - cell % stride;
                self.ahead.clear();
                self.ahead.extend((base..base + stride).map(|end| left.weight(first, end) * right.weight(second, end)));
                self.jump(scene.jumps, (*node, own), &mut walker, position - no_jump, rng);
                follow = [(left, first), (right, second)].map(|(child, class)| {
                    let (all, quiet) = child.weights(class, walker.cell as usize);
                    rng.random::<f64>() * all >= quiet
                });
            }
            // Writing to both lists spares a branch that no processor could predict.
            for side in 0..2 {
                lists[side][counts[side]] = walker;
                counts[side] += usize::from(follow[side]);
            }
        }
        for ((child, mut list), count) in children.into_iter().zip(lists).zip(counts) {
            list.truncate(count);
            self.pending.push((child, list));
        }
    }

    /// Takes sites down a tip's branch, where each of them jumps.
    fn finish(&mut self, tip: Subtree<impl Stride>, jumps: &Jumps, node: Node, walkers: &[Walker], rng: &mut impl Rng) {
        for &(mut walker) in walkers {
            let class = tip.class(walker.pattern);
            let (all, quiet) = tip.weights(class, walker.cell as usize);
            self.ahead.clear();
            self.ahead.extend((0..tip.stride.get()).map(|state| tip.allows(class, state)));
            self.jump(jumps, (node, &tip), &mut walker, rng.random::<f64>() * (all - quiet), rng);
        }
    }

    /// Takes a site along a branch on which it jumps, to an end whose weights `ahead` holds.
    #[inline]
    fn jump(
        &mut self,
        jumps: &Jumps,
        (node, subtree): (Node, &Subtree<impl Stride>),
        walker: &mut Walker,
        position: f64,
        rng: &mut impl Rng,
    ) {
        let stride = subtree.stride.get();
        let (category, start) = (walker.cell as usize / stride, walker.cell as usize % stride);
        let record = |from, to, remaining| {
            let (site, node, category) = (walker.site, node as u32, category as u16);
            self.changes.push(Change { site, node, category, from: from as u8, to: to as u8, remaining });
        };
        let branch = &subtree.branch[category];
        let end = jumps.draw_path(subtree.stride, branch, start, position, &mut self.ahead, rng, record);
        walker.cell = (category * stride + end) as u16;
    }
}

#[inline]
fn binomial(count: u64, probability: f64, rng: &mut impl Rng) -> u64 {
    if count == 1 {
        return u64::from(rng.random::<f64>() < probability);
    }
    // A ratio of two underflows stands for a certainty that has been used up.
    Binomial::new(count, probability.clamp(0.0, 1.0)).map_or(count, |binomial| rng.sample(binomial))
}

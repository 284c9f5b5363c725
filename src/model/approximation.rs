//! The likelihood of one locus as a quadratic in transformed branch lengths, on a tree of fixed shape.
//!
//! dos Reis and Yang (2011), Molecular Biology and Evolution 28:2161. Its logarithm is relative to the expansion's.

use std::collections::HashMap;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{ClockId, Density, Inputs, Source, State, TreeId};
use crate::data::expansion::Expansion;
use crate::data::rollback::{Journal, Marks, Saved, Verdict};
use crate::data::tree::Node;
use crate::likelihood::math::exp_m1;

/// The length at which fits give up.
const LONGEST: f64 = 49.0;
/// From here on the arcsine is too flat to describe a likelihood, so a locus with such a branch takes the square root.
const LONGEST_ARCSINE: f64 = 10.0;

/// The scale on which the log likelihood is taken to be quadratic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// The length b itself.
    None,
    /// Its square root.
    Root,
    /// ln b, or ln(b + 0.1) for a branch whose likeliest length is nearly zero.
    Log,
    /// 2 asin √p, for Jukes and Cantor's share p of differing sites among this many states.
    Arcsine(usize),
}

impl Transform {
    /// A length on this scale, for a branch whose likeliest length is `best`.
    #[inline]
    fn of(self, length: f64, best: f64) -> f64 {
        match self {
            Self::None => length,
            Self::Root => length.sqrt(),
            Self::Log => (length + log_offset(best)).ln(),
            Self::Arcsine(states) => {
                let most = 1.0 - 1.0 / states as f64;
                2.0 * (-most * exp_m1(-length / most)).sqrt().asin()
            }
        }
    }

    /// The first two derivatives of the length on this scale, at `best`.
    fn slopes(self, best: f64) -> [f64; 2] {
        match self {
            Self::None => [1.0, 0.0],
            Self::Root => [2.0 * best.sqrt(), 2.0],
            Self::Log => [best + log_offset(best); 2],
            Self::Arcsine(states) => {
                // With p = (1 - cos u) / 2, the length is -c ln(1 - p / c).
                let (most, (sine, cosine)) = (1.0 - 1.0 / states as f64, self.of(best, best).sin_cos());
                let stretch = (best / most).exp();
                let first = 0.5 * sine * stretch;
                [first, 0.5 * cosine * stretch + first * first / most]
            }
        }
    }
}

fn log_offset(best: f64) -> f64 {
    if best < 1e-5 { 0.1 } else { 0.0 }
}

/// The quadratic, and the branches of the time tree that make up each of its lengths.
#[derive(Debug)]
struct Quadratic {
    transform: Transform,
    best: Vec<f64>,
    centres: Vec<f64>,
    gradient: Vec<f64>,
    hessian: Vec<f64>,
    members: Vec<Vec<Node>>,
    /// None for the root, and where the locus has no species below or above a branch.
    of_node: Vec<Option<usize>>,
}

/// The approximate likelihood of a locus.
#[derive(Clone, Debug)]
pub struct Approximation {
    /// The tree, whose topology cannot change.
    pub tree: TreeId,
    /// The clock.
    pub clock: ClockId,
    quadratic: Arc<Quadratic>,
    /// Each transformed length, less its centre.
    offsets: Journal<f64>,
    stale: Marks,
    value: Saved<f64>,
}

/// For each of the expansion's branches, the tree's that part its species in the same way.
fn match_branches(state: &State, id: TreeId, expansion: &Expansion) -> Result<Vec<Vec<Node>>, String> {
    let (tree, mut bits) = (&state[id], SplitMix64::seed_from_u64(0));
    let tips: HashMap<_, _> = tree.taxa().iter().zip(0..).collect();
    // A set of species is the exclusive or of random bits for each.
    let (mut own, mut below) = (vec![0u128; expansion.branches.len()], vec![0u128; tree.node_count()]);
    for (index, branch) in expansion.branches.iter().enumerate().rev() {
        if let Some(taxon) = &branch.taxon {
            let tip: Node = *tips.get(taxon).ok_or_else(|| format!("has `{taxon}`, which the species tree lacks"))?;
            if below[tip] != 0 {
                return Err(format!("has `{taxon}` twice"));
            }
            own[index] = bits.random();
            below[tip] = own[index];
        }
        branch.parent.into_iter().for_each(|parent| own[parent] ^= own[index]);
    }
    for node in tree.top_down().into_iter().rev() {
        tree.parent(node).into_iter().for_each(|parent| below[parent] ^= below[node]);
    }
    let split = |set: u128| set.min(set ^ below[tree.root()]);
    let places: HashMap<_, usize> = own.iter().map(|&set| split(set)).zip(0..).collect();
    let mut members = vec![Vec::new(); own.len()];
    tree.branches().for_each(|node| places.get(&split(below[node])).into_iter().for_each(|&at| members[at].push(node)));
    match members.iter().any(Vec::is_empty) {
        true => Err("was calculated on another topology than the species tree's".into()),
        false => Ok(members),
    }
}

impl Approximation {
    /// Fails with what is wrong with the expansion, unless its tree is this one, less any species that it lacks.
    pub fn new(
        state: &State,
        tree: TreeId,
        clock: ClockId,
        expansion: &Expansion,
        transform: Transform,
    ) -> Result<Self, String> {
        let (members, count) = (match_branches(state, tree, expansion)?, expansion.lengths.len());
        let mut of_node = vec![None; state[tree].node_count()];
        members
            .iter()
            .enumerate()
            .for_each(|(index, nodes)| nodes.iter().for_each(|&node| of_node[node] = Some(index)));
        let is_long = expansion.lengths.iter().any(|&length| length >= LONGEST_ARCSINE);
        let transform = if is_long && matches!(transform, Transform::Arcsine(_)) { Transform::Root } else { transform };
        let slopes: Vec<_> = expansion.lengths.iter().map(|&best| transform.slopes(best)).collect();
        let entry = |row: usize, column: usize| {
            let mean = 0.5 * (expansion.hessian[row * count + column] + expansion.hessian[column * count + row]);
            mean * slopes[row][0] * slopes[column][0]
                + f64::from(row == column) * expansion.gradient[row] * slopes[row][1]
        };
        // A long branch is saturated if its quadratic hardly falls on the way to zero.
        let is_unusable = |&at: &usize| match expansion.lengths[at] {
            length if length >= LONGEST_ARCSINE => {
                length >= LONGEST || -4.0 * length * length * expansion.hessian[at * count + at] < 1.0
            }
            _ => entry(at, at) > 1.0,
        };
        if let Some(at) = (0..count).find(is_unusable) {
            let taxon = expansion.branches[at..].iter().find_map(|branch| branch.taxon.as_deref()).unwrap_or_default();
            return Err(format!(
                "has no usable maximum on a branch toward `{taxon}`, of length {:.3}; check that sequence's alignment, or use the exact likelihood",
                expansion.lengths[at]
            ));
        }
        let quadratic = Quadratic {
            transform,
            best: expansion.lengths.clone(),
            centres: expansion.lengths.iter().map(|&best| transform.of(best, best)).collect(),
            gradient: expansion.gradient.iter().zip(&slopes).map(|(slope, [first, _])| slope * first).collect(),
            hessian: (0..count * count).map(|at| entry(at / count, at % count)).collect(),
            members,
            of_node,
        };
        let (offsets, stale) = (Journal::new(vec![0.0; count]), Marks::new(count));
        Ok(Self { tree, clock, quadratic: quadratic.into(), offsets, stale, value: Saved::default() })
    }
}

/// In eight running sums, which the compiler can vectorise.
#[inline]
fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((whole, rest), (others, other_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (own, other) in whole.iter().zip(others) {
        sums = std::array::from_fn(|lane| sums[lane] + own[lane] * other[lane]);
    }
    sums.iter().sum::<f64>() + rest.iter().zip(other_rest).map(|(own, other)| own * other).sum::<f64>()
}

impl Density for Approximation {
    fn sources(&self) -> Vec<Source> {
        vec![Source::Tree(self.tree), Source::Clock(self.clock)]
    }

    fn is_likelihood(&self) -> bool {
        true
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, clock, quadratic) = (&inputs.state, &inputs[self.clock], &*self.quadratic);
        let (tree, count) = (&state[self.tree], self.offsets.len());
        let offset = |index: usize| {
            let length =
                quadratic.members[index].iter().map(|&node| clock.rate(state, node) * tree.duration(node)).sum();
            quadratic.transform.of(length, quadratic.best[index]) - quadratic.centres[index]
        };
        let row = |index: usize| &quadratic.hessian[index * count..][..count];
        let mut value = *self.value;
        if afresh || tree.moved_widely() || clock.is_changed_widely(state) {
            (0..count).for_each(|index| self.offsets.set(index, offset(index)));
            // The Hessian is symmetric, so its lower half is enough.
            let slope = |at: usize| {
                quadratic.gradient[at] + dot(&row(at)[..at], &self.offsets[..at]) + 0.5 * row(at)[at] * self.offsets[at]
            };
            value = (0..count).map(|index| self.offsets[index] * slope(index)).sum();
        } else {
            clock.for_each_changed_branch(state, tree, |node| {
                _ = quadratic.of_node[node].map(|at| self.stale.insert(at))
            });
            self.stale.drain(|index| {
                let (new, row) = (offset(index), row(index));
                let step = new - self.offsets[index];
                value += step * (quadratic.gradient[index] + dot(row, &self.offsets) + 0.5 * step * row[index]);
                self.offsets.set(index, new);
            });
        }
        *self.value.overwrite() = value;
        value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.offsets.finish(verdict);
        self.value.finish(verdict);
    }
}

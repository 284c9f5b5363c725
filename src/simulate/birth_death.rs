//! The birth-death process with sampling (Stadler et al. 2013, PNAS 110:228), run forwards from one lineage.

use rand::RngExt;
use rand_distr::Exp1;
use serde::Serialize;

use super::numbered_tips;
use crate::data::tree::{Node, Tree, TreeBuilder};
use crate::sampler::Rng;

/// A draw gives up after this many events over all its attempts, which bounds its time and memory.
pub const MAX_EVENTS: u64 = 20_000_000;

/// A stretch of time with constant rates for each lineage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// When it ends, counted from the origin.
    pub end: f64,
    /// The rate of splitting in two.
    pub birth: f64,
    /// The rate of ending unseen.
    pub death: f64,
    /// The rate of ending as a sample.
    pub sampling: f64,
}

/// The process, conditioned on the number of its samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BirthDeath {
    /// The intervals, from the origin on.
    pub intervals: Vec<Interval>,
    /// The probability that a lineage is sampled if it lives at the end.
    pub rho: f64,
    /// The fewest and the most tips. There are at least two.
    pub tips: (usize, usize),
}

/// No attempt within [`MAX_EVENTS`] had a wanted number of samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, thiserror::Error)]
#[error(
    "no birth-death tree had a wanted number of tips within the limit of {MAX_EVENTS} events: {too_few} attempts had \
     too few (at most {most}), {too_many} had too many, and the last had {living} living lineages"
)]
pub struct GaveUp {
    too_few: u64,
    most: usize,
    too_many: u64,
    living: usize,
}

/// A birth or a sample.
#[derive(Clone, Copy)]
struct Event {
    /// The birth at which its lineage began.
    parent: usize,
    time: f64,
}

/// One attempt. The first birth stands for the origin.
#[derive(Default)]
struct Outbreak {
    births: Vec<Event>,
    samples: Vec<Event>,
    /// The birth at which each living lineage began.
    living: Vec<usize>,
}

impl BirthDeath {
    /// The tree of the samples, by rejection. Its tips are numbered in the order of their sampling.
    pub fn draw(&self, rng: &mut Rng) -> Result<Tree, GaveUp> {
        let (mut outbreak, mut failure, mut budget) = (Outbreak::default(), GaveUp::default(), MAX_EVENTS);
        while self.attempt(&mut outbreak, &mut budget, rng).is_some() {
            match outbreak.samples.len() {
                count if count > self.tips.1 => failure.too_many += 1,
                count if count >= self.tips.0.max(2) => return Ok(outbreak.tree()),
                count => (failure.too_few, failure.most) = (failure.too_few + 1, failure.most.max(count)),
            }
        }
        Err(GaveUp { living: outbreak.living.len(), ..failure })
    }

    /// Runs to the end, or until there are too many samples. Gives nothing once the budget is spent.
    fn attempt(&self, outbreak: &mut Outbreak, budget: &mut u64, rng: &mut Rng) -> Option<()> {
        let (Outbreak { births, samples, living }, mut time) = (outbreak, 0.0);
        births.splice(.., [Event { parent: 0, time }]);
        living.splice(.., [0]);
        samples.clear();
        for &Interval { end, birth, death, sampling } in &self.intervals {
            let total = birth + death + sampling;
            while !living.is_empty() && samples.len() <= self.tips.1 {
                *budget = budget.checked_sub(1)?;
                time += rng.sample::<f64, _>(Exp1) / (total * living.len() as f64);
                if time >= end {
                    break;
                }
                let event = Event { parent: living.swap_remove(rng.random_range(0..living.len())), time };
                let kind = rng.random::<f64>() * total;
                if kind < birth {
                    living.extend([births.len(); 2]);
                    births.push(event);
                } else if kind < birth + sampling {
                    samples.push(event);
                }
            }
            time = end;
        }
        samples.extend(living.iter().filter(|_| rng.random_bool(self.rho)).map(|&parent| Event { parent, time }));
        Some(())
    }
}

impl Outbreak {
    /// Keeps the births that have samples on both sides.
    fn tree(&self) -> Tree {
        let present = self.samples[self.samples.len() - 1].time;
        let mut builder = TreeBuilder::new(&numbered_tips(self.samples.iter().map(|sample| present - sample.time)));
        let mut subtrees: Vec<Option<Node>> = vec![None; self.births.len()];
        let mut attach = |subtrees: &mut [Option<Node>], node, birth: usize| {
            let height = present - self.births[birth].time;
            subtrees[birth] = Some(subtrees[birth].map_or(node, |other| builder.join(other, node, height)));
        };
        self.samples.iter().enumerate().for_each(|(tip, sample)| attach(&mut subtrees, tip, sample.parent));
        for birth in (1..self.births.len()).rev() {
            if let Some(node) = subtrees[birth] {
                attach(&mut subtrees, node, self.births[birth].parent);
            }
        }
        builder.finish()
    }
}

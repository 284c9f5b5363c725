//! Ways to group genes and codon positions into partitions: Angelis and others (2018), Systematic Biology 67:61.

mod clocks;
mod medoids;
mod merging;

use std::collections::HashMap;
use std::hash::Hash;

use crate::data::patterns::Patterns;
use crate::data::tree::Tree;
use crate::fit::SiteKind;
use crate::sampler::Rng;

/// Which sites of a gene a block has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Positions {
    /// The first two of each codon.
    FirstTwo,
    /// The third.
    Third,
    /// All those of a gene without codons.
    All,
}

/// Sites that no scheme parts.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its gene's number.
    pub gene: usize,
    /// Its place in that gene.
    pub positions: Positions,
    /// Its sites, in the order of the tree's tips.
    pub patterns: Patterns,
}

/// A way to group blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheme {
    /// All sites together
    Concatenation,
    /// The first two codon positions of all genes, and the third
    Codons,
    /// Each gene
    Genes,
    /// The first two codon positions of each gene, and its third
    GeneCodons,
    /// Greedy merging by BIC with linked branch lengths, as in PartitionFinder
    Bic,
    /// Clusters of similar relative branch lengths, as in ClockstaR
    Clocks,
}

/// The sites of some blocks together.
pub fn pooled(blocks: &[Block], members: &[usize]) -> Patterns {
    Patterns::pooled(members.iter().map(|&member| &blocks[member].patterns))
}

/// The blocks that have the same key, in order of first appearance.
fn grouped<Key: Eq + Hash>(keys: impl Iterator<Item = Key>) -> Vec<Vec<usize>> {
    let mut groups = HashMap::<Key, Vec<usize>>::new();
    keys.enumerate().for_each(|(block, key)| groups.entry(key).or_default().push(block));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_unstable_by_key(|group| group[0]);
    groups
}

impl Scheme {
    /// Whether it compares all pairs of blocks.
    pub fn searches(self) -> bool {
        matches!(self, Self::Bic | Self::Clocks)
    }

    /// The blocks of each partition. Every block has data for three tips or more.
    pub fn apply(self, blocks: &[Block], tree: &Tree, kind: &SiteKind, rng: &mut Rng) -> Vec<Vec<usize>> {
        match self {
            Self::Concatenation => grouped(blocks.iter().map(|_| ())),
            Self::Codons => grouped(blocks.iter().map(|block| block.positions)),
            Self::Genes => grouped(blocks.iter().map(|block| block.gene)),
            Self::GeneCodons => (0..blocks.len()).map(|block| vec![block]).collect(),
            Self::Bic => grouped(merging::by_bic(blocks, tree, kind).into_iter()),
            Self::Clocks => grouped(clocks::clusters(blocks, tree, kind, rng).into_iter()),
        }
    }
}

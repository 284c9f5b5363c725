//! The first pass: how often each clade occurs, and every topology as a list of numbered clades.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::passes::Passes;
use super::shape::{self, Key, Shape};
use crate::data::lines::FileError;
use crate::data::nexus::TreeText;

/// The topologies, with the numbers that their clades were given.
pub struct Census {
    by_key: FxHashMap<Key, u32>,
    forest: Forest,
}

/// All topologies, in eight bytes a node and eight a distinct clade.
pub struct Forest {
    pub trees: usize,
    /// Clades with lower numbers than this are single taxa.
    pub taxa: usize,
    pub clades: Vec<Clade>,
    /// One tree after another, each node followed by all its descendants. An index here is a "place".
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
pub struct Clade {
    /// The number of trees that have it.
    pub count: u32,
    /// The number of its taxa.
    pub size: u32,
}

struct Node {
    clade: u32,
    /// The number of nodes in its subtree.
    span: u32,
}

/// A sampled node, before its clade has a number.
struct Sighting {
    key: Key,
    taxon: Option<usize>,
    size: u32,
    span: u32,
}

impl Census {
    pub fn take(passes: &mut Passes) -> Result<Self, FileError> {
        let taxa = passes.taxa().len();
        let forest = Forest { trees: 0, taxa, clades: vec![Clade { count: 0, size: 1 }; taxa], nodes: Vec::new() };
        let mut census = Self { by_key: FxHashMap::default(), forest };
        passes.pass(|batch| {
            let trees: Vec<_> = batch.par_iter().map(sightings).collect();
            trees.into_iter().try_for_each(|tree| tree.map(|tree| census.add(&tree)))
        })?;
        Ok(census)
    }

    fn add(&mut self, tree: &[Sighting]) {
        let Forest { trees, clades, nodes, .. } = &mut self.forest;
        *trees += 1;
        for &Sighting { key, taxon, size, span } in tree {
            let clade = taxon.map(|taxon| taxon as u32).unwrap_or_else(|| {
                *self.by_key.entry(key).or_insert_with(|| {
                    clades.push(Clade { count: 0, size });
                    u32::try_from(clades.len() - 1).expect("memory ends before 2^32 clades")
                })
            });
            clades[clade as usize].count += 1;
            nodes.push(Node { clade, span });
        }
    }

    pub fn distinct_clades(&self) -> usize {
        self.by_key.len()
    }

    /// For each node of `shape`, the number of trees that have its clade.
    pub fn counts(&self, shape: &Shape) -> Vec<usize> {
        let clade = |(key, taxon): (Key, &Option<usize>)| taxon.or(self.by_key.get(&key).map(|&clade| clade as usize));
        let clades = shape.keys().into_iter().zip(&shape.taxa).map(clade);
        clades.map(|clade| clade.map_or(0, |clade| self.forest.clades[clade].count as usize)).collect()
    }

    /// Frees the table of keys, which is the larger part if clades are many.
    pub fn into_forest(self) -> Forest {
        self.forest
    }
}

fn sightings(text: &TreeText) -> Result<Vec<Sighting>, FileError> {
    let (shape, tree) = Shape::parse(text)?;
    // Checked here so that the first fault in the file is the one reported.
    shape::heights(text, &tree)?;
    let extents = shape.fold_up(|taxon| (u32::from(taxon.is_some()), 1), |a, b| (a.0 + b.0, a.1 + b.1));
    let nodes = shape.keys().into_iter().zip(shape.taxa).zip(extents);
    Ok(nodes.map(|((key, taxon), (size, span))| Sighting { key, taxon, size, span }).collect())
}

impl Forest {
    pub fn places(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    pub fn clade_at(&self, place: usize) -> usize {
        self.nodes[place].clade as usize
    }

    /// The places of a node and its descendants.
    pub fn subtree(&self, place: usize) -> std::ops::Range<usize> {
        place..place + self.nodes[place].span as usize
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.siblings(self.places())
    }

    pub fn children(&self, place: usize) -> impl Iterator<Item = usize> {
        self.siblings(place + 1..self.subtree(place).end)
    }

    /// Whether more than half of the trees have a clade.
    pub fn is_majority(&self, clade: usize) -> bool {
        2 * self.clades[clade].count as usize > self.trees
    }

    fn siblings(&self, places: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |place: usize| (place < places.end).then_some(place);
        std::iter::successors(within(places.start), move |&place| within(self.subtree(place).end))
    }
}

//! The frequencies of the clades in a sample of trees.

use std::collections::HashMap;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::column::Frequency;
use crate::data::lines::FileError;
use crate::data::nexus::{Reader, Tree};

/// Rarer clades are left out of a summary. A diffuse posterior has millions of them.
pub const RAREST_KEPT: f64 = 0.01;

/// The clades of a run's trees after the burn-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clades {
    /// The number of trees.
    pub trees: usize,
    /// The taxa's names, sorted.
    pub taxa: Vec<String>,
    /// Every clade below the root whose frequency is at least [`RAREST_KEPT`].
    pub clades: Vec<Clade>,
}

/// A set of taxa, and how often it is all that descends from a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clade {
    /// Places in [`Clades::taxa`], in rising order.
    pub members: Vec<usize>,
    /// How often the trees have it.
    pub frequency: Frequency,
}

impl Clades {
    /// Reads a file of trees once, and discards the share `burn_in` of them.
    pub fn read(path: &Path, burn_in: f64) -> Result<Self, FileError> {
        let census = Census::read(path, burn_in)?;
        super::enough(census.trees, "trees").map_err(|cause| FileError::new(path, cause))?;
        let clade = |(&id, &frequency)| Clade { members: census.catalogue.members(id), frequency };
        let mut clades: Vec<Clade> = census.frequent.iter().map(clade).collect();
        clades.sort_by(|a, b| a.members.cmp(&b.members));
        Ok(Self { trees: census.trees, taxa: census.taxa, clades })
    }
}

/// The frequencies of a run's clades, each known by a key that is the same in all runs with the same taxa.
pub(super) struct Census {
    /// The number of trees after the burn-in, which may be 0.
    pub(super) trees: usize,
    pub(super) taxa: Vec<String>,
    catalogue: Catalogue,
    counts: Vec<u32>,
    frequent: HashMap<CladeId, Frequency>,
}

impl Census {
    pub(super) fn read(path: &Path, burn_in: f64) -> Result<Self, FileError> {
        let mut reader = Reader::open(path)?;
        let mut catalogue = Catalogue::default();
        let mut trees = Vec::new();
        while let Some(tree) = reader.next_tree()? {
            trees.push(catalogue.add(&tree));
        }
        let trees = &trees[super::discarded(trees.len(), burn_in)..];
        let mut counts = vec![0u32; catalogue.entries.len()];
        trees.iter().flatten().for_each(|&id| counts[id as usize] += 1);
        let frequent = occurrences(trees, &counts).into_par_iter().map(|(id, found_in)| {
            let mut indicators = vec![0.0; trees.len()];
            found_in.into_iter().for_each(|tree| indicators[tree as usize] = 1.0);
            (id, Frequency::of(&indicators))
        });
        Ok(Self { trees: trees.len(), taxa: reader.taxa().to_vec(), frequent: frequent.collect(), catalogue, counts })
    }

    /// The key and frequency of each clade that reaches [`RAREST_KEPT`].
    pub(super) fn frequent(&self) -> impl Iterator<Item = (u128, Frequency)> {
        self.frequent.iter().map(|(&id, &frequency)| (self.catalogue.entries[id as usize].key, frequency))
    }

    /// Any clade's frequency. It has no ESS below [`RAREST_KEPT`].
    pub(super) fn frequency(&self, key: u128) -> Frequency {
        let id = self.catalogue.by_key.get(&key);
        let share = id.map_or(0.0, |&id| f64::from(self.counts[id as usize]) / self.trees as f64);
        Frequency { share, ess: id.and_then(|id| self.frequent.get(id)?.ess) }
    }
}

/// For each clade that is frequent enough to keep, the trees that have it.
fn occurrences(trees: &[Vec<CladeId>], counts: &[u32]) -> Vec<(CladeId, Vec<u32>)> {
    let is_kept = |id: &&CladeId| f64::from(counts[**id as usize]) >= RAREST_KEPT * trees.len() as f64;
    let mut found_in = vec![Vec::new(); counts.len()];
    for (tree, ids) in (0..).zip(trees) {
        ids.iter().filter(is_kept).for_each(|&id| found_in[id as usize].push(tree));
    }
    (0..).zip(found_in).filter(|(_, trees)| !trees.is_empty()).collect()
}

type CladeId = u32;

/// Numbers each distinct set of taxa, in space that does not depend on the set's size. Taxon i alone is number i.
///
/// A set is known by the sum of its taxa's random 128-bit keys, and stored as a union of two earlier sets.
#[derive(Default)]
struct Catalogue {
    entries: Vec<Entry>,
    by_key: HashMap<u128, CladeId>,
}

struct Entry {
    key: u128,
    halves: Option<[CladeId; 2]>,
}

impl Catalogue {
    /// The numbers of a tree's clades below the root.
    fn add(&mut self, tree: &Tree) -> Vec<CladeId> {
        if self.entries.is_empty() {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
            self.entries.extend(tree.taxa.iter().flatten().map(|_| Entry { key: rng.random(), halves: None }));
        }
        let mut below = vec![0; tree.nodes.len()];
        let mut clades = Vec::with_capacity(tree.nodes.len() / 2);
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            let union = node.children.iter().map(|&child| below[child]).reduce(|a, b| self.union(a, b));
            below[index] = union.or(tree.taxa[index].map(|taxon| taxon as CladeId)).expect("a tip has a taxon");
            if node.children.len() > 1 {
                clades.push(below[index]);
            }
        }
        // The set of all taxa is the last to be completed.
        clades.pop();
        clades
    }

    fn union(&mut self, a: CladeId, b: CladeId) -> CladeId {
        let key = self.entries[a as usize].key.wrapping_add(self.entries[b as usize].key);
        *self.by_key.entry(key).or_insert_with(|| {
            self.entries.push(Entry { key, halves: Some([a, b]) });
            (self.entries.len() - 1) as CladeId
        })
    }

    fn members(&self, id: CladeId) -> Vec<usize> {
        let (mut members, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            match self.entries[id as usize].halves {
                Some(halves) => pending.extend(halves),
                None => members.push(id as usize),
            }
        }
        members.sort_unstable();
        members
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::lines::file_with;

    #[test]
    fn counts_clades_after_the_burn_in_however_they_are_written() {
        let burn_in = "((a,d),(b,c));".repeat(100);
        let kept = "(((b,a),c),d); (d,((c,(a,b)))); ((a,b,c),d); ((d,c),(b,a));".repeat(25);
        let summary = Clades::read(file_with(burn_in + &kept).path(), 0.5).unwrap();
        assert_eq!(summary.trees, 100);
        assert_eq!(summary.taxa, ["a", "b", "c", "d"]);
        let found: Vec<_> = summary.clades.iter().map(|clade| (clade.members.clone(), clade.frequency.share)).collect();
        assert_eq!(found, [(vec![0, 1], 0.75), (vec![0, 1, 2], 0.75), (vec![2, 3], 0.25)]);
    }
}

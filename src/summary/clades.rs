//! The frequencies of the clades in a sample of trees.

use std::collections::HashMap;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::LONGEST_TEXT;
use super::column::Frequency;
use crate::data::lines::FileError;
use crate::data::newick::Flat;
use crate::data::nexus::Reader;
use crate::data::nexus::annotations::{self, Value};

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

/// How often the trees have a clade whose ancestor is in one state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AncestralState {
    /// The clade, which may be all taxa, with the frequency of it and the state together.
    #[serde(flatten)]
    pub clade: Clade,
    /// The annotation's key.
    pub key: String,
    /// The state.
    pub value: String,
}

impl Clades {
    /// Reads a file of trees once, and discards the share `burn_in` of them.
    pub fn read(path: &Path, burn_in: f64) -> Result<(Self, Vec<AncestralState>), FileError> {
        let mut sightings = Sightings::default();
        let census = Census::read_with(path, burn_in, |tree, below| sightings.add(tree, below))?;
        super::enough(census.trees, "trees").map_err(|cause| FileError::new(path, cause))?;
        let clade = |id, frequency| Clade { members: census.catalogue.members(id), frequency };
        let mut clades: Vec<Clade> = census.frequent.iter().map(|(&id, &frequency)| clade(id, frequency)).collect();
        clades.sort_by(|a, b| a.members.cmp(&b.members));
        let kept = &sightings.trees[sightings.trees.len() - census.trees..];
        let frequent = frequencies(kept, &counts(kept, sightings.numbers.len()));
        let state =
            |((id, key, value), number)| Some(AncestralState { clade: clade(id, *frequent.get(&number)?), key, value });
        let mut states: Vec<_> = sightings.numbers.into_iter().filter_map(state).collect();
        states.sort_by(|a, b| (&a.clade.members, &a.key, &a.value).cmp(&(&b.clade.members, &b.key, &b.value)));
        Ok((Self { trees: census.trees, taxa: census.taxa, clades }, states))
    }
}

/// The states at the ancestors in each tree.
#[derive(Default)]
struct Sightings {
    /// A number for each clade, key and state that were seen together.
    numbers: HashMap<(CladeId, String, String), u32>,
    trees: Vec<Vec<u32>>,
}

impl Sightings {
    fn add(&mut self, tree: &Flat, below: &[CladeId]) {
        let mut seen = Vec::new();
        // BEAST quotes every state, so comments that hold only numbers need no parsing.
        for &(node, comment) in
            tree.comments.iter().filter(|(node, text)| !tree.nodes[*node].is_tip && text.contains('"'))
        {
            for (key, value) in annotations::pairs(comment) {
                if let Value::Text(state) = value
                    && state.len() <= LONGEST_TEXT
                {
                    let next = self.numbers.len() as u32;
                    seen.push(*self.numbers.entry((below[node], key.into(), state.into())).or_insert(next));
                }
            }
        }
        seen.sort_unstable();
        seen.dedup();
        self.trees.push(seen);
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
        Self::read_with(path, burn_in, |_, _| ())
    }

    /// Shows `visit` every tree, burn-in included, with the set of taxa below each node.
    fn read_with(path: &Path, burn_in: f64, mut visit: impl FnMut(&Flat, &[CladeId])) -> Result<Self, FileError> {
        let mut reader = Reader::open(path)?;
        let mut catalogue = Catalogue::default();
        let mut trees = Vec::new();
        while let Some(text) = reader.next_text()? {
            let (tree, taxa) = text.parse()?;
            let (clades, below) = catalogue.add(&tree, &taxa);
            visit(&tree, &below);
            trees.push(clades);
        }
        let trees = &trees[super::discarded(trees.len(), burn_in)..];
        let counts = counts(trees, catalogue.entries.len());
        let frequent = frequencies(trees, &counts);
        Ok(Self { trees: trees.len(), taxa: reader.taxa().to_vec(), frequent, catalogue, counts })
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

/// How many trees list each of the numbers below `distinct`.
fn counts(trees: &[Vec<u32>], distinct: usize) -> Vec<u32> {
    let mut counts = vec![0; distinct];
    trees.iter().flatten().for_each(|&id| counts[id as usize] += 1);
    counts
}

/// The frequency of each number that the trees list often enough to keep it.
fn frequencies(trees: &[Vec<u32>], counts: &[u32]) -> HashMap<u32, Frequency> {
    let is_kept = |id: &&u32| f64::from(counts[**id as usize]) >= RAREST_KEPT * trees.len() as f64;
    let mut found_in = vec![Vec::new(); counts.len()];
    for (tree, ids) in (0u32..).zip(trees) {
        ids.iter().filter(is_kept).for_each(|&id| found_in[id as usize].push(tree));
    }
    let frequency = |(id, found_in): (usize, Vec<u32>)| {
        let mut indicators = vec![0.0; trees.len()];
        found_in.into_iter().for_each(|tree| indicators[tree as usize] = 1.0);
        (id as u32, Frequency::of(&indicators))
    };
    found_in.into_par_iter().enumerate().filter(|(_, trees)| !trees.is_empty()).map(frequency).collect()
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
    /// The numbers of a tree's clades below the root, and of the set of taxa below each node.
    fn add(&mut self, tree: &Flat, taxa: &[Option<usize>]) -> (Vec<CladeId>, Vec<CladeId>) {
        if self.entries.is_empty() {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
            self.entries.extend(taxa.iter().flatten().map(|_| Entry { key: rng.random(), halves: None }));
        }
        let mut below: Vec<_> = taxa.iter().map(|taxon| taxon.unwrap_or(0) as CladeId).collect();
        let mut children = vec![0usize; tree.nodes.len()];
        let mut clades = Vec::with_capacity(tree.nodes.len() / 2);
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            if children[index] > 1 {
                clades.push(below[index]);
            }
            if let Some(parent) = node.parent {
                below[parent] =
                    if children[parent] == 0 { below[index] } else { self.union(below[parent], below[index]) };
                children[parent] += 1;
            }
        }
        // The set of all taxa is the last to be completed.
        clades.pop();
        (clades, below)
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
        let (summary, _) = Clades::read(file_with(burn_in + &kept).path(), 0.5).unwrap();
        assert_eq!(summary.trees, 100);
        assert_eq!(summary.taxa, ["a", "b", "c", "d"]);
        let found: Vec<_> = summary.clades.iter().map(|clade| (clade.members.clone(), clade.frequency.share)).collect();
        assert_eq!(found, [(vec![0, 1], 0.75), (vec![0, 1, 2], 0.75), (vec![2, 3], 0.25)]);
    }
}

//! A rooted topology as flat lists, and what is computed on one: clades' keys, heights and common ancestors.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_128;

use crate::data::lines::FileError;
use crate::data::newick::Flat;
use crate::data::nexus::TreeText;

/// Stands for a set of taxa: the sum of their 96-bit hashes.
///
/// Among 10^8 distinct clades, two share a key with a probability below 10^-13.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key([u32; 3]);

impl Key {
    fn of_taxon(taxon: usize) -> Self {
        let hash = xxh3_128(&(taxon as u64).to_le_bytes());
        Self([0, 32, 64].map(|shift| (hash >> shift) as u32))
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part].wrapping_add(other.0[part])))
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.0[0]) << 32 | u64::from(self.0[1]));
    }
}

/// The root is node 0, and each node is followed by all its descendants.
#[derive(Default)]
pub struct Shape {
    pub parents: Vec<Option<usize>>,
    pub taxa: Vec<Option<usize>>,
}

impl Shape {
    pub fn parse(text: &TreeText) -> Result<(Self, Flat<'_>), FileError> {
        let (tree, taxa) = text.parse()?;
        let shape = Self { parents: tree.nodes.iter().map(|node| node.parent).collect(), taxa };
        let mut children = vec![0u32; tree.nodes.len()];
        shape.parents.iter().flatten().for_each(|&parent| children[parent] += 1);
        match children.iter().position(|&count| count == 1) {
            Some(node) => Err(text.error(tree.nodes[node].offset, "nodes with a single child are not supported")),
            None => Ok((shape, tree)),
        }
    }

    /// For each node, the values that `start` gives to it and its descendants, merged.
    pub fn fold_up<T: Copy>(&self, start: impl Fn(Option<usize>) -> T, merge: impl Fn(T, T) -> T) -> Vec<T> {
        let mut values: Vec<T> = self.taxa.iter().map(|&taxon| start(taxon)).collect();
        for (node, &parent) in self.parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                values[parent] = merge(values[parent], values[node]);
            }
        }
        values
    }

    pub fn keys(&self) -> Vec<Key> {
        self.fold_up(|taxon| taxon.map_or_else(Key::default, Key::of_taxon), Key::union)
    }

    /// For each node of `other`, the node here that is the common ancestor of its taxa.
    pub fn common_ancestors(&self, other: &Self) -> Vec<usize> {
        let mut tip_of = vec![0; self.taxa.len()];
        for (node, taxon) in self.taxa.iter().enumerate() {
            taxon.inspect(|&taxon| tip_of[taxon] = node);
        }
        let extremes = other.fold_up(
            |taxon| taxon.map_or((usize::MAX, 0), |taxon| (tip_of[taxon], tip_of[taxon])),
            |a, b| (a.0.min(b.0), a.1.max(b.1)),
        );
        let jumps = self.jumps();
        // The ancestor is the lowest one of the last tip that does not come after the first tip.
        let ancestor = |(first, mut node): (usize, usize)| {
            while node > first {
                node = if jumps[node] > first { jumps[node] } else { self.parents[node].unwrap_or(0) };
            }
            node
        };
        extremes.into_iter().map(ancestor).collect()
    }

    /// An ancestor of each node, through which any other is reached in logarithmic time (Myers 1983).
    fn jumps(&self) -> Vec<usize> {
        let (mut jumps, mut depths) = (vec![0; self.parents.len()], vec![0usize; self.parents.len()]);
        for (node, &parent) in self.parents.iter().enumerate() {
            let Some(parent) = parent else { continue };
            let (once, twice) = (jumps[parent], jumps[jumps[parent]]);
            depths[node] = depths[parent] + 1;
            jumps[node] = if depths[parent] - depths[once] == depths[once] - depths[twice] { twice } else { parent };
        }
        jumps
    }
}

/// Each node's time before the tip that is farthest from the root.
pub fn heights(text: &TreeText, tree: &Flat) -> Result<Vec<f64>, FileError> {
    let mut depths = vec![0.0; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        if let Some(parent) = node.parent {
            let length = node.length.ok_or_else(|| text.error(node.offset, "a branch of this tree has no length"))?;
            depths[index] = depths[parent] + length;
        }
    }
    let deepest = depths.iter().copied().fold(0.0, f64::max);
    if !depths.iter().all(|depth| (deepest - depth).is_finite()) {
        return Err(text.error(0, "this tree's branch lengths are too large to add up"));
    }
    Ok(depths.into_iter().map(|depth| deepest - depth).collect())
}

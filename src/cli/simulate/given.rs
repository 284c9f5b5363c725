//! A user's own time tree.

use std::{collections::HashSet, path::Path};

use crate::data::{
    lines::FileError,
    newick, nexus,
    tree::{Tip, Tree},
};

/// The file's first tree, with the youngest tip at height zero and an underscore for each blank in a name.
pub fn read(path: &Path) -> Result<Tree, FileError> {
    let fault = |cause: &str| FileError::new(path, cause);
    let mut reader = nexus::Reader::open(path)?;
    let nexus::Tree { nodes, taxa } = reader.next_tree()?.ok_or_else(|| fault("it has no tree that ends with `;`"))?;
    if !nodes[1..].iter().all(|node| node.length.is_some_and(|length| length >= 0.0)) {
        return Err(fault("every branch of the tree needs a length, and none may be negative"));
    }
    let depths = newick::depths(&nodes);
    let root_height = depths.iter().copied().fold(0.0, f64::max);
    let nodes: Vec<_> = nodes
        .into_iter()
        .map(|node| newick::Node {
            label: None,
            parent: node.parent,
            children: node.children,
            length: node.length,
            offset: node.offset,
        })
        .collect();
    let tip = |(taxon, depth): (&Option<usize>, &f64)| {
        let name = reader.taxa()[(*taxon)?].replace(|c: char| c.is_whitespace() || c.is_control(), "_");
        Some(Tip { name, height: root_height - depth })
    };
    let tips: Vec<_> = taxa.iter().zip(&depths).filter_map(tip).collect();
    let mut seen = HashSet::new();
    match tips.iter().find(|tip| !seen.insert(&tip.name)) {
        Some(tip) => Err(fault(&format!("two tips would be named `{}`", tip.name))),
        None if tips.len() < 2 => Err(fault("the tree needs two tips or more")),
        None => Ok(newick::time_tree(&nodes, &tips, |node| root_height - depths[node])),
    }
}

//! The tree that a chain samples, and the parameters that name its heights.

use std::{collections::HashMap, rc::Rc};

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    starting_trees::Start,
    taxa::{Taxa, listed, members},
    tip_dates::Dates,
};
use crate::{
    data::tree::Tree,
    model::{CladeId, Entry, Parameter, TreeId},
    sampler::start::StartingTree,
};

/// A tree of the model.
#[derive(Clone)]
pub struct NamedTree {
    pub id: TreeId,
    pub name: String,
    pub taxa: Taxa,
    /// Each taxon's node.
    pub tips: Rc<HashMap<String, usize>>,
}

pub fn tree_model(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("fixHeights", false)?;
    node.only("fixedTree", false)?;
    let Start { taxa, recipe } = node.one()?;
    let tips = recipe.tips();
    if tips.len() < 2 {
        return Err(node.missing("at least two taxa"));
    }
    // A model of a tree of fixed shape looks at that shape as it is read.
    let shape = if let StartingTree::Given(tree) = &recipe { tree.clone() } else { Tree::ladder(&tips) };
    let (id, name) = (reader.state().add_tree(shape), node.label());
    for part in node.parts("rootHeight") {
        let root = reader.state().heights(id, false, true);
        adopt_heights(reader, part, None, root)?;
    }
    let numbers: HashMap<_, _> = tips.iter().map(|tip| tip.name.clone()).zip(0..).collect();
    let mut dates = Dates::new(id, &taxa, &numbers);
    for part in node.parts("leafHeight") {
        let taxon = part.text("taxon").ok_or_else(|| part.missing("the attribute `taxon`"))?;
        let slot = dates.of_taxon(reader, part, taxon)?;
        adopt_heights(reader, part, None, vec![Entry::Value(slot)])?;
        let id = part.children.first().and_then(Node::id);
        reader.analysis.names.parameters.extend(id.map(|id| (id.to_owned(), vec![slot])));
    }
    for part in node.parts("leafHeights") {
        let set = members(part)?;
        let slots = set.names().map(|taxon| dates.of_taxon(reader, part, taxon).map(Entry::Value));
        let heights = slots.collect::<Read<_>>()?;
        adopt_heights(reader, part, None, heights)?;
    }
    for part in node.parts("nodeHeights") {
        let leaves = part.or("leafNodes", false)?;
        let (inner, root) = (part.or("internalNodes", false)?, part.or("rootNode", false)?);
        if !inner && !root && !leaves {
            return Err(part.missing("`internalNodes`, `rootNode` or `leafNodes` to be true"));
        }
        let mut heights = reader.state().heights(id, inner, root);
        heights.extend((0..if leaves { tips.len() } else { 0 }).map(|tip| Entry::Value(dates.of_tip(reader, tip))));
        adopt_heights(reader, part, Some(format!("nodeHeights({name})")), heights)?;
    }
    let oldest = tips.iter().map(|tip| tip.height).fold(0.0, f64::max);
    let ages = if oldest > 0.0 { format!("dated over a span of {oldest:.2}") } else { "all of one age".into() };
    reader.describe(node, format_args!("{} tips, {ages}", tips.len()));
    reader.analysis.starting_trees.push((id, recipe));
    reader.analysis.names.trees.push((name.clone(), id));
    Ok(Object::Tree(NamedTree { id, name, taxa, tips: Rc::new(numbers) }))
}

fn adopt_heights(reader: &mut Reader, part: &Node, name: Option<String>, heights: Parameter) -> Read<()> {
    for child in &part.children {
        if let Some(attribute) = ["value", "lower", "upper"].into_iter().find(|attribute| child.has(attribute)) {
            return Err(
                child.error_at(attribute, "heights come from the starting tree, and only a prior can bound them")
            );
        }
    }
    reader.adopt(part, name, heights)
}

impl NamedTree {
    /// The clade of the taxa in `part`.
    pub(super) fn clade(&self, reader: &mut Reader, part: &Node) -> Read<CladeId> {
        Ok(reader.analysis.model.add_clade(self.id, self.tips_in(part)?))
    }

    /// The tips of the taxa in `part`.
    pub(super) fn tips_in(&self, part: &Node) -> Read<Vec<usize>> {
        let taxa = members(part)?;
        let absent = listed(taxa.names().filter(|name| !self.tips.contains_key(*name)));
        if !absent.is_empty() {
            return Err(part.error(format!("the tree `{}` lacks {absent}", self.name)));
        }
        Ok(taxa.names().map(|name| self.tips[name]).collect())
    }
}

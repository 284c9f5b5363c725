//! Random, UPGMA and Newick starting trees.

use std::{collections::HashSet, rc::Rc};

use super::{
    Reader,
    node::{Fault, Node, Read},
    object::Object,
    sequences::Sites,
    taxa::{Taxa, Taxon, listed, members},
};
use crate::{
    data::{newick, tree::Tip},
    input::{Element, Positive, Problem},
    model::{Demography, Distribution},
    sampler::start::StartingTree,
};

/// A recipe for a tree, with its taxa in any order.
#[derive(Clone)]
pub struct Start {
    pub taxa: Taxa,
    pub recipe: StartingTree,
}

impl Start {
    /// With the root at the height that the first of these attributes gives, if any does.
    fn scaled(self, node: &Node, attributes: &[&str]) -> Read<Self> {
        let Some(name) = attributes.iter().find(|name| node.has(name)) else { return Ok(self) };
        let root_height = Some(node.required::<Positive>(name)?.0);
        Ok(Self {
            recipe: StartingTree::Rescaled { tree: self.recipe.into(), root_height, clades: Vec::new() },
            ..self
        })
    }
}

impl Reader<'_> {
    fn tips(&self, taxa: &Taxa) -> Read<Vec<Tip>> {
        let heights = self.tip_heights(taxa)?;
        Ok(taxa.names().zip(heights).map(|(name, height)| Tip { name: name.to_owned(), height }).collect())
    }

    /// A coalescent tree that joins the subtrees and any other of the taxa.
    fn coalesce(&self, node: &Node, subtrees: Vec<Start>, taxa: &[Taxa], demography: Demography) -> Read<Start> {
        let mut seen = HashSet::new();
        if let Some(name) = subtrees.iter().flat_map(|subtree| subtree.taxa.names()).find(|&name| !seen.insert(name)) {
            return Err(node.error(format!("`{name}` is in two subtrees of this starting tree")));
        }
        let sets = subtrees.iter().map(|subtree| &subtree.taxa).chain(taxa);
        let taxa: Taxa = sets.flat_map(|set| set.0.iter().cloned()).collect();
        if taxa.0.is_empty() {
            return Err(node.missing("a set of taxa"));
        }
        let subtrees = subtrees.into_iter().map(|subtree| subtree.recipe).collect();
        Ok(Start { recipe: StartingTree::Coalescent { subtrees, tips: self.tips(&taxa)?, demography }, taxa })
    }
}

pub fn coalescent(reader: &mut Reader, node: &Node) -> Read<Object> {
    let demography = node.one()?;
    let mut subtrees: Vec<Start> = node.each().map(|(_, subtree)| subtree).collect();
    let mut taxa: Vec<Taxa> = node.each().map(|(_, taxa)| taxa).collect();
    if let Some(constrained) = node.part("constrainedTaxa") {
        taxa.push(constrained.one()?);
        let mut clades = Vec::new();
        for part in constrained.parts("tmrca") {
            // The start is fitted to the priors themselves, so their copy here adds nothing.
            part.first::<Distribution>();
            let clade: Taxa = part.one()?;
            clades.extend(part.or("monophyletic", true)?.then_some(clade));
        }
        clades.sort_by_key(|clade| clade.0.len());
        for clade in clades {
            let names: HashSet<_> = clade.names().collect();
            let inner =
                subtrees.extract_if(.., |subtree| subtree.taxa.names().all(|name| names.contains(name))).collect();
            subtrees.push(reader.coalesce(constrained, inner, &[clade], demography)?);
        }
    }
    let start = reader.coalesce(node, subtrees, &taxa, demography)?;
    Ok(Object::Start(start.scaled(node, &["height", "rescaleHeight", "rootHeight"])?))
}

pub fn upgma(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("usingDates", true)?;
    let matrix = node.required_part("distanceMatrix")?;
    let corrected = matrix.choice("correction", &[("JC", true), ("none", false)])?.unwrap_or(false);
    let Sites { taxa, patterns } = matrix.one()?;
    let recipe = StartingTree::Upgma { patterns, tips: reader.tips(&taxa)?, corrected };
    Ok(Object::Start(Start { taxa, recipe }.scaled(node, &["rootHeight"])?))
}

pub fn rescaled(_: &mut Reader, node: &Node) -> Read<Object> {
    let Start { taxa, recipe } = node.one()?;
    let known: HashSet<_> = taxa.names().collect();
    let mut clades = Vec::new();
    for part in node.parts("clade") {
        let clade = members(part)?;
        let absent = listed(clade.names().filter(|name| !known.contains(name)));
        if !absent.is_empty() {
            return Err(part.error(format!("the starting tree lacks {absent}")));
        }
        clades.push((clade.names().map(str::to_owned).collect(), part.required::<Positive>("height")?.0));
    }
    let root_height = node.optional("height")?.map(|Positive(height)| height);
    Ok(Object::Start(Start { taxa, recipe: StartingTree::Rescaled { tree: recipe.into(), root_height, clades } }))
}

/// A fault at a byte of an element's text, counted over all its runs.
fn fault_in_text(element: &Element, mut offset: usize, message: String) -> Problem {
    let mut place = element.span.start;
    for run in &element.text {
        place = run.start + offset.min(run.content.trim_end().len().saturating_sub(1));
        let Some(rest) = offset.checked_sub(run.content.len()) else { break };
        offset = rest;
    }
    Problem::error(place..place + 1, message)
}

/// The taxon of each tip, in the order written.
fn newick_taxa(reader: &Reader, element: &Element, nodes: &[newick::Node]) -> Result<Taxa, Problem> {
    let mut seen = HashSet::new();
    let taxon = |tip: &newick::Node| -> Result<Rc<Taxon>, Problem> {
        let name = tip.label.as_deref().unwrap_or_default();
        let fault = |message| fault_in_text(element, tip.offset, message);
        match reader.ids.get(name).and_then(|built| Some(&built.as_ref()?.object)) {
            Some(Object::Taxon(taxon)) if seen.insert(Rc::as_ptr(taxon)) => Ok(taxon.clone()),
            Some(Object::Taxon(_)) => Err(fault(format!("`{name}` is in this tree twice"))),
            _ => Err(fault(format!("there is no taxon `{name}`")).with_nearest(name, reader.ids.keys().copied())),
        }
    };
    nodes.iter().filter(|node| node.children.is_empty()).map(taxon).collect()
}

pub fn newick(reader: &mut Reader, node: &Node) -> Read<Object> {
    let text = node.element.content();
    let nodes = newick::parse(&text).map_err(|error| fault_in_text(node.element, error.offset, error.to_string()))?;
    if nodes.iter().filter_map(|tip| tip.label.as_deref()).any(|name| matches!(reader.ids.get(name), Some(None))) {
        return Err(Fault::FollowOn);
    }
    let taxa = newick_taxa(reader, node.element, &nodes)?;
    if let Some(child) = nodes.iter().find(|child| child.length.is_some_and(|length| length < 0.0)) {
        return Err(fault_in_text(node.element, child.offset, "this branch has a negative length".into()).into());
    }
    let depths = newick::depths(&nodes);
    let leaves: Vec<_> = (0..nodes.len()).filter(|&index| nodes[index].children.is_empty()).collect();
    let mut root_height = depths.iter().copied().fold(0.0, f64::max);
    let mut tips = reader.tips(&taxa)?;
    if node.or("usingHeights", false)? {
        tips.iter_mut().zip(&leaves).for_each(|(tip, &leaf)| tip.height = root_height - depths[leaf]);
    } else if node.or("usingDates", true)? {
        // A tree of only the older samples starts above height zero.
        root_height += tips.iter().map(|tip| tip.height).fold(f64::INFINITY, f64::min);
    } else if tips.iter().any(|tip| tip.height != 0.0) {
        let message = "this sets every tip's height to zero, so the taxa's dates have no effect";
        reader.problems.push(Problem::warning(node.span_of("usingDates"), message));
        tips.iter_mut().for_each(|tip| tip.height = 0.0);
    }
    let scale = node.or("scale", Positive(1.0))?.0;
    let tree = newick::time_tree(&nodes, &tips, |index| (root_height - depths[index]) * scale);
    let start = Start { taxa, recipe: StartingTree::Given(tree) };
    Ok(Object::Start(start.scaled(node, &["rescaleHeight"])?))
}

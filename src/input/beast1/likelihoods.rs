//! The likelihood of sequences on a tree.

use std::sync::Arc;

use super::{
    Reader,
    clocks::NamedClock,
    data_types::check_same,
    node::{Node, Read},
    object::Object,
    priors::Density,
    sequences::Sites,
    substitution::{Frequencies, NamedSiteModel, NamedSubstitution},
    taxa::listed,
    tree_model::NamedTree,
};
use crate::{
    input::Problem,
    model::{Clock, Rooted, SiteModel, Term, TreeLikelihood},
};

pub fn tree_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    add(reader, node, false).map(Object::Density)
}

/// A partition's site model, with any substitution model and root frequencies that stand beside it.
fn site_model(part: &Node, sites: &Sites) -> Read<SiteModel> {
    let NamedSiteModel { alphabet, mut model } = part.one()?;
    check_same(part, sites.patterns.alphabet(), &alphabet)?;
    // BEAUti names a trait's model twice.
    let beside: Vec<_> = part.each::<NamedSubstitution>().collect();
    if let Some((_, first)) = beside.first() {
        check_same(part, &alphabet, &first.alphabet)?;
        model.substitution = first.model.clone();
    }
    if let Some((child, _)) = beside.iter().find(|(_, other)| !Arc::ptr_eq(&other.model, &model.substitution)) {
        return Err(child.error("a partition can have only one substitution model"));
    }
    if let Some(root) = part.first::<Frequencies>() {
        check_same(part, &alphabet, &root.alphabet)?;
        model.substitution = Arc::new(Rooted(model.substitution, root.slots));
    }
    Ok(model)
}

/// Adds the likelihood of an element, which keeps its columns without data if it is to be `whole`.
pub fn add(reader: &mut Reader, node: &Node, whole: bool) -> Read<Density> {
    node.only("allowMissingTaxa", false)?;
    let tree: NamedTree = node.one()?;
    let clock = match node.first::<NamedClock>() {
        Some(clock) => clock.on(&tree, node)?,
        None => {
            let one = reader.state().add_value(1.0);
            reader.analysis.model.add_clock(Clock::Strict(one))
        }
    };
    let use_ambiguities = node.or("useAmbiguities", false)?;
    let mut partitions: Vec<_> = node.parts("partition").collect();
    if partitions.is_empty() {
        partitions.push(node);
    }
    let mut likelihood = TreeLikelihood::new(reader.state(), tree.id, clock);
    let mut pattern_count = 0;
    for &part in &partitions {
        let sites = part.one()?;
        let (site_model, Sites { taxa, mut patterns }) = (site_model(part, &sites)?, sites);
        if !use_ambiguities {
            patterns = patterns.without_ambiguities().into();
        }
        pattern_count += patterns.weights().len();
        let add = if whole { TreeLikelihood::add_whole_partition } else { TreeLikelihood::add_partition };
        let added = add(&mut likelihood, reader.state(), &patterns, site_model);
        added.map_err(|name| part.error(format!("`{name}` is in the tree, and has no sequence here")))?;
        let unused = listed(taxa.names().filter(|name| !tree.tips.contains_key(*name)));
        if !unused.is_empty() {
            let message = format!("sequences are left out, because the tree lacks {unused}");
            reader.problems.push(Problem::warning(part.span(), message));
        }
    }
    let split = if partitions.len() > 1 { format!(" in {} partitions", partitions.len()) } else { String::new() };
    reader.describe(node, format_args!("{pattern_count} patterns{split} on {}", tree.name));
    Ok(reader.add_term(node, node.label(), Term::TreeLikelihood(likelihood)))
}

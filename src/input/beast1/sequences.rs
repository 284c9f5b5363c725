//! Sequences, alignments and site patterns.

use std::{rc::Rc, sync::Arc};

use super::{
    Reader,
    data_types::{check_same, data_type},
    node::{Node, Read},
    object::Object,
    parameters::NamedParameter,
    taxa::{Taxa, Taxon},
};
use crate::{
    data::{
        alignment::Alignment,
        alphabet::Alphabet,
        patterns::{MAX_SITES, Patterns},
    },
    input::{
        letters::{Letters, align},
        limits::MAX_MERGED_SITES,
    },
};

/// A taxon's letters, which mean something only in an alignment.
#[derive(Clone)]
pub struct Sequence {
    taxon: Rc<Taxon>,
    /// Each run of text, with its place in the file.
    runs: Rc<[(usize, String)]>,
}

/// An alignment with its taxa.
#[derive(Clone)]
pub struct Aligned {
    pub taxa: Taxa,
    alphabet: Arc<Alphabet>,
    alignment: Rc<Alignment>,
}

/// Site patterns with their taxa, in the same order.
#[derive(Clone)]
pub struct Sites {
    pub taxa: Taxa,
    pub patterns: Arc<Patterns>,
}

impl Aligned {
    pub fn all_sites(&self) -> Sites {
        Sites {
            taxa: self.taxa.clone(),
            patterns: Patterns::in_alphabet(self.alphabet.clone(), &self.alignment, 0..self.alignment.site_count())
                .into(),
        }
    }
}

pub fn sequence(_: &mut Reader, node: &Node) -> Read<Object> {
    let runs = node.element.text.iter().map(|run| (run.start, run.content.to_string())).collect();
    Ok(Object::Sequence(Sequence { taxon: node.one()?, runs }))
}

pub fn alignment(reader: &mut Reader, node: &Node) -> Read<Object> {
    let alphabet = data_type(node)?.unwrap_or_else(Alphabet::nucleotides);
    if alphabet.states().iter().any(|state| state.len() > 1) {
        return Err(node.error("sequences whose states are not single ASCII letters are not supported"));
    }
    let sequences: Vec<(_, Sequence)> = node.each().collect();
    node.intact()?;
    let letters = sequences.iter().map(|(child, Sequence { taxon, runs })| Letters {
        taxon: &taxon.name,
        span: child.span(),
        runs: runs.iter().map(|(start, text)| (*start, &**text)).collect(),
    });
    let alignment = Rc::new(align(&alphabet, &Vec::from_iter(letters), &mut reader.problems)?);
    let usual = alignment.rows.first().map_or(0, Vec::len);
    if usual == 0 {
        return Err(node.missing("sequences of at least one site"));
    }
    let taxa: Taxa = sequences.into_iter().map(|(_, sequence)| sequence.taxon).collect();
    reader.describe(node, format_args!("{} taxa, {usual} sites", taxa.0.len()));
    Ok(Object::Alignment(Aligned { taxa, alphabet, alignment }))
}

pub fn patterns(_: &mut Reader, node: &Node) -> Read<Object> {
    node.only("ambiguousConstant", false)?;
    node.only("ambiguousUnique", false)?;
    let Aligned { mut taxa, alphabet, alignment } = node.one()?;
    let length = alignment.site_count();
    let from = node.count("from", 1..=length)?.unwrap_or(1);
    let to = node.count("to", from..=length)?.unwrap_or(length);
    let every = node.count("every", 1..=length.max(3))?.unwrap_or(1);
    let mut patterns = Patterns::in_alphabet(alphabet, &alignment, (from - 1..to).step_by(every));
    if let Some(chosen) = node.part("taxonList").unwrap_or(node).first::<Taxa>() {
        let names: Vec<_> = chosen.names().map(str::to_owned).collect();
        patterns = patterns.for_taxa(&names).map_err(|name| node.error(format!("`{name}` has no sequence")))?;
        taxa = chosen;
    }
    if node.or("strip", true)? {
        patterns = patterns.stripped();
    }
    with_constant_sites(node, taxa, patterns)
}

pub fn merge_patterns(reader: &mut Reader, node: &Node) -> Read<Object> {
    let first: Sites = node.one()?;
    let mut patterns = Patterns::clone(&first.patterns);
    for (child, other) in node.each::<Sites>() {
        check_same(node, patterns.alphabet(), other.patterns.alphabet())?;
        if patterns.sites().len() + other.patterns.sites().len() > reader.most_sites {
            return Err(child.error("these patterns repeat their sites, to more than the file has bytes"));
        } else if (patterns.site_count() + other.patterns.site_count()) as f64 > MAX_MERGED_SITES {
            return Err(child.error(format!("these patterns count more than {MAX_MERGED_SITES:e} sites")));
        }
        let merged = patterns.merged(&other.patterns);
        patterns =
            merged.map_err(|name| child.error(format!("only some of these patterns have the taxon `{name}`")))?;
    }
    with_constant_sites(node, first.taxa, patterns.stripped())
}

/// Adds the sites of any `<constantPatterns>` that name no alignment of their own.
fn with_constant_sites(node: &Node, taxa: Taxa, mut patterns: Patterns) -> Read<Object> {
    for (child, counts) in node.each::<Vec<u64>>() {
        let constant = constant_sites(child, &patterns, &counts)?;
        patterns = patterns.merged(&constant).expect("both have the same taxa");
    }
    Ok(Object::Sites(Sites { taxa, patterns: patterns.into() }))
}

/// Constant sites with the taxa and the alphabet of some others.
fn constant_sites(node: &Node, like: &Patterns, counts: &[u64]) -> Read<Patterns> {
    let states = like.alphabet().states().len();
    if counts.len() != states {
        return Err(node.error(format!("<counts> needs {states} values, and its parameter has {}", counts.len())));
    }
    Ok(Patterns::constant(like.alphabet().clone(), like.taxa(), counts))
}

pub fn constant_patterns(reader: &mut Reader, node: &Node) -> Read<Object> {
    let part = node.part("counts").unwrap_or(node);
    let slots = part.one::<NamedParameter>()?.slots(part)?;
    let counts: Vec<_> = slots.into_iter().map(|slot| reader.state()[slot]).collect();
    if counts.iter().any(|&count| count.fract() != 0.0 || !(0.0..=MAX_SITES).contains(&count)) {
        return Err(part.error(format!("counts of sites must be whole numbers from 0 to {MAX_SITES:e}")));
    }
    let counts: Vec<_> = counts.into_iter().map(|count| count as u64).collect();
    let like = |alphabet, taxa: Taxa| {
        let patterns = Patterns::constant(alphabet, &taxa.names().map(str::to_owned).collect::<Vec<_>>(), &[]);
        Sites { taxa, patterns: patterns.into() }
    };
    let source = node.first::<Aligned>().map(|aligned| like(aligned.alphabet, aligned.taxa)).or_else(|| node.first());
    Ok(match source.or_else(|| Some(like(Alphabet::nucleotides(), node.first()?))) {
        Some(Sites { taxa, patterns }) => {
            Object::Sites(Sites { taxa, patterns: constant_sites(part, &patterns, &counts)?.into() })
        }
        None => Object::ConstantSites(counts),
    })
}

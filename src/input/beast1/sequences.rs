//! Sequences, alignments and site patterns.

use std::{collections::HashSet, rc::Rc, sync::Arc};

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
        alphabet::{Alphabet, Code},
        patterns::Patterns,
    },
    input::{Problem, Span},
};

/// More sites than any genome has, and few enough that sums of counts cannot overflow.
const MAX_SITES: f64 = 1e12;

/// A taxon's letters, which mean something only in an alignment.
#[derive(Clone)]
pub struct Sequence {
    taxon: Rc<Taxon>,
    /// Each run of text, with its place in the file.
    runs: Rc<[(usize, String)]>,
}

impl Sequence {
    /// Its codes, or the first letter that has none. `codes` has those of the ASCII letters.
    fn codes(&self, codes: &[Option<Code>; 256]) -> Result<Vec<Code>, (char, Span)> {
        let mut row = Vec::with_capacity(self.runs.iter().map(|(_, text)| text.len()).sum());
        for (start, text) in self.runs.iter() {
            for (offset, byte) in text.bytes().enumerate() {
                match codes[usize::from(byte)] {
                    Some(code) => row.push(code),
                    None if byte.is_ascii_whitespace() => {}
                    None => {
                        let letter = text[offset..].chars().next().unwrap_or_default();
                        return Err((letter, start + offset..start + offset + letter.len_utf8()));
                    }
                }
            }
        }
        Ok(row)
    }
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

/// The error for a letter that an alphabet lacks.
fn foreign_letter(alphabet: &Alphabet, name: &str, (letter, span): (char, Span)) -> Problem {
    let (what, help) = match alphabet.name() {
        "nucleotide" => ("a nucleotide".into(), "use A, C, G, T, U, an IUPAC ambiguity code, `-` or `?`".into()),
        kind => (format!("a state of `{kind}` data"), format!("its states are {}", alphabet.states().join(", "))),
    };
    Problem::error(span, format!("`{letter}` in the sequence of `{name}` is not {what}")).with_help(help)
}

pub fn alignment(reader: &mut Reader, node: &Node) -> Read<Object> {
    let alphabet = data_type(node)?.unwrap_or_else(Alphabet::nucleotides);
    if alphabet.states().iter().any(|state| state.len() > 1) {
        return Err(node.error("sequences whose states are not single ASCII letters are not supported"));
    }
    let sequences: Vec<(_, Sequence)> = node.each().collect();
    node.intact()?;
    let codes = std::array::from_fn(|byte| alphabet.code(str::from_utf8(&[byte as u8]).ok()?));
    let read: Vec<_> = sequences.iter().map(|(_, sequence)| sequence.codes(&codes)).collect();
    let mut lengths: Vec<_> = read.iter().flatten().map(Vec::len).collect();
    lengths.sort_unstable();
    // The median, so that the odd one out is blamed even if it comes first.
    let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
    let (mut names, mut rows, mut faults) = (HashSet::new(), Vec::new(), Vec::new());
    for ((child, Sequence { taxon, .. }), letters) in sequences.iter().zip(read) {
        let name = &taxon.name;
        match letters {
            _ if !names.insert(name) => {
                faults.push(Problem::error(child.span(), format!("a second sequence for `{name}`")))
            }
            Err(letter) => faults.push(foreign_letter(&alphabet, name, letter)),
            Ok(row) if row.len() != usual => {
                let message = format!("the sequence of `{name}` has {} sites, and most have {usual}", row.len());
                faults.push(Problem::error(child.span(), message));
            }
            Ok(row) => rows.push(row),
        }
    }
    if let Some(last) = faults.pop() {
        reader.problems.extend(faults);
        return Err(last.into());
    }
    if usual == 0 {
        return Err(node.missing("sequences of at least one site"));
    }
    let taxa: Taxa = sequences.into_iter().map(|(_, sequence)| sequence.taxon).collect();
    reader.describe(node, format_args!("{} taxa, {usual} sites", rows.len()));
    let alignment = Alignment { taxa: taxa.names().map(str::to_owned).collect(), rows }.into();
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

pub fn merge_patterns(_: &mut Reader, node: &Node) -> Read<Object> {
    let first: Sites = node.one()?;
    let mut patterns = Patterns::clone(&first.patterns);
    for (child, other) in node.each::<Sites>() {
        check_same(node, patterns.alphabet(), other.patterns.alphabet())?;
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

//! Alignments, their filters, and sets of taxa.

use std::{collections::HashSet, rc::Rc, sync::Arc};

use super::{Node, Read, Reader};
use crate::{
    data::{
        alignment::Alignment,
        alphabet::Alphabet,
        patterns::{MAX_SITES, Patterns},
    },
    input::letters::{Letters, align},
};

/// Some columns of an alignment, and a count of further constant ones for each state.
#[derive(Clone)]
pub struct Sites {
    pub alphabet: Arc<Alphabet>,
    pub alignment: Rc<Alignment>,
    columns: Vec<usize>,
    constant: Vec<u64>,
}

impl Sites {
    pub fn patterns(&self) -> Patterns {
        let listed = Patterns::in_alphabet(self.alphabet.clone(), &self.alignment, self.columns.iter().copied());
        if self.constant.is_empty() {
            return listed;
        }
        let constant = Patterns::constant(self.alphabet.clone(), listed.taxa(), &self.constant);
        listed.merged(&constant).expect("both have the same taxa")
    }
}

/// The data type, if one is named.
fn alphabet(node: Node) -> Read<Option<Arc<Alphabet>>> {
    let kinds = [
        ("nucleotide", Alphabet::nucleotides()),
        ("aminoacid", Alphabet::amino_acids()),
        ("binary", Alphabet::binary()),
    ];
    if let Some(own) = node.maybe_child("userDataType")? {
        node.skip("dataType");
        let kind = kinds.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(own.class()));
        return kind.map(|(_, alphabet)| Some(alphabet)).ok_or_else(|| own.is_not("a data type"));
    }
    node.has("dataType").then(|| node.choice("dataType", &kinds)).transpose()
}

/// Which of some sites a filter keeps: those in any of `7`, `from-to`, `from-to\step` or `from:to:step`.
fn filter(text: &str, length: usize) -> Option<Vec<bool>> {
    let mut is_kept = vec![false; length];
    for range in text.split(',') {
        let parts: Vec<_> = range.split(['-', ':', '\\']).map(str::trim).collect();
        let number = |place: usize, default| match parts.get(place) {
            None | Some(&"" | &".") => Some(default),
            Some(part) => part.parse::<usize>().ok().filter(|&number| number > 0),
        };
        let from = number(0, 1)?;
        let (to, step) = (if parts.len() == 1 { from } else { number(1, length)? }, number(2, 1)?);
        if parts.len() > 3 || to < from || range.contains('\\') && !range.contains('-') {
            return None;
        }
        is_kept.get_mut(from - 1..to)?.iter_mut().step_by(step).for_each(|site| *site = true);
    }
    Some(is_kept)
}

impl Reader {
    pub(super) fn sites(&mut self, node: Node) -> Read<Rc<Sites>> {
        if let Some(sites) = self.alignments.get(&node.index) {
            return Ok(sites.clone());
        }
        node.only("strip", "false")?;
        node.only("ascertained", "false")?;
        node.skip("statecount");
        let sites = Rc::new(match node.class() {
            "Alignment" => self.alignment(node)?,
            "FilteredAlignment" => self.filtered(node)?,
            _ => return Err(node.is_not("an alignment")),
        });
        self.alignments.insert(node.index, sites.clone());
        Ok(sites)
    }

    fn alignment(&mut self, node: Node) -> Read<Sites> {
        let (alphabet, mut sequences) = (alphabet(node)?.unwrap_or_else(Alphabet::nucleotides), Vec::new());
        for sequence in node.children("sequence")? {
            sequence.of_class("Sequence")?.skip("totalcount");
            sequence.only("uncertain", "false")?;
            let (taxon, runs) = (sequence.required_text("taxon")?, Vec::from_iter(sequence.placed_text("value")?));
            sequences.push(Letters { taxon, span: sequence.span(), runs });
        }
        let alignment = align(&alphabet, &sequences, &mut self.problems)?;
        let length = alignment.rows.first().map_or(0, Vec::len);
        if length == 0 {
            return Err(node.missing("sequences of at least one site"));
        }
        self.describe(node, format_args!("{} taxa, {length} sites", sequences.len()));
        Ok(Sites { alphabet, alignment: alignment.into(), columns: (0..length).collect(), constant: Vec::new() })
    }

    fn filtered(&mut self, node: Node) -> Read<Sites> {
        let whole = self.sites(node.child("data")?)?;
        if alphabet(node)?.is_some_and(|own| own.name() != whole.alphabet.name()) {
            return Err(node.error("a filter that changes the data type is not supported"));
        }
        let length = whole.columns.len();
        let is_kept = filter(node.required_text("filter")?, length).ok_or_else(|| {
            node.error_at("filter", format!("this must list sites from 1 to {length}, as in `1-600\\3,700`"))
        })?;
        let columns = whole.columns.iter().zip(is_kept).filter_map(|(&column, kept)| kept.then_some(column)).collect();
        let (name, mut constant) = ("constantSiteWeights", Vec::new());
        if node.has(name) {
            let (counts, states) = (self.constants(node, name, (0.0, MAX_SITES))?, whole.alphabet.states().len());
            if counts.len() != states || counts.iter().any(|count| count.fract() != 0.0) {
                return Err(node.error_at(name, format!("`{name}` needs {states} whole numbers")));
            }
            constant.extend(counts.into_iter().map(|count| count as u64));
        }
        Ok(Sites { alphabet: whole.alphabet.clone(), alignment: whole.alignment.clone(), columns, constant })
    }

    /// The names in a set of taxa or an alignment, in order.
    pub(super) fn taxa(&mut self, node: Node) -> Read<Rc<[String]>> {
        if let Some(taxa) = self.taxon_sets.get(&node.index) {
            return Ok(taxa.clone());
        }
        let taxa: Rc<[String]> = match node.class() {
            "Taxon" => [node.id().ok_or_else(|| node.missing("an id"))?.trim().to_owned()].into(),
            "TaxonSet" => {
                let (mut seen, mut names) = (HashSet::new(), Vec::new());
                for member in [node.children("alignment")?, node.children("taxon")?].concat() {
                    names.extend(self.taxa(member)?.iter().filter(|&name| seen.insert(name.clone())).cloned());
                }
                (!names.is_empty()).then_some(names).ok_or_else(|| node.missing("a taxon"))?.into()
            }
            _ => self.sites(node)?.alignment.taxa.clone().into(),
        };
        self.taxon_sets.insert(node.index, taxa.clone());
        Ok(taxa)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_in_every_spelling() {
        let kept =
            |text| filter(text, 7).map(|kept| String::from_iter(kept.iter().map(|&it| if it { 'x' } else { '.' })));
        for (text, expected) in [
            ("-", "xxxxxxx"),
            ("2::3", ".x..x.."),
            ("1-.\\3, 2", "xx.x..x"),
            ("::3,3-4", "x.xx..x"),
            ("5:6", "....xx."),
        ] {
            assert_eq!(kept(text).as_deref(), Some(expected), "{text}");
        }
        assert!(["0-3", "1-8", "3-2", "1::0", "a", "1\\3"].into_iter().all(|text| kept(text).is_none()));
    }
}

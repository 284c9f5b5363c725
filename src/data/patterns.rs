//! The distinct columns of an alignment, each with the number of sites that show it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::alignment::{Alignment, STATES};
use super::alphabet::{Alphabet, Code};

/// The largest count of sites: more than any genome has, and few enough that sums of counts cannot overflow.
pub const MAX_SITES: f64 = 1e12;

/// Distinct columns, in order of first appearance.
#[derive(Clone, Debug, PartialEq)]
pub struct Patterns {
    alphabet: Arc<Alphabet>,
    taxa: Vec<String>,
    rows: Vec<Vec<Code>>,
    weights: Vec<u64>,
    /// The pattern of each site that stands in an alignment. Those that are only counted have no place here.
    sites: Vec<u32>,
}

impl Patterns {
    /// The patterns of some columns of nucleotides, counted from zero.
    pub fn new(alignment: &Alignment, sites: impl IntoIterator<Item = usize>) -> Self {
        Self::in_alphabet(Alphabet::nucleotides(), alignment, sites)
    }

    /// The same, for rows that hold the codes of any alphabet.
    pub fn in_alphabet(alphabet: Arc<Alphabet>, alignment: &Alignment, sites: impl IntoIterator<Item = usize>) -> Self {
        let columns: Vec<_> = sites.into_iter().map(|site| (site, 1)).collect();
        Self::distinct(alphabet, alignment.taxa.clone(), &alignment.rows, &columns)
    }

    /// The patterns of some columns, each of which stands for a number of sites.
    pub fn counted(alphabet: Arc<Alphabet>, alignment: &Alignment, counts: impl Iterator<Item = (usize, u64)>) -> Self {
        let columns: Vec<_> = counts.filter(|&(_, count)| count > 0).collect();
        Self { sites: Vec::new(), ..Self::distinct(alphabet, alignment.taxa.clone(), &alignment.rows, &columns) }
    }

    /// One constant column for each state, with these numbers of sites.
    pub fn constant(alphabet: Arc<Alphabet>, taxa: &[String], counts: &[u64]) -> Self {
        let row: Vec<Code> = (0..counts.len()).map(|state| alphabet.code_of_state(state)).collect();
        Self::counted(
            alphabet,
            &Alignment { taxa: taxa.to_vec(), rows: vec![row; taxa.len()] },
            counts.iter().copied().enumerate(),
        )
    }

    /// Merges equal columns by splitting classes one row at a time, which reads memory in order.
    ///
    /// Each of the columns counts as one site in the result's order.
    fn distinct(alphabet: Arc<Alphabet>, taxa: Vec<String>, rows: &[Vec<Code>], columns: &[(usize, u64)]) -> Self {
        let (mut classes, codes) = (vec![0u32; columns.len()], alphabet.sets().len());
        let mut count = usize::from(!columns.is_empty());
        let mut split = Vec::new();
        for row in rows {
            split.clear();
            split.resize(count * codes, u32::MAX);
            count = 0;
            for (class, &(site, _)) in classes.iter_mut().zip(columns) {
                let new = &mut split[*class as usize * codes + row[site] as usize];
                if *new == u32::MAX {
                    *new = count as u32;
                    count += 1;
                }
                *class = *new;
            }
        }
        let (mut sites, mut weights) = (vec![0; count], vec![0; count]);
        for (&class, &(site, weight)) in classes.iter().zip(columns) {
            sites[class as usize] = site;
            weights[class as usize] += weight;
        }
        let rows = rows.iter().map(|row| sites.iter().map(|&site| row[site]).collect()).collect();
        Self { alphabet, taxa, rows, weights, sites: classes }
    }

    /// The same sites with other rows, but for the patterns that `keep` refuses.
    fn rewritten(&self, taxa: Vec<String>, rows: &[Vec<Code>], keep: impl Fn(usize) -> bool) -> Self {
        let columns: Vec<_> = self.weights.iter().copied().enumerate().filter(|&(pattern, _)| keep(pattern)).collect();
        let distinct = Self::distinct(self.alphabet.clone(), taxa, rows, &columns);
        let mut successors = vec![None; self.weights.len()];
        columns.iter().zip(&distinct.sites).for_each(|(&(old, _), &new)| successors[old] = Some(new));
        Self { sites: self.sites.iter().filter_map(|&old| successors[old as usize]).collect(), ..distinct }
    }

    /// The kind of data.
    pub fn alphabet(&self) -> &Arc<Alphabet> {
        &self.alphabet
    }

    /// The pattern of each site, in the alignment's order. Sites that are given only as counts are left out.
    pub fn sites(&self) -> &[u32] {
        &self.sites
    }

    /// The taxa's names.
    pub fn taxa(&self) -> &[String] {
        &self.taxa
    }

    /// Each taxon's letters, one for each pattern.
    pub fn rows(&self) -> &[Vec<Code>] {
        &self.rows
    }

    /// The number of sites of each pattern.
    pub fn weights(&self) -> &[u64] {
        &self.weights
    }

    /// The number of sites of all patterns.
    pub fn site_count(&self) -> u64 {
        self.weights.iter().sum()
    }

    /// The rows of these taxa, in this order, or the first name that has no row.
    fn rows_of<'a>(&self, taxa: &'a [String]) -> Result<Vec<Vec<Code>>, &'a str> {
        let rows: HashMap<_, _> = self.taxa.iter().zip(&self.rows).collect();
        taxa.iter().map(|name| rows.get(name).map(|&row| row.clone()).ok_or(name.as_str())).collect()
    }

    /// The patterns of these taxa, in this order, or the first name that has no sequence.
    pub fn for_taxa<'a>(&self, taxa: &'a [String]) -> Result<Self, &'a str> {
        Ok(self.rewritten(taxa.to_vec(), &self.rows_of(taxa)?, |_| true))
    }

    /// The sites of both, which share an alphabet, or the name of a taxon that only one of them has.
    pub fn merged<'a>(&'a self, other: &'a Self) -> Result<Self, &'a str> {
        self.rows_of(&other.taxa)?;
        Ok(Self::pooled([self, &other.for_taxa(&self.taxa)?]))
    }

    /// The sites of one set of patterns or more, which have the same alphabet and the same rows.
    pub fn pooled<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut parts = parts.into_iter();
        let mut all = parts.next().expect("there is a part").clone();
        for part in parts {
            all.sites.extend(part.sites.iter().map(|pattern| pattern + all.weights.len() as u32));
            all.weights.extend(&part.weights);
            all.rows.iter_mut().zip(&part.rows).for_each(|(row, more)| row.extend(more));
        }
        all.rewritten(all.taxa.clone(), &all.rows, |_| true)
    }

    /// The patterns of some taxa, each with the row of this number, or with no data.
    pub fn rearranged(&self, taxa: &[String], rows: &[Option<usize>]) -> Self {
        let row = |row: &Option<usize>| {
            row.map_or_else(|| vec![self.alphabet.missing(); self.weights.len()], |row| self.rows[row].clone())
        };
        self.rewritten(taxa.to_vec(), &rows.iter().map(row).collect::<Vec<_>>(), |_| true)
    }

    /// The patterns of the sites whose places are wanted.
    pub fn of_sites(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let sites = self.sites.iter().enumerate().filter(|&(site, _)| is_wanted(site));
        let columns: Vec<_> = sites.map(|(_, &pattern)| (pattern as usize, 1)).collect();
        Self::distinct(self.alphabet.clone(), self.taxa.clone(), &self.rows, &columns)
    }

    /// Whether each taxon has any letter but gaps.
    pub fn have_data(&self) -> Vec<bool> {
        self.rows.iter().map(|row| row.iter().any(|&code| code != self.alphabet.missing())).collect()
    }

    /// Without the columns in which any taxon has a gap or an ambiguity code.
    pub fn unambiguous(&self) -> Self {
        self.rewritten(self.taxa.clone(), &self.rows, |site| {
            self.rows.iter().all(|row| self.alphabet.state(row[site]).is_some())
        })
    }

    /// Without the columns in which every taxon has the same gap or ambiguity code.
    pub fn stripped(&self) -> Self {
        self.without_uniform(|code| self.alphabet.state(code).is_none())
    }

    /// Without the columns that hold no data, whose likelihood is one.
    pub fn observed(&self) -> Self {
        self.without_uniform(|code| code == self.alphabet.missing())
    }

    fn without_uniform(&self, dropped: impl Fn(Code) -> bool) -> Self {
        let kept = |site: usize| self.rows.iter().any(|row| !dropped(row[site]) || row[site] != self.rows[0][site]);
        self.rewritten(self.taxa.clone(), &self.rows, kept)
    }

    /// With every ambiguity code read as missing, which is BEAST's default.
    pub fn without_ambiguities(&self) -> Self {
        let plain = |&code: &Code| self.alphabet.state(code).map_or(self.alphabet.missing(), |_| code);
        let rows: Vec<_> = self.rows.iter().map(|row| row.iter().map(plain).collect()).collect();
        self.rewritten(self.taxa.clone(), &rows, |_| true)
    }

    /// As nucleotides, for counting differences. A column's states take the four letters in turn, the commonest first,
    /// so only one with more than four states loses any difference.
    pub fn folded(&self) -> Cow<'_, Self> {
        if self.alphabet == Alphabet::nucleotides() {
            return Cow::Borrowed(self);
        }
        let mut folded = Self { alphabet: Alphabet::nucleotides(), ..self.clone() };
        for pattern in 0..self.weights.len() {
            let mut counts: Vec<_> = (0..self.alphabet.states().len()).map(|state| (0, state)).collect();
            self.rows.iter().filter_map(|row| self.alphabet.state(row[pattern])).for_each(|state| counts[state].0 -= 1);
            counts.sort_unstable();
            let mut bits = vec![0; counts.len()];
            counts.iter().enumerate().for_each(|(rank, &(_, state))| bits[state] = 1 << (rank % STATES));
            for row in &mut folded.rows {
                let set = &self.alphabet.sets()[usize::from(row[pattern])];
                row[pattern] = match set.len() == bits.len() {
                    true => folded.alphabet.missing(),
                    false => set.iter().fold(0, |code, &state| code | bits[state]),
                };
            }
        }
        Cow::Owned(folded)
    }

    /// The frequencies at which sharing each ambiguous letter among its states, in proportion, changes nothing.
    pub fn empirical_frequencies(&self) -> Vec<f64> {
        let (sets, states) = (self.alphabet.sets(), self.alphabet.states().len());
        let mut counts = vec![0.0; sets.len()];
        for row in &self.rows {
            for (&code, &weight) in row.iter().zip(&self.weights) {
                counts[code as usize] += weight as f64;
            }
        }
        // Missing letters slow the iteration and do not move its fixed point.
        counts[self.alphabet.missing() as usize] = 0.0;
        let total: f64 = counts.iter().sum();
        let mut frequencies = vec![1.0 / states as f64; states];
        for _ in 0..if total > 0.0 { 1000 } else { 0 } {
            let mut next = vec![0.0; states];
            for (set, &count) in sets.iter().zip(&counts).filter(|&(_, &count)| count > 0.0) {
                let allowed: f64 = set.iter().map(|&state| frequencies[state]).sum();
                set.iter().for_each(|&state| next[state] += count / total * frequencies[state] / allowed);
            }
            if std::mem::replace(&mut frequencies, next) == frequencies {
                break;
            }
        }
        frequencies
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::alignment::nucleotide;

    fn patterns(rows: &[(&str, &str)]) -> Patterns {
        let alignment = Alignment {
            taxa: rows.iter().map(|row| row.0.into()).collect(),
            rows: rows.iter().map(|row| row.1.bytes().map(|letter| nucleotide(letter).unwrap()).collect()).collect(),
        };
        Patterns::new(&alignment, 0..alignment.site_count())
    }

    #[test]
    fn equal_columns_are_counted_once() {
        let both = patterns(&[("a", "AaRN-R"), ("b", "UtC?-R")]);
        assert_eq!(both.weights(), [2, 1, 2, 1]);
        assert_eq!(both.stripped().weights(), [2, 1]);
        assert_eq!(both.observed().weights(), [2, 1, 1]);
        assert_eq!(both.without_ambiguities().weights(), [2, 1, 3]);
        assert_eq!(both.observed().sites(), [0, 0, 1, 2]);
        assert_eq!(both.stripped().merged(&both).unwrap().sites(), [0, 0, 1, 0, 0, 1, 2, 2, 3]);
    }

    #[test]
    fn merging_matches_taxa_by_name() {
        let first = patterns(&[("a", "AC"), ("b", "GC")]);
        assert_eq!(first.merged(&patterns(&[("b", "G"), ("a", "A")])).unwrap().weights(), [2, 1]);
        assert_eq!(first.merged(&patterns(&[("a", "A")])), Err("b"));
    }

    #[test]
    fn ambiguous_letters_are_shared_in_proportion() {
        let frequencies = patterns(&[("a", "AAAGRRRRCT--")]).empirical_frequencies();
        for (got, expected) in frequencies.into_iter().zip([0.6, 0.1, 0.2, 0.1]) {
            assert!((got - expected).abs() < 1e-12);
        }
    }
}

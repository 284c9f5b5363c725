//! Reads aligned sequences from FASTA, NEXUS and PHYLIP files.

mod fasta;
mod loci;
mod nexus;
pub mod phylip;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::loci::Locus;
use super::alignment::{STATES, nucleotide, usual_length};
use super::lines::{FileError, read_text};

/// The bytes of a name. A longer one has most likely run into its sequence.
const MAX_NAME_LENGTH: usize = 10_000;

/// A line of the file, and what is wrong there.
type Fault = (u64, String);

/// A file's sequences, which are equally long and have distinct names.
#[derive(Debug)]
pub struct Sequences {
    /// The file.
    pub path: PathBuf,
    /// The sequences, in its order.
    pub records: Vec<Record>,
    /// The NEXUS commands that it holds and that were not read, such as `charset`.
    pub unused: Vec<&'static str>,
}

/// One sequence.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// The taxon's name.
    pub name: String,
    /// The line of the name.
    pub line: u64,
    /// IUPAC codes in upper case, `-` and `?`.
    pub letters: String,
}

impl Sequences {
    /// Reads a file, whose content tells its format.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, FileError> {
        let locate = |(line, cause)| FileError::at(path, line, cause);
        let (records, unused) = match is_nexus(text) {
            true => nexus::parse(text),
            false => fasta::parse(text).map(|records| (records, Vec::new())),
        }
        .map_err(locate)?;
        check(&records).map_err(locate)?;
        match records.first() {
            Some(first) if !first.letters.is_empty() => Ok(Self { path: path.to_owned(), records, unused }),
            _ => Err(FileError::new(path, "there are no sequences in this file")),
        }
    }

    /// The number of columns.
    pub fn site_count(&self) -> usize {
        self.records[0].letters.len()
    }

    /// The share of sites at which two sequences differ, over all pairs of unambiguous letters in a column.
    pub fn diversity(&self) -> f64 {
        let mut counts = vec![[0u32; 1 << STATES]; self.site_count()];
        for record in &self.records {
            for (column, letter) in counts.iter_mut().zip(record.letters.bytes()) {
                column[usize::from(nucleotide(letter).unwrap_or(0))] += 1;
            }
        }
        let (mut differing, mut pairs) = (0.0, 0.0);
        for column in counts {
            let bases: [f64; STATES] = std::array::from_fn(|state| column[1 << state].into());
            let total: f64 = bases.iter().sum();
            differing += bases.iter().map(|count| count * (total - count)).sum::<f64>();
            pairs += total * (total - 1.0);
        }
        differing / pairs.max(1.0)
    }
}

impl Record {
    fn new(name: &str, line: u64) -> Result<Self, Fault> {
        let name = name.trim().replace('\t', " ");
        if name.is_empty() {
            return Err((line, "this sequence has no name".into()));
        }
        if name.len() > MAX_NAME_LENGTH {
            return Err((
                line,
                format!("this name is longer than {MAX_NAME_LENGTH} bytes; is its sequence a part of it?"),
            ));
        }
        if name.contains(|c: char| c.is_control() || ('\u{fffd}'..='\u{ffff}').contains(&c)) {
            return Err((line, format!("the name {name:?} is not plain text; save the file in UTF-8")));
        }
        Ok(Self { name, line, letters: String::new() })
    }

    /// Adds the letters of `text`, which stands on `line`.
    fn extend(&mut self, text: &str, line: u64) -> Result<(), Fault> {
        let start = self.letters.len();
        for word in text.split_whitespace() {
            if let Some(at) = word.bytes().position(|byte| nucleotide(byte).is_none()) {
                return Err((line, self.bad_letter(word, at)));
            }
            self.letters.push_str(word);
        }
        self.letters[start..].make_ascii_uppercase();
        Ok(())
    }

    fn bad_letter(&self, word: &str, at: usize) -> String {
        let letter = word[at..].chars().next().unwrap_or_default().escape_debug();
        // These six stand for a third of a protein's residues, and for no nucleotide.
        let amino_acids = word.bytes().filter(|byte| b"EFILPQ".contains(&byte.to_ascii_uppercase())).count();
        let advice = match amino_acids > 1 && amino_acids * 10 > word.len() {
            true => "this looks like protein, and only nucleotides are supported",
            false => "use A, C, G, T, U, an IUPAC ambiguity code, `-` or `?`",
        };
        format!("`{letter}` at site {} of `{}` is not a nucleotide; {advice}", self.letters.len() + at + 1, self.name)
    }
}

fn is_nexus(text: &str) -> bool {
    text.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus"))
}

fn check(records: &[Record]) -> Result<(), Fault> {
    let usual = usual_length(records.iter().map(|record| record.letters.len()));
    let mut lines = HashMap::new();
    for Record { name, line, letters } in records {
        if let Some(first) = lines.insert(name, line) {
            return Err((*line, format!("a second sequence named `{name}`; the first is on line {first}")));
        }
        if letters.len() != usual {
            let sites = letters.len();
            return Err((*line, format!("`{name}` has {sites} sites, and others have {usual}; align the sequences")));
        }
    }
    Ok(())
}

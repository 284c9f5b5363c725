//! The matrix of a NEXUS `data` or `characters` block (Maddison, Swofford and Maddison 1997, Systematic Biology 46:590).

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Fault, Record};
use crate::data::alignment::{letter, nucleotide};
use crate::data::newick;
use crate::data::tokens::Tokens;

/// Commands that a reader might expect to shape the analysis.
const UNUSED: [&str; 8] =
    ["charset", "charpartition", "exset", "eliminate", "taxset", "calibrate", "tipcalibration", "tree"];

/// The sequences, and those of [`UNUSED`] that the file has.
pub(super) fn parse(text: &str) -> Result<(Vec<Record>, Vec<&'static str>), Fault> {
    let mut words = Words { text, tokens: Tokens::new(text), counted: 0, line: 1 };
    let (mut format, mut records, mut unused, mut block) = (Format::default(), None, Vec::new(), String::new());
    words.next(&['['])?;
    while words.peek()?.is_some() {
        let command = words.next(&[';', '['])?.unwrap_or_default().to_lowercase();
        match (block.as_str(), command.as_str()) {
            (_, "begin") => block = words.next(&[';', '['])?.unwrap_or_default().to_lowercase(),
            ("data" | "characters" | "taxa", "dimensions" | "format") => format.read(&mut words)?,
            ("data" | "characters", "matrix") if records.is_some() => {
                return Err((words.line, "a second matrix; keep one alignment in a file".into()));
            }
            ("data" | "characters", "matrix") => records = Some(format.matrix(&mut words)?),
            _ => {}
        }
        unused.extend(UNUSED.iter().find(|name| **name == command && !unused.contains(*name)));
        while words.next(&[';', '['])?.is_some() {}
        words.eat(';')?;
    }
    Ok((records.ok_or((words.line, "no `data` or `characters` block has a `matrix`".into()))?, unused))
}

/// Tokens with their lines.
struct Words<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    counted: usize,
    /// The line of the latest token.
    line: u64,
}

impl<'a> Words<'a> {
    fn locate<T>(&mut self, result: Result<T, newick::Error>) -> Result<T, Fault> {
        let offset = self.tokens.offset();
        self.line += self.text[self.counted..offset].matches('\n').count() as u64;
        self.counted = offset;
        result.map_err(|error| (self.line, error.to_string()))
    }

    fn peek(&mut self) -> Result<Option<char>, Fault> {
        let next = self.tokens.peek();
        self.locate(next)
    }

    fn eat(&mut self, symbol: char) -> Result<bool, Fault> {
        let eaten = self.tokens.eat(symbol);
        self.locate(eaten)
    }

    fn next(&mut self, ends: &[char]) -> Result<Option<Cow<'a, str>>, Fault> {
        let word = self.tokens.name_until(ends);
        self.locate(word)
    }
}

/// What `dimensions` and `format` declare.
#[derive(Default)]
struct Format {
    taxa: Option<usize>,
    sites: Option<usize>,
    interleaved: bool,
    /// The file's symbols for a gap, a missing letter and a match, with `-`, `?` and `.` for them.
    symbols: Vec<(char, char)>,
}

impl Format {
    fn read(&mut self, words: &mut Words) -> Result<(), Fault> {
        while let Some(key) = words.next(&[';', '[', '='])? {
            let value = if words.eat('=')? { words.next(&[';', '['])? } else { None };
            let (key, value) = (key.to_lowercase(), value.unwrap_or_default().to_lowercase());
            let count = || value.parse().map_err(|_| (words.line, format!("`{key}` must be a whole number")));
            let mut symbol = |meaning| self.symbols.extend(value.chars().next().map(|symbol| (symbol, meaning)));
            match (key.as_str(), value.as_str()) {
                ("ntax", _) => self.taxa = Some(count()?),
                ("nchar", _) => self.sites = Some(count()?),
                ("interleave", _) => self.interleaved = value != "no",
                ("gap", _) => symbol('-'),
                ("missing", _) => symbol('?'),
                ("matchchar", _) => symbol('.'),
                ("datatype", "dna" | "rna" | "nucleotide") => {}
                ("datatype", _) => {
                    return Err((words.line, format!("the data type is `{value}`; only nucleotides are supported")));
                }
                ("transpose" | "nolabels" | "equate" | "tokens", "" | "yes") | ("labels", "no") | ("equate", _) => {
                    return Err((words.line, format!("the format `{key}` is not supported; export the file as FASTA")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn matrix(&self, words: &mut Words) -> Result<Vec<Record>, Fault> {
        let start = words.line;
        let sites = self.sites.ok_or((start, "`dimensions` must give `nchar` before the matrix".into()))?;
        let (mut records, mut places) = (Vec::<Record>::new(), HashMap::new());
        let (mut current, mut last_line) = (0, 0);
        while let Some(word) = words.next(&[';', '['])? {
            let line = words.line;
            let starts_line = std::mem::replace(&mut last_line, line) != line;
            // In a sequential matrix, a sequence can run over several lines.
            let continues = |record: &Record| {
                let is_letter = |c| "{}()".contains(c) || u8::try_from(c).ok().and_then(nucleotide).is_some();
                let letters = || word.chars().all(|c| is_letter(c) || self.meaning(c).is_some());
                !self.interleaved && record.letters.len() < sites && (record.letters.is_empty() || letters())
            };
            if starts_line && !records.last().is_some_and(continues) {
                current = *places.entry(word.clone()).or_insert(records.len());
                // A name that returns within the first block is a duplicate.
                if current == records.len() || !self.interleaved || self.taxa.is_some_and(|all| records.len() < all) {
                    current = records.len();
                    records.push(Record::new(&word, line)?);
                }
            } else {
                let letters = self.spell(&word, &records, current).map_err(|cause| (line, cause))?;
                records[current].extend(&letters, line)?;
            }
        }
        if words.peek()?.is_none() {
            return Err((words.line, "the file ends inside the matrix, which has no closing `;`".into()));
        }
        if let Some(Record { name, line, letters }) = records.iter().find(|record| record.letters.len() != sites) {
            let hint =
                if !self.interleaved && places.len() < records.len() { "; is `interleave` missing?" } else { "" };
            return Err((*line, format!("`{name}` has {} sites, and `nchar` is {sites}{hint}", letters.len())));
        }
        match self.taxa {
            Some(taxa) if taxa != records.len() => {
                Err((start, format!("the matrix has {} sequences, and `ntax` is {taxa}", records.len())))
            }
            _ => Ok(records),
        }
    }

    fn meaning(&self, symbol: char) -> Option<char> {
        self.symbols.iter().find(|(known, _)| *known == symbol.to_ascii_lowercase()).map(|&(_, meaning)| meaning)
    }

    /// The next letters of a record, with the file's own symbols and sets such as `{AG}` in their usual spelling.
    fn spell(&self, word: &str, records: &[Record], current: usize) -> Result<String, String> {
        let (mut letters, mut symbols) = (String::with_capacity(word.len()), word.chars());
        while let Some(symbol) = symbols.next() {
            letters.push(match (symbol, self.meaning(symbol)) {
                (_, Some('.')) => {
                    let above = records[0].letters.as_bytes().get(records[current].letters.len() + letters.len());
                    char::from(*above.ok_or(format!("`{symbol}` has no letter of the first sequence to match"))?)
                }
                ('{' | '(', _) => {
                    let (set, rest) = symbols.as_str().split_once(['}', ')']).unwrap_or_default();
                    let states =
                        set.bytes().filter(|&byte| byte != b',').try_fold(0, |all, byte| Some(all | nucleotide(byte)?));
                    symbols = rest.chars();
                    letter(
                        states.filter(|&set| set != 0).ok_or("write a set of nucleotides without spaces, as `{AG}`")?,
                    )
                }
                (_, meaning) => meaning.unwrap_or(symbol),
            });
        }
        Ok(letters)
    }
}

//! Sequences in XML, as an alignment.

use std::collections::HashSet;

use super::{Problem, Span};
use crate::data::{
    alignment::{Alignment, usual_length},
    alphabet::{Alphabet, Code},
};

/// A taxon's letters.
pub struct Letters<'a> {
    pub taxon: &'a str,
    pub span: Span,
    /// Each run of text, with its place in the file.
    pub runs: Vec<(usize, &'a str)>,
}

impl Letters<'_> {
    /// Its codes, or the first letter that has none. `codes` has those of the ASCII letters.
    fn codes(&self, codes: &[Option<Code>; 256]) -> Result<Vec<Code>, (char, Span)> {
        let mut row = Vec::with_capacity(self.runs.iter().map(|(_, text)| text.len()).sum());
        for (start, text) in &self.runs {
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

/// The error for a letter that an alphabet lacks.
fn foreign_letter(alphabet: &Alphabet, name: &str, (letter, span): (char, Span)) -> Problem {
    let (what, help) = match alphabet.name() {
        "nucleotide" => ("a nucleotide".into(), "use A, C, G, T, U, an IUPAC ambiguity code, `-` or `?`".into()),
        kind => (format!("a state of `{kind}` data"), format!("its states are {}", alphabet.states().join(", "))),
    };
    Problem::error(span, format!("`{letter}` in the sequence of `{name}` is not {what}")).with_help(help)
}

/// The alignment, which may be empty. Of several faults the last is returned, and the others join `problems`.
pub fn align(alphabet: &Alphabet, sequences: &[Letters], problems: &mut Vec<Problem>) -> Result<Alignment, Problem> {
    let codes = std::array::from_fn(|byte| alphabet.code(str::from_utf8(&[byte as u8]).ok()?));
    let read: Vec<_> = sequences.iter().map(|sequence| sequence.codes(&codes)).collect();
    let usual = usual_length(read.iter().flatten().map(Vec::len));
    let (mut names, mut rows, mut faults) = (HashSet::new(), Vec::new(), Vec::new());
    for (Letters { taxon, span, .. }, letters) in sequences.iter().zip(read) {
        match letters {
            _ if !names.insert(taxon) => {
                faults.push(Problem::error(span.clone(), format!("a second sequence for `{taxon}`")))
            }
            Err(letter) => faults.push(foreign_letter(alphabet, taxon, letter)),
            Ok(row) if row.len() != usual => {
                let message = format!("the sequence of `{taxon}` has {} sites, and most have {usual}", row.len());
                faults.push(Problem::error(span.clone(), message));
            }
            Ok(row) => rows.push(row),
        }
    }
    if let Some(last) = faults.pop() {
        problems.extend(faults);
        return Err(last);
    }
    Ok(Alignment { taxa: sequences.iter().map(|sequence| sequence.taxon.to_owned()).collect(), rows })
}

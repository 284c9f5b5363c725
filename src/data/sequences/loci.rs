//! The alignments of a PHYLIP, FASTA or NEXUS file.

use std::path::Path;
use std::sync::Arc;

use super::{Record, Sequences, is_nexus, phylip};
use crate::data::alignment::Alignment;
use crate::data::alphabet::Alphabet;
use crate::data::lines::{FileError, read_text};
use crate::data::patterns::Patterns;

/// One alignment of a file.
#[derive(Clone, Debug)]
pub struct Locus {
    /// The line at which it starts.
    pub line: u64,
    /// The line of each taxon's name.
    pub lines: Vec<u64>,
    /// Its sites. Where the file gives patterns, they have no order.
    pub patterns: Patterns,
}

impl Locus {
    /// Reads a file, whose content tells its format. Only PHYLIP holds several, or amino acids.
    pub fn read_all(path: &Path, alphabet: &Arc<Alphabet>) -> Result<Vec<Self>, FileError> {
        let text = read_text(path)?;
        let first = text
            .lines()
            .map(str::trim_start)
            .find(|line| line.starts_with(|it: char| it == '>' || it.is_ascii_digit()));
        if !is_nexus(&text) && !first.is_some_and(|line| line.starts_with('>')) {
            let blocks = phylip::parse(&text, alphabet).map_err(|(line, cause)| FileError::at(path, line, cause))?;
            if blocks.is_empty() {
                return Err(FileError::new(
                    path,
                    "expected PHYLIP, which starts with its numbers of sequences and sites, or FASTA or NEXUS",
                ));
            }
            return Ok(blocks.into_iter().map(|it| Self::new(it.line, it.records, it.counts, alphabet)).collect());
        } else if *alphabet != Alphabet::nucleotides() {
            return Err(FileError::new(path, "amino acids are read only in the PHYLIP format"));
        }
        Ok(vec![Self::new(1, Sequences::parse(path, &text)?.records, None, alphabet)])
    }

    fn new(line: u64, records: Vec<Record>, counts: Option<Vec<u64>>, alphabet: &Arc<Alphabet>) -> Self {
        let codes: Vec<_> =
            ('\0'..='\x7f').map(|letter| alphabet.code(&letter.to_string()).unwrap_or_default()).collect();
        let rows = records
            .iter()
            .map(|record| record.letters.bytes().map(|byte| codes[usize::from(byte)]).collect())
            .collect();
        let lines = records.iter().map(|record| record.line).collect();
        let alignment = Alignment { taxa: records.into_iter().map(|record| record.name).collect(), rows };
        let patterns = match counts {
            Some(counts) => Patterns::counted(alphabet.clone(), &alignment, counts.into_iter().enumerate()),
            None => Patterns::in_alphabet(alphabet.clone(), &alignment, 0..alignment.site_count()),
        };
        Self { line, lines, patterns }
    }
}

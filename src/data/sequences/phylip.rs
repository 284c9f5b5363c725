//! PHYLIP as PAML extends it: several alignments in one file, each perhaps as patterns with their counts.

use std::io::{self, Write};

use super::{Fault, Record, check};
use crate::data::alphabet::Alphabet;
use crate::data::patterns::MAX_SITES;

/// One alignment.
pub(super) struct Block {
    pub line: u64,
    pub records: Vec<Record>,
    /// The sites of each column, if the columns are patterns.
    pub counts: Option<Vec<u64>>,
}

/// The lines that are not blank, with their numbers.
type Lines<'a> = &'a [(u64, &'a str)];

struct Layout<'a> {
    line: u64,
    taxa: usize,
    columns: usize,
    alphabet: &'a Alphabet,
    is_letter: [bool; 256],
}

/// The numbers of sequences and of columns, and the options after them.
fn header(text: &str) -> Option<(usize, usize, String)> {
    let mut words = text.split(['*', '#']).next()?.split_whitespace();
    Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.collect::<String>().to_uppercase()))
}

/// Every alignment of a file. Titles and notes may stand between them.
pub(super) fn parse(text: &str, alphabet: &Alphabet) -> Result<Vec<Block>, Fault> {
    let lines = (1..).zip(text.lines().map(|text| text.trim_start_matches('\u{feff}').trim()));
    let lines: Vec<_> = lines.filter(|(_, text)| !text.is_empty()).collect();
    let is_letter =
        std::array::from_fn(|byte| byte < 128 && alphabet.code(&char::from(byte as u8).to_string()).is_some());
    let (mut rest, mut blocks) = (&lines[..], Vec::<Block>::new());
    while let Some(&(line, text)) = rest.split_off_first() {
        let Some((taxa, columns, options)) = header(text) else {
            let letters = text
                .split_whitespace()
                .filter(|word| word.len() >= 10 && word.bytes().all(|it| is_letter[usize::from(it)]));
            match blocks.last() {
                Some(last) if 2 * letters.map(str::len).sum::<usize>() >= last.records[0].letters.len().min(60) => {
                    return Err((
                        line,
                        format!("these letters go beyond what the header on line {} counts", last.line),
                    ));
                }
                _ => continue,
            }
        };
        if let Some(option) = options.chars().find(|option| !"ISP".contains(*option)) {
            return Err((
                line,
                format!("the option `{option}` is not supported; give each partition as an alignment of its own"),
            ));
        } else if taxa == 0 || columns == 0 {
            return Err((line, "an alignment needs a sequence and a site".into()));
        }
        let layout = Layout { line, taxa, columns, alphabet, is_letter };
        let records;
        (records, rest) = match options.contains('I') {
            true => layout.read(rest, true)?,
            // PHYLIP itself interleaves without saying so.
            false => layout.read(rest, false).or_else(|fault| layout.read(rest, true).map_err(|_| fault))?,
        };
        check(&records)?;
        let counts = options.contains('P').then(|| layout.counts(&mut rest)).transpose()?;
        blocks.push(Block { line, records, counts });
    }
    Ok(blocks)
}

impl Layout<'_> {
    fn read<'a>(&self, mut rest: Lines<'a>, is_interleaved: bool) -> Result<(Vec<Record>, Lines<'a>), Fault> {
        let (mut records, columns) = (Vec::<Record>::new(), self.columns);
        for turn in 0.. {
            let is_short = |index: &usize| records[*index].letters.len() < columns;
            let unfinished = match records.len() {
                count if !is_interleaved => count.checked_sub(1).filter(is_short),
                count if count == self.taxa => Some(turn % count).filter(is_short),
                _ => None,
            };
            if unfinished.is_none() && records.len() == self.taxa {
                break;
            }
            let Some(&(line, mut text)) = rest.split_off_first() else {
                return Err((
                    self.line,
                    format!("the file ends before these {} sequences of {columns} sites do", self.taxa),
                ));
            };
            if unfinished.is_none() {
                let name;
                (name, text) = self.split_name(text.trim_start_matches(['>', '=']).trim_start());
                records.push(Record::new(name, line)?);
            }
            let index = unfinished.unwrap_or(records.len() - 1);
            self.extend(&mut records, index, text).map_err(|cause| (line, cause))?;
        }
        match records.iter().find(|record| record.letters.len() != columns) {
            Some(odd) => Err((
                odd.line,
                format!("`{}` has {} sites, and its header says {columns}", odd.name, odd.letters.len()),
            )),
            None => Ok((records, rest)),
        }
    }

    /// A name ends at two blanks or a tab, as in PAML, or at one blank if only letters follow.
    fn split_name<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let are_letters = |rest: &str| {
            let mut letters = rest.bytes().filter(|byte| !byte.is_ascii_whitespace());
            rest.len() > self.columns.min(10) && letters.all(|it| it == b'.' || self.is_letter[usize::from(it)])
        };
        let ends = [text.find("  "), text.find('\t'), text.find(' ').filter(|&at| are_letters(&text[at..]))];
        text.split_at(ends.into_iter().flatten().min().unwrap_or(text.len()))
    }

    fn extend(&self, records: &mut [Record], index: usize, text: &str) -> Result<(), String> {
        for letter in text.chars().filter(|letter| !letter.is_whitespace() && !letter.is_ascii_digit()) {
            let (site, Record { name, .. }) = (records[index].letters.len(), &records[index]);
            let meant =
                if letter == '.' { records[0].letters.as_bytes().get(site).copied() } else { letter.try_into().ok() };
            let Some(byte) = meant.filter(|&byte| self.is_letter[usize::from(byte)]) else {
                let (kind, letter) = (self.alphabet.name(), letter.escape_debug());
                return Err(format!(
                    "`{letter}` at site {} of `{name}` is no {kind}; is that sequence shorter than its header says?",
                    site + 1
                ));
            };
            records[index].letters.push(byte.to_ascii_uppercase().into());
        }
        Ok(())
    }

    fn counts(&self, rest: &mut Lines) -> Result<Vec<u64>, Fault> {
        let mut counts = Vec::new();
        while counts.len() < self.columns {
            let cut = || (self.line, format!("the file ends before the counts of these {} patterns do", self.columns));
            let &(line, text) = rest.split_off_first().ok_or_else(cut)?;
            for word in text.split_whitespace() {
                let count =
                    word.parse::<f64>().ok().filter(|count| count.fract() == 0.0 && (0.0..=MAX_SITES).contains(count));
                let fault = || (line, format!("`{word}` is no count of one of the {} patterns", self.columns));
                counts.push(count.filter(|_| counts.len() < self.columns).ok_or_else(fault)? as u64);
            }
        }
        Ok(counts)
    }
}

/// Writes one alignment of named rows, with each column's sites if the columns are patterns.
pub fn write(out: &mut dyn Write, rows: &[(&str, String)], counts: Option<&[u64]>) -> io::Result<()> {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let columns = rows.first().map_or(0, |(_, letters)| letters.len());
    writeln!(out, "{} {columns}{}", rows.len(), if counts.is_some() { " P" } else { "" })?;
    rows.iter().try_for_each(|(name, letters)| writeln!(out, "{name:width$}  {letters}"))?;
    for line in counts.unwrap_or_default().chunks(20) {
        line.iter().try_for_each(|count| write!(out, " {count}"))?;
        writeln!(out)?;
    }
    writeln!(out)
}

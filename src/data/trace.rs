//! Reads BEAST's tab-separated `.log` files a row at a time, including those of a killed or running chain.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use super::lines::{FileError, Lines};

/// R's missing value. In a column of text it is a word like any other, such as North America.
pub const MISSING: &str = "NA";

/// A trace file, open after its header.
pub struct Reader {
    lines: Lines,
    comments: Vec<String>,
    labels: Vec<String>,
    kinds: Vec<Kind>,
    values: Vec<f64>,
}

/// What a column holds, by its first cell that is not `NA`.
#[derive(Clone)]
enum Kind {
    Unknown,
    Numbers,
    /// With that cell and its line.
    Text(String, u64),
}

/// One logged state.
#[derive(Debug)]
pub struct Row<'a> {
    /// The state's number.
    pub state: u64,
    /// A value for each label. Booleans read as 0 and 1, and `NA` and a column of text as NaN.
    pub values: &'a [f64],
}

impl Reader {
    /// Opens a file and reads its header.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let mut lines = Lines::open(path)?;
        let mut comments = Vec::new();
        if !advance_to_content(&mut lines, |comment| comments.push(comment.to_owned()))? {
            return Err(FileError::new(path, "this is no trace: it has no line of column names"));
        }
        let labels: Vec<String> = cells(&lines).skip(1).map(|cell| unquoted(cell).to_owned()).collect();
        if labels.is_empty() || cells(&lines).next().and_then(parse_number).is_some() {
            return Err(lines.error("this is no trace: expected `state` and column names, separated by tabs"));
        }
        Ok(Self { lines, comments, kinds: vec![Kind::Unknown; labels.len()], labels, values: Vec::new() })
    }

    /// The comments above the header, without their `#`.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The names of the columns after the state's.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Where each of another file's columns is in this one. Repeats of a label pair up in order.
    pub fn places_of(&self, labels: &[String], other: &Path) -> Result<Vec<usize>, FileError> {
        let error = |cause| FileError::new(self.lines.path(), format!("{cause} {}", other.display()));
        let mut unpaired: HashMap<&str, VecDeque<usize>> = HashMap::new();
        for (place, label) in self.labels.iter().enumerate() {
            unpaired.entry(label).or_default().push_back(place);
        }
        let pair = |label: &String| {
            let place = unpaired.get_mut(label.as_str()).and_then(VecDeque::pop_front);
            place.ok_or_else(|| error(format!("this log lacks column `{label}` of")))
        };
        let places = labels.iter().map(pair).collect::<Result<_, _>>()?;
        match unpaired.values().flatten().min() {
            Some(&extra) => Err(error(format!("column `{}` is not in", self.labels[extra]))),
            None => Ok(places),
        }
    }

    /// The text of the last row read, for each label.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        cells(&self.lines).skip(1)
    }

    /// Whether the rows so far show a column to hold text.
    pub fn holds_text(&self, place: usize) -> bool {
        matches!(self.kinds[place], Kind::Text(..))
    }

    /// Reads the next row. A last row without its line break may be cut inside a number, and is left out.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, FileError> {
        if !advance_to_content(&mut self.lines, |_| ())? {
            return Ok(None);
        }
        let lines = &self.lines;
        let (found, expected) = (cells(lines).count(), self.labels.len() + 1);
        if found != expected {
            return Err(lines.error(format!("this row has {found} columns, but the header has {expected}")));
        }
        let first = cells(lines).next().unwrap_or_default();
        let state =
            parse_state(first).ok_or_else(|| lines.error(format!("expected a state number, found `{first}`")))?;
        self.values.clear();
        for ((cell, label), kind) in cells(lines).skip(1).zip(&self.labels).zip(&mut self.kinds) {
            let fault = |cell: &str, line| {
                let advice = if cell.contains(',') { "; write decimals with a point, and no commas" } else { "" };
                FileError::at(lines.path(), line, format!("expected a number for {label}, found `{cell}`{advice}"))
            };
            if matches!(kind, Kind::Unknown) && cell != MISSING {
                // A number with commas, and a spreadsheet's `#NAME?`, are faulty numbers rather than text.
                let is_number = cell.starts_with('#') || parse_number(&cell.replace(',', "")).is_some();
                *kind = if is_number { Kind::Numbers } else { Kind::Text(cell.into(), lines.number()) };
            }
            self.values.push(match (&kind, parse_number(cell)) {
                // States may be called `2a` and `3`, but a fraction shows a column of numbers whose first is faulty.
                (Kind::Text(first, line), Some(number)) if number.fract().abs() > 0.0 => {
                    return Err(fault(first, *line));
                }
                (Kind::Text(..), _) => f64::NAN,
                (_, number) => number.ok_or_else(|| fault(cell, lines.number()))?,
            });
        }
        Ok(Some(Row { state, values: &self.values }))
    }
}

/// Moves to the next whole line that is neither blank nor a comment.
fn advance_to_content(lines: &mut Lines, mut on_comment: impl FnMut(&str)) -> Result<bool, FileError> {
    while lines.advance()? && lines.text().ends_with('\n') {
        let text = lines.text().trim();
        if let Some(comment) = text.strip_prefix('#').or_else(|| unquoted(text).strip_prefix('#')) {
            on_comment(comment.trim_start());
        } else if !text.is_empty() && !text.starts_with('[') {
            if text.contains(char::REPLACEMENT_CHARACTER) {
                return Err(lines.error("this line is not UTF-8; save the file in that encoding"));
            }
            return Ok(true);
        }
    }
    Ok(false)
}

/// BEAST pads formatted columns with spaces, and old versions end each line with a tab.
fn cells(lines: &Lines) -> impl Iterator<Item = &str> {
    lines.text().trim_end().split('\t').map(str::trim)
}

/// R quotes the names of columns, and a spreadsheet any comment that holds a comma.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// R writes state 100000 as `1e+05`. A spreadsheet's `1.23E+11` has lost digits, and is no state number.
fn parse_state(cell: &str) -> Option<u64> {
    let is_whole = |number: &f64| cell.contains("e+") && number.fract() == 0.0 && (0.0..1e15).contains(number);
    cell.parse().ok().or_else(|| cell.parse().ok().filter(is_whole).map(|number| number as u64))
}

fn parse_number(cell: &str) -> Option<f64> {
    match cell {
        MISSING => Some(f64::NAN),
        "true" | "TRUE" => Some(1.0),
        "false" | "FALSE" => Some(0.0),
        _ => cell.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::lines::file_with;

    fn rows(content: &str) -> Result<Vec<(u64, Vec<f64>)>, FileError> {
        let mut reader = Reader::open(file_with(content).path())?;
        let mut rows = Vec::new();
        while let Some(row) = reader.next_row()? {
            rows.push((row.state, row.values.to_vec()));
        }
        Ok(rows)
    }

    #[test]
    fn reads_java_numbers_despite_a_bom_crlf_and_padding() {
        let content = "\u{feff}# BEAST\r\n\r\nstate\ta\tb\t\r\n0\t1.0E-4  \t-Infinity\t\r\n3000000000\ttrue\t2\t\r\n";
        assert_eq!(rows(content).unwrap(), [(0, vec![1e-4, f64::NEG_INFINITY]), (3_000_000_000, vec![1.0, 2.0])]);
    }

    #[test]
    fn reads_what_r_and_spreadsheets_save() {
        let content = "\"# BEAST, by many\"\t\t\r\"state\"\t\"a\"\t\"b\"\r0\tNA\tTRUE\r1e+05\t2.5\tFALSE\r";
        assert_eq!(Reader::open(file_with(content).path()).unwrap().labels(), ["a", "b"]);
        let rows = rows(content).unwrap();
        assert!(rows[0].1[0].is_nan() && rows[0].1[1] == 1.0);
        assert_eq!(rows[1], (100_000, vec![2.5, 0.0]));
    }

    #[test]
    fn a_cut_file_gives_exactly_its_whole_rows() {
        let (header, body) = ("state\ta\n", "0\t1.25\n10\t2.75\n");
        for end in 0..=body.len() {
            let whole = body[..end].matches('\n').count();
            assert_eq!(
                rows(&format!("{header}{}", &body[..end])).unwrap(),
                [(0, vec![1.25]), (10, vec![2.75])][..whole]
            );
        }
    }

    #[test]
    fn a_column_of_text_reads_as_nan() {
        let rows = rows("state\tplace\tx\n0\t\"Peru\"\t1\n").unwrap();
        assert!(rows[0].1[0].is_nan() && rows[0].1[1] == 1.0);
    }

    #[test]
    fn only_comments_may_be_in_another_encoding() {
        let mut reader = Reader::open(file_with(b"# caf\xe9\nstate\tplace\n0\tPer\xfa\n").path()).unwrap();
        assert_eq!(reader.next_row().unwrap_err().line, Some(3));
        assert!(Reader::open(file_with(b"state\tage(Per\xfa)\n").path()).err().unwrap().cause.contains("UTF-8"));
    }

    #[test]
    fn errors_name_the_line_and_cause() {
        for (content, line, cause) in [
            ("# only a comment\n", None, "no line of column names"),
            ("#NEXUS\nBegin taxa;\n", Some(2), "separated by tabs"),
            ("0\t1\n1\t2\n", Some(1), "column names"),
            ("state\ta\tb\n0\t1\n1\t2\t3\n", Some(2), "has 2 columns, but the header has 3"),
            ("state\ta\n0\t1\n1\t1,5\n", Some(3), "a number for a, found `1,5`"),
            ("state\ta\n0\t-1,5\n1\t1,5\n", Some(2), "found `-1,5`; write decimals with a point"),
            ("state\ta\n0\t#NAME?\n1\t1.5\n", Some(2), "a number for a, found `#NAME?`"),
            ("state\ta\n0\t1.5x\n1\t1.5\n", Some(2), "a number for a, found `1.5x`"),
            ("state\ta\n1.23E+11\t1\n", Some(2), "a state number"),
            ("state\ta\n0\t1\nstate\ta\n", Some(3), "a state number"),
        ] {
            let error = rows(content).unwrap_err();
            assert!(error.line == line && error.cause.contains(cause), "{error}");
        }
    }
}

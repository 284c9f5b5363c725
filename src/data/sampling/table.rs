//! Dates in a table. The sequences' names show which separator and which column it has, so it needs no header.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::{Entry, Found, Spelling};
use crate::data::lines::{FileError, read_text};
use crate::data::sequences::{Record, Sequences};

/// Headings in lower case and without marks. A later list is used only if an earlier one is absent.
const DATE_HEADINGS: [&str; 3] = [
    "date collectiondate samplecollectiondate datecollected samplingdate sampledate isolationdate tipdate",
    "numdate decimaldate decimalyear",
    "year collectionyear samplingyear",
];
const AGE_HEADINGS: [&str; 1] = ["age ages sampleage tipage height bp ybp yearsbp agebp calbp"];

/// Parts of headings whose dates are not those of sampling.
const OTHER_EVENTS: [&str; 5] = ["submi", "release", "update", "publi", "creat"];

/// Reads the dates, or the ages, from the column with this heading or number, or else from the one that has them.
pub fn find(path: &Path, sequences: &Sequences, column: Option<&str>, ages: bool) -> Result<Found, FileError> {
    let records = &sequences.records;
    let (text, names) = (composed(&read_text(path)?), aliases(records));
    let mut table = Table::default();
    for separator in *b"\t;,| " {
        if table.taxa < records.len() {
            let other = Table::read(&text, separator, &names, column).map_err(|error| FileError::new(path, error))?;
            table = if other.taxa > table.taxa { other } else { table };
        }
    }
    if table.taxa == 0 {
        let cause = format!("no row has a sequence's name, such as `{}`, beside another cell", records[0].name);
        return Err(FileError::new(path, cause));
    }
    let column = table.date_column(column, ages).map_err(|cause| FileError::new(path, cause))?;
    let mut entries: Vec<Option<Entry>> = vec![None; records.len()];
    for row in &table.rows {
        let Some(&taxon) = names.get(row.cell(table.name_column)) else { continue };
        let text = table.date(row, column).map_err(|cause| FileError::at(path, row.line, cause))?;
        let name = &records[taxon].name;
        let first = entries[taxon].get_or_insert(Entry { name: name.clone(), text: text.clone(), line: row.line });
        if Spelling::of(&first.text) != Spelling::of(&text) {
            let cause = format!("`{name}` has the date `{text}` here, and `{}` on line {}", first.text, first.line);
            return Err(FileError::at(path, row.line, cause));
        }
    }
    if let Some(taxon) = entries.iter().position(Option::is_none) {
        let Record { name, line, .. } = &records[taxon];
        let (file, found, all) = (path.display(), table.taxa, records.len());
        let cause = format!("`{name}` has no row in {file}, which has {found} of the {all} names");
        return Err(FileError::at(&sequences.path, *line, cause));
    }
    let place = format!("column {} of {}", table.label(column), path.display());
    Ok(Found { path: path.to_owned(), place, entries: entries.into_iter().flatten().collect() })
}

/// What a table can call each sequence: its name, or a form of it that no other has.
fn aliases(records: &[Record]) -> HashMap<String, usize> {
    let mut forms = HashMap::new();
    for (taxon, Record { name, .. }) in records.iter().enumerate() {
        let name = composed(name);
        let parts = name.split('|').chain(name.split(' ').next()).filter(|part| Spelling::of(part).is_none());
        for form in parts.map(|part| part.trim().to_owned()).chain([name.replace(' ', "_"), name.replace('_', " ")]) {
            let owner = forms.entry(form).or_insert(Some(taxon));
            *owner = owner.filter(|&owner| owner == taxon);
        }
    }
    let unique =
        forms.into_iter().filter(|(form, _)| !form.is_empty()).filter_map(|(form, owner)| Some((form, owner?)));
    unique.chain(records.iter().map(|record| composed(&record.name)).zip(0..)).collect()
}

/// macOS writes an accent after its letter, and other systems write one character for both.
fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

fn plain(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn is_among(heading: &str, lists: &[&str]) -> bool {
    // A unit or a format can follow in brackets.
    let heading = plain(heading.split(['(', '[']).next().unwrap_or_default());
    lists.iter().flat_map(|list| list.split(' ')).any(|known| known == heading)
}

#[derive(Default)]
struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// The rows that name a sequence, under one separator.
#[derive(Default)]
struct Table {
    separator: u8,
    header: Row,
    rows: Vec<Row>,
    name_column: usize,
    /// How many sequences that column names.
    taxa: usize,
}

impl Table {
    fn read(text: &str, separator: u8, names: &HashMap<String, usize>, wanted: Option<&str>) -> csv::Result<Self> {
        let mut format = csv::ReaderBuilder::new();
        let mut reader = format.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let (mut table, mut named) = (Self { separator, ..Self::default() }, Vec::<HashSet<_>>::new());
        let (mut record, mut known_header) = (csv::StringRecord::new(), false);
        while reader.read_record(&mut record)? {
            let mut cells: Vec<_> = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect();
            if separator == b' ' {
                cells = regroup(cells, names);
            }
            // The reader's position lies before any empty lines.
            let skipped =
                |at: &csv::Position| text[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count();
            let row = Row { line: record.position().map_or(0, |at| at.line() + skipped(at) as u64), cells };
            let taxa: Vec<_> =
                row.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, names.get(cell)?))).collect();
            if row.cells.len() < 2 {
                continue;
            }
            if !taxa.is_empty() {
                named.resize_with(named.len().max(row.cells.len()), HashSet::new);
                taxa.into_iter().for_each(|(column, taxon)| _ = named[column].insert(taxon));
                table.rows.push(row);
            } else if table.rows.is_empty() && row.cells.iter().all(|cell| Spelling::of(cell).is_none()) {
                // Above the first sequence's row can stand a title, the header, and other samples' rows.
                let known = row.cells.iter().any(|cell| {
                    is_among(cell, &DATE_HEADINGS) || is_among(cell, &AGE_HEADINGS) || Some(cell.as_str()) == wanted
                });
                let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
                if known || !known_header && filled(&row) > filled(&table.header).max(1) {
                    (table.header, known_header) = (row, known);
                }
            }
        }
        let counts = named.iter().map(HashSet::len).enumerate();
        (table.name_column, table.taxa) = counts.rev().max_by_key(|&(_, count)| count).unwrap_or_default();
        Ok(table)
    }

    fn label(&self, column: usize) -> String {
        match self.header.cell(column) {
            "" => (column + 1).to_string(),
            heading => format!("`{heading}`"),
        }
    }

    fn headed(&self, heading: &str) -> Option<usize> {
        self.header.cells.iter().position(|cell| plain(cell) == plain(heading))
    }

    fn date_column(&self, wanted: Option<&str>, ages: bool) -> Result<usize, String> {
        let width = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let labels = |columns: &[usize]| columns.iter().map(|&at| self.label(at)).collect::<Vec<_>>().join(", ");
        let all: Vec<_> = (0..width).filter(|&column| column != self.name_column).collect();
        if let Some(wanted) = wanted {
            let numbered = wanted.parse::<usize>().ok().filter(|number| (1..=width).contains(number));
            let column = self.headed(wanted).or(numbered.map(|number| number - 1));
            return column.ok_or_else(|| format!("no column is `{wanted}`; beside the names are {}", labels(&all)));
        }
        let holds = |column: usize, test: fn(Spelling) -> bool| {
            self.rows.iter().filter_map(|row| Spelling::of(row.cell(column))).any(test)
        };
        let those = |test: &dyn Fn(usize) -> bool| all.iter().copied().filter(|&at| test(at)).collect::<Vec<_>>();
        let unclaimed = |column| {
            let heading = self.header.cell(column);
            !OTHER_EVENTS.iter().any(|event| plain(heading).contains(event)) && !is_among(heading, &AGE_HEADINGS)
        };
        let headings = if ages { &AGE_HEADINGS[..] } else { &DATE_HEADINGS };
        let by_heading = headings.iter().map(|list| those(&|column| is_among(self.header.cell(column), &[list])));
        let by_content = [
            those(&|column| !ages && unclaimed(column) && holds(column, Spelling::is_usual)),
            those(&|column| unclaimed(column) && holds(column, |_| true)),
            those(&|column| all.len() == 1 && unclaimed(column)),
        ];
        match by_heading.chain(by_content).find(|columns| !columns.is_empty()).as_deref() {
            Some(&[column]) => Ok(column),
            Some(several) => Err(format!("the dates can be in the columns {}; give --date-column", labels(several))),
            None => Err(format!(
                "found no sampling dates in the columns {}; give --date-column, or --ages for ages",
                labels(&all)
            )),
        }
    }

    /// A row's date, with any columns for its month and day.
    fn date(&self, row: &Row, column: usize) -> Result<String, String> {
        let (text, next) = (row.cell(column), row.cell(column + 1));
        let headed =
            |heading| self.headed(heading).map(|at| row.cell(at)).filter(|cell| !["", "NA", "?"].contains(cell));
        if self.headed("year") == Some(column) && !text.is_empty() {
            let parts = [Some(text), headed("month"), headed("day")];
            return Ok(parts.into_iter().map_while(|part| part).collect::<Vec<_>>().join("-"));
        }
        let spills = self.separator == b',' && row.cells.len() > self.header.cells.len();
        if spills && text.parse::<i64>().is_ok() && next.parse::<u64>().is_ok() {
            return Err(format!(
                "`{text},{next}` can be one number or two cells; use a decimal point, or add a header"
            ));
        }
        Ok(text.to_owned())
    }
}

/// The cells of a row that spaces separate, where a name or a date can have spaces of its own.
fn regroup(mut words: Vec<String>, names: &HashMap<String, usize>) -> Vec<String> {
    const LONGEST_NAME: usize = 32;
    words.retain(|word| !word.is_empty());
    let Some(count) = (1..words.len().min(LONGEST_NAME)).rfind(|&count| names.contains_key(&words[..count].join(" ")))
    else {
        return words;
    };
    let (name, rest) = (words[..count].join(" "), words[count..].join(" "));
    match Spelling::of(&rest) {
        Some(date) if !date.is_number() => vec![name, rest],
        _ => [&[name], &words[count..]].concat(),
    }
}

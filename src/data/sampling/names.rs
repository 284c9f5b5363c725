//! Dates in the sequences' names.

use std::collections::BTreeMap;
use std::fmt;

use super::{Entry, Found, Spelling};
use crate::data::lines::FileError;
use crate::data::sequences::{Record, Sequences};

/// Each is tried alone. A full stop is left out, since it would cut decimal years.
const SEPARATORS: [&str; 11] = ["|", "_", "/", "@", " ", ":", ";", ",", "#", "=", "-"];

/// For names in which the date has one separator before it and another after it.
const MIXED: &str = "|_/@ :;#=()[]";

/// Stands for all letters and [`MIXED`], to reach the number in `Kiev1979`.
const LETTERS: &str = "letters";

/// Where the user says that the dates are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search<'a> {
    /// The characters between fields.
    pub separators: Option<&'a str>,
    /// The field, from 1 for the first or from -1 for the last.
    pub field: Option<i32>,
    /// Whether to look for ages.
    pub ages: bool,
}

/// One field of every name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Field<'a> {
    number: i32,
    separators: &'a str,
}

/// How many names have a date in a field, and the sum of those dates' precisions.
#[derive(Clone, Copy, Default)]
struct Tally {
    names: usize,
    precision: usize,
}

/// Takes the field with the most precise dates. Every name must have one there, and no other field may disagree.
pub fn find(sequences: &Sequences, search: Search) -> Result<Found, FileError> {
    let Sequences { path, records, .. } = sequences;
    let mut tallies = search.tally(records, search.separators.as_ref().map_or(&SEPARATORS, std::slice::from_ref));
    if tallies.is_empty() && search.separators.is_none() {
        tallies = search.tally(records, &[MIXED]);
    }
    let advice = "give --date-field and --date-separator, or --dates FILE, or --no-dates if all are of one time";
    let best = tallies.iter().min_by_key(|(field, tally)| (usize::MAX - tally.precision, field.number.abs()));
    let (&best, tally) = best.ok_or_else(|| {
        let attached = search.tally(records, &[LETTERS]).values().any(|tally| tally.names == records.len());
        let hint = if attached { "for the numbers among their letters add --date-separator letters, or " } else { "" };
        FileError::new(path, format!("found no dates in the names; {hint}{advice}"))
    })?;
    let date = |field: Field, record: &Record| search.date(field.of(&record.name));
    if let Some(Record { name, line, .. }) = records.iter().find(|record| date(best, record).is_none()) {
        let (dated, all) = (tally.names, records.len());
        let cause = format!("`{name}` has no date in {best}, where {dated} of {all} have one; mend it, or {advice}");
        return Err(FileError::at(path, *line, cause));
    }
    for (&other, _) in tallies.iter().filter(|(_, tally)| tally.names == records.len()) {
        let disagree = |record: &&Record| match date(best, record).zip(date(other, record)) {
            Some((one, two)) if search.ages || one.precision() == two.precision() => one != two,
            Some((one, two)) => one.year().floor() != two.year().floor(),
            None => false,
        };
        if let Some(Record { name, line, .. }) = records.iter().find(disagree) {
            let [one, two] = [best, other].map(|field| {
                let Field { number, separators } = field;
                format!("`{}` (--date-field {number} --date-separator '{separators}')", field.of(name))
            });
            return Err(FileError::at(path, *line, format!("the date of `{name}` can be {one} or {two}; choose one")));
        }
    }
    let entry =
        |Record { name, line, .. }: &Record| Entry { name: name.clone(), text: best.of(name).into(), line: *line };
    Ok(Found { path: path.clone(), place: best.to_string(), entries: records.iter().map(entry).collect() })
}

impl Search<'_> {
    /// Any number counts once the user has pointed at it.
    fn date(self, text: &str) -> Option<Spelling> {
        let wanted =
            |date: &Spelling| if self.ages { date.is_number() } else { self.field.is_some() || date.is_usual() };
        Spelling::of(text).filter(wanted)
    }

    fn tally<'a>(self, records: &[Record], separators: &[&'a str]) -> BTreeMap<Field<'a>, Tally> {
        let mut tallies = BTreeMap::<_, Tally>::new();
        for (record, &separators) in records.iter().flat_map(|record| separators.iter().map(move |set| (record, set))) {
            let fields = split(&record.name, separators);
            for (place, date) in (0..).zip(&fields).filter_map(|(place, text)| Some((place, self.date(text)?))) {
                let numbers = [place + 1, place - fields.len() as i32].into_iter();
                for number in numbers.filter(|&number| self.field.is_none_or(|field| field == number)) {
                    let tally = tallies.entry(Field { number, separators }).or_default();
                    tally.names += 1;
                    tally.precision += date.precision();
                }
            }
        }
        tallies
    }
}

impl Field<'_> {
    fn of(self, name: &str) -> &str {
        let fields = split(name, self.separators);
        let place = if self.number > 0 { self.number - 1 } else { fields.len() as i32 + self.number };
        usize::try_from(place).ok().and_then(|place| fields.get(place)).map_or("", |field| field.trim())
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.number {
            -1 => write!(out, "the last field"),
            number @ ..0 => write!(out, "field {} from the end", -number),
            number => write!(out, "field {number}"),
        }?;
        write!(out, " of the names, split at `{}`", self.separators)
    }
}

/// A name's fields. A date that holds the separator, such as `2019_03_25`, is one field.
fn split<'a>(name: &'a str, separators: &str) -> Vec<&'a str> {
    let separates =
        |c: char| if separators == LETTERS { c.is_alphabetic() || MIXED.contains(c) } else { separators.contains(c) };
    let cuts = name.match_indices(separates).map(|(at, mark)| (at, at + mark.len()));
    let cuts: Vec<_> = [(0, 0)].into_iter().chain(cuts).chain([(name.len(), name.len())]).collect();
    let (mut fields, mut first) = (Vec::new(), 0);
    while first + 1 < cuts.len() {
        let joined = |count: usize| Some(&name[cuts[first].1..cuts.get(first + count)?.0]);
        let mark = |after: usize| &name[cuts[first + after].0..cuts[first + after].1];
        let is_date = |count: &usize| {
            let date = joined(*count).and_then(Spelling::of).filter(|date| date.is_usual());
            // `12/2019` and `2019_01` are as often an isolate's number beside its year.
            date.is_some_and(|date| match count {
                3 => mark(1) == mark(2) && !date.is_number(),
                _ => {
                    date.is_number() && mark(1) != " " || mark(1) == "-" && joined(1).is_some_and(|year| year.len() > 2)
                }
            })
        };
        let count = [3, 2].into_iter().find(is_date).unwrap_or(1);
        fields.extend(joined(count));
        first += count;
    }
    fields
}

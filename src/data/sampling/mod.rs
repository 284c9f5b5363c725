//! Finds when each sequence was sampled, in the names or in a table.

pub mod names;
mod spelling;
pub mod table;

use std::path::PathBuf;

use super::dates::decimal_year;
use super::lines::FileError;
use spelling::Spelling;

/// A larger number is no year. It is more likely an age, or a spreadsheet's count of days.
const LAST_YEAR: f64 = 2200.0;

/// Older than any sample, in any unit.
const MAX_AGE: f64 = 1e12;

/// The order in `03/04/2019`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DayOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// Each sequence's date as it is written.
#[derive(Debug)]
pub struct Found {
    /// The file that holds the dates.
    path: PathBuf,
    /// Where in it they stand, for a message.
    place: String,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    text: String,
    line: u64,
}

/// Each sequence's date.
#[derive(Debug)]
pub struct Sampling {
    /// The times, in the order of the sequences.
    pub times: Vec<Time>,
    /// Whether they are ages, which grow into the past.
    pub ages: bool,
    /// What was understood, for the user to check.
    pub account: String,
}

/// A decimal year or an age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// The time, which is the middle of an incomplete date's month or year.
    pub value: f64,
    /// The length of that month or year, or else zero.
    pub width: f64,
}

impl Sampling {
    /// The time from the first sample to the last.
    pub fn span(&self) -> f64 {
        let values = || self.times.iter().map(|time| time.value);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    }
}

impl Found {
    /// Reads the dates together, since one can settle what another means.
    pub fn read(&self, ages: bool, order: Option<DayOrder>) -> Result<Sampling, FileError> {
        let spell = |entry: &Entry| match Spelling::of(&entry.text) {
            Some(date) if ages && !date.is_number() => Err(self.error(entry, "is a date, and --ages expects a number")),
            Some(date) => Ok(date),
            None if ages => Err(self.error(entry, "is not an age")),
            None => Err(self.error(entry, "is not a date; write 2019-03-25, 2019-03, 2019 or 2019.23")),
        };
        let dates = self.entries.iter().map(spell).collect::<Result<Vec<_>, _>>()?;
        let order = order.or_else(|| {
            dates.iter().find_map(|date| match date {
                Spelling::Either([_, None]) => Some(DayOrder::Dmy),
                Spelling::Either([None, _]) => Some(DayOrder::Mdy),
                _ => None,
            })
        });
        let is_decimal = |mark| {
            let mut decimals = self.entries.iter().zip(&dates).filter(|(_, date)| matches!(date, Spelling::Decimal(_)));
            decimals.any(|(entry, _)| entry.text.rmatches(['.', ',']).next() == Some(mark))
        };
        let context = Context {
            ages,
            order,
            calendar: dates.iter().any(|date| !date.is_number()),
            years: !ages && dates.iter().any(|date| date.is_usual()),
            decimal_commas: is_decimal(","),
            decimal_points: is_decimal(".") || self.entries.iter().all(|entry| entry.text.contains('.')),
        };
        let time = |(entry, &date)| context.time(entry, date).map_err(|cause| self.error(entry, cause));
        let times = self.entries.iter().zip(&dates).map(time).collect::<Result<Vec<_>, _>>()?;
        Ok(Sampling { account: self.account(&context, &dates, &times), times, ages })
    }

    fn error(&self, Entry { name, text, line }: &Entry, cause: &str) -> FileError {
        let cause = match text.is_empty() {
            true => format!("`{name}` has no date in {}", self.place),
            false => format!("`{text}`, for `{name}` in {}, {cause}", self.place),
        };
        FileError::at(&self.path, *line, cause)
    }

    fn account(&self, context: &Context, dates: &[Spelling], times: &[Time]) -> String {
        let mut sorted: Vec<_> = times.iter().map(|time| time.value).zip(&self.entries).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [least, most] = [sorted[0], sorted[sorted.len() - 1]].map(|(value, Entry { text, .. })| {
            if text.parse() == Ok(value) { text.clone() } else { format!("{text} ({value:.3})") }
        });
        let kind = if context.ages { "Ages" } else { "Dates" };
        let mut account = format!("{kind} from {}: {least} to {most}", self.place);
        if dates.iter().any(|date| matches!(date, Spelling::Either(_))) {
            account += if context.order == Some(DayOrder::Mdy) { ", month before day" } else { ", day before month" };
        }
        if !context.ages && !context.years {
            account += ". Larger numbers are later; if they are ages, add --ages";
        }
        match times.iter().filter(|time| time.width > 0.0).count() {
            0 => account,
            count => format!("{account}. Incomplete dates, fixed at the middle of their month or year: {count}"),
        }
    }
}

/// What the options and the other dates say about a date.
struct Context {
    ages: bool,
    order: Option<DayOrder>,
    /// Whether some dates have months, so that a bare year is incomplete.
    calendar: bool,
    /// Whether some dates are recent years.
    years: bool,
    /// Whether `12,500` is known to be 12.5, and whether `12.500` is.
    decimal_commas: bool,
    decimal_points: bool,
}

impl Context {
    fn time(&self, entry: &Entry, date: Spelling) -> Result<Time, &'static str> {
        let digits = entry.text.bytes().take_while(u8::is_ascii_digit).count();
        let (start, width) = match date {
            Spelling::Marked(_)
                if !(if entry.text.contains(',') { self.decimal_commas } else { self.decimal_points }) =>
            {
                return Err("has a mark for either decimals or thousands; write 12.5 or 12500, not 12.500 or 12,500");
            }
            _ if date.year().abs() > MAX_AGE => return Err("is too large"),
            _ if self.ages && date.year() < 0.0 => return Err("is negative, which an age cannot be"),
            _ if self.ages => (date.year(), 0.0),
            _ if date.year() > LAST_YEAR => {
                return Err("is too large for a year; add --ages for ages, or save a spreadsheet's days as 2019-03-25");
            }
            _ if date.year() < 100.0
                && date.is_number()
                && (self.years && (1..=2).contains(&digits) || digits == 2 && entry.text.starts_with('0')) =>
            {
                return Err("lacks its century; write years with four digits");
            }
            Spelling::Whole(year) if self.calendar => (year, 1.0),
            Spelling::Whole(time) | Spelling::Decimal(time) | Spelling::Marked(time) => (time, 0.0),
            Spelling::Year(year) => (year.into(), 1.0),
            Spelling::Month(day) => (decimal_year(day), f64::from(day.days_in_month()) / f64::from(day.days_in_year())),
            Spelling::Day(day) => (decimal_year(day), 0.0),
            Spelling::Either([day_first, month_first]) => {
                let day = match self.order {
                    Some(DayOrder::Dmy) => day_first.ok_or("does not have the day first, unlike the other dates"),
                    Some(DayOrder::Mdy) => month_first.ok_or("does not have the month first, unlike the other dates"),
                    None => day_first.filter(|_| day_first == month_first).ok_or(
                        "can have the day or the month first, and no date settles it; add --date-order dmy or mdy",
                    ),
                };
                (decimal_year(day?), 0.0)
            }
        };
        Ok(Time { value: start + width / 2.0, width })
    }
}

//! The options that say where an alignment's dates are.

use std::path::PathBuf;

use crate::data::{
    lines::FileError,
    sampling::{DayOrder, Sampling, names, table},
    sequences::Sequences,
};

/// Where the sampling dates are, and how to read them.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Dates")]
pub struct DateOptions {
    /// A table of names and dates [default: dates in the names]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["date_field", "date_separator"])]
    pub(super) dates: Option<PathBuf>,
    /// The table's column of dates, by heading or number
    #[arg(long, value_name = "COLUMN", requires = "dates")]
    date_column: Option<String>,
    /// The field of the names that is the date: first, last, 2, or -2 from the end
    #[arg(long, value_name = "FIELD", allow_negative_numbers = true, value_parser = field)]
    date_field: Option<i32>,
    /// The characters between the fields of a name, or `letters`
    #[arg(long, value_name = "CHARACTERS")]
    date_separator: Option<String>,
    /// The order in dates such as 03/04/2019, where none of them settles it
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<DayOrder>,
    /// The numbers are ages before the present
    #[arg(long, conflicts_with = "date_order")]
    ages: bool,
    /// All sequences are of one time
    #[arg(long, conflicts_with_all = ["dates", "date_field", "date_separator", "date_order", "ages"])]
    no_dates: bool,
}

impl DateOptions {
    pub(super) fn read(&self, sequences: &Sequences) -> Result<Option<Sampling>, FileError> {
        let search =
            names::Search { separators: self.date_separator.as_deref(), field: self.date_field, ages: self.ages };
        let found = match &self.dates {
            _ if self.no_dates => return Ok(None),
            Some(path) => table::find(path, sequences, self.date_column.as_deref(), self.ages)?,
            None => names::find(sequences, search)?,
        };
        found.read(self.ages, self.date_order).map(Some)
    }
}

fn field(text: &str) -> Result<i32, &'static str> {
    match text.to_lowercase().as_str() {
        "first" => Ok(1),
        "last" => Ok(-1),
        number => number.parse().ok().filter(|&number| number != 0).ok_or("expected first, last, or a number but 0"),
    }
}

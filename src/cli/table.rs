//! Tables of text for a person to read.

use std::fmt::{self, Formatter};

/// The rows under their heading, in columns that `gap` parts. Those that `is_right` names line up on the right.
pub fn aligned(
    heading: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    gap: &str,
    is_right: impl Fn(usize) -> bool,
) -> String {
    let rows: Vec<Vec<String>> =
        [heading.iter().map(|&title| title.into()).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..heading.len()).map(width).collect();
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.chars().count());
        if is_right(column) { padding + cell } else { format!("{cell}{padding}") }
    };
    let line = |row: &Vec<String>| row.iter().enumerate().map(padded).collect::<Vec<_>>().join(gap);
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

/// Names go on the left, numbers line up on the right, and a remark ends the row.
pub fn write_table(out: &mut Formatter, heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> fmt::Result {
    out.write_str(&aligned(heading, rows, "  ", |column| (1..heading.len() - 1).contains(&column)))
}

/// Six significant figures, and two decimals at least so that large log densities can be told apart.
pub fn number(value: f64) -> String {
    match value.abs().log10().floor() {
        _ if value == 0.0 => "0".to_owned(),
        magnitude @ -2.0..9.0 => format!("{value:.*}", (5.0 - magnitude).max(2.0) as usize),
        _ => format!("{value:.5e}"),
    }
}

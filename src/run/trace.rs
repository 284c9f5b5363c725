//! Tab-separated traces.

use std::num::NonZeroU64;

use super::{
    Destination, Drawn, NumberFormat,
    ancestry::{Cell, Draws},
    number::append,
};
use crate::{
    evidence::path::Path,
    model::{Model, Statistic, TermId},
};

/// Something that has a value in each state.
#[derive(Clone, Debug)]
pub enum Quantity {
    /// One or more numbers.
    Statistic(Statistic),
    /// The sum of these terms' log densities.
    Density(Vec<TermId>),
    /// The five numbers of a path.
    Path(Path),
    /// A part of a history that is drawn for this likelihood.
    Drawn(TermId, Drawn),
}

impl Quantity {
    pub(super) fn for_each(&self, draws: &mut Draws, mut visit: impl FnMut(Cell)) {
        let (model, mut number) = (draws.model, |value| visit(Cell::Number(value)));
        match self {
            Self::Statistic(statistic) => statistic.for_each(model.inputs(), &mut number),
            Self::Density(terms) => number(model.log_density(terms)),
            Self::Path(path) => path.logged(model).into_iter().for_each(number),
            Self::Drawn(term, drawn) => draws.of(*term).for_each(drawn, visit),
        }
    }
}

/// The columns that show one quantity.
#[derive(Clone, Debug)]
pub struct Columns {
    /// One for each of its numbers.
    pub labels: Vec<String>,
    /// The quantity.
    pub quantity: Quantity,
    /// How its numbers are printed.
    pub format: NumberFormat,
    /// Shorter cells are padded to this.
    pub width: usize,
}

impl Columns {
    /// Columns of exact numbers, without padding.
    pub fn new(labels: Vec<String>, quantity: Quantity) -> Self {
        Self { labels, quantity, format: NumberFormat::Exact, width: 0 }
    }

    pub(super) fn push(&self, out: &mut String, cell: Cell) {
        match cell {
            Cell::Number(value) => self.format.push(out, value),
            Cell::Text(text) => out.push_str(text),
        }
    }
}

/// A table with a row for each sampled state.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Its file; otherwise it goes to the screen.
    pub destination: Option<Destination>,
    /// The states between rows; otherwise it has none.
    pub every: Option<NonZeroU64>,
    /// A further line of comment.
    pub title: Option<String>,
    /// What follows the state's number.
    pub columns: Vec<Columns>,
    /// Whose layout it has.
    pub layout: Layout,
}

/// The program whose traces a trace looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// BEAST 1's.
    Beast1,
    /// BEAST 2's.
    Beast2,
    /// MCMCTree's: no comments, and after this many states a row for the first and for each interval.
    Mcmctree(u64),
}

/// `text` without the tabs and line breaks that would split a cell.
pub(super) fn one_cell(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Trace {
    /// Appends the comments and the labels.
    pub fn push_header(&self, out: &mut String, comments: &[String]) {
        for comment in comments.iter().chain(&self.title).filter(|_| !matches!(self.layout, Layout::Mcmctree(_))) {
            append(out, format_args!("# {}\n", one_cell(comment)));
        }
        out.push_str(match self.layout {
            Layout::Beast1 => "state",
            Layout::Beast2 => "Sample",
            Layout::Mcmctree(_) => "Gen",
        });
        for Columns { labels, width, .. } in &self.columns {
            labels.iter().for_each(|label| append(out, format_args!("\t{:width$}", one_cell(label))));
        }
        out.push('\n');
    }

    /// Appends a row, without its line break.
    pub fn push_cells(&self, out: &mut String, state: u64, model: &Model) {
        append(
            out,
            format_args!("{}", if let Layout::Mcmctree(burn_in) = self.layout { state - burn_in } else { state }),
        );
        let mut draws = Draws::new(model, state);
        for columns in &self.columns {
            columns.quantity.for_each(&mut draws, |cell| {
                out.push('\t');
                let end = out.len() + columns.width;
                columns.push(out, cell);
                out.extend(std::iter::repeat_n(' ', end.saturating_sub(out.len())));
            });
        }
    }
}

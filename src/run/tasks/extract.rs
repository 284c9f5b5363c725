//! Some columns of some logs, without their burn-in.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
};

use crate::data::{lines::FileError, trace::Reader};

/// The states to pass over at the head of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Burnin {
    /// This many.
    Exactly(u64),
    /// This many if the log is longer, and otherwise a tenth of it.
    OrTenth(Option<u64>),
}

impl Burnin {
    /// The states to pass over, in a log whose rows span this many.
    pub(super) fn states(self, span: u64) -> u64 {
        match self {
            Self::Exactly(states) => states,
            Self::OrTenth(states) => states.filter(|&states| states < span).unwrap_or(span / 10),
        }
    }

    /// The rows that remain of some evenly spaced ones.
    pub(super) fn rows_left(self, rows: u64, span: u64) -> u64 {
        let spacing = (span / rows.saturating_sub(1).max(1)).max(1);
        rows.saturating_sub(self.states(span) / spacing)
    }
}

/// What a task reads.
#[derive(Clone, Debug)]
pub struct Extract {
    /// The logs, whose rows are pooled.
    pub files: Vec<PathBuf>,
    /// The columns, each with the place in the text that names it.
    pub labels: Vec<(String, Range<usize>)>,
    /// What to leave out of each log.
    pub burnin: Burnin,
}

/// The extract of one log.
pub(super) struct Table {
    /// The finite numbers of each column.
    pub columns: Vec<Vec<f64>>,
    /// The states from its first row to its last, burn-in included.
    pub span: u64,
    pub comments: Vec<String>,
}

impl Extract {
    pub(super) fn label(&self, index: usize) -> &str {
        &self.labels[index].0
    }

    pub(super) fn read(&self, file: &Path) -> Result<Table, FileError> {
        let mut reader = Reader::open(file)?;
        let known: HashMap<_, _> = reader.labels().iter().enumerate().rev().map(|(at, label)| (label, at)).collect();
        let find = |(label, _): &(String, _)| {
            known.get(label).copied().ok_or_else(|| FileError::new(file, format!("there is no column `{label}`")))
        };
        let places = self.labels.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let (mut columns, mut first, mut last) = (vec![Vec::new(); places.len()], None, 0);
        while let Some(row) = reader.next_row()? {
            last = row.state;
            first.get_or_insert(last);
            columns.iter_mut().zip(&places).for_each(|(column, &place)| column.push(row.values[place]));
        }
        let span = last.saturating_sub(first.unwrap_or(0));
        for (column, (label, _)) in columns.iter_mut().zip(&self.labels) {
            let rows = self.burnin.rows_left(column.len() as u64, span) as usize;
            column.drain(..column.len() - rows);
            if rows < 2 {
                let burnin = self.burnin.states(span);
                return Err(FileError::new(file, format!("fewer than two rows follow a burn-in of {burnin} states")));
            }
            if let Some(value) = column.iter().find(|value| !value.is_finite()) {
                return Err(FileError::new(file, format!("the column `{label}` holds {value}")));
            }
        }
        Ok(Table { columns, span, comments: reader.comments().to_vec() })
    }
}

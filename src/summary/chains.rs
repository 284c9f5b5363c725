//! The traces of one or more chains of the same analysis, in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::BurnIn;
use super::text::{self, Texts};
use crate::data::lines::FileError;
use crate::data::trace::Reader;

/// Traces that have the same columns.
#[derive(Clone, Debug)]
pub struct Chains {
    /// The names of the columns after the state's, in the first log's order.
    pub labels: Vec<String>,
    /// A trace for each log.
    pub chains: Vec<Chain>,
}

/// One chain's whole trace, with the place where its burn-in ends.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The state number of every row.
    pub states: Vec<u64>,
    /// For each of [`Chains::labels`], the value in every row. Text is NaN.
    pub columns: Vec<Vec<f64>>,
    /// The number of rows in the burn-in.
    pub discarded: usize,
}

impl Chains {
    /// Reads logs, which may have any number of rows, and marks the first `burn_in_share` of each as burn-in.
    pub fn read(logs: &[PathBuf], burn_in_share: f64) -> Result<Self, FileError> {
        Self::read_with(logs, BurnIn::Share(burn_in_share))
    }

    /// The same, for either kind of burn-in. It ends at the row where Tracer ends it.
    pub fn read_with(logs: &[PathBuf], burn_in: BurnIn) -> Result<Self, FileError> {
        Ok(Self::read_texts(logs, burn_in)?.0)
    }

    /// The same, with a column for each common value in the place of a column of text. It is named `LABEL=VALUE`, and
    /// is 1 in the rows that have the value, so its mean is the value's frequency.
    pub fn read_counting_text(logs: &[PathBuf], burn_in: BurnIn) -> Result<Self, FileError> {
        let (mut all, texts) = Self::read_texts(logs, burn_in)?;
        for column in (0..all.labels.len()).rev() {
            let kept = all.chains.iter().zip(&texts).map(|(chain, texts)| texts[column].after(chain.discarded));
            let kept: Vec<_> = kept.collect();
            let pooled = kept.concat();
            let values = text::common_values(&pooled);
            if values.is_empty() || kept.iter().any(|samples| samples.is_empty()) {
                continue;
            }
            let label = all.labels[column].clone();
            all.labels.splice(column..=column, values.iter().map(|value| text::label(&label, value)));
            for (chain, texts) in all.chains.iter_mut().zip(&texts) {
                let samples = texts[column].after(0);
                chain.columns.splice(column..=column, values.iter().map(|value| text::indicators(samples, value)));
            }
        }
        Ok(all)
    }

    /// Also gives the text of each chain's columns.
    pub(super) fn read_texts(logs: &[PathBuf], burn_in: BurnIn) -> Result<(Self, Vec<Vec<Texts>>), FileError> {
        let readers = logs.iter().map(|log| Reader::open(log)).collect::<Result<Vec<_>, _>>()?;
        let labels = readers.first().map(|first| first.labels().to_vec()).unwrap_or_default();
        let read = |reader| Chain::read(reader, &labels, &logs[0], burn_in);
        let chains: Vec<_> = readers.into_par_iter().map(read).collect();
        let (chains, texts) = chains.into_iter().collect::<Result<_, _>>()?;
        Ok((Self { chains, labels }, texts))
    }

    /// The place of the first column with each label.
    pub fn places(&self) -> HashMap<&str, usize> {
        self.labels.iter().enumerate().rev().map(|(place, label)| (label.as_str(), place)).collect()
    }

    /// The number of rows after the burn-in, in all chains.
    pub fn samples(&self) -> usize {
        self.chains.iter().map(|chain| chain.states.len() - chain.discarded).sum()
    }

    /// A column's values after the burn-in, for each chain.
    pub fn kept(&self, column: usize) -> Vec<&[f64]> {
        self.chains.iter().map(|chain| chain.kept(column)).collect()
    }

    /// A column's values after the burn-in, one chain after another.
    pub fn pooled(&self, column: usize) -> Vec<f64> {
        self.kept(column).concat()
    }
}

impl Chain {
    /// A column's values after the burn-in.
    pub fn kept(&self, column: usize) -> &[f64] {
        &self.columns[column][self.discarded..]
    }

    fn read(
        mut reader: Reader,
        labels: &[String],
        first: &Path,
        burn_in: BurnIn,
    ) -> Result<(Self, Vec<Texts>), FileError> {
        let places = reader.places_of(labels, first)?;
        let (mut states, mut columns) = (Vec::new(), vec![Vec::new(); labels.len()]);
        let mut texts = vec![Texts::default(); labels.len()];
        while let Some(row) = reader.next_row()? {
            states.push(row.state);
            columns.iter_mut().zip(&places).for_each(|(column, &place)| column.push(row.values[place]));
            if row.values.iter().any(|value| value.is_nan()) {
                let cells: Vec<_> = reader.cells().collect();
                for (texts, &place) in texts.iter_mut().zip(&places).filter(|pair| reader.holds_text(*pair.1)) {
                    texts.push(states.len() - 1, cells[place]);
                }
            }
        }
        Ok((Self { discarded: burn_in.rows_in_tracer(&states), states, columns }, texts))
    }
}

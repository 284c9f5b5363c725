//! The summary of a whole run, made from its files or kept as JSON.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chains::Chains;
use super::clades::{AncestralState, Clades};
use super::column::{Column, Estimate, Frequency, Values};
use super::{BurnIn, MIN_SAMPLES, text};
use crate::data::lines::FileError;

/// The version of the JSON layout. It changes when a field or its meaning does.
const FORMAT: u32 = 1;

/// All that a comparison needs to know of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(rename = "ferine_summary")]
    format: u32,
    /// The number of rows after the burn-in.
    pub rows: usize,
    /// The trace's columns, in order.
    pub columns: Vec<Column>,
    /// The clades, if the run's trees were read.
    pub topology: Option<Clades>,
    /// The states at those clades and at the root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<AncestralState>,
}

impl Summary {
    /// Gathers columns that were each summarised from `rows` samples.
    pub fn new(rows: usize, columns: Vec<Column>, topology: Option<Clades>) -> Self {
        Self { format: FORMAT, rows, columns, topology, states: Vec::new() }
    }

    /// Summarises a trace, and trees if given, without the first share `burn_in` of each.
    pub fn of_run(log: &Path, trees: Option<&Path>, burn_in: f64) -> Result<Self, FileError> {
        let (Chains { labels, chains }, texts) = Chains::read_texts(&[log.to_owned()], BurnIn::States(0))?;
        let (chain, rows) = (&chains[0], chains[0].states.len());
        let discarded = super::discarded(rows, burn_in);
        super::enough(rows - discarded, "rows").map_err(|cause| FileError::new(log, cause))?;
        let column = |(index, name): (usize, String)| match texts[0][index].after(discarded) {
            [] => Column::new(name, &chain.columns[index][discarded..]),
            samples => Column { name, values: Values::Text(text::categories(samples)) },
        };
        let columns = labels.into_par_iter().enumerate().map(column).collect();
        let (topology, states) = trees.map(|path| Clades::read(path, burn_in)).transpose()?.unzip();
        Ok(Self { states: states.unwrap_or_default(), ..Self::new(rows - discarded, columns, topology) })
    }

    /// Reads a summary that [`Summary::save`] wrote.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let text = std::fs::read_to_string(path).map_err(|cause| FileError::new(path, cause))?;
        let summary: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| FileError::at(path, cause.line() as u64, format!("this is no stored summary: {cause}")))?;
        summary.validate().map_err(|cause| FileError::new(path, cause))?;
        Ok(summary)
    }

    /// Writes JSON, replacing the file only once all of it is written.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let write = || {
            // A line for each column and clade keeps a stored summary readable in a diff.
            let json = serde_json::to_string(self)?;
            let json = json.replace(r#"{"name":"#, "\n{\"name\":").replace(r#"{"members":"#, "\n{\"members\":");
            let mut file = AtomicWriteFile::open(path)?;
            writeln!(file, "{}", json.replace(r#"],"topology":"#, "],\n\"topology\":"))?;
            file.commit()
        };
        write().map_err(|cause| FileError::new(path, cause))
    }

    /// Refuses values that no run gives, so that an edited file cannot make a comparison meaningless.
    fn validate(&self) -> Result<(), String> {
        if self.format != FORMAT {
            return Err(format!("this summary has format {}, and this version reads format {FORMAT}", self.format));
        }
        if self.rows < MIN_SAMPLES || self.topology.as_ref().is_some_and(|topology| topology.trees < MIN_SAMPLES) {
            return Err(format!("a summary needs at least {MIN_SAMPLES} samples"));
        }
        let is_estimate = |e: &Estimate| e.deviation > 0.0 && e.mixing.ess >= 1.0 && e.mixing.freedom >= 1.0;
        let is_frequency = |f: &Frequency| (0.0..=1.0).contains(&f.share) && f.ess.is_none_or(|ess| ess >= 1.0);
        for column in &self.columns {
            let is_possible = match &column.values {
                Values::Varying(of) => {
                    is_estimate(&of.mean) && of.spread.iter().all(is_estimate) && is_frequency(&of.off_median)
                }
                Values::Text(categories) => categories.iter().all(|category| is_frequency(&category.frequency)),
                Values::Constant(_) | Values::NotFinite => true,
            };
            if !is_possible {
                return Err(format!("column {} has an impossible deviation, frequency or ESS", column.name));
            }
        }
        for topology in self.topology.iter() {
            for clade in topology.clades.iter().chain(self.states.iter().map(|state| &state.clade)) {
                let has_taxa =
                    clade.members.is_sorted() && clade.members.iter().all(|&taxon| taxon < topology.taxa.len());
                if !has_taxa || !is_frequency(&clade.frequency) {
                    return Err(format!("clade {:?} has impossible members, frequency or ESS", clade.members));
                }
            }
        }
        Ok(())
    }
}

//! A log's columns with their statistics, and the table of them.

use std::path::PathBuf;

use maud::{Markup, html};
use rayon::prelude::*;

use super::number::{counted, estimate, grouped, interval, percent};

use crate::{
    data::lines::FileError,
    summary::{
        BurnIn,
        convergence::{self, Chains, ColumnDiagnosis, ENOUGH_ESS, HIGHEST_R_HAT, Statistics},
    },
};

/// One of an analysis's logs, from all its chains.
pub struct Log {
    pub files: Vec<PathBuf>,
    pub chains: Chains,
    pub columns: Vec<Column>,
    pub burn_in: f64,
}

/// What is known of a column, after the burn-in and over all chains.
pub struct Column {
    /// The id of its plots in the page.
    pub anchor: String,
    pub diagnosis: ColumnDiagnosis,
    pub statistics: Statistics,
}

impl Column {
    pub fn has_low_ess(&self) -> bool {
        self.diagnosis.ess.is_some_and(|ess| ess < ENOUGH_ESS)
    }

    pub fn has_high_r_hat(&self) -> bool {
        self.diagnosis.r_hat.is_some_and(|r_hat| r_hat > HIGHEST_R_HAT)
    }

    /// Whether it has numbers that vary.
    pub fn is_plotted(&self) -> bool {
        !self.diagnosis.is_constant && !self.statistics.median.is_nan()
    }

    /// Its label, which leads to its plots.
    pub fn link(&self) -> Markup {
        let label = &self.diagnosis.label;
        html! { @if self.is_plotted() { a href={ "#" (self.anchor) } { (label) } } @else { (label) } }
    }

    pub fn ess(&self) -> Markup {
        html! { @if let Some(ess) = self.diagnosis.ess { span.poor[self.has_low_ess()] { (grouped(ess as usize)) } } }
    }

    pub fn r_hat(&self) -> Markup {
        html! { @if let Some(it) = self.diagnosis.r_hat { span.poor[self.has_high_r_hat()] { (format!("{it:.3}")) } } }
    }

    fn cells(&self) -> Markup {
        let Statistics { mean, median, hpd, .. } = self.statistics;
        html! {
            @if self.is_plotted() {
                td { (estimate(mean, hpd)) } td { (estimate(median, hpd)) } td { (interval(hpd)) }
                td { (self.ess()) } td { (self.r_hat()) }
            } @else {
                td { (estimate(median, hpd)) }
                td.quiet colspan="4" { @if median.is_nan() { "no numbers" } @else { "constant" } }
            }
        }
    }
}

impl Log {
    /// Reads a file for each chain. `number` tells this log from the page's others.
    pub fn read(number: usize, files: &[PathBuf], burn_in: f64) -> Result<Self, FileError> {
        let chains = Chains::read_counting_text(files, BurnIn::Share(burn_in))?;
        if let Some(empty) = chains.chains.iter().position(|chain| chain.states.is_empty()) {
            return Err(FileError::new(&files[empty], "this log has no whole row yet"));
        }
        let column = |(index, diagnosis)| Column {
            anchor: format!("column-{number}-{index}"),
            diagnosis,
            statistics: Statistics::of(&chains.pooled(index)),
        };
        let columns = convergence::columns(&chains).into_par_iter().enumerate().map(column).collect();
        Ok(Self { files: files.to_vec(), chains, columns, burn_in })
    }

    /// Which samples the estimates rest on, as the end of a sentence.
    pub fn basis(&self) -> String {
        basis(counted(self.chains.samples(), "sample"), self.files.len(), self.burn_in)
    }

    pub fn table(&self) -> Markup {
        html! {
            table.numbers {
                caption {
                    "Posterior estimates from " (self.basis()) ". HPD: the shortest interval that holds 95% of the \
                    samples. ESS: the lower of Tracer's and Geyer's effective sample size. R-hat: rank-normalised and \
                    split (Vehtari et al. 2021). An asterisk marks an ESS below " (ENOUGH_ESS) " or an R-hat above "
                    (HIGHEST_R_HAT) "."
                }
                thead { tr { @for name in ["Column", "Mean", "Median", "95% HPD", "ESS", "R-hat"] { th { (name) } } } }
                tbody { @for column in &self.columns { tr { td { (column.link()) } (column.cells()) } } }
            }
        }
    }
}

/// Says where some samples come from, and what was discarded before them.
pub fn basis(samples: String, chains: usize, burn_in: f64) -> String {
    match (chains, percent(burn_in)) {
        (1, _) if burn_in == 0.0 => format!("all {samples}"),
        (1, share) => format!("{samples}, after a burn-in of {share}"),
        (_, share) => format!("{samples} of {chains} chains, after a burn-in of {share} in each"),
    }
}

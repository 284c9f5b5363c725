//! How far a run's chains have converged, from their logs.

use std::{fmt, path::PathBuf};

use crate::{
    data::lines::FileError,
    run::{Analysis, Destination},
    summary::convergence::{self, Chains, CladeDiagnosis, ColumnDiagnosis, ENOUGH_ESS, HIGHEST_R_HAT},
};

const BURN_IN: f64 = 0.1;

/// A list of columns names at most this many.
const NAMED: usize = 8;

/// The logs of a run's chains: for each log, a file for each chain.
pub struct Files {
    traces: Vec<Vec<PathBuf>>,
    trees: Vec<Vec<PathBuf>>,
}

/// Each chain's files, regrouped by log.
fn by_log<'a, Logs: Iterator<Item = &'a Destination>>(chains: impl Iterator<Item = Logs>) -> Vec<Vec<PathBuf>> {
    let mut logs: Vec<Vec<PathBuf>> = Vec::new();
    for (index, file) in chains.flat_map(Iterator::enumerate) {
        logs.resize(logs.len().max(index + 1), Vec::new());
        logs[index].push(file.path.clone());
    }
    logs.retain(|files| files.iter().all(|file| file.is_file() || !file.exists()));
    logs
}

impl Files {
    pub fn of(chains: &[&Analysis]) -> Self {
        let traces = chains.iter().map(|it| it.traces.iter().filter_map(|log| log.every.and(log.destination.as_ref())));
        let trees =
            chains.iter().map(|it| it.tree_logs.iter().filter_map(|log| log.every.and(log.destination.as_ref())));
        Self { traces: by_log(traces), trees: by_log(trees) }
    }

    pub fn has_trace(&self) -> bool {
        !self.traces.is_empty()
    }

    /// Reads the traces, and the trees if there is an ESS to reach or chains to compare.
    pub fn assess(&self, wanted: Option<f64>) -> Result<Health, FileError> {
        let chains = self.traces.first().map_or(1, Vec::len);
        let mut health =
            Health { wanted: wanted.unwrap_or(ENOUGH_ESS), chains, samples: 0, columns: vec![], clades: vec![] };
        for files in &self.traces {
            let chains = Chains::read(files, BURN_IN)?;
            health.samples = health.samples.max(chains.samples());
            health.columns.extend(convergence::columns(&chains));
        }
        for files in self.trees.iter().filter(|_| wanted.is_some() || chains > 1) {
            health.clades.push(convergence::clades(files, BURN_IN)?);
        }
        Ok(health)
    }
}

/// It prints as the summary at the end of a run.
pub struct Health {
    wanted: f64,
    chains: usize,
    samples: usize,
    columns: Vec<ColumnDiagnosis>,
    clades: Vec<CladeDiagnosis>,
}

impl Health {
    /// The ESS of each column, and of the clades, from the lowest up.
    fn sizes(&self) -> Vec<(&str, f64)> {
        let columns = self.columns.iter().filter_map(|column| Some((&column.label[..], column.ess?)));
        let mut sizes: Vec<_> =
            columns.chain(self.clades.iter().filter_map(|it| Some(("the clades", it.ess?)))).collect();
        sizes.sort_by(|a, b| a.1.total_cmp(&b.1));
        sizes
    }

    /// The R-hat of each column, from the highest down.
    fn r_hats(&self) -> Vec<(&str, f64)> {
        let mut r_hats: Vec<_> = self.columns.iter().filter_map(|it| Some((&it.label[..], it.r_hat?))).collect();
        r_hats.sort_by(|a, b| b.1.total_cmp(&a.1));
        r_hats
    }

    pub fn has_converged(&self) -> bool {
        self.samples as f64 >= self.wanted
            && self.sizes().iter().all(|size| size.1 >= self.wanted)
            && self.r_hats().iter().all(|r_hat| r_hat.1 <= HIGHEST_R_HAT)
            && self.clades.iter().all(|clades| clades.agree)
    }

    /// The worst figures, in a line.
    pub fn brief(&self) -> String {
        let mut parts = vec![format!("{} samples after a burn-in of {:.0}%", self.samples, 100.0 * BURN_IN)];
        parts.extend(self.sizes().first().map(|(label, ess)| format!("lowest ESS {ess:.0} ({label})")));
        parts.extend(self.r_hats().first().map(|(label, r_hat)| format!("highest R-hat {r_hat:.3} ({label})")));
        let gap = self.clades.iter().filter_map(|clades| clades.largest_gap).reduce(f64::max);
        parts.extend(gap.map(|gap| format!("clades' support differs by up to {gap:.2}")));
        parts.join("; ")
    }
}

/// The first few of some names.
pub fn some_of(mut names: Vec<String>) -> String {
    let more = names.split_off(names.len().min(NAMED)).len();
    names.join(", ") + &if more > 0 { format!(", and {more} more") } else { String::new() }
}

impl fmt::Display for Health {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}.", self.brief())?;
        let low = self.sizes().into_iter().filter(|size| size.1 < self.wanted);
        let low: Vec<_> = low.map(|(label, ess)| format!("{label} ({ess:.0})")).collect();
        if !low.is_empty() {
            writeln!(out, "ESS below {}: {}.", self.wanted, some_of(low))?;
        }
        let high = self.r_hats().into_iter().filter(|r_hat| r_hat.1 > HIGHEST_R_HAT && self.chains > 1);
        let high: Vec<_> = high.map(|(label, r_hat)| format!("{label} ({r_hat:.2})")).collect();
        if !high.is_empty() {
            writeln!(out, "The chains disagree, with R-hat above {HIGHEST_R_HAT}: {}.", some_of(high))?;
        }
        if self.clades.iter().any(|clades| !clades.agree) {
            writeln!(out, "The chains disagree on the clades, beyond Monte Carlo error.")?;
        }
        if !self.has_converged() {
            writeln!(out, "To go on, repeat the command with --resume --until-ess {}.", self.wanted)?;
        }
        Ok(())
    }
}

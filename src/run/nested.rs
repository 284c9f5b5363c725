//! The output of nested sampling: posterior samples in an analysis's logs, and a file of results.

use std::{fs::File, io::Write, num::NonZeroU64, path::Path};

use serde_json::json;

use super::{
    Analysis, Destination, Error, check_destinations,
    logs::{Logs, Writer},
};
use crate::evidence::nested::Outcome;

/// The files that nested sampling of an analysis will write.
#[derive(Debug)]
pub struct NestedOutput {
    analysis: Analysis,
    results: Destination,
}

impl NestedOutput {
    /// Shows that every file can be written. The results go beside the first log, or else to `fallback`.
    pub fn check(analysis: Analysis, fallback: Destination) -> Result<Self, Error> {
        let beside = |log: &Destination| Destination { path: log.path.with_extension("ns.json"), ..*log };
        let results = analysis.log_files().next().map_or(fallback, beside);
        check_destinations(analysis.log_files().chain([&results]))?;
        Ok(Self { analysis, results })
    }

    /// Creates the logs that do not exist, empty, so that another run sees whose they are.
    pub fn reserve(&self) -> Result<(), Error> {
        let mut absent = self.analysis.log_files().filter(|log| !log.path.exists());
        absent.try_for_each(|log| File::create(&log.path).map(drop).map_err(|source| Error::writing(&log.path, source)))
    }

    /// The file of results.
    pub fn results(&self) -> &Path {
        &self.results.path
    }

    /// Writes every sample to every log, numbered as the first log would number its rows. `comments` head each trace.
    pub fn write(self, outcome: &Outcome, comments: &[String]) -> Result<(), Error> {
        let results = json!({
            "log_marginal_likelihood": outcome.log_evidence, "information": outcome.information,
            "runs": outcome.runs, "runs_disagree": outcome.runs_disagree, "log_prior_share": outcome.confinement.log_share,
            "live_points": outcome.live_points, "replacements": outcome.replacements, "cycles": outcome.cycles,
            "correlation": outcome.correlation, "samples": outcome.samples.len(), "ess": outcome.ess,
        });
        self.results.write(|out| writeln!(out, "{results:#}"))?;

        let Analysis { mut model, traces, tree_logs, .. } = self.analysis;
        let mut writers = Writer::all(&traces, &tree_logs, &model);
        writers.retain(|writer| writer.destination().is_some());
        let spacing = writers.iter().find_map(Writer::every).map_or(1, NonZeroU64::get);
        let note = format!("Nested sampling: posterior samples in random order, ESS {:.0}, no burn-in", outcome.ess);
        let (comments, mut logs) = ([comments, &[note]].concat(), Logs::default());
        writers.into_iter().try_for_each(|writer| logs.open(writer, &model, &comments, None))?;
        outcome.samples.iter().zip(0u64..).try_for_each(|(state, row)| {
            model.state_mut().clone_from(state);
            model.reset();
            for index in 0..logs.writers.len() {
                let (writer, out) = logs.log(index);
                writer.push_record(out, row.saturating_mul(spacing), &model, String::new);
            }
            logs.write_files()
        })
    }
}

//! The output of nested sampling: posterior samples in an analysis's logs, and a file of results.

use std::{fs::File, io::Write, num::NonZeroU64, path::Path};

use serde_json::json;

use super::{Analysis, Destination, Error, check_destinations, output::RecordFile, trees::TreeWriter};
use crate::{
    evidence::nested::Outcome,
    model::{Model, State},
};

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
        let intervals = traces.iter().filter(|trace| trace.destination.is_some()).map(|trace| trace.every);
        let spacing =
            intervals.chain(tree_logs.iter().map(|log| log.every)).flatten().next().map_or(1, NonZeroU64::get);
        let note = format!("Nested sampling: posterior samples in random order, ESS {:.0}, no burn-in", outcome.ess);
        let (comments, samples) = ([comments, &[note]].concat(), (&outcome.samples[..], spacing));
        for trace in traces {
            let Some(Destination { path, .. }) = &trace.destination else { continue };
            let mut file = RecordFile::open(path, "", None)?;
            trace.push_header(&mut file.pending, &comments);
            write_samples(file, &mut model, samples, |out, number, model| {
                trace.push_cells(out, number, model);
                out.push('\n');
            })?;
        }
        for log in tree_logs {
            let mut writer = TreeWriter::new(log, &model);
            let Some(Destination { path, .. }) = &writer.log.destination else { continue };
            let mut file = RecordFile::open(path, writer.closing(), None)?;
            writer.push_header(&mut file.pending, &model);
            write_samples(file, &mut model, samples, |out, number, model| writer.push_tree(out, number, model))?;
        }
        Ok(())
    }
}

fn write_samples(
    mut file: RecordFile,
    model: &mut Model,
    (samples, spacing): (&[State], u64),
    mut push: impl FnMut(&mut String, u64, &Model),
) -> Result<(), Error> {
    samples.iter().zip(0u64..).try_for_each(|(state, row)| {
        model.state_mut().clone_from(state);
        model.reset();
        push(&mut file.pending, row.saturating_mul(spacing), model);
        file.flush()
    })
}

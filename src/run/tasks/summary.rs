//! Estimates from logs, in BEAST's words and layout.

use std::{fs::OpenOptions, io::Write, path::Path};

use serde::{Deserialize, Serialize};

use super::{Extract, extract::Table};
use crate::{
    data::lines::FileError,
    evidence::{
        Estimate,
        path::{Correction, Ladder, PosteriorEstimator},
    },
    run::{
        Console, Error,
        number::{exact, general},
    },
    sampler::Rng,
};

/// Starts the comment in which a path's log carries its correction.
const MARK: &str = "correction: ";

/// With fewer independent samples in a step, their autocorrelation is too poorly known for the standard error.
const ENOUGH_SAMPLES: f64 = 10.0;

/// An estimator. Those of a path read the power's column, and then delta's, or the source's and the destination's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summary {
    /// The trapezoid rule over the mean delta.
    PathSampling,
    /// Stepping stones from delta.
    SteppingStones,
    /// Stepping stones from the source and the destination.
    GeneralizedSteppingStones,
    /// A summary of the log likelihood, with this many bootstrap replicates.
    Posterior(PosteriorEstimator, usize),
}

/// A correction, with the labels of the delta, source and destination that it belongs to.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Annotation {
    columns: [String; 3],
    #[serde(flatten)]
    correction: Correction,
}

impl Annotation {
    pub(super) fn new(labels: &[String], correction: Correction) -> Self {
        Self { columns: std::array::from_fn(|index| labels[index].clone()), correction }
    }

    pub(super) fn to_comment(&self) -> String {
        format!("{MARK}{}", serde_json::to_string(self).expect("names and numbers can be serialised"))
    }

    /// The correction in a log for the columns that are read.
    fn find(table: &Table, extract: &Extract) -> Option<Correction> {
        let read = || extract.labels[1..].iter().map(|(label, _)| label);
        let all = table.comments.iter().filter_map(|line| serde_json::from_str::<Self>(line.strip_prefix(MARK)?).ok());
        let mut fitting = all.filter(|known| read().eq(&known.columns[..1]) || read().eq(&known.columns[1..]));
        fitting.next().map(|known| known.correction)
    }
}

impl Summary {
    /// Prints the result, and appends it to a file.
    pub(super) fn report(
        self,
        extract: &Extract,
        file: Option<&Path>,
        is_resumed: bool,
        rng: &mut Rng,
        console: &mut dyn Console,
    ) -> Result<(), Error> {
        let tables = extract.files.iter().map(|file| extract.read(file)).collect::<Result<Vec<_>, FileError>>()?;
        let (text, warnings) = match self {
            Self::Posterior(estimator, replicates) => {
                (posterior_line(estimator, replicates, extract, &tables[0], rng), Vec::new())
            }
            _ => {
                let ladder = ladder(&tables);
                (self.path_report(&ladder, extract, &tables), warnings(&ladder))
            }
        };
        console.print(&format!("\n{text}\n")).map_err(Error::Console)?;
        warnings.iter().for_each(|warning| console.warn(warning));
        let Some(path) = file else { return Ok(()) };
        let text = warnings.iter().fold(text, |text, warning| format!("{text}warning: {warning}\n"));
        if is_resumed && std::fs::read_to_string(path).is_ok_and(|old| old.contains(&text)) {
            return Ok(());
        }
        let opened = OpenOptions::new().append(true).create(true).open(path);
        opened.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|source| Error::writing(path, source))
    }

    fn path_report(self, ladder: &Ladder, extract: &Extract, tables: &[Table]) -> String {
        let rungs = &ladder.0;
        let (heading, levels, parts, raw): (_, Vec<f64>, Vec<f64>, Estimate) = if self == Self::PathSampling {
            (
                "Mean",
                ladder.means().iter().map(|mean| mean.value).collect(),
                ladder.trapezoids(),
                ladder.path_sampling(),
            )
        } else {
            let stones = ladder.stones();
            let largest = rungs.iter().map(|rung| rung.deltas.iter().copied().fold(f64::NEG_INFINITY, f64::max));
            ("Max", largest.collect(), stones.iter().map(|stone| stone.value).collect(), ladder.stepping_stones())
        };
        let mut text = format!("PathParameter\t{heading}PathLikelihood\tMLContribution\n");
        for (rank, (rung, &level)) in rungs.iter().zip(&levels).enumerate() {
            let part = parts.get(rank).map_or(String::new(), |&part| general(part));
            text += &format!("{}\t{}\t{part}\n", general(rung.power), general(level));
        }
        let (method, columns) = match self {
            Self::PathSampling => ("path", extract.label(1).to_owned()),
            Self::SteppingStones => ("stepping stone", extract.label(1).to_owned()),
            _ => ("generalized stepping stone", format!("({} - {})", extract.label(1), extract.label(2))),
        };
        let Correction { log_factor, notes } = pooled_correction(extract, tables);
        let result = raw + log_factor.unwrap_or_default();
        text +=
            &format!("\nlog marginal likelihood (using {method} sampling) from {columns} = {}\n", exact(result.value));
        text += &format!("standard error = {}\n", general(result.error));
        match (log_factor, self == Self::GeneralizedSteppingStones) {
            (Some(factor), generalized) if generalized || factor.value != 0.0 => {
                text += &format!("uncorrected for the priors' constants, as in BEAST = {}\n", exact(raw.value));
            }
            (None, true) => {
                text += "note: no correction is known, so any unnormalised prior or working prior shifts this value\n"
            }
            _ => {}
        }
        text.extend(notes.iter().map(|note| format!("note: {note}\n")));
        if self == Self::PathSampling {
            let (from, to) = (general(rungs[1].power), general(rungs[rungs.len() - 2].power));
            let area = general(parts[1..].iter().fold(0.0, |sum, part| sum + part));
            text += &format!("\nInner area for path parameter in ({from},{to}) = {area}\n");
        }
        text
    }
}

fn ladder(tables: &[Table]) -> Ladder {
    let sample = |columns: &[Vec<f64>], row: usize| {
        (columns[0][row], columns[1][row] - columns.get(2).map_or(0.0, |destination| destination[row]))
    };
    let rows = tables.iter().flat_map(|table| (0..table.columns[0].len()).map(|row| sample(&table.columns, row)));
    Ladder::new(rows.collect())
}

/// The mean of the logs' corrections, if each has one. Their errors need not be independent.
fn pooled_correction(extract: &Extract, tables: &[Table]) -> Correction {
    let (mut log_factor, mut notes, count) = (Some(Estimate::default()), Vec::new(), tables.len() as f64);
    for own in tables.iter().map(|table| Annotation::find(table, extract).unwrap_or_default()) {
        log_factor = log_factor
            .zip(own.log_factor)
            .map(|(sum, own)| Estimate { value: sum.value + own.value / count, error: sum.error + own.error / count });
        let new: Vec<_> = own.notes.into_iter().filter(|note| !notes.contains(note)).collect();
        notes.extend(new);
    }
    Correction { log_factor, notes }
}

/// Why a path's powers give no marginal likelihood, if they do not reach both its ends.
pub(super) fn shortfall(least: f64, most: f64) -> Option<String> {
    let message = || format!("the steps cover theta from {least} to {most}, and a marginal likelihood needs 0 to 1");
    (least != 0.0 || most != 1.0).then(message)
}

fn warnings(ladder: &Ladder) -> Vec<String> {
    let (rungs, thin, ess) = (&ladder.0, ladder.thin_overlaps(), ladder.typical_ess());
    let mut warnings = Vec::from_iter(shortfall(rungs[0].power, rungs[rungs.len() - 1].power));
    if let Some(&(rank, size)) = thin.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        let advice =
            if rank == 0 { "raise `pathSteps`, or use betaQuantile with a lower `alpha`" } else { "raise `pathSteps`" };
        warnings.push(format!(
            "{} of {} steps overlap too little with the next, so the result may be off by more than its standard error. \
             From theta {} to {}, {size:.1} of {} samples carry the weight; {advice}",
            thin.len(),
            rungs.len() - 1,
            general(rungs[rank].power),
            general(rungs[rank + 1].power),
            rungs[rank].deltas.len(),
        ));
    }
    if let Some((rank, gap)) = ladder.worst_miss().filter(|_| thin.is_empty()) {
        warnings.push(format!(
            "the steps at theta {} and {} overlap too little: the first misses what the second holds, which takes \
             about {gap:.1} off stepping stones; raise `pathSteps` or the estimator's `chainLength`",
            general(rungs[rank].power),
            general(rungs[rank + 1].power),
        ));
    }
    if let Some(lag) = ladder.lag() {
        warnings.push(format!(
            "the steps have not settled: their first halves give {lag:.1} more than their second, which the standard \
             error includes; raise the estimator's `chainLength` or `burnin`"
        ));
    }
    if ess < ENOUGH_SAMPLES {
        warnings.push(format!(
            "a typical step is worth only {ess:.1} independent samples, so the standard error is unreliable; \
             raise the estimator's `chainLength`"
        ));
    }
    warnings
}

fn posterior_line(
    estimator: PosteriorEstimator,
    replicates: usize,
    extract: &Extract,
    table: &Table,
    rng: &mut Rng,
) -> String {
    let name = match estimator {
        PosteriorEstimator::Harmonic => "log marginal likelihood (using harmonic mean)",
        PosteriorEstimator::Smoothed => "log marginal likelihood (using smoothed harmonic mean)",
        PosteriorEstimator::Aicm => "AICM",
    };
    let (estimate, burnin) =
        (estimator.estimate(&table.columns[0], replicates, rng), extract.burnin.states(table.span));
    match replicates {
        0 | 1 => format!("{name} from {} = {:.4}            burnin={burnin}\n", extract.label(0), estimate.value),
        _ => format!("{name} from {} = {estimate:.4} burnin={burnin} replicates={replicates}\n", extract.label(0)),
    }
}

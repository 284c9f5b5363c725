//! The summary as tables for a person to read.

use std::fmt::{self, Display, Formatter};

use super::{Column, Findings};
use crate::cli::table::{number, write_table};
use crate::summary::MIN_SAMPLES;
use crate::summary::convergence::{CladeDiagnosis, ENOUGH_ESS, HIGHEST_R_HAT};

const HEADER: [&str; 10] = ["", "Mean", "Error", "SD", "Median", "95% HPD from", "to", "ESS", "R-hat", ""];

impl Display for Findings {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (index, part) in self.parts().enumerate() {
            let states = part.states.map(|[first, last]| format!(", states {first} to {last}")).unwrap_or_default();
            let (gap, file) = (if index == 0 { "" } else { "\n" }, &part.file);
            writeln!(out, "{gap}{file}: {} samples{states}, after a burn-in of {}\n", part.samples, part.discarded)?;
            write_table(out, &HEADER, part.columns.iter().map(row))?;
        }
        self.clades.as_ref().map_or(Ok(()), |clades| write_clades(out, clades))
    }
}

fn row(column: &Column) -> Vec<String> {
    let of = &column.statistics;
    let values = [of.mean, of.standard_error, of.deviation, of.median, of.hpd[0], of.hpd[1]];
    let shown = if column.is_constant { 1 } else { values.len() };
    let mut cells = vec![column.label.clone()];
    let cell = |(index, &value): (usize, &f64)| (index < shown && !value.is_nan()).then(|| number(value));
    cells.extend(values.iter().enumerate().map(|value| cell(value).unwrap_or_default()));
    cells.push(of.ess.map(|ess| format!("{ess:.1}")).unwrap_or_default());
    cells.push(column.r_hat.map(|r_hat| format!("{r_hat:.3}")).unwrap_or_default());
    cells.push(remark(column));
    cells
}

fn remark(column: &Column) -> String {
    let sampling = match column.cautious_ess {
        _ if column.is_constant => Some("constant".into()),
        None => Some("no numbers".into()),
        _ if column.statistics.ess.is_some_and(|ess| ess < ENOUGH_ESS) => Some("low ESS".into()),
        Some(ess) => (ess < ENOUGH_ESS).then(|| format!("ESS may be only {:.0}", ess.floor())),
    };
    let agreement = column.r_hat.is_some_and(|r_hat| r_hat > HIGHEST_R_HAT).then(|| "high R-hat".into());
    [sampling, agreement].into_iter().flatten().collect::<Vec<String>>().join(", ")
}

fn write_clades(out: &mut Formatter, clades: &CladeDiagnosis) -> fmt::Result {
    match clades.ess {
        None => writeln!(out, "\nNo clade is uncertain."),
        Some(0.0) => writeln!(out, "\nThe clades cannot be judged: a chain has fewer than {MIN_SAMPLES} trees."),
        Some(ess) => writeln!(out, "\nNine in ten uncertain clades have an ESS of {:.0} or more.", ess.floor()),
    }?;
    let Some((gap, asdsf)) = clades.largest_gap.zip(clades.asdsf) else { return Ok(()) };
    let verdict = if clades.agree { "agree" } else { "disagree" };
    writeln!(out, "The chains {verdict} on the clades: the largest gap is {gap:.3}, and the ASDSF {asdsf:.4}.")
}

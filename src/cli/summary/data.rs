//! The summary as tab-separated values, with every digit.

use std::io::{self, Write};

use super::{Args, Column, Findings};
use crate::run::exact;

const HEADER: &str = "file label samples mean standard_error deviation median hpd_lower hpd_upper half_hpd_lower \
    half_hpd_upper ess cautious_ess r_hat";

/// Writes a row for each column of each log, and of all together.
pub(super) fn write_tsv(out: &mut dyn Write, findings: &Findings) -> io::Result<()> {
    let mut rows = tab_separated(out);
    rows.write_record(HEADER.split(' '))?;
    for part in findings.parts() {
        for Column { label, statistics: of, cautious_ess, r_hat, .. } in &part.columns {
            let location = [of.mean, of.standard_error, of.deviation, of.median];
            let mixing = [of.ess, *cautious_ess, *r_hat].map(|value| value.unwrap_or(f64::NAN));
            let values = location.into_iter().chain(of.hpd).chain(of.half_hpd).chain(mixing).map(exact);
            rows.write_record([part.file.clone(), label.clone(), part.samples.to_string()].into_iter().chain(values))?;
        }
    }
    rows.flush()
}

/// Writes a row for each log, under the headings of `loganalyser -short`.
pub(super) fn write_short(out: &mut dyn Write, findings: &Findings, args: &Args) -> io::Result<()> {
    let mut rows = tab_separated(out);
    for (index, log) in findings.logs.iter().enumerate() {
        let mut cells = vec![("file".to_owned(), log.file.clone())];
        for Column { label, statistics: of, .. } in &log.columns {
            let fields = [
                (true, "", of.mean),
                (args.standard_error, " stdErr", of.standard_error),
                (args.hpd, " hpdLower", of.hpd[0]),
                (args.hpd, " hpdUpper", of.hpd[1]),
                (args.ess, " ESS", of.ess.unwrap_or(f64::NAN)),
            ];
            let wanted = fields.into_iter().filter(|&(is_wanted, ..)| is_wanted);
            cells.extend(wanted.map(|(_, suffix, value)| (format!("{label}{suffix}"), exact(value))));
        }
        let lowest = log.columns.iter().filter_map(|column| column.statistics.ess).fold(f64::NAN, f64::min);
        cells.push(("minESS".into(), exact(lowest)));
        cells.extend(log.states.map(|[_, last]| ("chainLength".into(), last.to_string())));
        if index == 0 {
            rows.write_record(cells.iter().map(|(heading, _)| heading))?;
        }
        rows.write_record(cells.iter().map(|(_, value)| value))?;
    }
    rows.flush()
}

fn tab_separated(out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().delimiter(b'\t').from_writer(out)
}

//! The tables and the verdict that `ferine compare` prints.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use crate::cli::table::{number, write_table};
use crate::report::number::counted;
use crate::summary::Summary;
use crate::summary::clades::RAREST_KEPT;
use crate::summary::compare::{CladeFinding, ColumnFinding, Comparison, Outcome, TopologyFinding};

const RUN_NAMES: [&str; 2] = ["A", "B"];
/// Below this ESS, only a bias of about a standard deviation or more would show.
const LOW_ESS: f64 = 100.0;
/// How many clades are listed when few differ, and when many do.
const CLADES_SHOWN: (usize, usize) = (5, 25);
const TAXA_SHOWN: usize = 4;

/// A comparison, ready to print.
pub(super) struct Report<'a> {
    pub(super) paths: [&'a Path; 2],
    pub(super) runs: [&'a Summary; 2],
    pub(super) comparison: &'a Comparison,
    pub(super) min_ess: f64,
}

impl Report<'_> {
    pub(super) fn passes(&self) -> bool {
        self.comparison.differences() == 0 && self.columns_below(self.min_ess) == 0
    }

    fn columns_below(&self, ess: f64) -> usize {
        self.comparison.columns.iter().filter(|column| is_below(&column.outcome, ess)).count()
    }

    fn column_row(&self, column: &ColumnFinding) -> Vec<String> {
        let differs = self.comparison.column_differs(&column.outcome);
        let mut cells = vec![column.name.clone()];
        let remark = match &column.outcome {
            Outcome::Tested { mean, spread } => {
                cells.extend(mean.values.map(number));
                cells.push(format!("{:+.1}", mean.distance));
                if let Some(spread) = spread {
                    cells.push(format!("{:.2}", spread.values[1] / spread.values[0]));
                    cells.push(format!("{:+.1}", spread.distance));
                }
                cells.resize(6, String::new());
                cells.extend(mean.ess.map(|ess| format!("{ess:.0}")));
                match (self.comparison.fails(mean), differs) {
                    (true, _) => "mean".to_owned(),
                    (false, true) => "spread".to_owned(),
                    _ if is_below(&column.outcome, self.min_ess.max(LOW_ESS)) => "low ESS".to_owned(),
                    _ => String::new(),
                }
            }
            Outcome::Constant(values) => {
                cells.extend(values.map(number));
                "constant".to_owned()
            }
            Outcome::Stuck(run) => format!("never moves in {}", RUN_NAMES[*run]),
            Outcome::Missing(run) => format!("missing from {}", RUN_NAMES[*run]),
            Outcome::NotFinite(run) => format!("not always a finite number in {}", RUN_NAMES[*run]),
            Outcome::NotComparable => "not compared: not always a finite number".to_owned(),
        };
        cells.resize(8, String::new());
        cells.push(if differs { format!("DIFFERENT: {remark}") } else { remark });
        cells
    }

    fn write_clades(&self, out: &mut Formatter, kind: &str, clades: &[CladeFinding]) -> fmt::Result {
        if clades.is_empty() {
            return writeln!(out, "Both runs are certain of the same clades, and no other is frequent enough to test.");
        }
        let failed = clades.iter().filter(|clade| self.comparison.fails(&clade.test)).count();
        let shown = failed.clamp(CLADES_SHOWN.0, CLADES_SHOWN.1).min(clades.len());
        let taxa = self.runs[0].topology.as_ref().map_or(&[][..], |topology| &topology.taxa);
        let rows = clades[..shown].iter().map(|CladeFinding { members, state, test }| {
            let is_root = members.len() == taxa.len();
            let clade = if is_root { "the root".into() } else { name_list(members.iter().map(|&taxon| &taxa[taxon])) };
            let mut cells = vec![state.iter().fold(clade, |clade, state| format!("{state} at {clade}"))];
            let share = |share| if share < RAREST_KEPT { format!("<{RAREST_KEPT}") } else { format!("{share:.3}") };
            cells.extend(test.values.map(share));
            cells.push(format!("{:+.1}", test.distance));
            cells.extend(test.ess.map(|ess| format!("{ess:.0}")));
            cells.push(if self.comparison.fails(test) { "DIFFERENT" } else { "" }.to_owned());
            cells
        });
        let title = format!("{kind} (furthest {shown} of {})", clades.len());
        write_table(out, &[&title, "in A", "in B", "errors", "ESS A", "ESS B", ""], rows)
    }

    fn write_verdict(&self, out: &mut Formatter) -> fmt::Result {
        let Comparison { tests, threshold, .. } = self.comparison;
        let rule = format!("{}, each allowed {threshold:.1} Monte Carlo errors", counted(*tests, "test"));
        match self.comparison.differences() {
            0 => writeln!(out, "No difference found ({rule}).")?,
            count => writeln!(out, "The runs DIFFER: {} ({rule}).", counted(count, "difference"))?,
        }
        match (self.columns_below(self.min_ess), self.columns_below(LOW_ESS)) {
            (0, 0) => Ok(()),
            (0, low) => {
                writeln!(out, "The ESS is below {LOW_ESS} in {}, where a bias can go unseen.", counted(low, "column"))
            }
            (low, _) => {
                writeln!(out, "FAILED: the ESS is below the required {} in {}.", self.min_ess, counted(low, "column"))
            }
        }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for ((name, path), run) in RUN_NAMES.iter().zip(self.paths).zip(self.runs) {
            let trees = run.topology.as_ref().map_or("no".to_owned(), |topology| topology.trees.to_string());
            writeln!(out, "{name}: {} ({} rows and {trees} trees after the burn-in)", path.display(), run.rows)?;
        }
        writeln!(out)?;
        let header = ["column", "mean A", "mean B", "errors", "spread B/A", "errors", "ESS A", "ESS B", ""];
        write_table(out, &header, self.comparison.columns.iter().map(|column| self.column_row(column)))?;
        writeln!(out)?;
        if let Some(topology) = &self.comparison.topology {
            match topology {
                TopologyFinding::Clades(clades) => self.write_clades(out, "clade", clades)?,
                TopologyFinding::OtherTaxa(taxa) => {
                    writeln!(out, "DIFFERENT taxa: only one run has {}", name_list(taxa.iter()))?
                }
            }
            writeln!(out)?;
        }
        if !self.comparison.states.is_empty() {
            self.write_clades(out, "ancestral state", &self.comparison.states)?;
            writeln!(out)?;
        }
        self.write_verdict(out)
    }
}

fn is_below(outcome: &Outcome, ess: f64) -> bool {
    matches!(outcome, Outcome::Tested { mean, .. } if mean.ess[0].min(mean.ess[1]) < ess)
}

fn name_list<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let hidden = names.len().saturating_sub(TAXA_SHOWN);
    let shown = names.take(TAXA_SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more") }
}

//! Convergence at a glance.

use maud::{Markup, html};

use super::{
    columns::{Column, Log},
    number::{counted, grouped, percent},
};
use crate::summary::convergence::{CladeDiagnosis, ENOUGH_ESS, HIGHEST_R_HAT};

/// A finding names this many columns, and counts the rest.
const NAMED: usize = 12;

/// One number with its title above and a remark below.
pub fn tile(title: &str, value: Markup, remark: Markup) -> Markup {
    html! { div { dt { (title) } dd.value { (value) } dd { (remark) } } }
}

fn finding<'a>(fault: &str, columns: impl Iterator<Item = &'a &'a Column>) -> Option<Markup> {
    let columns: Vec<_> = columns.collect();
    (!columns.is_empty()).then(|| {
        html! {
            (fault) " in " (counted(columns.len(), "column")) ": "
            @for (index, column) in columns.iter().take(NAMED).enumerate() { @if index > 0 { ", " } (column.link()) }
            @if columns.len() > NAMED { " and " (columns.len() - NAMED) " more" } "."
        }
    })
}

/// The verdict and the figures behind it. `sampled` has the labels of the parameters that ought to move.
pub fn glance(logs: &[Log], clades: &[CladeDiagnosis], sampled: &[String]) -> Markup {
    let mut columns: Vec<_> = logs.iter().flat_map(|log| &log.columns).collect();
    let ess = |column: &Column| column.diagnosis.ess.unwrap_or(f64::INFINITY);
    columns.sort_by(|first, second| ess(first).total_cmp(&ess(second)));
    let slowest = columns.first().filter(|column| column.diagnosis.ess.is_some());
    let r_hats = columns.iter().filter_map(|column| Some((column.diagnosis.r_hat?, column)));
    let most_divided = r_hats.max_by(|first, second| first.0.total_cmp(&second.0));
    let clade_ess = clades.iter().filter_map(|tree| tree.ess).reduce(f64::min);
    let has_slow_clades = clade_ess.is_some_and(|ess| ess < ENOUGH_ESS);
    let gap = clades.iter().filter_map(|tree| tree.largest_gap).reduce(f64::max);
    let clades_differ = clades.iter().any(|tree| !tree.agree);
    let is_stuck = |column: &&&Column| column.diagnosis.is_constant && sampled.contains(&column.diagnosis.label);
    let findings = [
        finding(&format!("The ESS is below {ENOUGH_ESS}"), columns.iter().filter(|column| column.has_low_ess())),
        finding(&format!("R-hat is above {HIGHEST_R_HAT}"), columns.iter().filter(|column| column.has_high_r_hat())),
        finding("A sampled parameter never moved", columns.iter().filter(is_stuck)),
        (!logs.is_empty() && slowest.is_none()).then(|| html! { "No column varies." }),
        has_slow_clades.then(|| html! { "The clades have an ESS below " (ENOUGH_ESS) "." }),
        clades_differ.then(|| html! { "The chains differ in their clades by more than Monte Carlo error explains." }),
    ];
    let findings: Vec<_> = findings.into_iter().flatten().collect();
    html! {
        div.verdict.good[findings.is_empty()] {
            @if findings.is_empty() {
                strong { "No sign of poor convergence." }
                @if !logs.is_empty() {
                    " Every column that varies has an ESS of at least " (ENOUGH_ESS) " and an R-hat of at most "
                    (HIGHEST_R_HAT) "."
                }
            } @else {
                strong { "These samples do not show convergence." }
                ul { @for finding in &findings { li { (finding) } } }
            }
            @if logs.is_empty() { p { "Without a log, only the clades were checked." } }
            @if clades.is_empty() { p { "Without trees, the clades were not checked." } }
        }
        dl.tiles {
            @if let Some(log) = logs.first() {
                @let remark = html! { (counted(log.files.len(), "chain")) ", " (percent(log.burn_in)) " burn-in" };
                (tile("Samples", html! { (grouped(log.chains.samples())) }, remark))
            }
            @if let Some(column) = slowest { (tile("Lowest ESS", column.ess(), column.link())) }
            @if let Some((_, column)) = most_divided { (tile("Highest R-hat", column.r_hat(), column.link())) }
            @if let Some(ess) = clade_ess {
                @let value = html! { span.poor[has_slow_clades] { (grouped(ess as usize)) } };
                (tile("Clade ESS", value, html! { "reached by 90% of uncertain clades" }))
            }
            @if let Some(gap) = gap {
                @let value = html! { span.poor[clades_differ] { (format!("{gap:.3}")) } };
                (tile("Largest clade gap", value, html! { "in frequency between chains" }))
            }
        }
    }
}

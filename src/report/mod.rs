//! A run, several chains or a test for temporal signal on one self-contained HTML page.
//!
//! The page is text and SVG, without scripts. Users' text reaches it only through `maud`, which escapes it.

mod bets;
mod calibrations;
mod colouring;
mod columns;
mod glance;
pub mod number;
mod plot;
mod population;
mod routes;
mod run;
mod scale;
mod time;
mod traces;
mod tree;

pub use calibrations::Fossils;
use maud::{DOCTYPE, Markup, PreEscaped, html};
pub use run::Run;

use crate::{data::lines::FileError, evidence::bets::Report};

/// Even markup that escaped could neither run nor load anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// A part of the page that its table of contents names.
struct Section {
    title: &'static str,
    body: Markup,
}

/// The page for a test for temporal signal, for a run, or for a test and then the run of one of its models.
pub fn page(title: &str, test: Option<&Report>, run: Option<&Run>) -> Result<String, FileError> {
    let mut sections = test.map(bets::sections).unwrap_or_default();
    sections.extend(run.map(Run::sections).transpose()?.into_iter().flatten());
    sections.retain(|section| !section.body.0.is_empty());
    let anchor = |section: &Section| section.title.to_lowercase().replace(' ', "-");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    nav { @for section in &sections { a href={ "#" (anchor(section)) } { (section.title) } } }
                }
                main { @for section in &sections {
                    section id=(anchor(section)) { h2 { (section.title) } (section.body) }
                } }
                footer { "Made by Ferine " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    Ok(page.into_string())
}

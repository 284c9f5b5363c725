//! The files that a test leaves in its folder.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    data::lines::FileError,
    evidence::bets::{Report, Variant},
};

pub const JSON: &str = "bets.json";

/// The version of a record's layout. It changes when a field or its meaning does.
pub const LAYOUT: u32 = 1;

/// The content of [`JSON`].
#[derive(Serialize)]
pub struct Record<'a> {
    pub ferine_bets: u32,
    pub input: &'a str,
    pub seed: i64,
    pub requested_error: f64,
    #[serde(flatten)]
    pub report: &'a Report,
}

pub fn xml_name(variant: Variant) -> String {
    format!("{variant}.xml")
}

/// It differs from that of the log which the XML file writes when it is run.
pub fn log_name(variant: Variant) -> String {
    format!("{variant}.posterior.log")
}

/// The report in a [`Record`].
pub fn read(path: &Path) -> Result<Report, FileError> {
    #[derive(Deserialize)]
    struct Layout {
        ferine_bets: u32,
    }
    let text = fs::read_to_string(path).map_err(|error| FileError::new(path, error))?;
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error| FileError::new(path, format!("this is no result of `ferine bets`: {error}"));
    match serde_json::from_str::<Layout>(text).map_err(damaged)?.ferine_bets {
        LAYOUT => serde_json::from_str(text).map_err(damaged),
        other => {
            Err(FileError::new(path, format!("its layout is version {other}, and this Ferine reads only {LAYOUT}")))
        }
    }
}

//! FASTA: a line that starts with `>` names the letters on the lines below it.

use super::{Fault, Record};

/// The whole of a `>` line is the name, since dates often follow a space.
pub(super) fn parse(text: &str) -> Result<Vec<Record>, Fault> {
    let mut records: Vec<Record> = Vec::new();
    // Joining files leaves their byte order marks at the starts of lines.
    for (line, text) in (1..).zip(text.lines().map(|text| text.trim_start_matches('\u{feff}').trim())) {
        match (text.strip_prefix('>'), records.last_mut()) {
            (Some(name), _) => records.push(Record::new(name, line)?),
            _ if text.is_empty() || text.starts_with([';', '#']) => {}
            (_, Some(record)) => record.extend(text, line)?,
            (_, None) => return Err((line, "expected FASTA, which starts with `>`, or NEXUS, with `#NEXUS`".into())),
        }
    }
    Ok(records)
}

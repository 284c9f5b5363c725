//! The example analyses built into the program.

use std::{fs::OpenOptions, io::Write};

use super::Failure;
use crate::input::nearest;

/// Each example's name and text.
const EXAMPLES: [(&str, &str); 5] = [
    ("dengue", include_str!("../../xml-examples/dengue.xml")),
    ("dengue-evidence", include_str!("../../xml-examples/dengue-evidence.xml")),
    ("dengue-relaxed", include_str!("../../xml-examples/dengue-relaxed.xml")),
    ("primates", include_str!("../../xml-examples/primates.xml")),
    ("yellow-fever", include_str!("../../xml-examples/yellow-fever.xml")),
];

/// Prints each name with its description, which is the first line of the file's first comment.
pub fn list(out: &mut dyn Write) -> Result<(), Failure> {
    for (name, text) in EXAMPLES {
        let comment = text.split_once("<!--").map_or("", |(_, rest)| rest.trim_start());
        let description = comment.lines().next().unwrap_or_default().trim_end().trim_end_matches("-->").trim_end();
        writeln!(out, "{name:17}{description}")?;
    }
    Ok(writeln!(out, "\nRun one with `ferine example NAME`, or get its file with `ferine example NAME --write`.")?)
}

/// An example's file name and text.
pub fn find(name: &str) -> Result<(String, &'static str), Failure> {
    let name = name.trim_end_matches(".xml");
    let found = EXAMPLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(name, text)| (format!("{name}.xml"), text)).ok_or_else(|| {
        let advice = match nearest(name, EXAMPLES.map(|(known, _)| known)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`ferine example` lists them".into(),
        };
        Failure::Message(format!("there is no example `{name}`; {advice}"))
    })
}

/// Writes an example into the current folder.
pub fn write(file: &str, text: &str, overwrite: bool) -> Result<(), Failure> {
    let opened = OpenOptions::new().write(true).create(true).truncate(true).create_new(!overwrite).open(file);
    let written = opened.and_then(|mut opened| opened.write_all(text.as_bytes()));
    written.map_err(|error| Failure::Message(format!("cannot write {file}: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_file_is_built_in() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/xml-examples")).unwrap();
        let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let files: Vec<_> = names.filter(|name| name.ends_with(".xml")).collect();
        assert_eq!(files.len(), EXAMPLES.len());
        assert!(files.iter().all(|file| find(file).is_ok()));
    }
}

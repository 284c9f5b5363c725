//! The example analyses built into the program.

use std::{
    fs::OpenOptions,
    io::{self, Write},
};

use super::Failure;
use crate::input::nearest;

macro_rules! built_in {
    ($ending:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../xml-examples/", $name, $ending)))),*]
    };
}

/// Each example's name and text.
const EXAMPLES: &[(&str, &str)] = built_in!(".xml":
    "dengue", "dengue-ancestors", "dengue-birth-death", "dengue-clades", "dengue-evidence",
    "dengue-protein", "dengue-relaxed", "dengue-skygrid", "dengue-skyline", "dengue-skyride",
    "primates", "primates-binary", "yellow-fever", "yellow-fever-jumps", "yellow-fever-routes",
    "yellow-fever-trees"
);

/// The name and text of each file that an example reads.
const INPUTS: &[(&str, &str)] = built_in!("": "yellow-fever-sample.trees");

/// Prints each name with its description, which is the first line of the file's first comment.
pub fn list(out: &mut dyn Write) -> io::Result<()> {
    for (name, text) in EXAMPLES {
        let comment = text.split_once("<!--").map_or("", |(_, rest)| rest.trim_start());
        let description = comment.lines().next().unwrap_or_default().trim_end().trim_end_matches("-->").trim_end();
        writeln!(out, "{name:21}{description}")?;
    }
    writeln!(out, "\nRun one with `ferine example NAME`, or get its file with `ferine example NAME --write`.")
}

/// An example's file name and text.
pub fn find(name: &str) -> Result<(String, &'static str), Failure> {
    let name = name.trim_end_matches(".xml");
    let found = EXAMPLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(name, text)| (format!("{name}.xml"), text)).ok_or_else(|| {
        let advice = match nearest(name, EXAMPLES.iter().map(|&(known, _)| known)) {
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

/// Puts the files that an example reads into the current folder, unless they are there already.
pub fn write_inputs(example: &str, overwrite: bool) -> Result<(), Failure> {
    let is_there = |file, text: &str| std::fs::read(file).is_ok_and(|found| found == text.as_bytes());
    let mut missing = INPUTS.iter().filter(|(file, text)| example.contains(file) && !is_there(file, text));
    missing.try_for_each(|(file, text)| write(file, text, overwrite))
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

//! Tree files as input to [`combine`](super::combine).

use std::path::Path;

use super::{Kind, Numbers};
use crate::data::lines::FileError;
use crate::data::nexus::copy::{Edits, Table};
use crate::data::nexus::{Reader, TreeText};

/// Files of trees with the same taxa, however each file numbers them.
pub struct Trees {
    table: Table,
    numbers: Numbers,
    strip: bool,
}

/// An open file of trees. Only those that are copied are parsed.
pub struct TreeFile {
    reader: Reader,
    current: Option<TreeText>,
    read: u64,
}

impl Trees {
    /// `strip` leaves out the annotations.
    pub fn new(numbers: Numbers, strip: bool) -> Self {
        Self { table: Table::default(), numbers, strip }
    }
}

impl Kind for Trees {
    type File = TreeFile;
    const CLOSING: &str = "End;\n";
    const KEEPS_START: bool = true;

    fn open(&self, path: &Path) -> Result<TreeFile, FileError> {
        Ok(TreeFile { reader: Reader::open(path)?, current: None, read: 0 })
    }

    fn advance(file: &mut TreeFile) -> Result<Option<u64>, FileError> {
        let place = file.read;
        (file.current, file.read) = (file.reader.next_text()?, place + 1);
        Ok(file.current.as_ref().map(|tree| tree.state().unwrap_or(place)))
    }

    fn copy(&mut self, file: &mut TreeFile, state: u64, out: &mut String) -> Result<(), FileError> {
        let length = |out: &mut String, text: &str| self.numbers.push(out, text, 1);
        let tree = file.current.as_ref().expect("a sample is copied after it was reached");
        self.table.copy(out, tree, state, &Edits { strip: self.strip, length: &length })
    }
}

//! Tree files as input to [`combine`](super::combine).

use std::path::Path;

use super::{Kind, Numbers};
use crate::data::lines::FileError;
use crate::data::nexus::copy::{Edits, Source, Table};

/// Files of trees with the same taxa, however each file numbers them.
pub struct Trees {
    table: Table,
    numbers: Numbers,
    strip: bool,
}

impl Trees {
    /// `strip` leaves out the annotations.
    pub fn new(numbers: Numbers, strip: bool) -> Self {
        Self { table: Table::default(), numbers, strip }
    }
}

impl Kind for Trees {
    type File = Source;
    const CLOSING: &str = "End;\n";
    const KEEPS_START: bool = true;

    fn open(&self, path: &Path) -> Result<Source, FileError> {
        Source::open(path)
    }

    fn advance(file: &mut Source) -> Result<Option<u64>, FileError> {
        file.advance()
    }

    fn copy(&mut self, file: &mut Source, state: u64, out: &mut String) -> Result<(), FileError> {
        let length = |out: &mut String, text: &str| self.numbers.push(out, text, 1);
        file.copy(out, state, &mut self.table, &Edits { strip: self.strip, length: &length })
    }
}

//! Reads a text file, whole or line by line, and says where in it a problem lies.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// A file that cannot be read or written, or whose content is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1, if the problem has one.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    /// A problem with a file as a whole.
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    /// A problem at one line.
    pub fn at(path: &Path, line: u64, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}

/// A whole file in UTF-8, or in the encoding of its byte order mark, with every line break as `\n`.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|cause| FileError::new(path, cause))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Err(FileError::new(path, "this is not plain text; unpack it, or save it as text in UTF-8"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// A file's lines, one in memory at a time.
pub(super) struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    text: String,
    number: u64,
    at_end: bool,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let file = File::open(path).map_err(|cause| FileError::new(path, cause))?;
        let file = BufReader::with_capacity(1 << 16, file);
        Ok(Self { path: path.to_owned(), file, text: String::new(), number: 0, at_end: false })
    }

    /// Moves to the next line, or returns false at the end of the file.
    pub(super) fn advance(&mut self) -> Result<bool, FileError> {
        // A running chain may since have added the rest of a cut line, which must not be taken for a new one.
        if self.at_end {
            return Ok(false);
        }
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.file.read_until(b'\n', &mut bytes).map_err(|cause| FileError::new(&self.path, cause))?;
        self.at_end = bytes.last() != Some(&b'\n');
        self.number += 1;
        // BEAST writes in its platform's encoding. Where that is not UTF-8, it is usually Windows-1252.
        self.text = String::from_utf8(bytes)
            .unwrap_or_else(|error| encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned());
        if self.number == 1 && self.text.starts_with('\u{feff}') {
            self.text.remove(0);
        }
        Ok(!self.text.is_empty())
    }

    /// The current line, with its line break if it has one.
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn error(&self, cause: impl ToString) -> FileError {
        FileError::at(&self.path, self.number, cause)
    }
}

/// A temporary file that holds `content`.
#[cfg(test)]
pub(crate) fn file_with(content: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

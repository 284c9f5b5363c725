//! Reads a text file, whole or line by line, and says where in it a problem lies.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, UTF_8};

const NOT_TEXT: &str = "this is not plain text; unpack it, or save it as text in UTF-8";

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
    let text = UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Err(FileError::new(path, NOT_TEXT));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// The lines of the same text, one in memory at a time.
pub(super) struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    decoder: Decoder,
    /// The latest piece of the file, and how much of it earlier lines took.
    piece: String,
    taken: usize,
    /// Whether the line before ended in `\r`, whose `\n` can lie in the next piece.
    after_return: bool,
    text: String,
    number: u64,
    /// Once set, it stays: what a running chain adds to a cut line must not be taken for a new one.
    at_end: bool,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let file = File::open(path).map_err(|cause| FileError::new(path, cause))?;
        let mut lines = Self {
            path: path.to_owned(),
            file: BufReader::with_capacity(1 << 16, file),
            decoder: UTF_8.new_decoder(),
            piece: String::new(),
            taken: 0,
            after_return: false,
            text: String::new(),
            number: 0,
            at_end: false,
        };
        lines.read_piece().map_err(|cause| FileError::new(path, cause))?;
        // A crash can leave zeros at the end of a good file.
        if lines.piece.trim_end_matches('\0').contains('\0') { Err(FileError::new(path, NOT_TEXT)) } else { Ok(lines) }
    }

    fn read_piece(&mut self) -> io::Result<()> {
        let bytes = self.file.fill_buf()?;
        (self.at_end, self.taken) = (bytes.is_empty(), 0);
        self.piece.clear();
        self.piece.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).expect("a piece is short"));
        let (_, read, _) = self.decoder.decode_to_string(bytes, &mut self.piece, self.at_end);
        self.file.consume(read);
        Ok(())
    }

    /// Moves to the next line, or returns false at the end of the file.
    pub(super) fn advance(&mut self) -> Result<bool, FileError> {
        self.text.clear();
        self.number += 1;
        loop {
            if self.taken < self.piece.len() && std::mem::take(&mut self.after_return) {
                self.taken += usize::from(self.piece[self.taken..].starts_with('\n'));
            }
            let rest = &self.piece[self.taken..];
            if let Some(end) = memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
                self.text.extend([&rest[..end], "\n"]);
                (self.taken, self.after_return) = (self.taken + end + 1, rest[end..].starts_with('\r'));
                return Ok(true);
            }
            self.text.push_str(rest);
            self.taken = self.piece.len();
            if self.at_end {
                return Ok(!self.text.is_empty());
            }
            self.read_piece().map_err(|cause| FileError::new(&self.path, cause))?;
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_those_of_the_whole_text_wherever_a_piece_ends() {
        for shift in 0..7 {
            let text = format!("\u{feff}{}{}end", "x".repeat(shift), "é\r\n\ra\n".repeat(10_000));
            for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
                let file = file_with(bytes);
                let (mut lines, mut joined) = (Lines::open(file.path()).unwrap(), String::new());
                while lines.advance().unwrap() {
                    joined += lines.text();
                }
                assert!(joined == read_text(file.path()).unwrap() && joined.lines().count() == 30_001);
            }
        }
    }

    #[test]
    fn a_packed_file_is_named() {
        let error = Lines::open(file_with(b"\x1f\x8b\x08\0\0\0\0\0\0\x03abc").path()).err().unwrap();
        assert_eq!(error.cause, NOT_TEXT);
    }
}

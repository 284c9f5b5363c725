//! Splits a NEXUS file into its commands, each of which ends at a `;` outside quotes and comments.

use std::path::Path;

use crate::data::lines::{FileError, Lines};
use crate::data::tokens::byte_set;

/// A file's commands, one in memory at a time.
pub(super) struct Commands {
    lines: Lines,
    /// How much of the current line earlier commands took.
    consumed: usize,
    text: String,
    first_line: u64,
    scanner: Scanner,
    at_end: bool,
}

impl Commands {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let lines = Lines::open(path)?;
        Ok(Self { lines, consumed: 0, text: String::new(), first_line: 1, scanner: Scanner::default(), at_end: false })
    }

    /// Moves to the next command, or returns false at the end of the file. A last command that was cut is left out.
    pub(super) fn advance(&mut self) -> Result<bool, FileError> {
        if self.at_end {
            return Ok(false);
        }
        self.text.clear();
        self.scanner = Scanner::default();
        loop {
            let mut rest = &self.lines.text()[self.consumed..];
            if self.text.is_empty() {
                self.first_line = self.lines.number();
                rest = rest.trim_start();
            }
            // `#NEXUS`, like BEAST's own `#` lines above plain Newick trees, has no semicolon.
            if !(self.text.is_empty() && rest.starts_with('#')) {
                let end = self.scanner.find_end(rest, self.text.len());
                self.text.push_str(&rest[..end.unwrap_or(rest.len())]);
                if let Some(end) = end {
                    self.consumed = self.lines.text().len() - rest.len() + end + 1;
                    return Ok(true);
                }
            }
            self.consumed = 0;
            if !self.lines.advance()? {
                self.at_end = true;
                // A killed run is cut inside one line. Anything left open for longer would hide the trees after it.
                return match self.scanner.open_since() {
                    Some(start) if self.text[start..].trim_end().contains('\n') => {
                        Err(self.error(start, "this quote or comment is never closed"))
                    }
                    _ => Ok(false),
                };
            }
        }
    }

    /// The current command, without its semicolon.
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Where the command's first `=` outside quotes and comments is.
    pub(super) fn equals_sign(&self) -> Option<usize> {
        self.scanner.equals_sign
    }

    pub(super) fn first_line(&self) -> u64 {
        self.first_line
    }

    /// An error at a byte of the current command.
    pub(super) fn error(&self, offset: usize, cause: impl ToString) -> FileError {
        FileError::at(self.lines.path(), line_after(self.first_line, &self.text[..offset]), cause)
    }
}

/// The line on which `text` ends.
pub(super) fn line_after(first_line: u64, text: &str) -> u64 {
    first_line + text.matches('\n').count() as u64
}

/// Follows quotes and comments from one line of a command to the next.
#[derive(Default)]
struct Scanner {
    quote: Option<u8>,
    comment_depth: usize,
    opened_at: usize,
    equals_sign: Option<usize>,
}

impl Scanner {
    /// Finds the command's end in `piece`, which starts at byte `start` of the command.
    fn find_end(&mut self, piece: &str, start: usize) -> Option<usize> {
        const MATTERS: [bool; 256] = byte_set(b"'\"[]=;");
        let bytes = piece.as_bytes();
        for (at, &byte) in bytes.iter().enumerate().filter(|&(_, &byte)| MATTERS[usize::from(byte)]) {
            match (self.quote, self.comment_depth, byte) {
                (Some(mark), ..) => self.quote = (byte != mark).then_some(mark),
                (_, 0, b'[') => (self.comment_depth, self.opened_at) = (1, start + at),
                (_, _, b'[') => self.comment_depth += 1,
                (_, 1.., b']') => self.comment_depth -= 1,
                // An apostrophe inside a bare word opens nothing.
                (_, 0, b'\'' | b'"') if at == 0 || b" \t(),=]'\"".contains(&bytes[at - 1]) => {
                    (self.quote, self.opened_at) = (Some(byte), start + at);
                }
                (_, 0, b'=') => self.equals_sign = self.equals_sign.or(Some(start + at)),
                (_, 0, b';') => return Some(at),
                _ => {}
            }
        }
        None
    }

    fn open_since(&self) -> Option<usize> {
        (self.quote.is_some() || self.comment_depth > 0).then_some(self.opened_at)
    }
}

//! Output files that hold whole records, and are properly closed, after every flush.

use std::{
    collections::HashSet,
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use super::Error;

/// A file that a run means to write.
#[derive(Clone, Debug)]
pub struct Destination {
    /// Where it goes.
    pub path: PathBuf,
    /// Whether it may replace an existing file.
    pub overwrite: bool,
}

impl Destination {
    /// Writes the whole file, or leaves what was there.
    pub fn write(&self, content: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> io::Result<()>) -> Result<(), Error> {
        let written = AtomicWriteFile::open(&self.path).map(BufWriter::new).and_then(|mut out| {
            content(&mut out)?;
            out.into_inner()?.commit()
        });
        written.map_err(|source| Error::writing(&self.path, source))
    }
}

/// Shows that every destination can be written, without leaving a file behind or changing one.
pub fn check_destinations<'a>(destinations: impl IntoIterator<Item = &'a Destination>) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for Destination { path, overwrite } in destinations {
        let failed = |source| Error::writing(path, source);
        if !seen.insert(std::path::absolute(path).map_err(failed)?) {
            return Err(Error::SharedOutput(path.clone()));
        }
        match File::create_new(path) {
            Ok(_) => fs::remove_file(path).map_err(failed)?,
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(failed(error)),
            Err(_) if !overwrite => return Err(Error::OutputExists(path.clone())),
            Err(_) => drop(OpenOptions::new().write(true).open(path).map_err(failed)?),
        }
    }
    Ok(())
}

/// A file of records, followed by a closing text that each flush moves to the new end.
#[derive(Debug)]
pub struct RecordFile {
    path: PathBuf,
    file: File,
    closing: &'static str,
    /// The length of the records on disk.
    written: u64,
    /// Whole records that wait for the next flush.
    pub pending: String,
}

impl RecordFile {
    /// Creates or empties the file.
    pub fn create(path: &Path, closing: &'static str) -> Result<Self, Error> {
        let file = File::create(path).map_err(|source| Error::writing(path, source))?;
        Ok(Self { path: path.to_owned(), file, closing, written: 0, pending: String::new() })
    }

    /// Writes the pending records. On failure the file is cut back to its last complete state.
    pub fn flush(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let length = self.pending.len() as u64;
        self.pending.push_str(self.closing);
        let outcome = self.write_at_end();
        self.pending.clear();
        if let Err(source) = outcome {
            // The first failure is the one to report, whether or not the repair works.
            self.pending.push_str(if self.written > 0 { self.closing } else { "" });
            let _ = self.file.set_len(self.written).and_then(|()| self.write_at_end());
            self.pending.clear();
            return Err(Error::writing(&self.path, source));
        }
        self.written += length;
        Ok(())
    }

    fn write_at_end(&mut self) -> io::Result<()> {
        // Without a closing text there is nothing to go back over, so a pipe works too.
        if !self.closing.is_empty() {
            self.file.seek(SeekFrom::Start(self.written))?;
        }
        self.file.write_all(self.pending.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closing_text_follows_every_flush() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.trees");
        let mut file = RecordFile::create(&path, "End;\n").unwrap();
        for (record, whole) in [("a\n", "a\nEnd;\n"), ("b\n", "a\nb\nEnd;\n")] {
            file.pending.push_str(record);
            file.flush().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), whole);
        }
    }
}

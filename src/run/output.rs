//! Output files that hold whole records, and are properly closed, after every flush.

use std::{
    collections::HashSet,
    ffi::OsString,
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Claim, Error, store::lock};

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

/// Whether two paths are spellings of one.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    first == second || whole(first).is_some_and(|first| Some(first) == whole(second))
}

/// A path with some text before its file's name.
pub fn prefixed(path: &Path, prefix: &str) -> PathBuf {
    path.with_file_name(OsString::from_iter([prefix.as_ref(), path.file_name().unwrap_or_default()]))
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

/// The start of a file, up to the end of a record.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mark {
    length: u64,
    hash: u64,
}

/// The hash of a file's first bytes, ready for more.
fn hash_start(file: &File, length: u64) -> io::Result<Box<Xxh3>> {
    let mut hasher = Box::new(Xxh3::new());
    io::copy(&mut file.take(length), &mut hasher).map(|_| hasher)
}

impl Mark {
    /// Whether a file reaches this far. It is an error if it does, with other content.
    pub fn is_in(self, path: &Path) -> Result<bool, String> {
        let hash = |file: File| match file.metadata()?.len() < self.length {
            true => Ok(None),
            false => hash_start(&file, self.length).map(|hasher| Some(hasher.digest())),
        };
        match File::open(path).and_then(hash) {
            Err(error) => Err(format!("cannot read {}: {error}", path.display())),
            Ok(Some(hash)) if hash != self.hash => Err(format!("{} has changed since it was written", path.display())),
            Ok(hash) => Ok(hash.is_some()),
        }
    }
}

/// A file of records, followed by a closing text that each flush moves to the new end.
pub struct RecordFile {
    path: PathBuf,
    file: File,
    closing: &'static str,
    /// The length of the records on disk.
    written: u64,
    /// Their hash, unless the file is a device or a pipe.
    hasher: Option<Box<Xxh3>>,
    /// Whole records that wait for the next flush.
    pub pending: String,
}

impl RecordFile {
    /// Locks the file, and cuts it back to a mark, or else to nothing.
    pub fn open(path: &Path, closing: &'static str, mark: Option<Mark>) -> Result<Self, Error> {
        let failed = |source| Error::writing(path, source);
        let file =
            File::options().read(mark.is_some()).write(true).create(true).truncate(false).open(path).map_err(failed)?;
        let (written, is_plain) = (mark.map_or(0, |mark| mark.length), file.metadata().map_err(failed)?.is_file());
        let mut records = Self { path: path.to_owned(), file, closing, written, hasher: None, pending: String::new() };
        if is_plain {
            // Elsewhere a lock would keep Tracer from reading the file.
            #[cfg(unix)]
            lock(&records.file, path, Claim::Sole)?;
            records.hasher = Some(hash_start(&records.file, written).map_err(failed)?);
            records.cut_back().map_err(failed)?;
        }
        Ok(records)
    }

    /// Drops whatever follows the whole records, and closes them.
    fn cut_back(&mut self) -> io::Result<()> {
        self.file.set_len(self.written)?;
        self.file.seek(SeekFrom::Start(self.written))?;
        self.file.write_all(if self.written > 0 { self.closing.as_bytes() } else { &[] })
    }

    /// Puts all records on the disk, beyond the reach of a power cut.
    pub fn secure(&mut self) -> Result<Option<Mark>, Error> {
        self.flush()?;
        let Some(hasher) = &self.hasher else { return Ok(None) };
        self.file.sync_data().map_err(|source| Error::writing(&self.path, source))?;
        Ok(Some(Mark { length: self.written, hash: hasher.digest() }))
    }

    /// Writes the pending records. On failure the file is cut back to its last complete state.
    pub fn flush(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let length = self.pending.len();
        self.pending.push_str(self.closing);
        let outcome = self.write_at_end();
        if outcome.is_ok() {
            self.written += length as u64;
            self.hasher.iter_mut().for_each(|hasher| hasher.update(&self.pending.as_bytes()[..length]));
        } else {
            // The first failure is the one to report, whether or not the repair works.
            _ = self.cut_back();
        }
        self.pending.clear();
        outcome.map_err(|source| Error::writing(&self.path, source))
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
        let mut file = RecordFile::open(&path, "End;\n", None).unwrap();
        for (record, whole) in [("a\n", "a\nEnd;\n"), ("b\n", "a\nb\nEnd;\n")] {
            file.pending.push_str(record);
            file.flush().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), whole);
        }
    }
}

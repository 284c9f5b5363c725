//! A folder of checkpoints: named records that are replaced in one step, and checked when they are read.
//!
//! A record is the line `ferine checkpoint VERSION HASH`, and then CBOR, of which HASH is the 64-bit XXH3.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use super::{Destination, Error};

const MARK: &str = "ferine checkpoint";
const VERSION: u32 = 1;
const ENDING: &str = ".ckpt";

/// Where records go, and when. The default keeps nothing.
#[derive(Clone, Debug, Default)]
pub struct Store {
    folder: Option<PathBuf>,
    /// What goes before each name.
    scope: String,
    interval: Duration,
    /// Not zero once the work should be saved and left: the number of the signal that asked for it.
    stop: Arc<AtomicUsize>,
}

/// How a lock is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Alone, or not at all.
    Sole,
    /// Alone, once others have let go.
    Patient,
    /// With others of this kind, once a sole holder has let go.
    Shared,
}

/// Locks a file until it is closed. Some clusters' file systems have no locks, and must work all the same.
pub(super) fn lock(file: &File, path: &Path, claim: Claim) -> Result<(), Error> {
    match claim {
        Claim::Sole if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) => {
            return Err(Error::InUse(path.into()));
        }
        Claim::Sole => {}
        Claim::Patient => _ = file.lock(),
        Claim::Shared => _ = file.lock_shared(),
    }
    Ok(())
}

impl Store {
    /// Keeps records in a folder, about once in each interval.
    pub fn new(folder: PathBuf, interval: Duration) -> Self {
        Self { folder: Some(folder), interval, ..Self::default() }
    }

    /// Its folder.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The records of one part of the work.
    pub fn part(&self, name: &str) -> Self {
        Self { scope: format!("{}{name}.", self.scope), ..self.clone() }
    }

    /// Setting this asks all work on the store to stop.
    pub fn stop_flag(&self) -> &Arc<AtomicUsize> {
        &self.stop
    }

    /// Fails if the work should stop.
    pub fn check_stop(&self) -> Result<(), Error> {
        if self.stop.load(Ordering::Relaxed) == 0 { Ok(()) } else { Err(Error::Stopped) }
    }

    /// Saves through `save` if that is due, given the time of the latest. Then fails if the work should stop.
    pub fn tick(&self, latest: &mut Instant, save: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let going_on = self.check_stop();
        if self.folder.is_some() && (going_on.is_err() || latest.elapsed() >= self.interval) {
            save()?;
            *latest = Instant::now();
        }
        going_on
    }

    /// Creates the folder, and locks a name until the file is dropped.
    pub fn claim(&self, name: &str, claim: Claim) -> Result<Option<File>, Error> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let path = folder.join(format!("{name}.lock"));
        let open = || File::options().read(true).append(true).create(true).open(&path);
        let file = fs::create_dir_all(folder).and_then(|()| open()).map_err(|source| Error::writing(&path, source))?;
        lock(&file, folder, claim).map(|()| Some(file))
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{}{name}{ENDING}", self.scope)))
    }

    /// The error for a record that cannot be used.
    pub fn unusable(&self, name: &str, cause: impl ToString) -> Error {
        Error::Checkpoint { path: self.path(name).unwrap_or_default(), cause: cause.to_string() }
    }

    /// Replaces a record, or leaves the old one whole.
    pub fn save(&self, name: &str, record: &impl Serialize) -> Result<(), Error> {
        let Some(path) = self.path(name) else { return Ok(()) };
        Destination { path, overwrite: true }.write(|out| {
            let mut bytes = Vec::new();
            ciborium::into_writer(record, &mut bytes).map_err(io::Error::other)?;
            writeln!(out, "{MARK} {VERSION} {:016x}", xxh3_64(&bytes))?;
            out.write_all(&bytes)
        })
    }

    /// Whether a record exists.
    pub fn has(&self, name: &str) -> bool {
        self.path(name).is_some_and(|path| path.exists())
    }

    /// A record, if it exists.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let bytes = match self.path(name).map(fs::read) {
            Some(Ok(bytes)) => bytes,
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => return Err(self.unusable(name, error)),
            _ => return Ok(None),
        };
        let (head, body) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let head = String::from_utf8_lossy(head);
        match head.strip_prefix(MARK).map(|rest| rest.split_whitespace().collect::<Vec<_>>()).as_deref() {
            Some([version, _]) if version.parse().is_ok_and(|version: u32| version > VERSION) => {
                Err(self.unusable(name, "a later version of Ferine wrote it"))
            }
            Some([_, hash]) if *hash == format!("{:016x}", xxh3_64(body)) => {
                ciborium::from_reader(body).map(Some).map_err(|error| self.unusable(name, error))
            }
            _ => Err(self.unusable(name, "it is damaged")),
        }
    }

    /// The names of its records, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let name = |file: &str| Some(file.strip_prefix(&self.scope)?.strip_suffix(ENDING)?.to_owned());
        let mut names: Vec<_> = entries.filter_map(|entry| name(entry.file_name().to_str()?)).collect();
        names.sort();
        names
    }

    /// Removes a record.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.path(name).map_or(Ok(()), |path| fs::remove_file(&path).map_err(|source| Error::writing(&path, source)))
    }

    /// Removes all its records.
    pub fn clear(&self) -> Result<(), Error> {
        self.names().iter().try_for_each(|name| self.remove(name))
    }
}

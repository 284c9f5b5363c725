//! Beginning a job that keeps checkpoints, or finding the one to continue.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
    sync::atomic::Ordering,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{Failure, options::ReadOptions, tell, units};
use crate::input::beast1::Dialect;
use crate::run::{self, Claim, Destination, Store};

const MANIFEST: &str = "job";

#[derive(Debug, clap::Args)]
#[group(id = "session")]
#[command(next_help_heading = "Long runs")]
pub struct Options {
    /// Continue from the last checkpoint, if there is one
    #[arg(long)]
    pub resume: bool,
    /// Write a checkpoint about this often
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub checkpoint_every: Duration,
    #[command(flatten)]
    pub units: units::Options,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

/// What must stay the same for a job to continue.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    /// The hash of each input, by what the input is.
    inputs: BTreeMap<String, u64>,
    /// The flags that shape the output.
    flags: BTreeMap<String, String>,
    #[serde(skip)]
    names: BTreeMap<String, String>,
}

impl Identity {
    pub fn input(&mut self, role: &str, name: impl ToString, content: &[u8]) {
        self.inputs.insert(role.into(), xxhash_rust::xxh3::xxh3_64(content));
        self.names.insert(role.into(), name.to_string());
    }

    /// Adds a flag if it is given. A switch has an empty value.
    pub fn flag(&mut self, name: &str, value: Option<impl ToString>) {
        self.flags.extend(value.map(|value| (name.into(), value.to_string())));
    }

    pub fn dialect(&mut self, reading: &ReadOptions) {
        self.flag("--dialect", reading.dialect.map(|dialect| if dialect == Dialect::V1_8 { "1.8" } else { "1.10" }));
        self.flag("-sampleFromPrior", reading.from_prior.then_some(""));
    }

    /// The first thing in which this departs from the saved one.
    fn departure(&self, saved: &Self) -> Option<String> {
        let mut flags = saved.flags.keys().chain(self.flags.keys());
        if let Some(flag) = flags.find(|flag| saved.flags.get(*flag) != self.flags.get(*flag)) {
            let given = saved.flags.get(flag).map(|value| format!("with `{}`", format!("{flag} {value}").trim_end()));
            return Some(format!("it was started {}", given.unwrap_or(format!("without `{flag}`"))));
        }
        let changed = self.inputs.iter().find(|(role, hash)| saved.inputs.get(*role) != Some(hash));
        changed.map(|(role, _)| format!("{} has changed since it was started", self.names[role]))
    }
}

/// The record of a job as a whole.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest<Goal> {
    identity: Identity,
    pub seed: i64,
    /// When it began, as the logs say.
    pub date: String,
    /// Its first command line.
    pub typed: String,
    /// How far it is to go, which may change.
    pub goal: Goal,
    pub is_finished: bool,
}

/// A job with its checkpoints.
pub struct Session<Goal> {
    pub store: Store,
    pub manifest: Manifest<Goal>,
    /// Whether it was begun before, so that its outputs are its own.
    pub is_resumed: bool,
    /// Whether a new job would replace one that has not finished.
    displaces: bool,
    /// Whether `--resume` found no job, and `-overwrite` was not given.
    resumes_nothing: bool,
    locks: Vec<File>,
}

/// What the command line says of a job.
pub struct Request<'a> {
    pub options: &'a Options,
    /// Without one, nothing is kept.
    pub folder: Option<PathBuf>,
    pub identity: Identity,
    pub seed: Option<i64>,
    pub overwrite: bool,
    pub typed: &'a str,
}

impl<Goal: Default + Serialize + serde::de::DeserializeOwned> Session<Goal> {
    /// Finds the job to continue, or plans a new one. It creates nothing until [`Self::begin`].
    pub fn find(request: Request) -> Result<Self, Failure> {
        let Request { options: Options { resume, checkpoint_every, units }, folder, identity, seed, .. } = request;
        let continues = *resume || units.unit.is_some() || units.plans() && !request.overwrite;
        if folder.is_none() && (continues || units.plans()) {
            return Err(Failure::Message("a run that writes no log file keeps no checkpoint".into()));
        }
        let now = jiff::ZonedDateTime::now();
        let manifest = Manifest {
            identity,
            seed: seed.unwrap_or(now.timestamp().as_microsecond()),
            date: now.strftime("%a %b %d %H:%M:%S %Z %Y").to_string(),
            typed: request.typed.into(),
            goal: Goal::default(),
            is_finished: false,
        };
        let store = folder.map_or(Store::default(), |folder| Store::new(folder, *checkpoint_every));
        let resumes_nothing = *resume && !request.overwrite && !store.has(MANIFEST);
        let mut session =
            Self { store, manifest, is_resumed: false, displaces: false, resumes_nothing, locks: Vec::new() };
        let place = session.store.folder().unwrap_or("".as_ref()).display().to_string();
        if !session.store.has(MANIFEST) {
            if continues && !session.store.names().is_empty() {
                return Err(session.store.unusable(MANIFEST, "it is gone").into());
            } else if units.unit.is_some() {
                return Err(Failure::Message(format!("{place} holds no job; start one with --list-units")));
            } else if *resume {
                tell(format_args!("note: there is no checkpoint in {place}, so the run starts from the beginning\n"));
            }
            return Ok(session);
        }
        match units.unit.as_deref() {
            Some(units::MERGE) => session.claim(MANIFEST, Claim::Patient)?,
            // Units may be running.
            None if units.plans() && continues => {}
            None => session.claim(MANIFEST, Claim::Sole)?,
            Some(_) => session.claim(MANIFEST, Claim::Shared)?,
        }
        let saved = session.store.load::<Manifest<Goal>>(MANIFEST);
        if !continues {
            session.displaces = !request.overwrite && !saved.is_ok_and(|saved| saved.is_none_or(|job| job.is_finished));
            return Ok(session);
        }
        let saved = saved?.ok_or_else(|| session.store.unusable(MANIFEST, "it is gone"))?;
        let other_seed = seed.filter(|&seed| seed != saved.seed).map(|_| format!("its seed is {}", saved.seed));
        if let Some(cause) = other_seed.or(session.manifest.identity.departure(&saved.identity)) {
            return Err(Failure::Message(format!("cannot continue the job in {place}: {cause}")));
        }
        (session.manifest, session.is_resumed) = (saved, true);
        Ok(session)
    }

    /// Refuses to replace a job that has not finished, unless its first output is gone already. Nor may `--resume`
    /// replace `logs` that it cannot continue, even if the file allows them to be overwritten.
    pub fn check_displacing<'a>(
        &self,
        first_output: Option<&Path>,
        mut logs: impl Iterator<Item = &'a Destination>,
    ) -> Result<(), Failure> {
        if let Some(output) = first_output.filter(|output| self.displaces && output.exists()) {
            return Err(Failure::Message(format!(
                "{} belongs to a run that has not finished; use --resume to continue it, or -overwrite to start again",
                output.display()
            )));
        }
        match logs.find(|log| self.resumes_nothing && log.path.is_file()) {
            None => Ok(()),
            Some(log) => Err(Failure::Message(format!(
                "{} has no checkpoint to resume from; use -overwrite to replace it",
                log.path.display()
            ))),
        }
    }

    /// Holds a lock until the session ends.
    pub fn claim(&mut self, name: &str, claim: Claim) -> Result<(), Failure> {
        self.locks.extend(self.store.claim(name, claim)?);
        Ok(())
    }

    /// Makes sure that no other process works on the job.
    pub fn claim_whole(&mut self) -> Result<(), Failure> {
        if self.locks.is_empty() { self.claim(MANIFEST, Claim::Sole) } else { Ok(()) }
    }

    /// Records a new job in the place of any old one. From here on, SIGINT and SIGTERM ask for a checkpoint.
    pub fn begin(&mut self) -> Result<(), Failure> {
        if !self.is_resumed {
            self.claim_whole()?;
            // Without its manifest, what a crash leaves of the old job is none.
            self.store.has(MANIFEST).then(|| self.store.remove(MANIFEST)).transpose()?;
            self.store.clear()?;
            self.save()?;
        }
        #[cfg(unix)]
        if self.store.folder().is_some() {
            use signal_hook::{
                consts::{SIGINT, SIGTERM},
                flag,
            };
            // A second Ctrl-C does not wait.
            let pressed = std::sync::Arc::default();
            _ = flag::register_conditional_default(SIGINT, std::sync::Arc::clone(&pressed));
            _ = flag::register(SIGINT, pressed);
            for signal in [SIGINT, SIGTERM] {
                _ = flag::register_usize(signal, self.store.stop_flag().clone(), signal as usize);
            }
        }
        Ok(())
    }

    /// Records a change of the manifest.
    pub fn save(&self) -> Result<(), Failure> {
        Ok(self.store.save(MANIFEST, &self.manifest)?)
    }

    /// Records that all is written.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.manifest.is_finished = true;
        self.save()
    }

    /// Turns the end of work that a signal stopped into the failure that says so.
    pub fn explain(&self, failure: Failure) -> Failure {
        match (failure, self.store.folder()) {
            (Failure::Run(run::Error::Stopped), Some(folder)) => {
                Failure::Stopped(folder.into(), self.store.stop_flag().load(Ordering::Relaxed) as u8)
            }
            (failure, _) => failure,
        }
    }
}

/// Runs jobs in parallel. If one fails, the others save their work and stop, and its failure is the one returned.
pub fn run_all<Job, Done: Send>(
    store: &Store,
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Result<Done, Failure> + Sync,
) -> Result<Vec<Done>, Failure> {
    let halt = |_: &Failure| _ = store.stop_flag().compare_exchange(0, 1, Ordering::Relaxed, Ordering::Relaxed);
    let attempt = |job| store.check_stop().map_err(Failure::from).and_then(|()| work(job)).inspect_err(halt);
    let mut results = crate::evidence::parallel::map(jobs, attempt);
    results.sort_by_key(|result| matches!(result, Err(Failure::Run(run::Error::Stopped))));
    results.into_iter().collect()
}

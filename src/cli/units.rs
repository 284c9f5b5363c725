//! A job as separate commands, for Slurm or any other scheduler.

use std::{
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use super::{Failure, tell};

/// The last unit, which writes the results and does whatever is still missing.
pub const MERGE: &str = "merge";

/// Slurm's default limit on an array.
const LARGEST_ARRAY: usize = 1000;

#[derive(Debug, clap::Args)]
#[group(id = "units")]
pub struct Options {
    /// Submit the missing units as Slurm job arrays, with a job that merges them
    #[arg(long, conflicts_with = "list_units")]
    pub slurm: bool,
    /// Options for sbatch, as in --sbatch="--time=2:00:00 --partition=short"
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
    /// Set the job up, and list the commands of its missing units
    #[arg(long)]
    pub list_units: bool,
    /// Run one unit, unless it is done
    #[arg(long, value_name = "NAME")]
    pub unit: Option<String>,
}

impl Options {
    /// Whether the units are to be handed out, rather than run.
    pub fn plans(&self) -> bool {
        self.unit.is_none() && (self.slurm || self.list_units)
    }

    /// Whether the job goes by units at all.
    pub fn are_used(&self) -> bool {
        self.plans() || self.unit.is_some()
    }

    /// Whether this process is the one that writes the job's results.
    pub fn concludes(&self) -> bool {
        !self.are_used() || self.unit.as_deref() == Some(MERGE)
    }
}

/// The failure for a name that is none of a job's units.
pub fn unknown(unit: &str) -> Failure {
    Failure::Message(format!("this job has no unit `{unit}`; --list-units shows those that are missing"))
}

/// Lists or submits the missing units, and the merge. Each stage needs the one before. Slurm's logs go into `folder`.
pub fn hand_out(options: &Options, mut stages: Vec<Vec<String>>, folder: &Path) -> Result<(), Failure> {
    let command = this_command().ok_or(Failure::Message("this command cannot be written as text".into()))?;
    stages.push(vec![MERGE.into()]);
    let stages = (1..).zip(stages).filter(|(_, units)| !units.is_empty());
    if options.list_units {
        let mut out = io::stdout().lock();
        writeln!(out, "stage\tunit\tcommand")?;
        for (stage, units) in stages {
            units.iter().try_for_each(|unit| writeln!(out, "{stage}\t{unit}\t{command} --unit {unit}"))?;
        }
        return Ok(());
    }
    let own = options.sbatch.iter().map(|text| shlex::split(text)).collect::<Option<Vec<_>>>();
    let own = own.ok_or(Failure::Message("--sbatch has a quote that is never closed".into()))?.concat();
    let mut before: Vec<String> = Vec::new();
    for (_, units) in stages {
        let submit = |units: &[String]| {
            let id = sbatch(&flags(units, &before, folder), &own, &script(&command, units))?;
            let more = if units.len() > 1 { format!(" and {} more", units.len() - 1) } else { String::new() };
            tell(format_args!("Submitted job {id}: {}{more}\n", units[0]));
            Ok::<_, Failure>(id)
        };
        before = units.chunks(LARGEST_ARRAY).map(submit).collect::<Result<_, _>>()?;
    }
    Ok(())
}

/// This process's command line, quoted for a shell. A further `--unit` overrides what it says of planning.
fn this_command() -> Option<String> {
    let words = [std::env::current_exe().ok()?.into_os_string()].into_iter().chain(std::env::args_os().skip(1));
    let words: Vec<_> = words.map(|word| word.into_string().ok()).collect::<Option<_>>()?;
    shlex::try_join(words.iter().map(String::as_str).filter(|&word| word != "--list-units")).ok()
}

fn flags(units: &[String], before: &[String], folder: &Path) -> Vec<String> {
    let mut flags = vec!["--parsable".to_owned(), "--job-name=ferine".into()];
    if units != [MERGE] {
        let logs = folder.display().to_string().replace('%', "%%");
        flags.extend([format!("--array=0-{}", units.len() - 1), format!("--output={logs}/slurm-%A_%a.out")]);
    }
    if !before.is_empty() {
        flags.extend([format!("--dependency=afterok:{}", before.join(":")), "--kill-on-invalid-dep=yes".into()]);
    }
    flags
}

fn script(command: &str, units: &[String]) -> String {
    format!(
        "#!/bin/sh\nset -- {}\nshift \"${{SLURM_ARRAY_TASK_ID:-0}}\"\n\
         export RAYON_NUM_THREADS=\"${{SLURM_CPUS_PER_TASK:-1}}\"\nexec {command} --unit \"$1\"\n",
        units.join(" ")
    )
}

/// Submits a script, and returns the job's number. The user's flags come last, so they count.
fn sbatch(flags: &[String], own: &[String], script: &str) -> Result<String, Failure> {
    let run = || {
        let mut command = Command::new("sbatch");
        // Submitted from within an array, a plain job would take that one's place for its own.
        command.args(flags).args(own).env_remove("SLURM_ARRAY_TASK_ID");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // If it refuses its flags it reads nothing, and its status tells.
        _ = child.stdin.take().expect("it is piped").write_all(script.as_bytes());
        child.wait_with_output()
    };
    let output = run().map_err(|error| Failure::Message(format!("cannot run sbatch: {error}")))?;
    // A job's number may be followed by its cluster's name.
    let id = String::from_utf8_lossy(&output.stdout).trim().split(';').next().unwrap_or_default().to_owned();
    Some(id)
        .filter(|id| output.status.success() && !id.is_empty())
        .ok_or(Failure::Message("sbatch submitted no job".into()))
}

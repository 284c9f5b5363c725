//! `ferine report`: finding the files of a run or a test, and writing their page.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::OsStr,
    fs,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use super::{
    Failure, analysis,
    bets::record,
    options::{ReadOptions, Threads},
    output, refusal, tell,
};
use crate::{
    data::lines::FileError,
    evidence::bets::Report,
    input::{
        self,
        mcmctree::{Control, Dating},
    },
    report::{Fossils, Run, page},
    run::{Analysis, Destination, prefixed},
};

const DEFAULT_BURN_IN: f64 = 0.1;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An XML or control file that has run, logs and files of trees (one of each for a chain), or a folder of `ferine bets`
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The page to write [default: the first file's name with .html, or report.html in the folder of a test]
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// The page's heading [default: the first file's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Discard this share of each file [default: 0.1; for a test or a control file, whose logs have none, 0]
    #[arg(long, visible_alias = "burn-in", value_name = "SHARE", value_parser = super::values::share)]
    burnin: Option<f64>,
    /// The XML file ran with this prefix
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// The XML file ran with -working, so its output is in its own folder
    #[arg(long)]
    working: bool,
    /// Replace the page if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: ReadOptions,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Xml,
    Control,
    Test,
    Trees,
    Log,
}

impl Kind {
    /// By a file's ending, or else by its first letters.
    fn of(path: &Path) -> Result<Self, FileError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if path.is_dir() => return Ok(Self::Test),
            Some("xml") => return Ok(Self::Xml),
            Some("ctl") => return Ok(Self::Control),
            Some("trees") => return Ok(Self::Trees),
            _ => {}
        }
        let mut start = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
        read.map_err(|error| FileError::new(path, error))?;
        Ok(match start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start() {
            [b'<', ..] => Self::Xml,
            [b'{', ..] => Self::Test,
            [b'(', ..] => Self::Trees,
            [b'#', word @ ..] if word.to_ascii_lowercase().starts_with(b"nexus") => Self::Trees,
            _ => Self::Log,
        })
    }
}

/// The analysis in an XML file. Its warnings were shown when it ran.
fn read_xml(path: &Path, options: &ReadOptions) -> Result<Analysis, Failure> {
    let source = analysis::define(analysis::open(path)?, options, None)?;
    let reading = input::read(&source, options.for_reader());
    let Some(analysis) = reading.analysis else {
        analysis::show(&source, &reading.problems);
        return Err(refusal(format!("{} cannot be read; give its logs and trees without it", source.name)));
    };
    Ok(analysis)
}

impl Args {
    /// Where a run with these flags puts a file that `xml` names, with `chain` before its name.
    fn written(&self, xml: &Path, named: &Path, chain: &str) -> PathBuf {
        let prefix = format!("{}{chain}", self.prefix.as_deref().unwrap_or_default());
        output::folder_of(xml, self.working).join(prefixed(named, &prefix))
    }

    /// The files that the chains wrote for one that `xml` names. Those of `--chains` come before a single run's.
    fn find(&self, xml: &Path, named: &Path, notes: &mut Vec<String>) -> Option<Vec<PathBuf>> {
        let single = self.written(xml, named, "");
        // On a cluster, a later chain can start before an earlier one.
        let beside = fs::read_dir(Path::new(".").join(&single).with_file_name("")).into_iter().flatten().flatten();
        let before_number = self.written(xml, Path::new("chain"), "");
        let number = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            name.strip_prefix(before_number.file_name()?.to_str()?)?.split_once('.')?.0.parse::<u32>().ok()
        };
        let numbers: BTreeSet<_> = beside.filter_map(number).collect();
        let numbered = numbers.iter().map(|chain| self.written(xml, named, &format!("chain{chain}.")));
        let chains: Vec<_> = numbered.filter(|file| file.exists()).collect();
        match (chains.is_empty(), single.exists()) {
            (true, true) => return Some(vec![single]),
            (true, false) => notes.push(format!("{} was not found.", single.display())),
            (false, true) => notes.push(format!("{} is left out: it is not among the chains.", single.display())),
            (false, false) => {}
        }
        (!chains.is_empty()).then_some(chains)
    }

    /// Adds the files that `xml` names to a run.
    fn find_all(&self, xml: &Path, analysis: &Analysis, run: &mut Run) -> Result<(), Failure> {
        for trace in analysis.traces.iter().filter(|trace| trace.every.is_some()) {
            run.logs.extend(trace.destination.as_ref().and_then(|file| self.find(xml, &file.path, &mut run.notes)));
        }
        for log in analysis.tree_logs.iter().filter(|log| log.every.is_some()) {
            let Some(Destination { path, .. }) = &log.destination else { continue };
            if log.length_clock.is_some() {
                run.notes.push(format!("{} is left out: its lengths are not times.", path.display()));
                continue;
            }
            run.trees.extend(self.find(xml, path, &mut run.notes));
        }
        if run.files().next().is_none() {
            let help = "Give the run's -prefix or -working, or name its files after the XML file";
            let notes: String = run.notes.iter().map(|note| format!("{note} ")).collect();
            return Err(refusal(format!("there is no output of {} here. {notes}{help}", xml.display())));
        }
        Ok(())
    }

    fn refuse_flags_for_xml(&self) -> Result<(), Failure> {
        match self.prefix.is_some() || self.working {
            true => Err(refusal("-prefix and -working help to find the output of an XML file that is given alone")),
            false => Ok(()),
        }
    }

    fn write(&self, default: PathBuf, title: &str, test: Option<&Report>, run: Option<&Run>) -> Result<(), Failure> {
        let path = self.output.clone().unwrap_or(default);
        let is_ending_of_input =
            |ending: &OsStr| ["xml", "ctl", "log", "trees", "json"].iter().any(|it| ending.eq_ignore_ascii_case(it));
        if path.extension().is_some_and(is_ending_of_input) {
            return Err(refusal(format!("{} is a name for an input, not for the page", path.display())));
        }
        let inputs: Vec<_> = self.inputs.iter().chain(run.into_iter().flat_map(Run::files)).cloned().collect();
        let page_file = output::destination(&path, self.overwrite, &inputs)?;
        run.iter().flat_map(|run| &run.notes).for_each(|note| tell(format_args!("{note}\n")));
        let text = page(self.title.as_deref().unwrap_or(title), test, run)?;
        page_file.write(|out| out.write_all(text.as_bytes()))?;
        tell(format_args!("Wrote {}\n", page_file.path.display()));
        Ok(())
    }

    /// The page of a test, with the posterior of its best dated model if that is still beside it.
    fn report_test(&self, input: &Path) -> Result<(), Failure> {
        self.refuse_flags_for_xml()?;
        let json = if input.is_dir() { input.join(record::JSON) } else { input.to_owned() };
        let test = record::read(&json)?;
        let best = test.verdict.overall.dated;
        let [log, xml] = [record::log_name(best), record::xml_name(best)].map(|name| json.with_file_name(name));
        let model = (log.exists() && xml.exists()).then(|| read_xml(&xml, &self.reading)).transpose()?;
        let run = log.exists().then(|| Run {
            analysis: model.as_ref(),
            logs: vec![vec![log]],
            burn_in: self.burnin.unwrap_or(0.0),
            notes: vec![format!("The posterior shown is that of the best dated model, {best}, after its burn-in.")],
            ..Run::default()
        });
        let folder = std::path::absolute(&json).ok().and_then(|file| Some(file.parent()?.file_name()?.to_owned()));
        let title = folder.unwrap_or_default();
        self.write(json.with_file_name("report.html"), &title.to_string_lossy(), Some(&test), run.as_ref())
    }

    /// The page of a control file's run, from these samples or else from those that it names.
    fn report_dating(&self, controls: &[PathBuf], logs: Vec<PathBuf>) -> Result<(), Failure> {
        let file = &controls[0];
        if 1 + logs.len() != self.inputs.len() {
            return Err(refusal(
                "a report is of one analysis: give a control file alone, or with its files of samples",
            ));
        }
        let dating = Dating::new(Control::read(file)?, output::folder_of(file, self.working))?;
        let mut notes = dating.warnings.clone();
        let samples =
            if logs.is_empty() { self.find(file, &dating.control.sample_file, &mut notes) } else { Some(logs) };
        let samples = samples
            .ok_or_else(|| refusal(format!("there is no output of {} here. {}", file.display(), notes.join(" "))))?;
        let fossils = Fossils {
            species: &dating.species,
            calibrations: &dating.calibrations,
            prior: super::mcmctree::prior_ages(&dating)?,
        };
        let run = Run {
            logs: vec![samples],
            burn_in: self.burnin.unwrap_or(0.0),
            notes,
            fossils: Some(fossils),
            ..Run::default()
        };
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        self.write(self.written(file, format!("{stem}.html").as_ref(), ""), &stem, None, Some(&run))
    }

    fn report(&self) -> Result<(), Failure> {
        let kinds = self.inputs.iter().map(|path| Kind::of(path)).collect::<Result<Vec<_>, _>>()?;
        let given = |wanted| -> Vec<_> {
            self.inputs.iter().zip(&kinds).filter(|&(_, &kind)| kind == wanted).map(|(path, _)| path.clone()).collect()
        };
        let (xml_files, logs, trees) = (given(Kind::Xml), given(Kind::Log), given(Kind::Trees));
        if kinds.contains(&Kind::Control) {
            return self.report_dating(&given(Kind::Control), logs);
        } else if kinds == [Kind::Test] {
            return self.report_test(&self.inputs[0]);
        } else if kinds.contains(&Kind::Test) || xml_files.len() > 1 {
            return Err(refusal("a report is of one analysis: give a test's folder alone, and at most one XML file"));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = self.inputs.iter().find(|file| fs::canonicalize(file).is_ok_and(|it| !seen.insert(it))) {
            return Err(refusal(format!("{} is given twice, and would pass for two chains", twice.display())));
        }
        let model = xml_files.first().map(|xml| read_xml(xml, &self.reading)).transpose()?;
        let mut run = Run {
            analysis: model.as_ref(),
            logs: Vec::from_iter((!logs.is_empty()).then_some(logs)),
            trees: Vec::from_iter((!trees.is_empty()).then_some(trees)),
            burn_in: self.burnin.unwrap_or(DEFAULT_BURN_IN),
            ..Run::default()
        };
        let first = xml_files.first().unwrap_or(&self.inputs[0]);
        match run.analysis.filter(|_| kinds == [Kind::Xml]) {
            Some(analysis) => self.find_all(first, analysis, &mut run)?,
            None => self.refuse_flags_for_xml()?,
        }
        let stem = first.file_stem().unwrap_or_default().to_string_lossy();
        self.write(self.written(first, format!("{stem}.html").as_ref(), ""), &stem, None, Some(&run))
    }
}

pub fn run(arguments: &Args) -> Result<(), Failure> {
    arguments.threads.install(|| arguments.report())
}

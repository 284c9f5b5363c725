//! `ferine bets`: the test for temporal signal.

mod chains;
mod options;
pub mod record;
mod report;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub use self::options::Args;
use self::record::{JSON, Record};
use super::{
    Failure, analysis, new,
    session::{self, Identity, Request, Session},
    tell, units,
};
use crate::{
    evidence::bets::{Report, Variant},
    input::{
        Source,
        variants::{Family, Parsed, Refusal},
    },
    run::{self, Claim, Destination, check_destinations, is_same_file},
    sampler::Rng,
};

const CHECKPOINTS: &str = "checkpoint";

/// A test that is ready to run.
struct Test<'a> {
    arguments: &'a Args,
    family: Family,
    folder: PathBuf,
    session: Session<()>,
}

impl Test<'_> {
    fn seed(&self) -> i64 {
        self.session.manifest.seed
    }

    fn file(&self, name: &str) -> Destination {
        Destination { path: self.folder.join(name), overwrite: self.arguments.overwrite }
    }

    fn xml_file(&self, variant: Variant) -> Destination {
        self.file(&record::xml_name(variant))
    }

    fn log_file(&self, variant: Variant) -> Destination {
        self.file(&record::log_name(variant))
    }

    /// A model at a valid first state, with its random numbers. It is made anew for each use, since there can be many.
    fn model(&self, variant: Variant) -> Result<(Parsed, Rng), Failure> {
        let (mut dates, mut rng) = variant.generators(self.seed() as u64);
        let mut model = self.family.derive(variant, &mut dates).map_err(|refusal| refused(&refusal))?;
        model.analysis.initialise(&mut rng).map_err(|error| analysis::no_start(&model.source, &model.spans, &error))?;
        Ok((model, rng))
    }

    /// Shows that all models of a new test start, and that all its output can be written.
    fn check(&self) -> Result<(), Failure> {
        let variants = self.arguments.variants();
        variants.iter().try_for_each(|&variant| self.model(variant).map(drop))?;
        let mut files: Vec<_> = variants.iter().map(|&variant| self.xml_file(variant)).collect();
        if !self.arguments.xml_only {
            let estimated = variants.iter().filter(|&&variant| self.arguments.is_estimated(variant));
            files.extend(estimated.map(|&variant| self.log_file(variant)).chain([self.file(JSON)]));
        }
        if let Some(file) = files.iter().find(|file| is_same_file(&file.path, &self.arguments.input)) {
            return Err(Failure::Message(format!("{}: this is the input; give another --output", file.path.display())));
        }
        let checkpoints = self.folder.join(CHECKPOINTS);
        self.session.check_displacing(Some(&checkpoints), files.iter())?;
        if self.arguments.xml_only && (checkpoints.exists() || self.file(JSON).path.exists()) {
            let folder = self.folder.display();
            return Err(Failure::Message(format!(
                "{folder} holds a test, whose models these would replace; give another --output"
            )));
        }
        fs::create_dir_all(&self.folder).map_err(|source| run::Error::Write { path: self.folder.clone(), source })?;
        Ok(check_destinations(&files)?)
    }

    fn write_models(&self) -> Result<(), Failure> {
        for variant in self.arguments.variants() {
            let text = self.model(variant)?.0.source.text;
            self.xml_file(variant).write(|out| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    fn run_unit(&mut self, unit: &str) -> Result<(), Failure> {
        let variant = self.arguments.variants().into_iter().find(|variant| variant.to_string() == unit);
        let variant = variant.ok_or_else(|| units::unknown(unit))?;
        self.session.claim(unit, Claim::Patient)?;
        self.session.begin()?;
        self.result(variant).map(drop)
    }

    /// Writes the models' files, and then runs the missing ones or hands them out.
    fn run_whole(&mut self) -> Result<(), Failure> {
        let (arguments, is_new) = (self.arguments, !self.session.is_resumed);
        if is_new {
            self.check()?;
        }
        self.session.begin()?;
        if is_new && !arguments.xml_only {
            // While the new test runs, an old verdict would pass for its own.
            _ = fs::remove_file(self.file(JSON).path);
        }
        self.write_models()?;
        let (variants, folder, seed) = (arguments.variants(), self.folder.display(), self.seed());
        let missing = variants.iter().filter(|&&variant| !self.is_finished(variant));
        let (count, missing): (_, Vec<_>) = (variants.len(), missing.map(Variant::to_string).collect());
        tell(match count - missing.len() {
            _ if is_new => format!("Wrote {count} models into {folder}, with seed {seed}.\n"),
            finished => format!("{finished} of the {count} models in {folder} have finished, with seed {seed}.\n"),
        });
        if arguments.xml_only {
            Ok(report::design(&mut io::stdout(), &self.family.design)?)
        } else if arguments.session.units.plans() {
            units::hand_out(&arguments.session.units, vec![missing], &self.folder.join(CHECKPOINTS))
        } else {
            self.merge()
        }
    }

    /// Runs what is missing, and gives the verdict.
    fn merge(&mut self) -> Result<(), Failure> {
        let Args { input, error, .. } = self.arguments;
        let variants = self.arguments.variants().into_iter();
        let results = session::run_all(&self.session.store, variants, |variant| self.result(variant))?;
        let report = Report::merge(self.family.design.clone(), results, *error);
        let report = &report.expect("a dated and an undated model have run");
        let input = &input.to_string_lossy();
        let record = Record { ferine_bets: record::LAYOUT, input, seed: self.seed(), requested_error: *error, report };
        // A failure of either output does not lose the other.
        let saved = self.file(JSON).write(|out| {
            serde_json::to_writer_pretty(&mut *out, &record).map_err(io::Error::from).and_then(|()| writeln!(out))
        });
        report::print(&mut io::stdout().lock(), report)?;
        saved?;
        self.session.finish()
    }
}

fn refused(Refusal { source, problems }: &Refusal) -> Failure {
    analysis::show(source, problems);
    analysis::unfit(source, problems, "tested")
}

/// A group of options as it is when none of them is given.
fn defaults<T: clap::Args>() -> T {
    let none = T::augment_args(clap::Command::new("")).get_matches_from([""]);
    T::from_arg_matches(&none).expect("every option has a default")
}

/// The input, if it is XML, or else the file that `ferine new` would write for it.
fn open(Args { input, dates, model, .. }: &Args, identity: &mut Identity) -> Result<Source, Failure> {
    let source = analysis::open(input)?;
    identity.input("input", &source.name, source.text.as_bytes());
    let is_xml = input.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xml"));
    if !is_xml && !source.text.trim_start().starts_with('<') {
        let text =
            new::xml(input, dates.as_ref().unwrap_or(&defaults()), model.as_ref().unwrap_or(&defaults()), "bets")?;
        identity.input("model", "a date, or an option for the dates or the model,", text.as_bytes());
        return Ok(Source { name: format!("{} (as XML)", source.name), text, ..source });
    }
    if dates.is_some() || model.is_some() {
        let message = "has its own dates and model; the options for those apply only to an alignment";
        return Err(Failure::Message(format!("{} {message}", source.name)));
    }
    Ok(source)
}

/// `typed` is the command line, for the job's record.
pub fn run(arguments: &Args, typed: &str) -> Result<(), Failure> {
    arguments.threads.install(|| run_in_pool(arguments, typed))
}

fn run_in_pool(arguments: &Args, typed: &str) -> Result<(), Failure> {
    let mut identity = arguments.identity();
    let source = open(arguments, &mut identity)?;
    let family = Family::new(&source, &arguments.settings()).map_err(|refusal| refused(&refusal))?;
    drop(source);
    analysis::show(&family.original.source, &family.original.warnings);
    let beside = || Path::new(arguments.input.file_name().unwrap_or_default()).with_extension("bets");
    let folder = arguments.output.clone().unwrap_or_else(beside);
    let session = Session::find(Request {
        options: &arguments.session,
        folder: (!arguments.xml_only).then(|| folder.join(CHECKPOINTS)),
        identity,
        seed: arguments.seed,
        overwrite: arguments.overwrite,
        typed,
    })?;
    let mut test = Test { arguments, family, folder, session };
    match arguments.session.units.unit.as_deref() {
        None | Some(units::MERGE) => test.run_whole(),
        Some(unit) => test.run_unit(unit),
    }
    .map_err(|failure| test.session.explain(failure))
}

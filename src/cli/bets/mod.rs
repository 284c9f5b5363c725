//! `ferine bets`: the test for temporal signal.

mod chains;
mod options;
mod report;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::Serialize;

pub use self::options::Args;
use super::{Failure, analysis, new, tell};
use crate::{
    evidence::bets::{Report, Variant},
    input::{
        Severity, Source,
        variants::{Family, Parsed, Refusal},
    },
    run::{self, Destination, check_destinations},
    sampler::Rng,
};

const JSON: &str = "bets.json";

/// The content of [`JSON`].
#[derive(Serialize)]
struct Record<'a> {
    /// The version of the layout. It changes when a field or its meaning does.
    ferine_bets: u32,
    input: &'a str,
    seed: i64,
    requested_error: f64,
    #[serde(flatten)]
    report: &'a Report,
}

/// A test that is ready to run.
struct Test<'a> {
    arguments: &'a Args,
    family: Family,
    folder: PathBuf,
    seed: i64,
}

impl Test<'_> {
    fn file(&self, name: &str) -> Destination {
        Destination { path: self.folder.join(name), overwrite: self.arguments.overwrite }
    }

    fn xml_file(&self, variant: Variant) -> Destination {
        self.file(&format!("{variant}.xml"))
    }

    /// It has another name than the log which the XML file writes when it is run.
    fn log_file(&self, variant: Variant) -> Destination {
        self.file(&format!("{variant}.posterior.log"))
    }

    /// A model at a valid first state, with its random numbers. It is made anew for each use, since there can be many.
    fn model(&self, variant: Variant) -> Result<(Parsed, Rng), Failure> {
        let (mut dates, mut rng) = variant.generators(self.seed as u64);
        let mut model = self.family.derive(variant, &mut dates).map_err(|refusal| refused(&refusal))?;
        model.analysis.initialise(&mut rng).map_err(|error| analysis::no_start(&model.source, &model.spans, &error))?;
        Ok((model, rng))
    }

    /// Writes every model's XML file, once all are known to start and all output is known to be writable.
    fn write_models(&self) -> Result<(), Failure> {
        let variants = self.arguments.variants();
        variants.iter().try_for_each(|&variant| self.model(variant).map(drop))?;
        let mut files: Vec<_> = variants.iter().map(|&variant| self.xml_file(variant)).collect();
        if !self.arguments.xml_only {
            let estimated = variants.iter().filter(|&&variant| self.arguments.is_estimated(variant));
            files.extend(estimated.map(|&variant| self.log_file(variant)).chain([self.file(JSON)]));
        }
        fs::create_dir_all(&self.folder).map_err(|source| run::Error::Write { path: self.folder.clone(), source })?;
        check_destinations(&files)?;
        for variant in variants {
            let text = self.model(variant)?.0.source.text;
            self.xml_file(variant).write(|out| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }
}

fn refused(Refusal { source, problems }: &Refusal) -> Failure {
    analysis::show(source, problems);
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    let plural = if errors == 1 { "" } else { "s" };
    Failure::Message(format!("{} cannot be tested, because of {errors} error{plural}", source.name))
}

/// A group of options as it is when none of them is given.
fn defaults<T: clap::Args>() -> T {
    let none = T::augment_args(clap::Command::new("")).get_matches_from([""]);
    T::from_arg_matches(&none).expect("every option has a default")
}

/// The input, if it is XML, or else the file that `ferine new` would write for it.
fn open(Args { input, dates, model, .. }: &Args) -> Result<Source, Failure> {
    let source = analysis::open(input)?;
    let is_xml = input.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xml"));
    if !is_xml && !source.text.trim_start().starts_with('<') {
        let text =
            new::xml(input, dates.as_ref().unwrap_or(&defaults()), model.as_ref().unwrap_or(&defaults()), "bets")?;
        return Ok(Source { name: format!("{} (as XML)", source.name), text });
    }
    if dates.is_some() || model.is_some() {
        let message = "has its own dates and model; the options for those apply only to an alignment";
        return Err(Failure::Message(format!("{} {message}", source.name)));
    }
    Ok(source)
}

pub fn run(arguments: &Args) -> Result<(), Failure> {
    super::with_threads(arguments.threads, || run_in_pool(arguments))
}

fn run_in_pool(arguments: &Args) -> Result<(), Failure> {
    let family = Family::new(&open(arguments)?, &arguments.settings()).map_err(|refusal| refused(&refusal))?;
    analysis::show(&family.original.source, &family.original.warnings);
    let beside = || Path::new(arguments.input.file_name().unwrap_or_default()).with_extension("bets");
    let folder = arguments.output.clone().unwrap_or_else(beside);
    let seed = arguments.seed.unwrap_or_else(|| jiff::Timestamp::now().as_microsecond());
    let test = Test { arguments, family, folder, seed };
    test.write_models()?;
    let (count, folder) = (arguments.variants().len(), test.folder.display());
    tell(format_args!("Wrote {count} models into {folder}, with seed {seed}.\n"));
    if arguments.xml_only {
        return Ok(report::design(&mut io::stdout(), &test.family.design)?);
    }
    let report = Report::merge(test.family.design.clone(), test.results()?, arguments.error);
    let report = report.expect("a dated and an undated model have run");
    let input = &arguments.input.to_string_lossy();
    let record = Record { ferine_bets: 1, input, seed, requested_error: arguments.error, report: &report };
    // A failure of either output does not lose the other.
    let saved = test.file(JSON).write(|out| {
        serde_json::to_writer_pretty(&mut *out, &record).map_err(io::Error::from).and_then(|()| writeln!(out))
    });
    report::print(&mut io::stdout().lock(), &report)?;
    Ok(saved?)
}

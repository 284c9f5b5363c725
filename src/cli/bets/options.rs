//! The grammar of `ferine bets`.

use std::path::PathBuf;

use clap::value_parser;

use crate::{
    cli::{
        new::{DateOptions, ModelOptions},
        options::{ReadOptions, Threads},
        session::{self, Identity},
        values::positive,
    },
    evidence::bets::{ClockKind, Dates, Variant},
    input::{
        template::Clock,
        variants::{RootBound, Settings},
    },
};

const MAX_PERMUTATIONS: i64 = 1000;

// An alignment's file starts with a strict clock, from which the other is derived as for any file.
#[derive(Debug, clap::Args)]
#[command(mut_arg("clock", |clock| clock.long("first-clock").hide(true)))]
pub struct Args {
    /// A BEAST XML file with dated tips, or a FASTA or NEXUS alignment with dates
    pub input: PathBuf,
    /// Write into this folder [default: the input's name, ending in .bets]
    #[arg(long, short, value_name = "FOLDER")]
    pub output: Option<PathBuf>,
    /// Replace output files that exist
    #[arg(long)]
    pub overwrite: bool,
    /// Write each model's XML file, and stop
    #[arg(long, conflicts_with_all = ["resume", "units"])]
    pub xml_only: bool,
    /// The standard error to reach on each log Bayes factor
    #[arg(long, value_name = "X", default_value_t = 0.5, value_parser = positive)]
    pub error: f64,
    /// Compare the models under this clock alone [default: both]
    #[arg(long = "clock", value_name = "CLOCK", ignore_case = true)]
    pub only_clock: Option<Clock>,
    /// The greatest age of the root, before the last sample [default: at least 100 sampling windows]
    #[arg(long, value_name = "AGE|none", value_parser = root_bound)]
    pub root_bound: Option<RootBound>,
    /// Fix the undated models' rate; the paper uses 1 [default: it keeps its prior]
    #[arg(long, value_name = "RATE", value_parser = positive)]
    pub undated_rate: Option<f64>,
    /// Also estimate the marginal likelihood of this many permutations of the dates
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=MAX_PERMUTATIONS))]
    pub permutations: u16,
    /// Run the date-randomisation test on this many permutations; 20 is usual
    #[arg(long, alias = "date-randomization", value_name = "N", default_value_t = 0)]
    #[arg(value_parser = value_parser!(u16).range(..=MAX_PERMUTATIONS))]
    pub date_randomisation: u16,
    /// Seed the random numbers, which fixes the output [default: from the clock]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub reading: ReadOptions,
    #[command(flatten)]
    pub dates: Option<DateOptions>,
    #[command(flatten)]
    pub model: Option<ModelOptions>,
    #[command(flatten)]
    pub session: session::Options,
}

impl Args {
    pub fn settings(&self) -> Settings {
        let clocks = match self.only_clock {
            Some(Clock::Strict) => vec![ClockKind::Strict],
            Some(Clock::Relaxed) => vec![ClockKind::Relaxed],
            None => vec![ClockKind::Strict, ClockKind::Relaxed],
        };
        let root_bound = self.root_bound.unwrap_or(RootBound::Rule);
        Settings { clocks, root_bound, undated_rate: self.undated_rate, dialect: self.reading.dialect }
    }

    /// The options that shape the results, apart from those that make a file of an alignment.
    pub fn identity(&self) -> Identity {
        let mut identity = Identity::default();
        identity.flag("--error", Some(self.error));
        identity.flag("--clock", self.only_clock.map(|_| self.settings().clocks[0]));
        let bound =
            self.root_bound.map(|it| if let RootBound::Age(age) = it { age.to_string() } else { "none".into() });
        identity.flag("--root-bound", bound);
        identity.flag("--undated-rate", self.undated_rate);
        identity.flag("--permutations", Some(self.permutations).filter(|&count| count > 0));
        identity.flag("--date-randomisation", Some(self.date_randomisation).filter(|&count| count > 0));
        identity.dialect(&self.reading);
        identity
    }

    /// Every model that is asked for.
    pub fn variants(&self) -> Vec<Variant> {
        let permuted = (1..=self.permutations.max(self.date_randomisation)).map(Dates::Permuted);
        let all = [Dates::Real, Dates::None].into_iter().chain(permuted);
        all.flat_map(|dates| self.settings().clocks.into_iter().map(move |clock| Variant { clock, dates })).collect()
    }

    /// Whether a model's marginal likelihood is wanted, rather than only its posterior.
    pub fn is_estimated(&self, variant: Variant) -> bool {
        !matches!(variant.dates, Dates::Permuted(number) if number > self.permutations)
    }
}

fn root_bound(text: &str) -> Result<RootBound, &'static str> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(RootBound::None);
    }
    positive(text).map(RootBound::Age).map_err(|_| "expected an age above zero, or `none`")
}

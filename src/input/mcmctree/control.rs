//! MCMCTree's control file: lines of `key = value`.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::data::lines::{FileError, read_text};
use crate::input::nearest;
use crate::model::Transform;

const KEYS: &str = "seed seqfile treefile outfile mcmcfile checkpoint BayesFactorBeta seqtype aaRatefile icode noisy \
    usedata ndata duplication model clock TipDate RootAge fossilerror alpha ncatG cleandata BDparas kappa_gamma \
    alpha_gamma rgene_gamma sigma2_gamma print burnin sampfreq nsample finetune";

/// MCMCTree tells keys apart by this many letters.
const KEY_LETTERS: usize = 8;

/// Ten times MCMCTree's own limit.
const MAX_LOCI: i64 = 100_000;

/// Keeps the product of two counts of iterations within range.
const MAX_ITERATIONS: i64 = 4_000_000_000;

/// What `usedata` asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// The prior alone.
    None,
    /// The exact likelihood.
    Exact,
    /// The approximate likelihood in this file.
    Approximate(PathBuf, Transform),
    /// No chain, but the file for an approximate likelihood.
    Expand,
}

/// The options of an analysis.
#[derive(Clone, Debug)]
pub struct Control {
    /// The file.
    pub path: PathBuf,
    text: String,
    /// Each key's line and value.
    entries: HashMap<&'static str, (u64, String)>,
    /// The seed, unless it is to come from the clock.
    pub seed: Option<i64>,
    /// Whether the last checkpoint is to be continued.
    pub resumes: bool,
    /// Whether an earlier run's samples are only to be summarised.
    pub only_summarises: bool,
    /// The use of the data.
    pub data: Data,
    /// The number of loci.
    pub loci: usize,
    /// The file of samples.
    pub sample_file: PathBuf,
    /// The file of the summary.
    pub summary_file: PathBuf,
    /// The file of the tree.
    pub tree_file: PathBuf,
    /// The file of sequences.
    pub sequence_file: Option<PathBuf>,
    pub(super) rate_file: Option<PathBuf>,
    /// Whether the sequences are proteins.
    pub has_amino_acids: bool,
    pub(super) cleans_data: bool,
    pub(super) model: i64,
    pub(super) categories: usize,
    pub(super) clock: i64,
    pub(super) prints_rates: bool,
}

/// A value without its comment. Within a word, only a number is cut short.
fn uncommented(value: &str) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| !value[..at].ends_with(|it: char| it.is_alphabetic() || it == '_');
    value[..value.match_indices(['*', '#']).find(starts_comment).map_or(value.len(), |found| found.0)].trim()
}

fn key_of(typed: &str) -> Option<&'static str> {
    let stem = |key: &str| key.to_lowercase().chars().take(KEY_LETTERS).collect::<String>();
    KEYS.split_whitespace().find(|key| stem(key) == stem(typed))
}

fn entries(path: &Path, text: &str) -> Result<HashMap<&'static str, (u64, String)>, FileError> {
    let mut entries = HashMap::new();
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        if text.starts_with(['*', '#']) || text.starts_with("//") || !uncommented(text).contains(char::is_alphanumeric)
        {
            continue;
        }
        let Some((typed, value)) = text.split_once('=') else {
            let is_title = entries.is_empty() && text.split_whitespace().next().and_then(key_of).is_none();
            if is_title {
                continue;
            }
            return Err(FileError::at(path, line, "expected `key = value`, or a comment that starts with `*`"));
        };
        let key = key_of(typed.trim()).ok_or_else(|| {
            let advice = nearest(typed.trim(), KEYS.split_whitespace()).map(|near| format!("; did you mean `{near}`?"));
            let typed: String = typed.trim().chars().take(40).collect();
            FileError::at(path, line, format!("`{typed}` is no option of MCMCTree{}", advice.unwrap_or_default()))
        })?;
        // As in MCMCTree, a later line outranks an earlier one.
        entries.insert(key, (line, uncommented(value).to_owned()));
    }
    entries.retain(|_, (_, value)| !value.is_empty());
    Ok(entries)
}

impl Control {
    /// Reads a file, and refuses the options that are not implemented.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::parse(path, read_text(path)?)
    }

    /// The same for a file's text.
    pub fn parse(path: &Path, text: String) -> Result<Self, FileError> {
        let mut control = Self {
            entries: entries(path, &text)?,
            path: path.into(),
            text,
            seed: None,
            resumes: false,
            only_summarises: false,
            data: Data::None,
            loci: 1,
            sample_file: PathBuf::new(),
            summary_file: PathBuf::new(),
            tree_file: PathBuf::new(),
            sequence_file: None,
            rate_file: None,
            has_amino_acids: false,
            cleans_data: false,
            model: 0,
            categories: 1,
            clock: 1,
            prints_rates: false,
        };
        control.refuse_unsupported()?;
        control.tree_file = control.file("treefile").ok_or_else(|| control.lacks("treefile"))?;
        control.sample_file = control.file("mcmcfile").unwrap_or("mcmc.txt".into());
        control.summary_file = control.file("outfile").unwrap_or("out".into());
        (control.sequence_file, control.rate_file) = (control.file("seqfile"), control.file("aaRatefile"));
        control.seed = control.whole("seed", i64::MIN..=i64::MAX)?.filter(|&seed| seed > 0);
        control.resumes = control.whole("checkpoint", 0..=2)? == Some(2);
        control.loci = control.whole("ndata", 0..=MAX_LOCI)?.unwrap_or(1).max(1) as usize;
        control.has_amino_acids = control.whole("seqtype", 0..=2)? == Some(2);
        control.cleans_data = control.whole("cleandata", 0..=1)? == Some(1);
        control.model = control.whole("model", 0..=10)?.unwrap_or(0);
        control.clock = control.whole("clock", 1..=3)?.unwrap_or(1);
        let print = control.whole("print", -2..=2)?.unwrap_or(1);
        (control.only_summarises, control.prints_rates) = (print < 0, print.abs() == 2);
        control.data = control.read_data()?;
        if control.numbers("alpha")?.first().is_some_and(|&alpha| alpha > 0.0) {
            control.categories = control.whole("ncatG", 1..=64)?.ok_or_else(|| control.lacks("ncatG"))? as usize;
        }
        Ok(control)
    }

    fn refuse_unsupported(&self) -> Result<(), FileError> {
        // Each option with the first numbers that ask for nothing more.
        let unsupported: [(_, &[f64], _); 6] = [
            ("TipDate", &[0.0], "dated tips; `ferine new` writes an analysis for those"),
            ("fossilerror", &[0.0], "the model of wrong fossils"),
            ("duplication", &[0.0], "ages that are shared across a gene duplication"),
            ("BayesFactorBeta", &[0.0, 1.0], "a power of the likelihood"),
            ("seqtype", &[0.0, 2.0], "codons, or any data but nucleotides and amino acids"),
            ("print", &[-2.0, -1.0, 1.0, 2.0], "a run must keep its samples, as with 1 or 2"),
        ];
        let mut refusals = Vec::new();
        for (key, harmless, meaning) in unsupported {
            let first = self
                .words(key)
                .next()
                .map(|word| word.parse().map_err(|_| self.fault(key, format!("`{key}` takes a number"))));
            if first.transpose()?.is_some_and(|first| !harmless.contains(&first)) {
                refusals
                    .push(self.fault(key, format!("`{key} = {}` is not supported: {meaning}", self.entries[key].1)));
            }
        }
        let join = |first: FileError, next: FileError| FileError { cause: format!("{}\n{next}", first.cause), ..first };
        refusals.into_iter().reduce(join).map_or(Ok(()), Err)
    }

    fn read_data(&self) -> Result<Data, FileError> {
        Ok(match self.whole("usedata", 0..=3)?.ok_or_else(|| self.lacks("usedata"))? {
            0 => Data::None,
            1 if self.has_amino_acids => {
                return Err(self.fault("usedata", "amino acids need the approximate likelihood, `usedata = 2`"));
            }
            1 => Data::Exact,
            2 => {
                let words = split(self.value("usedata").unwrap_or_default());
                let transform = match words.get(2).map(String::as_str) {
                    Some("0") => Transform::None,
                    Some("1") => Transform::Root,
                    Some("2") => Transform::Log,
                    Some("3") | None => Transform::Arcsine(if self.has_amino_acids { 20 } else { 4 }),
                    Some(_) => {
                        return Err(self.fault("usedata", "the transform after the file's name must be from 0 to 3"));
                    }
                };
                Data::Approximate(words.get(1).map_or("in.BV", String::as_str).into(), transform)
            }
            _ => Data::Expand,
        })
    }

    /// The iterations of the burn-in, those between samples, and the number of samples.
    pub(super) fn iterations(&self) -> Result<(u64, NonZeroU64, u64), FileError> {
        let is_grouped = |key: &&str| self.words(key).nth(1).is_some_and(|word| word.parse::<u64>().is_ok());
        if let Some(key) = ["burnin", "sampfreq", "nsample"].into_iter().find(is_grouped) {
            return Err(self.fault(key, format!("`{key}` takes one number, written without spaces")));
        }
        let every = self.whole("sampfreq", 1..=MAX_ITERATIONS)?.and_then(|every| NonZeroU64::new(every as u64));
        let samples = self.whole("nsample", 1..=MAX_ITERATIONS)?.ok_or_else(|| self.lacks("nsample"))?;
        Ok((
            self.whole("burnin", 0..=MAX_ITERATIONS)?.unwrap_or(0) as u64,
            every.unwrap_or(NonZeroU64::MIN),
            samples as u64,
        ))
    }

    /// The rates of birth and death and the sampled share, and whether the prior is conditional on the calibrated ages.
    pub(super) fn birth_death(&self) -> Result<([f64; 3], bool), FileError> {
        let numbers: Vec<f64> = self.words("BDparas").map_while(|word| word.parse().ok()).collect();
        let letter = self.words("BDparas").nth(numbers.len()).unwrap_or("C").to_uppercase();
        match numbers[..] {
            _ if self.value("BDparas").is_none() => Ok(([1.0, 1.0, 0.0], false)),
            [birth @ 0.0..1e100, death @ 0.0..1e100, share @ 0.0..=1.0]
            | [birth @ 0.0..1e100, death @ 0.0..1e100, share @ 0.0..=1.0, 0.0]
                if letter.starts_with(['C', 'M']) =>
            {
                Ok(([birth, death, share], !letter.starts_with('M')))
            }
            [_, _, _, fossils] if fossils > 0.0 => {
                Err(self.fault("BDparas", "a fourth number in `BDparas`, for dated tips, is not supported"))
            }
            _ => Err(self
                .fault("BDparas", "`BDparas` takes a birth rate, a death rate, a share from 0 to 1, and then C or M")),
        }
    }

    /// The shape and the rate of a gamma prior, and the concentration across loci.
    pub(super) fn gamma(&self, key: &str) -> Result<[f64; 3], FileError> {
        match self.numbers(key)?[..] {
            [] => Err(self.lacks(key)),
            [shape @ 1e-100..1e100, rate @ 1e-100..1e100, ref rest @ ..] if rest.len() <= 2 => {
                Ok([shape, rate, rest.first().copied().filter(|&concentration| concentration > 0.0).unwrap_or(1.0)])
            }
            _ => Err(self.fault(key, format!("`{key}` takes a shape and a rate above zero"))),
        }
    }

    /// Whether the loci's rates and variances are independent given their means, rather than shares of a sum.
    pub(super) fn has_conditional_rates(&self) -> Result<bool, FileError> {
        match self.numbers("rgene_gamma")?.get(3) {
            None | Some(0.0) => Ok(false),
            Some(1.0) => Ok(true),
            Some(_) => Err(self.fault("rgene_gamma", "the fourth number of `rgene_gamma` must be 0 or 1")),
        }
    }

    pub(super) fn value(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|(_, value)| &value[..])
    }

    fn words(&self, key: &str) -> impl Iterator<Item = &str> {
        self.value(key).unwrap_or_default().split_whitespace().map(|word| word.trim_end_matches([',', ';']))
    }

    fn numbers(&self, key: &str) -> Result<Vec<f64>, FileError> {
        let number = |word: &str| word.parse::<f64>().ok().filter(|number| number.is_finite());
        self.words(key)
            .map(|word| number(word).ok_or_else(|| self.fault(key, format!("`{word}` is not a number"))))
            .collect()
    }

    /// A key's first word, which may be written as `1e5`.
    fn whole(&self, key: &str, range: RangeInclusive<i64>) -> Result<Option<i64>, FileError> {
        let Some(word) = self.words(key).next() else { return Ok(None) };
        let real = || word.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64);
        word.parse().ok().or_else(real).filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            self.fault(
                key,
                format!("`{key}` must be a whole number from {} to {}, and is `{word}`", range.start(), range.end()),
            )
        })
    }

    fn file(&self, key: &str) -> Option<PathBuf> {
        self.value(key).map(|value| split(value).join(" ").into())
    }

    /// An input is in `folder` or, failing that, beside the control file.
    pub(super) fn find(&self, folder: &Path, name: &Path) -> PathBuf {
        let (here, beside) = (folder.join(name), self.path.parent().unwrap_or(folder).join(name));
        if !here.exists() && beside.exists() { beside } else { here }
    }

    /// Its text, with other values for some keys.
    pub fn edited(&self, values: &[(&str, String)]) -> String {
        let is_kept = |line: &&str| {
            line.split_once('=')
                .and_then(|(key, _)| key_of(key.trim()))
                .is_none_or(|key| values.iter().all(|new| new.0 != key))
        };
        let kept = self.text.lines().filter(is_kept).map(|line| format!("{line}\n"));
        kept.chain(values.iter().map(|(key, value)| format!("{key} = {value}\n"))).collect()
    }

    /// Its text, apart from the line that asks to resume.
    pub fn settings(&self) -> String {
        self.edited(&[("checkpoint", String::new())])
    }

    /// A fault on a key's line.
    pub fn fault(&self, key: &str, cause: impl ToString) -> FileError {
        FileError { line: self.entries.get(key).map(|entry| entry.0), ..FileError::new(&self.path, cause) }
    }

    pub(super) fn lacks(&self, key: &str) -> FileError {
        FileError::new(&self.path, format!("this analysis needs a line `{key} = ...`"))
    }
}

/// Words, which quotes hold together. A backslash separates folders.
fn split(value: &str) -> Vec<String> {
    let value = value.replace('\\', "/");
    shlex::split(&value).unwrap_or_else(|| value.split_whitespace().map(str::to_owned).collect())
}

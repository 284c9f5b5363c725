//! The grammar of `ferine simulate`.

use std::{ops::RangeBounds, path::PathBuf};

use clap::ValueEnum;

/// The most tips in a tree.
pub const MAX_TIPS: usize = 1_000_000;

/// Every default is that of the scenario.
#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// Write STEM.fasta, STEM.dates.tsv, STEM.nwk, STEM.substitutions.nwk and STEM.json
    pub stem: PathBuf,
    /// The settings of Duchene et al. (2020) to start from
    #[arg(long, value_enum, ignore_case = true, default_value_t = Scenario::I)]
    pub scenario: Scenario,
    /// Sample all tips at once, and give them the dates that serial sampling would have
    #[arg(long, visible_alias = "undated")]
    pub isochronous: bool,
    /// The date of the youngest tip
    #[arg(long, value_name = "YEAR", default_value_t = 2005.0, value_parser = finite)]
    pub last_date: f64,
    /// Leave the dates out of the names
    #[arg(long)]
    pub plain_names: bool,
    /// Seed the random numbers, which fixes the output [default: from the clock]
    #[arg(long, value_name = "N")]
    pub seed: Option<i64>,
    /// Replace output files that exist
    #[arg(long)]
    pub overwrite: bool,
    /// Use the first time tree of this Newick or NEXUS file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["BirthDeathOptions", "CoalescentOptions", "isochronous"])]
    pub tree: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Birth-death tree (each rate is one number, or one for each interval)")]
    pub birth_death: BirthDeathOptions,
    #[command(flatten, next_help_heading = "Coalescent tree")]
    pub coalescent: CoalescentOptions,
    #[command(flatten, next_help_heading = "Rates and sequences")]
    pub sequences: SequenceOptions,
    #[command(flatten, next_help_heading = "Genes and codons")]
    pub genes: GeneOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scenario {
    /// A high rate and a wide sampling window
    #[value(alias = "1")]
    I,
    /// A low rate and a wide window
    #[value(alias = "2")]
    Ii,
    /// A high rate and a narrow window
    #[value(alias = "3")]
    Iii,
    /// A low rate and a narrow window
    #[value(alias = "4")]
    Iv,
    /// A high rate, and five clades of 20 tips, each with one date
    Clustered,
}

#[derive(Debug, clap::Args)]
pub struct BirthDeathOptions {
    /// How long each interval lasts, from the origin on [default: 5; in iii and iv 4.5,0.5]
    #[arg(long, value_name = "TIME,..", value_delimiter = ',', value_parser = positive)]
    pub intervals: Option<Vec<f64>>,
    /// The rate at which a lineage splits [default: 1.5]
    #[arg(long, value_name = "RATE,..", value_delimiter = ',', value_parser = non_negative)]
    pub birth: Option<Vec<f64>>,
    /// The rate at which it ends unseen [default: 0.5; in iii and iv 1,0.1]
    #[arg(long, value_name = "RATE,..", value_delimiter = ',', value_parser = non_negative)]
    pub death: Option<Vec<f64>>,
    /// The rate at which it ends as a sample [default: 0.5; in iii and iv 0,0.9]
    #[arg(long, value_name = "RATE,..", value_delimiter = ',', value_parser = non_negative)]
    pub sampling: Option<Vec<f64>>,
    /// The probability of sampling a lineage that lives at the end [default: 0; with --isochronous 0.5]
    #[arg(long, value_name = "P", value_parser = |text: &str| within(text, 0.0..=1.0, "from 0 to 1"))]
    pub rho: Option<f64>,
    /// Draw until the tree has this many tips [default: 90-110]
    #[arg(long, value_name = "N|MIN-MAX", value_parser = parse_tips)]
    pub tips: Option<(usize, usize)>,
}

#[derive(Debug, clap::Args)]
pub struct CoalescentOptions {
    /// Add tips of one age, or spread evenly over a range of ages, as in 10@0,40@0.5-3
    #[arg(long, value_name = "COUNT@AGE,..", value_parser = parse_ages, conflicts_with = "BirthDeathOptions")]
    pub samples: Vec<Ages>,
    /// Add such tips as a monophyletic group; once for each group
    #[arg(long, value_name = "COUNT@AGE,..", value_parser = parse_ages, conflicts_with = "BirthDeathOptions")]
    pub clade: Vec<Ages>,
    /// The population size times the generation time, at the youngest tip [default: 1; in clustered 4.06]
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    pub population: Option<f64>,
    /// Its rate of exponential growth [default: 0; in clustered 0.5]
    #[arg(long, value_name = "RATE", value_parser = non_negative)]
    pub growth: Option<f64>,
}

#[derive(Debug, clap::Args)]
pub struct SequenceOptions {
    /// The mean substitutions per site and unit of time [default: 5e-3; in ii and iv 1e-5]
    #[arg(long, value_parser = non_negative)]
    pub rate: Option<f64>,
    /// The standard deviation of a branch's log rate; 0 is a strict clock
    #[arg(long, default_value_t = 0.0, value_parser = |text: &str| within(text, 0.0..=10.0, "from 0 to 10"))]
    pub sigma: f64,
    /// The length of the sequences
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1..))]
    pub sites: u32,
    /// HKY's ratio of transitions to transversions; 1 with equal frequencies is JC
    #[arg(long, default_value_t = 10.0, value_parser = positive)]
    pub kappa: f64,
    /// Use GTR with these exchange rates instead
    #[arg(long, value_name = "AC,AG,AT,CG,CT,GT", value_parser = positives::<6>, conflicts_with = "kappa")]
    pub gtr: Option<[f64; 6]>,
    /// The base frequencies, which are scaled to sum to 1
    #[arg(long, value_name = "A,C,G,T", default_value = "1,1,1,1", value_parser = positives::<4>)]
    pub frequencies: [f64; 4],
    /// The shape of the gamma distribution of rates among sites
    #[arg(long, value_name = "ALPHA", default_value_t = 1.0, value_parser = positive)]
    pub gamma_shape: f64,
    /// Its number of categories; 1 makes all sites equally fast
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..))]
    pub gamma_categories: u8,
}

#[derive(Debug, clap::Args)]
pub struct GeneOptions {
    /// Draw this many genes on the one tree, each with branch rates of its own, into STEM.gene1.fasta and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub genes: Option<u32>,
    /// Let the genes' mean rates have a gamma distribution of this shape [default: all are equal]
    #[arg(long, value_name = "SHAPE", requires = "genes", value_parser = positive)]
    pub gene_shape: Option<f64>,
    /// Draw this many codons under the model M3, in place of --sites
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["sites", "gtr", "frequencies", "gamma_shape", "gamma_categories"])]
    pub codons: Option<u32>,
    /// Each class of codons' ratio of nonsynonymous to synonymous rates
    #[arg(long, value_name = "OMEGA,..", requires = "codons", default_value = "0.01,0.5,0.9", value_parser = classes)]
    pub omegas: Classes,
    /// The classes' proportions; given several times, each holds for an equal run of the genes
    #[arg(long, value_name = "SHARE,..", requires = "codons", default_value = "0.8,0.19,0.01", value_parser = classes)]
    pub proportions: Vec<Classes>,
}

/// A number for each class of codons.
#[derive(Clone, Debug)]
pub struct Classes(pub Vec<f64>);

fn classes(text: &str) -> Result<Classes, String> {
    let numbers: Vec<_> = text.split(',').map(non_negative).collect::<Result<_, _>>()?;
    if numbers.len() > 100 { Err("there can be at most 100 classes".into()) } else { Ok(Classes(numbers)) }
}

/// Numbers of tips, each with the least and the greatest of their ages.
#[derive(Clone, Debug)]
pub struct Ages(pub Vec<(usize, f64, f64)>);

/// Bounds every number, so that no product of a few of them overflows.
const LARGEST: f64 = 1e30;

fn within(text: &str, range: impl RangeBounds<f64>, wanted: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|value| range.contains(value)).ok_or(format!("`{text}` is not a number {wanted}"))
}

fn finite(text: &str) -> Result<f64, String> {
    within(text, -LARGEST..=LARGEST, "from -1e30 to 1e30")
}

fn non_negative(text: &str) -> Result<f64, String> {
    within(text, 0.0..=LARGEST, "from 0 to 1e30")
}

fn positive(text: &str) -> Result<f64, String> {
    within(text, LARGEST.recip()..=LARGEST, "from 1e-30 to 1e30")
}

fn positives<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let values: Vec<f64> = text.split(',').map(positive).collect::<Result<_, _>>()?;
    values.try_into().map_err(|_| format!("it takes {N} numbers, with commas between them"))
}

/// One value, or two with a dash or two dots between them.
fn range<T: Copy + PartialOrd>(text: &str, value: impl Fn(&str) -> Result<T, String>) -> Result<(T, T), String> {
    let is_dash = |&(at, _): &(usize, &str)| at > 0 && !text[..at].ends_with(['e', 'E']);
    let dashed = || text.match_indices('-').find(is_dash).map(|(at, _)| (&text[..at], &text[at + 1..]));
    let (low, high) = text.split_once("..").or_else(dashed).unwrap_or((text, text));
    Some((value(low)?, value(high)?)).filter(|(low, high)| low <= high).ok_or(format!("`{text}` runs backwards"))
}

fn count(text: &str, least: usize) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (least..=MAX_TIPS).contains(count));
    count.ok_or(format!("`{text}` is not a whole number from {least} to {MAX_TIPS}"))
}

fn parse_tips(text: &str) -> Result<(usize, usize), String> {
    range(text, |text| count(text, 2))
}

fn parse_ages(text: &str) -> Result<Ages, String> {
    let batch = |text: &str| {
        let (tips, ages) = text.split_once('@').unwrap_or((text, "0"));
        let (youngest, oldest) = range(ages, non_negative)?;
        Ok((count(tips, 1)?, youngest, oldest))
    };
    text.split(',').map(batch).collect::<Result<_, _>>().map(Ages)
}

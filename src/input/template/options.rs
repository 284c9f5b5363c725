//! The choices that a new analysis offers. Their comments are the command line's help.

use clap::{ValueEnum, value_parser};

use crate::input::{FromText, Positive};

/// The model of a new analysis.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// The substitution model
    #[arg(long, value_name = "MODEL", default_value = "hky", ignore_case = true)]
    pub substitution: Substitution,
    /// Categories of gamma-distributed rates among sites; 1 for equal rates
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(0..=256))]
    pub gamma: u16,
    /// Let a share of the sites be invariant
    #[arg(long)]
    pub invariant: bool,
    /// Give codon positions their own substitution model and rate; the first site is position 1
    #[arg(long, value_name = "GROUPS")]
    pub codons: Option<Codons>,
    /// The molecular clock
    #[arg(long, default_value = "strict", ignore_case = true)]
    pub clock: Clock,
    /// Fix the clock's mean rate, in substitutions per site and unit of time
    #[arg(long, value_parser = positive)]
    pub rate: Option<f64>,
    /// The prior on the tree
    #[arg(long, value_name = "PRIOR", default_value = "constant", ignore_case = true)]
    pub tree_prior: TreePrior,
}

impl ModelOptions {
    pub(super) fn summary(&self) -> String {
        let substitution = format!("{:?}", self.substitution).to_uppercase();
        let gamma = if self.gamma > 1 { format!("+G{}", self.gamma) } else { String::new() };
        let invariant = if self.invariant { "+I" } else { "" };
        let codons = match self.codons {
            None => "",
            Some(Codons::Two) => " for codon positions 1+2 and 3",
            Some(Codons::Three) => " for each codon position",
        };
        let clock = if self.clock == Clock::Strict { "strict" } else { "lognormal relaxed" };
        let tree = match self.tree_prior {
            TreePrior::Constant => "a population of constant size",
            TreePrior::Exponential => "exponential growth",
            TreePrior::Yule => "a Yule prior",
            TreePrior::BirthDeath => "a birth-death prior",
        };
        format!("{substitution}{gamma}{invariant}{codons}, a {clock} clock and {tree}")
    }
}

/// The chains of a new analysis.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "Chain")]
pub struct ChainOptions {
    /// The number of states
    #[arg(long, value_name = "N", default_value_t = Self::default().chain_length, value_parser = count)]
    pub chain_length: u64,
    /// States between samples [default: a 10,000th of the chain]
    #[arg(long, value_name = "N", value_parser = count)]
    pub log_every: Option<u64>,
    /// Estimate the marginal likelihood after the chain
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    pub marginal_likelihood: Option<Estimator>,
    /// Steps on the path from the posterior [default: 50]
    #[arg(long, value_name = "N", requires = "marginal_likelihood", value_parser = count)]
    pub path_steps: Option<u64>,
    /// States in each step [default: a 20th of the chain]
    #[arg(long, value_name = "N", requires = "marginal_likelihood", value_parser = count)]
    pub step_length: Option<u64>,
}

impl ChainOptions {
    /// The states between samples.
    pub fn log_interval(&self) -> u64 {
        self.log_every.unwrap_or(self.chain_length.div_ceil(10_000))
    }
}

impl Default for ChainOptions {
    fn default() -> Self {
        Self {
            chain_length: 10_000_000,
            log_every: None,
            marginal_likelihood: None,
            path_steps: None,
            step_length: None,
        }
    }
}

/// A substitution model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Substitution {
    /// Equal rates and equal base frequencies
    #[value(alias = "jc69")]
    Jc,
    /// Transitions and transversions differ
    #[value(alias = "hky85")]
    Hky,
    /// So do the two kinds of transition
    Tn93,
    /// Six rates
    Gtr,
}

/// A grouping of codon positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Codons {
    /// The first two positions together, and the third
    #[value(name = "112")]
    Two,
    /// Each position alone
    #[value(name = "123")]
    Three,
}

/// A molecular clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Clock {
    /// One rate for all branches
    Strict,
    /// Uncorrelated lognormal rates
    #[value(aliases = ["ucld", "ucln", "lognormal"])]
    Relaxed,
}

/// A prior on the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TreePrior {
    /// The coalescent in a population of constant size
    Constant,
    /// The coalescent with exponential growth
    Exponential,
    /// Speciation without extinction, for tips of one date
    Yule,
    /// Speciation and extinction, for tips of one date
    BirthDeath,
}

/// An estimator of the marginal likelihood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Estimator {
    /// Path sampling and stepping-stone sampling
    #[value(aliases = ["ps", "psss"])]
    Ss,
    /// Generalized stepping-stone sampling
    Gss,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    Positive::from_text(text).map(|number| number.0).ok_or("expected a number above zero")
}

/// Reads `10000000`, `10,000,000` or `1e7`. BEAST 1.10 holds most counts in 32 bits.
fn count(text: &str) -> Result<u64, String> {
    let grouped = text.split([',', '_']).skip(1).all(|group| group.len() == 3);
    let number = positive(&text.replace([',', '_'], "")).ok();
    let number = number.filter(|number| grouped && number.fract() == 0.0 && *number <= i32::MAX.into());
    number.map(|number| number as u64).ok_or(format!("expected a whole number from 1 to {}", i32::MAX))
}

//! The models of the sequences that the options ask for, and one gene drawn from them.

use serde::Serialize;

use super::options::{Args, Classes, Scenario};
use crate::{
    cli::Failure,
    data::{alignment::Alignment, tree::Tree},
    sampler::Rng,
    simulate::{Codons, Rates, Sites},
};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Model {
    Nucleotides(Sites),
    Codons(Codons),
}

impl Model {
    pub fn sites(&self) -> usize {
        match self {
            Self::Nucleotides(sites) => sites.count,
            Self::Codons(codons) => 3 * codons.count,
        }
    }
}

/// The rates, and a model for each run of genes.
pub fn models(args: &Args) -> Result<(Rates, Vec<Model>), Failure> {
    let options = &args.sequences;
    let preset_rate = if matches!(args.scenario, Scenario::Ii | Scenario::Iv) { 1e-5 } else { 5e-3 };
    let rates = Rates { mean: options.rate.unwrap_or(preset_rate), sigma: options.sigma };
    let Some(count) = args.genes.codons else {
        let sites = Sites {
            count: options.sites as usize,
            exchanges: options.gtr.unwrap_or([1.0, options.kappa, 1.0, 1.0, options.kappa, 1.0]),
            frequencies: options.frequencies.map(|frequency| frequency / options.frequencies.iter().sum::<f64>()),
            gamma_shape: options.gamma_shape,
            gamma_categories: options.gamma_categories.into(),
        };
        return Ok((rates, vec![Model::Nucleotides(sites)]));
    };
    let codons = |Classes(shares): &Classes| {
        let (omegas, sum) = (args.genes.omegas.0.clone(), shares.iter().sum::<f64>());
        if shares.len() != omegas.len() || sum == 0.0 {
            return Err(Failure::Message(format!(
                "--proportions needs a share for each of the {} omegas, not all zero",
                omegas.len()
            )));
        }
        let proportions = shares.iter().map(|share| share / sum).collect();
        Ok(Model::Codons(Codons { count: count as usize, kappa: options.kappa, omegas, proportions }))
    };
    if args.genes.proportions.len() > args.genes.genes.unwrap_or(1) as usize {
        return Err(Failure::Message("--proportions is given more often than there are genes".into()));
    }
    Ok((rates, args.genes.proportions.iter().map(codons).collect::<Result<_, _>>()?))
}

/// An alignment, with the truth behind it.
#[derive(Serialize)]
pub struct Gene<'a> {
    rates: Rates,
    sites: &'a Model,
    pub mean_rate: f64,
    pub variable_sites: usize,
    #[serde(skip)]
    pub lengths: Vec<f64>,
    #[serde(skip)]
    pub alignment: Alignment,
}

impl<'a> Gene<'a> {
    pub fn draw(tree: &Tree, rates: Rates, sites: &'a Model, rng: &mut Rng) -> Result<Self, Failure> {
        let lengths = rates.draw_lengths(tree, rng);
        let substitutions: f64 = lengths.iter().sum();
        if !substitutions.is_finite() {
            return Err(Failure::Message("the tree's branches are too long to calculate with".into()));
        }
        let alignment = match sites {
            Model::Nucleotides(sites) => sites.draw(tree, &lengths, rng),
            Model::Codons(codons) => codons.draw(tree, &lengths, rng),
        };
        let mut seen = vec![0u8; alignment.site_count()];
        alignment.rows.iter().for_each(|row| seen.iter_mut().zip(row).for_each(|(seen, state)| *seen |= state));
        let variable_sites = seen.iter().filter(|states| !states.is_power_of_two()).count();
        Ok(Self { rates, sites, mean_rate: substitutions / tree.length(), variable_sites, lengths, alignment })
    }
}

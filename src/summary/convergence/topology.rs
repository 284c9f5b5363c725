//! How well chains have sampled the tree's shape, judged by the frequencies of clades.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;
use statrs::statistics::Statistics;

use crate::data::lines::FileError;
use crate::summary::MIN_SAMPLES;
use crate::summary::clades::Census;
use crate::summary::column::Frequency;
use crate::summary::compare::{compare_clade, median_ess};
use crate::summary::significance::threshold;

/// The frequencies, over all chains, at which a clade is uncertain.
const UNCERTAIN: RangeInclusive<f64> = 0.05..=0.95;
/// The ASDSF covers clades that are this frequent in some chain, as in MrBayes.
const RAREST_AVERAGED: f64 = 0.1;
/// The chance that chains which sample the same trees are said to disagree.
const FALSE_ALARM: f64 = 0.01;

/// How well the chains have sampled the clades.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CladeDiagnosis {
    /// The ESS, summed over chains, that nine in ten uncertain clades reach. None if no clade is uncertain.
    ///
    /// It is 0 while a chain has fewer than [`MIN_SAMPLES`] trees after the burn-in.
    pub ess: Option<f64>,
    /// The largest difference of a clade's frequency between chains, if there are several.
    pub largest_gap: Option<f64>,
    /// The average standard deviation of the clades' frequencies between chains, if there are several.
    pub asdsf: Option<f64>,
    /// Whether Monte Carlo error explains every gap. It is true of one chain, and of too few trees.
    pub agree: bool,
}

/// Diagnoses files of trees, one for each chain, without the first `burn_in_share` of each.
pub fn clades(trees: &[PathBuf], burn_in_share: f64) -> Result<CladeDiagnosis, FileError> {
    let chains: Vec<_> = trees.par_iter().map(|path| Census::read(path, burn_in_share)).collect();
    let chains = chains.into_iter().collect::<Result<Vec<_>, _>>()?;
    if chains.iter().any(|chain| chain.trees < MIN_SAMPLES) {
        return Ok(CladeDiagnosis { ess: Some(0.0), largest_gap: None, asdsf: None, agree: true });
    }
    if let Some(other) = chains.iter().position(|chain| chain.taxa != chains[0].taxa) {
        return Err(FileError::new(&trees[other], format!("these trees have other taxa than {}", trees[0].display())));
    }
    let keys: BTreeSet<u128> = chains.iter().flat_map(Census::frequent).map(|(key, _)| key).collect();
    let table: Vec<Vec<Frequency>> =
        keys.into_iter().map(|key| chains.iter().map(|chain| chain.frequency(key)).collect()).collect();
    let shares = || {
        let compared = table.iter().filter(|_| chains.len() > 1);
        compared.map(|clade| clade.iter().map(|of| of.share).collect::<Vec<f64>>())
    };
    let averaged = shares().filter(|shares| shares.iter().any(|&share| share >= RAREST_AVERAGED));
    Ok(CladeDiagnosis {
        ess: low_ess(&table, &chains),
        largest_gap: shares().map(|shares| Statistics::max(&shares) - Statistics::min(&shares)).reduce(f64::max),
        asdsf: Some(averaged.map(|shares| shares.std_dev()).mean()).filter(|mean| !mean.is_nan()),
        agree: agree(&table, &chains),
    })
}

fn low_ess(table: &[Vec<Frequency>], chains: &[Census]) -> Option<f64> {
    let trees: usize = chains.iter().map(|chain| chain.trees).sum();
    let uncertain = table.iter().filter(|clade| {
        let count: f64 = clade.iter().zip(chains).map(|(of, chain)| of.share * chain.trees as f64).sum();
        UNCERTAIN.contains(&(count / trees as f64))
    });
    // A chain in which an uncertain clade hardly ever changes has one sample of it.
    let mut sizes: Vec<f64> = uncertain.map(|clade| clade.iter().map(|of| of.ess.unwrap_or(1.0)).sum()).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 10).copied()
}

/// Tests every clade in every pair of chains.
fn agree(table: &[Vec<Frequency>], chains: &[Census]) -> bool {
    let typical: Vec<f64> = chains.iter().map(|of| median_ess(of.frequent().map(|clade| clade.1), of.trees)).collect();
    let (mut tests, mut farthest) = (0, 0.0_f64);
    for pair in (0..chains.len()).flat_map(|second| (0..second).map(move |first| [first, second])) {
        let (trees, typical) = (pair.map(|chain| chains[chain].trees), pair.map(|chain| typical[chain]));
        for test in table.iter().filter_map(|clade| compare_clade(pair.map(|chain| clade[chain]), trees, typical)) {
            (tests, farthest) = (tests + 1, farthest.max(test.distance.abs()));
        }
    }
    farthest <= threshold(FALSE_ALARM, tests)
}

//! Greedy merging of blocks by the Bayesian information criterion: Lanfear and others (2012), Molecular Biology and
//! Evolution 29:1695. All partitions share the branch lengths of the whole data, and each has a factor of its own.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Block, pooled};
use crate::data::patterns::Patterns;
use crate::data::tree::Tree;
use crate::fit::{Linked, SiteKind, fit_lengths};

/// No branch is shorter, so that a change on any stays possible.
const SHORTEST: f64 = 1e-8;

/// For each block, the first block of its partition.
pub(super) fn by_bic(blocks: &[Block], tree: &Tree, kind: &SiteKind) -> Vec<usize> {
    let mut leaders = Vec::from_iter(0..blocks.len());
    let whole = pooled(blocks, &leaders);
    let lengths: Vec<_> = fit_lengths(tree, &whole, kind).lengths.iter().map(|length| length.max(SHORTEST)).collect();
    // The log likelihood that a partition's parameters, and its factor, must earn.
    let cost = 0.5 * (kind.parameter_count() + 1) as f64 * (whole.site_count() as f64).ln();
    let alone = |(index, Block { patterns, .. }): (usize, &Block)| {
        (index, (patterns.clone(), Linked::new(tree, &lengths, patterns, kind, None)))
    };
    let mut parts: BTreeMap<usize, (Patterns, Linked)> = blocks.par_iter().enumerate().map(alone).collect();
    let mut untried: Vec<_> =
        (0..blocks.len()).flat_map(|second| (0..second).map(move |first| [first, second])).collect();
    let mut merges: Vec<([usize; 2], f64, Linked)> = Vec::new();
    loop {
        merges.par_extend(untried.into_par_iter().filter_map(|pair| {
            let [(first, own), (second, other)] = pair.map(|part| &parts[&part]);
            let fit = Linked::new(tree, &lengths, &Patterns::pooled([first, second]), kind, Some([own, other]));
            let gain = fit.log_likelihood - own.log_likelihood - other.log_likelihood + cost;
            (gain > 0.0).then_some((pair, gain, fit))
        }));
        let Some(([kept, gone], _, fit)) = merges.iter().max_by(|a, b| a.1.total_cmp(&b.1)).cloned() else {
            return leaders;
        };
        let patterns = Patterns::pooled([&parts[&kept].0, &parts[&gone].0]);
        parts.insert(kept, (patterns, fit));
        parts.remove(&gone);
        leaders.iter_mut().filter(|leader| **leader == gone).for_each(|leader| *leader = kept);
        merges.retain(|(pair, ..)| !pair.contains(&kept) && !pair.contains(&gone));
        untried =
            parts.keys().filter(|&&other| other != kept).map(|&other| [other.min(kept), other.max(kept)]).collect();
    }
}

//! A control file for genes and a calibrated tree that come without one.

use super::{TREE, genes::Genes};
use crate::{
    fit::{SiteKind, fit_lengths, with_data},
    input::mcmctree::Dating,
    partition::pooled,
};

/// The shape of the gamma prior on the mean rate, which leaves it diffuse.
const SHAPE: f64 = 2.0;

/// Its text, whose prior for the rates has this mean. No other setting depends on the unit of time.
pub fn control(rate: f64) -> String {
    format!(
        "* Settings for `ferine partition --date`. To change them, give an edited copy of this file after that flag.
treefile = {TREE}
seed = 1
usedata = 2            * the approximate likelihood
model = 4              * HKY85
alpha = 0.5            * with gamma rates
ncatG = 4
clock = 2              * independent lognormal rates
BDparas = 1 1 0 C      * uniform ages for the nodes without a calibration
rgene_gamma = {SHAPE} {:.2e} 1    * its mean is the root's distance from the tips over its calibrated age
sigma2_gamma = 1 10 1
burnin = 2000
sampfreq = 2
nsample = 5000
",
        SHAPE / rate
    )
}

/// The root's mean distance from the tips on the likeliest tree, over the middle of its calibration. There is none
/// if one side of the root has no data.
pub fn rough_rate(genes: &Genes, dating: &Dating, kind: &SiteKind) -> Option<f64> {
    let whole = &dating.species.tree;
    let all = pooled(&genes.blocks, &Vec::from_iter(0..genes.blocks.len()));
    let mut has_data = all.have_data();
    has_data.resize(whole.node_count(), false);
    for node in whole.top_down().into_iter().rev() {
        has_data[node] |= whole.children(node).into_iter().flatten().any(|child| has_data[child]);
    }
    if !whole.children(whole.root())?.iter().all(|&child| has_data[child]) {
        return None;
    }
    let (tree, patterns) = with_data(whole, &all).expect("each block has three species");
    let lengths = fit_lengths(&tree, &patterns, kind).lengths;
    // Each child counts half, so it does not matter how the root's two branches share their length.
    let mut depths = vec![0.0; tree.node_count()];
    for node in tree.top_down().into_iter().rev() {
        depths[node] = tree.children(node).into_iter().flatten().map(|it| 0.5 * (depths[it] + lengths[it])).sum();
    }
    let bounds = dating.calibrations[whole.root()].expect("the root has a calibration").bounds();
    let age = 0.5 * bounds.into_iter().flatten().map(|bound| bound.age).sum::<f64>();
    Some(depths[tree.root()].max(1.0 / all.site_count() as f64) / age)
}

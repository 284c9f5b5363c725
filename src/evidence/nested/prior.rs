//! Independent draws of the prior, from a chain without the likelihood.

use rand::SeedableRng;

use super::point::{Features, Point};
use crate::model::TermId;
use crate::sampler::{Chain, Rng, Start};
use crate::summary::ess::Mixing;

/// A trial of a spacing takes this many samples, and passes if they are worth a quarter as many independent ones.
const TRIAL: usize = 400;

/// Draws are this many such spacings apart, which leaves them a correlation of about 0.01 at most.
const MARGIN: u64 = 9;

const MOST_DOUBLINGS: usize = 7;

pub(super) struct Draws<'a> {
    chain: Chain,
    features: &'a Features,
    /// In states.
    spacing: u64,
}

impl<'a> Draws<'a> {
    pub fn new(posterior: &Chain, prior: &[(TermId, f64)], features: &'a Features, rng: &mut Rng) -> Self {
        let mut model = posterior.model().clone();
        model.set_powers(prior.iter().copied());
        model.reset();
        let nodes = model.state().node_count();
        let chain = Chain::new(model, posterior.operators().to_vec(), Rng::from_rng(rng)).with_own_moves(Start::Loaded);
        Self { chain, features, spacing: 3 * nodes as u64 + 20 }
    }

    /// Widens the spacing until every feature mixes, and tells whether that happened. The first trial is the burn-in.
    pub fn settle(&mut self) -> bool {
        self.mixes();
        (0..MOST_DOUBLINGS).any(|_| {
            self.spacing *= 2;
            self.mixes()
        })
    }

    fn mixes(&mut self) -> bool {
        let row = |_| {
            self.chain.advance(self.spacing);
            self.features.of(self.chain.model())
        };
        let rows: Vec<_> = (0..TRIAL).map(row).collect();
        (0..rows[0].len()).all(|feature| {
            // Ranks have a variance, whatever the prior's tails.
            let rank = |row: &Vec<f64>| rows.iter().filter(|other| other[feature] < row[feature]).count() as f64;
            Mixing::of(&rows.iter().map(rank).collect::<Vec<_>>()).is_none_or(|mixing| 4.0 * mixing.ess >= TRIAL as f64)
        })
    }
}

impl Iterator for Draws<'_> {
    type Item = Point;

    fn next(&mut self) -> Option<Point> {
        self.chain.advance(MARGIN * self.spacing);
        Some(self.features.point(self.chain.model()))
    }
}

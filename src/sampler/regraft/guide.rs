//! A rough likelihood of the places for a subtree, from parsimony's counts read as Poisson numbers.

use rand::RngExt;
use rand_distr::Beta;
use statrs::function::beta::ln_beta;
use statrs::function::factorial::ln_factorial;

use super::survey::Site;
use crate::data::tree::{Node, Tree};
use crate::likelihood::math::log_power;
use crate::sampler::Rng;

/// The variance of the logarithm of a branch's length that parsimony's errors alone leave.
const LEAST_VARIANCE: f64 = 0.02;

/// A site that varies elsewhere in the tree makes one particular change at about this many times the mean rate.
const RECURRENCE: f64 = 3.0;

/// The guide is half as sharp for a subtree that has this many changes of its own.
const BLURRING_CHANGES: f64 = 25.0;

const LEAST_SHARPNESS: f64 = 0.02;

#[derive(Clone, Debug)]
pub(super) struct Guide {
    /// The whole alignment's substitutions on one lineage in a unit of time.
    pub pace: f64,
    /// The variance of the logarithm of the branches' rates.
    pub rate_variance: f64,
    /// The power of the likelihood.
    pub power: f64,
    /// For each number of changes, the log probability that a branch of the best length has those very changes.
    penalties: Vec<f64>,
    log_factorials: Vec<f64>,
}

/// The heights that a joint can take on a branch, and a beta distribution over them.
pub(super) struct Span {
    floor: f64,
    length: f64,
    shapes: [f64; 2],
}

impl Guide {
    pub fn new(sites: f64, variable_sites: usize) -> Self {
        let chance = |changes: f64| RECURRENCE * changes / (sites + RECURRENCE * changes);
        let counts = 0..variable_sites as u64 + 2;
        Self {
            pace: 0.0,
            rate_variance: 0.0,
            power: 1.0,
            penalties: counts
                .clone()
                .map(|count| count as f64)
                .map(|count| log_power(chance(count), count) - count)
                .collect(),
            log_factorials: counts.map(ln_factorial).collect(),
        }
    }

    /// The factor on all log weights. Parsimony errs more for a subtree that has many changes of its own.
    pub fn sharpness(fewest_changes: u32) -> f64 {
        (1.0 + (f64::from(fewest_changes) / BLURRING_CHANGES).powi(2)).recip().max(LEAST_SHARPNESS)
    }

    /// How far some changes decide a duration, when the rate is uncertain too.
    #[inline]
    fn firmness(&self, changes: f64) -> f64 {
        self.power / (1.0 + self.power * changes * (self.rate_variance + LEAST_VARIANCE))
    }

    /// The log weight of a site, whatever the height.
    #[inline]
    pub fn log_weight_of_changes(&self, site: &Site) -> f64 {
        let (above, below) = (site.changes.above as usize, site.changes.below as usize);
        let split = self.log_factorials[above] + self.log_factorials[below] - self.log_factorials[above + below + 1];
        self.power * (self.penalties[site.changes.own as usize] + split)
    }

    /// The log weight of the heights at a site: their range, and how well the likeliest suits the changes.
    #[inline]
    pub fn log_weight_of_heights(&self, tree: &Tree, node: Node, site: &Site) -> f64 {
        let span = self.span(tree, node, site);
        let mean = span.floor + span.length * span.shapes[0] / (span.shapes[0] + span.shapes[1]);
        let (own, above) = (f64::from(site.changes.own), f64::from(site.changes.above));
        let (bottom, mut duration, mut clipping) = (tree.height(site.branch), mean - tree.height(node), 0.0);
        if site.ceiling.is_infinite() {
            duration += mean - bottom;
        } else if bottom < span.floor && above > 0.0 {
            let room = span.length / (site.ceiling - bottom) * (1.0 + f64::from(site.changes.below) / above);
            clipping = above * self.firmness(above) * room.min(1.0).ln();
        }
        let expected = self.pace * duration;
        span.length.ln() + clipping + self.firmness(own) * (log_power(expected / own, own) + own - expected)
    }

    #[inline]
    pub fn span(&self, tree: &Tree, node: Node, site: &Site) -> Span {
        let (bottom, changes) = (tree.height(site.branch), site.changes);
        let floor = bottom.max(tree.height(node));
        if site.ceiling.is_infinite() {
            // Above the root, two branches grow with the joint's height.
            return Span { floor, length: f64::from(changes.own + 4) / self.pace, shapes: [1.0, 2.0] };
        }
        // Only the changes that would fall above the floor press the joint upwards.
        let length = site.ceiling - floor;
        let (below, above) = (f64::from(changes.below) * length / (site.ceiling - bottom), f64::from(changes.above));
        let firmness = self.firmness(2.0 * below * above / (below + above + 1.0));
        Span { floor, length, shapes: [1.0 + firmness * below, 1.0 + firmness * above] }
    }
}

impl Span {
    pub fn draw(&self, rng: &mut Rng) -> Option<f64> {
        Some(self.floor + self.length * rng.sample(Beta::new(self.shapes[0], self.shapes[1]).ok()?))
    }

    pub fn log_density(&self, height: f64) -> f64 {
        let (share, [below, above]) = ((height - self.floor) / self.length, self.shapes);
        if !(0.0..=1.0).contains(&share) {
            return f64::NEG_INFINITY;
        }
        log_power(share, below - 1.0) + log_power(1.0 - share, above - 1.0) - ln_beta(below, above) - self.length.ln()
    }
}

//! States from the posterior, to which the working distribution is fitted.

use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::numbers::Atlas;
use super::rung::BATCH;
use crate::sampler::{Chain, Dimensions, Packed};
use crate::summary::ess::{Mixing, mean_and_deviation};

/// The chain runs until every coordinate, and the likelihood, has this effective sample size.
const ENOUGH: f64 = 60.0;

/// It doubles its length at most this often.
const MOST_DOUBLINGS: u32 = 5;

/// The states together have at most about this many nodes, unless that leaves too few of them.
const MOST_NODES: usize = 400_000;

/// Each dimension that the data inform adds about a half to the variance of the log likelihood. Below this much for
/// each node, the prior shapes most of the tree.
const WEAK_VARIANCE: f64 = 0.1;

/// A fit serves trees of fewer nodes than this whatever the data.
const FEWEST_WEAK_NODES: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pilot {
    /// Evenly spaced states. Once the run has ended, they are those of its last four fifths.
    pub states: Vec<Packed>,
    /// Until then, each one's coordinates and log likelihood.
    points: Vec<Vec<f64>>,
    doublings: u32,
    pub has_ended: bool,
    /// Whether the data say so little of the trees that no fit would be as near to the posterior as the prior is.
    pub is_weak: bool,
}

fn halve<T>(items: &mut Vec<T>) {
    *items = items.drain(..).skip(1).step_by(2).collect();
}

impl Pilot {
    /// Runs its chain for a batch of cycles.
    pub fn advance(&mut self, chain: &mut Chain, frame: &Frame, dimensions: &Dimensions) {
        let (atlas, nodes) = (Atlas::new(frame.chain().model(), dimensions), chain.model().state().node_count());
        let (count, spacing) = ((MOST_NODES / nodes.max(1)).clamp(600, 1500), 1 << self.doublings);
        for _ in (self.states.len()..count).take(BATCH.div_ceil(spacing)) {
            (0..spacing).for_each(|_| chain.cycle());
            let mut point = atlas.locate(chain.model().state()).0;
            point.push(chain.model().log_likelihood());
            self.points.push(point);
            self.states.push(frame.pack(chain));
        }
        if self.states.len() < count {
            return;
        }
        let kept = &self.points[count / 5..];
        let series = |column: usize| kept.iter().map(|point| point[column]).collect::<Vec<_>>();
        let has_mixed = |column: usize| Mixing::of(&series(column)).is_none_or(|mixing| mixing.ess >= ENOUGH);
        let likelihood = kept[0].len() - 1;
        let variance = mean_and_deviation(&series(likelihood)).1.powi(2);
        self.is_weak = nodes >= FEWEST_WEAK_NODES && variance < WEAK_VARIANCE * nodes as f64;
        self.has_ended = self.doublings == MOST_DOUBLINGS
            || has_mixed(likelihood) && (self.is_weak || (0..likelihood).all(has_mixed));
        if self.has_ended {
            self.states.drain(..count / 5);
            self.points = Vec::new();
        } else {
            halve(&mut self.states);
            halve(&mut self.points);
            self.doublings += 1;
        }
    }
}

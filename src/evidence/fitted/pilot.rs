//! States from the posterior, to which the working distribution is fitted.

use super::numbers::Atlas;
use crate::model::State;
use crate::sampler::{Chain, Dimensions};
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

pub(super) struct Pilot {
    /// Evenly spaced states from the last four fifths of the run.
    pub states: Vec<State>,
    /// Whether the data say so little of the trees that no fit would be as near to the posterior as the prior is.
    pub is_weak: bool,
}

pub(super) fn sample(chain: &mut Chain, dimensions: &Dimensions) -> Pilot {
    let (atlas, nodes) = (Atlas::new(chain.model(), dimensions), chain.model().state().node_count());
    let count = (MOST_NODES / nodes.max(1)).clamp(600, 1500);
    let (mut seen, mut spacing) = (Vec::new(), 1);
    loop {
        while seen.len() < count {
            (0..spacing).for_each(|_| chain.cycle());
            let state = chain.model().state().clone();
            let mut point = atlas.locate(&state).0;
            point.push(chain.model().log_likelihood());
            seen.push((state, point));
        }
        let kept = &seen[count / 5..];
        let series = |column: usize| kept.iter().map(|(_, point)| point[column]).collect::<Vec<_>>();
        let has_mixed = |column: usize| Mixing::of(&series(column)).is_none_or(|mixing| mixing.ess >= ENOUGH);
        let likelihood = kept[0].1.len() - 1;
        let variance = mean_and_deviation(&series(likelihood)).1.powi(2);
        let is_weak = nodes >= FEWEST_WEAK_NODES && variance < WEAK_VARIANCE * nodes as f64;
        if spacing == 1 << MOST_DOUBLINGS || has_mixed(likelihood) && (is_weak || (0..likelihood).all(has_mixed)) {
            return Pilot { states: seen.into_iter().skip(count / 5).map(|(state, _)| state).collect(), is_weak };
        }
        (seen, spacing) = (seen.into_iter().skip(1).step_by(2).collect(), 2 * spacing);
    }
}

//! States from the posterior, to which the working distribution is fitted.

use super::numbers::Atlas;
use crate::model::State;
use crate::sampler::{Chain, Dimensions};
use crate::summary::ess::Mixing;

/// The chain runs until every coordinate, and the likelihood, has this effective sample size.
const ENOUGH: f64 = 60.0;

/// It doubles its length at most this often.
const MOST_DOUBLINGS: u32 = 5;

/// The states together have at most about this many nodes, unless that leaves too few of them.
const MOST_NODES: usize = 400_000;

/// Runs the chain, and returns evenly spaced states from the last four fifths of its run.
pub(super) fn sample(chain: &mut Chain, dimensions: &Dimensions) -> Vec<State> {
    let (atlas, state) = (Atlas::new(chain.model(), dimensions), chain.model().state());
    let nodes: usize = state.trees().map(|tree| state[tree].node_count()).sum();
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
        let has_mixed = |column: usize| {
            let series: Vec<_> = kept.iter().map(|(_, point)| point[column]).collect();
            Mixing::of(&series).is_none_or(|mixing| mixing.ess >= ENOUGH)
        };
        if spacing == 1 << MOST_DOUBLINGS || (0..kept[0].1.len()).all(has_mixed) {
            return seen.into_iter().skip(count / 5).map(|(state, _)| state).collect();
        }
        (seen, spacing) = (seen.into_iter().skip(1).step_by(2).collect(), 2 * spacing);
    }
}

//! The coalescent with dated tips, updated only over the events that a node crosses.
//!
//! Its log density is -Σ C(k, 2) ∫ dt / N(t) - Σ ln N(t), over the intervals with k lineages and the coalescences.

use super::demography::{Curve, Demography};
use super::events::Events;
use super::running::Running;
use super::scope::{Roles, Scope};
use crate::data::rollback::{Saved, Verdict};
use crate::model::{Density, Inputs, Slot, Source, TreeId, TreeState};

/// The parts of the density for a size of one at the youngest sample.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    curve: Curve,
    pressure: Running,
    shrinkage: f64,
}

/// The coalescent density of a tree, or of a part of it.
#[derive(Clone, Debug)]
pub struct Coalescent {
    /// The tree.
    pub tree: TreeId,
    /// The population.
    pub demography: Demography,
    /// The part of the tree that lives in it.
    pub scope: Scope,
    roles: Roles,
    events: Events,
    sums: Saved<Sums>,
}

impl Coalescent {
    /// The density of a tree in a population.
    pub fn new(tree: TreeId, demography: Demography) -> Self {
        Self::within(tree, demography, Scope::default())
    }

    /// The density of a part of a tree in a population.
    pub fn within(tree: TreeId, demography: Demography, scope: Scope) -> Self {
        Self { tree, demography, scope, roles: Roles::default(), events: Events::default(), sums: Saved::default() }
    }

    fn sum(&mut self, inputs: &Inputs, has_new_roles: bool) {
        let tree = &inputs.state[self.tree];
        let events = match has_new_roles {
            true => self.events.replace(tree, self.roles.assign(&self.scope, inputs, tree)),
            false => self.events.sort(tree),
        };
        let curve = self.demography.curve(&inputs.state, events[0].height);
        events[0].intensity = 0.0;
        let (mut pressure, mut shrinkage, mut below) = (0.0, 0.0, events[0]);
        for event in &mut events[1..] {
            event.intensity =
                if event.height == below.height { below.intensity } else { curve.intensity(event.height) };
            pressure += below.pairs() * (event.intensity - below.intensity);
            if event.merges {
                shrinkage += curve.log_shrinkage(event.height);
            }
            below = *event;
        }
        *self.sums.overwrite() = Sums { curve, pressure: Running::new(pressure), shrinkage };
    }

    /// Updates the sums for one moved node, unless too many digits would cancel.
    #[inline]
    fn shift(&mut self, tree: &TreeState) -> bool {
        let (mut sums, mut change) = (*self.sums, 0.0);
        let Some(shift) = self.events.shift(
            tree,
            |height| sums.curve.intensity(height),
            |near, far, pairs| change += pairs * (far.intensity - near.intensity),
        ) else {
            return false;
        };
        if shift.event.merges {
            let old = self.events.listed()[shift.from].height;
            sums.shrinkage += sums.curve.log_shrinkage(shift.event.height) - sums.curve.log_shrinkage(old);
        }
        let accurate = sums.pressure.add(change);
        *self.sums.overwrite() = sums;
        accurate
    }
}

impl Density for Coalescent {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.demography.slots()).into_iter().chain(self.scope.sources()).collect()
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        self.demography.time_powers()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, is_whole) = (&inputs.state, self.scope.is_whole());
        let tree = &state[self.tree];
        let has_new_roles = !is_whole && (afresh || !self.roles.hold(&self.scope, inputs, tree, tree.rewired()));
        let reshaped = afresh || has_new_roles || self.demography.curve_slots().any(|slot| state.is_changed(slot));
        if reshaped || tree.moved().iter().any(|&node| is_whole || self.roles.has(node)) && !self.shift(tree) {
            self.sum(inputs, has_new_roles);
        }
        let (size, last) = (state[self.demography.size], self.events.listed().len() - 1);
        let (start, top) = (self.events.listed()[0].height, self.events.get(last).height);
        let half_time = self.demography.half_time.map(|time| state[time]);
        if half_time.is_some_and(|time| time < start)
            || self.sums.curve.overflows_below(top) && half_time.is_none_or(|time| top > time)
        {
            return f64::NEG_INFINITY;
        }
        self.sums.shrinkage - self.sums.pressure.value / size - (last / 2) as f64 * size.ln()
    }

    fn finish(&mut self, verdict: Verdict) {
        self.roles.finish(verdict);
        self.events.finish(verdict);
        self.sums.finish(verdict);
    }
}

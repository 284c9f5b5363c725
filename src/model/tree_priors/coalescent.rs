//! The coalescent with dated tips, updated only over the events that a node crosses.
//!
//! Its log density is -Σ C(k, 2) ∫ dt / N(t) - Σ ln N(t), over the intervals with k lineages and the coalescences.

use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::Tree;
use crate::likelihood::math::exp_m1;
use crate::model::density::Density;
use crate::model::graph::{Inputs, Source};
use crate::model::state::{Slot, State, TreeId};

/// How fast a population grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    /// The exponential rate.
    Rate(Slot),
    /// The time in which it doubles.
    DoublingTime(Slot),
}

/// The size of a population through time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demography {
    /// The size at height zero.
    pub size: Slot,
    /// Its growth; otherwise it is constant.
    pub growth: Option<Growth>,
    /// For logistic growth, the height at which the size was half of that at zero; otherwise growth is exponential.
    pub half_time: Option<Slot>,
}

impl Demography {
    fn curve_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        let growth = self.growth.map(|(Growth::Rate(slot) | Growth::DoublingTime(slot))| slot);
        growth.into_iter().chain(self.half_time)
    }

    /// The slots that it reads.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        self.curve_slots().chain([self.size])
    }

    /// ∫ dt / N(t) from zero to a height.
    pub fn intensity(&self, state: &State, height: f64) -> f64 {
        self.curve(state).intensity(height) / state[self.size]
    }

    /// The height at which the intensity has grown by some amount since `now`; infinite if it never does.
    pub fn after(&self, state: &State, now: f64, intensity: f64) -> f64 {
        now + self.curve(state).wait(now, intensity * state[self.size])
    }

    fn curve(&self, state: &State) -> Curve {
        let rate = match self.growth {
            None => 0.0,
            Some(Growth::Rate(rate)) => state[rate],
            Some(Growth::DoublingTime(time)) => std::f64::consts::LN_2 / state[time],
        };
        Curve { rate, share: self.half_time.map_or(1.0, |time| (rate * state[time]).exp_m1().recip()) }
    }
}

/// A population cannot shrink by more than this many log units in floating point.
const LARGEST_EXPONENT: f64 = 708.0;

/// N(0) / N(t) = 1 + share (exp(rate t) - 1), which is exponential growth for a share of one.
#[derive(Clone, Copy, Debug, Default)]
struct Curve {
    rate: f64,
    share: f64,
}

impl Curve {
    #[inline]
    fn intensity(self, height: f64) -> f64 {
        if self.rate == 0.0 {
            return height;
        }
        (1.0 - self.share) * height + self.share / self.rate * exp_m1(self.rate * height)
    }

    /// The time after `now` in which the intensity grows by some amount.
    fn wait(self, now: f64, intensity: f64) -> f64 {
        if self.rate == 0.0 {
            return intensity;
        }
        let exponential = self.rate * intensity * (-self.rate * now).exp();
        if self.share == 1.0 {
            return if exponential > -1.0 { exponential.ln_1p() / self.rate } else { f64::INFINITY };
        }
        // Under logistic growth the intensity is convex, so Newton's method descends to the wait from this bound.
        let (steady, rising) = (1.0 - self.share, self.share * (self.rate * now).exp());
        let mut wait = intensity.min((exponential / self.share.min(1.0)).ln_1p() / self.rate);
        for _ in 0..100 {
            let grown = exp_m1(self.rate * wait);
            let step = (steady * wait + rising * grown / self.rate - intensity) / (steady + rising * (1.0 + grown));
            if !step.is_finite() || step <= 1e-14 * wait {
                break;
            }
            wait -= step;
        }
        wait
    }

    #[inline]
    fn log_shrinkage(self, height: f64) -> f64 {
        if self.share == 1.0 { self.rate * height } else { (1.0 + self.share * exp_m1(self.rate * height)).ln() }
    }
}

/// A sample or a coalescence.
#[derive(Clone, Copy, Debug, Default)]
struct Event {
    height: f64,
    intensity: f64,
    /// The number of lineages just above.
    lineages: f64,
    node: u32,
    merges: bool,
}

/// The parts of the density for a size of one at height zero.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    curve: Curve,
    pressure: f64,
    shrinkage: f64,
    /// The largest pressure since it was summed afresh, which bounds its rounding error.
    peak: f64,
}

/// The coalescent density of a tree.
#[derive(Clone, Debug)]
pub struct Coalescent {
    /// The tree.
    pub tree: TreeId,
    /// The population.
    pub demography: Demography,
    events: Saved<Vec<Event>>,
    sums: Saved<Sums>,
    /// A proposed event with its old and new place, which enters the list only on acceptance.
    shift: Option<(Event, usize, usize)>,
}

impl Coalescent {
    /// The density of a tree in a population.
    pub fn new(tree: TreeId, demography: Demography) -> Self {
        Self { tree, demography, events: Saved::default(), sums: Saved::default(), shift: None }
    }

    fn sum(&mut self, tree: &Tree, curve: Curve) {
        let mut events = std::mem::take(self.events.overwrite());
        events.clone_from(self.events.accepted());
        list_events(tree, &mut events);
        let (mut pressure, mut shrinkage) = (0.0, 0.0);
        let mut below = Event { height: f64::NAN, ..Event::default() };
        for event in &mut events {
            event.intensity =
                if event.height == below.height { below.intensity } else { curve.intensity(event.height) };
            event.lineages = below.lineages + if event.merges { -1.0 } else { 1.0 };
            pressure += pairs(below.lineages) * (event.intensity - below.intensity);
            if event.merges {
                shrinkage += curve.log_shrinkage(event.height);
            }
            below = *event;
        }
        *self.events.overwrite() = events;
        *self.sums.overwrite() = Sums { curve, pressure, shrinkage, peak: pressure };
    }

    /// Updates the sums for one moved coalescence, unless too many digits would cancel.
    #[inline]
    fn shift(&mut self, node: u32, old: f64, new: f64) -> bool {
        let (events, sums) = (&self.events[..], *self.sums);
        let mut from = events.partition_point(|event| event.height < old);
        while events[from].node != node {
            from += 1;
        }
        let mut moved = Event { height: new, intensity: sums.curve.intensity(new), ..events[from] };
        let (mut to, mut at, mut change) = (from, events[from].intensity, 0.0);
        if new > old {
            // A lineage more beside k adds k pairs.
            while let Some(next) = events.get(to + 1).filter(|next| next.height <= new) {
                change += events[to].lineages * (next.intensity - at);
                (to, at) = (to + 1, next.intensity);
            }
            moved.lineages = events[to].lineages;
        } else {
            while events[to - 1].height > new {
                change += (events[to - 1].lineages - 1.0) * (events[to - 1].intensity - at);
                (to, at) = (to - 1, events[to - 1].intensity);
            }
            moved.lineages = events[to - 1].lineages - 1.0;
        }
        let pressure = sums.pressure + change + moved.lineages * (moved.intensity - at);
        let accurate = pressure > 1e-3 * sums.peak;
        if accurate {
            let shrinkage = sums.shrinkage + (sums.curve.log_shrinkage(new) - sums.curve.log_shrinkage(old));
            *self.sums.overwrite() = Sums { pressure, shrinkage, peak: sums.peak.max(pressure), ..sums };
            self.shift = Some((moved, from, to));
        }
        accurate
    }
}

impl Density for Coalescent {
    fn sources(&self) -> Vec<Source> {
        Source::on_tree(self.tree, self.demography.slots())
    }

    fn time_powers(&self) -> Vec<(Slot, f64)> {
        let power = |slot| if self.demography.growth == Some(Growth::Rate(slot)) { -1.0 } else { 1.0 };
        self.demography.slots().map(|slot| (slot, power(slot))).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let state = &inputs.state;
        let tree = &state[self.tree];
        let reshaped = afresh || self.demography.curve_slots().any(|slot| state.is_changed(slot));
        let updated = !reshaped
            && match **tree.moved() {
                [] => true,
                [node] if !tree.is_tip(node) => {
                    self.shift(node as u32, tree.accepted().height(node), tree.height(node))
                }
                _ => false,
            };
        if !updated {
            self.sum(tree, self.demography.curve(state));
        }
        let (size, root) = (state[self.demography.size], tree.height(tree.root()));
        // The intensity levels off there, and would no longer outweigh the shrinkage.
        if self.sums.curve.rate * root > LARGEST_EXPONENT
            && self.demography.half_time.is_none_or(|time| root > state[time])
        {
            return f64::NEG_INFINITY;
        }
        self.sums.shrinkage - self.sums.pressure / size - (tree.tip_count() - 1) as f64 * size.ln()
    }

    fn finish(&mut self, verdict: Verdict) {
        self.events.finish(verdict);
        self.sums.finish(verdict);
        if let (Some((moved, from, to)), Verdict::Accept) = (self.shift.take(), verdict) {
            let events = self.events.accepted_mut();
            for place in from..to {
                events[place] = Event { lineages: events[place + 1].lineages + 1.0, ..events[place + 1] };
            }
            for place in (to..from).rev() {
                events[place + 1] = Event { lineages: events[place].lineages - 1.0, ..events[place] };
            }
            events[to] = moved;
        }
    }
}

fn pairs(lineages: f64) -> f64 {
    0.5 * lineages * (lineages - 1.0)
}

/// Sorts a tree's nodes by height, samples first among equals.
fn list_events(tree: &Tree, events: &mut Vec<Event>) {
    let added = events.len()..tree.node_count();
    events.extend(added.map(|node| Event { node: node as u32, merges: !tree.is_tip(node), ..Event::default() }));
    events.iter_mut().for_each(|event| event.height = tree.height(event.node as usize));
    let order = |a: &Event, b: &Event| a.height.total_cmp(&b.height).then(a.node.cmp(&b.node));
    // The order before a proposal is nearly right, where insertion is quickest. It gives up if the order is not.
    let mut allowance = 16 * events.len();
    for next in 1..events.len() {
        let (event, mut place) = (events[next], next);
        while place > 0 && order(&events[place - 1], &event).is_gt() {
            events[place] = events[place - 1];
            place -= 1;
        }
        events[place] = event;
        match allowance.checked_sub(next - place) {
            Some(left) => allowance = left,
            None => return events.sort_unstable_by(order),
        }
    }
}

/// The times between a tree's coalescences. It keeps the latest order of the nodes, which only speeds the next sort.
#[derive(Clone, Debug, Default)]
pub(in crate::model) struct Intervals(Vec<Event>);

impl Intervals {
    /// Shows each node from the present back: its height, the pairs of lineages just below, and whether two merge.
    #[inline]
    pub(in crate::model) fn for_each_event(&mut self, tree: &Tree, mut visit: impl FnMut(f64, f64, bool)) {
        list_events(tree, &mut self.0);
        let mut lineages = 0.0;
        for event in &self.0 {
            visit(event.height, pairs(lineages), event.merges);
            lineages += if event.merges { -1.0 } else { 1.0 };
        }
    }

    /// Shows, for each coalescence, the time since the one before, weighted by the number of pairs of lineages.
    pub(in crate::model) fn for_each(&mut self, tree: &Tree, mut visit: impl FnMut(f64)) {
        let (mut now, mut interval) = (0.0, 0.0);
        self.for_each_event(tree, |height, pairs, merges| {
            interval += pairs * (height - now);
            now = height;
            if merges {
                visit(std::mem::take(&mut interval));
            }
        });
    }
}

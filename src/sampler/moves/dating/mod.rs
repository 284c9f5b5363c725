//! Moves for dating a tree of fixed shape under several clocks, along the ridge on which rate times time stays the same.

mod locus;
mod trend;

use std::collections::BTreeSet;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use self::locus::Locus;
use self::trend::Trend;
use super::{BACTRIAN_TARGET, bactrian};
use crate::data::memory::Keeper;
use crate::data::tree::{Node, Step};
use crate::model::{BranchRule, Clock, Entry, Family, GammaForm, Model, Slot, State, Statistic, Term, TreeId};
use crate::sampler::operators::reflect;
use crate::sampler::{Rng, Tally, Tuning};

/// A subtree of up to this many internal nodes is scaled in every sweep, and a larger one less often.
const SMALL_SUBTREE: f64 = 6.0;

/// The passes over the heights in a sweep. With their rates giving way, they are what mixes slowest.
const HEIGHT_PASSES: usize = 2;

/// A step size with its tally.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stepper {
    tuning: Tuning,
    tally: Tally,
}

impl Default for Stepper {
    fn default() -> Self {
        Self { tuning: Tuning::new(0.1, Some(BACTRIAN_TARGET)), tally: Tally::default() }
    }
}

impl Stepper {
    #[inline]
    fn draw(&mut self, rng: &mut Rng) -> f64 {
        self.tally.begin();
        // Beyond this, a step on a logarithmic scale or between reflecting walls gains nothing.
        self.tuning.size.min(5.0) * bactrian(rng)
    }

    #[inline]
    fn decide(&mut self, model: &mut Model, hastings: f64, rng: &mut Rng) {
        self.tuning.learn(self.tally.decide(model, Some(hastings), rng));
        self.tuning.size = self.tuning.size.min(5.0);
    }
}

/// The moves on one tree's heights, and on the rates of all its clocks.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Dating {
    pub tree: TreeId,
    loci: Vec<Locus>,
    /// The numbers that a change of the unit of time divides.
    per_time: Vec<Slot>,
    /// The internal nodes, children first, and for each the number of those in its subtree, which end with it.
    order: Vec<(Node, usize)>,
    /// For each of those, the steps of the node alone and of its subtree.
    steps: Vec<[Stepper; 2]>,
    /// For the unit of time, all means, and all variances.
    common: [Stepper; 3],
    /// The root's age, and all other numbers that these moves change.
    entries: Vec<Entry>,
    trend: Trend,
}

impl Dating {
    /// For a tree with free heights, unless one of its clocks is neither strict nor drifts with free rates.
    pub fn new(model: &Model, id: TreeId, scales: impl Fn(Entry) -> bool) -> Option<Self> {
        let (free, mut loci) = (|slot: Slot| Some(slot).filter(|&slot| scales(Entry::Value(slot))), Vec::new());
        for clock in model.clocks_on(id) {
            loci.push(match &model.inputs()[clock] {
                &Clock::Strict(rate) => Locus::new(free(rate), None, None),
                clock if let Some(&BranchRule::Drift(drift)) = clock.rule() => {
                    drift.rates.parameter().into_iter().all(&scales).then_some(())?;
                    Locus::new(free(drift.mean), free(drift.variance), Some(drift))
                }
                _ => return None,
            });
        }
        let own = |locus: &Locus| [locus.mean, locus.variance];
        let mut shared: Vec<_> = loci.iter().flat_map(own).flatten().collect();
        shared.sort();
        // A number that two clocks share would take two steps at once.
        shared.windows(2).all(|pair| pair[0] != pair[1]).then_some(())?;
        let of_time =
            |locus: &Locus| locus.variance.filter(|_| locus.drift.is_some_and(|drift| drift.is_autocorrelated));
        let mut per_time: Vec<_> = loci.iter().flat_map(|locus| [locus.mean, of_time(locus)]).flatten().collect();
        for term in model.target() {
            if let Term::Prior(law, of) = model.term(term)
                && let (Family::GammaIn(_, mean, GammaForm::Mean), [Statistic::Parameter(entries), ..]) =
                    (law.family, &of[..])
                && matches!(entries[0], Entry::Value(slot) if per_time.contains(&slot))
            {
                per_time.extend(free(mean).filter(|mean| !per_time.contains(mean)));
            }
        }
        per_time.extend(
            loci.iter()
                .flat_map(|locus| locus.drift)
                .flat_map(|drift| model.state()[id].branches().map(move |node| drift.rates.slot(node))),
        );
        let (tree, mut order) = (&model.state()[id], Vec::new());
        let mut sizes = vec![0; tree.node_count()];
        for step in tree.walk() {
            if let Step::Close(node) = step {
                sizes[node] = 1 + tree.children(node)?.iter().map(|&child| sizes[child]).sum::<usize>();
                order.push((node, sizes[node]));
            }
        }
        let slots = BTreeSet::from_iter(per_time.iter().copied().chain(shared));
        let mut entries = model.state().heights(id, true, true);
        entries.reverse();
        entries.extend(slots.into_iter().map(Entry::Value));
        Some(Self {
            entries,
            trend: Trend::default(),
            tree: id,
            loci,
            per_time,
            steps: vec![Default::default(); order.len()],
            order,
            common: Default::default(),
        })
    }

    /// Each clock's free mean, with the rates that scale when its branches' lengths do.
    pub fn scales(&self, state: &State) -> impl Iterator<Item = (Slot, Vec<Slot>)> {
        self.loci.iter().filter_map(|locus| Some((locus.mean?, locus.scaled(state))))
    }

    /// The clocks' free variances.
    pub fn variances(&self) -> impl Iterator<Item = Slot> {
        self.loci.iter().filter_map(|locus| locus.variance)
    }

    /// Learns how firmly the data hold each branch, and how all follows the root.
    pub fn measure(&mut self, model: &mut Model) {
        self.trend.learn();
        self.loci.iter_mut().for_each(|locus| locus.measure(model));
    }

    /// Brings the rates nearer to the data, without preserving the posterior.
    pub fn climb(&mut self, model: &mut Model) {
        self.loci.iter().for_each(|locus| locus.climb(model));
        self.measure(model);
    }

    pub fn sweep(&mut self, model: &mut Model, rng: &mut Rng) {
        self.loci.iter_mut().for_each(|locus| locus.sweep(model, rng));
        for pass in 0..if self.loci.iter().any(|locus| locus.drift.is_some()) { HEIGHT_PASSES } else { 1 } {
            for place in 0..self.order.len() {
                self.move_node(model, place, rng);
                let size = self.order[place].1;
                if pass == 0 && size > 1 && rng.random::<f64>() * size as f64 <= SMALL_SUBTREE {
                    self.move_subtree(model, place, rng);
                }
            }
            self.trend.step(model, &self.entries, rng);
        }
        self.change_unit(model, rng);
        self.trend.observe(model.state(), &self.entries);
        if self.loci.len() > 1 {
            self.shift_all(model, 0, rng);
            if self.variances().next().is_some() {
                self.shift_all(model, 1, rng);
            }
        }
    }

    /// Moves every mean if the kind is zero, else every variance, with their rates.
    fn shift_all(&mut self, model: &mut Model, kind: usize, rng: &mut Rng) {
        let mut steps = [0.0; 2];
        steps[kind] = self.common[1 + kind].draw(rng);
        let hastings = self.loci.iter().map(|locus| locus.shift(model.state_mut(), steps, true)).sum();
        self.common[1 + kind].decide(model, hastings, rng);
    }

    fn move_subtree(&mut self, model: &mut Model, place: usize, rng: &mut Rng) {
        let (step, state) = (self.steps[place][1].draw(rng), model.state_mut());
        let hastings = self.scale_gaps(state, place, step) + self.follow(state, place, self.order[place].1);
        self.steps[place][1].decide(model, hastings, rng);
    }

    fn move_node(&mut self, model: &mut Model, place: usize, rng: &mut Rng) {
        let (node, state, step) = (self.order[place].0, model.state_mut(), self.steps[place][0].draw(rng));
        let tree = &state[self.tree];
        let (old, floor, ceiling) = (tree.height(node), tree.floor(node), tree.ceiling(node));
        let (new, hastings) = match node == tree.root() {
            true => (floor + (old - floor) * step.exp(), step),
            false => (reflect(old, step * (ceiling - floor), floor, ceiling), 0.0),
        };
        state.set_height(self.tree, node, new);
        let hastings = hastings + self.follow(state, place, 1);
        self.steps[place][0].decide(model, hastings, rng);
    }

    /// Scales the gap of each node in a subtree above its older child, and returns the logarithm of the Jacobian.
    fn scale_gaps(&self, state: &mut State, place: usize, step: f64) -> f64 {
        let (size, factor) = (self.order[place].1, step.exp());
        for &(node, _) in &self.order[place + 1 - size..=place] {
            let tree = &state[self.tree];
            let gap = tree.height(node) - tree.accepted().floor(node);
            state.set_height(self.tree, node, tree.floor(node) + gap * factor);
        }
        size as f64 * step
    }

    /// Lets the rates give way around the last `count` nodes up to a place, which have moved.
    fn follow(&self, state: &mut State, place: usize, count: usize) -> f64 {
        let (top, root, mut hastings) = (self.order[place].0, state[self.tree].root(), 0.0);
        for &(node, _) in &self.order[place + 1 - count..=place] {
            let tree = &state[self.tree];
            let stem = (node == top && top != root).then_some(top);
            for branch in tree.children(node).into_iter().flatten().chain(stem) {
                let (old, new) = (state[self.tree].accepted().duration(branch), state[self.tree].duration(branch));
                if new <= 0.0 {
                    return f64::NEG_INFINITY;
                } else if state[self.tree].parent(branch) == Some(root) {
                    continue;
                }
                let (loss, middle) = ((old / new).ln(), (old * new).sqrt());
                hastings += self.loci.iter().map(|locus| locus.give_way(state, branch, loss, middle)).sum::<f64>();
            }
        }
        if state[self.tree].parent(top).is_none_or(|parent| parent == root) {
            hastings += self.loci.iter().map(|locus| locus.give_way_at_root(state)).sum::<f64>();
        }
        hastings
    }

    /// For tips of one age, this changes no length, and no density of rates but those of their means.
    fn change_unit(&mut self, model: &mut Model, rng: &mut Rng) {
        let (step, state) = (self.common[0].draw(rng), model.state_mut());
        let (jacobian, factor) = (self.scale_gaps(state, self.order.len() - 1, step), (-step).exp());
        self.per_time.iter().for_each(|&slot| state.set_value(slot, state[slot] * factor));
        self.common[0].decide(model, jacobian - step * self.per_time.len() as f64, rng);
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("steps", &mut self.steps);
        keeper.keep("trend", &mut self.trend);
        keeper.keep("common", &mut self.common);
        keeper.each("locus", &mut self.loci, |locus, keeper| keeper.keep("learnt", &mut locus.learnt));
    }

    /// The name of each kind of move, with its tally.
    pub fn tallies(&self) -> Vec<(&'static str, Tally)> {
        let of_nodes = |kind: usize| self.steps.iter().map(|steps| steps[kind].tally).sum();
        let of_loci = |pick: fn(&locus::Learnt) -> Tally| self.loci.iter().map(|locus| pick(&locus.learnt)).sum();
        vec![
            ("dating: node heights", of_nodes(0)),
            ("dating: subtree heights", of_nodes(1)),
            ("dating: unit of time", self.common[0].tally),
            ("dating: all along the root's age", self.trend.stepper.tally),
            ("dating: branch rates", of_loci(|learnt| learnt.branches.tally)),
            ("dating: the root's two rates", of_loci(|learnt| learnt.split.tally)),
            ("dating: one mean or variance", of_loci(|learnt| learnt.shared.iter().map(|step| step.tally).sum())),
            ("dating: all means or variances", self.common[1..].iter().map(|step| step.tally).sum()),
        ]
    }
}

#[cfg(test)]
mod tests;

//! The working distribution of one tree and its rate categories, given the numbers and the root's height.

use std::sync::Arc;

use super::context::{Backbone, Context};
use super::rates::{Branch, Length};
use super::ratio::{Placement, Ratio};
use super::table::Table;
use super::topology::Splits;
use crate::data::rollback::{Journal, Marks, Saved, Verdict};
use crate::data::tree::Node;
use crate::evidence::chart::Line;
use crate::model::{BranchValues, Clock, Density, Inputs, Model, RateLaw, Slot, Source, State, TreeId};
use crate::sampler::{Dimensions, Rng};

/// The number that sets the rate of substitution on a tree, with the mean of its unbounded coordinate.
#[derive(Clone, Copy, Debug)]
struct Pace(Option<(Line, f64)>);

impl Pace {
    fn find(model: &Model, dimensions: &Dimensions, id: TreeId, states: &[State]) -> Self {
        let rates = model.likelihoods().filter(|likelihood| likelihood.tree == id).flat_map(|likelihood| {
            let of_sites = likelihood.partitions().filter_map(|(_, sites)| Some(sites.rate?.0));
            model.inputs()[likelihood.clock].shared_slots().take(1).chain(of_sites)
        });
        let free = rates.filter_map(|slot| dimensions.numbers.iter().find(|number| number.slot == slot)).next();
        let mean = |rate: Line| states.iter().map(|state| rate.coordinate(state)).sum::<f64>() / states.len() as f64;
        Self(free.copied().map(Line::new).map(|rate| (rate, mean(rate))))
    }

    /// The rate's logarithm, which makes a range a length, and the rate itself, which makes the tips' dates lengths.
    fn covariates(self, state: &State) -> [f64; 2] {
        let log = self.0.map_or(0.0, |(rate, mean)| rate.coordinate(state) - mean);
        [log, log.min(3.0).exp()]
    }
}

/// A relaxed clock whose categories are free.
#[derive(Clone, Copy, Debug)]
struct Relaxed {
    distribution: RateLaw,
    categories: BranchValues,
    count: usize,
}

impl Relaxed {
    fn branch(&self, state: &State, mu_sigma: (f64, f64), node: Node) -> Branch {
        let (category, duration) = (state[self.categories.slot(node)], state[self.categories.tree].duration(node));
        Branch { category, count: self.count, mu_sigma, duration }
    }
}

#[derive(Debug)]
struct Fit {
    backbone: Backbone,
    splits: Splits,
    /// Whether the topology is fixed.
    is_rigid: bool,
    pace: Pace,
    /// Unless the heights are fixed.
    ratios: Option<Table<Ratio>>,
    clocks: Vec<(Relaxed, Table<Length>)>,
}

/// One node's factor, and what of it follows from the topology.
#[derive(Clone, Copy, Debug, Default)]
struct Factor {
    log_split: f64,
    ratio: u32,
    value: f64,
}

#[derive(Clone, Debug)]
pub(super) struct FittedTree {
    id: TreeId,
    fit: Arc<Fit>,
    contexts: Saved<Vec<Context>>,
    factors: Journal<Factor>,
    /// For each clock, the place of each node's distribution in its table.
    lengths: Vec<Journal<u32>>,
    value: Saved<f64>,
    stale: Marks,
    order: Vec<Node>,
}

fn placement(state: &State, id: TreeId, node: Node, context: &Context, clock: [f64; 2]) -> Placement {
    Placement::new([context.floor, state[id].height(node), state[id].ceiling(node)], clock)
}

impl FittedTree {
    /// Unless nothing on the tree is free.
    pub fn fit(model: &Model, dimensions: &Dimensions, id: TreeId, states: &[State]) -> Option<Self> {
        let relaxed = dimensions.clocks.iter().filter_map(|&clock| match &model.inputs()[clock] {
            Clock::Relaxed(clock) if clock.categories.tree == id => Some(Relaxed {
                distribution: clock.distribution,
                categories: clock.categories,
                count: clock.category_count(),
            }),
            _ => None,
        });
        let (relaxed, moves): (Vec<_>, _) = (relaxed.collect(), dimensions.trees.iter().any(|tree| tree.0 == id));
        if relaxed.is_empty() && !moves {
            return None;
        }
        let backbone = Backbone::fit(&states.iter().map(|state| &*state[id]).collect::<Vec<_>>());
        let seen: Vec<_> = states.iter().filter_map(|state| Some((state, backbone.contexts(&state[id])?))).collect();
        let (nodes, tips) = (model.state()[id].node_count(), model.state()[id].tip_count());
        let branches = || {
            let all = seen
                .iter()
                .flat_map(|(state, contexts)| state[id].branches().map(move |node| (*state, node, &contexts[node])));
            all.filter(|(state, node, _)| state[id].duration(*node) > 0.0)
        };
        let pace = Pace::find(model, dimensions, id, states);
        let ratios = moves.then(|| {
            let placed = branches()
                .filter(|&(_, node, _)| node >= tips)
                .map(|(state, node, context)| (context, placement(state, id, node, context, pace.covariates(state))));
            Table::fit(placed.filter(|pair| pair.1.is_finite()).collect(), Ratio::fit)
        });
        let fit_lengths = |clock: Relaxed| {
            let observe =
                |(state, node, context)| (context, clock.branch(state, clock.distribution.mu_sigma(state), node));
            (clock, Table::fit(branches().map(observe).collect(), Length::fit))
        };
        let clocks: Vec<_> = relaxed.into_iter().map(fit_lengths).collect();
        let splits = Splits::fit(&seen.iter().map(|(_, contexts)| &contexts[tips..]).collect::<Vec<_>>());
        Some(Self {
            id,
            contexts: Saved::new(vec![Context::default(); nodes]),
            factors: Journal::new(vec![Factor::default(); nodes]),
            lengths: vec![Journal::new(vec![0; nodes]); clocks.len()],
            fit: Arc::new(Fit {
                backbone,
                splits,
                is_rigid: !dimensions.trees.contains(&(id, true)),
                pace,
                ratios,
                clocks,
            }),
            value: Saved::default(),
            stale: Marks::new(nodes),
            order: Vec::new(),
        })
    }

    /// Draws the tree and its categories into a state, with a root at the height drawn for it. Fails if a branch is empty.
    pub fn draw(&self, state: &mut State, roots: &[(TreeId, f64)], rng: &mut Rng) -> Option<()> {
        let (id, fit) = (self.id, &*self.fit);
        let mut tree =
            if fit.is_rigid { (*state[id]).clone() } else { fit.splits.draw(&fit.backbone, &state[id], rng) };
        let (contexts, covariates) = (fit.backbone.contexts(&tree)?, fit.pace.covariates(state));
        if let (Some(ratios), Some(&(_, root))) = (&fit.ratios, roots.iter().find(|root| root.0 == id)) {
            tree.set_height(tree.root(), root);
            for node in tree.top_down().into_iter().skip(1).filter(|&node| !state[id].is_tip(node)) {
                let (ratio, range) =
                    (ratios.get(ratios.find(&contexts[node])), [contexts[node].floor, tree.ceiling(node)]);
                tree.set_height(node, ratio.draw(range, covariates, rng));
            }
            tree.branches().all(|node| tree.duration(node) > 0.0 && root.is_finite()).then_some(())?;
            state.replace_tree(id, tree);
        }
        for (clock, table) in &fit.clocks {
            let mu_sigma = clock.distribution.mu_sigma(state);
            for node in state[id].branches() {
                let categories =
                    table.get(table.find(&contexts[node])).categories(&clock.branch(state, mu_sigma, node));
                state.set_value(clock.categories.slot(node), categories.draw(rng));
            }
        }
        Some(())
    }

    /// Follows a change of the topology, and tells whether the tree has every certain clade.
    fn relocate(&mut self, state: &State, afresh: bool) -> bool {
        let (tree, fit) = (&state[self.id], &*self.fit);
        let mut contexts = std::mem::take(self.contexts.overwrite());
        contexts.clone_from(self.contexts.accepted());
        tree.top_down_into(&mut self.order);
        let is_complete = fit.backbone.update(tree, &self.order, &mut contexts);
        for (node, context) in contexts.iter().enumerate().filter(|_| is_complete) {
            if afresh || *context != self.contexts.accepted()[node] {
                self.stale.insert(node);
                let mut factor = self.factors[node];
                if !tree.is_tip(node) {
                    factor.log_split = fit.splits.log_probability(context);
                    factor.ratio = fit.ratios.as_ref().map_or(0, |ratios| ratios.find(context));
                }
                self.factors.set(node, factor);
                self.lengths
                    .iter_mut()
                    .zip(&fit.clocks)
                    .for_each(|(places, clock)| places.set(node, clock.1.find(context)));
            }
        }
        *self.contexts.overwrite() = contexts;
        is_complete
    }

    fn shared_slots(&self) -> impl Iterator<Item = Slot> {
        let shapes = self.fit.clocks.iter().flat_map(|(clock, _)| clock.distribution.slots());
        self.fit.pace.0.map(|pace| pace.0.slot).into_iter().chain(shapes)
    }
}

impl Density for FittedTree {
    fn sources(&self) -> Vec<Source> {
        let categories = self.fit.clocks.iter().map(|(clock, _)| Source::Branches(clock.categories));
        Source::on_tree(self.id, self.shared_slots()).into_iter().chain(categories).collect()
    }

    fn evaluate(&mut self, inputs: &Inputs, afresh: bool) -> f64 {
        let (state, tree) = (&inputs.state, &inputs.state[self.id]);
        if (afresh || !tree.rewired().is_empty()) && !self.relocate(state, afresh) {
            return f64::NEG_INFINITY;
        }
        let (all, fit) = (afresh || self.shared_slots().any(|slot| state.is_changed(slot)), &*self.fit);
        let moved = tree.moved().iter().flat_map(|&node| tree.children(node).into_iter().flatten().chain([node]));
        let recoloured = state
            .changed_slots()
            .flat_map(|slot| fit.clocks.iter().filter_map(move |clock| clock.0.categories.node(slot)));
        let everywhere = 0..if all { tree.node_count() } else { 0 };
        for node in moved.chain(recoloured).chain(tree.rewired().iter().copied()).chain(everywhere) {
            self.stale.insert(node);
        }

        let covariates = fit.pace.covariates(state);
        for &node in self.stale.iter() {
            let mut factor = self.factors[node];
            factor.value = factor.log_split;
            if let Some(ratios) = fit.ratios.as_ref().filter(|_| !tree.is_tip(node) && node != tree.root()) {
                factor.value += ratios.get(factor.ratio).log_density(&placement(
                    state,
                    self.id,
                    node,
                    &self.contexts[node],
                    covariates,
                ));
            }
            self.factors.set(node, factor);
        }
        for ((clock, table), places) in fit.clocks.iter().zip(&self.lengths) {
            let mu_sigma = clock.distribution.mu_sigma(state);
            for &node in self.stale.iter().filter(|&&node| node != tree.root()) {
                let rate = table.get(places[node]).log_probability(&clock.branch(state, mu_sigma, node));
                self.factors.set(node, Factor { value: self.factors[node].value + rate, ..self.factors[node] });
            }
        }
        let mut value = if all { 0.0 } else { *self.value.accepted() };
        self.stale.drain(|node| {
            value += self.factors[node].value - if all { 0.0 } else { self.factors.accepted()[node].value }
        });
        *self.value.overwrite() = value;
        value
    }

    fn finish(&mut self, verdict: Verdict) {
        self.contexts.finish(verdict);
        self.factors.finish(verdict);
        self.lengths.iter_mut().for_each(|places| places.finish(verdict));
        self.value.finish(verdict);
    }
}

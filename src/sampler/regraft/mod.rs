//! Regrafts that parsimony guides. The guide only proposes: the likelihood decides, with an exact Hastings ratio.

mod climb;
mod guide;
mod promise;
mod refit;
mod survey;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Exp1;

use self::guide::Guide;
use self::promise::Promise;
use self::refit::Refit;
use self::survey::Site;
pub(super) use self::survey::Survey;
use super::moves::branches::Rates;
use super::operators::tree::attach;
use super::{Rng, Tally};
use crate::data::memory::Keeper;
use crate::data::tree::{Node, Tree};
use crate::model::{Model, State, TreeId};

/// The share of regrafts that are tried although they keep the joint's sequence. Histories make those far cheaper.
const WITHIN_POLYTOMY: f64 = 0.01;

/// A regraft is always tried if the guide gives it at least this chance of acceptance.
const PROMISING: f64 = 0.3;

/// The share of the turns that look further.
const WIDE_SHARE: f64 = 0.1;

/// Rates count as very uneven from this variance of their logarithm.
const UNEVEN_VARIANCE: f64 = 0.25;

/// How a regraft looks for a place, and what it does with heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// It draws a new height.
    Free,
    /// It keeps the height, which suits long branches, where parsimony places a joint badly.
    Level,
    /// As `Free`, but it looks further and trusts the guide less, to cross between modes that parsimony ranks wrongly.
    Wide,
    /// It keeps each node's gap above its older child, so that the new ancestors rise to make room and the old ones sink.
    /// That reaches branches younger than the subtree, and suits relaxed clocks, whose rates can follow.
    Lifting,
}

impl Manner {
    fn draws_height(self) -> bool {
        !matches!(self, Self::Level | Self::Lifting)
    }
}

/// The guided regrafts of one tree.
#[derive(Clone, Debug)]
pub(super) struct Regrafts {
    pub tree: TreeId,
    pub tally: Tally,
    survey: Survey,
    guide: Guide,
    promise: Promise,
    refit: Refit,
    /// The mean allowance of further changes within which branches are considered.
    allowance: f64,
    /// The share of the turns that keep the height.
    level_share: f64,
    within_polytomy: f64,
    weights: Vec<f64>,
    /// The nodes that are still to have their turn, in random order.
    queue: Vec<Node>,
    /// The sites weighed so far.
    weighed: u64,
    /// Since the last lesson, the number of runs and the sum of their variances of rates.
    variances: (f64, f64),
}

impl Regrafts {
    pub fn new(model: &Model, id: TreeId) -> Self {
        let (tree, survey) = (&model.state()[id], Survey::of(model, id));
        let changes_per_tip = survey.variable_sites() as f64 / tree.tip_count() as f64;
        Self {
            tree: id,
            tally: Tally::default(),
            guide: Guide::new(survey.site_count, survey.variable_sites()),
            promise: Promise::default(),
            refit: Refit::default(),
            allowance: 1.0 + 1.5 * changes_per_tip.sqrt(),
            level_share: (changes_per_tip / (changes_per_tip + 30.0)).min(0.7),
            survey,
            within_polytomy: WITHIN_POLYTOMY,
            weights: Vec::new(),
            queue: Vec::new(),
            weighed: 0,
            variances: (0.0, 0.0),
        }
    }

    pub fn remember(&mut self, keeper: &mut Keeper) {
        keeper.keep("tally", &mut self.tally);
        keeper.keep("power", &mut self.guide.power);
        keeper.keep("promise", &mut self.promise);
        keeper.keep("queue", &mut self.queue);
        keeper.keep("variances", &mut self.variances);
    }

    /// Whether there is any variable site to guide them.
    pub fn have_guidance(&self) -> bool {
        self.survey.variable_sites() > 0
    }

    /// The counted cost of the guide so far, in about nanoseconds.
    pub fn work(&self) -> u64 {
        self.survey.work() + 30 * self.weighed
    }

    /// Shifts the effort toward the regrafts that have succeeded, and returns a factor on the usual effort.
    ///
    /// Very uneven rates make modes that only rare regrafts connect. Those get more effort, and none is held back.
    pub fn learn(&mut self) -> f64 {
        let (runs, sum) = std::mem::take(&mut self.variances);
        let unevenness = sum / runs.max(1.0) / UNEVEN_VARIANCE;
        if unevenness > 1.0 {
            self.promise = Promise::default();
        }
        self.promise.learn();
        (unevenness * unevenness).clamp(1.0, 4.0)
    }

    /// Trusts the guide only as far as a likelihood to this power would, and forgets which regrafts have failed.
    pub fn retune(&mut self, sharpness: f64) {
        (self.guide.power, self.promise, self.tally) = (sharpness, Promise::default(), Tally::default());
    }

    /// Follows whatever other moves have done.
    pub fn prepare(&mut self, model: &Model, rates: &[Rates]) {
        let on_tree = rates.iter().filter(|rates| rates.categories.tree == self.tree);
        self.guide.rate_variance = on_tree.map(|rates| rates.mu_sigma(model.state()).1.powi(2)).fold(0.0, f64::max);
        self.survey.reset(&model.state()[self.tree]);
        self.within_polytomy = if model.is_tempered() { 1.0 } else { WITHIN_POLYTOMY };
        let likelihoods = model.likelihoods().filter(|likelihood| likelihood.tree == self.tree);
        self.guide.pace = likelihoods.map(|likelihood| likelihood.substitutions_per_time(model.inputs())).sum();
    }

    /// Gives some subtrees their turn. The given relaxed clocks, where they are on this tree, follow each move.
    pub fn run(&mut self, model: &mut Model, rates: &[Rates], turns: u64, rng: &mut Rng) {
        self.prepare(model, rates);
        self.variances = (self.variances.0 + 1.0, self.variances.1 + self.guide.rate_variance);
        let lifting_share = (0.5 * self.guide.rate_variance).min(0.2);
        for _ in 0..turns {
            let manner = match rng.random::<f64>() {
                draw if draw < self.level_share => Manner::Level,
                draw if draw < self.level_share + WIDE_SHARE => Manner::Wide,
                draw if draw > 1.0 - lifting_share => Manner::Lifting,
                _ => Manner::Free,
            };
            self.turn(model, rates, manner, true, rng);
        }
        self.tally.pause();
    }

    /// Tries to move the next subtree. Unless `exact`, the Hastings ratio is left out, which is for a warm-up only.
    pub fn turn(&mut self, model: &mut Model, rates: &[Rates], manner: Manner, exact: bool, rng: &mut Rng) {
        let id = self.tree;
        self.tally.begin();
        let node = self.next_node(&model.state()[id], rng);
        let Some((mut hastings, sites)) = self.propose(model.state_mut(), node, manner, rng) else { return };
        for rates in rates.iter().filter(|rates| rates.categories.tree == id) {
            hastings += self.refit.follow(model.state_mut(), rates, node, sites.each_ref(), rng);
        }
        let (accepted, log_ratio) = self.tally.weigh(model, Some(if exact { hastings } else { 0.0 }), rng);
        if exact {
            self.promise.record(self.survey.name(node, &sites) ^ manner as u64, log_ratio.min(0.0).exp());
        }
        if accepted {
            self.survey.update(&model.state()[id], [sites[0].branch, node]);
        }
    }

    fn next_node(&mut self, tree: &Tree, rng: &mut Rng) -> Node {
        if self.queue.is_empty() {
            self.queue.extend(0..tree.node_count());
            self.queue.shuffle(rng);
        }
        self.queue.pop().expect("a tree has nodes")
    }

    /// Moves the subtree, and returns the log Hastings ratio with its old and new site; or leaves the state as it is.
    fn propose(&mut self, state: &mut State, node: Node, manner: Manner, rng: &mut Rng) -> Option<(f64, [Site; 2])> {
        let tree = &state[self.tree];
        // The bound on the cost is an auxiliary variable: the present cost plus a geometric number.
        let allowance = self.allowance * if matches!(manner, Manner::Free | Manner::Level) { 1.0 } else { 3.0 };
        let allowance = allowance / self.guide.power.max(1e-3);
        let floor = if manner == Manner::Lifting { f64::NEG_INFINITY } else { tree.height(node) };
        self.survey.list(tree, node, floor, (allowance * rng.sample::<f64, _>(Exp1)) as u32);
        let (chosen, mut hastings) = self.choose(tree, node, manner, rng)?;
        let sites = [0, chosen].map(|index| self.survey.sites[index]);
        if rng.random::<f64>() >= self.promise.share(self.survey.name(node, &sites) ^ manner as u64) {
            return None;
        }
        hastings += (f64::from(sites[1].changes.own) - f64::from(sites[0].changes.own)) / allowance;
        let mut height = tree.ceiling(node);
        if manner.draws_height() {
            let [old, new] = sites.each_ref().map(|site| self.guide.span(tree, node, site));
            height = new.draw(rng)?;
            hastings += old.log_density(tree.ceiling(node)) - new.log_density(height);
        }

        attach(state, self.tree, node, (sites[1].branch, height));
        if manner == Manner::Lifting {
            [sites[0].branch, node].into_iter().for_each(|below| restore_gaps(state, self.tree, below));
        }
        Some((hastings, sites))
    }

    /// Another of the listed sites, unless it is skipped, and the log ratio of the chances of the reverse and of this.
    fn choose(&mut self, tree: &Tree, node: Node, manner: Manner, rng: &mut Rng) -> Option<(usize, f64)> {
        tree.parent(node)?;
        if manner == Manner::Level {
            let height = tree.ceiling(node);
            let crosses = |site: &Site| tree.height(site.branch) < height && height < site.ceiling;
            crosses(&self.survey.sites[0]).then(|| self.survey.sites.retain(crosses))?;
        }
        let (sites, guide) = (Some(&self.survey.sites[..]).filter(|sites| sites.len() > 1)?, &self.guide);
        let trust = if matches!(manner, Manner::Wide | Manner::Lifting) { 0.5 } else { 1.0 };
        let sharpness = trust * Guide::sharpness(sites.iter().map(|site| site.changes.own).min()?);
        let heights = |site| if manner.draws_height() { guide.log_weight_of_heights(tree, node, site) } else { 0.0 };
        self.weights.clear();
        self.weights.extend(sites.iter().map(|site| sharpness * (guide.log_weight_of_changes(site) + heights(site))));
        self.weighed += sites.len() as u64;
        // A weight that is not a number, as on a branch without duration, becomes the least.
        let largest = self.weights.iter().copied().fold(f64::MIN, f64::max);
        self.weights.iter_mut().for_each(|weight| *weight = (*weight - largest).max(-300.0).exp());

        let others = |than: usize| self.weights[..than].iter().chain(&self.weights[than + 1..]).sum::<f64>();
        let forward = others(0);
        let mut position = rng.random::<f64>() * forward;
        let chosen = (1..sites.len()).find(|&index| {
            position -= self.weights[index];
            position < 0.0
        })?;
        let backward = others(chosen);
        // Skipping a regraft at random is part of the proposal, so its chances in both directions enter the ratio.
        let [tried, tried_back] = [forward / backward, backward / forward].map(|ratio| (ratio / PROMISING).min(1.0));
        let luck = rng.random::<f64>();
        if luck >= tried || (luck >= tried * self.within_polytomy && self.survey.is_like_present(node, &sites[chosen]))
        {
            return None;
        }
        Some((chosen, (self.weights[0] / backward * tried_back).ln() - (self.weights[chosen] / forward * tried).ln()))
    }
}

/// Gives a node's ancestors the gaps above their older children that they had before the proposal. The Jacobian is one.
fn restore_gaps(state: &mut State, id: TreeId, mut below: Node) {
    while let Some(node) = state[id].parent(below) {
        let (tree, before) = (&state[id], state[id].accepted());
        let height = before.height(node) + (tree.floor(node) - before.floor(node));
        if height != tree.height(node) {
            state.set_height(id, node, height);
        }
        below = node;
    }
}

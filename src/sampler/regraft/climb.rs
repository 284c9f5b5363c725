//! Regrafts that seek better trees. They do not preserve the posterior, and are for a warm-up.

use super::{Manner, Regrafts};
use crate::data::rollback::Verdict;
use crate::model::Model;
use crate::sampler::Rng;
use crate::sampler::moves::branches::Rates;
use crate::sampler::operators::tree::attach;

/// The counted work of a guide, in about nanoseconds, after which it seeks no more. On a ladder, or in a vast polytomy,
/// each turn surveys the whole tree.
const GUIDE_WORK: u64 = 6_000_000_000;

/// The heights at which a new root is tried, over the old one's.
const ROOT_FACTORS: [f64; 3] = [1.05, 1.3, 1.7];

const OUTGROUPS: usize = 4;

impl Regrafts {
    /// Gives each subtree a turn in which the posterior alone decides, and under a relaxed clock a lifting one too.
    ///
    /// Stops once the model has counted `most_work`.
    pub fn seek(&mut self, model: &mut Model, rates: &[Rates], most_work: u64, rng: &mut Rng) {
        self.prepare(model, rates);
        for manner in [Manner::Wide, Manner::Lifting].into_iter().take(1 + usize::from(self.guide.rate_variance > 0.0))
        {
            for _ in 0..model.state()[self.tree].node_count() {
                if model.work() <= most_work && self.work() <= GUIDE_WORK {
                    self.turn(model, rates, manner, false, rng);
                }
            }
        }
        self.tally.pause();
    }

    /// Copies of a model in which one subtree has become the outgroup: the few that lose least, whatever parsimony says.
    ///
    /// The search stops once the model has counted `most_work`.
    pub fn with_outgroups(&self, model: &Model, most_work: u64) -> Vec<Model> {
        let (tree, mut probe) = (&model.state()[self.tree], model.clone());
        let root = tree.root();
        let lift = |model: &mut Model, (node, factor): (usize, f64), verdict| {
            attach(model.state_mut(), self.tree, node, (root, factor * tree.height(root)));
            let gain = model.evaluate();
            model.finish(verdict);
            gain
        };
        let mut found = Vec::new();
        for node in (0..tree.node_count()).filter(|&node| tree.parent(node).is_some_and(|joint| joint != root)) {
            if probe.work() > most_work {
                break;
            }
            let tried = ROOT_FACTORS.map(|factor| (lift(&mut probe, (node, factor), Verdict::Reject), (node, factor)));
            found.extend(tried.into_iter().filter(|it| it.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0)));
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let copy = |&(_, place)| {
            let mut copy = model.clone();
            lift(&mut copy, place, Verdict::Accept);
            copy
        };
        found.iter().take(OUTGROUPS).map(copy).collect()
    }

    /// Moves each subtree to its most parsimonious place nearby, whatever the heights, and returns the number of changes saved.
    pub fn climb(&mut self, model: &mut Model, rng: &mut Rng) -> u32 {
        self.prepare(model, &[]);
        let (id, time_for_a_change) = (self.tree, self.guide.pace.recip());
        let mut saved = 0;
        for _ in 0..model.state()[id].node_count() {
            if self.work() > GUIDE_WORK / 2 {
                break;
            }
            let tree = &model.state()[id];
            let node = self.next_node(tree, rng);
            let Some((joint, sibling)) = tree.parent_and_sibling(node) else { continue };
            self.survey.list(tree, node, f64::NEG_INFINITY, (4.0 * self.allowance) as u32);
            // Among equally good places, the one that needs the least lifting.
            let lift = |ceiling: f64| (tree.height(node) - ceiling).max(0.0);
            let sites = self.survey.sites.iter().map(|site| (site.changes.own, lift(site.ceiling), *site));
            let Some((changes, _, site)) = sites.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) else {
                continue;
            };
            let gain = self.survey.sites[0].changes.own - changes;
            if gain == 0 {
                continue;
            }
            let floor = tree.height(node).max(tree.height(site.branch));
            let fits = site.ceiling > floor && site.ceiling.is_finite();
            let state = model.state_mut();
            attach(
                state,
                id,
                node,
                (site.branch, if fits { 0.5 * (floor + site.ceiling) } else { floor + time_for_a_change }),
            );
            let mut below = joint;
            while let Some(above) = state[id].parent(below).filter(|_| state[id].duration(below) <= 0.0) {
                state.set_height(id, above, state[id].height(below) + 0.1 * time_for_a_change);
                below = above;
            }
            let possible = model.evaluate_priors().is_finite();
            model.finish(if possible { Verdict::Accept } else { Verdict::Reject });
            if possible {
                self.survey.update(&model.state()[id], [sibling, node]);
                saved += gain;
            }
        }
        model.reset();
        saved
    }
}

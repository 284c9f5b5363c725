//! Conditioning the posterior on likely clades that a working distribution would hardly ever draw.
//!
//! A path that has to form a large clade inside a polytomy crosses a phase transition, where its chains stick. So such
//! clades are imposed in stages, each of which keeps a share of the posterior that plain sampling can measure.

use std::collections::BTreeMap;
use std::sync::Arc;

use statrs::function::factorial::ln_binomial;

use super::context::{Backbone, Context, Name};
use crate::data::rollback::{Journal, Verdict};
use crate::data::tree::Tree;
use crate::model::{Density, Inputs, Model, Source, State, Statistic, Term, TreeId};

/// A stage keeps at least this share of the trees.
const LEAST_SHARE: f64 = 0.2;

/// A clade is imposed if its support is this many log units above its chance under random splits.
const CLIFF: f64 = 5.0;

/// One where a tree has some clades, and zero elsewhere.
#[derive(Clone, Debug)]
pub(super) struct Sieve {
    id: TreeId,
    /// Sorted.
    clades: Arc<[Name]>,
    names: Journal<Name>,
}

/// The log probability that random splits of a group's units keep some of them together: Rosenberg (2003), Evolution 57:1465.
fn log_chance(size: u32, group: u32) -> f64 {
    (2.0 * f64::from(group) / (f64::from(size) * f64::from(size + 1))).ln() - ln_binomial(group.into(), size.into())
}

impl Sieve {
    /// For some sorted clades of trees like this one.
    pub fn new(id: TreeId, tree: &Tree, clades: &[Name]) -> Self {
        let mut names = Backbone::bare(tree.tip_count()).tips;
        names.resize(tree.node_count(), 0);
        Self { id, clades: clades.into(), names: Journal::new(names) }
    }

    pub fn clades(&self) -> &[Name] {
        &self.clades
    }

    /// The next stage for a sample of the posterior, if it needs one, and which of the states pass it.
    ///
    /// A fit has the certain clades by itself, and the prior does not.
    pub fn choose(id: TreeId, states: &[State], is_fitted: bool) -> Option<(Self, Vec<bool>)> {
        let trees: Vec<&Tree> = states.iter().map(|state| &*state[id]).collect();
        let tips = trees[0].tip_count();
        let backbone = if is_fitted { Backbone::fit(&trees) } else { Backbone::bare(tips) };
        // For each uncertain clade, its log chance and the trees that have it.
        let mut seen = BTreeMap::<Name, (f64, Vec<usize>)>::new();
        for (index, contexts) in trees.iter().enumerate().filter_map(|(at, tree)| Some((at, backbone.contexts(tree)?)))
        {
            let groups = contexts[tips..].iter().filter(|context| context.is_unit);
            let sizes: BTreeMap<_, _> = groups.map(|group| (group.clade, group.size())).collect();
            for context in contexts[tips..].iter().filter(|context| !context.is_unit) {
                let first = |context: &Context| (log_chance(context.size(), sizes[&context.group]), Vec::new());
                seen.entry(context.clade).or_insert_with(|| first(context)).1.push(index);
            }
        }
        let share = |count: usize| count as f64 / trees.len() as f64;
        let mut cliffs: Vec<_> =
            seen.into_iter().filter(|(_, (chance, has))| share(has.len()).ln() - chance > CLIFF).collect();
        cliffs.sort_by_key(|(_, (_, has))| std::cmp::Reverse(has.len()));
        let (mut clades, mut passing): (Vec<Name>, Vec<usize>) = (Vec::new(), (0..trees.len()).collect());
        for (clade, (_, mut has)) in cliffs {
            has.retain(|index| passing.binary_search(index).is_ok());
            if share(has.len()) >= LEAST_SHARE {
                clades.push(clade);
                passing = has;
            }
        }
        clades.sort_unstable();
        let passes = (0..trees.len()).map(|index| passing.binary_search(&index).is_ok()).collect();
        (!clades.is_empty()).then(|| (Self::new(id, trees[0], &clades), passes))
    }

    /// The same as constraints of monophyly, under which a prior's mass can be found. `tree` has the clades.
    pub fn into_constraints(self, tree: &Tree, model: &mut Model) -> Term {
        let contexts = Backbone::bare(tree.tip_count()).contexts(tree).expect("every tree has a root");
        let wanted = tree.internal_nodes().filter(|&node| self.clades.binary_search(&contexts[node].clade).is_ok());
        let tips = |node| {
            let (mut tips, mut open) = (Vec::new(), vec![node]);
            while let Some(node) = open.pop() {
                match tree.children(node) {
                    Some(children) => open.extend(children),
                    None => tips.push(node),
                }
            }
            tips
        };
        Term::Constraint(wanted.map(|node| Statistic::Monophyly(model.add_clade(self.id, tips(node)))).collect())
    }
}

impl Density for Sieve {
    fn sources(&self) -> Vec<Source> {
        vec![Source::Tree(self.id)]
    }

    fn evaluate(&mut self, Inputs { state, .. }: &Inputs, afresh: bool) -> f64 {
        let tree = &state[self.id];
        let rename = |node| {
            if let Some([left, right]) = tree.children(node) {
                let name = self.names[left] ^ self.names[right];
                if name != self.names[node] {
                    self.names.set(node, name);
                }
            }
        };
        let is_wanted = |name: &Name| self.clades.binary_search(name).is_ok();
        let is_whole = if afresh {
            tree.top_down().into_iter().rev().for_each(rename);
            self.names.iter().filter(|name| is_wanted(name)).count() == self.clades.len()
        } else {
            let to_root = |&node| std::iter::successors(Some(node), |&below| tree.parent(below));
            tree.rewired().iter().flat_map(to_root).for_each(rename);
            // The accepted tree has them all.
            let count = |names: &[Name]| self.names.changed().iter().filter(|&&node| is_wanted(&names[node])).count();
            count(&self.names) == count(self.names.accepted())
        };
        if is_whole { 0.0 } else { f64::NEG_INFINITY }
    }

    fn finish(&mut self, verdict: Verdict) {
        self.names.finish(verdict);
    }
}

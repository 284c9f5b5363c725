//! Tree priors that can be drawn from, and their normalised twins under constraints.

use statrs::function::gamma::ln_gamma;

use super::Variable;
use super::product::Product;
use crate::data::tree::{Tip, Tree};
use crate::model::{
    BirthDeath, Coalescent, Demography, Density, ExponentialProduct, Inputs, Slot, Source, State, Term, TreeId,
};
use crate::sampler::Rng;
use crate::simulate::coalescent::{Clades, pairs};

/// A density of trees under which any two lineages are equally likely to join next.
#[derive(Clone, Debug)]
pub(super) enum TreeLaw {
    Coalescent(Demography),
    /// A population size up to each coalescence.
    Sizes(Vec<f64>),
    BirthDeath(BirthDeath),
}

/// Whether the tips differ in height by no more than the rounding of a written tree.
fn is_contemporary(tree: &Tree) -> bool {
    (0..tree.tip_count()).all(|tip| tree.height(tip) <= 1e-9 * tree.height(tree.root()))
}

impl TreeLaw {
    /// The factor as a law of a tree.
    pub fn of(term: &Term, id: TreeId, state: &State) -> Option<Self> {
        let Term::Density(density) = term else { return None };
        density.sources().contains(&Source::Tree(id)).then_some(())?;
        if let Some(prior) = density.downcast_ref::<BirthDeath>() {
            return is_contemporary(&state[id]).then(|| Self::BirthDeath(prior.clone()));
        }
        let sizes = || density.downcast_ref::<ExponentialProduct>().map(|prior| Self::Sizes(prior.sizes().to_vec()));
        let whole = density.downcast_ref::<Coalescent>().filter(|prior| prior.scope.is_whole());
        whole.map(|prior| Self::Coalescent(prior.demography)).or_else(sizes)
    }

    /// The logarithm of its factor over the normalised process.
    pub fn log_scale(&self, tips: usize) -> f64 {
        if let Self::BirthDeath(prior) = self { prior.log_mass(tips) } else { 0.0 }
    }

    /// Its log integral, if that is known and the same for all values of its parameters.
    pub fn known_log_mass(&self, product: &Product, id: TreeId, free_topology: bool) -> Option<f64> {
        let (state, tree) = (product.model.state(), &product.model.state()[id]);
        if let Self::Coalescent(Demography { growth: Some(growth), .. }) = *self {
            let slot = growth.pace().0;
            // In a population that was larger in the past, lineages may never meet.
            let is_free = product.blocks.contains_key(&Variable::Number(slot));
            (if is_free { product.bounds(slot).0 } else { state[slot] } >= 0.0).then_some(())?;
        }
        let share = if free_topology { 0.0 } else { is_contemporary(tree).then(|| log_topology_share(tree))? };
        Some(self.log_scale(tree.tip_count()) + share)
    }
}

/// The probability of a topology of n contemporary tips: 2^(n - 1) / n!, over each clade's number of joins.
fn log_topology_share(tree: &Tree) -> f64 {
    let mut joins = vec![0.0; tree.node_count()];
    for node in tree.top_down().into_iter().rev() {
        joins[node] = tree.children(node).map_or(0.0, |[left, right]| 1.0 + joins[left] + joins[right]);
    }
    tree.internal_nodes().map(|node| f64::ln(2.0 / joins[node])).sum::<f64>() - ln_gamma(tree.tip_count() as f64 + 1.0)
}

/// A law's process, steered to keep some clades. As a density, it is its ratio to the process without them.
#[derive(Clone, Debug)]
pub(super) struct Twin {
    pub id: TreeId,
    pub law: TreeLaw,
    pub clades: Clades,
    tips: Vec<Tip>,
    /// The tips' heights, in rising order.
    arrivals: Vec<f64>,
}

impl Twin {
    pub fn new(id: TreeId, state: &State, law: TreeLaw, clades: Clades) -> Self {
        let tips = state[id].tips();
        let mut arrivals: Vec<_> = tips.iter().map(|tip| tip.height).collect();
        arrivals.sort_by(f64::total_cmp);
        Self { id, law, clades, tips, arrivals }
    }

    /// The number of joins up to a height at which so many lineages are left.
    fn joins(&self, height: f64, lineages: usize) -> usize {
        self.arrivals.partition_point(|&arrival| arrival <= height).saturating_sub(lineages)
    }

    /// A tree, unless its lineages never meet.
    pub fn draw(&self, state: &State, rng: &mut Rng) -> Option<Tree> {
        let next_join = |now, lineages, draw: f64| match &self.law {
            TreeLaw::Coalescent(demography) => {
                let intensity = draw / pairs(lineages) as f64 * state[demography.size];
                now + demography.curve(state, self.arrivals[0]).wait(now, intensity)
            }
            TreeLaw::Sizes(sizes) => now + draw * sizes[self.joins(now, lineages)] / pairs(lineages) as f64,
            TreeLaw::BirthDeath(prior) => prior.after(state, now, draw / lineages as f64),
        };
        self.clades.draw(&self.tips, next_join, rng)
    }

    /// The log density of the state's tree under [`Self::draw`], less that without the clades.
    pub fn log_gain(&self, state: &State) -> f64 {
        let hazard = |from: f64, to: f64, lineages| match &self.law {
            TreeLaw::Coalescent(demography) if from < to => {
                let curve = demography.curve(state, self.arrivals[0]);
                pairs(lineages) as f64 * ((curve.intensity(to) - curve.intensity(from)) / state[demography.size])
            }
            TreeLaw::Sizes(sizes) => pairs(lineages) as f64 * (to - from) / sizes[self.joins(from, lineages)],
            _ => 0.0,
        };
        if self.clades.constrain() { self.clades.log_gain(&state[self.id], hazard) } else { 0.0 }
    }
}

impl Density for Twin {
    fn sources(&self) -> Vec<Source> {
        let slots: Vec<Slot> = if let TreeLaw::Coalescent(law) = self.law { law.slots().collect() } else { vec![] };
        Source::on_tree(self.id, slots)
    }

    fn evaluate(&mut self, inputs: &Inputs, _: bool) -> f64 {
        self.log_gain(&inputs.state)
    }
}

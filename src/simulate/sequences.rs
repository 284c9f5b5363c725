//! Nucleotide sequences that evolve down a tree.

use rand::RngExt;
use serde::Serialize;

use crate::data::alignment::{Alignment, STATES};
use crate::data::tree::{Node, Tree};
use crate::likelihood::{Category, Generator, Transitions};
use crate::model::gamma_categories;
use crate::sampler::Rng;

/// Independent sites under the general reversible model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sites {
    /// How many there are.
    pub count: usize,
    /// The exchange rates AC, AG, AT, CG, CT and GT.
    pub exchanges: [f64; 6],
    /// The frequencies of A, C, G and T, which sum to one.
    pub frequencies: [f64; STATES],
    /// The shape of a gamma distribution of speeds.
    pub gamma_shape: f64,
    /// The number of its categories. With one, all sites are equally fast.
    pub gamma_categories: usize,
}

/// An index, drawn with these probabilities.
fn pick(probabilities: &[f64], rng: &mut Rng) -> u8 {
    let mut left: f64 = rng.random();
    let passed = probabilities[..probabilities.len() - 1].iter().take_while(|&probability| {
        left -= probability;
        left >= 0.0
    });
    passed.count() as u8
}

/// The states at the tips, for sites in some classes. `matrices` gives each class's matrix on the branch above a node.
pub(super) fn descend(
    tree: &Tree,
    frequencies: &[f64],
    classes: &[u8],
    matrices: impl Fn(Node) -> Vec<Vec<f64>>,
    rng: &mut Rng,
) -> Vec<Vec<u8>> {
    let (mut rows, states) = (vec![Vec::new(); tree.node_count()], frequencies.len());
    rows[tree.root()] = classes.iter().map(|_| pick(frequencies, rng)).collect();
    for node in tree.top_down() {
        let Some(children) = tree.children(node) else { continue };
        let above = std::mem::take(&mut rows[node]);
        for child in children {
            let matrices = matrices(child);
            let evolve =
                |(&from, &class): (&u8, &u8)| pick(&matrices[class as usize][from as usize * states..][..states], rng);
            rows[child] = above.iter().zip(classes).map(evolve).collect();
        }
    }
    rows.truncate(tree.tip_count());
    rows
}

impl Sites {
    /// The sequences at the tips, given the expected substitutions per site on the branch above each node.
    pub fn draw(&self, tree: &Tree, lengths: &[f64], rng: &mut Rng) -> Alignment {
        let chain = Transitions::new(&Generator::reversible(self.exchanges, self.frequencies));
        let mut categories: Vec<Category> = Vec::new();
        gamma_categories(self.gamma_shape, self.gamma_categories, Category { rate: 1.0, weight: 1.0 }, &mut categories);
        let of_site: Vec<u8> = (0..self.count).map(|_| rng.random_range(0..categories.len()) as u8).collect();
        let matrices =
            |node: Node| categories.iter().map(|category| chain.over(category.rate * lengths[node])).collect();
        let mut rows = descend(tree, &self.frequencies, &of_site, matrices, rng);
        rows.iter_mut().flatten().for_each(|state| *state = 1 << *state);
        Alignment { taxa: tree.taxa().to_vec(), rows }
    }
}

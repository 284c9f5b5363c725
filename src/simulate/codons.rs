//! Coding sequences under the discrete model M3: Yang and others (2000), Genetics 155:431.

use rand::distr::{Distribution, weighted::WeightedIndex};
use serde::Serialize;

use super::sequences::descend;
use crate::data::alignment::Alignment;
use crate::data::tree::Tree;
use crate::likelihood::{Generator, Transitions, pairs};
use crate::sampler::Rng;

/// The amino acid of each codon in the standard code, with the bases in the order A, C, G, T. A star is a stop.
const CODE: &[u8; 64] = b"KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";

/// Independent codons, all equally frequent, in classes of selection.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Codons {
    /// How many there are.
    pub count: usize,
    /// The ratio of transitions to transversions.
    pub kappa: f64,
    /// Each class's ratio of nonsynonymous to synonymous rates.
    pub omegas: Vec<f64>,
    /// The classes' probabilities, which sum to one.
    pub proportions: Vec<f64>,
}

fn bases(codon: usize) -> [usize; 3] {
    [codon >> 4, codon >> 2 & 3, codon & 3]
}

impl Codons {
    fn exchange(&self, omega: f64, first: usize, second: usize) -> f64 {
        let selection = if CODE[first] == CODE[second] { 1.0 } else { omega };
        // The two purines, and the two pyrimidines, differ in the higher bit alone.
        match bases(first ^ second) {
            [2, 0, 0] | [0, 2, 0] | [0, 0, 2] => self.kappa * selection,
            [_, 0, 0] | [0, _, 0] | [0, 0, _] => selection,
            _ => 0.0,
        }
    }

    /// The sequences at the tips, given the expected substitutions per nucleotide, over all classes, above each node.
    pub fn draw(&self, tree: &Tree, lengths: &[f64], rng: &mut Rng) -> Alignment {
        let sense: Vec<_> = (0..CODE.len()).filter(|&codon| CODE[codon] != b'*').collect();
        let frequencies = vec![1.0 / sense.len() as f64; sense.len()];
        let class = |&omega: &f64| {
            let exchanges: Vec<_> =
                pairs(sense.len()).map(|(low, high)| self.exchange(omega, sense[low], sense[high])).collect();
            (exchanges.iter().sum(), Transitions::new(&Generator::reversible(exchanges, frequencies.clone())))
        };
        let classes: Vec<(f64, Transitions)> = self.omegas.iter().map(class).collect();
        let mean: f64 = classes.iter().zip(&self.proportions).map(|(class, share)| class.0 * share).sum();
        let choice = WeightedIndex::new(&self.proportions).expect("the proportions sum to one");
        let of_site: Vec<_> = (0..self.count).map(|_| choice.sample(rng) as u8).collect();
        let matrices =
            |node: usize| classes.iter().map(|(speed, chain)| chain.over(3.0 * lengths[node] * speed / mean)).collect();
        let spelt = |row: Vec<u8>| {
            row.into_iter().flat_map(|state| bases(sense[usize::from(state)])).map(|base| 1 << base).collect()
        };
        Alignment {
            taxa: tree.taxa().to_vec(),
            rows: descend(tree, &frequencies, &of_site, matrices, rng).into_iter().map(spelt).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::simulate::numbered_tips;

    #[test]
    fn short_branches_have_their_length_and_their_share_of_silent_changes() {
        let codons = Codons { count: 400_000, kappa: 1.0, omegas: vec![0.0, 0.5], proportions: vec![0.6, 0.4] };
        let rows =
            codons.draw(&Tree::ladder(&numbered_tips([0.0; 2])), &[0.002, 0.002, 0.0], &mut Rng::seed_from_u64(1)).rows;
        let acids = |row: &[u8]| {
            Vec::from_iter(
                row.chunks(3).map(|it| CODE[it.iter().fold(0, |code, base| 4 * code + base.ilog2() as usize)]),
            )
        };
        let differing = |first: &[u8], second: &[u8]| first.iter().zip(second).filter(|(a, b)| a != b).count() as f64;
        assert!(!acids(&rows[0]).contains(&b'*'));
        // Of the 526 single changes between sense codons, 134 are silent.
        let replacing = 4800.0 * 0.2 * 392.0 / (134.0 + 0.2 * 392.0);
        assert!((differing(&rows[0], &rows[1]) - 4800.0).abs() < 4.0 * 4800f64.sqrt());
        assert!((differing(&acids(&rows[0]), &acids(&rows[1])) - replacing).abs() < 4.0 * f64::sqrt(replacing));
    }
}

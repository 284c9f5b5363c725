use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use super::*;
use crate::data::alignment::{Alignment, MISSING, nucleotide};

fn patterns(rows: Vec<Vec<u8>>) -> Patterns {
    let alignment = Alignment { taxa: (0..rows.len()).map(|taxon| taxon.to_string()).collect(), rows };
    Patterns::new(&alignment, 0..alignment.site_count())
}

fn typed(rows: &[&str]) -> Patterns {
    patterns(rows.iter().map(|row| row.bytes().map(|letter| nucleotide(letter).unwrap()).collect()).collect())
}

fn random_tree(tips: usize, random: &mut Generator) -> Vec<Branch> {
    let (mut open, mut branches) = (Vec::from_iter(0..tips), vec![Branch::default(); 2 * tips - 2]);
    for parent in tips..2 * tips - 1 {
        for _ in 0..2 {
            let child = open.swap_remove(random.random_range(0..open.len()));
            branches[child] = Branch { parent, length: random.random_range(0.01..1.0) };
        }
        open.push(parent);
    }
    branches
}

/// Each tip's sequence after Jukes-Cantor changes at `rate`, and its time since the root.
fn evolve(tips: usize, sites: usize, rate: f64, random: &mut Generator) -> (Vec<Vec<u8>>, Vec<f64>) {
    let branches = random_tree(tips, random);
    let (mut rows, mut dates) = (vec![vec![1u8; sites]; 2 * tips - 1], vec![0.0; 2 * tips - 1]);
    for (node, &Branch { parent, length }) in branches.iter().enumerate().rev() {
        let redrawn = 1.0 - (-4.0 / 3.0 * rate * length).exp();
        let change = |&letter: &u8| if random.random_bool(redrawn) { 1 << random.random_range(0..4) } else { letter };
        (rows[node], dates[node]) = (rows[parent].iter().map(change).collect(), dates[parent] + length);
    }
    (rows[..tips].to_vec(), dates[..tips].to_vec())
}

#[test]
fn joining_recovers_a_tree_from_its_path_lengths() {
    let tree = random_tree(40, &mut Generator::seed_from_u64(1));
    let paths =
        |tree: &[Branch]| -> Vec<_> { (0..40).map(|tip| distances_from(tree, (tip, 0.0))[..tip].to_vec()).collect() };
    let joined = joining::join(paths(&tree));
    assert!(paths(&tree).concat().iter().zip(paths(&joined).concat()).all(|(a, b)| (a - b).abs() < 1e-9));
}

#[test]
fn no_root_on_a_fine_grid_fits_better() {
    let random = &mut Generator::seed_from_u64(2);
    for tips in 3..30 {
        let tree = random_tree(tips, random);
        let dates: Vec<f64> = (0..tips).map(|_| random.random()).collect();
        let centred =
            |values: &[f64]| Vec::from_iter(values.iter().map(|it| it - values.iter().sum::<f64>() / tips as f64));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let times = centred(&dates);
        let residual = |root| {
            let distances = centred(&distances_from(&tree, root)[..tips]);
            let slope = dot(&times, &distances) / dot(&times, &times);
            distances.iter().zip(&times).map(|(distance, time)| (distance - slope * time).powi(2)).sum::<f64>()
        };
        let grid = tree
            .iter()
            .enumerate()
            .flat_map(|(node, it)| (0..=50).map(move |step| (node, it.length * f64::from(step) / 50.0)));
        let (found, searched) = (residual(best_root(&tree, &times)), grid.map(residual).fold(f64::MAX, f64::min));
        assert!(found <= searched + 1e-12 && found > searched - 0.01, "{tips}: {found} against {searched}");
    }
}

#[test]
fn a_clock_is_recovered_from_partitions_with_missing_data() {
    let (mut rows, dates) = evolve(60, 20_000, 0.02, &mut Generator::seed_from_u64(3));
    rows[0].fill(MISSING);
    rows[1][..10_000].fill(MISSING);
    rows[2][10_000..].fill(MISSING);
    let [first, second] =
        [0..5000, 5000..20_000].map(|sites| patterns(rows.iter().map(|row| row[sites.clone()].to_vec()).collect()));
    let dates: Vec<_> = dates.iter().map(|date| 2000.0 + date).collect();
    let Regression { slope, root_date, r_squared, tips } = regress(&[&first, &second], &dates).unwrap();
    // A depth of 3 holds 1,200 changes, so its standard error is 3%.
    assert!((slope / 0.02 - 1.0).abs() < 0.09 && r_squared > 0.98, "{slope} {r_squared}");
    assert!((root_date.unwrap() - 2000.0).abs() < 0.3, "{root_date:?}");
    assert_eq!((tips.len(), tips[0].name.as_str()), (59, "1"));
    assert!(
        tips.iter().all(|tip| (tip.distance - tip.residual - slope * (tip.date - root_date.unwrap())).abs() < 1e-9)
    );
}

#[test]
fn distances_count_the_sites_that_both_have() {
    let rows = typed(&["AAAAAAAACCR-", "AAAAAAAGTAAC"]);
    let expected = -0.5 * 0.5f64.ln() - 0.25 * 0.8f64.ln();
    assert!((distances::between(&[&rows], &[0, 1])[1][0] - expected).abs() < 1e-12);
}

#[test]
fn degenerate_data_has_no_regression() {
    assert_eq!(regress(&[&typed(&["ACGT", "AC-T", "ACGN"])], &[1.0, 2.0, 3.0]), None);
    assert_eq!(regress(&[&typed(&["ACGT", "ACGA", "ACCT"])], &[1.0; 3]), None);
    assert_eq!(regress(&[&typed(&["ACGT", "ACGA", "----"])], &[1.0, 2.0, 3.0]), None);
}

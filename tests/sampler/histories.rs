//! The draw of a substitution history and its density, against pruning.
//!
//! For any edit of the state, the ratio of an exact history's densities has the ratio of the likelihoods as its mean.
//! Tiny edits give Fisher's identity, which checks the mean counts and dwell times. Larger ones check their spread.

use ferine::data::alignment::{Alignment, MISSING};
use ferine::data::alphabet::Alphabet;
use ferine::data::patterns::Patterns;
use ferine::data::rollback::Verdict;
use ferine::data::tree::{Tree, TreeBuilder};
use ferine::model::*;
use rand::RngExt;

use crate::support::judge::Mean;
use crate::support::{Build, rng, tips};

#[derive(Clone, Copy)]
struct Case {
    tips: usize,
    columns: usize,
    /// The number of further constant sites of each state.
    constant: [u64; 4],
    /// About the length of a branch.
    length: f64,
    /// GTR with gamma rates and invariant sites, or else Jukes and Cantor's model.
    rich: bool,
}

/// An entry, a step to add to it, and whether it acts on the sites' categories only.
type Edit = (Entry, f64, bool);

impl Case {
    const SMALL: Self = Self { tips: 6, columns: 24, constant: [0; 4], length: 0.15, rich: true };

    /// A nearly balanced tree, on whose branches the rates vary.
    fn build(self) -> (Model, Vec<Edit>) {
        let (mut model, rng) = (Model::default(), &mut rng(self.tips as u64));
        let mut builder = TreeBuilder::new(&tips(vec![0.0; self.tips]));
        for left in (0..2 * self.tips - 2).step_by(2) {
            builder.join(
                left,
                left + 1,
                builder.height(left).max(builder.height(left + 1)) + rng.random_range(0.5..1.5),
            );
        }
        let tree: Tree = builder.finish();
        let mut letter = |column: usize| match rng.random::<f64>() * (column % 5) as f64 {
            ..0.8 => 1 << (column % 4),
            ..2.5 => 1 << rng.random_range(0..4),
            ..3.5 => rng.random_range(1..=MISSING),
            _ => MISSING,
        };
        let rows = (0..self.tips).map(|_| (0..self.columns).map(&mut letter).collect()).collect();
        let varied = Patterns::new(&Alignment { taxa: tree.taxa().to_vec(), rows }, 0..self.columns);
        let constant = Patterns::constant(Alphabet::nucleotides(), tree.taxa(), &self.constant);

        let id = model.state_mut().add_tree(tree);
        let [location, spread] = [self.length, 0.7].map(|value| model.value(value));
        let distribution = LogNormal { location, spread, form: LogNormalForm::MeanSigma };
        // More data need finer categories, or a step to the next one is too long to judge by a mean.
        let relaxed = RelaxedClock::new(model.state_mut(), id, distribution, 1 + (100 + 5 * self.columns) / self.tips);
        let (categories, count) = (relaxed.categories, relaxed.category_count());
        categories.slots().for_each(|slot| model.state_mut().set_value(slot, rng.random_range(0..count - 1) as f64));
        let clock = model.add_clock(Clock::Relaxed(relaxed));
        let exchanges = if self.rich { [0.7, 4.1, 0.3, 1.2, 6.5, 1.0] } else { [1.0; 6] }.map(|x| model.value(x));
        let frequencies = if self.rich { [0.4, 0.1, 0.2, 0.3] } else { [0.25; 4] }.map(|x| model.value(x));
        let [rate, shape, invariant] = [1.1, 0.6, 0.2].map(|value| model.value(value));
        let site_model = SiteModel {
            rate: Some((rate, 1.0)),
            gamma: self.rich.then_some((shape, 4)),
            invariant: self.rich.then_some(invariant),
            ..SiteModel::new(Substitution { exchanges: Exchanges::Gtr(exchanges), frequencies })
        };
        let mut likelihood = TreeLikelihood::new(model.state(), id, clock);
        for patterns in [varied, constant] {
            likelihood.add_partition(model.state(), &patterns, site_model.clone()).unwrap();
        }
        model.factor("likelihood", Term::TreeLikelihood(likelihood));
        model.reset();

        let of_sites: Vec<_> = site_model.category_slots().collect();
        let slots = site_model.substitution.slots().into_iter().chain([location, spread]).chain(of_sites.clone());
        // The larger steps are as long as they can be before a few draws decide the mean.
        let long =
            0.3 / ((self.tips * self.columns.max(1)) as f64 * 0.2 + self.constant.iter().sum::<u64>() as f64).sqrt();
        let mut edits = Vec::new();
        for slot in slots {
            let steps = [1e-6, long].map(|step| step * model.state()[slot]);
            edits.extend(steps.map(|step| (Entry::Value(slot), step, of_sites.contains(&slot))));
        }
        edits.extend(model.state().heights(id, true, true).into_iter().rev().take(8).map(|entry| (entry, 1e-4, false)));
        edits.extend(categories.parameter().into_iter().rev().take(12).map(|entry| (entry, 1.0, false)));
        (model, edits)
    }

    #[track_caller]
    fn assert_exact(self, draws: usize) {
        let ((mut model, edits), rng) = (self.build(), &mut rng(7));
        let mut ratios = vec![[vec![], vec![]]; edits.len()];
        for _ in 0..draws {
            assert!(model.draw_histories(rng));
            for (&edit, [whole, _]) in edits.iter().zip(&mut ratios) {
                whole.push(log_ratio(&mut model, edit).exp_m1());
            }
            model.sum_out_categories();
            for (&edit, [_, summed]) in edits.iter().zip(&mut ratios).filter(|pair| pair.0.2) {
                summed.push(log_ratio(&mut model, edit).exp_m1());
            }
            model.drop_histories();
        }
        for (edit, ratios) in edits.into_iter().zip(ratios) {
            // Pruning rounds in proportion to the log likelihood.
            let error = 1e-14 * model.log_posterior().abs();
            let expected = Mean { value: log_ratio(&mut model, edit).exp_m1(), error };
            for (ratios, kind) in ratios.into_iter().zip(["whole", "summed"]).filter(|pair| !pair.0.is_empty()) {
                Mean::of_draws(ratios).assert_agrees(expected, &format!("{edit:?}, {kind}"));
            }
        }
    }
}

fn log_ratio(model: &mut Model, (entry, step, _): Edit) -> f64 {
    let value = model.state().get(entry) + step;
    model.state_mut().set(entry, value);
    let change = model.evaluate();
    model.finish(Verdict::Reject);
    assert!(change.is_finite());
    change
}

#[test]
fn exact_on_small_trees() {
    for tips in [2, 3, 6] {
        Case { tips, ..Case::SMALL }.assert_exact(5000);
    }
}

#[test]
fn exact_on_saturated_branches() {
    Case { length: 4.0, columns: 6, tips: 4, ..Case::SMALL }.assert_exact(3000);
}

#[test]
fn exact_in_the_times_of_changes() {
    // Wrong times cancel unless the states at the two ends of a branch differ in the same way at most sites.
    Case { tips: 2, columns: 0, constant: [0, 40, 0, 0], length: 1.5, rich: true }.assert_exact(3000);
}

#[test]
fn exact_for_patterns_with_many_sites() {
    Case { constant: [300; 4], length: 0.02, ..Case::SMALL }.assert_exact(4000);
}

#[test]
fn exact_with_rescaled_messages() {
    Case { tips: 500, columns: 5, ..Case::SMALL }.assert_exact(300);
}

#[test]
fn exact_where_a_rescaled_subtree_may_have_no_jump() {
    let case = Case { tips: 4000, columns: 0, constant: [1; 4], length: 0.04, rich: false };
    let ((mut model, edits), rng) = (case.build(), &mut rng(1));
    assert!(model.log_posterior() / 4.0 < -256.0 * std::f64::consts::LN_2, "no message is rescaled");
    let &edit = edits.iter().find(|edit| edit.2).unwrap();
    let expected = Mean::exact(log_ratio(&mut model, edit));
    let draw = |_| {
        assert!(model.draw_histories(rng));
        let change = log_ratio(&mut model, edit);
        model.drop_histories();
        change
    };
    Mean::of_draws((0..500).map(draw)).assert_agrees(expected, "rate");
}

#[test]
fn exact_over_several_blocks() {
    Case { tips: 12, columns: 2500, length: 0.05, ..Case::SMALL }.assert_exact(200);
}

#[test]
fn none_is_drawn_on_endless_branches() {
    let (mut model, _) = Case { length: 1e4, ..Case::SMALL }.build();
    assert!(!model.draw_histories(&mut rng(1)));
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let with = |threads| {
        let (mut model, edits) = Case { tips: 20, columns: 4000, ..Case::SMALL }.build();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| model.draw_histories(&mut rng(1))));
        edits.into_iter().map(|edit| log_ratio(&mut model, edit).to_bits()).collect::<Vec<_>>()
    };
    assert_eq!(with(1), with(2));
}

//! Sharing out the error of each Bayes factor between its two models.

use super::{Dates, Variant};
use crate::evidence::Estimate;

/// An estimate that more work improves.
pub trait Refine {
    /// The estimate so far.
    fn estimate(&self) -> Estimate;
    /// The work so far, as a count.
    fn work(&self) -> f64;
    /// Works on until the standard error is at most `error`, or gives up.
    fn refine(&mut self, error: f64);
}

/// Brings the error of a difference down to `error`, for the least work.
///
/// Work goes as one over the variance, so each part's share of the variance should go as the root of its cost.
fn refine_pair(first: &mut impl Refine, second: &mut impl Refine, error: f64) {
    let errors = (first.estimate().error, second.estimate().error);
    if errors.0.hypot(errors.1) <= error {
        return;
    }
    let costs = (errors.0 * first.work().sqrt(), errors.1 * second.work().sqrt());
    let share = costs.0 / (costs.0 + costs.1);
    let share = if share.is_nan() { 0.5 } else { share.clamp(0.05, 0.95) };
    // What one part does not need of its share is left to the other.
    let rest = |other: f64, share: f64| (error.powi(2) - other.powi(2)).max(share * error.powi(2)).sqrt();
    first.refine(rest(errors.1, share));
    second.refine(rest(first.estimate().error, 1.0 - share));
}

/// Refines the models until each log Bayes factor of the verdict has a standard error of at most `error`.
///
/// `announce` learns of each pair before its work.
pub fn refine_all<R: Refine>(models: &mut [(Variant, R)], error: f64, mut announce: impl FnMut(Variant, Variant)) {
    let variants: Vec<_> = models.iter().map(|(variant, _)| *variant).collect();
    let mut refine = |models: &mut [(Variant, R)], pair: [usize; 2]| {
        let [(dated, first), (other, second)] = models.get_disjoint_mut(pair).expect("their dates differ");
        announce(*dated, *other);
        refine_pair(first, second, error);
    };
    let having = |dates| (0..variants.len()).filter(|&index| variants[index].dates == dates).collect::<Vec<_>>();
    for dated in having(Dates::Real) {
        let rivals =
            (0..variants.len()).filter(|&other| other != dated && variants[other].clock == variants[dated].clock);
        rivals.for_each(|other| refine(models, [dated, other]));
    }
    // The best of each kind can have different clocks, and refining them can make others the best.
    let mut last = None;
    loop {
        let value = |&index: &usize| models[index].1.estimate().value;
        let best = |dates| having(dates).into_iter().max_by(|first, second| value(first).total_cmp(&value(second)));
        let pair = best(Dates::Real).zip(best(Dates::None));
        match pair.filter(|&(dated, undated)| pair != last && variants[dated].clock != variants[undated].clock) {
            Some(pair) => refine(models, pair.into()),
            None => return,
        }
        last = pair;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::bets::ClockKind::{Relaxed, Strict};

    /// An estimator whose variance is its cost over its work.
    struct Ideal {
        value: f64,
        cost: f64,
        work: f64,
    }

    impl Refine for Ideal {
        fn estimate(&self) -> Estimate {
            Estimate { value: self.value, error: (self.cost / self.work).sqrt() }
        }

        fn work(&self) -> f64 {
            self.work
        }

        fn refine(&mut self, error: f64) {
            self.work = self.work.max(self.cost / error.powi(2));
        }
    }

    #[test]
    fn a_pair_takes_the_least_work() {
        for (pilot, least) in [(1.0, 64.0), (100.0, 100.0 + 9.0 / 0.24)] {
            let (mut dear, mut cheap) =
                (Ideal { value: 0.0, cost: 9.0, work: 1.0 }, Ideal { value: 0.0, cost: 1.0, work: pilot });
            refine_pair(&mut dear, &mut cheap, 0.5);
            assert!((dear.work + cheap.work - least).abs() < 1e-9, "{} and {}", dear.work, cheap.work);
            assert!(((dear.estimate() - cheap.estimate()).error - 0.5).abs() < 1e-9);
        }
    }

    #[test]
    fn the_best_models_reach_the_error_across_clocks() {
        let model = |clock, dates, value, cost| (Variant { clock, dates }, Ideal { value, cost, work: 1.0 });
        let mut models = [
            model(Strict, Dates::Real, 0.0, 50.0),
            model(Strict, Dates::None, -9.0, 1.0),
            model(Relaxed, Dates::Real, -1.0, 1.0),
            model(Relaxed, Dates::None, -5.0, 50.0),
            model(Relaxed, Dates::Permuted(1), -5.0, 5.0),
        ];
        refine_all(&mut models, 0.5, |_, _| {});
        for (dated, other) in [(0, 1), (2, 3), (2, 4), (0, 3)] {
            assert!((models[dated].1.estimate() - models[other].1.estimate()).error < 0.5 + 1e-9);
        }
    }
}

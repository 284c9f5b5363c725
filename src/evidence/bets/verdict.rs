//! From the models' results to Bayes factors and a verdict.

use serde::{Deserialize, Serialize};

use super::{ClockKind, Dates, Design, Figure, ModelResult, Randomisation, Variant, randomisation::ENOUGH};
use crate::evidence::Estimate;

/// The log Bayes factor from which the dates count as signal.
pub const CUT_OFF: f64 = 3.0;

/// A root's interval that reaches this share of its bound presses against it.
const PRESSING: f64 = 0.8;
/// An error may exceed the one requested by this factor before it is remarked on.
const SLACK: f64 = 1.05;

/// The size of a log Bayes factor of either sign, on the scale of Kass and Raftery (1995) as the paper uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    /// Below 1.
    Negligible,
    /// From 1.
    Positive,
    /// From 3.
    Strong,
    /// From 5.
    VeryStrong,
}

/// A dated model against one with other dates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The dated model.
    pub dated: Variant,
    /// The other.
    pub other: Variant,
    /// Positive where the dated model is better.
    pub log_bayes_factor: Estimate,
    /// How much better either one is.
    pub support: Support,
}

impl Comparison {
    /// Its two models.
    pub fn pair(&self) -> String {
        format!("{} against {}", self.dated, self.other)
    }

    /// What it says of the dates.
    pub fn in_words(&self) -> String {
        let degree = match self.support {
            Support::Negligible => return "no real difference".into(),
            Support::Positive => "positive",
            Support::Strong => "strong",
            Support::VeryStrong => "very strong",
        };
        format!("{degree} evidence {} the dates", if self.log_bayes_factor.value > 0.0 { "for" } else { "against" })
    }

    /// The best dated model against the best whose dates are `rival`, under one clock or under any.
    fn of_best(models: &[ModelResult], clock: Option<ClockKind>, rival: fn(Dates) -> bool) -> Option<Self> {
        let best = |has: fn(Dates) -> bool| {
            let estimates = models.iter().filter_map(|model| Some((model.variant, model.log_marginal_likelihood?)));
            let fitting =
                estimates.filter(|(model, _)| has(model.dates) && clock.is_none_or(|kind| kind == model.clock));
            fitting.max_by(|first, second| first.1.value.total_cmp(&second.1.value))
        };
        let (dated, other) = (best(|dates| dates == Dates::Real)?, best(rival)?);
        let log_bayes_factor = dated.1 - other.1;
        let support = match log_bayes_factor.value.abs() {
            5.0.. => Support::VeryStrong,
            CUT_OFF.. => Support::Strong,
            1.0.. => Support::Positive,
            _ => Support::Negligible,
        };
        Some(Self { dated: dated.0, other: other.0, log_bayes_factor, support })
    }

    fn is_strong(&self) -> bool {
        self.log_bayes_factor.value >= CUT_OFF
    }
}

/// Whether the data have temporal signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the best dated model beats the best undated one by the cut-off, and no permuted model beats it.
    pub signal: bool,
    /// The best dated model against the best undated one.
    pub overall: Comparison,
    /// The best dated model against the best permuted one.
    pub against_permuted: Option<Comparison>,
    /// What could change the verdict, in a sentence or two each.
    pub cautions: Vec<String>,
}

/// The outcome of a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The conclusion.
    pub verdict: Verdict,
    /// For each clock, the dated model against the undated one, and against the best permuted one.
    pub bayes_factors: Vec<Comparison>,
    /// The date-randomisation tests, over every permuted model.
    pub date_randomisation: Vec<Randomisation>,
    /// The models, in a fixed order.
    pub models: Vec<ModelResult>,
    /// What they have in common.
    pub design: Design,
}

impl Report {
    /// Draws the conclusions, unless a dated or an undated model is missing. `error` is the one that was requested.
    pub fn merge(design: Design, mut models: Vec<ModelResult>, error: f64) -> Option<Self> {
        models.sort_by_key(|model| model.variant);
        let rivals: [fn(Dates) -> bool; 2] =
            [|dates| dates == Dates::None, |dates| matches!(dates, Dates::Permuted(_))];
        let [overall, against_permuted] = rivals.map(|rival| Comparison::of_best(&models, None, rival));
        let overall = overall?;
        let per_clock =
            |rival| [ClockKind::Strict, ClockKind::Relaxed].map(|kind| Comparison::of_best(&models, Some(kind), rival));
        let bayes_factors: Vec<_> = rivals.into_iter().flat_map(per_clock).flatten().collect();
        let signal =
            overall.is_strong() && against_permuted.is_none_or(|permuted| permuted.log_bayes_factor.value > 0.0);
        let verdict = Verdict { signal, overall, against_permuted, cautions: Vec::new() };
        let mut report =
            Self { verdict, bayes_factors, date_randomisation: Randomisation::all(&models), models, design };
        report.verdict.cautions = report.cautions(error);
        Some(report)
    }

    fn cautions(&self, error: f64) -> Vec<String> {
        let Verdict { overall, against_permuted, .. } = self.verdict;
        let mut cautions = Vec::new();
        if (overall.log_bayes_factor.value - CUT_OFF).abs() < 2.0 * overall.log_bayes_factor.error {
            cautions.push(format!(
                "The log Bayes factor is within two errors of {CUT_OFF}. A lower --error may settle it."
            ));
        }
        let mut per_clock = self.bayes_factors.iter().filter(|factor| factor.other.dates == Dates::None);
        if let Some(odd) = per_clock.find(|factor| factor.is_strong() != overall.is_strong()) {
            let finding = if odd.is_strong() { "signal" } else { "no signal" };
            cautions.push(format!("The clocks disagree: the {} clock alone finds {finding}.", odd.dated.clock));
        }
        if let Some(permuted) = against_permuted.filter(|permuted| overall.is_strong() && !permuted.is_strong()) {
            cautions
                .push(format!("Shuffled dates ({}) fit about as well as the real ones, or better.", permuted.other));
        }
        let errors = self.bayes_factors.iter().chain([&overall]).map(|factor| factor.log_bayes_factor.error);
        if errors.fold(0.0, f64::max) > SLACK * error {
            cautions
                .push(format!("The chains mix too slowly for every log Bayes factor to reach an error of {error}."));
        }
        let dated = || self.models.iter().filter(|model| model.variant.dates == Dates::Real);
        for (index, tree) in self.design.trees.iter().enumerate() {
            let Some(bound) = tree.root_bound else { continue };
            let reaches = |model: &&ModelResult| {
                model.posterior.root_ages.get(index).is_some_and(|age| age.upper >= PRESSING * bound)
            };
            let pressing: Vec<_> = dated().filter(reaches).map(|model| model.variant.to_string()).collect();
            cautions.extend((!pressing.is_empty()).then(|| {
                format!(
                    "The root of {} presses against its bound of {} in {}, so its age and the rate there come from the \
                     bound. That is usual without signal. If the root can be older, repeat with a higher bound.",
                    tree.name,
                    Figure(bound),
                    pressing.join(" and ")
                )
            }));
        }
        let is_rough = |model: &&ModelResult| {
            model.posterior.rates.iter().any(|rate| rate.ess.is_some_and(|ess| ess < ENOUGH / 2.0))
        };
        let shown = self.models.iter().filter(|model| model.variant.dates != Dates::None);
        let rough: Vec<_> = shown.filter(is_rough).map(|model| model.variant.to_string()).collect();
        if !rough.is_empty() {
            let (limit, models) = (ENOUGH / 2.0, rough.join(", "));
            cautions.push(format!("The rate's interval rests on fewer than {limit} effective samples in {models}."));
        }
        cautions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::bets::{
        ClockKind::{Relaxed, Strict},
        MeanAndInterval, Posterior, TreeDesign,
    };

    /// A model whose rate and whose root's age both lie within 1 of `mean`.
    fn model(clock: ClockKind, dates: Dates, value: f64, mean: f64) -> ModelResult {
        let marginals = vec![MeanAndInterval { mean, lower: mean - 1.0, upper: mean + 1.0, ess: Some(500.0) }];
        let posterior = Posterior { rates: marginals.clone(), root_ages: marginals };
        let log_marginal_likelihood = Some(Estimate { value, error: 0.3 });
        ModelResult { variant: Variant { clock, dates }, log_marginal_likelihood, posterior }
    }

    fn merged(models: &[ModelResult]) -> Option<Report> {
        let trees = vec![TreeDesign { name: "tree".into(), root_bound: Some(100.0), root_to_tip: None }];
        let design = Design { window: 1.0, last_date: 0.0, trees, undated_rate: None, priors: Vec::new() };
        Report::merge(design, models.to_vec(), 0.5)
    }

    #[test]
    fn the_scale_is_the_papers() {
        for (value, signal, support, is_close) in [
            (-7.0, false, Support::VeryStrong, false),
            (0.9, false, Support::Negligible, false),
            (2.9, false, Support::Positive, true),
            (3.0, true, Support::Strong, true),
            (5.0, true, Support::VeryStrong, false),
        ] {
            let models = [model(Strict, Dates::Real, value, 5.0), model(Strict, Dates::None, 0.0, 99.0)];
            let verdict = merged(&models).unwrap().verdict;
            assert_eq!((verdict.signal, verdict.overall.support), (signal, support));
            assert_eq!(verdict.cautions.len(), usize::from(is_close), "{value}");
        }
        assert_eq!(merged(&[model(Strict, Dates::Real, 0.0, 5.0)]), None);
    }

    #[test]
    fn the_best_models_decide_in_any_order() {
        let mut models = [
            model(Strict, Dates::Real, -10.0, 90.0),
            model(Strict, Dates::None, -30.0, 5.0),
            model(Relaxed, Dates::Real, -12.0, 5.0),
            model(Relaxed, Dates::None, -11.0, 5.0),
        ];
        let report = merged(&models).unwrap();
        let Verdict { signal, overall, cautions, .. } = &report.verdict;
        assert_eq!((*signal, overall.log_bayes_factor.value, overall.other.clock), (false, 1.0, Relaxed));
        assert!(cautions[0].contains("the strict clock alone finds signal"));
        assert!(cautions[1].contains("bound of 100 in dated-strict,"));
        models.reverse();
        assert_eq!(merged(&models).as_ref(), Some(&report));
        assert_eq!(serde_json::from_str::<Report>(&serde_json::to_string(&report).unwrap()).unwrap(), report);
    }

    #[test]
    fn permuted_models_are_held_against_the_dated_one() {
        let report = merged(&[
            model(Strict, Dates::Real, 10.0, 5.0),
            model(Strict, Dates::None, 0.0, 5.0),
            model(Strict, Dates::Permuted(1), 11.0, 2.0),
            model(Strict, Dates::Permuted(2), 0.0, 3.5),
            ModelResult { log_marginal_likelihood: None, ..model(Strict, Dates::Permuted(3), 0.0, 4.5) },
        ])
        .unwrap();
        assert!(!report.verdict.signal && report.verdict.cautions[0].contains("permuted1-strict"));
        let expected = Randomisation { clock: Strict, rate: 0, permutations: 3, cr1_failures: 1, cr2_failures: 2 };
        assert_eq!(report.date_randomisation, [expected]);
    }
}

//! Running each model's chains.

use std::io::Write;

use super::Test;
use crate::{
    cli::{Failure, tell},
    evidence::{
        Estimate,
        bets::{self, ModelResult, Refine, Variant, Watch},
        fitted::Estimator,
        parallel,
    },
    run::Analysis,
};

impl Refine for Estimator {
    fn estimate(&self) -> Estimate {
        self.estimate()
    }

    fn work(&self) -> f64 {
        self.work()
    }

    fn refine(&mut self, error: f64) {
        self.refine(error);
    }
}

impl Test<'_> {
    /// Estimates the marginal likelihoods, and samples the models that only the date-randomisation test needs.
    pub(super) fn results(&self) -> Result<Vec<ModelResult>, Failure> {
        let (estimated, sampled): (Vec<_>, Vec<_>) =
            self.arguments.variants().into_iter().partition(|&variant| self.arguments.is_estimated(variant));
        let (mut estimators, mut results) = (Vec::new(), Vec::new());
        parallel::for_each(
            estimated.into_iter(),
            |variant| Ok((variant, self.pilot(variant)?)),
            |done: Result<_, Failure>| {
                let (variant, estimator) = done?;
                tell(format_args!("{variant}: sampled, with a first estimate of {}\n", estimator.estimate()));
                estimators.push((variant, estimator));
                Ok::<_, Failure>(())
            },
        )?;
        let announce = |dated, other| tell(format_args!("{dated} against {other}: refining\n"));
        bets::refine_all(&mut estimators, self.arguments.error, announce);
        for (variant, estimator) in estimators {
            results.push(self.conclude(variant, &estimator)?);
        }
        parallel::for_each(
            sampled.into_iter(),
            |variant| self.sample(variant),
            |result| {
                results.push(result.inspect(|result| tell(format_args!("{}: sampled\n", result.variant)))?);
                Ok::<_, Failure>(())
            },
        )?;
        Ok(results)
    }

    fn pilot(&self, variant: Variant) -> Result<Estimator, Failure> {
        let (model, rng) = self.model(variant)?;
        let start = model.analysis.start();
        let estimator = Estimator::new(model.analysis.model, model.analysis.operators, start, rng);
        estimator.map_err(|error| Failure::Message(format!("{variant}: {error}")))
    }

    fn sample(&self, variant: Variant) -> Result<ModelResult, Failure> {
        let (model, rng) = self.model(variant)?;
        let start = model.analysis.start();
        let posterior = bets::sample(model.analysis.model, model.analysis.operators, start, rng);
        Ok(ModelResult { variant, log_marginal_likelihood: None, posterior })
    }

    /// Summarises a model's posterior samples, and writes them in the columns of its file's log.
    fn conclude(&self, variant: Variant, estimator: &Estimator) -> Result<ModelResult, Failure> {
        let estimate = estimator.estimate();
        if !(estimate.value + estimate.error).is_finite() {
            return Err(Failure::Message(format!("the marginal likelihood of {variant} could not be estimated")));
        }
        let Analysis { mut model, operators, traces, .. } = self.model(variant)?.0.analysis;
        let trace = traces.iter().find(|trace| trace.destination.is_some()).or(traces.first());
        let (mut watch, mut log) = (Watch::new(&model, &operators), String::new());
        let comment = format!("Ferine v{}: {variant}, after burn-in [seed={}]", env!("CARGO_PKG_VERSION"), self.seed);
        trace.inspect(|trace| trace.push_header(&mut log, &[comment]));
        for (state, number) in estimator.posterior().iter().zip(0..) {
            model.state_mut().clone_from(state);
            model.reset();
            watch.record(&model);
            if let Some(trace) = trace {
                trace.push_cells(&mut log, number, &model);
                log.push('\n');
            }
        }
        if trace.is_some() {
            self.log_file(variant).write(|out| out.write_all(log.as_bytes()))?;
        }
        Ok(ModelResult { variant, log_marginal_likelihood: Some(estimate), posterior: watch.posterior(0.0) })
    }
}

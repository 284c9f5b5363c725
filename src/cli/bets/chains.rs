//! Running each model's chains.

use std::{f64::consts::FRAC_1_SQRT_2, io::Write};

use super::Test;
use crate::{
    cli::{Failure, tell},
    evidence::{
        bets::{self, ModelResult, Variant, Watch},
        fitted::Estimator,
        parallel,
    },
    run::Analysis,
};

impl Test<'_> {
    /// Estimates the marginal likelihoods, and samples the models that only the date-randomisation test needs.
    pub(super) fn results(&self) -> Result<Vec<ModelResult>, Failure> {
        let mut results = Vec::new();
        let run =
            |variant| if self.arguments.is_estimated(variant) { self.estimate(variant) } else { self.sample(variant) };
        parallel::for_each(self.arguments.variants().into_iter(), run, |result| {
            let result = result?;
            let outcome = result.log_marginal_likelihood.map_or("sampled".into(), |estimate| estimate.to_string());
            tell(format_args!("{}: {outcome}\n", result.variant));
            results.push(result);
            Ok::<_, Failure>(())
        })?;
        Ok(results)
    }

    fn estimate(&self, variant: Variant) -> Result<ModelResult, Failure> {
        let (model, rng) = self.model(variant)?;
        let start = model.analysis.start();
        let estimator = Estimator::new(model.analysis.model, model.analysis.operators, start, rng);
        let mut estimator = estimator.map_err(|error| Failure::Message(format!("{variant}: {error}")))?;
        // Any two models then give a Bayes factor with the requested error.
        estimator.refine(self.arguments.error * FRAC_1_SQRT_2);
        self.conclude(variant, &estimator)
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

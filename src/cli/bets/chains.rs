//! Running each model's chains.

use std::{f64::consts::FRAC_1_SQRT_2, io::Write};

use super::Test;
use crate::{
    cli::{
        Failure,
        pieces::{PROGRESS, complete},
        tell,
    },
    evidence::{
        bets::{ModelResult, Sampling, Variant, Watch},
        fitted::Estimator,
    },
    run::{Analysis, Store},
};

/// The record that takes the place of a finished model's progress.
const RESULT: &str = "result";

impl Test<'_> {
    fn store(&self, variant: Variant) -> Store {
        self.session.store.part(&variant.to_string())
    }

    pub(super) fn is_finished(&self, variant: Variant) -> bool {
        self.store(variant).has(RESULT)
    }

    /// Runs a model, unless it has finished. One that only the date-randomisation test needs is just sampled.
    pub(super) fn result(&self, variant: Variant) -> Result<ModelResult, Failure> {
        let store = self.store(variant);
        if let Some(result) = store.load(RESULT)? {
            return Ok(result);
        }
        let run = if self.arguments.is_estimated(variant) { Self::estimate } else { Self::sample };
        let result = run(self, variant, &store)?;
        store.save(RESULT, &result)?;
        store.has(PROGRESS).then(|| store.remove(PROGRESS)).transpose()?;
        let outcome = result.log_marginal_likelihood.map_or("sampled".into(), |estimate| estimate.to_string());
        tell(format_args!("{variant}: {outcome}\n"));
        Ok(result)
    }

    fn estimate(&self, variant: Variant, store: &Store) -> Result<ModelResult, Failure> {
        let (model, rng) = self.model(variant)?;
        // Any two models then give a Bayes factor with the requested error.
        let (start, error) = (model.analysis.start(), self.arguments.error * FRAC_1_SQRT_2);
        let estimator = Estimator::new(model.analysis.model, model.analysis.operators, start, error, rng);
        let mut estimator = estimator.map_err(|error| Failure::Message(format!("{variant}: {error}")))?;
        complete(&mut estimator, variant, store)?;
        self.conclude(variant, &estimator, store)
    }

    fn sample(&self, variant: Variant, store: &Store) -> Result<ModelResult, Failure> {
        let (model, rng) = self.model(variant)?;
        let start = model.analysis.start();
        let mut sampling = Sampling::new(model.analysis.model, model.analysis.operators, start, rng);
        complete(&mut sampling, variant, store)?;
        Ok(ModelResult { variant, log_marginal_likelihood: None, posterior: sampling.posterior() })
    }

    /// Summarises a model's posterior samples, and writes them in the columns of its file's log.
    fn conclude(&self, variant: Variant, estimator: &Estimator, store: &Store) -> Result<ModelResult, Failure> {
        let estimate = estimator.estimate();
        if !(estimate.value + estimate.error).is_finite() {
            return Err(Failure::Message(format!("the marginal likelihood of {variant} could not be estimated")));
        }
        let Analysis { mut model, operators, traces, .. } = self.model(variant)?.0.analysis;
        let trace = traces.iter().find(|trace| trace.destination.is_some()).or(traces.first());
        let (mut watch, mut log) = (Watch::new(&model, &operators), String::new());
        let comment = format!("Ferine v{}: {variant}, after burn-in [seed={}]", env!("CARGO_PKG_VERSION"), self.seed());
        let states = estimator.posterior().map_err(|foreign| store.unusable(PROGRESS, foreign))?;
        trace.inspect(|trace| trace.push_header(&mut log, &[comment]));
        for (state, number) in states.into_iter().zip(0..) {
            *model.state_mut() = state;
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

//! The operators, the chain with its logs, and the path for a marginal likelihood.

use super::{
    ChainOptions, Estimator, Ids,
    model::{Model, Range, reference},
};

/// The markup after the model. `name` is escaped.
pub(super) fn write(model: &Model, options: &ChainOptions, name: &str, ids: &Ids) -> String {
    let Model { clock, rate, .. } = model;
    let (length, every) = (options.chain_length, options.log_interval());
    let screen = (length / 100).max(1);
    let (operators, priors) = (model.operators.join("\n    "), model.priors.join("\n        "));
    let (columns, density) =
        ([model.columns.clone(), numbered_columns(model, options)].concat().join("\n      "), model.tree_prior.density);
    let path =
        options.marginal_likelihood.map(|estimator| path(model, options, estimator, name, ids)).unwrap_or_default();
    format!(
        r#"
  <!-- What no operator moves stays fixed. -->
  <operators id="operators">
    {operators}
  </operators>

  <mcmc id="mcmc" chainLength="{length}" autoOptimize="true" operatorAnalysis="{name}.ops">
    <joint id="joint">
      <prior id="prior">
        {priors}
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <!-- A log without a file name goes to the screen. -->
    <log id="screenLog" logEvery="{screen}">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="Prior" dp="4" width="12"><prior idref="prior"/></column>
      <column label="Likelihood" dp="4" width="12"><likelihood idref="likelihood"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="treeModel.rootHeight"/></column>
      <column label="{rate}" sf="6" width="12"><parameter idref="{rate}"/></column>
    </log>

    <log id="fileLog" logEvery="{every}" fileName="{name}.log" overwrite="false">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      {columns}
      <treeDataLikelihood idref="treeLikelihood"/>
      <{density}Likelihood idref="{density}"/>
    </log>

    <logTree id="treeFileLog" logEvery="{every}" nexusFormat="true" fileName="{name}.trees" sortTranslationTable="true">
      <treeModel idref="treeModel"/>
      <trait name="rate" tag="rate">{clock}</trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
{path}"#
    )
}

/// BEAST 1.10's working priors find a vector only in numbered columns, and GTR's rates have named ones.
fn numbered_columns(model: &Model, options: &ChainOptions) -> Vec<String> {
    let needed = |range| matches!((range, options.marginal_likelihood), (Range::ExchangeRates, Some(Estimator::Gss)));
    let column = |(id, _): &(String, _)| format!(r#"<column label="{id}">{}</column>"#, reference("parameter", id));
    model.sampled.iter().filter(|&&(_, range)| needed(range)).map(column).collect()
}

fn path(model: &Model, options: &ChainOptions, estimator: Estimator, name: &str, ids: &Ids) -> String {
    let (steps, length) =
        (options.path_steps.unwrap_or(50), options.step_length.unwrap_or(options.chain_length.div_ceil(20)));
    let (every, id) = (length.div_ceil(1000), ids.free("pathLikelihood"));
    let analysis = |element: &str, columns: &[(&str, &str)]| {
        let columns = columns.iter().chain(&[("theta", "theta")]);
        let columns: String =
            columns.map(|(role, column)| format!("    <{role}Column name=\"{id}.{column}\"/>\n")).collect();
        format!(
            "  <{element} fileName=\"{name}.mle.log\" resultsFileName=\"{name}.mle.result.log\">\n{columns}  </{element}>\n"
        )
    };
    let (references, destination, analyses) = match estimator {
        Estimator::Ss => {
            let analyses = ["pathSamplingAnalysis", "steppingStoneSamplingAnalysis"];
            (
                String::new(),
                reference("prior", "prior"),
                analyses.map(|it| analysis(it, &[("likelihood", "delta")])).concat(),
            )
        }
        Estimator::Gss => {
            let log = format!(r#"fileName="{name}.log" burnin="{}""#, options.chain_length / 10);
            let columns = [("source", "source"), ("destination", "destination")];
            (
                working_tree_prior(model, &log),
                working_prior(model, &log),
                analysis("generalizedSteppingStoneSamplingAnalysis", &columns),
            )
        }
    };
    format!(
        r#"{references}
  <!-- The marginal likelihood, from chains on a path between the posterior and the destination. -->
  <marginalLikelihoodEstimator chainLength="{length}" pathSteps="{steps}" pathScheme="betaquantile" alpha="0.3">
    <samplers><mcmc idref="mcmc"/></samplers>
    <pathLikelihood id="pathLikelihood">
      <source><joint idref="joint"/></source>
      <destination>
        {destination}
      </destination>
    </pathLikelihood>
    <log id="MLELog" logEvery="{every}" fileName="{name}.mle.log"><pathLikelihood idref="pathLikelihood"/></log>
  </marginalLikelihoodEstimator>
{analyses}"#
    )
}

fn working_tree_prior(model: &Model, log: &str) -> String {
    let id = model.tree_prior.id;
    let mean =
        |(_, name): &(_, _)| format!(r#"<parameter id="{id}Reference.{name}" parameterColumn="{id}.{name}" {log}/>"#);
    let markup =
        model.tree_prior.markup("Reference", &model.tree_prior.parameters.iter().map(mean).collect::<Vec<_>>());
    format!(
        "\n  <!-- A working prior on the tree: its prior, with the parameters at their posterior means. -->\n{markup}"
    )
}

fn working_prior(model: &Model, log: &str) -> String {
    let density = |(id, range): &(String, Range)| {
        let (kind, more) = match range {
            Range::Positive => ("logTransformedNormal", ""),
            Range::Real(_) => ("normal", ""),
            Range::Unit => ("logitTransformedNormal", ""),
            Range::Frequencies => ("logitTransformedNormal", r#" dimension="4""#),
            Range::ExchangeRates => ("logTransformedNormal", r#" dimension="6""#),
        };
        let parameter = reference("parameter", id);
        format!(
            "<{kind}ReferencePrior parameterColumn=\"{id}\" {log}{more}>\n            {parameter}\n          </{kind}ReferencePrior>"
        )
    };
    let tree = model.tree_prior.density;
    let rest = [model.clock.to_owned(), reference(&format!("{tree}Likelihood"), &format!("{tree}Reference"))];
    let parts: Vec<_> = model.sampled.iter().map(density).chain(rest).collect();
    format!("<workingPrior>\n          {}\n        </workingPrior>", parts.join("\n          "))
}

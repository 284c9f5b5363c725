//! Every estimator of the marginal likelihood against exact values, and its error against the spread over seeds.

use ferine::evidence::Estimate;

use crate::exact::*;
use crate::support::Folder;

/// The results that a run prints, in order.
fn results(xml: &str, arguments: &str) -> Vec<Estimate> {
    let outcome = Folder::with(xml).succeed(&format!("-threads 1 {arguments} in.xml"));
    let lines: Vec<_> = outcome.stdout.lines().collect();
    let number = |line: &str| line.rsplit_once("= ").expect(line).1.parse().expect(line);
    let found = lines.windows(2).filter(|pair| pair[0].starts_with("log marginal likelihood"));
    found.map(|pair| Estimate { value: number(pair[0]), error: number(pair[1]) }).collect()
}

fn estimator(steps: u32, length: u32, destination: &str) -> String {
    format!(
        r#"<marginalLikelihoodEstimator chainLength="{length}" pathSteps="{steps}" pathScheme="betaquantile" alpha="0.3">
          <samplers><mcmc idref="mcmc"/></samplers>
          <pathLikelihood id="path"><source><joint idref="joint"/></source><destination>{destination}</destination></pathLikelihood>
          <log logEvery="20" fileName="out.mle.log"><pathLikelihood idref="path"/></log>
        </marginalLikelihoodEstimator>"#
    )
}

/// Path sampling and stepping stones.
fn from_the_prior(case: &Case, steps: u32, length: u32, seed: u32) -> [Estimate; 2] {
    let columns = r#"<likelihoodColumn name="path.delta"/><thetaColumn name="path.theta"/>"#;
    let analyses = ["pathSamplingAnalysis", "steppingStoneSamplingAnalysis"]
        .map(|name| format!(r#"<{name} fileName="out.mle.log">{columns}</{name}>"#));
    let blocks = estimator(steps, length, r#"<prior idref="prior"/>"#) + &analyses.concat();
    results(&case.xml(1000, &blocks), &format!("-seed {seed}")).try_into().unwrap()
}

/// Generalized stepping stones, with the working priors that BEAUti would write.
fn from_a_working_prior(case: &Case, length: u32, seed: u32) -> Estimate {
    let column = |id: &str| format!(r#"fileName="out.log" burnin="1000" parameterColumn="{id}""#);
    let kernel = |free: &Free| {
        let (name, id, extra) = match *free {
            Free::Positive(id) => ("logTransformedNormalReferencePrior", id, ""),
            Free::Signed(id) => ("normalReferencePrior", id, ""),
            Free::Frequencies => ("logitTransformedNormalReferencePrior", "frequencies", r#"dimension="4""#),
        };
        format!(r#"<{name} {} {extra}><parameter idref="{id}"/></{name}>"#, column(id))
    };
    let tree = match case.prior.contains("yule") {
        true => format!(
            r#"<speciationLikelihood><model><yuleModel units="years"><birthRate><parameter {}/></birthRate></yuleModel></model>
            <speciesTree><treeModel idref="tree"/></speciesTree></speciationLikelihood>"#,
            column("birth"),
        ),
        false => format!(
            r#"<productOfExponentialsPosteriorMeansLoess {} dimension="{}"><treeModel idref="tree"/>
            </productOfExponentialsPosteriorMeansLoess>"#,
            column("coalescentEventsStatistic"),
            case.heights.len() - 1,
        ),
    };
    let kernels: String = case.free.iter().map(kernel).collect();
    let blocks = estimator(6, length, &format!("<workingPrior>{kernels}{}{tree}</workingPrior>", case.clock()))
        + r#"<generalizedSteppingStoneSamplingAnalysis fileName="out.mle.log"><sourceColumn name="path.source"/>
        <destinationColumn name="path.destination"/><thetaColumn name="path.theta"/></generalizedSteppingStoneSamplingAnalysis>"#;
    results(&case.xml(50_000, &blocks), &format!("-seed {seed}"))[0]
}

fn nested(case: &Case, points: u32, seed: u32) -> Estimate {
    results(&case.xml(1000, ""), &format!("-seed {seed} --nested-sampling --live-points {points}"))[0]
}

#[track_caller]
fn assert_matches(method: &str, estimate: Estimate, exact: f64, largest_error: f64) {
    let is_close = (estimate.value - exact).abs() <= 4.0 * estimate.error + 0.005;
    assert!(is_close && estimate.error < largest_error, "{method}: {estimate:.3} is not {exact:.3}");
}

/// `effort` multiplies the steps, and spares some live points, for priors that are far from the posterior.
fn check(case: &Case, largest_error: f64, effort: u32) {
    let exact = case.exact();
    let [path, stones] = from_the_prior(case, 30 * effort, 8000, 1);
    let (working, nested) = (from_a_working_prior(case, 20_000, 1), nested(case, 400 / effort.min(2), 1));
    assert_matches("path sampling", path, exact, largest_error);
    assert_matches("stepping stones", stones, exact, largest_error);
    assert_matches("generalized stepping stones", working, exact, 0.08);
    assert_matches("nested sampling", nested, exact, 2.0 * largest_error);
}

#[test]
fn missing_data_gives_zero_under_a_relaxed_clock() {
    check(&MISSING, 0.001, 1);
}

#[test]
fn free_frequencies() {
    check(&FREQUENCIES, 0.08, 1);
}

#[test]
fn a_yule_prior() {
    check(&YULE, 0.08, 1);
}

#[test]
fn a_calibrated_clade() {
    check(&CALIBRATION, 0.08, 1);
}

#[test]
fn growth_of_either_sign() {
    check(&GROWTH, 0.08, 1);
}

#[test]
fn a_uniform_prior_up_to_1e100() {
    check(&VAST_UNIFORM, 0.4, 8);
}

/// Between two of so few steps, the chains leave the posterior's mode for the saturated bulk of the prior.
#[test]
fn the_error_shows_a_path_with_too_few_steps() {
    for estimate in from_the_prior(&VAST_UNIFORM, 30, 8000, 1) {
        assert_matches("a short path", estimate, VAST_UNIFORM.exact(), 4.0);
    }
}

#[test]
fn an_improper_prior_shifts_every_seed_alike() {
    let mut case = VAGUE_GAMMA;
    case.prior = r#"<oneOnXPrior><parameter idref="size"/></oneOnXPrior><coalescentLikelihood idref="coalescent"/>
        <logNormalPrior mu="1.0" sigma="0.3"><parameter idref="root"/></logNormalPrior>"#;
    let first = from_a_working_prior(&case, 20_000, 1);
    for seed in 2..5 {
        assert_matches("another seed", from_a_working_prior(&case, 20_000, seed) - first, 0.0, 0.1);
    }
}

#[test]
fn a_gamma_prior_with_shape_0_001() {
    check(&VAGUE_GAMMA, 0.2, 1);
}

#[test]
fn a_prior_that_outweighs_the_data() {
    assert_matches("stepping stones", from_the_prior(&SATURATED, 30, 1000, 1)[1], SATURATED.exact(), 0.01);
    assert_matches("nested sampling", nested(&SATURATED, 32, 1), SATURATED.exact(), 0.01);
}

#[test]
fn errors_match_the_spread_over_seeds() {
    let (case, seeds) = (&CALIBRATION, 2..18);
    let run = |seed| {
        let [path, stones] = from_the_prior(case, 30, 1500, seed);
        [path, stones, from_a_working_prior(case, 4000, seed), nested(case, 48, seed)]
    };
    let (exact, runs) = (case.exact(), seeds.map(run).collect::<Vec<_>>());
    for (index, method) in
        ["path sampling", "stepping stones", "generalized stepping stones", "nested"].iter().enumerate()
    {
        let squares = runs.iter().map(|run| ((run[index].value - exact) / run[index].error).powi(2));
        // Sixteen normal scores leave this range about once in 500 times.
        let spread = (squares.sum::<f64>() / runs.len() as f64).sqrt();
        assert!((0.5..1.6).contains(&spread), "{method}: the spread is {spread:.2} times the stated error");
    }
}

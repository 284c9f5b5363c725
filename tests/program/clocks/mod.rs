//! Clocks, sampled dates and operators: their values, their posteriors, their caches and their marginal likelihoods.

mod cases;

use ferine::input::{Document, beast1};
use ferine::sampler::{Chain, Rng, start};
use ferine::summary::ess::{Mixing, mean_and_deviation};
use rand::SeedableRng;

use self::cases::*;
use crate::support::{Folder, assert_close, replaced};

const SAMPLERS: [&str; 2] = ["", "--operators as-written"];

fn run(xml: &str, arguments: &str) -> Folder {
    let folder = Folder::with(xml);
    folder.succeed(&format!("-seed 1 -threads 1 {arguments} in.xml"));
    folder
}

fn without_data(xml: &str) -> String {
    replaced(xml, &[(r#"<treeLikelihood idref="treeLikelihood"/>"#, "")])
}

/// A column's mean after a burn-in, and its error.
fn mean(folder: &Folder, label: &str) -> (f64, f64) {
    let series = &folder.column(label)[100..];
    let ((mean, deviation), ess) = (mean_and_deviation(series), Mixing::of(series).map_or(1e9, |mixing| mixing.ess));
    assert!(ess > 150.0, "{label} has an ESS of {ess}");
    (mean, deviation / ess.sqrt())
}

#[track_caller]
fn assert_agree(first: (f64, f64), second: (f64, f64), what: &str) {
    assert!((first.0 - second.0).abs() <= 4.5 * first.1.hypot(second.1), "{what}: {first:?} is not {second:?}");
}

#[test]
fn both_samplers_give_the_known_means_of_the_prior() {
    for (index, case) in all().into_iter().enumerate() {
        for sampler in SAMPLERS {
            let folder = run(&without_data(&case.xml()), &format!("--chain-length 200000 {sampler}"));
            for &(label, expected) in case.means.iter().chain(&[("rate", 0.12)]) {
                assert_agree(mean(&folder, label), (expected, 0.0), &format!("{label} in case {index} {sampler}"));
            }
        }
    }
}

#[test]
fn moves_under_a_history_give_the_posterior_of_the_files_operators() {
    for (index, case) in all().into_iter().enumerate() {
        let (own, written) = (run(&case.xml(), "--chain-length 120000"), run(&case.xml(), SAMPLERS[1]));
        for label in own.rows("out.log")[0].split('\t').skip(1) {
            assert_agree(mean(&own, label), mean(&written, label), &format!("{label} in case {index}"));
        }
    }
}

#[test]
fn caches_match_a_fresh_evaluation_after_every_step() {
    for (index, case) in all().into_iter().enumerate() {
        let mut analysis = beast1::read(&Document::parse(&case.xml()).unwrap(), "".as_ref(), None).analysis.unwrap();
        let mut rng = Rng::seed_from_u64(1);
        start::initialise(&mut analysis.model, &analysis.starting_trees, &analysis.operators, &mut rng).unwrap();
        let mut chain = Chain::new(analysis.model, analysis.operators, rng);
        for steps in (1..6).cycle().take(500) {
            chain.advance(steps);
            let mut fresh = chain.model().clone();
            fresh.reset();
            assert!((fresh.log_posterior() - chain.model().log_posterior()).abs() < 1e-9, "case {index}");
        }
    }
}

#[test]
fn checkpoints_and_state_files_hold_the_whole_state() {
    for (index, case) in all().into_iter().enumerate() {
        let unbroken = run(&case.xml(), "--chain-length 3000 -save_at 2000 -save_state s");
        let resumed = run(&case.xml(), "--chain-length 1100");
        resumed.succeed("in.xml --resume --chain-length 3000");
        assert_eq!(resumed.rows("out.log"), unbroken.rows("out.log"), "case {index}");
        unbroken.succeed("-load_state s --chain-length 0 -prefix 2 in.xml");
        assert_eq!(unbroken.rows("2out.log")[1], unbroken.rows("out.log")[21], "case {index}");
    }
}

#[test]
fn local_clocks_go_to_the_innermost_part() {
    let part = |opening: &str, rate: f64, taxa: &str| {
        let name = opening.split(' ').next().unwrap();
        format!(r#"<{opening}><parameter value="{rate}"/><taxa idref="{taxa}"/></{name}>"#)
    };
    let (outer, loose) =
        (part("clade", 0.5, "abc"), r#"<clade><parameter value="9"/><taxon idref="a"/><taxon idref="e"/></clade>"#);
    // In the order a, b, ab, c, abc, d, e, de.
    for (parts, expected) in [
        (outer.clone() + loose, [0.5, 0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 0.1]),
        (
            part(r#"clade stemProportion="0.25" relative="true""#, 9.0, "ab") + &outer,
            [0.9, 0.9, 0.6, 0.5, 0.1, 0.1, 0.1, 0.1],
        ),
        (
            part(r#"clade includeStem="true" excludeClade="true""#, 0.7, "ab") + &outer,
            [0.5, 0.5, 0.7, 0.5, 0.1, 0.1, 0.1, 0.1],
        ),
        (part("trunk", 0.2, "ab") + &part("externalBranches", 0.4, "abc"), [0.4, 0.4, 0.2, 0.4, 0.2, 0.1, 0.1, 0.1]),
    ] {
        let rates = run(&fixed_local(&parts).xml(), "--chain-length 0").rates();
        assert_eq!(rates.len(), 8);
        rates.into_iter().zip(expected).for_each(|(rate, expected)| assert_close(rate, expected));
    }
}

#[test]
fn an_exponential_clock_has_the_midway_quantiles() {
    let rates = run(&uncorrelated("exponential", None, false).xml(), "--chain-length 0").rates();
    for place in rates.into_iter().map(|rate| 8.0 * (1.0 - f64::exp(-rate / 0.1))) {
        assert_close(place.fract(), 0.5);
    }
}

#[test]
fn a_start_fits_the_tree_around_a_tip_that_its_prior_moves() {
    let far = replaced(&strict().with_dates().xml(), &[(r#"mean="0.6""#, r#"mean="0.6" offset="50""#)]);
    let folder = run(&far, "--chain-length 0");
    assert!(folder.column("age.d")[0] > 50.0 && folder.column("root")[0] > folder.column("age.d")[0]);
}

#[test]
fn what_is_not_supported_is_named() {
    for (case, name) in [
        (strict().with_dates(), "<leafHeight>"),
        (random_local(true), "is not supported"),
        (clade_clock(), "<localClockModel>"),
    ] {
        assert!(Folder::with(case.xml()).refuse("bets in.xml").contains(name));
    }
    let stranger = replaced(&strict().with_dates().xml(), &[(r#"taxon="d""#, r#"taxon="z""#)]);
    assert!(Folder::with(stranger).refuse("in.xml").contains("no taxon `z`"));
    assert!(Folder::with(blocks().xml()).succeed("--chain-length 0 in.xml").stderr.contains("its own moves"));
}

/// The last result that a run prints, and its error.
fn result(xml: &str, arguments: &str) -> (f64, f64) {
    let stdout = Folder::with(replaced(xml, &[("400000", "2000")]))
        .succeed(&format!("-seed 1 -threads 1 {arguments} in.xml"))
        .stdout;
    let mut lines = stdout.lines().skip_while(|line| !line.starts_with("log marginal likelihood"));
    let mut number = || lines.next().and_then(|line| line.rsplit_once("= ")?.1.parse().ok()).expect(&stdout);
    (number(), number())
}

/// Stepping stones to a destination.
fn stones(case: &Case, destination: &str) -> (f64, f64) {
    let blocks = format!(
        r#"<marginalLikelihoodEstimator chainLength="12000" pathSteps="8" pathScheme="betaquantile" alpha="0.4">
        <samplers><mcmc idref="mcmc"/></samplers>
        <pathLikelihood id="path"><source><joint idref="joint"/></source><destination>{destination}</destination></pathLikelihood>
        <log logEvery="20" fileName="out.mle.log"><pathLikelihood idref="path"/></log></marginalLikelihoodEstimator>
        <generalizedSteppingStoneSamplingAnalysis fileName="out.mle.log"><sourceColumn name="path.source"/>
        <destinationColumn name="path.destination"/><thetaColumn name="path.theta"/>
        </generalizedSteppingStoneSamplingAnalysis></beast>"#
    );
    result(&replaced(&case.xml(), &[("</beast>", &blocks)]), "")
}

#[test]
fn the_estimators_of_the_marginal_likelihood_agree() {
    // These working priors lack mass, or leave some numbers uniform, so each result rests on its constants.
    let shared = on(r#"gammaPrior shape="6" scale="0.02""#, "rate") + r#"<coalescentLikelihood idref="coalescent"/>"#;
    let age = on(r#"normalPrior mean="0" stdev="0.7""#, "age.d");
    for (case, working) in [
        (uncorrelated("exponential", None, true).with_dates(), age),
        (random_local(true), on(r#"normalPrior mean="1" stdev="0.9""#, "relative")),
        (
            clade_clock(),
            on(r#"exponentialPrior mean="0.3""#, "local") + &on(r#"gammaPrior shape="0.7" scale="0.2""#, "inner"),
        ),
    ] {
        let from_prior = stones(&case, r#"<prior idref="prior"/>"#);
        let from_working = stones(&case, &format!("<workingPrior>{shared}{working}</workingPrior>"));
        assert!(from_prior.1.max(from_working.1) < 0.3, "{from_prior:?} and {from_working:?}");
        assert_agree(from_prior, from_working, &case.model);
        assert_agree(from_prior, result(&case.xml(), "--nested-sampling --live-points 30"), &case.model);
    }
}

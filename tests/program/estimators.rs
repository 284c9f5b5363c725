//! BEAST's marginal-likelihood blocks: their markup, their files and their faults.

use crate::support::{BASE, Folder, MOVING_CATEGORIES, RELAXED_CLOCK, assert_close, edited, replaced};

const ESTIMATOR: &str = r#"<marginalLikelihoodEstimator chainLength="1000" pathSteps="4">
  <samplers><mcmc idref="mcmc"/></samplers>
  <pathLikelihood id="path">
    <source><joint idref="joint"/></source><destination><prior idref="prior"/></destination>
  </pathLikelihood>
  <log logEvery="20" fileName="out.mle.log"><pathLikelihood idref="path"/></log>
</marginalLikelihoodEstimator>"#;

const STONES: &str = r#"<steppingStoneSamplingAnalysis fileName="out.mle.log" resultsFileName="out.result">
  <likelihoodColumn name="path.delta"/><thetaColumn name="path.theta"/>
</steppingStoneSamplingAnalysis>"#;

const GENERALIZED: &str = r#"<generalizedSteppingStoneSamplingAnalysis fileName="out.mle.log">
  <sourceColumn name="path.source"/><destinationColumn name="path.destination"/><thetaColumn name="path.theta"/>
</generalizedSteppingStoneSamplingAnalysis>"#;

const KERNEL: &str = r#"<logTransformedNormalReferencePrior fileName="out.log" parameterColumn="kappa" burnin="500">
  <parameter idref="kappa"/></logTransformedNormalReferencePrior>"#;

const EXPONENTIALS: &str = r#"<productOfExponentialsPosteriorMeansLoess fileName="out.log" parameterColumn="events"
  dimension="2"><treeModel idref="tree"/></productOfExponentialsPosteriorMeansLoess>"#;

const MATCHING: &str = r#"<coalescentLikelihood><model><constantSize><populationSize>
  <parameter id="matched" fileName="out.log" parameterColumn="root" burnin="600"/>
  </populationSize></constantSize></model><populationTree><treeModel idref="tree"/></populationTree>
</coalescentLikelihood>"#;

const IMPROPER: [(&str, &str); 2] = [
    (r#"exponentialPrior id="kappaPrior" mean="2.0""#, r#"oneOnXPrior id="kappaPrior""#),
    ("/exponentialPrior", "/oneOnXPrior"),
];

fn to_prior() -> String {
    BASE.replace("</beast>", &format!("{ESTIMATOR}\n{STONES}\n</beast>"))
}

fn to_working_prior(tree_prior: &str) -> String {
    let working = format!("<destination><workingPrior>{KERNEL}{tree_prior}</workingPrior>");
    let events = r#"<coalescentEventsStatistic id="events"><coalescentLikelihood idref="coalescent"/>
        </coalescentEventsStatistic><tmrcaStatistic idref="tmrca"/>"#;
    let edits = [
        (r#"<destination><prior idref="prior"/>"#, working.as_str()),
        (r#"<tmrcaStatistic idref="tmrca"/>"#, events),
        (r#"logEvery="100""#, r#"logEvery="10""#),
        (r#"id="mcmc" chainLength="1000""#, r#"id="mcmc" chainLength="5000""#),
        (STONES, GENERALIZED),
    ];
    replaced(&to_prior(), &edits)
}

/// The first number after `=` on the first line that starts so.
fn number(output: &str, start: &str) -> f64 {
    let line = output.lines().find(|line| line.starts_with(start)).unwrap_or_else(|| panic!("no `{start}`: {output}"));
    line.split_once(" = ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

fn result(output: &str) -> (f64, f64) {
    (number(output, "log marginal likelihood"), number(output, "standard error"))
}

fn cells(folder: &Folder, file: &str) -> Vec<Vec<f64>> {
    folder.rows(file)[1..].iter().map(|row| row.split('\t').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn each_scheme_logs_beasts_powers_states_and_columns() {
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    for (attributes, expected) in [
        (r#"pathSteps="4""#, vec![1.0, 0.75, 0.5, 0.25, 0.0]),
        (r#"pathSteps="3" linear="false""#, vec![1.0, 0.5, 0.25, 0.0]),
        (r#"pathSteps="3" pathScheme="geometric" prerun="50""#, vec![1.0, 0.5, 0.25, 0.0]),
        (r#"pathSteps="2" pathScheme="betaquantile" alpha="0.25""#, vec![1.0, 0.0625, 0.0]),
        (r#"pathSteps="4" pathScheme="sigmoid" alpha="2""#, vec![1.0, logistic(1.0), 0.5, logistic(-1.0), 0.0]),
        (r#"pathSteps="3" pathScheme="oneSidedBeta" beta="0.5""#, vec![1.0, 0.25, 0.0, 0.0]),
        (r#"pathSteps="3" pathScheme="beta" alpha="0.5" beta="1""#, vec![1.0, 0.75, 0.0, 0.0]),
        (r#"pathScheme="fixed" fixedValues="1 0.1 0""#, vec![1.0, 0.1, 0.0]),
    ] {
        let folder = Folder::after(replaced(&to_prior(), &[(r#"pathSteps="4""#, attributes)]));
        let header = "state\tpath.delta\tpath.source\tpath.destination\tpath.theta\tpath.pathLikelihood";
        let rows = cells(&folder, "out.mle.log");
        assert_eq!((folder.rows("out.mle.log")[0].as_str(), rows.len()), (header, 50 * expected.len()), "{attributes}");
        for (rank, row) in rows.iter().enumerate() {
            assert_eq!(row[0], 100.0 + 20.0 * rank as f64);
            assert_close(row[1], row[2] - row[3]);
            assert_close(row[4], expected[rank / 50]);
            assert_close(row[5], row[4] * row[2] + (1.0 - row[4]) * row[3]);
        }
    }
}

#[test]
fn every_working_prior_and_both_samplers_give_the_stepping_stone_value_on_any_number_of_threads() {
    let run = |xml: &str, flags: &str| {
        let folder = Folder::with(xml.replace(r#"chainLength="1000" path"#, r#"chainLength="8000" path"#));
        let output = folder.succeed(&format!("-seed 1 {flags} in.xml")).stdout;
        (result(&output), folder.rows("out.mle.log"))
    };
    let ((expected, error), _) =
        run(&replaced(&to_prior(), &[(r#"Steps="4""#, r#"Steps="12" pathScheme="betaQuantile""#)]), "");
    for (xml, flags) in [(to_working_prior(EXPONENTIALS), ""), (to_working_prior(MATCHING), "--operators as-written")] {
        let ((value, own_error), rows) = run(&xml, &format!("-threads 1 {flags}"));
        assert!(
            own_error < 0.1 && (value - expected).abs() < 4.0 * error.hypot(own_error),
            "{value} is not {expected}"
        );
        assert_eq!(rows, run(&xml, &format!("-threads 3 {flags}")).1);
    }
}

#[test]
fn a_clocks_constant_is_no_likelihood_wherever_the_file_lists_it() {
    let listed =
        (r#"<likelihood id="likelihood">"#, r#"<likelihood id="likelihood"><discretizedBranchRates idref="clock"/>"#);
    let missing = ["ACGTACGA", "ACGTATGC", "ACGCACTG"].map(|sequence| (sequence, "????????"));
    let xml = replaced(&replaced(&to_prior(), &missing), &[RELAXED_CLOCK, MOVING_CATEGORIES, listed]);
    let output = Folder::with(xml).succeed("-seed 1 in.xml").stdout;
    assert!(result(&output).0.abs() < 1e-9 && number(&output, "uncorrected") < -1.0, "{output}");
}

#[test]
fn a_later_analysis_finds_the_correction_in_the_log_or_says_that_there_is_none() {
    // Half of this prior lies below kappa's bound.
    let halved =
        [(IMPROPER[0].0, r#"normalPrior id="kappaPrior" mean="0" stdev="2""#), (IMPROPER[1].0, "/normalPrior")];
    let folder = Folder::with(replaced(&to_working_prior(MATCHING), &halved));
    let first = folder.succeed("-seed 1 in.xml").stdout;
    let (value, error) = result(&first);
    assert!((value - number(&first, "uncorrected") - 2f64.ln()).abs() < 3.0 * error, "{first}");
    folder.write("later.xml", format!("<beast>{GENERALIZED}</beast>"));
    assert_eq!(result(&folder.succeed("later.xml").stdout), (value, error));
    folder.write("out.mle.log", folder.rows("out.mle.log").join("\n") + "\n");
    let bare = folder.succeed("later.xml").stdout;
    assert!(bare.contains("no correction is known") && result(&bare).0 == number(&first, "uncorrected"), "{bare}");
}

#[test]
fn analyses_alone_pool_their_logs_and_print_beasts_tables() {
    let trapezoids = STONES.replace("steppingStoneSampling", "pathSampling");
    let folder = Folder::with(format!("<beast>{trapezoids}{STONES}</beast>").replace("out.mle.log", "a.log, b.log"));
    folder.write("a.log", "\u{feff}state\tpath.delta\tpath.theta\r\n0\t-1\t1.0\r\n1\t-3\t1.0\r\n2\t-4\t0.5\r\n");
    folder.write("b.log", "state\tpath.theta\tpath.delta\n0\t0.5\t-6\n1\t0\t-200000\n2\t0\t-10\n");
    let outcome = folder.succeed("in.xml");
    let written = folder.read("out.result");
    for text in [
        "PathParameter\tMeanPathLikelihood\tMLContribution\n0.0000\t-1.0001e+05\t-25003\n0.50000\t-5.0000\t-1.7500\n\
         1.0000\t-2.0000\t\n\nlog marginal likelihood (using path sampling) from path.delta = -25004.2",
        "\nInner area for path parameter in (0.50000,0.50000) = -1.7500\n",
        "PathParameter\tMaxPathLikelihood\tMLContribution\n0.0000\t-10.000\t-5.6931\n0.50000\t-4.0000\t-2.3799\n",
    ] {
        assert!(outcome.stdout.contains(text) && written.contains(text), "{written}");
    }
    let stones = (0.5 * (-5f64).exp()).ln() + (0.5 * ((-2f64).exp() + (-3f64).exp())).ln();
    assert_close(number(&written, "log marginal likelihood (using stepping stone sampling) from path.delta"), stones);
    assert_close(result(&written).0, -25004.25);
    assert!(result(&written).1 > 24_000.0, "the trapezoid rule's own error is left out");
    folder.write("b.log", "state\tpath.theta\tpath.delta\n0\t0.5\t-6\n1\t0.1\t-9\n");
    assert!(folder.refuse("in.xml").contains("theta from 0.1 to 1"));
}

#[test]
fn steps_that_hardly_overlap_get_a_warning() {
    let sharp = replaced(&to_prior(), &[(r#"pathSteps="4""#, r#"pathSteps="1""#)]);
    let warnings = |xml: String| Folder::with(xml).succeed("-seed 1 in.xml").stderr.contains("overlap too little");
    let long =
        ["ACGTACGA", "ACGTATGC", "ACGCACTG"].iter().fold(sharp, |xml, text| xml.replace(text, &text.repeat(200)));
    assert!(warnings(long) && !warnings(to_prior()));
}

#[test]
fn harmonic_means_and_aicm_follow_their_formulas() {
    let block = |name: &str, more: &str| {
        format!(r#"<{name} fileName="out.log" {more}><likelihoodColumn name="likelihood"/></{name}>"#)
    };
    let blocks = [
        block("harmonicMeanAnalysis", r#"burnIn="300""#),
        block("aicmAnalysis", r#"bootstrapLength="50""#),
        block("marginalLikelihoodAnalysis", ""),
    ];
    let folder = Folder::with(edited(&[("</beast>", &(blocks.concat() + "</beast>"))]));
    let (output, logs) = (folder.succeed("-seed 1 in.xml").stdout, folder.column("likelihood"));
    let mean =
        |from: usize, of: &dyn Fn(f64) -> f64| logs[from..].iter().map(|&x| of(x)).sum::<f64>() / (11 - from) as f64;
    let harmonic = -mean(3, &|x| (-x).exp()).ln();
    assert!(
        output.contains(&format!("log marginal likelihood (using harmonic mean) from likelihood = {harmonic:.4} +/- "))
    );
    let average = mean(1, &|x| x);
    let aicm = 2.0 * mean(1, &|x| (x - average).powi(2)) * 10.0 / 9.0 - 2.0 * average;
    assert!(output.contains(&format!("AICM from likelihood = {aicm:.4} +/- ")), "{output}");
    assert!(output.contains(" burnin=300 replicates=1000\n") && output.contains(" burnin=100 replicates=50\n"));
    // Newton and Raftery's p4 is the fixed point of a weighted mean of the likelihoods.
    let smoothed = number(&output, "log marginal likelihood (using smoothed harmonic mean)");
    let weight = |x: f64| 1.0 / (0.01 + 0.99 * (x - smoothed).exp());
    assert!((mean(1, &|x| weight(x) * (x - smoothed).exp()) / mean(1, &weight) - 1.0).abs() < 1e-3);
}

#[test]
fn each_fault_is_reported_with_its_line_before_the_chain_starts() {
    let working = to_working_prior(&format!("{MATCHING}{EXPONENTIALS}"));
    for (xml, edit, cause) in [
        (&working, (r#"Column="kappa""#, r#"Column="kapa""#), "out.log has no column `kapa`"),
        (&working, (r#"Prior fileName="out.log""#, r#"Prior fileName="other.log""#), "other.log does not exist"),
        (&working, (r#"burnin="600""#, r#"burnin="6000""#), "fewer than two rows after a burn-in of 6000"),
        (&working, (r#"dimension="2""#, r#"dimension="3""#), "`dimension` must be 2"),
        (&working, (r#"burnin="500""#, r#"dimension="4""#), "`dimension` must be 1"),
        (&to_prior(), (r#"name="path.delta""#, r#"name="delta""#), "out.mle.log has no column `delta`"),
        (&to_prior(), (r#"name="path.theta""#, r#"name="path.source""#), "is not the theta"),
        (&to_prior(), (r#"pathSteps="4""#, r#"pathSteps="4" pathScheme="cubic""#), "it can be `betaQuantile`"),
        (&to_prior(), (r#"pathSteps="4""#, r#"pathSteps="0""#), "`pathSteps` must be from 1"),
        (&to_prior(), (r#"pathSteps="4""#, r#"fixedValues="2 0""#), "from 0 to 1"),
        (&to_prior(), (r#"resultsFileName="out.result""#, r#"resultsFileName="./out.log""#), "the file of another log"),
    ] {
        let xml = replaced(xml, &[edit]);
        let (line, folder) = (xml.lines().position(|line| line.contains(edit.1)).unwrap() + 1, Folder::with(&xml));
        for message in [folder.refuse("in.xml"), folder.refuse("check in.xml")] {
            assert!(message.contains(cause) && message.contains(&format!("in.xml:{line}:")), "{message}");
        }
    }
    for (xml, cause) in [
        (replaced(&working, &[(KERNEL, "")]), "the working prior has no proper density for `kappa`"),
        (replaced(&to_prior(), &[(r#"chainLength="1000" path"#, r#"chainLength="0" path"#)]), "fewer than two rows"),
        (replaced(&to_prior(), &[(r#"logEvery="20""#, r#"logEvery="1000""#)]), "fewer than two rows for each step"),
    ] {
        let message = Folder::with(xml).refuse("in.xml");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_improper_prior_stops_stepping_stones_unless_allowed_and_qualifies_generalized_ones() {
    let folder = Folder::with(replaced(&to_prior(), &IMPROPER));
    for message in [folder.refuse("in.xml"), folder.refuse("check in.xml")] {
        assert!(
            message.contains("`kappaPrior on kappa` is improper") && message.contains("--allow-improper"),
            "{message}"
        );
    }
    folder.succeed("check --allow-improper in.xml");
    assert!(folder.succeed("-seed 1 --allow-improper in.xml").stdout.contains("this value is arbitrary"));
    let output = Folder::with(replaced(&to_working_prior(MATCHING), &IMPROPER)).succeed("-seed 1 in.xml").stdout;
    assert!(output.contains("holds only up to the constant of that prior"), "{output}");
}

#[test]
fn the_logs_that_are_read_follow_the_flags() {
    let folder = Folder::with("");
    std::fs::create_dir(folder.0.path().join("sub")).unwrap();
    folder.write("sub/in.xml", to_working_prior(MATCHING));
    // The chain ends before the file's burn-in does, and is shorter than its steps.
    let flags = "-seed 1 -working -prefix p. --chain-length 400 sub/in.xml";
    let first = result(&folder.succeed(flags).stdout);
    assert_eq!(cells(&folder, "sub/p.out.mle.log").len(), 5 * 20);
    for name in ["sub/p.out.log", "sub/p.out.trees"] {
        std::fs::remove_file(folder.0.path().join(name)).unwrap();
    }
    assert!(
        folder.refuse(flags).contains("p.out.mle.log exists already")
            && !folder.0.path().join("sub/p.out.log").exists()
    );
    assert_eq!(result(&folder.succeed(&format!("-overwrite {flags}")).stdout), first);
    assert!(folder.succeed("--chain-length 0 sub/in.xml").stderr.contains("are skipped"));
    assert_eq!(folder.files(), ["in.xml", "out.checkpoint", "out.log", "out.ops", "out.trees", "sub"]);
}

#[test]
fn a_parameter_before_the_chain_starts_at_the_mean_of_an_older_log() {
    let from_log = r#"id="kappa" fileName="old.log" parameterColumn="k" burnin="10""#;
    let folder = Folder::with(edited(&[(r#"id="kappa" value="1.0""#, from_log)]));
    folder.write("old.log", "state\tk\n0\t100\n10\t2\n20\t5\n");
    folder.succeed("-seed 1 in.xml");
    assert_close(folder.column("kappa")[0], 3.5);
}

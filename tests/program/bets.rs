//! `ferine bets`: the models that it derives, what it refuses, and its verdicts.

use ferine::{
    evidence::{bets::Report, mass::improper_priors},
    input::{self, Source},
    model::{Clock, Term},
    run::Analysis,
    sampler::Space,
};

#[cfg(unix)]
use crate::kill::{interrupt, saves};
use crate::support::{BASE, Folder, MOVING_CATEGORIES, RELAXED_CLOCK, assert_close, edited};

const MODELS: [&str; 4] = ["dated-strict", "dated-relaxed", "undated-strict", "undated-relaxed"];

/// Dates the three taxa over a window of 0.5, and estimates the rate.
const DATED: [(&str, &str); 5] = [
    (r#"<taxon id="a"/>"#, r#"<taxon id="a"><date value="2000.0"/></taxon> <!-- a remark -->"#),
    (r#"<taxon id="b"/>"#, r#"<taxon id="b"><date value="1999.75"/></taxon>"#),
    (r#"<taxon id="c"/>"#, r#"<taxon id="c"><date value="1999.5"/></taxon>"#),
    (
        "</operators>",
        r#"<scaleOperator scaleFactor="0.75" weight="1"><parameter idref="rate"/></scaleOperator></operators>"#,
    ),
    ("</prior>", r#"<exponentialPrior mean="0.2"><parameter idref="rate"/></exponentialPrior></prior>"#),
];

const FREE_SIZE: (&str, &str) = (
    "</operators>",
    r#"<scaleOperator scaleFactor="0.75" weight="1"><parameter idref="size"/></scaleOperator></operators>"#,
);

fn dated(edits: &[(&str, &str)]) -> String {
    edited(&[&DATED, edits].concat())
}

/// Writes the models into `in.bets`, and returns what was said of them.
fn derive(xml: &str, options: &str) -> (Folder, String) {
    let folder = Folder::with(xml);
    let said = folder.succeed(&format!("bets in.xml --xml-only --seed 1 {options}")).stdout;
    (folder, said)
}

fn text(folder: &Folder, model: &str) -> String {
    folder.read(&format!("in.bets/{model}.xml"))
}

fn analysis(folder: &Folder, model: &str) -> Analysis {
    input::read(
        &Source { name: model.into(), text: text(folder, model), folder: Default::default() },
        Default::default(),
    )
    .analysis
    .expect(model)
}

fn tip_heights(Analysis { model, .. }: &Analysis) -> Vec<f64> {
    model.state().trees().flat_map(|tree| model.state()[tree].tips()).map(|tip| tip.height).collect()
}

fn free_parameters(analysis: &Analysis) -> Vec<&str> {
    let space = Space::new(analysis.model.state(), &analysis.operators);
    analysis.names.parameters.iter().filter(|(_, slots)| space.moves_slot(slots[0])).map(|(id, _)| &id[..]).collect()
}

fn is_relaxed(Analysis { model, .. }: &Analysis) -> bool {
    model.likelihoods().all(|likelihood| matches!(model.inputs()[likelihood.clock], Clock::Relaxed(_)))
}

#[test]
fn the_models_differ_only_in_dates_and_clock() {
    let blocks = ("</mcmc>", "</mcmc><marginalLikelihoodEstimator><samplers/></marginalLikelihoodEstimator>");
    let (folder, _) = derive(&dated(&[blocks]), "--permutations 1");
    for clock in ["strict", "relaxed"] {
        let [dated, undated, permuted] = ["dated", "undated", "permuted1"].map(|dates| format!("{dates}-{clock}"));
        let without_dates = |model: &str| {
            let text = text(&folder, model).replace(model, "");
            text.lines().filter(|line| !line.contains("<date")).collect::<String>()
        };
        assert_eq!(without_dates(&dated), without_dates(&undated));
        assert_eq!(without_dates(&dated), without_dates(&permuted));
        assert!(text(&folder, &undated).contains("<!-- a remark -->") && !without_dates(&dated).contains("out."));
        assert_eq!(is_relaxed(&analysis(&folder, &dated)), clock == "relaxed");
        assert_eq!(tip_heights(&analysis(&folder, &dated)), [0.0, 0.25, 0.5]);
        assert_eq!(tip_heights(&analysis(&folder, &undated)), [0.0; 3]);
        let mut shuffled = tip_heights(&analysis(&folder, &permuted));
        assert_eq!(shuffled, tip_heights(&analysis(&folder, "permuted1-strict")));
        assert!(!shuffled.is_sorted());
        shuffled.sort_by(f64::total_cmp);
        assert_eq!(shuffled, [0.0, 0.25, 0.5]);
    }
    for model in MODELS {
        folder.succeed(&format!("-seed 1 -threads 1 in.bets/{model}.xml"));
    }
    assert!(folder.refuse("bets in.xml").contains("dated-strict.xml exists already"));
}

#[test]
fn a_likelihood_with_ancestral_states_gets_both_clocks() {
    let (folder, _) = derive(&dated(&[("treeLikelihood", "ancestralTreeLikelihood")]), "");
    assert!(is_relaxed(&analysis(&folder, "dated-relaxed")) && !is_relaxed(&analysis(&folder, "dated-strict")));
}

#[test]
fn a_relaxed_clock_is_kept_and_leaves_nothing_behind_in_the_strict_one() {
    let spread = r#"<parameter idref="ucld.stdev"/>"#;
    let operator = format!(r#"<scaleOperator scaleFactor="0.75" weight="1">{spread}</scaleOperator></operators>"#);
    let prior = format!(r#"<exponentialPrior mean="0.3">{spread}</exponentialPrior></prior>"#);
    let column = format!("<column>{spread}</column></log>");
    let uses = [("</operators>", &*operator), ("</prior>", &*prior), ("</log>", &*column)];
    let clock = [RELAXED_CLOCK, MOVING_CATEGORIES, (r#"idref="rate""#, r#"idref="ucld.mean""#)];
    let (folder, _) = derive(&dated(&[clock, uses].concat()), "");
    assert_eq!(free_parameters(&analysis(&folder, "dated-relaxed")), ["ucld.mean", "ucld.stdev", "kappa"]);
    assert!(text(&folder, "dated-relaxed").contains(RELAXED_CLOCK.1));
    assert_eq!(free_parameters(&analysis(&folder, "dated-strict")), ["ucld.mean", "kappa"]);
    assert!(!text(&folder, "dated-strict").contains("stdev") && !is_relaxed(&analysis(&folder, "dated-strict")));
}

#[test]
fn a_site_models_rate_serves_as_the_clock() {
    let rate = r#"</substitutionModel><mutationRate><parameter id="rate" value="0.1"/></mutationRate>"#;
    let reference = r#"<strictClockBranchRates idref="clock"/>"#;
    let trait_ = format!(r#"<trait name="rate" tag="rate">{reference}</trait>"#);
    let xml = dated(&[(RELAXED_CLOCK.0, ""), (&trait_, ""), (reference, ""), ("</substitutionModel>", rate)]);
    let (folder, said) = derive(&xml, "--undated-rate 1");
    assert!(said.contains("at most 50 older") && is_relaxed(&analysis(&folder, "dated-relaxed")), "{said}");
    assert_eq!(free_parameters(&analysis(&folder, "undated-relaxed")), ["ucld.stdev", "kappa"]);
}

#[test]
fn the_undated_rate_can_be_fixed() {
    let (folder, _) = derive(&dated(&[]), "--undated-rate 0.25");
    assert_eq!(free_parameters(&analysis(&folder, "dated-strict")), ["rate", "kappa"]);
    let undated = analysis(&folder, "undated-strict");
    assert_eq!(free_parameters(&undated), ["kappa"]);
    let clock = undated.model.likelihoods().next().unwrap().clock;
    assert_close(undated.model.inputs()[clock].mean_rate(undated.model.state()), 0.25);
    assert!(!text(&folder, "undated-relaxed").contains(r#"mean="0.2""#));
}

#[test]
fn every_prior_becomes_proper() {
    let size = r#"<parameter idref="size"/>"#;
    for (prior, change) in [
        (format!("<oneOnXPrior>{size}</oneOnXPrior>"), "size was improper, and is now lognormal with median 5 "),
        (format!(r#"<uniformPrior lower="2" upper="Infinity">{size}</uniformPrior>"#), "size was improper"),
        (format!(r#"<uniformPrior lower="0" upper="1e100">{size}</uniformPrior>"#), "size was improper"),
        (String::new(), "size was improper"),
        (format!(r#"<gammaPrior shape="0.001" scale="1000">{size}</gammaPrior>"#), "now starts at 5e-7"),
    ] {
        let (folder, said) = derive(&dated(&[FREE_SIZE, ("</prior>", &format!("{prior}</prior>"))]), "");
        assert_eq!(said.matches(change).count(), 1, "{said}");
        for name in MODELS {
            let Analysis { model, operators, .. } = analysis(&folder, name);
            assert_eq!(improper_priors(&model, &operators, &model.target().collect::<Vec<_>>()), Ok(Vec::new()));
            assert!(!text(&folder, name).contains("oneOnX"));
        }
    }
}

#[test]
fn the_root_is_bounded_unless_the_file_sets_the_time_scale() {
    let with_prior = |prior: &str| dated(&[("</prior>", &format!("{prior}</prior>"))]);
    let tmrca = r#"<tmrcaStatistic idref="tmrca"/>"#;
    for (xml, options, expected) in [
        (dated(&[]), "", Some(50.0)),
        (dated(&[]), "--root-bound 7.5", Some(7.5)),
        (dated(&[]), "--root-bound none", None),
        (edited(&DATED[..3]), "", None),
        (with_prior(&format!(r#"<normalPrior mean="900" stdev="9">{tmrca}</normalPrior>"#)), "", None),
        (with_prior(&format!(r#"<uniformPrior lower="90" upper="1e100">{tmrca}</uniformPrior>"#)), "", Some(9000.0)),
    ] {
        let (folder, _) = derive(&xml, options);
        for name in MODELS {
            let model = analysis(&folder, name).model;
            let bound = model.target().find_map(|term| match model.term(term) {
                Term::Prior(prior, _) if model.name(term).contains("boundedRoot") => Some(prior.support().1),
                _ => None,
            });
            assert_eq!(bound, expected, "{options}");
        }
    }
}

#[test]
fn the_bound_grows_with_the_divergence() {
    let longer = ["ACGTACGA", "ACGTATGC", "ACGCACTG"].map(|sequence| (sequence, sequence.repeat(500)));
    let (_, said) = derive(&dated(&longer.each_ref().map(|(short, long)| (*short, &long[..]))), "");
    assert!(said.contains("substitutions from root to tip"), "{said}");
}

#[test]
fn dates_keep_their_meaning_in_any_spelling() {
    let ages = [("2000.0\"", "10\" direction=\"backwards\""), ("1999.75\"", "10.5\" id=\"d\" direction=\"backwards\"")];
    let xml = dated(&[ages[0], ages[1], (r#"<date value="1999.5"/>"#, ""), ("\n", "\r\n")]);
    let xml = xml.replace("standalone", r#"encoding="ISO-8859-1" standalone"#).replace("a remark", "\u{1}");
    let folder = Folder::with(xml.bytes().map(|byte| if byte == 1 { 0xE9 } else { byte }).collect::<Vec<_>>());
    folder.succeed("bets in.xml --xml-only --permutations 1");
    assert_eq!(tip_heights(&analysis(&folder, "undated-strict")), [0.0; 3]);
    assert_eq!(tip_heights(&analysis(&folder, "permuted1-strict")).iter().sum::<f64>(), 0.5);
    assert!(["UTF-8", "<!-- é -->"].iter().all(|part| text(&folder, "dated-strict").contains(part)));
}

#[test]
fn what_cannot_be_derived_is_refused_by_name() {
    let fixed_heights = [
        (r#"<uniformOperator weight="1">"#, r#"<uniformOperator weight="0">"#),
        (r#"<scaleOperator scaleFactor="0.75" weight="1"><parameter idref="root"/></scaleOperator>"#, ""),
        (r#"<narrowExchange weight="1">"#, r#"<narrowExchange weight="0">"#),
    ];
    let log_mean =
        [RELAXED_CLOCK, (r#"idref="rate""#, r#"idref="ucld.mean""#), (r#"Space="true""#, r#"Space="false""#)];
    for (xml, options, cause) in [
        (BASE.to_owned(), "", "no dates to test"),
        (dated(&[("<newick id=", r#"<newick usingHeights="true" id="#)]), "", "sets the tips' heights"),
        (dated(&fixed_heights), "", "heights are fixed"),
        (dated(&log_mean), "", "`--clock relaxed`"),
        (dated(&[("<kappa>", "<kapa>"), ("</kappa>", "</kapa>")]), "", "in.xml:37"),
        (dated(&[]), "--root-bound 0.5", "within the sampling window"),
        (dated(&[]), "--substitution gtr", "only to an alignment"),
        (dated(&[]), "--ages", "only to an alignment"),
        (edited(&DATED[..3]), "--undated-rate 1", "estimates its rate"),
        (
            dated(&[log_mean[0], log_mean[1], MOVING_CATEGORIES]),
            "--undated-rate 1",
            "unit of this clock's standard deviation",
        ),
    ] {
        let message = Folder::with(xml).refuse(&format!("bets in.xml {options}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn another_test_leaves_an_unfinished_one_alone() {
    let folder = Folder::with(dated(&[]));
    folder.succeed("bets in.xml --clock relaxed --list-units");
    assert!(folder.refuse("bets in.xml --clock strict").contains("has not finished"));
    assert!(folder.refuse("bets in.xml --xml-only --overwrite").contains("holds a test"));
}

fn report(folder: &Folder, output: &str) -> Report {
    serde_json::from_str(&folder.read(&format!("{output}/bets.json"))).unwrap()
}

#[test]
fn simulated_data_get_the_right_verdict() {
    let folder = Folder::with("");
    for (name, sampling) in [("serial", ""), ("instant", "--isochronous")] {
        folder.succeed(&format!(
            "simulate {name} --tips 10 --sites 1000 --rate 0.02 --gamma-categories 1 --seed 1 {sampling}"
        ));
    }
    let options = "--gamma 1 --clock strict --seed 1 --threads 1";
    let said = folder.succeed(&format!("bets serial.fasta --permutations 1 --date-randomisation 2 {options}")).stdout;
    let serial = report(&folder, "serial.bets");
    assert!(serial.verdict.signal && said.contains("Verdict: the data have temporal signal"), "{said}");
    assert!(serial.bayes_factors.iter().all(|factor| factor.log_bayes_factor.error <= 0.5));
    let rate = serial.models[0].posterior.rates[0];
    let deviation = (rate.upper - rate.lower) / 3.92;
    assert!((rate.mean - 0.02).abs() < 3.5 * deviation && deviation < 0.003, "{said}");
    assert_eq!((serial.date_randomisation[0].permutations, serial.date_randomisation[0].cr1_failures), (2, 0));
    assert!(folder.rows("serial.bets/dated-strict.posterior.log").len() > 100);

    folder.succeed(&format!("bets instant.fasta {options}"));
    assert!(!report(&folder, "instant.bets").verdict.signal);
}

/// With nothing to learn from one unknown letter a sequence, every model's evidence is the same.
#[test]
fn dates_alone_are_no_evidence_and_a_seed_fixes_the_result() {
    let folder = Folder::with(dated(&[("ACGTACGA", "A"), ("ACGTATGC", "?"), ("ACGCACTG", "?"), FREE_SIZE]));
    for threads in [1, 2] {
        folder.succeed(&format!("bets in.xml --error 0.1 --seed 1 --threads {threads} --output {threads}"));
    }
    assert_eq!(report(&folder, "1"), report(&folder, "2"));
    for model in report(&folder, "1").models {
        let estimate = model.log_marginal_likelihood.unwrap();
        assert!((estimate.value - 0.25f64.ln()).abs() < 4.0 * estimate.error, "{}: {estimate}", model.variant);
    }
}

/// The verdict and the posterior samples.
fn results(folder: &Folder, output: &str) -> [String; 3] {
    ["bets.json", "dated-relaxed.posterior.log", "undated-relaxed.posterior.log"]
        .map(|name| folder.read(&format!("{output}/{name}")))
}

const SMALL_TEST: &str = "bets in.xml --clock relaxed --date-randomisation 1 --seed 1";

#[cfg(unix)]
#[test]
fn a_killed_test_resumes_exactly() {
    let folder = Folder::with(dated(&[]));
    let said = folder.succeed(&format!("{SMALL_TEST} --output whole")).stdout;
    let resume = format!("{SMALL_TEST} --threads 1 --resume --checkpoint-every 0.002");
    let models = ["dated"; 6].into_iter().chain(["undated", "undated", "permuted1", "permuted1"]);
    for (model, seed) in models.zip(0..) {
        let record = format!("{model}-relaxed.progress");
        let has_saved = saves(&folder, "in.bets/checkpoint", &record);
        assert!(interrupt(&folder, &resume, ["TERM", "KILL"][seed as usize % 2], seed, has_saved) || seed > 0);
        if seed == 0 {
            assert!(folder.refuse(SMALL_TEST).contains("has not finished"));
        }
    }
    for _ in 0..2 {
        assert_eq!(folder.succeed(&resume).stdout, said);
        assert!(results(&folder, "in.bets") == results(&folder, "whole"));
    }
}

#[test]
fn units_give_the_local_result_and_what_has_changed_is_named() {
    let folder = Folder::with(dated(&[]));
    let said = folder.succeed(&format!("{SMALL_TEST} --output whole")).stdout;
    let missing = || -> Vec<String> {
        let table = folder.succeed(&format!("{SMALL_TEST} --list-units")).stdout;
        table.lines().skip(1).map(|line| line.split('\t').nth(1).unwrap().to_owned()).collect()
    };
    assert_eq!(missing(), ["dated-relaxed", "undated-relaxed", "permuted1-relaxed", "merge"]);
    let runs = |unit: &str| folder.succeed(&format!("{SMALL_TEST} --unit {unit}")).stderr.contains(unit);
    assert!(runs("permuted1-relaxed") && runs("dated-relaxed") && !runs("dated-relaxed"));
    assert_eq!(missing(), ["undated-relaxed", "merge"]);
    for (flags, cause) in [
        ("--unit dated-strict", "no unit `dated-strict`"),
        ("--resume --error 0.2", "with `--error 0.5`"),
        ("--unit merge --root-bound none", "without `--root-bound`"),
        ("--list-units --permutations 1", "without `--permutations`"),
    ] {
        let message = folder.refuse(&format!("{SMALL_TEST} {flags}"));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(folder.succeed(&format!("{SMALL_TEST} --unit merge")).stdout, said);
    assert!(results(&folder, "in.bets") == results(&folder, "whole"));

    assert!(folder.refuse("bets in.bets/dated-relaxed.xml -o in.bets --overwrite").contains("this is the input"));
    folder.write("in.xml", dated(&[("1999.5", "1999.25")]));
    assert!(folder.refuse(&format!("{SMALL_TEST} --resume")).contains("in.xml has changed"));
    folder.succeed(&format!("{SMALL_TEST} --list-units --overwrite"));
    assert!(missing().len() == 4 && !folder.0.path().join("in.bets/bets.json").exists());
}

/// Each folder of `bets-checkpoints` holds a released format, and is never changed. Its dated model has finished, and
/// the others were stopped on their way.
#[test]
fn stored_checkpoints_still_open() {
    for stored in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/program/bets-checkpoints")).unwrap() {
        let (folder, from) = (Folder::with(""), stored.unwrap().path().join("."));
        assert!(std::process::Command::new("cp").arg("-R").args([&from, folder.0.path()]).status().unwrap().success());
        let said = folder.succeed("bets in.xml --clock strict --date-randomisation 1 --resume").stderr;
        assert!(said.contains("1 of the 3 models") && said.matches("continuing from").count() == 2, "{said}");
        let models = report(&folder, "in.bets").models;
        let [dated, undated] = [0, 1].map(|index| models[index].log_marginal_likelihood.unwrap());
        assert!((dated.value - undated.value).abs() < 3.0 && models.len() == 3, "{dated}, {undated}");
    }
}

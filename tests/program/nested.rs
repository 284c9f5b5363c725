//! `--nested-sampling`.

use ferine::evidence::Estimate;
use serde_json::Value;

#[cfg(unix)]
use crate::kill::{interrupt, saves};
use crate::support::{BASE, Folder, MOVING_CATEGORIES, RELAXED_CLOCK, assert_close, edited};

const RUN: &str = "in.xml --nested-sampling -seed 1 -overwrite";

fn results(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("out.ns.json")).unwrap()
}

#[test]
fn the_logs_hold_the_posterior_whatever_the_threads() {
    let folder = Folder::with(BASE);
    let stdout = folder.succeed(&format!("{RUN} -threads 1")).stdout;
    let (results, rows, trees) = (results(&folder), folder.rows("out.log"), folder.read("out.trees"));
    let value = results["log_marginal_likelihood"]["value"].as_f64().unwrap();
    assert!(stdout.contains(&format!("(using nested sampling) = {value:.4}\n")), "{stdout}");
    let states = folder.column("state");
    assert!(states.iter().zip(0..).all(|(&state, row)| state == f64::from(100 * row)));
    assert_eq!((trees.matches("tree STATE_").count(), &results["samples"]), (states.len(), &Value::from(states.len())));
    assert!(trees.ends_with("End;\n"));
    assert_close(folder.column("joint")[0], folder.column("prior")[0] + folder.column("likelihood")[0]);
    let nested = ["kappa", "root", "likelihood"].map(|label| (label, folder.column(label)));

    folder.succeed(&format!("{RUN} -threads 3"));
    assert_eq!((folder.rows("out.log"), folder.read("out.trees")), (rows, trees));

    folder.succeed("in.xml -seed 1 -overwrite --chain-length 300000");
    for (label, samples) in nested {
        let moments = ferine::summary::ess::mean_and_deviation;
        let (expected, deviation) = moments(&folder.column(label));
        let error = deviation / results["ess"].as_f64().unwrap().sqrt();
        assert!((moments(&samples).0 - expected).abs() < 4.5 * error, "{label}");
    }
}

#[test]
fn an_improper_prior_is_refused_by_name() {
    let flat = (r#"<exponentialPrior id="kappaPrior" mean="2.0">"#, r#"<oneOnXPrior id="kappaPrior">"#);
    let xml = edited(&[flat, ("</exponentialPrior>", "</oneOnXPrior>"), ("<exponentialPrior ", "<oneOnXPrior ")]);
    let message = Folder::with(xml).refuse(RUN);
    assert!(message.contains("kappaPrior") && message.contains("--allow-improper"), "{message}");
}

#[test]
fn a_vast_prior_costs_its_width() {
    let value = |upper: &str| {
        let prior =
            format!(r#"<uniformPrior lower="0" upper="{upper}"><parameter idref="rate"/></uniformPrior></prior>"#);
        let moves =
            r#"<scaleOperator scaleFactor="0.75" weight="1"><parameter idref="rate"/></scaleOperator></operators>"#;
        let constant_sites = format!("{}</sequence>", "A".repeat(100));
        let edits = [("</prior>", &*prior), ("</operators>", moves), ("</sequence>", &constant_sites)];
        let folder = Folder::with(edited(&edits));
        folder.succeed(RUN);
        serde_json::from_value::<Estimate>(results(&folder)["log_marginal_likelihood"].take()).unwrap()
    };
    let cost = value("10") - value("1e100");
    assert!((cost.value - 1e99f64.ln()).abs() < 4.5 * cost.error && cost.error < 1.0, "{cost}");
}

#[test]
fn nothing_is_overwritten_and_no_flag_is_ignored() {
    let folder = Folder::with(BASE);
    folder.write("out.ns.json", "mine");
    assert!(folder.refuse("in.xml --nested-sampling").contains("out.ns.json exists already"));
    for flags in ["--live-points 50", "--nested-sampling --live-points 1", "--nested-sampling --chain-length 5"] {
        assert_eq!(folder.run(&format!("in.xml {flags}")).code, Some(2), "{flags}");
    }
}

#[test]
fn resuming_without_a_checkpoint_keeps_logs_that_the_file_would_overwrite() {
    for name in ["out.log", "out.trees"] {
        let named = format!(r#"fileName="{name}""#);
        let folder = Folder::with(edited(&[(&named, &format!(r#"{named} overwrite="true""#))]));
        folder.write(name, "weeks of work");
        for command in ["in.xml --resume", "in.xml --resume --nested-sampling"] {
            assert!(folder.refuse(command).contains(&format!("{name} has no checkpoint to resume from")));
            assert_eq!(folder.read(name), "weeks of work");
        }
        folder.succeed("in.xml --resume --nested-sampling --live-points 16 --cycles 1 -seed 1 -overwrite");
    }
}

#[cfg(unix)]
#[test]
fn a_killed_run_resumes_exactly() {
    let run = "in.xml --nested-sampling -seed 1 -threads 1 --live-points 40 --cycles 20";
    let [whole, folder] = [(); 2].map(|()| Folder::with(edited(&[RELAXED_CLOCK, MOVING_CATEGORIES])));
    let outputs = |folder: &Folder| ["out.log", "out.trees", "out.ns.json"].map(|name| folder.rows(name));
    let (said, resume) = (whole.succeed(run).stdout, format!("{run} --resume --checkpoint-every 0"));
    for (signal, seed) in ["TERM", "KILL", "KILL", "TERM"].into_iter().zip(0..) {
        assert!(interrupt(&folder, &resume, signal, seed, saves(&folder, "out.checkpoint", "progress")) || seed > 0);
        if seed == 0 {
            assert!([run, "in.xml"].iter().all(|fresh| folder.refuse(fresh).contains("has not finished")));
        }
    }
    assert!(folder.refuse("in.xml --nested-sampling --resume --cycles 20").contains("with `--live-points 40`"));
    for _ in 0..2 {
        let outcome = folder.succeed(&format!("{run} --resume"));
        assert!(outcome.stderr.contains("run1: continuing") && outcome.stdout == said);
        assert!(outputs(&folder) == outputs(&whole));
    }
}

//! Checks every example against what real BEAST gave, as stored in `compat/`. No Java is needed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use ferine::data::{nexus, trace};
use ferine::summary::ess::mean_and_deviation;
use rayon::prelude::*;

/// Long enough for an effective sample size of about a hundred in the slowest column of any example.
const CHAIN_LENGTH: &str = "500000";

struct Example {
    name: String,
    xml: PathBuf,
    golden: PathBuf,
}

/// The examples that estimate a marginal likelihood, or the others.
fn examples(with_estimator: bool) -> Vec<Example> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(root.join("xml-examples")).unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<Example> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "xml"))
        .filter(|xml| std::fs::read_to_string(xml).unwrap().contains("<marginalLikelihoodEstimator") == with_estimator)
        .map(|xml| {
            let name = xml.file_stem().unwrap().to_str().unwrap().to_owned();
            Example { golden: root.join("compat").join(&name), name, xml }
        })
        .collect();
    assert!(!examples.is_empty());
    examples
}

fn ferine(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ferine"));
    command.current_dir(folder);
    command
}

fn assert_succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
}

/// The first row of a trace, as labels with values.
fn first_row(path: &Path) -> Vec<(String, f64)> {
    let mut reader = trace::Reader::open(path).unwrap();
    let labels = reader.labels().to_vec();
    labels.into_iter().zip(reader.next_row().unwrap().unwrap().values.iter().copied()).collect()
}

/// The length and rate of each branch of a file's first tree, labelled by the taxa below the branch.
fn first_tree(path: &Path) -> Vec<(String, f64)> {
    let mut reader = nexus::Reader::open(path).unwrap();
    let tree = reader.next_tree().unwrap().unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    let line = text.lines().find(|line| line.starts_with("tree ")).unwrap();
    let mut rates = line.split(":[&rate=").skip(1).map(|rest| rest.split(']').next().unwrap().parse().unwrap());
    // Rates are written in post-order, which is the reverse of visiting parents first and last children first.
    let (mut order, mut pending) = (Vec::new(), tree.nodes[0].children.clone());
    while let Some(node) = pending.pop() {
        order.push(node);
        pending.extend(&tree.nodes[node].children);
    }
    let mut below: Vec<Vec<usize>> = tree.taxa.iter().map(|taxon| Vec::from_iter(*taxon)).collect();
    let mut branches: BTreeMap<Vec<usize>, [f64; 2]> = BTreeMap::new();
    for node in order.into_iter().rev() {
        let mut taxa = std::mem::take(&mut below[node]);
        taxa.sort_unstable();
        below[tree.nodes[node].parent.unwrap()].extend(&taxa);
        branches.insert(taxa, [tree.nodes[node].length.unwrap(), rates.next().expect("every branch has a rate")]);
    }
    let labelled = |(taxa, [length, rate]): (Vec<usize>, [f64; 2])| {
        let names: Vec<&String> = taxa.iter().map(|&taxon| &reader.taxa()[taxon]).collect();
        [(format!("length above {names:?}"), length), (format!("rate above {names:?}"), rate)]
    };
    branches.into_iter().flat_map(labelled).collect()
}

fn assert_agree(name: &str, ours: &[(String, f64)], beasts: &[(String, f64)]) {
    let labels = |values: &[(String, f64)]| values.iter().map(|(label, _)| label.clone()).collect::<Vec<_>>();
    assert_eq!(labels(ours), labels(beasts), "{name}");
    for ((label, ours), (_, beasts)) in ours.iter().zip(beasts) {
        // BEAST's gamma and lognormal quantiles are good to about seven figures.
        assert!((ours - beasts).abs() <= 2e-7 * beasts.abs(), "{name}: {label} is {ours}, and {beasts} in BEAST");
    }
}

#[test]
fn beasts_saved_state_gives_beasts_row_and_tree() {
    for Example { name, xml, golden } in examples(false) {
        let folder = tempfile::tempdir().unwrap();
        let flags = ["--chain-length", "0", "-force_resume", "-load_state"];
        assert_succeeds(ferine(folder.path()).args(flags).arg(golden.join("saved.state")).arg(xml));
        let output = |extension: &str| folder.path().join(format!("{name}.{extension}"));
        assert_agree(&name, &first_row(&output("log")), &first_row(&golden.join("saved.log")));
        assert_agree(&name, &first_tree(&output("trees")), &first_tree(&golden.join("saved.trees")));
    }
}

#[test]
fn both_samplers_sample_beasts_posterior_and_agree() {
    examples(false).into_par_iter().for_each(|Example { name, xml, golden }| {
        let run = |flags: &[&str]| {
            let folder = tempfile::tempdir().unwrap();
            let common = ["-threads", "1", "--chain-length", CHAIN_LENGTH];
            assert_succeeds(ferine(folder.path()).args(flags).args(common).arg(&xml));
            folder
        };
        let folders = [run(&["-seed", "2"]), run(&["-seed", "3", "--operators", "as-written"])];
        let [logs, trees] =
            ["log", "trees"].map(|kind| folders.each_ref().map(|folder| folder.path().join(format!("{name}.{kind}"))));
        let compare = || {
            let mut command = ferine(folders[0].path());
            command.args(["compare", "--min-ess", "30"]);
            command
        };
        for log in &logs {
            assert_succeeds(compare().arg(log).arg(golden.join("summary.json")));
        }
        // Trees that are named must exist, so the clades cannot drop out of the comparison unnoticed.
        assert_succeeds(compare().args(&logs).arg("--trees").arg(&trees[0]).arg("--trees").arg(&trees[1]));
    });
}

#[test]
fn both_samplers_give_beasts_marginal_likelihoods() {
    for Example { name, xml, golden } in examples(true) {
        let table = std::fs::read_to_string(golden.join("estimates.tsv")).unwrap();
        for operators in ["auto", "as-written"] {
            let folder = tempfile::tempdir().unwrap();
            assert_succeeds(ferine(folder.path()).args(["-seed", "1", "--operators", operators]).arg(&xml));
            let results = std::fs::read_to_string(folder.path().join(format!("{name}.mle.result.log"))).unwrap();
            for (column, method) in table.lines().next().unwrap().split('\t').enumerate().skip(1) {
                let cell = |row: &str| row.split('\t').nth(column).unwrap().parse().unwrap();
                let beasts: Vec<f64> = table.lines().skip(1).map(cell).collect();
                let (expected, spread) = mean_and_deviation(&beasts);
                let mut lines = results.lines().skip_while(|line| !line.contains(&format!("(using {method})")));
                let mut number = || lines.next().unwrap().split_once(" = ").unwrap().1.parse::<f64>().unwrap();
                let (value, error) = (number(), number());
                let allowed = 3.5 * error.hypot(spread / (beasts.len() as f64 - 1.0).sqrt());
                assert!(
                    error < 0.6 && (value - expected).abs() < allowed,
                    "{method}: {value} +/- {error}, not {expected}"
                );
            }
        }
    }
}

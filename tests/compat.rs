//! Checks every example against what real BEAST gave, as stored in `compat/`. No Java is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use ferine::data::nexus::annotations::{self, Value};
use ferine::data::{nexus, trace};
use ferine::summary::ess::mean_and_deviation;
use rayon::prelude::*;

/// This many states, or an example's own if they are fewer, give its slowest column an ESS of about a hundred.
const LONGEST_CHAIN: u64 = 500_000;

struct Example {
    name: String,
    xml: PathBuf,
    golden: PathBuf,
}

impl Example {
    fn chain_length(&self) -> u64 {
        let text = std::fs::read_to_string(&self.xml).unwrap();
        let own = text.split_once("chainLength=\"").unwrap().1.split('"').next().unwrap();
        LONGEST_CHAIN.min(own.parse().unwrap())
    }

    /// Runs it in a new folder, beside the trees that an example may read.
    fn run(&self, flags: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let trees = "yellow-fever-sample.trees";
        std::fs::copy(self.xml.with_file_name(trees), folder.path().join(trees)).unwrap();
        assert_succeeds(ferine(folder.path()).args(flags).arg(&self.xml));
        folder
    }
}

/// A logged value, as far as a saved state fixes it.
#[derive(Debug, PartialEq)]
enum Logged {
    Number(f64),
    Text(String),
    /// Drawn anew for each sample. The posteriors of these are compared instead.
    Random,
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

/// Returns what the command printed.
fn assert_succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout.into_owned()
}

/// The first row of a trace, as labels with values. An ancestor's state is text, and jumps and rewards are `c_ID[SITE]`.
fn first_row(path: &Path) -> Vec<(String, Logged)> {
    let mut reader = trace::Reader::open(path).unwrap();
    reader.next_row().unwrap().unwrap();
    let logged = |(label, cell): (&String, &str)| {
        let is_random = cell.starts_with('"') || (label.starts_with("c_") && label.ends_with(']'));
        (label.clone(), if is_random { Logged::Random } else { Logged::Number(cell.parse().unwrap()) })
    };
    reader.labels().iter().zip(reader.cells()).map(logged).collect()
}

/// The length and annotations of each node of a file's first tree, labelled by the taxa below the node.
fn first_tree(path: &Path) -> Vec<(String, Logged)> {
    let mut reader = nexus::Reader::open(path).unwrap();
    let text = reader.next_text().unwrap().unwrap();
    let (tree, taxa) = text.parse().unwrap();
    let mut below = vec![BTreeSet::new(); taxa.len()];
    for (tip, taxon) in taxa.iter().enumerate().filter_map(|(node, taxon)| Some((node, (*taxon)?))) {
        for ancestor in std::iter::successors(Some(tip), |&node| tree.nodes[node].parent) {
            below[ancestor].insert(&reader.taxa()[taxon]);
        }
    }
    let mut values = BTreeMap::new();
    for (node, taxa) in tree.nodes.iter().zip(&below) {
        values.extend(node.length.map(|length| (format!("length above {taxa:?}"), Logged::Number(length))));
    }
    for &(node, comment) in &tree.comments {
        for (key, value) in annotations::pairs(comment) {
            let logged = match value {
                Value::Real(number) => Logged::Number(number),
                Value::Text(observed) if tree.nodes[node].is_tip => Logged::Text(observed.into()),
                Value::Text(_) => Logged::Random,
                other => panic!("{key} is {other:?}"),
            };
            values.insert(format!("{key} at {:?}", below[node]), logged);
        }
    }
    values.into_iter().collect()
}

fn assert_agree(name: &str, ours: &[(String, Logged)], beasts: &[(String, Logged)]) {
    let labels = |values: &[(String, Logged)]| values.iter().map(|(label, _)| label.clone()).collect::<Vec<_>>();
    assert_eq!(labels(ours), labels(beasts), "{name}");
    // BEAST's quantiles are good to about seven figures, and those of a gamma clock only to 1e-9 in all.
    let tolerance = if name == "dengue-skyline" { 5e-7 } else { 2e-7 };
    for ((label, ours), (_, beasts)) in ours.iter().zip(beasts) {
        let agrees = match (ours, beasts) {
            (Logged::Number(ours), Logged::Number(beasts)) => (ours - beasts).abs() <= tolerance * beasts.abs(),
            _ => ours == beasts,
        };
        assert!(agrees, "{name}: {label} is {ours:?}, and {beasts:?} in BEAST");
    }
}

#[test]
fn beasts_saved_state_gives_beasts_row_and_tree() {
    for example in examples(false) {
        let Example { name, golden, .. } = &example;
        let state = golden.join("saved.state");
        let folder = example.run(&["--chain-length", "0", "-force_resume", "-load_state", state.to_str().unwrap()]);
        let output = |extension: &str| folder.path().join(format!("{name}.{extension}"));
        assert_agree(name, &first_row(&output("log")), &first_row(&golden.join("saved.log")));
        assert_agree(name, &first_tree(&output("trees")), &first_tree(&golden.join("saved.trees")));
    }
}

#[test]
fn both_samplers_sample_beasts_posterior_and_agree() {
    examples(false).into_par_iter().for_each(|example| {
        let Example { name, golden, .. } = &example;
        let length = example.chain_length().to_string();
        let run = |flags: &[&str]| example.run(&[flags, &["-threads", "1", "--chain-length", &length]].concat());
        let folders = [run(&["-seed", "2"]), run(&["-seed", "3", "--operators", "as-written"])];
        let [logs, trees] =
            ["log", "trees"].map(|kind| folders.each_ref().map(|folder| folder.path().join(format!("{name}.{kind}"))));
        let compare = || {
            let mut command = ferine(folders[0].path());
            command.args(["compare", "--min-ess", "30"]);
            command
        };
        let summary = golden.join("summary.json");
        let has_states = first_tree(&golden.join("saved.trees")).iter().any(|(_, value)| *value == Logged::Random);
        for log in &logs {
            // What the row and the tree leave unchecked must not drop out here.
            let report = assert_succeeds(compare().arg(log).arg(&summary));
            assert!(!report.contains("not compared") && report.contains("ancestral state") == has_states, "{report}");
        }
        // Trees that are named must exist, so the clades cannot drop out of the comparison unnoticed.
        assert_succeeds(compare().args(&logs).arg("--trees").arg(&trees[0]).arg("--trees").arg(&trees[1]));
    });
}

#[test]
fn both_samplers_give_beasts_marginal_likelihoods() {
    for example in examples(true) {
        let Example { name, golden, .. } = &example;
        let table = std::fs::read_to_string(golden.join("estimates.tsv")).unwrap();
        for operators in ["auto", "as-written"] {
            let folder = example.run(&["-seed", "1", "--operators", operators]);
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

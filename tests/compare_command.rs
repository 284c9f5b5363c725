//! `ferine compare` as a user runs it: its verdicts, its messages and its exit status.

use std::fmt::Write;
use std::process::Command;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SAMPLES: usize = 500;

/// A column's name, and its value as a function of a uniform draw.
type Column = (&'static str, fn(f64) -> f64);

const UNIFORM: Column = ("x", |u| u);

struct Folder(tempfile::TempDir);

impl Folder {
    /// A folder with `a.log` in it.
    fn new(columns: &[Column]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write_log("a.log", 1, columns);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    fn write_log(&self, name: &str, seed: u64, columns: &[Column]) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut text = columns.iter().fold("state".to_owned(), |header, (label, _)| header + "\t" + label);
        for state in 0..SAMPLES {
            write!(text, "\n{state}").unwrap();
            columns.iter().for_each(|(_, value)| write!(text, "\t{}", value(rng.random())).unwrap());
        }
        self.write(name, text + "\n");
    }

    /// Trees of which the share `paired` has the clade (cat, dog).
    fn write_trees(&self, name: &str, seed: u64, paired: f64) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let tree = |_| if rng.random_bool(paired) { "((cat,dog),elk);\n" } else { "(cat,(dog,elk));\n" };
        self.write(name, (0..SAMPLES).map(tree).collect::<String>());
    }

    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, message: &str) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ferine"));
        let output = command.current_dir(&self.0).arg("compare").args(arguments.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(status) && text.contains(message), "{}\n{text}", output.status);
    }
}

#[test]
fn each_kind_of_column_difference_is_named() {
    let fixed: Column = ("fixed", |_| 2.0);
    let folder = Folder::new(&[UNIFORM, fixed]);
    let cases: [(&[Column], i32, &str); 9] = [
        (&[fixed, UNIFORM], 0, "No difference found"),
        (&[UNIFORM, ("fixed", |u| 2.0 + 1e-12 * u)], 0, "constant"),
        (&[UNIFORM, ("fixed", |u| if u < 0.004 { 3.0 } else { 2.0 })], 0, "No difference found"),
        (&[("x", |u| u + 0.2), fixed], 1, "DIFFERENT: mean"),
        (&[("x", |u| 2.0 * u - 0.5), fixed], 1, "DIFFERENT: spread"),
        (&[("x", |_| 0.5), fixed], 1, "DIFFERENT: never moves in B"),
        (&[UNIFORM, ("fixed", |_| 2.001)], 1, "DIFFERENT: constant"),
        (&[("x", |u| (u - 0.02).ln()), fixed], 1, "DIFFERENT: not always a finite number in B"),
        (&[UNIFORM], 1, "DIFFERENT: missing from B"),
    ];
    for (columns, status, message) in cases {
        folder.write_log("b.log", 2, columns);
        folder.expect("a.log b.log", status, message);
    }
    folder.expect("b.log a.log", 1, "DIFFERENT: missing from A");
    folder.expect("a.log b.log --shared-columns", 0, "No difference found");
    folder.expect("a.log b.log --ignore fixed", 0, "No difference found");
    folder.expect("a.log a.log --min-ess 1000", 1, "below the required 1000 in 1 column");
    folder.expect("a.log a.log --burnin 0.5", 0, "250 rows");
}

#[test]
fn clades_are_compared_with_a_stored_summary() {
    let folder = Folder::new(&[UNIFORM]);
    folder.write_trees("a.trees", 1, 0.7);
    folder.expect("a.log --save a.json", 0, "450 rows and 450 trees");
    folder.write_log("b.log", 2, &[UNIFORM]);
    folder.expect("a.json b.log", 2, "found no trees for b.log");
    folder.expect("a.json b.log --no-trees", 0, "No difference found");
    folder.write_trees("b.trees", 2, 0.7);
    folder.expect("a.json b.log", 0, "cat, dog");
    folder.write_trees("other.trees", 2, 0.4);
    folder.expect("a.json b.log --trees other.trees", 1, "DIFFER: 2 differences");
    folder.write("b.trees", "((cat,dog),fox);".repeat(SAMPLES));
    folder.expect("a.json b.log", 1, "only one run has elk, fox");
}

#[test]
fn bad_input_is_an_error_and_no_verdict() {
    let folder = Folder::new(&[UNIFORM]);
    folder.expect("a.log absent.log", 2, "absent.log");
    folder.expect("a.log a.log --burnin 10", 2, "such as 0.1");
    folder.expect("a.log a.log --ignore y", 2, "no such column");
    folder.expect("a.log a.log --trees t", 2, "2 expected, 1 given");
    folder.expect("a.log --save a.log", 2, "must end in .json");
    folder.write_log("b.log", 2, &[("y", |u| u)]);
    folder.expect("a.log b.log --shared-columns", 2, "in common");
    folder.write("b.log", "state\tx\n0\t1\n1\t2\n");
    folder.expect("a.log b.log", 2, "at least 20");
    folder.write("b.log", "state\tx\n0\t1\n1\toops\n");
    folder.expect("a.log b.log", 2, "b.log:3: expected a number for x");
    folder.write("b.json", "{\n\"rows\": true}");
    folder.expect("a.log b.json", 2, "b.json:2: this is no stored summary");
    folder.expect("a.log --save a.json", 0, "Stored");
    let stored = std::fs::read_to_string(folder.0.path().join("a.json")).unwrap();
    folder.write("b.json", stored.replace("\"ess\":", "\"ess\":-"));
    folder.expect("a.log b.json", 2, "column x has an impossible");
}

#[test]
fn text_and_ancestral_states_are_compared_as_frequencies() {
    let folder = Folder::new(&[UNIFORM]);
    let write = |name: &str, seed, in_log: f64, in_trees: f64| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut place = |share| if rng.random_bool(share) { "\"Peru\"" } else { "\"Chad\"" };
        let rows: String = (0..SAMPLES).map(|state| format!("{state}\t{}\tsame\n", place(in_log))).collect();
        folder.write(&format!("{name}.log"), format!("state\troot\tfixed\n{rows}"));
        let tree = |_| format!("((cat,dog)[&place={}],elk)[&place={}];\n", place(in_trees), place(0.5));
        folder.write(&format!("{name}.trees"), (0..SAMPLES).map(tree).collect::<String>());
    };
    write("a", 1, 0.7, 0.3);
    folder.expect("a.log --save a.json", 0, "Stored");
    for (in_log, in_trees, status, message) in [
        (0.7, 0.3, 0, "No difference found (6 tests"),
        (0.7, 0.3, 0, "place=Peru at the root"),
        (0.7, 0.3, 0, "fixed=same"),
        (0.4, 0.3, 1, "2 differences"),
        (1.0, 0.3, 1, "root=Chad"),
        (0.7, 0.6, 1, "2 differences"),
    ] {
        write("b", 2, in_log, in_trees);
        folder.expect("b.log a.json", status, message);
    }
    folder.expect("b.log a.json --no-trees", 0, "(2 tests");
}

//! Editing the three-taxon analysis, running it in a scratch folder, and reading what it wrote.

use std::{fs, process::Command};

use tempfile::TempDir;

pub const BASE: &str = include_str!("three-taxa.xml");

/// The site patterns of [`BASE`], each with the letters of `a`, `b` and `c`.
pub const SITES: [&str; 8] = ["AAA", "CCC", "GGG", "TTC", "AAA", "CTC", "GGT", "ACG"];

/// Replaces [`BASE`]'s strict clock with a lognormal one of mean 0.1 and stdev 0.5.
pub const RELAXED_CLOCK: (&str, &str) = (
    r#"<strictClockBranchRates id="clock"><rate><parameter id="rate" value="0.1"/></rate></strictClockBranchRates>"#,
    r#"<discretizedBranchRates id="clock"><treeModel idref="tree"/>
       <distribution><logNormalDistributionModel meanInRealSpace="true">
         <mean><parameter id="ucld.mean" value="0.1"/></mean><stdev><parameter id="ucld.stdev" value="0.5"/></stdev>
       </logNormalDistributionModel></distribution>
       <rateCategories><parameter id="categories"/></rateCategories></discretizedBranchRates>"#,
);

/// Lets the categories of [`RELAXED_CLOCK`] move.
pub const MOVING_CATEGORIES: (&str, &str) = (
    "</operators>",
    r#"<uniformIntegerOperator weight="3"><parameter idref="categories"/></uniformIntegerOperator></operators>"#,
);

/// [`BASE`], with every occurrence of each first text replaced by the second.
pub fn edited(edits: &[(&str, &str)]) -> String {
    replaced(BASE, edits)
}

/// The same edits of any text.
pub fn replaced(xml: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(xml.to_owned(), |xml, (old, new)| {
        assert!(xml.contains(old), "nothing to replace: {old}");
        xml.replace(old, new)
    })
}

/// A scratch folder that holds `in.xml`.
pub struct Folder(pub TempDir);

/// How a command ended.
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(xml: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.xml", xml);
        folder
    }

    /// Runs `xml` with seed 1, which must succeed.
    pub fn after(xml: impl AsRef<[u8]>) -> Self {
        let folder = Self::with(xml);
        folder.succeed("-seed 1 in.xml");
        folder
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ferine"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
        outcome
    }

    /// Runs a command that must fail without leaving a new file, and returns its message.
    pub fn refuse(&self, arguments: &str) -> String {
        let before = self.files();
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(1), "{}", outcome.stderr);
        assert_eq!(self.files(), before);
        outcome.stderr
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A file's lines, without its comments.
    pub fn rows(&self, name: &str) -> Vec<String> {
        self.read(name).lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
    }

    /// One column of `out.log`.
    pub fn column(&self, label: &str) -> Vec<f64> {
        let rows = self.rows("out.log");
        let index = rows[0].split('\t').position(|name| name == label).expect(label);
        rows[1..].iter().map(|row| row.split('\t').nth(index).unwrap().parse().unwrap()).collect()
    }

    /// Every branch rate in `out.trees`.
    pub fn rates(&self) -> Vec<f64> {
        let trees = self.read("out.trees");
        trees.split("[&rate=").skip(1).map(|rest| rest.split(']').next().unwrap().parse().unwrap()).collect()
    }
}

/// The Jukes-Cantor probability of one site on the tree `((a:1,b:1):1,c:2)`, summed over both ancestors.
pub fn site_probability(site: &str, rate: f64) -> f64 {
    let change = |from: u8, to: u8, time: f64| {
        let decay = (-4.0 / 3.0 * rate * time).exp();
        if from == to { 0.25 + 0.75 * decay } else { 0.25 - 0.25 * decay }
    };
    let tip = site.as_bytes();
    let pairs = b"ACGT".iter().flat_map(|&root| b"ACGT".map(|inner| (root, inner)));
    let given = |(root, inner)| {
        change(root, inner, 1.0) * change(inner, tip[0], 1.0) * change(inner, tip[1], 1.0) * change(root, tip[2], 2.0)
    };
    0.25 * pairs.map(given).sum::<f64>()
}

/// The log likelihood of [`BASE`] at its start.
pub fn base_likelihood() -> f64 {
    SITES.iter().map(|site| site_probability(site, 0.1).ln()).sum()
}

#[track_caller]
pub fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() <= 1e-7 * expected.abs().max(1.0), "{got} is not {expected}");
}

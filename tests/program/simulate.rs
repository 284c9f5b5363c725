//! `ferine simulate`.

use std::collections::BTreeSet;

use ferine::data::newick;
use serde_json::Value;

use crate::support::Folder;

struct Simulated {
    truth: Value,
    /// Each tip's stated date and its distance from the root.
    tips: Vec<(f64, f64)>,
    /// The dates below each internal node.
    clades: Vec<Vec<String>>,
}

fn simulate(folder: &Folder, arguments: &str) -> Simulated {
    folder.succeed(&format!("simulate s --overwrite {arguments}"));
    let text = folder.read("s.nwk");
    let nodes = newick::parse(&text).unwrap();
    let (mut tips, mut below) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for (index, depth) in newick::depths(&nodes).into_iter().enumerate().rev() {
        below[index] = nodes[index].children.iter().flat_map(|&child| below[child].clone()).collect();
        if let Some((_, date)) = nodes[index].label.as_ref().and_then(|name| name.rsplit_once('|')) {
            tips.push((date.parse().unwrap(), depth));
            below[index].push(date.to_owned());
        }
    }
    below.retain(|dates| dates.len() > 1);
    Simulated { truth: serde_json::from_str(&folder.read("s.json")).unwrap(), tips, clades: below }
}

impl Simulated {
    fn span(&self, of: impl Fn(f64, f64) -> f64) -> f64 {
        let values = || self.tips.iter().map(|&(date, depth)| of(date, depth));
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    }

    fn number(&self, key: &str) -> f64 {
        self.truth[key].as_f64().unwrap()
    }
}

#[test]
fn the_scenarios_have_their_tips_windows_and_variation() {
    let folder = Folder::with("");
    let (wide, narrow) = (2.0..5.0, 0.4..0.5);
    let (high, low) = (800.0..2200.0, 0.0..20.0);
    for (name, window, variable) in
        [("i", &wide, &high), ("ii", &wide, &low), ("iii", &narrow, &high), ("iv", &narrow, &low)]
    {
        let dated = simulate(&folder, &format!("--scenario {name} --seed 1"));
        assert!(dated.span(|date, depth| date - depth) < 1e-5);
        let undated = simulate(&folder, &format!("--scenario {name} --seed 1 --isochronous"));
        assert!(undated.span(|_, depth| depth) < 1e-9);
        for run in [dated, undated] {
            assert!((90..=110).contains(&run.tips.len()) && run.number("root_height") < 5.0);
            assert!(window.contains(&run.span(|date, _| date)), "{name}");
            assert!(variable.contains(&run.number("variable_sites")), "{}", run.truth);
        }
    }
}

#[test]
fn clusters_are_clades_with_one_date_each() {
    for flag in ["", "--isochronous"] {
        let run = simulate(&Folder::with(""), &format!("--scenario clustered --seed 2 {flag}"));
        let clusters =
            run.clades.iter().filter(|dates| dates.len() == 20 && dates.iter().all(|date| *date == dates[0]));
        assert_eq!((run.tips.len(), clusters.map(|dates| &dates[0]).collect::<BTreeSet<_>>().len()), (100, 5));
        assert_eq!(run.span(|_, depth| depth) < 1e-9, !flag.is_empty());
    }
}

#[test]
fn a_coalescent_has_its_expected_length() {
    // Watterson (1975): the mean is 2N Σ 1/k, and the variance 4N² Σ 1/k².
    let run = simulate(&Folder::with(""), "--samples 5000 --population 3 --sites 1 --seed 1");
    let mean: f64 = (1..5000).map(|lineages| 6.0 / f64::from(lineages)).sum();
    assert!((run.number("tree_length") - mean).abs() < 3.0 * 6.0 * 1.283);
}

#[test]
fn the_files_agree_and_a_seed_fixes_them() {
    let folder = Folder::with("");
    let arguments =
        "--clade 3@1 --samples 4@0-3 --growth 0.2 --sigma 1 --rate 0.1 --sites 50 --last-date 1990 --seed 3";
    let run = simulate(&folder, arguments);
    let (fasta, table) = (folder.rows("s.fasta"), folder.rows("s.dates.tsv"));
    assert_eq!((fasta.len(), table[0].as_str()), (14, "name\tdate"));
    assert_eq!((fasta[12].as_str(), table[7].as_str()), (">t7|1987.000000", "t7|1987.000000\t1987.000000"));
    let letters = |site| fasta.iter().skip(1).step_by(2).map(|row| row.as_bytes()[site]).collect::<BTreeSet<_>>();
    assert_eq!((0..50).filter(|&site| letters(site).len() > 1).count() as f64, run.number("variable_sites"));
    let text = folder.read("s.substitutions.nwk");
    let length: f64 = newick::parse(&text).unwrap().iter().filter_map(|node| node.length).sum();
    assert!((length / run.number("tree_length") / run.number("mean_rate") - 1.0).abs() < 1e-12);
    simulate(&folder, arguments);
    assert_eq!(folder.rows("s.fasta"), fasta);
    assert!(folder.refuse("simulate s").contains("s.fasta exists already"));
}

#[test]
fn a_given_tree_keeps_its_names_and_times() {
    let folder = Folder::with("");
    for text in [
        "\u{feff}(('a b':1,c:2):1,\r\nd:1.5);",
        "#NEXUS\nbegin trees; translate 1 'a b', 2 c, 3 d; tree t = ((1:1,2:2):1,3:1.5); end;",
    ] {
        folder.write("given", text);
        simulate(&folder, "--tree given");
        assert_eq!(folder.read("s.nwk"), "(('a_b|2004.000000':1,'c|2005.000000':2):1,'d|2003.500000':1.5);\n");
    }
    folder.write("given", "((a,b),c);");
    assert!(folder.refuse("simulate t --tree given").contains("needs a length"));
}

#[test]
fn hopeless_settings_are_refused() {
    let folder = Folder::with("");
    for (arguments, cause) in [
        ("--birth 0", "too few (at most 1)"),
        ("--birth 1,2", "--birth has 2 values"),
        ("--growth 1", "--samples or --clade"),
        ("--samples 1", "not 1"),
        ("--sites 1000000000", "limit"),
    ] {
        let message = folder.refuse(&format!("simulate s --seed 1 {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
    for arguments in ["--rho 2", "--tips 9-3", "--rate nan", "--samples 3@x", "--gtr 1,2", "--clade 5 --birth 1"] {
        assert_eq!(folder.run(&format!("simulate s {arguments}")).code, Some(2), "{arguments}");
    }
}

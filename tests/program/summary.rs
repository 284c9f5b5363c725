//! `ferine summary`, and the convergence diagnostics behind it.

use serde_json::Value;

use crate::support::{Folder, assert_close};

/// An autoregression from Park and Miller's generator, which other programs can repeat exactly.
fn series(mut seed: u64, length: usize, correlation: f64) -> Vec<f64> {
    let mut value = 0.0;
    let step = |_| {
        seed = seed * 48271 % 2147483647;
        value = correlation * value + seed as f64 / 2147483647.0 - 0.5;
        value
    };
    (0..length).map(step).collect()
}

fn log(columns: &[(&str, Vec<f64>)]) -> String {
    let header: String = columns.iter().map(|(label, _)| format!("\t{label}")).collect();
    let cells = |row: usize| columns.iter().map(|(_, values)| format!("\t{:?}", values[row])).collect::<String>();
    let rows: String = (0..columns[0].1.len()).map(|row| format!("{}{}\n", 100 * row, cells(row))).collect();
    format!("state{header}\n{rows}")
}

/// Two chains with a continuous and a discrete column, which the second log has in the other order.
fn two_chains() -> Folder {
    let folder = Folder::with("");
    let x = |seed| ("x", series(seed, 1001, 0.9));
    let k = |seed| ("k", series(seed, 1001, 0.5).iter().map(|&value| f64::from(value > 0.2)).collect());
    folder.write("a.log", log(&[x(1), k(101)]));
    folder.write("b.log", log(&[k(102), x(2)]));
    folder
}

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.succeed(&format!("summary --json {arguments}")).stdout).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn statistics_are_loganalysers() {
    let folder = two_chains();
    let printed = folder.succeed("summary -BurnIn 10050 -short -hpd -ess -stdErr a.log").stdout;
    let (header, row) = printed.trim_end().split_once('\n').unwrap();
    assert!(header.starts_with("file\tx\tx stdErr\tx hpdLower\tx hpdUpper\tx ESS\tk\t"));
    // From BEAST 1.10.4's loganalyser, with the same flags.
    let x = [-0.002927611790, 0.095986989868, -1.184741379117, 1.342561494894, 47.715494297847];
    let rest = [0.284128745838, 0.020465679282, 0.0, 1.0, 485.621347780004, 47.715494297847, 100000.0];
    assert_eq!(row.split('\t').count(), 13);
    for (cell, expected) in row.split('\t').skip(1).zip([&x[..], &rest].concat()) {
        assert_close(cell.parse().unwrap(), expected);
    }
    let by_default = json(&folder, "a.log");
    let column = &by_default["logs"][0]["columns"][0];
    assert_close(number(&column["mean"]), x[0]);
    let rounded = [&column["deviation"], &column["median"], &column["half_hpd"][0], &column["half_hpd"][1]];
    assert_eq!(rounded.map(|value| format!("{:.4}", number(value))), ["0.6634", "0.0125", "-0.4929", "0.4178"]);
    for burn_in in ["0.1", "10%", "10000"] {
        assert_eq!(json(&folder, &format!("-burnin {burn_in} a.log")), by_default);
    }
}

#[test]
fn r_hat_is_arvizs_and_sees_shifts_spreads_and_drift() {
    let folder = two_chains();
    let r_hat = |logs, column: usize| number(&json(&folder, logs)["combined"]["columns"][column]["r_hat"]);
    // From ArviZ's `rhat`.
    assert_close(r_hat("a.log b.log", 0), 1.0030654373867094);
    assert_close(r_hat("a.log b.log", 1), 1.000697132902998);
    let changed = |seed, change: fn(f64, f64) -> f64| {
        series(seed, 1001, 0.0).iter().zip(0..).map(|(&value, row)| change(value, f64::from(row))).collect()
    };
    let same = |seed| changed(seed, |value, _| value);
    folder.write("c.log", log(&[("shift", same(3)), ("spread", same(4)), ("stuck", vec![1.0; 1001])]));
    let (shifted, wider) = (changed(5, |value, _| value + 0.3), changed(6, |value, _| 3.0 * value));
    folder.write("d.log", log(&[("shift", shifted), ("spread", wider), ("stuck", vec![2.0; 1001])]));
    let table = folder.succeed("summary c.log d.log").stdout;
    let (apart, together) = table.split_once("combined").unwrap();
    assert_eq!([apart, together].map(|text| text.matches("high R-hat").count()), [0, 3], "{table}");
    folder.write("e.log", log(&[("drift", changed(7, |value, row| value + row / 1000.0))]));
    assert!(folder.succeed("summary e.log").stdout.contains("low ESS, high R-hat"));
}

#[test]
fn awkward_columns_have_no_false_low_ess() {
    let folder = Folder::with("");
    let mapped = |correlation, map: fn(f64) -> f64| series(9, 2000, correlation).into_iter().map(map).collect();
    let columns = [
        ("sum", mapped(0.999, |value| 1.0 + 1e-15 * value)),
        ("zero", mapped(0.999, |value| 1e-16 * value)),
        ("impossible", vec![f64::NEG_INFINITY; 2000]),
        ("undefined", vec![f64::NAN; 2000]),
        ("rare", mapped(0.0, |value| f64::from(value > 0.497))),
        ("sometimes infinite", mapped(0.0, |value| value.max(0.0).ln())),
        ("mostly undefined", mapped(0.0, |value| (value - 0.45).sqrt())),
        ("huge", mapped(0.0, |value| 1e308 * value)),
    ];
    folder.write("a.log", log(&columns).replace("inf\t", "Infinity\t"));
    let found = json(&folder, "a.log");
    for (index, column) in found["logs"][0]["columns"].as_array().unwrap().iter().enumerate() {
        assert_eq!(column["is_constant"], index < 3, "{column}");
        assert_eq!(column["cautious_ess"].as_f64().map(|ess| ess > 1000.0), (index > 3).then_some(true), "{column}");
        assert!(column["r_hat"].as_f64().is_none_or(|r_hat| r_hat < 1.01), "{column}");
    }
}

#[test]
fn a_slow_drift_beyond_tracers_lags_is_noticed() {
    let folder = Folder::with("");
    let values = series(1, 40_000, 0.0).into_iter().zip(0..).map(|(value, row)| value + 0.1 * f64::from(row / 20_000));
    folder.write("a.log", log(&[("x", values.collect())]));
    assert!(folder.succeed("summary -burnin 0 a.log").stdout.contains("ESS may be only"));
}

#[test]
fn a_cut_log_gives_its_whole_rows_however_few() {
    let folder = Folder::with("");
    let rows = ["0\t1.5\t\"Peru\"", "10\t2.5\t\"Chad\"", "20\t5\t\"Peru\"", "30\t7\t\"Peru\"", "40\t9\t\"Chad\""];
    for (count, mean) in (1..).zip([1.5, 2.0, 3.0, 4.0, 5.0]) {
        folder.write("a.log", format!("\u{feff}# BEAST\r\nstate\tx\tplace\r\n{}\r\n50\t1", rows[..count].join("\r\n")));
        let found = json(&folder, "a.log");
        assert_eq!(found["logs"][0]["samples"], count);
        assert_close(number(&found["logs"][0]["columns"][0]["mean"]), mean);
        assert!(number(&found["logs"][0]["columns"][0]["cautious_ess"]) <= count as f64);
    }
}

#[test]
fn text_gives_the_frequency_of_each_value() {
    let folder = Folder::with("");
    let rows = |every| {
        (0..40)
            .map(|row| format!("{row}\t\"{}\"\t{row}\n", if row % every == 0 { "Chad" } else { "Peru" }))
            .collect::<String>()
    };
    folder.write("a.log", format!("state\tplace\tx\n{}", rows(4)));
    folder.write("b.log", format!("state\tplace\tx\n{}", rows(2)));
    let found = json(&folder, "a.log b.log -burnin 0");
    for (part, means) in [(&found["logs"][0], [0.75, 0.25, 19.5]), (&found["combined"], [0.625, 0.375, 19.5])] {
        for (index, label) in ["place=Peru", "place=Chad", "x"].into_iter().enumerate() {
            assert_eq!(part["columns"][index]["label"], label);
            assert_close(number(&part["columns"][index]["mean"]), means[index]);
        }
    }
}

#[test]
fn na_is_a_word_among_words_and_a_gap_among_numbers() {
    let folder = Folder::with("");
    folder.write("a.log", "state\tplace\ttype\tx\n0\tNA\t2a\tNA\n1\tEU\t3\t1.5\n2\tNA\t3\tNA\n3\tNA\t3\t2.5\n");
    let columns = &json(&folder, "a.log -burnin 0")["logs"][0]["columns"];
    let expected = [("place=NA", 0.75), ("place=EU", 0.25), ("type=3", 0.75), ("type=2a", 0.25), ("x", 2.0)];
    for (index, (label, mean)) in expected.into_iter().enumerate() {
        assert_eq!(columns[index]["label"], label);
        assert_close(number(&columns[index]["mean"]), mean);
    }
}

#[test]
fn clades_show_whether_chains_agree() {
    let folder = two_chains();
    let trees = |name, seed, length, correlation, limit: f64| {
        let tree = |value| if value < limit { "(((a,b),c),d);\n" } else { "(((a,c),b),d);\n" };
        folder.write(name, series(seed, length, correlation).into_iter().map(tree).collect::<String>());
    };
    let clades = |files| json(&folder, &format!("-burnin 0 a.log {files}"))["clades"].clone();
    trees("a", 1, 1000, 0.0, 0.0);
    trees("b", 2, 1000, 0.0, 0.0);
    trees("biased", 3, 1000, 0.0, 0.2);
    trees("slow", 4, 1000, 0.97, 0.0);
    trees("always", 5, 100, 0.0, 1.0);
    trees("never", 6, 100, 0.0, -1.0);
    trees("short", 7, 5, 0.0, 1.0);
    let alike = clades("--trees a --trees b");
    assert!(alike["agree"] == true && (1500.0..=2000.0).contains(&number(&alike["ess"])), "{alike}");
    assert_eq!(clades("--trees a --trees b --trees biased")["agree"], false);
    assert!(number(&clades("--trees slow")["ess"]) < 100.0);
    let islands = clades("--trees always --trees never");
    assert!(islands["agree"] == false && islands["ess"] == 2.0 && islands["largest_gap"] == 1.0, "{islands}");
    // Two clades have frequencies 0 and 1, and the third is in every tree.
    assert_close(number(&islands["asdsf"]), 2.0 * 0.5_f64.sqrt() / 3.0);
    assert!(clades("--trees always")["ess"].is_null());
    assert_eq!(clades("--trees a --trees short")["ess"], 0.0);
    folder.write("other", "((a,b),(c,e));".repeat(50));
    assert!(folder.refuse("summary a.log --trees a --trees other").contains("other taxa"));
}

#[test]
fn writes_files_safely_and_refuses_what_it_cannot_do() {
    let folder = two_chains();
    folder.succeed("summary a.log out.tsv");
    assert_eq!(folder.read("out.tsv"), folder.succeed("summary --format TSV a.log").stdout);
    assert_eq!(folder.rows("out.tsv").len(), 3);
    folder.write("other.log", "state\tx\n0\t1\n");
    folder.write("empty.log", "state\tx\n");
    for (arguments, cause) in [
        ("a.log -o out.tsv", "exists already"),
        ("a.log -o ./a.log -overwrite", "also an input"),
        ("a.log typo.log", "typo.log"),
        ("a.log other.log", "lacks column `k`"),
        ("other.log a.log", "column `k` is not in"),
        ("empty.log", "no whole row"),
        ("-burnin 100001 a.log", "no row follows the burn-in"),
        ("-marginal x a.log", "-marginal is not supported"),
    ] {
        let message = folder.refuse(&format!("summary {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
}

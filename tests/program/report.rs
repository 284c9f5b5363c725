//! `ferine report`.

use std::fs;

use crate::support::{BASE, Folder, edited};

const SCRIPT: &str = "<script>alert(1)</script>";

/// The text between each `start` and the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

/// What a reader sees, with a space for each tag.
fn text(markup: &str) -> String {
    let pieces = markup.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn section(page: &str, id: &str) -> String {
    text(between(page, &format!(r#"<section id="{id}">"#), "</section>").first().expect(id))
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    expected.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in: {text}"));
}

/// A log of rows 0 to 1,000, each with the cells that `row` gives.
fn log(labels: &str, row: impl Fn(f64) -> String) -> String {
    let rows: String = (0..=1000).map(|state| format!("{state}\t{}\n", row(state.into()))).collect();
    format!("state\t{labels}\n{rows}")
}

/// A share that looks random, and has little autocorrelation.
fn noise(state: f64) -> f64 {
    (state * state * std::f64::consts::SQRT_2).fract()
}

fn trees(newick: impl Fn(usize) -> String) -> String {
    let trees: String = (0..30).map(|state| format!("tree STATE_{state} = {};\n", newick(state))).collect();
    format!("#NEXUS\nBegin trees;\n{trees}End;\n")
}

#[test]
fn an_xml_file_gives_its_logs_dates_and_model() {
    let dated = |name, year| {
        (format!(r#"<taxon id="{name}"/>"#), format!(r#"<taxon id="{name}"><date value="{year}"/></taxon>"#))
    };
    let dates = [dated("a", 2001.5), dated("b", 2001.5), dated("c", 2001.5)];
    let folder = Folder::after(edited(&dates.each_ref().map(|(old, new)| (old.as_str(), new.as_str()))));
    folder.succeed("report in.xml --burnin 0");
    let page = folder.read("in.html");
    let heights = folder.column("root");
    let root = 2001.5 - heights.iter().sum::<f64>() / heights.len() as f64;
    let shown: f64 = between(&section(&page, "tree"), "date is ", " ")[0].parse().unwrap();
    assert!((shown - root).abs() < 0.01, "{shown} is not {root}");
    assert_has(&section(&page, "convergence"), &["do not show convergence", "The ESS is below 200", "kappa"]);
    assert_has(&section(&page, "population-size"), &["Date", "constant size", "all 11 samples"]);
    assert_has(&section(&page, "model-and-files"), &["coalescent with constant size", "out.log , out.trees"]);
}

#[test]
fn chains_are_found_under_a_prefix_in_the_xml_files_folder() {
    let folder = Folder::with(BASE);
    fs::create_dir(folder.0.path().join("deep")).unwrap();
    folder.write("deep/a.xml", BASE);
    folder.succeed("-seed 1 -working -prefix x_chain1. deep/a.xml");
    folder.succeed("-seed 2 -working -prefix x_chain3. deep/a.xml");
    assert_has(&folder.refuse("report deep/a.xml"), &["out.log was not found", "-prefix"]);
    folder.succeed("report -Working -prefix x_ deep/a.xml");
    let page = text(&folder.read("deep/x_a.html"));
    assert_has(&page, &["20 samples of 2 chains, after a burn-in of 10% in each", "x_chain3.out.trees"]);
}

#[test]
fn estimates_leave_out_the_burn_in_and_chains_that_differ_are_named() {
    let folder = Folder::with(BASE);
    for (name, shift) in [("1.log", 0.0), ("2.log", 1.0)] {
        let row = |state: f64| format!("{state}\t{}\t{}\t7\tPeru", noise(state + shift), noise(state) + shift);
        folder.write(name, log("ramp\tmixed\tapart\tfixed\tplace", row));
    }
    folder.succeed("report 1.log 2.log -burnin 0.5");
    let page = folder.read("1.html");
    assert_has(
        &section(&page, "estimates"),
        &["ramp 750 750 [500, 975]", "fixed 7.00000 constant", "place=Peru 1.00000 constant"],
    );
    let convergence = section(&page, "convergence");
    assert_has(&convergence, &["R-hat is above 1.05 in 2 columns", "apart", "the clades were not checked"]);
    assert!(!convergence.contains("mixed"));
    assert_eq!(between(&page, r#"<path class="trace""#, ">").len(), 6);
    folder.write("good.log", log("mixed", |state| noise(state).to_string()));
    folder.succeed("report good.log");
    assert_has(&folder.read("good.html"), &["No sign of poor convergence"]);
}

#[test]
fn ages_before_a_day_are_on_the_calendar() {
    let date = r#""><date value="1.0" direction="backwards" origin="2021-01-01"/></taxon>"#;
    let dates = ["a", "b", "c"].map(|name| (format!(r#"<taxon id="{name}"/>"#), format!(r#"<taxon id="{name}{date}"#)));
    let folder = Folder::after(edited(&dates.each_ref().map(|(old, new)| (old.as_str(), new.as_str()))));
    folder.succeed("report in.xml");
    let shown: f64 = between(&section(&folder.read("in.html"), "tree"), "date is ", " ")[0].parse().unwrap();
    assert!((2010.0..2020.0).contains(&shown), "{shown}");
}

#[test]
fn the_calendar_comes_from_the_log_only_where_dates_run_forwards() {
    let folder = Folder::with(BASE);
    folder
        .write("a.trees", trees(|state| if state % 3 == 0 { "((a:1,c:1):3,b:2)" } else { "((a:3,b:1):1,c:4)" }.into()));
    for (last, sign, expected) in [(2020.0, -1.0, "date is 2016"), (5.0, 1.0, "age is 4"), (0.0, -1.0, "age is 4")] {
        let row = |state| format!("{}\t{}\t5", 3.0 + noise(state), last + sign * (3.0 + noise(state)));
        folder.write("a.log", log("treeModel.rootHeight\tage(root)\tskygrid.precision", row));
        folder.succeed("report a.log a.trees -overwrite");
        let page = folder.read("a.html");
        assert_has(&section(&page, "tree"), &[expected, "27 trees", "Posterior probability 0.67"]);
        assert_has(&section(&page, "population-size"), &["cannot draw: skygrid"]);
    }
}

#[test]
fn a_large_tree_names_each_tip_once() {
    let folder = Folder::with(BASE);
    let ladder = (1..200).fold("t0:1".to_owned(), |below, tip| format!("({below},t{tip}:{tip}):1"));
    folder.write("a.nex", trees(|_| ladder.clone()));
    folder.succeed("report a.nex");
    let page = folder.read("a.html");
    let mut names: Vec<_> = between(&page, r#"<text class="name""#, "<").iter().map(|tag| text(tag)).collect();
    names.sort_by_key(|name| name[1..].parse::<usize>().unwrap());
    assert_eq!(names, (0..200).map(|tip| format!("t{tip}")).collect::<Vec<_>>());
    assert_has(&page, &["in 3 sheets"]);
}

#[test]
fn branches_have_the_colour_of_their_likeliest_state() {
    let folder = Folder::with(BASE);
    let newick = |tree: usize| {
        let inner = if tree.is_multiple_of(5) { "Chad" } else { SCRIPT };
        let tips = r#"a[&place="Chad"]:1,b[&place="Peru"]:1"#;
        format!(r#"(({tips})[&place="{inner}"]:1,c[&place="Peru"]:2)[&place="Peru",bases="{}"]"#, "A".repeat(100))
    };
    folder.write("a.trees", trees(newick));
    folder.succeed("report a.trees --burnin 0");
    let page = folder.read("a.html");
    assert!(!page.contains("<script") && page.matches("<figure").count() == 1);
    let escaped = "&lt;script&gt;alert(1)&lt;/script&gt;";
    let branches = between(&page, r#"<path stroke=""#, "</path>");
    for (state, hover, count) in [("Chad", "1.00", 1), ("Peru", "1.00", 3), (escaped, "0.80, Chad 0.20", 1)] {
        let swatches = between(&page, r#"class="swatch" style="color:"#, "</span></p>");
        let entry = swatches.iter().find(|entry| entry.contains(&format!("</span>{state}"))).unwrap();
        let coloured: Vec<_> = branches.iter().filter(|path| path.starts_with(&entry[..7])).collect();
        assert_eq!(coloured.len(), count, "{state}");
        coloured.iter().for_each(|path| assert_has(path, &[&format!("<title>place: {state} {hover}<")]));
    }
}

#[test]
fn routes_are_named_by_state_and_have_bayes_factors() {
    let xml = include_str!("../../xml-examples/yellow-fever-routes.xml");
    let folder = Folder::with(xml);
    let pairs = ["Andes.Brazil", "Andes.North", "Andes.Trinidad", "Brazil.North", "Brazil.Trinidad", "North.Trinidad"];
    let row =
        |state: f64| [2, 0, 4, 9, 10, 5].map(|tenths| u8::from(state % 10.0 < tenths.into()).to_string()).join("\t");
    let whole = log(&pairs.map(|pair| format!("region.indicators.{pair}")).join("\t"), row);
    folder.write("a.log", whole.trim_end());
    folder.succeed("report in.xml a.log --burnin 0");
    // The prior odds are 1.667, since only 16 of the 20 sets of three routes connect. SPREAD's are (3 + ln 2) / (3 - ln 2).
    let routes = section(&folder.read("in.html"), "routes").replace("&gt;", ">");
    let factor: f64 = between(&routes, "Brazil ↔ North 0.900 ", " ")[0].parse().unwrap();
    assert!((factor - 9.0 / 1.667).abs() < 0.1, "{factor}");
    assert_has(&routes, &["> 625 Brazil ↔ North", "5.62 4 routes with a Bayes factor below 3", "2 of 6 routes"]);
}

#[test]
fn names_stay_text_and_odd_numbers_stay_off_the_drawings() {
    let folder = Folder::with(BASE);
    let cells = ["-Infinity", "NaN", "1E308", "-1E308", "0", "1"];
    let row = |state: f64| format!("{}\t{}\t{0}\t2", cells[state as usize % 6], noise(state));
    let labels = format!("\"{SCRIPT}\t{SCRIPT}.exponential.popSize\t{SCRIPT}.exponential.growthRate\trootHeight");
    folder.write("a.log", log(&labels, row));
    folder.write("a.trees", trees(|_| format!("('{SCRIPT}':1,b:1)")));
    folder.succeed(&format!("report a.log a.trees --title {SCRIPT}"));
    let page = folder.read("a.html");
    assert!(!page.contains("<script") && page.contains("default-src 'none'"));
    for id in ["tree", "population-size", "estimates", "traces"] {
        assert_has(&section(&page, id), &["&lt;script&gt;alert(1)&lt;/script&gt;"]);
    }
    assert!(between(&page, " d=\"", "\"").iter().all(|path| !path.contains("NaN") && !path.contains("inf")));
}

#[test]
fn a_test_for_temporal_signal_shows_its_factors_and_regression() {
    let folder = Folder::with(BASE);
    let model = |dates, value| {
        let marginal = serde_json::json!([{ "mean": 2.0, "lower": 1.0, "upper": 3.0, "ess": 500.0 }]);
        let estimate = serde_json::json!({ "value": value, "error": 0.3 });
        let model = serde_json::json!({ "clock": "strict", "dates": dates, "log_marginal_likelihood": estimate,
            "rates": marginal, "root_ages": marginal });
        serde_json::from_value(model).unwrap()
    };
    let tip = |date: f64| serde_json::json!({ "name": SCRIPT, "date": date, "distance": date / 2.0, "residual": 0.0 });
    let line =
        serde_json::json!({ "slope": 0.5, "root_date": 0.0, "r_squared": 1.0, "tips": ([1.0, 2.0, 3.0].map(tip)) });
    let design = serde_json::json!({ "window": 2.0, "last_date": 3.0, "priors": [],
        "trees": [{ "name": "tree", "root_to_tip": line }] });
    let models = vec![model("real", -10.0), model("none", -14.0)];
    let report = ferine::evidence::bets::Report::merge(serde_json::from_value(design).unwrap(), models, 0.5);
    let mut record = serde_json::to_value(report).unwrap();
    record["ferine_bets"] = 2.into();
    folder.write("bets.json", record.to_string());
    assert_has(&folder.refuse("report bets.json"), &["version 2"]);
    record["ferine_bets"] = 1.into();
    folder.write("bets.json", record.to_string());
    folder.write("dated-strict.posterior.log", log("rate", |state| noise(state).to_string()));
    folder.succeed("report .");
    let page = folder.read("report.html");
    assert_has(&section(&page, "temporal-signal"), &["have temporal signal", "strong evidence for", "4.00 ± 0.42"]);
    assert_has(&section(&page, "root-to-tip"), &["3 tips", "slope is 0.5", "&lt;script&gt;"]);
    assert_has(&section(&page, "estimates"), &["all 1,001 samples"]);
}

#[test]
fn bad_input_is_refused_and_nothing_is_replaced() {
    let folder = Folder::after(BASE);
    folder.write("empty.log", "state\tx\n0\t1.");
    folder.write("comma.log", "state\tx\n0\t1\n1\t1,5\n");
    folder.write("a.txt", "state\tx\n0\t1\n");
    folder.write("out.html", "mine");
    folder.write("other.trees", trees(|_| "(a:1,z:1)".into()));
    for (arguments, cause) in [
        ("out.log", "out.html exists already"),
        ("a.txt -o ./a.txt -overwrite", "also an input"),
        ("out.log -o out.trees -overwrite", "not for the page"),
        ("a.txt ./a.txt", "given twice"),
        ("empty.log", "no whole row"),
        ("comma.log", "comma.log:3"),
        ("a.txt out.log", "out.log"),
        ("in.xml other.trees", "`z` is in no tree"),
        ("absent.log", "absent.log"),
        ("a.txt -prefix x", "-prefix"),
        (".", "bets.json"),
        (". a.txt", "one analysis"),
    ] {
        assert_has(&folder.refuse(&format!("report {arguments}")), &[cause]);
    }
    assert_eq!(folder.read("out.html"), "mine");
    folder.succeed("report a.txt");
    assert_has(&folder.read("a.html"), &["do not show convergence"]);
}

//! BEAST 2 files, against what BEAST 2.7.3 gave for `beast2-examples`, and with its flags.

use crate::support::{Folder, replaced};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const DENGUE: &str = include_str!("../../beast2-examples/dengue.xml");
const PRIMATES: &str = include_str!("../../beast2-examples/primates.xml");

/// Two sequences that differ at one of four sites, with class names from before 2.7.
const PAIR: &str = r#"<beast version="2.4" namespace="beast.core:beast.evolution.alignment">
<data id="d"><sequence taxon="a">ACGT</sequence><sequence taxon="b" value="ACGA"/></data>
<run spec="MCMC" chainLength="100">
  <state><stateNode id="t" spec="beast.util.TreeParser" newick="(a:1,b:1)" taxa="@d"/></state>
  <distribution id="posterior" spec="util.CompoundDistribution">
    <distribution id="prior" spec="Coalescent" tree="@t"><populationModel spec="ConstantPopulation" popSize="0.5"/></distribution>
    <distribution id="likelihood" spec="TreeLikelihood" data="@d" tree="@t">
      <siteModel spec="SiteModel"><substModel spec="JukesCantor"/></siteModel>
    </distribution>
  </distribution>
  <operator spec="ScaleOperator" tree="@t" weight="1"/>
  <logger fileName="out/$(filebase).$(seed).log" logEvery="50"><log idref="posterior"/><log idref="prior"/></logger>
</run></beast>"#;

fn cells(row: &str) -> Vec<&str> {
    row.trim_end().split('\t').collect()
}

fn number_after(text: &str, label: &str) -> f64 {
    let line = text.lines().find(|line| line.contains(label)).unwrap_or_else(|| panic!("{text}"));
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_examples_give_beasts_columns_at_its_state_and_its_posterior() {
    for (name, xml) in [("dengue", DENGUE), ("primates", PRIMATES)] {
        let folder = Folder::with("");
        folder.write(&format!("{name}.xml"), xml);
        for ending in ["xml.state", "log", "json"] {
            folder.write(
                &format!("golden.{ending}"),
                std::fs::read(format!("{ROOT}/compat/beast2/{name}.{ending}")).unwrap(),
            );
        }
        folder.succeed(&format!("-load_state golden.xml.state -D length=0 -prefix at. {name}.xml"));
        let (ours, theirs) = (folder.rows(&format!("at.{name}.log")), folder.rows("golden.log"));
        assert_eq!(cells(&ours[0]), cells(&theirs[0]));
        for ((label, ours), theirs) in cells(&ours[0]).into_iter().zip(cells(&ours[1])).zip(cells(&theirs[1])) {
            let [ours, theirs] = [ours, theirs].map(|cell| cell.parse::<f64>().unwrap());
            assert!((ours / theirs - 1.0).abs() < 1e-6, "{label}: {ours}, not {theirs}");
        }
        folder.succeed(&format!("-seed 1 -threads 1 {name}.xml"));
        let outcome = folder.run(&format!("compare {name}.log golden.json --min-ess 50"));
        assert!(outcome.code == Some(0) && !outcome.stdout.contains("not compared"), "{}", outcome.stdout);
        let trees = folder.read(&format!("{name}.trees"));
        assert!(trees.contains("tree STATE_0 = (") && trees.contains("):0.0;\n"));
        assert_eq!(trees.contains("1[&rate="), name == "dengue");
    }
}

#[test]
fn the_optimised_clocks_operators_leave_the_posterior_as_it_is() {
    let clock = r#"tree="@Tree.t:dengue" rates="@rates.c:dengue" weight="1""#;
    let operators = format!(
        r#"<operator spec="AdaptableOperatorSampler" weight="30" parameter="@rates.c:dengue">
          <operator spec="orc.consoperators.InConstantDistanceOperator" clockModel="@clock" twindowSize="0.1" {clock}/>
          <operator spec="orc.consoperators.SmallPulley" dwindowSize="0.1" {clock}/>
          <operator spec="orc.ner.NEROperator_dAE_dBE_dCE" {clock}/>
          <metric spec="beastlabs.evolution.tree.RNNIMetric" taxonset="@taxa"/>
          <operator spec="orc.operators.SampleFromPriorOperator" parameter="@rates.c:dengue" weight="1"/>
          <operator spec="orc.consoperators.UcldScalerOperator" stdev="@sigma.c:dengue" rates="@rates.c:dengue" distr="@law" weight="1"/>
        </operator>"#
    );
    let stock = r#"<operator spec="BactrianScaleOperator" parameter="@rates.c:dengue" weight="30"/>"#;
    let folder = Folder::with(replaced(DENGUE, &[(stock, &operators), (",sigma.c,size.t\">", ",size.t\">")]));
    folder.succeed("-seed 2 -threads 1 in.xml");
    folder.write("golden.json", include_str!("../../compat/beast2/dengue.json"));
    folder.succeed("compare in.log golden.json --min-ess 50 --no-trees");
}

#[test]
fn resume_runs_the_length_again_and_the_prior_can_be_sampled_alone() {
    let folder = Folder::with(PAIR);
    folder.succeed("-seed 7 -statefile s -instances 2 -noerr in.xml");
    folder.succeed("-seed 7 -resume in.xml");
    let rows = folder.rows("out/in.7.log");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| cells(row)[0])), ["Sample", "0", "50", "100", "150", "200"]);
    assert!(folder.refuse("-resume in.xml").contains("give -seed"));
    folder.succeed("-seed 8 -sampleFromPrior -load_state s -force_resume in.xml");
    assert!(folder.rows("out/in.8.log")[1..].iter().all(|row| cells(row)[1] == cells(row)[2]));
    assert!(folder.succeed("-validate in.xml").stdout.contains("is ready to run"));
}

#[test]
fn nested_sampling_and_the_path_sampler_give_the_integral() {
    let density = |height: f64| {
        let decay = (-8.0 / 3.0 * height).exp();
        2.0 * (-2.0 * height).exp() * ((1.0 + 3.0 * decay) / 16.0).powi(3) * (1.0 - decay) / 16.0
    };
    let exact = (0..20_000).map(|step| density((f64::from(step) + 0.5) / 1e3) / 1e3).sum::<f64>().ln();
    let nested = Folder::with(replaced(PAIR, &[("spec=\"MCMC\"", "spec=\"beast.gss.NS\" particleCount=\"400\"")]));
    let shown = nested.succeed("-seed 1 in.xml").stdout;
    assert!((number_after(&shown, "nested sampling") - exact).abs() < 4.0 * number_after(&shown, "standard deviation"));
    let outer = r#"<run spec="beast.inference.PathSampler" chainLength="200000" preBurnin="1000" rootdir="steps">
        cd $(dir) <mcmc spec="MCMC""#;
    let path = Folder::with(replaced(PAIR, &[("<run spec=\"MCMC\"", outer), ("</run>", "</mcmc></run>")]));
    let shown = path.succeed("-seed 1 in.xml").stdout;
    let error = (number_after(&shown, "log marginal likelihood") - exact).abs();
    assert!(error < 4.0 * number_after(&shown, "standard error"), "{exact} {shown}");
}

#[test]
fn undated_taxa_count_as_zero_and_a_scaled_tip_stays_above_it() {
    let dated = r#"taxa="@d"><trait spec="TraitSet" traitname="date-backward" value="a=0.1"/></stateNode>"#;
    let tip = r#"<operator spec="TipDatesScaler" tree="@t" taxonset="@old" weight="1"/><logger"#;
    let log = r#"<log spec="MRCAPrior" tree="@t"><taxonset id="old" spec="TaxonSet"><taxon id="a" spec="Taxon"/></taxonset></log>"#;
    let folder =
        Folder::with(replaced(PAIR, &[("taxa=\"@d\"/>", dated), ("<logger", tip), ("<log idref=\"prior\"/>", log)]));
    folder.succeed("-seed 1 --chain-length 20000 in.xml");
    let rows = folder.rows("out/in.1.log");
    assert_eq!([cells(&rows[0])[2], cells(&rows[1])[2]], ["height(a)", "0.1"]);
    assert!(rows[2..].iter().all(|row| cells(row)[2].parse::<f64>().unwrap() >= 0.0));
}

#[test]
fn a_calibrated_yule_model_finds_its_calibrations_in_a_product_of_any_name() {
    let first_row = |xml: &str| Folder::after(xml.replace("$(length=400000)", "0")).rows("in.log").remove(1);
    assert_eq!(
        first_row(PRIMATES),
        first_row(&replaced(PRIMATES, &[("id=\"prior\"", "id=\"all\""), (",prior,", ",all,")]))
    );
}

#[test]
fn a_calibration_holds_although_the_birth_rate_has_no_prior() {
    let yule = r#"spec="CalibratedYuleModel" tree="@t"><parameter id="rate" name="birthRate">1</parameter>
        <calibrations id="root" spec="CalibrationPoint" taxonset="@d"><distr spec="Normal" mean="5" sigma="0.5"/></calibrations>"#;
    let folder = Folder::with(replaced(
        PAIR,
        &[
            (r#"spec="Coalescent" tree="@t"><populationModel spec="ConstantPopulation" popSize="0.5"/>"#, yule),
            ("<logger", r#"<operator spec="ScaleOperator" parameter="@rate" weight="1"/><logger"#),
        ],
    ));
    folder.succeed("-seed 1 --chain-length 50000 in.xml");
    assert!(
        folder.rows("out/in.1.log")[2..].iter().all(|row| (cells(row)[3].parse::<f64>().unwrap() - 5.0).abs() < 3.0)
    );
}

#[test]
fn faults_are_named() {
    let held =
        replaced(DENGUE, &[("parameter=\"@rates.c:dengue\"", "parameter=\"@rates.c:dengue\" scaleAll=\"true\"")]);
    assert!(Folder::with(held).refuse("in.xml").contains("moves each rate on its own"));
    let foreign = r#"<a spec="bdsky.evolution.speciation.BirthDeathSkylineModel"/><b spec="feast.function.Sum"/><run"#;
    let message = Folder::with(replaced(PAIR, &[("<run", foreign)])).refuse("in.xml");
    assert!(
        message.contains("Model`, of the package BDSKY") && message.contains("Sum`, of the package feast"),
        "{message}"
    );
    for (old, new, cause) in [
        ("JukesCantor", "JukesCanter", "did you mean `JukesCantor`?"),
        ("weight=", "rootOnyl=\"true\" weight=", "`rootOnyl` is not a supported input of ScaleOperator"),
        ("0.5", "$(size)", "give it one with -D size=VALUE"),
        ("idref=\"prior\"", "idref=\"prier\"", "did you mean `prior`?"),
        ("<distribution id=\"prior\"", "<distribution idref=\"posterior\"/><distribution id=\"prior\"", "in a circle"),
        ("<operator", "<plate var=\"n\" range=\"1:9999999999\"/><operator", "plates expand to more than 2000000"),
        ("(a:1,b:1)", "(a:1,a:1)", "each of the 2 taxa once"),
        ("(a:1,b:1)", "(a:1,b:1,b:1)", "each of the 2 taxa once"),
        ("ACGA", "AC!A", "`!` in the sequence of `b`"),
        ("id=\"prior\"", "id=\"d\"", "the id `d` is used twice"),
    ] {
        let message = Folder::with(replaced(PAIR, &[(old, new)])).refuse("check in.xml");
        assert!(message.contains(cause) && message.contains("in.xml:"), "{message}");
    }
    assert!(Folder::with(DENGUE).refuse("bets in.xml").contains("a BEAST 2 file cannot be varied"));
}

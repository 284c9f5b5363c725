//! Traits, other kinds of data, logged histories and empirical trees, from markup.

use ferine::summary::ess::mean_and_deviation;

use crate::support::{Folder, assert_close, edited, replaced};

/// The three taxa on their fixed tree, with a trait of two states that changes at a rate of 0.5.
fn with_trait(edits: &[(&str, &str)]) -> String {
    let model = r#"
      <generalDataType id="places"><state code="New York"/><state code="Rome, Italy"/><alias code="NY" state="New York"/></generalDataType>
      <attributePatterns id="place" attribute="place"><taxa idref="taxa"/><generalDataType idref="places"/></attributePatterns>
      <generalSubstitutionModel id="routes"><generalDataType idref="places"/>
        <frequencies><frequencyModel normalize="true"><generalDataType idref="places"/>
          <frequencies><parameter dimension="2"/></frequencies></frequencyModel></frequencies>
        <rates><parameter id="rates" value="1"/></rates></generalSubstitutionModel>
      <markovJumpsTreeLikelihood id="moves" stateTagName="place.states" saveCompleteHistory="true" logCompleteHistory="true">
        <attributePatterns idref="place"/><treeModel idref="tree"/>
        <siteModel><substitutionModel><generalSubstitutionModel idref="routes"/></substitutionModel></siteModel>
        <strictClockBranchRates><rate><parameter value="0.5"/></rate></strictClockBranchRates>
        <parameter id="out" value="0 1 0 0"/><parameter id="back" value="0 0 1 0"/>
        <rewards><parameter id="home" value="1 0"/><parameter id="away" value="0 1"/></rewards>
      </markovJumpsTreeLikelihood><operators id="operators">"#;
    let logged = r#"<tmrcaStatistic idref="tmrca"/><markovJumpsTreeLikelihood idref="moves"/><parameter idref="rates"/>
      <ancestralTrait name="origin" traitName="place.states"><treeModel idref="tree"/><ancestralTreeLikelihood idref="moves"/></ancestralTrait>
      <completeHistoryLogger><markovJumpsTreeLikelihood idref="moves"/></completeHistoryLogger></log>"#;
    let xml = edited(&[
        (r#"<taxon id="a"/>"#, r#"<taxon id="a"><attr name="place"> NY </attr></taxon>"#),
        (r#"<taxon id="b"/>"#, r#"<taxon id="b"><attr name="place">?</attr></taxon>"#),
        (r#"<taxon id="c"/>"#, r#"<taxon id="c"><attr name="place">Rome, Italy</attr></taxon>"#),
        (r#"<operators id="operators">"#, model),
        (r#"weight="1"><parameter idref="root"/>"#, r#"weight="0"><parameter idref="root"/>"#),
        (r#"<uniformOperator weight="1">"#, r#"<uniformOperator weight="0">"#),
        (r#"<narrowExchange weight="1">"#, r#"<narrowExchange weight="0">"#),
        ("</likelihood>", r#"<markovJumpsTreeLikelihood idref="moves"/></likelihood>"#),
        ("<tmrcaStatistic idref=\"tmrca\"/>\n    </log>", logged),
        ("</logTree>", r#"<markovJumpsTreeLikelihood idref="moves"/></logTree>"#),
    ]);
    replaced(&xml, edits)
}

#[test]
fn one_history_stands_behind_every_log_of_a_row() {
    let folder = Folder::after(with_trait(&[(r#"logEvery="100""#, r#"logEvery="1""#)]));
    let (rows, trees) = (folder.rows("out.log"), folder.read("out.trees"));
    assert!(
        rows[0]
            .ends_with("c_allTransitions[1]\trates.New York.Rome, Italy\torigin\ttotalChangeCount\tcompleteHistory_1")
    );
    let [out, back, home, away, all] =
        ["out", "back", "home", "away", "allTransitions"].map(|name| folder.column(&format!("c_{name}[1]")));
    for (index, (row, tree)) in rows[1..].iter().zip(trees.lines().filter(|line| line.starts_with("tree "))).enumerate()
    {
        let cells: Vec<_> = row.rsplit('\t').collect();
        assert_close(home[index] + away[index], 5.0);
        assert_eq!(out[index] + back[index], all[index]);
        assert_eq!(tree.matches(",New York,Rome_ Italy}").count() as f64, out[index]);
        assert_eq!(cells[0].matches(",Rome_ Italy,New York}").count() as f64, back[index]);
        assert!(tree.ends_with(&format!(")[&place.states={}];", cells[2])), "{tree}");
        assert!(tree.contains("1[&place.states=\"New York\"]:[&rate=0.1,out="), "{tree}");
    }
    // Four units of time part `a` from `c`, with an odd number of changes, and the one unit above `b` is free.
    let (mean, deviation) = mean_and_deviation(&all);
    assert!((mean - (2.0 / 2f64.tanh() + 0.5)).abs() < 4.5 * deviation / 1001f64.sqrt(), "{mean}");
    folder.succeed("annotate out.trees summary.tree");
    assert!(folder.read("summary.tree").contains("place.states.prob="));
}

#[test]
fn a_history_too_long_to_draw_gives_states_and_no_counts() {
    let folder = Folder::after(with_trait(&[(r#"<parameter value="0.5"/>"#, r#"<parameter value="1e9"/>"#)]));
    assert!(folder.column("c_out[1]").iter().all(|count| count.is_nan()));
    assert!(
        folder.rows("out.log")[1..].iter().all(|row| row.contains("\"New York\"") || row.contains("\"Rome, Italy\""))
    );
}

#[test]
fn faults_in_traits_are_named() {
    for (edit, cause) in [
        ((" NY ", "Rome Italy"), "did you mean `Rome, Italy`"),
        ((r#"<attr name="place">?</attr>"#, ""), "no <attr name=\"place\"> for `b`"),
        ((r#"code="NY""#, r#"code="New York""#), "defined twice"),
        ((r#"code="NY""#, r#"code="N]Y""#), "a tree file cannot hold"),
        (("0 1 0 0", "0 1 0"), "needs 4 values"),
        (
            (r#"<attributePatterns idref="place"/>"#, r#"<patterns idref="patterns"/>"#),
            "mixes `nucleotide` data with `places`",
        ),
        ((r#"traitName="place.states""#, ""), "are called `place.states`"),
    ] {
        let message = Folder::with(with_trait(&[edit])).refuse("in.xml");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn ancestral_sequences_keep_their_sites_in_order() {
    let folder = Folder::after(edited(&[
        ("treeLikelihood", "ancestralTreeLikelihood"),
        ("ACGTACGA", "ACG-ACGA"),
        ("ACGTATGC", "ACG-ATGC"),
        ("ACGCACTG", "ACG-ACTG"),
        ("</logTree>", r#"<trait name="states" tag="dna"><x idref="ancestralTreeLikelihood"/></trait></logTree>"#),
    ]));
    let trees = folder.read("out.trees");
    let drawn: Vec<_> = trees.split("2[&dna=\"").skip(1).map(|rest| &rest[..9]).collect();
    assert_eq!(drawn.len(), 11);
    assert!(drawn.iter().all(|states| states.starts_with("ACG") && states.ends_with("ATGC\"")), "{drawn:?}");
    assert!(drawn.iter().any(|states| states[3..4] != drawn[0][3..4]));
}

#[test]
fn ambiguous_amino_acids_add_up() {
    let likelihood = |letter: &str, ambiguities: bool| {
        let xml = edited(&[
            (r#"id="alignment" dataType="nucleotide""#, r#"id="alignment" dataType="amino acid""#),
            (r#"<HKYModel idref="hky"/>"#, r#"<aminoAcidModel type="wag"/>"#),
            ("ACGTACGA", &format!("MKW*acg{letter}")),
            (r#"id="treeLikelihood""#, &format!(r#"id="treeLikelihood" useAmbiguities="{ambiguities}""#)),
            (r#"chainLength="1000""#, r#"chainLength="0""#),
        ]);
        Folder::after(xml).column("likelihood")[0]
    };
    assert_close(likelihood("B", true), (likelihood("D", true).exp() + likelihood("N", true).exp()).ln());
    assert_close(likelihood("B", false), likelihood("X", true));
}

/// Three trees for the three taxa, of which the last has an older `c`.
const SAMPLE: &str = "#NEXUS\nbegin trees;\ntranslate 1 c, 2 a, 3 b;\ntree one = ((2:1,3:1):1,1:2);\n\
                      tree two = ((2:1,1:1):3,3:4);\ntree three = (1:2,(3:3,2:3):0);\nend;\n";

fn with_sample(weighed: bool) -> Folder {
    let xml = crate::support::BASE;
    let between = |first: &str, last: &str| &xml[xml.find(first).unwrap()..xml.find(last).unwrap()];
    let model = r#"<empiricalTreeDistributionModel id="tree" fileName="sample.trees"><taxa idref="taxa"/></empiricalTreeDistributionModel>
                   <treeHeightStatistic id="root"><treeModel idref="tree"/></treeHeightStatistic><treeLengthStatistic id="length"><treeModel idref="tree"/></treeLengthStatistic>"#;
    let jump = format!(
        r#"<operators id="operators"><empiricalTreeDistributionOperator weight="1" metropolisHastings="{weighed}"><x idref="tree"/></empiricalTreeDistributionOperator>"#
    );
    let folder = Folder::with(edited(&[
        (between("<treeModel id", "<tmrcaStatistic"), model),
        (between("<operators id", "</operators>"), &jump),
        (r#"chainLength="1000""#, r#"chainLength="60000""#),
        (
            r#"logEvery="100" fileName="out.log">"#,
            r#"logEvery="20" fileName="out.log"><x idref="tree"/><x idref="length"/>"#,
        ),
    ]));
    folder.write("sample.trees", SAMPLE);
    folder
}

#[test]
fn empirical_trees_are_equally_frequent_or_weighed_by_the_posterior() {
    for weighed in [false, true] {
        let folder = with_sample(weighed);
        assert_eq!(folder.succeed("-seed 1 in.xml").stderr.contains("every jump"), !weighed);
        let [numbers, joints, lengths] = ["empiricalTreeNumber", "joint", "length"].map(|label| folder.column(label));
        let first = |tree: usize| numbers.iter().position(|&number| number == tree as f64).unwrap();
        let weights = [0, 1, 2].map(|tree| if weighed { joints[first(tree)].exp() } else { 1.0 });
        for (tree, length) in [5.0, 9.0, 8.0].into_iter().enumerate() {
            assert_close(lengths[first(tree)], length);
            let expected = weights[tree] / weights.iter().sum::<f64>();
            let share = numbers.iter().filter(|&&number| number == tree as f64).count() as f64 / 3001.0;
            assert!(
                (share - expected).abs() < 4.5 * (expected * (1.0 - expected) / 3001.0).sqrt(),
                "{share}, not {expected}"
            );
        }
        let whole = folder.rows("out.log");
        folder.succeed("-seed 1 -overwrite --chain-length 30000 in.xml");
        folder.succeed("--resume --chain-length 60000 in.xml");
        assert_eq!(folder.rows("out.log"), whole);
        folder.write("sample.trees", replaced(SAMPLE, &[("3:4", "3:3")]));
        assert!(folder.refuse("--resume --chain-length 70000 in.xml").contains("sample.trees"));
    }
}

#[test]
fn a_faulty_sample_is_named_and_a_sound_one_is_never_replaced() {
    for (edit, cause) in [(("1 c", "1 d"), "tree 1 lacks `c`"), (("1:1):3", "1:1)"), "tree 2 has a branch without")] {
        let folder = with_sample(true);
        folder.write("sample.trees", replaced(SAMPLE, &[edit]));
        let message = folder.refuse("in.xml");
        assert!(message.contains(cause), "{message}");
    }
    let folder = with_sample(true);
    folder.write("in.xml", replaced(&folder.read("in.xml"), &[("out.trees", "sample.trees")]));
    assert!(folder.refuse("-overwrite in.xml").contains("both an input and an output"));
    assert_eq!(folder.read("sample.trees"), SAMPLE);
}

//! A faulty file gives one message with its line, a failing status, and no output.

use ferine::{input, sampler::Rng};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use crate::support::{BASE, Folder, RELAXED_CLOCK, edited};

/// Asserts that the edit causes exactly one error, which says `cause` and points at the line that holds `place`.
#[track_caller]
fn assert_one_error(edits: &[(&str, &str)], place: &str, cause: &str) {
    let xml = edited(edits);
    let message = Folder::with(&xml).refuse("in.xml");
    let line = xml.lines().position(|line| line.contains(place)).unwrap() + 1;
    assert!(message.contains(&format!("in.xml:{line}:")) && message.contains(cause), "{message}");
    assert_eq!(message.matches("-->").count(), 1, "{message}");
}

#[test]
fn a_cut_off_file_is_named_with_its_last_line() {
    for end in ["<kappa>", "<HKYModel id=\"h", "ACGTAT"] {
        let cut = &BASE[..BASE.find(end).unwrap() + end.len()];
        let message = Folder::with(cut).refuse("in.xml");
        assert!(message.contains(&format!("in.xml:{}:", cut.lines().count())), "{message}");
        assert!(message.contains("cut off"), "{message}");
    }
}

#[test]
fn ids_must_be_defined_once_and_first() {
    assert_one_error(&[(r#"<HKYModel idref="hky"/>"#, r#"<HKYModel idref="hyk"/>"#)], "hyk", "did you mean `hky`?");
    assert_one_error(&[("<mcmc id", r#"<parameter id="size" value="7"/><mcmc id"#)], "\"7\"", "used twice");
}

#[test]
fn misspellings_get_the_nearest_name() {
    let gamma = r#"<gamaShape gammaCategories="4"><parameter value="0.5"/></gamaShape></siteModel>"#;
    assert_one_error(&[("</siteModel>", gamma)], "gamaShape", "did you mean `gammaShape`?");
    assert_one_error(&[("<kappa>", "<kapa>"), ("</kappa>", "</kapa>")], "kapa", "did you mean `kappa`?");
    assert_one_error(&[("chainLength", "chainlength")], "chainlength", "did you mean `chainLength`?");
}

#[test]
fn a_child_that_its_parent_would_ignore_is_an_error() {
    let stray = r#"<kappa><parameter value="7"/></kappa></siteModel>"#;
    assert_one_error(&[("</siteModel>", stray)], "\"7\"", "<siteModel> cannot use this <kappa>");
}

#[test]
fn faulty_sequences_name_their_taxon() {
    assert_one_error(&[("ACGTATGC", "ACGT\nAT7C")], "AT7C", "`7` in the sequence of `b`");
    assert_one_error(&[("ACGTATGC", "ACGTATG")], "ACGTATG<", "`b` has 7 sites");
    assert_one_error(&[(r#""c"/>ACGC"#, r#""a"/>ACGC"#)], "ACGCACTG", "second sequence for `a`");
    assert_one_error(&[(r#"<sequence><taxon idref="c"/>ACGCACTG</sequence>"#, "")], "<treeLikelihood id", "`c`");
}

#[test]
fn an_undated_taxon_among_forward_dates_is_an_error() {
    let dated = |name| format!(r#"<taxon id="{name}"><date value="2000" direction="forwards"/></taxon>"#);
    let edits = [(r#"<taxon id="a"/>"#, &*dated("a")), (r#"<taxon id="c"/>"#, &*dated("c"))];
    assert_one_error(&edits, r#"<taxon id="b"/>"#, "`b`");
}

#[test]
fn faulty_values_say_what_is_expected() {
    assert_one_error(&[(r#"value="3.0""#, r#"value="3,5""#)], "3,5", "with a point");
    assert_one_error(&[(r#"logEvery="500""#, r#"logEvery="-5""#)], "-5", "whole number");
    assert_one_error(&[("0.25 0.25 0.25 0.25", "0.5 0.5")], "<frequencies><parameter", "4 values");
    assert_one_error(&[(r#" value="0.1"/>"#, ">0.1</parameter>")], ">0.1<", "attribute `value`");
    assert_one_error(&[("c:2", "d:2")], "d:2", "`d`");
}

#[test]
fn every_unsupported_element_is_listed_at_once() {
    let more = "<yangCodonModel/>\n<mcmc id";
    let xml = edited(&[("<mcmc id", more), ("</beast>", "<gammaReferencePrior/></beast>"), ("mean=", "men=")]);
    for arguments in ["in.xml", "check in.xml"] {
        let message = Folder::with(&xml).refuse(arguments);
        for name in ["<yangCodonModel>", "<gammaReferencePrior>", "`men`"] {
            assert!(message.contains(name), "{message}");
        }
    }
}

#[test]
fn an_unsupported_model_is_named_before_what_it_seems_to_lack() {
    let normal =
        [RELAXED_CLOCK, ("logNormalDist", "normalDist"), (" meanInRealSpace=\"true\"", ""), ("stdev", "precision")];
    let message = Folder::with(edited(&normal)).refuse("in.xml");
    assert!(message.contains("a relaxed clock on this <normalDistributionModel> is not supported"), "{message}");
    assert!(message.contains("with <precision> is not supported") && !message.contains("needs"), "{message}");
    let hidden =
        [(" dataType=\"nucleotide\">\n        <f", "><hiddenDataType/><f"), ("0.25 0.25 0.25 0.25", "0.5 0.5")];
    assert_one_error(&hidden, "hiddenDataType", "<hiddenDataType> is not a supported");
}

#[test]
fn a_repeated_fault_is_counted_after_the_first_few() {
    let message = Folder::with(edited(&[("<parameter id=", "<parameter uper=\"9\" id=")])).refuse("in.xml");
    assert!(message.matches("-->").count() == 3 && message.contains("in 3 more places"), "{message}");
}

#[test]
fn other_kinds_of_file_are_named() {
    for (content, cause) in [
        ("", "no XML element"),
        (">a\nACGT\n", "not an XML file"),
        ("<html/>", "<beast>"),
        ("<beast/>", "<mcmc>"),
        ("<beast version='2.7' namespace='beast.base'><run spec='MCMC'/></beast>", "`chainLength`"),
    ] {
        let message = Folder::with(content).refuse("in.xml");
        assert!(message.contains(cause), "{message}");
    }
    assert!(Folder::with("").refuse("absent.xml").contains("absent.xml"));
}

#[test]
fn no_single_faulty_number_causes_a_crash() {
    let folder = Folder::with("");
    let values = BASE.match_indices("=\"").map(|(at, _)| at + 2).filter(|&at| BASE.as_bytes()[at].is_ascii_digit());
    for start in values {
        let end = start + BASE[start..].find('"').unwrap();
        for value in ["0", "-1", "1e308", "Infinity", ""] {
            folder.write("in.xml", format!("{}{value}{}", &BASE[..start], &BASE[end..]));
            let outcome = folder.run("-seed 1 -overwrite --chain-length 50 in.xml");
            assert!(matches!(outcome.code, Some(0 | 1)), "{value} at byte {start}: {}", outcome.stderr);
        }
    }
}

#[test]
fn every_unsupported_model_is_named_at_once() {
    let models = r#"<moonPhaseModel id="moon"><wrapper><tidalDiffusion id="tide"/></wrapper></moonPhaseModel>
        <lunarStatistic><moonPhaseModel idref="moon"/></lunarStatistic>
        <operators id="more"><eclipseOperator weight="1"/></operators></beast>"#;
    let message = Folder::with(edited(&[("</beast>", models)])).refuse("in.xml");
    for name in ["moonPhaseModel", "tidalDiffusion", "lunarStatistic", "eclipseOperator"] {
        assert_eq!(message.matches(&format!("<{name}> is not a supported element")).count(), 1, "{message}");
    }
    assert!(message.contains("because of 4 errors"), "{message}");
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    let xml = edited(&[("c:2", "d:2")]);
    let line = xml.lines().position(|line| line.contains("d:2")).unwrap() + 1;
    for ending in ["\r", "\r\n"] {
        let message = Folder::with(Vec::from_iter(xml.lines()).join(ending)).refuse("in.xml");
        assert!(message.contains(&format!("in.xml:{line}:")), "{message}");
    }
}

#[test]
fn a_cut_file_of_empirical_trees_gives_a_warning() {
    let model =
        "<empiricalTreeDistributionModel fileName='in.trees'><taxa idref='taxa'/></empiricalTreeDistributionModel>";
    let folder = Folder::with(edited(&[("</beast>", &format!("{model}</beast>"))]));
    folder.write("in.trees", "((a:1,b:1):1,c:2);\n((a:1,c:1):1,b:2)\n");
    assert!(folder.succeed("check in.xml").stderr.contains("the last tree has no `;`"));
}

#[test]
fn a_mutated_file_gives_an_analysis_or_an_error() {
    let extremes = ["0", "-1", "1e308", "NaN", "99999999999", "", "é"];
    let (mut rng, mut accepted) = (Rng::seed_from_u64(1), 0);
    for original in [BASE, include_str!("../../beast2-examples/primates.xml")] {
        // Every second piece is an attribute's value.
        let pieces: Vec<_> = original.split('"').collect();
        for _ in 0..400 {
            let mut mutant = pieces.clone();
            let [changed, other] = [(); 2].map(|()| 2 * rng.random_range(0..pieces.len() / 2) + 1);
            mutant[changed] = if rng.random() { pieces[other] } else { extremes.choose(&mut rng).unwrap() };
            let text = input::definitions::substitute(&mutant.join("\""), &[("filebase", "in")]).into_owned();
            let source = input::Source::from_xml_bytes("in.xml", text.into());
            let reading = input::read(&source, Default::default());
            let message = input::render(&source, &reading.problems, false);
            assert_eq!(reading.analysis.is_none(), message.contains("error: "), "{message}");
            accepted += usize::from(reading.analysis.is_some());
        }
    }
    assert!(accepted > 50, "{accepted}");
}

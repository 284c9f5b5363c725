//! A file past a limit of `docs/limits.md` is refused with its line, and one of a legitimate size is read.

use std::process::Command;

use ferine::{
    data::species::Species,
    input::{self, Problem, Source},
};

use crate::support::{BASE, Folder, RELAXED_CLOCK, edited};

const CONTROL: &str =
    "treefile = in.tree\nseqfile = in.phy\nclock = 2\nrgene_gamma = 2 2\nsigma2_gamma = 1 9\nnsample = 9\n";
const SPECIES: &str = "((a,b),c)'B(1,2)';";

/// Runs a command that must fail at a place, within 2 GB of memory and a minute of work where those can be capped.
#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, place: &str, cause: &str) {
    let mut command = folder.command(arguments);
    if cfg!(target_os = "linux") {
        let mut capped = Command::new("sh");
        capped.args(["-c", r#"ulimit -v 2000000 && ulimit -t 60 && exec "$0" "$@""#]);
        capped.arg(command.get_program()).args(command.get_args()).current_dir(&folder.0);
        command = capped;
    }
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(place) && message.contains(cause), "{message}");
}

/// The markup stands on line 2, after the whole of [`BASE`].
#[track_caller]
fn assert_beast1_refuses(markup: &str, cause: &str) {
    let xml = BASE.replace(['\r', '\n'], " ").replace("</beast>", &format!("\n{markup}</beast>"));
    assert_refused(&Folder::with(xml), "check in.xml", "in.xml:2:", cause);
}

/// The markup stands on line 2, inside the run.
#[track_caller]
fn assert_beast2_refuses(markup: &str, cause: &str) {
    let xml = format!("<beast namespace='beast'><run spec='MCMC' chainLength='1'>\n{markup}</run></beast>");
    assert_refused(&Folder::with(xml), "check in.xml", "in.xml:2:", cause);
}

/// Elements that each refer to the one before, from `first` on.
fn chain(tag: &str, first: &str, references: usize, length: usize) -> String {
    let link = |number: usize| {
        let before = if number == 0 { first.to_owned() } else { format!("link{}", number - 1) };
        format!("<{tag} id='link{number}'>{}</{tag}>", format!("<{tag} idref='{before}'/>").repeat(references))
    };
    (0..length).map(link).collect()
}

/// Newick text in which each clade holds the one before and one more tip.
fn ladder(tips: usize, label: &str) -> String {
    "(".repeat(tips - 1) + "t0" + &String::from_iter((1..tips).map(|tip| format!(",t{tip}){label}")))
}

#[test]
fn nesting_is_limited() {
    assert_beast1_refuses(&"<taxa>".repeat(100_000), "nested more than 200 deep");
    assert_beast1_refuses(&chain("sumStatistic", "kappa", 1, 1100), "more than 1000 deep");
    assert_beast1_refuses(&chain("rescaledTree", "start", 1, 1100), "more than 1000 deep");
    let sets = format!("<taxon id='a' spec='Taxon'/>{}", chain("taxon", "a", 1, 300));
    assert_beast2_refuses(&sets, "more than 200 deep");
}

#[test]
fn references_cannot_multiply_an_object_without_end() {
    for (tag, first) in [("compoundParameter", "kappa"), ("sumStatistic", "kappa"), ("prior", "clock")] {
        assert_beast1_refuses(&chain(tag, first, 1001, 4), "more than 1000000 numbers");
    }
    assert_beast1_refuses(&chain("mergePatterns", "patterns", 2, 60), "repeat their sites");
    let counts = "<constantPatterns id='counts'><taxa idref='taxa'/><parameter value='1e12 0 0 0'/></constantPatterns>";
    assert_beast1_refuses(&(counts.to_owned() + &chain("mergePatterns", "counts", 2, 60)), "more than 1e15 sites");
    let log = format!("<log id='all' logEvery='1'>{}</log>", "<parameter idref='wide'/>".repeat(1001));
    assert_beast1_refuses(&format!("<parameter id='wide' dimension='50000'/>{log}"), "more than 50000000 uses");
}

#[test]
fn plates_and_definitions_cannot_expand_without_end() {
    let nested = |plate: &dyn Fn(usize) -> String| String::from_iter((1..=60).map(plate)) + &"</plate>".repeat(60);
    assert_beast2_refuses(&nested(&|level| format!("<plate var='v{level}' range='1:1000'>")), "2000000 elements");
    let widest = format!("<plate var='n' range='{}:{}'/>", i64::MIN, i64::MAX);
    assert_beast2_refuses(&widest, "2000000 elements");
    let growing =
        nested(&|level| format!("<plate var='v{level}' range='x{}'>", format!("$(v{})", level - 1).repeat(999)));
    assert_beast2_refuses(&format!("<plate var='v0' range='x'>{growing}</plate>"), "100000000 bytes");
    let defined = format!("<a b='$(long={}){}'/>", "x".repeat(100_000), "$(long)".repeat(100_000));
    assert_beast2_refuses(&defined, "1000000000 bytes");
}

#[test]
fn numbers_that_size_a_model_are_limited() {
    let sites =
        "<siteModel><HKYModel idref='hky'/><gammaShape gammaCategories='257'><parameter/></gammaShape></siteModel>";
    let path = "<marginalLikelihoodEstimator chainLength='1' pathSteps='100001'><samplers><mcmc idref='mcmc'/></samplers>\
        <pathLikelihood><source><joint idref='joint'/></source><destination><prior idref='prior'/></destination>\
        </pathLikelihood></marginalLikelihoodEstimator>";
    for (markup, cause) in [
        ("<parameter dimension='99999999999'/>", "from 1 to 1000000"),
        (sites, "from 1 to 256"),
        (path, "from 1 to 100000"),
        ("<column dp='401'><parameter idref='kappa'/></column>", "from 0 to 400"),
        ("<constantPatterns><parameter value='1e13 0 0 0'/></constantPatterns>", "from 0 to 1e12"),
        ("<narrowExchange weight='1e101'><treeModel idref='tree'/></narrowExchange>", "from 0 to 1e100"),
    ] {
        assert_beast1_refuses(markup, cause);
    }
    let prior =
        "<distribution spec='Prior'><parameter name='x' dimension='1000001'/><distr spec='OneOnX'/></distribution>";
    assert_beast2_refuses(prior, "from 0 to 1000000");
}

#[test]
fn a_relaxed_clocks_categories_are_limited() {
    let taxa = String::from_iter((0..600).map(|tip| format!("<taxon id='t{tip}'/>")));
    let clock =
        RELAXED_CLOCK.1.replace('\n', "").replace("id=\"clock\"", "overSampling='1000'").replace("tree\"", "big\"");
    let tree = format!("<treeModel id='big'><newick>{}</newick></treeModel>", ladder(600, ""));
    assert_beast1_refuses(&[taxa, tree, clock].concat(), "1198000 rate categories");
}

#[test]
fn a_header_allocates_nothing() {
    let folder = Folder::with(BASE);
    folder.write("in.tree", SPECIES);
    folder.write("exact.ctl", format!("{CONTROL}usedata = 1"));
    for phylip in ["99999999999 4\na  ACGT\n", "1 99999999999 P\na  ACGT\n"] {
        folder.write("in.phy", phylip);
        assert_refused(&folder, "mcmctree --threads 1 exact.ctl", "in.phy:1:", "the file ends before");
    }
    folder.write("in.phy", "1 1 P\na  A\n1e13\n");
    assert_refused(&folder, "mcmctree --threads 1 exact.ctl", "in.phy:3:", "no count");
    folder.write("approximate.ctl", format!("{CONTROL}usedata = 2"));
    folder.write("in.BV", "99999999999\n(a,b,c);\n");
    assert_refused(&folder, "mcmctree --threads 1 approximate.ctl", "in.BV:1:", "of 99999999999 species");
    folder.write("in.nex", "#NEXUS\nbegin data; dimensions ntax=99999999999 nchar=99999999999;\nmatrix\na ACGT\n;");
    assert_refused(&folder, "new in.nex -o new.xml", "in.nex:4:", "`nchar` is 99999999999");
    folder.write("in.fasta", format!(">a {}\n", "ACGT".repeat(3000)));
    assert_refused(&folder, "new in.fasta -o new.xml", "in.fasta:1:", "longer than 10000 bytes");
}

#[test]
fn a_control_files_counts_are_limited_and_whole() {
    let folder = Folder::with("");
    folder.write("in.tree", ladder(100, "") + "'B(1,2)';");
    for (line, cause) in [
        ("ndata = 100001", "from 0 to 100000"),
        ("ndata = 100000", "more than 10000000 rates"),
        ("nsample = 99999999999", "from 1 to 4000000000"),
        ("nsample = 20 000", "without spaces"),
    ] {
        folder.write("in.ctl", format!("{CONTROL}usedata = 0\n{line}"));
        assert_refused(&folder, "mcmctree --threads 1 in.ctl", "in.ctl:8:", cause);
    }
}

#[test]
fn a_hessian_that_would_not_fit_is_refused() {
    let folder = Folder::with("");
    folder.write("in.tree", ladder(10_001, "") + "'B(1,2)';");
    folder.write("in.phy", "10001 1\n".to_owned() + &String::from_iter((0..=10_000).map(|tip| format!("t{tip}  A\n"))));
    folder.write("in.ctl", format!("{CONTROL}usedata = 3"));
    assert_refused(&folder, "mcmctree --threads 1 in.ctl", "in.phy:1:", "at most 10000 species");
}

#[test]
fn a_flood_of_problems_is_counted_and_an_error_comes_through() {
    let source = Source::from_xml_bytes("in.xml", format!("\r{}", "é".repeat(500_000)).into());
    let warning = |number: usize| Problem::warning(1 + 2 * number..3 + 2 * number, format!("remark {number}"));
    let mut problems = Vec::from_iter((0..20_000).map(warning));
    problems.push(Problem::error(800_001..800_003, "the fault"));
    let text = input::render(&source, &problems, false);
    assert_eq!(text.matches("warning: remark").count(), 99);
    assert!(text.contains("the fault") && text.contains("in.xml:2:400001") && text.contains("19901 more"), "{text}");
}

#[test]
fn ladders_of_100_000_tips_are_read() {
    const TIPS: usize = 100_000;
    let folder = Folder::with("");
    folder.write("in.tree", ladder(TIPS, "100\n"));
    let species = Species::read(&folder.0.path().join("in.tree")).unwrap();
    assert_eq!(species.labels[species.tree.root()], Some(("100".into(), TIPS as u64 - 1)));

    let each = |markup: fn(usize) -> String| String::from_iter((0..TIPS).map(markup));
    let taxa = each(|tip| format!("<taxon id='t{tip}'/>"));
    let heights = each(|tip| format!("<leafHeight taxon='t{tip}'><parameter id='h{tip}'/></leafHeight>"));
    let tree = format!("{taxa}<treeModel><newick>{}</newick>{heights}</treeModel></beast>", ladder(TIPS, ""));
    let source = Source::from_xml_bytes("in.xml", edited(&[("</beast>", &tree)]).into());
    let analysis = input::read(&source, Default::default()).analysis.unwrap();
    assert_eq!(analysis.model.state().node_count(), 5 + 2 * TIPS - 1);
    assert_eq!(analysis.names.parameters.iter().filter(|(id, _)| id.starts_with('h')).count(), TIPS);
}

//! `ferine mcmctree`, against what MCMCTree and baseml gave for `dating-examples`, and on files as people write them.

use std::path::Path;

use ferine::data::expansion::Expansion;

use crate::support::{Folder, edited, replaced};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const CONTROL: &str = include_str!("../../dating-examples/approximate.ctl");
const TREE: &str = include_str!("../../dating-examples/primates.tree");
const SEQUENCES: &str = include_str!("../../dating-examples/primates.phy");

/// A folder with the examples, and a short run as `mcmctree.ctl`.
pub fn examples() -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    for entry in std::fs::read_dir(Path::new(ROOT).join("dating-examples")).unwrap().flatten() {
        std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
    }
    folder.write("mcmctree.ctl", short(&[]));
    folder
}

fn short(edits: &[(&str, &str)]) -> String {
    replaced(&replaced(CONTROL, &[("burnin = 2000", "burnin = 402"), ("nsample = 4000", "nsample = 50")]), edits)
}

#[test]
fn the_examples_give_mcmctrees_posteriors_and_basemls_expansion() {
    let folder = examples();
    for name in ["approximate", "exact"] {
        folder.succeed(&format!("mcmctree {name}.ctl -overwrite -threads 1"));
        std::fs::copy(format!("{ROOT}/compat/dating/{name}.json"), folder.0.path().join("golden.json")).unwrap();
        let outcome = folder.run("compare mcmc.txt golden.json --min-ess 30");
        assert!(
            outcome.code == Some(0) && !outcome.stdout.contains("not compared"),
            "{}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
    let [ours, theirs] = [folder.0.path(), &Path::new(ROOT).join("compat/dating")]
        .map(|it| Expansion::read_all(&it.join("in.BV")).unwrap());
    assert_eq!(ours.len(), 2);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(ours.branches, theirs.branches);
        let count = ours.lengths.len();
        let scale = |branch: usize| (-theirs.hessian[branch * count + branch]).sqrt();
        assert!((0..count).all(|at| (ours.lengths[at] - theirs.lengths[at]).abs() * scale(at) < 0.01));
        assert!(
            (0..count * count)
                .all(|at| (ours.hessian[at] - theirs.hessian[at]).abs() < 0.01 * scale(at / count) * scale(at % count))
        );
    }
}

#[test]
fn the_outputs_have_mcmctrees_layout() {
    let folder = examples();
    folder.write("mcmctree.ctl", short(&[("print = 1", "print = 2")]));
    folder.succeed("mcmctree");
    let rows = folder.read("mcmc.txt");
    assert!(rows.starts_with("Gen\tt_n13\tt_n14\t") && rows.contains("t_n23\tmu1\tmu2\tsigma2_1\tsigma2_2\tr_g1_n1\t"));
    assert!(rows.contains("\tr_g1_n12\tr_g1_n14\t") && rows.contains("\tr_g2_n23\tlnL\n1\t"));
    let generations = rows.lines().skip(1).map(|row| row.split('\t').next().unwrap().parse::<usize>().unwrap());
    assert!(generations.eq([1].into_iter().chain((4..=200).step_by(4))));
    let (summary, tree) = (folder.read("out.txt"), folder.read("FigTree.tre"));
    assert!(summary.contains("((1_Lemur_catta, 2_Tarsius_syrichta) 14 , ") && summary.contains("rategram locus 2:"));
    assert!(
        tree.starts_with("#NEXUS\nBEGIN TREES;\n\n\tUTREE 1 = ((Lemur_catta: 0.")
            && tree.matches("[&95%HPD={").count() == 11
    );
    assert!(folder.refuse("mcmctree").contains("exists already"));

    folder.write("mcmctree.ctl", short(&[("print = 1", "print = -1")]));
    std::fs::remove_file(folder.0.path().join("FigTree.tre")).unwrap();
    folder.succeed("mcmctree");
    assert_eq!((folder.read("FigTree.tre"), folder.read("mcmc.txt")), (tree, rows));
}

#[test]
fn a_run_goes_on_exactly_and_its_chains_are_reported() {
    let [whole, parts] = [examples(), examples()];
    whole.succeed("mcmctree --chains 2");
    parts.succeed("mcmctree --chains 2 --chain-length 450");
    parts.write("mcmctree.ctl", short(&[]) + "checkpoint = 2\n");
    parts.succeed("mcmctree --chains 2 --chain-length 602");
    for file in ["chain1.mcmc.txt", "chain2.mcmc.txt", "out.txt", "FigTree.tre"] {
        assert_eq!(whole.read(file), parts.read(file), "{file}");
    }
    whole.succeed("report mcmctree.ctl");
    let page = whole.read("mcmctree.html");
    assert_eq!(page.matches("The calibration, the prior and the posterior of").count(), 6);
    assert!(page.contains("Homo_sapiens + Pan") && page.contains("chain2.mcmc.txt"));
}

/// The loci's rows, by name.
fn loci() -> Vec<Vec<(&'static str, &'static str)>> {
    let rows = |locus: &'static str| {
        locus.lines().skip(1).map(|line| line.split_at(18)).map(|(name, row)| (name.trim(), row)).collect()
    };
    SEQUENCES.trim().split("\n\n").map(rows).collect()
}

#[test]
fn files_as_people_write_them_give_the_same_run() {
    let clean = examples();
    clean.succeed("mcmctree");
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let control = short(&[
        ("usedata = 2 ", "UseData=2 'in.BV' 3*"),
        ("rgene_gamma = 2 2 1", "rgene_ga\t= 2 2 # rates"),
        ("0.1\n", "0.1 conditional, my choice\n"),
    ]);
    let tree = replaced(
        TREE,
        &[
            ("12 1\n", "Primates (mtDNA)\n"),
            ("'>0.065<0.1'", " >.065 <.1 "),
            ("'U(0.6)'", "‘<0.6’"),
            ("'L(0.05,0.1,0.5)'", "[&L(0.05,0.1,0.5)]"),
            ("'G(64,400)'", "g{64, 4e2}:0.1"),
            ("M_mulatta)", "M_mulatta)100"),
            ("'B(0.56,0.9)';", "\n B(0.56,0.9)\n//end"),
        ],
    );
    let interleaved = |rows: &Vec<(&str, &str)>| {
        let first: String = rows.iter().map(|(name, row)| format!("{name} {}\n", row[..60].to_lowercase())).collect();
        let rest: String = rows.iter().map(|(_, row)| format!("61 {}\n", &row[60..])).collect();
        format!("A locus\n 12 {}\n{first}\n{rest}", rows[0].1.len())
    };
    let dotted = |rows: &Vec<(&str, &str)>| {
        let dots = |index: usize, row: &str| {
            String::from_iter(
                row.chars()
                    .zip(rows[0].1.chars())
                    .map(|(own, first)| if own == first && index > 0 { '.' } else { own }),
            )
        };
        let lines: String =
            rows.iter().enumerate().map(|(index, (name, row))| format!("{name}\n{}\n", dots(index, row))).collect();
        format!("12 {0} P\n{lines}{1}\n", rows[0].1.len(), " 1".repeat(rows[0].1.len()))
    };
    for sequences in [loci().iter().map(interleaved).collect(), loci().iter().map(dotted).collect()] {
        let folder = examples();
        folder.write("mcmctree.ctl", saved(format!("My analysis\n{control}finetune = 1: .1 .1\nTipDate = 0\n")));
        folder.write("primates.tree", saved(tree.clone()));
        folder.write("primates.phy", saved(sequences));
        folder.succeed("mcmctree");
        assert_eq!(folder.read("mcmc.txt"), clean.read("mcmc.txt"));
    }
}

#[test]
fn a_locus_may_lack_species() {
    let folder = examples();
    let some: String = loci()[1][1..6].iter().map(|(name, row)| format!("{name}  {row}\n")).collect();
    folder.write("primates.phy", format!("{}\n\n5 231\n{some}", SEQUENCES.split("\n\n").next().unwrap()));
    folder.succeed("mcmctree");
    let locus = &Expansion::read_all(&folder.0.path().join("in.BV")).unwrap()[1];
    let taxa: Vec<_> = locus.branches.iter().filter_map(|branch| branch.taxon.as_deref()).collect();
    assert_eq!(taxa, ["Pongo", "Gorilla", "Homo_sapiens", "Pan", "Lemur_catta"]);
    folder.write("mcmctree.ctl", short(&[("usedata = 2", "usedata = 1\nkappa_gamma = 6 2\nalpha_gamma = 1 1")]));
    folder.succeed("mcmctree -overwrite");
}

#[test]
fn an_expansion_is_made_again_for_other_data_and_refused_where_they_are_saturated() {
    let folder = examples();
    folder.succeed("mcmctree");
    folder.write("mcmctree.ctl", short(&[("model = 4", "model = 0"), ("alpha = 0.5", "alpha = 0")]));
    assert!(
        folder
            .refuse("mcmctree -prefix a.")
            .contains("in.BV was made from other sequences, another tree or another model")
    );
    assert!(folder.succeed("mcmctree -overwrite").stderr.contains("Wrote in.BV"));
    let (name, row) = loci()[1][3];
    let opposed = |letter| if letter == 'G' { 'T' } else { 'G' };
    folder.write("primates.phy", replaced(SEQUENCES, &[(row, &String::from_iter(row.chars().map(opposed)))]));
    let outcome = folder.run("mcmctree -overwrite");
    assert!(
        outcome.code == Some(1)
            && outcome.stderr.contains(&format!("locus 2 has no usable maximum on a branch toward `{name}`")),
        "{}",
        outcome.stderr
    );
}

#[test]
fn faults_are_named_with_their_line_or_clade() {
    for (file, old, new, cause) in [
        ("mcmctree.ctl", "ncatG", "nkatG", "mcmctree.ctl:16: `nkatG` is no option of MCMCTree; did you mean `ncatG`?"),
        (
            "mcmctree.ctl",
            "print = 1",
            "TipDate = 1 100\nfossilerror = 1 9 2",
            "mcmctree.ctl:21: `fossilerror = 1 9 2` is not supported",
        ),
        ("mcmctree.ctl", "mcmc.txt", "primates.phy", "primates.phy has another use already"),
        ("mcmctree.ctl", "model = 4", "model = 8", "`model = 8` is not supported"),
        ("mcmctree.ctl", "ndata = 2", "ndata = 3", "`ndata` is 3, and the number of loci in primates.phy is 2"),
        ("mcmctree.ctl", "sigma2_gamma", "* sigma2_gamma", "needs a line `sigma2_gamma = ...`"),
        (
            "primates.tree",
            ">0.065<0.1",
            ">0.1<0.065",
            "primates.tree:3: the calibration `>0.1<0.065` of the clade Homo_sapiens + Pan",
        ),
        ("primates.tree", "'G(64,400)'", "'Hominidae'", "of the clade Pongo + Gorilla is faulty: expected B(a, b)"),
        ("primates.tree", "'B(0.56,0.9)'", "'>0.56'", "the root needs an upper bound"),
        (
            "primates.tree",
            "(Gorilla,(Homo_sapiens,Pan)'>0.065<0.1')",
            "(Gorilla,Homo_sapiens,Pan)",
            "`Gorilla`, `Homo_sapiens`, `Pan` has 3 branches",
        ),
        (
            "primates.tree",
            "'>0.065<0.1'))'G(64,400)'",
            "'L(0.2,0.1,1,1e-300)'))'U(0.18,1e-300)'",
            "Homo_sapiens + Pan is calibrated as older than 0.2",
        ),
        ("primates.phy", "Pan ", "Pam ", "primates.phy:5: `Pam` is not in the tree"),
        ("primates.phy", "12 231", "11 231", "primates.phy:27: these letters go beyond"),
        ("primates.phy", "12 231", "12 231 G", "primates.phy:15: the option `G` is not supported"),
    ] {
        let folder = examples();
        folder.write(file, replaced(&folder.read(file), &[(old, new)]));
        let message = folder.refuse("mcmctree");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_same_model_as_xml_has_the_same_posterior() {
    let folder = examples();
    folder.succeed("mcmctree approximate.ctl");
    folder.succeed("-seed 1 approximate.xml");
    let (logged, rows) = (folder.rows("approximate.log").remove(0), folder.rows("mcmc.txt"));
    let is_shared: Vec<_> = rows[0].split('\t').map(|label| label == "Gen" || logged.contains(label)).collect();
    let shared = |row: &String| {
        Vec::from_iter(row.split('\t').zip(&is_shared).filter(|it| *it.1).map(|it| it.0)).join("\t") + "\n"
    };
    folder.write("mcmc.txt", String::from_iter(rows.iter().map(shared)));
    let outcome = folder.run("compare mcmc.txt approximate.log --min-ess 100");
    assert!(
        outcome.code == Some(0)
            && ["t_n13", "t_n23", "sigma2_2", "lnL"]
                .iter()
                .all(|label| outcome.stdout.contains(&format!("\n{label} "))),
        "{}",
        outcome.stdout
    );
}

#[test]
fn marginal_likelihoods_are_refused_by_name() {
    let folder = examples();
    folder.write("short.ctl", replaced(CONTROL, &[("nsample = 4000", "nsample = 10")]));
    folder.succeed("mcmctree short.ctl");
    assert!(folder.refuse("--nested-sampling approximate.xml").contains("an approximate likelihood holds only"));
    let prior = r#"<gammaDirichletPrior shape="2" rate="2"><parameter idref="kappa"/></gammaDirichletPrior></prior>"#;
    folder.write("in.xml", edited(&[("</prior>", prior)]));
    assert!(folder.refuse("--nested-sampling in.xml").contains("not supported with <birthDeathKernelPrior>"));
}

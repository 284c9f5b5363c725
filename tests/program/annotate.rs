//! `ferine annotate` on small samples whose summaries are known. `compat/annotate.py` compares it with TreeAnnotator.

use std::collections::{BTreeMap, BTreeSet};

use ferine::data::nexus::Reader;
use ferine::summary::annotate::{Annotation, Heights, Settings, SummaryNode, SummaryTree, Topology, summarise};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Folder, assert_close};

fn folder(trees: impl AsRef<[u8]>) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    folder.write("in.trees", trees);
    folder
}

fn summary(trees: &str, topology: Topology, heights: Heights) -> SummaryTree {
    let settings = Settings { topology, heights, least_count: 0, ..Settings::default() };
    summarise(&[folder(trees).0.path().join("in.trees")], &settings).unwrap()
}

/// The nodes, by their taxa's one-letter names in order.
fn by_clade(tree: &SummaryTree) -> BTreeMap<String, &SummaryNode> {
    let mut members = vec![BTreeSet::new(); tree.nodes.len()];
    for (tip, node) in tree.nodes.iter().enumerate() {
        for ancestor in std::iter::successors(Some(tip), |&index| tree.nodes[index].parent) {
            members[ancestor].extend(node.taxon.clone());
        }
    }
    members.into_iter().map(String::from_iter).zip(&tree.nodes).collect()
}

fn clades(tree: &SummaryTree) -> Vec<String> {
    by_clade(tree).into_keys().filter(|clade| clade.len() > 1).collect()
}

fn annotation(node: &SummaryNode, key: &str) -> Option<Annotation> {
    node.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.clone())
}

/// Newick text with a length of one on every branch.
fn with_lengths(topologies: &str) -> String {
    topologies.replace(',', ":1,").replace(')', ":1)")
}

/// A file as BEAST writes it, in which tree `i` has state `1000 i` and the root height `i + 2`.
fn run_of(trees: usize) -> String {
    let tree =
        |i| format!("tree STATE_{} [&lnP=-1] = [&R] ((1:[&rate={i}.5]1,2:1):{},3:{});\n", 1000 * i, i + 1, i + 2);
    let trees: String = (0..trees).map(tree).collect();
    format!("#NEXUS\nBegin trees;\n\tTranslate\n1 a,\n2 b,\n3 c\n;\n{trees}End;\n")
}

/// A random tree of six taxa, with each of its clades and their heights.
fn random_tree(rng: &mut Xoshiro256PlusPlus) -> (String, BTreeMap<String, f64>) {
    let mut lineages: Vec<_> = ('a'..='f').map(|name| (name.to_string(), BTreeSet::from([name]), 0.0)).collect();
    let (mut height, mut clades) = (0.0, BTreeMap::new());
    while lineages.len() > 1 {
        height += rng.random::<f64>();
        let [left, right] = [0, 1].map(|_| lineages.remove(rng.random_range(0..lineages.len().min(3))));
        let text = format!("({}:{},{}:{})", left.0, height - left.2, right.0, height - right.2);
        let members = &left.1 | &right.1;
        clades.insert(members.iter().collect(), height);
        lineages.push((text, members, height));
    }
    (format!("{};\n", lineages[0].0), clades)
}

/// The clades of every tree that can be put together from the samples' splits of `clade`.
fn all_trees(clade: &str, samples: &[BTreeMap<String, f64>]) -> BTreeSet<Vec<String>> {
    if clade.len() == 1 {
        return BTreeSet::from([Vec::new()]);
    }
    let mut trees = BTreeSet::new();
    for sample in samples.iter().filter(|sample| sample.contains_key(clade)) {
        let is_part = |part: &&String| part.len() < clade.len() && part.chars().all(|name| clade.contains(name));
        let larger = sample.keys().filter(is_part).max_by_key(|part| part.len()).map_or(&clade[..1], String::as_str);
        let rest: String = clade.chars().filter(|&name| !larger.contains(name)).collect();
        for left in all_trees(larger, samples) {
            trees.extend(
                all_trees(&rest, samples).into_iter().map(|right| [&left[..], &right, &[clade.into()]].concat()),
            );
        }
    }
    trees
}

#[test]
fn topologies_and_common_ancestors_match_an_exhaustive_search() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut unsampled_winners = 0;
    for size in (3..12).cycle().take(90) {
        let (text, samples): (String, Vec<_>) = (0..size).map(|_| random_tree(&mut rng)).unzip();
        let share =
            |clade: &String| samples.iter().filter(|tree| tree.contains_key(clade)).count() as f64 / size as f64;
        let score = |tree: &Vec<String>| tree.iter().map(|clade| share(clade).ln()).sum::<f64>();
        let majority = |tree: &Vec<String>| tree.iter().filter(|clade| share(clade) > 0.5).count();
        let highest = |trees: Vec<&Vec<String>>| trees.into_iter().map(score).fold(f64::MIN, f64::max);
        let found = |topology| summary(&text, topology, Heights::CommonAncestor);

        let sampled: Vec<Vec<String>> = samples.iter().map(|tree| tree.keys().cloned().collect()).collect();
        let mcc = found(Topology::MaximumCladeCredibility);
        assert!(sampled.contains(&clades(&mcc)));
        assert_close(mcc.log_clade_credibility(), highest(sampled.iter().collect()));

        let (all, hipstr) = (all_trees("abcdef", &samples), found(Topology::Hipstr));
        assert_close(score(&clades(&hipstr)), highest(all.iter().collect()));
        unsampled_winners += usize::from(hipstr.log_clade_credibility() > mcc.log_clade_credibility() + 1e-9);

        let (most, ruled) = (all.iter().map(majority).max().unwrap(), clades(&found(Topology::MajorityRuleHipstr)));
        assert_eq!(majority(&ruled), most);
        assert_close(score(&ruled), highest(all.iter().filter(|tree| majority(tree) == most).collect()));

        let frequent: BTreeSet<_> = sampled.concat().into_iter().filter(|clade| share(clade) > 0.5).collect();
        assert_eq!(clades(&found(Topology::MajorityRule)), Vec::from_iter(frequent));

        for (clade, node) in by_clade(&hipstr).into_iter().filter(|(clade, _)| clade.len() > 1) {
            let ancestor = |tree: &BTreeMap<String, f64>| {
                let ancestors = tree.iter().filter(|(other, _)| clade.chars().all(|name| other.contains(name)));
                ancestors.map(|(_, &height)| height).fold(f64::MAX, f64::min)
            };
            assert_close(node.height, samples.iter().map(ancestor).sum::<f64>() / size as f64);
            assert_close(node.posterior, share(&clade));
        }
    }
    assert!(unsampled_winners > 0);
}

#[test]
fn majority_rule_hipstr_keeps_a_clade_that_hipstr_gives_up() {
    // Nine of 17 trees have `abcd`, each resolved in another way.
    let inner = [
        "a,b),c),d",
        "a,b),d),c",
        "a,c),b),d",
        "a,c),d),b",
        "a,d),b),c",
        "a,d),c),b",
        "b,c),a),d",
        "b,c),d),a",
        "b,d),a),c",
    ];
    let text = inner.map(|inner| format!("(((({inner}),e);")).concat() + &"((((a,e),b),c),d);".repeat(8);
    let found = |topology| clades(&summary(&with_lengths(&text), topology, Heights::Mean));
    assert_eq!(found(Topology::Hipstr), ["abcde", "abce", "abe", "ae"]);
    assert!(found(Topology::MajorityRuleHipstr).contains(&"abcd".to_owned()));
}

#[test]
fn heights_follow_the_option() {
    let trees = "((a:1,b:1):9,c:10); ((a:2,b:2):8,c:10); ((a:6,b:6):4,c:10); ((a:1,c:1):10,b:11);";
    let options = [(Heights::Keep, 1.0), (Heights::Median, 2.0), (Heights::Mean, 3.0), (Heights::CommonAncestor, 5.0)];
    for (heights, expected) in options {
        let tree = summary(trees, Topology::MaximumCladeCredibility, heights);
        let node = by_clade(&tree)["ab"];
        assert_eq!((node.height, node.posterior, node.height_hpd), (expected, 0.75, Some((1.0, 6.0))));
        assert_eq!(annotation(node, "length"), Some(Annotation::Number(7.0)));
    }
}

#[test]
fn attributes_are_summarised_by_kind() {
    let comments = [
        r#"rate=1.0,place="Lima, Peru",n=1,on=true,xy={1.0,5},history={{1,A,C}},mixed=1,height=99"#,
        r#"rate=-2.0,place=Nan,n=1,on=false,xy={2.0,5},mixed=A"#,
        r#"rate=0,rate=4E0,place="Lima, Peru",n=4,on,xy={6.0,5},mixed=A"#,
        r#"place='Nan', n = 2 ,on=TRUE,xy={-1,5},mixed=true"#,
    ];
    let folder = folder(comments.map(|comment| format!("(a[&{comment}]:1,b:[not a key]1);")).concat());
    let outcome = folder.succeed("annotate in.trees");
    for expected in [
        "(1[&height=0.0,",
        ",rate=1.0,rate_median=1.0,rate_95%_HPD={-2.0,4.0},rate_range={-2.0,4.0},rate_signDistribution={0.333",
        r#",place="Lima, Peru+Nan",place.prob=1.0,place.set={"Lima, Peru","Nan"},place.set.prob={0.5,0.5},"#,
        r#",mixed="A",mixed.prob=0.5,mixed.set={"A","1","true"},mixed.set.prob={0.5,0.25,0.25},"#,
        ",n=2.0,n_median=1.5,",
        ",on=0.75,place",
        ",xy1=2.0,xy1_median=1.5,xy1_95%_HPD={-1.0,6.0},xy1_range={-1.0,6.0},xy1_positiveProb=0.75,xy2=5.0]",
    ] {
        assert!(outcome.stdout.contains(expected), "{expected} in {}", outcome.stdout);
    }
    assert!(outcome.stderr.contains("note: no tree was discarded"));
    assert!(!outcome.stdout.contains("history") && outcome.stderr.contains("`history` is left out"));
    let discrete = folder.succeed("annotate -forceDiscrete in.trees").stdout;
    assert!(discrete.contains(r#",n="1",n.prob=0.5,n.set={"1","2","4"}"#) && discrete.contains(",rate=1.0,"));
}

#[test]
fn rare_clades_get_only_their_posterior() {
    let folder = folder(with_lengths(&("((a,b),c);".repeat(4) + "((a,c),b);")));
    for (flags, is_bare) in [("", true), ("-limitCount 4 -limit 0.8", false), ("-limitcount 0 -limit 0.81", true)] {
        let text = folder.succeed(&format!("annotate {flags} in.trees")).stdout;
        assert_eq!(text.contains(")[&posterior=0.8]:1.0"), is_bare, "{flags}");
    }
}

#[test]
fn a_burn_in_is_in_states_trees_or_a_share_of_each_file() {
    let folder = folder(run_of(10));
    folder.write("other.trees", run_of(20).replace("1 a,\n2 b", "2 a,\n1 b"));
    for (flags, trees, root) in [
        ("-burnin 4000", 6, 8.5),
        ("-burnin 4001", 5, 9.0),
        ("-burninTrees 2", 8, 7.5),
        ("-burnin 1000 -burninTrees 8", 2, 10.5),
        ("--burn-in 0.5 -o - other.trees", 15, 14.0),
    ] {
        let outcome = folder.succeed(&format!("annotate -limitCount 0 {flags} in.trees"));
        assert!(outcome.stderr.contains(&format!("Trees: {trees} ")), "{}", outcome.stderr);
        assert!(outcome.stdout.contains(&format!(",height={root:?},")), "{flags}: {}", outcome.stdout);
    }
}

#[test]
fn a_killed_run_gives_all_its_whole_trees() {
    let whole = folder(run_of(6)).succeed("annotate in.trees");
    let next = "tree STATE_6000 = [&R] ((1:[&rate=0.";
    for (text, is_cut) in [
        (run_of(6).replace("End;\n", ""), false),
        (run_of(6).replace("End;\n", next), true),
        (format!("\u{feff}{}", run_of(6).replace('\n', "\r\n\r\n")), false),
        // What a reader sees when the chain writes over the closing `End;` between two reads.
        (run_of(6).replace("tree STATE_5000", "End;\nSTATE_5000"), false),
    ] {
        let outcome = folder(text).succeed("annotate in.trees");
        assert_eq!(outcome.stdout, whole.stdout);
        assert_eq!(outcome.stderr.contains("ends inside a tree"), is_cut);
    }
}

#[test]
fn a_growing_file_gives_the_summary_of_its_first_trees() {
    let whole = run_of(4000);
    let (start, rest) = whole.split_at(whole.len() / 2);
    let growing = folder(start);
    let mut file = std::fs::File::options().append(true).open(growing.0.path().join("in.trees")).unwrap();
    let outcome = std::thread::scope(|scope| {
        let reader = scope.spawn(|| growing.succeed("annotate in.trees"));
        for piece in rest.as_bytes().chunks(100).take_while(|_| !reader.is_finished()) {
            std::io::Write::write_all(&mut file, piece).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        reader.join().unwrap()
    });
    let trees = outcome.stderr.split(' ').nth(1).unwrap().parse().unwrap();
    assert_eq!(outcome.stdout, folder(run_of(trees)).succeed("annotate in.trees").stdout);
}

#[test]
fn threads_do_not_change_the_result() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let folder = folder((0..2500).map(|_| random_tree(&mut rng).0).collect::<String>());
    let with =
        |threads| folder.succeed(&format!("annotate -type HIPSTR -heights ca -threads {threads} in.trees")).stdout;
    assert_eq!(with(1), with(5));
}

#[test]
fn a_target_keeps_its_topology_even_where_no_tree_has_it() {
    let folder = folder(run_of(5));
    for (target, branch) in [("((a:1,c:1):5,b:6);", ":3.0,"), ("((a,c),b);", ":0.0,")] {
        folder.write("target", target);
        let text = folder.succeed("annotate -target target in.trees").stdout;
        assert!(text.contains(&format!(")[&posterior=0.0]{branch}")), "{text}");
    }
    assert!(folder.refuse("annotate -heights keep -target target in.trees").contains("target:1: a branch"));
}

#[test]
fn awkward_names_read_back() {
    let folder = folder(
        "#NEXUS\ntranslate 1 \"d'Ivoire\", 2 x(1)[2], 3 'São Paulo; <b>', 4 1;\ntree t = ((1:1,2:1):1,(3:1,4:1):1);",
    );
    folder.succeed("annotate in.trees out.tree");
    let mut reader = Reader::open(&folder.0.path().join("out.tree")).unwrap();
    let taxa = reader.next_tree().unwrap().unwrap().taxa;
    let names: Vec<_> = taxa.into_iter().flatten().map(|taxon| reader.taxa()[taxon].as_str()).collect();
    assert_eq!(names, ["d'Ivoire", "x(1)[2]", "São Paulo; <b>", "1"]);
    assert!(folder.read("out.tree").contains("'d''Ivoire'"));
}

#[test]
fn a_deep_ladder_needs_no_stack() {
    let tips = 20_000;
    let ladder = |name: &dyn Fn(usize) -> usize| {
        let rungs: String = (1..tips).map(|tip| format!(",t{}:{tip}):1", name(tip))).collect();
        format!("{}t{}:1{rungs};", "(".repeat(tips - 1), name(0))
    };
    let tree =
        summary(&(ladder(&|tip| tip) + &ladder(&|tip| tips - 1 - tip)), Topology::Hipstr, Heights::CommonAncestor);
    assert_eq!(tree.nodes[tips - 2].height, (1 + tips - 1) as f64 / 2.0);
    tree.write(&mut std::io::sink()).unwrap();
}

#[test]
fn faults_are_named_and_nothing_is_lost() {
    let folder = folder(run_of(3));
    folder.write("old.tree", "precious");
    for (name, text) in [
        ("empty", "#NEXUS\n"),
        ("others", "((a:1,b:1):1,z:2);"),
        ("plain", "((a:1,b:1):1,c:2);"),
        ("bare", "((a:1,b:1):1,c:2);\n((a,b),c);"),
        ("broken", "((a:1,b:1):1,c:2);\n\n((a:1,b:x):1,c:2);"),
        ("knuckle", "(((a:1):1,b:1):1,c:2);"),
        ("huge", "((a:1e308,b:1):1e308,c:2);"),
    ] {
        folder.write(name, text);
    }
    for (arguments, cause) in [
        ("in.trees old.tree", "old.tree"),
        ("-overwrite in.trees ./in.trees", "in.trees: it is also an input"),
        ("-overwrite -target plain in.trees plain", "plain: it is also an input"),
        ("-overwrite broken old.tree", "broken:3: expected a branch length"),
        ("in.trees plain out", "--output"),
        ("absent out", "absent: "),
        (". out", "an ordinary file"),
        ("empty out", "no whole tree"),
        ("bare out", "bare:2: a branch of this tree has no length"),
        ("knuckle out", "a single child"),
        ("huge out", "too large"),
        ("-o out in.trees others", "others: the first file of trees has no taxon `z`"),
        ("-target others in.trees out", "no taxon `z`"),
        ("-burninTrees 3 in.trees out", "leaves none of the 3 trees"),
        ("-burnin 10 plain out", "-burninTrees"),
        ("-type hipstr -heights keep in.trees out", "-type mcc"),
        ("-hpd2D 0.8 in.trees out", "-hpd2D is not supported"),
        ("-ess in.trees out", "-ess is not supported"),
    ] {
        let message = folder.refuse(&format!("annotate {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!((folder.read("old.tree"), folder.read("in.trees")), ("precious".into(), run_of(3)));
    folder.succeed("annotate -overwrite in.trees old.tree");
    assert!(folder.read("old.tree").ends_with(";\nEnd;\n"));
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let folder = folder(run_of(3));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("annotate in.trees").stdout(writer).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

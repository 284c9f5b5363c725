//! `ferine partition`, on simulated genes whose groups are known, and on the primates' genes.

use std::collections::BTreeSet;

use ferine::summary::ess::{Mixing, mean_and_deviation};

use crate::mcmctree::examples;
use crate::support::{Folder, replaced};

/// The genes of each partition, by their first letters.
fn groups(folder: &Folder, scheme: &str) -> BTreeSet<String> {
    let mut groups = std::collections::BTreeMap::<String, String>::new();
    for row in &folder.rows(&format!("partitions/{scheme}/partitions.tsv"))[1..] {
        let (number, gene) = row.split_once('\t').unwrap();
        groups.entry(number.into()).or_default().push_str(&gene[..1]);
    }
    groups.into_values().collect()
}

#[test]
fn the_searches_find_groups_of_like_rates_and_of_like_clocks() {
    let folder = Folder::with("");
    folder.write("even.nwk", "(((a:1,b:1):1,c:2):1,(d:2,e:2):1);");
    folder.write("skewed.nwk", "(((a:4,b:0.3):1,c:0.5):1,(d:0.4,e:3):1);");
    let mut files = String::new();
    for (stem, tree, rate, seed) in [("slow", "even", 0.03, 1), ("fast", "even", 0.09, 2), ("odd", "skewed", 0.2, 3)] {
        folder.succeed(&format!(
            "simulate {stem} --tree {tree}.nwk --plain-names --genes 3 --sites 5000 --rate {rate} --seed {seed}"
        ));
        files.extend((1..=3).map(|gene| format!(" {stem}.gene{gene}.fasta")));
    }
    folder.succeed(&format!("partition --tree even.nwk --noncoding{files}"));
    assert_eq!(groups(&folder, "bic"), ["sss", "fff", "ooo"].map(String::from).into());
    assert_eq!(groups(&folder, "clocks"), ["sssfff", "ooo"].map(String::from).into());
}

#[test]
fn simulated_genes_have_their_classes_and_are_cut_into_codon_positions() {
    let folder = Folder::with("");
    folder.write("t.nwk", "((a:1,b:1):1,c:2);");
    let genes = "--genes 10 --gene-shape 10 --codons 100 --omegas 0,1 --proportions 1,0 --proportions 0,1 --rate 0.1";
    folder.succeed(&format!("simulate g --tree t.nwk --plain-names {genes} --seed 1"));
    assert_eq!(folder.rows("g.substitutions.nwk").into_iter().collect::<BTreeSet<_>>().len(), 10);
    let seconds = |gene: &str| {
        let rows = folder.rows(&format!("g.gene{gene}.fasta"));
        rows[1].bytes().zip(rows[5].bytes()).skip(1).step_by(3).filter(|(a, c)| a != c).count()
    };
    assert!(seconds("05") == 0 && seconds("06") > 5);
    folder.succeed("partition g.gene01.fasta g.gene10.fasta --tree t.nwk --schemes codons,gene-codons");
    let thirds =
        |gene: &str| String::from_iter(folder.rows(&format!("g.gene{gene}.fasta"))[1].chars().skip(2).step_by(3));
    assert!(folder.read("partitions/codons/data.phy").contains(&format!(
        "\n3 200\na  {}{}\n",
        thirds("01"),
        thirds("10")
    )));
    assert_eq!(folder.rows("partitions/gene-codons/partitions.tsv")[3], "3\tg.gene10\t1+2\t200");
}

#[test]
fn every_scheme_is_dated_and_a_broken_calibration_is_pointed_out() {
    let folder = examples();
    folder
        .write("primates.tree", replaced(&folder.read("primates.tree"), &[("'L(0.05,0.1,0.5)'", "'B(0.2,0.3,0.2)'")]));
    let command = "partition nd4.fasta nd5.fasta --noncoding trna.fasta --date mcmctree.ctl";
    let shown = folder.succeed(command).stdout;
    assert!(shown.contains("* t_n17 (Macaca_fuscata + M_sylvanus): under concatenation"), "{shown}");
    let table = folder.rows("partitions/ages.tsv");
    assert_eq!(table.len(), 1 + 6 * 11);
    assert!(folder.read("partitions/gene-codons/mcmc.txt").contains("\tmu5\tsigma2_1"));
    assert!(folder.refuse(command).contains("exists already"));
    folder.succeed(&format!("{command} --resume"));
    assert_eq!(folder.rows("partitions/ages.tsv"), table);
    assert!(
        folder
            .refuse("partition trna.fasta --tree primates.tree")
            .contains("trna.fasta:1: 202 sites are no whole codons")
    );
}

#[test]
fn without_a_control_file_the_unit_of_time_changes_no_age() {
    let folder = Folder::with("");
    folder.write("true.nwk", "(((a:0.3,b:0.3):0.3,c:0.6):0.4,(d:0.5,e:0.5):0.5);");
    folder.succeed("simulate g --tree true.nwk --plain-names --sites 6000 --rate 0.1 --seed 1");
    let [first, second] = [(1.0, "B(0.9,1.1)"), (100.0, "B(90,110)")].map(|(unit, root)| {
        folder.write("fossils.tree", format!("(((a,b),c),(d,e))'{root}';"));
        let said = folder.succeed("partition g.fasta --tree fossils.tree --schemes genes --date --overwrite").stderr;
        let rate: f64 = said.split("mean rate of ").nth(1).unwrap().split(".\n").next().unwrap().parse().unwrap();
        assert!((rate * unit / 0.1 - 1.0).abs() < 0.15, "{rate}");
        let ages = folder.rows("partitions/genes/mcmc.txt").split_off(1);
        Vec::from_iter(ages.iter().map(|row| row.split('\t').nth(3).unwrap().parse::<f64>().unwrap() / unit))
    });
    let [[first, first_error], [second, second_error]] = [first, second].map(|ages| {
        let (mean, deviation) = mean_and_deviation(&ages);
        [mean, deviation / Mixing::of(&ages).unwrap().ess.sqrt()]
    });
    assert!((first - second).abs() < 4.0 * first_error.hypot(second_error) && (first - 0.3).abs() < 0.1);
    folder.succeed("partition g.fasta --schemes genes --date partitions/mcmctree.ctl -o again");
    assert!(folder.refuse("partition g.fasta --date").contains("--tree"));
    folder.write("fossils.tree", "((((a,b),c),(d,e)),unsequenced)'B(9,11)';");
    assert!(folder.refuse("partition g.fasta --tree fossils.tree --date").contains("one side of the root"));
}

//! `ferine combine`.

use crate::support::Folder;

/// Logs and tree files `a` and `b`, sampled every 500 states up to 30,000. Each sample holds its own state.
fn two_runs() -> Folder {
    let folder = Folder::with("");
    for name in ["a", "b"] {
        let states = || (0..=30_000).step_by(500);
        let rows: String = states().map(|state| format!("{state}\t{state}\n")).collect();
        folder.write(&format!("{name}.log"), format!("# BEAST\nstate\tx\n{rows}"));
        let trees: String = states().map(|state| format!("tree STATE_{state} = [&R] (p:{state},q:1);\n")).collect();
        folder.write(&format!("{name}.trees"), format!("#NEXUS\nBegin trees;\n{trees}End;\n"));
    }
    folder
}

/// The new and the old state of each sample, in the combined log and in the combined trees.
fn combined(folder: &Folder, flags: &str) -> [Vec<(u64, u64)>; 2] {
    folder.succeed(&format!("combine -overwrite {flags} a.log b.log out.log"));
    folder.succeed(&format!("combine -overwrite -Trees {flags} a.trees b.trees out.trees"));
    let pair = |(new, old): (&str, &str)| (new.parse().unwrap(), old.parse().unwrap());
    let rows = folder.rows("out.log")[1..].iter().map(|row| pair(row.split_once('\t').unwrap())).collect();
    let tree =
        |line: &str| line.strip_prefix("tree STATE_")?.strip_suffix(",2:1);")?.split_once(" = [&R] (1:").map(pair);
    [rows, folder.read("out.trees").lines().filter_map(tree).collect()]
}

#[test]
fn thinning_takes_the_same_states_from_every_file() {
    let folder = two_runs();
    let kept = [10_000, 15_000, 20_000, 25_000, 30_000].repeat(2);
    let numbered = |first, step| (first..).step_by(step).zip(kept.clone()).collect::<Vec<_>>();
    for (flags, expected) in [
        ("-burnin 10000 -resample 5000", numbered(5000, 5000)),
        ("-burnin 5001 -resample 5000", numbered(5000, 5000)),
        ("-burnin 25% -resample 5000", numbered(5000, 5000)),
        ("-burnin 10000 -resample 5000 -renumber", numbered(0, 1)),
    ] {
        assert_eq!(combined(&folder, flags), [expected.clone(), expected], "{flags}");
    }
}

#[test]
fn states_are_numbered_as_logcombiner_does() {
    let folder = two_runs();
    let old = (0..=30_000).step_by(500).collect::<Vec<u64>>().repeat(2);
    let all: Vec<_> = (0..).step_by(500).zip(old).collect();
    assert_eq!(combined(&folder, ""), [all[1..].to_vec(), all]);
    let last = vec![(500, 29_500), (1000, 30_000), (1500, 29_500), (2000, 30_000)];
    assert_eq!(combined(&folder, "-burnin 29500"), [last.clone(), last]);
}

#[test]
fn columns_are_matched_by_name_and_keep_their_text() {
    let folder = Folder::with("");
    folder.write("a.log", "state\tclock.rate\trootHeight\tplace\n3000000000\t1.0E-15\t2.50\t\"Peru\"\n3000000010\t1");
    let rows = "10\t\"Chad\"\t-Infinity\t5.0E-4\r\n\r\n20\t\"Chad\"\t1.0E7\t4\r\n";
    folder.write("b.log", format!("\u{feff}state\tplace\trootHeight\tclock.rate\t\r\n{rows}"));
    for (flags, expected) in [
        ("", ["1.0E-15\t2.50", "5.0E-4\t-Infinity", "4\t1.0E7"]),
        ("-decimal", ["0.000000000000001\t2.50", "0.0005\t-Infinity", "4\t10000000"]),
        ("-scale 2", ["5e-16\t5.0", "0.00025\t-Infinity", "2.0\t20000000.0"]),
    ] {
        folder.succeed(&format!("combine -overwrite {flags} a.log b.log out.log"));
        let [a, b, c] = expected;
        let rows = format!("10\t{a}\t\"Peru\"\n20\t{b}\t\"Chad\"\n30\t{c}\t\"Chad\"\n");
        assert_eq!(folder.read("out.log"), format!("state\tclock.rate\trootHeight\tplace\n{rows}"));
    }
}

#[test]
fn trees_are_relabelled_to_the_first_table() {
    let folder = Folder::with("");
    let tree = "tree STATE_10 [&lnP=-1.5] = [&R] ((1[&at=\"x,(y:2)\"]:[&rate=2]1.0E-4,2:1)0.9:2,3:3);";
    folder.write(
        "a",
        format!("#NEXUS\nBegin trees;\nTranslate 1 z, 2 \"d'I\", 3 x(1)[2];\n{tree}\ntree STATE_20 = ((1:"),
    );
    folder.write("b", format!("#NEXUS\r\nBegin trees;\r\nTranslate 3 z, 1 'd''I', 2 'x(1)[2]';\r\n{tree}\r\nEnd;\r\n"));
    folder.write("c", "(z:1,\n ('x(1)[2]':2, 'd''I':3):4);");
    let trees = |flags| {
        folder.succeed(&format!("combine -trees -overwrite -renumber {flags} a b c out"));
        let text = folder.read("out");
        let (_, trees) = text.split_once("\t\t1 z,\n\t\t2 'd''I',\n\t\t3 'x(1)[2]'\n\t\t;\n").expect(&text);
        trees.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let annotated = [
        "tree STATE_0 [&lnP=-1.5] = [&R] ((1[&at=\"x,(y:2)\"]:[&rate=2]1.0E-4,2:1)0.9:2,3:3);",
        "tree STATE_1 [&lnP=-1.5] = [&R] ((2[&at=\"x,(y:2)\"]:[&rate=2]1.0E-4,3:1)0.9:2,1:3);",
        "tree STATE_2 = [&R] (1:1,(3:2,2:3):4);",
        "End;",
    ];
    assert_eq!(trees(""), annotated);
    assert_eq!(trees("-strip -decimal -scale 2")[1], "tree STATE_1 = [&R] ((2:0.0002,3:2)0.9:4,1:6);");
}

#[test]
fn a_ladder_of_many_tips_is_copied() {
    let folder = Folder::with("");
    let rungs: String = (2..=100_000).map(|tip| format!(",{tip})")).collect();
    let ladder = format!("{}1{rungs};", "(".repeat(99_999));
    folder.write("a", &ladder);
    folder.succeed("combine -trees a out");
    assert!(folder.read("out").ends_with(&format!("[&R] {ladder}\nEnd;\n")));
}

#[test]
fn bad_input_leaves_every_file_as_it_was() {
    let folder = two_runs();
    folder.write("old", "precious");
    folder.write("more.trees", "(p,(q,r));");
    folder.write("broken.trees", "(p,q);\n(p,q:x);");
    folder.write("more.log", "state\tx\ty\n0\t1\t2\n");
    folder.write("broken.log", "state\tx\n0\t1\n5\t1\n10\t1\n15\n20\t1\n");
    assert!(folder.refuse("combine a.log b.log").contains("exists already"));
    for (arguments, cause) in [
        ("old", "then the file to write"),
        ("a.log old ./old", "also an input"),
        ("a.log absent.log old", "absent.log"),
        ("a.log more.log old", "column `y` is not in a.log"),
        ("a.log broken.log old", "broken.log:5"),
        ("a.trees old", "need -trees"),
        ("-trees a.log old", "no whole sample"),
        ("-trees a.trees more.trees old", "no taxon `r`"),
        ("-trees more.trees a.trees old", "lacks taxon `r`"),
        ("-trees a.trees broken.trees old", "broken.trees:2"),
        ("-resample 750 a.log old", "no multiple of the 500"),
        ("-burnin 30001 a.log old", "no sample is left"),
        ("-scale 2 a.log old", "-scale needs a column"),
    ] {
        let message = folder.refuse(&format!("combine -overwrite {arguments}"));
        assert!(message.contains(cause), "{message}");
        assert_eq!(folder.read("old"), "precious");
    }
}

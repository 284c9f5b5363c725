//! Flags, subcommands, and what happens to the output files.

use std::process::Stdio;

use crate::support::*;

#[test]
fn a_run_writes_beasts_three_files() {
    let folder = Folder::with(BASE);
    let outcome = folder.succeed("-seed 1 -beagle_SSE -beagle_instances 2 --chain-length 250 in.xml");
    assert_eq!(folder.files(), ["in.xml", "out.checkpoint", "out.log", "out.ops", "out.trees"]);
    assert_eq!(folder.rows("out.log")[0], "state\tjoint\tprior\tlikelihood\tkappaPrior\tkappa\troot\ttmrca");
    assert_eq!(folder.column("state"), [0.0, 100.0, 200.0]);
    let joint = folder.column("joint")[0];
    let tree = "((1:[&rate=0.1]1.0,2:[&rate=0.1]1.0):[&rate=0.1]1.0,3:[&rate=0.1]2.0);";
    let trees = folder.read("out.trees");
    assert!(trees.contains(&format!("\ntree STATE_0 [&lnP={joint},joint={joint}] = [&R] {tree}\n")), "{trees}");
    assert!(trees.starts_with("#NEXUS\n") && trees.ends_with(";\nEnd;\n"));
    assert!(folder.read("out.ops").contains("scale(kappa)"));
    assert!(outcome.stdout.contains(&format!("0\t{joint:<12.4}\t-")), "{}", outcome.stdout);
}

#[test]
fn the_seed_alone_fixes_the_output() {
    let folder = Folder::with(BASE);
    let rows = |flags| {
        folder.succeed(&format!("-overwrite {flags} in.xml"));
        folder.rows("out.log")
    };
    assert_eq!(rows("-seed 5 -threads 0"), rows("--seed 5 -threads 3 --operators auto"));
    assert_eq!(rows("-seed 5 -threads 0 --operators as-written"), rows("--seed 5 -threads 3 --operators as-written"));
    assert_ne!(rows("-seed 5"), rows("-seed 5 --operators as-written"));
    assert_ne!(rows("-seed 5"), rows("-seed 6"));
}

#[test]
fn existing_output_is_kept_unless_overwrite_is_given() {
    let folder = Folder::with(BASE);
    folder.write("out.trees", "precious");
    let message = folder.refuse("in.xml");
    assert!(message.contains("out.trees") && message.contains("-overwrite"), "{message}");
    assert_eq!(folder.read("out.trees"), "precious");
    folder.succeed("-prefix x. in.xml");
    assert_eq!(folder.files(), ["in.xml", "out.trees", "x.out.checkpoint", "x.out.log", "x.out.ops", "x.out.trees"]);
}

#[test]
fn one_unwritable_output_prevents_them_all() {
    assert!(Folder::with(edited(&[("out.ops", "absent/out.ops")])).refuse("in.xml").contains("absent/out.ops"));
    assert!(Folder::with(edited(&[("out.trees", "out.log")])).refuse("in.xml").contains("out.log"));
    assert!(Folder::with(BASE).refuse("-save_at 500 -save_stem absent/s in.xml").contains("absent/s"));
}

#[test]
fn working_writes_beside_the_input() {
    let (input, elsewhere) = (Folder::with(BASE), Folder::with(""));
    assert!(elsewhere.command("-working").arg(input.0.path().join("in.xml")).output().unwrap().status.success());
    assert_eq!((input.files().len(), elsewhere.files().len()), (5, 1));
}

#[test]
#[cfg(unix)]
fn a_failed_write_is_named_and_leaves_whole_records() {
    let folder = Folder::with(edited(&[(r#"logEvery="100""#, r#"logEvery="1""#)]));
    let limited = r#"ulimit -f 16; exec "$0" in.xml"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", limited, env!("CARGO_BIN_EXE_ferine")]).current_dir(&folder.0).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out."));
    assert!(folder.read("out.log").ends_with('\n'));
    assert!(folder.read("out.trees").ends_with(";\nEnd;\n"));
}

#[test]
fn a_closed_pipe_is_a_failure_and_not_a_crash() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = Folder::with(BASE).command("in.xml").stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn flags_that_are_not_implemented_are_named() {
    for (flags, cause) in [("-mc3_chains 4", "-mc3_chains"), ("-sed 1", "--seed"), ("--dialect 2", "1.10")] {
        let outcome = Folder::with(BASE).run(&format!("{flags} in.xml"));
        assert!(outcome.code == Some(2) && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    assert!(Folder::with("").succeed("-version").stdout.contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn check_describes_without_writing() {
    let folder = Folder::with(BASE);
    let description = folder.succeed("check in.xml").stdout;
    assert!(["3 taxa", "8 sites", "HKY", "strict", "out.log"].iter().all(|fact| description.contains(fact)));
    assert_eq!(folder.files(), ["in.xml"]);
}

#[test]
fn examples_are_listed_written_and_run() {
    let folder = Folder::with("");
    assert!(folder.succeed("example").stdout.contains("primates"));
    folder.succeed("example primates --write");
    assert_eq!(folder.read("primates.xml"), include_str!("../../xml-examples/primates.xml"));
    assert!(folder.refuse("example primates --write").contains("primates.xml"));
    folder.succeed("example dengue -seed 1 --chain-length 0");
    assert_eq!(folder.rows("dengue.log").len(), 2);
    assert!(folder.refuse("example dengu").contains("did you mean `dengue`?"));
}

#[test]
fn an_example_brings_the_trees_that_it_reads_and_replaces_no_others() {
    let (folder, trees) = (Folder::with(BASE), "yellow-fever-sample.trees");
    folder.write(trees, "mine");
    assert!(folder.refuse("example yellow-fever-trees").contains(trees));
    assert_eq!(folder.read(trees), "mine");
    let folder = Folder::with(BASE);
    folder.succeed("example yellow-fever-trees --write");
    folder.succeed("yellow-fever-trees.xml -seed 1 --chain-length 0");
    folder.succeed("example yellow-fever-trees -seed 1 --chain-length 0 -prefix again.");
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let folder = Folder::with("");
    assert!(folder.succeed("completions bash").stdout.contains("--until-ess"));
    folder.succeed("manual man1");
    assert!(folder.read("man1/ferine.1").contains("bets") && folder.read("man1/ferine-bets.1").contains("clock"));
}

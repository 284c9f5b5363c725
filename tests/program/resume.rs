//! Checkpoints: a run that is stopped, cut or extended writes what an unbroken one does.

use std::fs;

use crate::kill::{interrupt, saves};
use crate::support::{BASE, Folder, edited, replaced};

const RELAXED: &str = include_str!("../../xml-examples/dengue-relaxed.xml");
const EVIDENCE: &str = include_str!("../../xml-examples/dengue-evidence.xml");

/// Each output, without the lines that give the date, the command and the time taken.
fn outputs(folder: &Folder) -> Vec<(String, Vec<String>)> {
    let names = folder.files().into_iter().filter(|name| name.ends_with(".log") || name.ends_with(".trees"));
    names.map(|name| (name.clone(), folder.rows(&name))).collect()
}

fn unbroken(xml: &str, arguments: &str) -> Vec<(String, Vec<String>)> {
    let folder = Folder::with(xml);
    folder.succeed(arguments);
    outputs(&folder)
}

#[test]
fn a_killed_chain_resumes_exactly() {
    for arguments in
        ["--chain-length 60000", "--chain-length 60000 --operators as-written", "--chains 2 --until-ess 110"]
    {
        let (folder, arguments) = (Folder::with(RELAXED), format!("in.xml -seed 1 {arguments}"));
        let resume = format!("{arguments} --resume --checkpoint-every 0.005");
        for (signal, seed) in ["KILL", "TERM", "KILL", "INT", "KILL"].into_iter().zip(1..) {
            let kind = if arguments.contains("--chains") {
                "dengue-relaxed.chains.checkpoint"
            } else {
                "dengue-relaxed.checkpoint"
            };
            let has_saved = saves(&folder, kind, "state");
            assert!(interrupt(&folder, &resume, signal, seed, has_saved) || seed > 2);
        }
        assert!(folder.succeed(&resume).stderr.contains("Continuing from state"));
        assert!(outputs(&folder) == unbroken(RELAXED, &arguments), "{arguments}");
    }
}

#[test]
fn a_killed_path_resumes_exactly_and_so_do_its_units() {
    let arguments = "in.xml -seed 1 --chain-length 6000";
    let (folder, expected) = (Folder::with(EVIDENCE), unbroken(EVIDENCE, arguments));
    assert!(expected.iter().any(|(name, _)| name.ends_with(".mle.log")));
    let resume = format!("{arguments} --resume --checkpoint-every 0.002");
    for (signal, seed) in ["KILL", "TERM", "KILL", "TERM"].into_iter().zip(1..) {
        assert!(
            interrupt(&folder, &resume, signal, seed, saves(&folder, "dengue-evidence.checkpoint", "step")) || seed > 2
        );
    }
    for _ in 0..2 {
        assert!(folder.succeed(&resume).stdout.contains("log marginal likelihood"));
        assert!(outputs(&folder) == expected);
    }

    let folder = Folder::with(EVIDENCE);
    let missing = || -> Vec<String> {
        let table = folder.succeed(&format!("{arguments} --list-units")).stdout;
        table.lines().skip(1).map(|line| line.split('\t').nth(1).unwrap().to_owned()).collect()
    };
    let units = missing();
    assert!(folder.refuse(&format!("{arguments} --unit chain1.step1")).contains("its chain's unit first"));
    assert!(folder.refuse(&format!("{arguments} --unit chain2")).contains("no unit `chain2`"));
    for unit in [&units[..1], &units[3..units.len() - 1], &units[..2]].concat() {
        folder.succeed(&format!("{arguments} --unit {unit}"));
    }
    assert_eq!(missing(), ["chain1.step2", "merge"]);
    folder.succeed(&format!("{arguments} --unit merge"));
    assert!(outputs(&folder) == expected && missing() == ["merge"]);
}

#[test]
fn a_finished_run_is_extended_with_its_path() {
    for xml in [RELAXED, EVIDENCE] {
        let folder = Folder::with(xml);
        folder.succeed("in.xml -seed 3 --chain-length 2500");
        assert!(folder.refuse("in.xml --resume --chain-length 2000").contains("cannot shorten"));
        folder.succeed("in.xml --resume --chain-length 5000");
        let is_log = |(name, _): &(String, _)| !name.contains("result");
        let expected = unbroken(xml, "in.xml -seed 3 --chain-length 5000");
        assert!(outputs(&folder).into_iter().filter(is_log).eq(expected.into_iter().filter(is_log)));
    }
}

#[test]
fn logs_that_lost_their_ends_go_back_to_a_checkpoint_that_they_cover() {
    let folder = Folder::after(BASE);
    let expected = outputs(&folder);
    let (log, trees) = (folder.read("out.log"), folder.read("out.trees"));
    folder.write("out.log", &log[..log.len() - 20]);
    folder.write("out.trees", &trees[..trees.rfind("tree STATE").unwrap()]);
    folder.succeed("in.xml --resume");
    assert_eq!(outputs(&folder), expected);
}

#[test]
fn what_has_changed_is_named_and_nothing_is_lost() {
    let folder = Folder::after(BASE);
    let expected = outputs(&folder);
    for (flags, cause) in [("-seed 2", "its seed is 1"), ("--operators as-written", "without `--operators`")] {
        assert!(folder.refuse(&format!("in.xml --resume {flags}")).contains(cause));
    }
    let latest = "out.checkpoint/chain1.state.00000000000000001000.ckpt";
    for (file, cause) in
        [("in.xml", "in.xml has changed"), ("out.log", "out.log has changed"), (latest, "1000.ckpt: it is damaged")]
    {
        let whole = fs::read(folder.0.path().join(file)).unwrap();
        let mut altered = whole.clone();
        *altered.iter_mut().rfind(|byte| **byte == b'1').unwrap() = b'2';
        folder.write(file, altered);
        let message = folder.refuse("in.xml --resume --chain-length 5000");
        assert!(message.contains(cause), "{message}");
        folder.write(file, whole);
        assert_eq!(outputs(&folder), expected);
    }
}

#[test]
fn a_second_process_and_a_fresh_start_leave_a_running_job_alone() {
    let folder = Folder::with(edited(&[("fileName=", r#"overwrite="true" fileName="#)]));
    let mut has_saved = saves(&folder, "out.checkpoint", "state");
    let is_refused = || {
        has_saved()
            && ["-overwrite", "--resume"].iter().all(|flag| {
                let message = folder.refuse(&format!("in.xml {flag}"));
                assert!(message.contains("another process is writing out.checkpoint"), "{message}");
                true
            })
    };
    assert!(interrupt(&folder, "in.xml --chain-length 9000000000", "TERM", 1, is_refused));
    assert!(folder.refuse("in.xml").contains("has not finished"));
    folder.succeed("in.xml -overwrite");
    fs::remove_dir_all(folder.0.path().join("out.checkpoint")).unwrap();
    assert!(folder.refuse("in.xml --resume").contains("out.log has no checkpoint"));
}

#[test]
fn a_full_disk_leaves_the_last_checkpoint_usable() {
    let (folder, arguments) = (Folder::with(BASE), "in.xml -seed 1 --chain-length 100000");
    let limited = format!("ulimit -f 32; exec {} {arguments} --checkpoint-every 0", env!("CARGO_BIN_EXE_ferine"));
    let output = std::process::Command::new("sh").args(["-c", &limited]).current_dir(&folder.0).output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot write out."));
    assert!(folder.succeed(&format!("{arguments} --resume")).stderr.contains("Continuing from state"));
    assert_eq!(outputs(&folder), unbroken(BASE, arguments));
}

#[test]
fn states_beyond_32_bits_keep_their_numbers() {
    let folder = Folder::with(BASE);
    folder.succeed("in.xml -seed 1 -prefix first. -save_state s");
    folder.write("s", replaced(&folder.read("s"), &[("state\t1000", "state\t5000000000")]));
    folder.succeed("in.xml -load_state s -save_state s");
    folder.succeed("in.xml -load_state s --resume --chain-length 2000");
    let states = folder.column("state");
    assert_eq!((states[0], states[states.len() - 1], states.len()), (5e9, 5e9 + 2000.0, 21));
}

#[test]
fn no_other_command_destroys_or_adopts_a_job() {
    let folder = Folder::with(include_str!("checkpoints/1/in.xml"));
    folder.succeed("in.xml -seed 1");
    let expected = outputs(&folder);
    let kept = || outputs(&folder).into_iter().filter(|(name, _)| name.starts_with("out")).collect::<Vec<_>>();
    folder.succeed("in.xml --chains 2");
    assert!(folder.refuse("in.xml --list-units --chain-length 2000").contains("another --chain-length"));
    assert_eq!(folder.succeed("in.xml --list-units --chain-length 1000").stdout.lines().count(), 2);
    let path = folder.read("out.mle.log");
    folder.write("out.mle.log", &path[..path.len() - 300]);
    folder.succeed("in.xml --resume");
    assert_eq!(kept(), expected);
    fs::remove_file(folder.0.path().join("out.checkpoint/job.ckpt")).unwrap();
    assert!(folder.refuse("in.xml --resume -overwrite").contains("job.ckpt: it is gone"));
    assert_eq!(kept(), expected);
}

/// Each folder of `checkpoints` holds a released format, and is never changed.
#[test]
fn stored_checkpoints_still_open() {
    for stored in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/program/checkpoints")).unwrap() {
        let folder = Folder::with("");
        let from = stored.unwrap().path().join(".");
        assert!(std::process::Command::new("cp").arg("-R").args([&from, folder.0.path()]).status().unwrap().success());
        let before = folder.read("out.log");
        let said = folder.succeed("in.xml --resume").stdout;
        assert!(said.contains("log marginal likelihood") && folder.read("out.log") == before, "{said}");
        folder.succeed("in.xml --resume --chain-length 3000");
        assert!(folder.read("out.log").starts_with(&before) && folder.rows("out.log").len() == 32);
    }
}

#[test]
fn chains_differ_stop_together_and_are_compared() {
    let folder = Folder::with(BASE);
    let said = folder.succeed("in.xml -seed 1 -prefix x. --chains 3 --until-ess 400").stderr;
    assert!(
        said.contains("highest R-hat 1.0") && said.contains("clades' support") && !said.contains("ESS below"),
        "{said}"
    );
    let [first, second] = ["x.chain1.out.log", "x.chain2.out.log"].map(|name| folder.rows(name));
    assert!(first.len() == second.len() && first.len() > 150 && first[5..] != second[5..]);
    let alone = folder.succeed("in.xml -seed 1 --chain-length 2000").stderr;
    assert!(alone.contains("ESS below 200: ") && alone.contains("--resume --until-ess 200"), "{alone}");
    assert_eq!(folder.rows("out.log")[..], first[..22]);
}

#[test]
fn a_parameter_that_never_moves_is_named() {
    let narrow =
        r#"<uniformPrior lower="1.9999999999" upper="2.0000000001"><parameter idref="kappa"/></uniformPrior></prior>"#;
    let stuck = edited(&[("</prior>", narrow), (r#"id="kappa" value="1.0""#, r#"id="kappa" value="2.0""#)]);
    let arguments = "in.xml -seed 1 --operators as-written -adaptation_off --chain-length 10000";
    assert!(Folder::with(stuck).succeed(arguments).stderr.contains("operators should: kappa\n"));
    assert!(!Folder::with(BASE).succeed(arguments).stderr.contains("never moved"));
}

//! Every `ferine` command that the README or a page of the manual shows, in the page's order and through a shell.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command, sync::LazyLock};

use crate::support::{BASE, Folder, edited};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The log and the trees of a chain that is longer than any burn-in in the manual.
static RUN: LazyLock<[String; 2]> = LazyLock::new(|| {
    let folder = Folder::after(edited(&[(r#"chainLength="1000""#, r#"chainLength="200000""#)]));
    let stretch = |line: &str| match line.find(['\t', '[']) {
        Some(end) if line[..end].trim_end().ends_with("00") => {
            format!("{}0{}\n", line[..end].trim_end(), &line[line[..end].trim_end().len()..])
        }
        _ => format!("{line}\n"),
    };
    ["out.log", "out.trees"].map(|name| folder.read(name).lines().map(stretch).collect())
});

fn source(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// A small stand-in for each file that the manual supposes its reader to have.
fn supply(folder: &Folder, name: &str) {
    let fasta = || {
        let rows = [("a|2001", "ACGT"), ("b|2004", "ACGA"), ("c|2008", "ATGA"), ("d|2012", "GTGA")];
        rows.map(|(name, letters)| format!(">{name}\n{letters}{}\n", "ACGT".repeat(20))).concat()
    };
    let content = match name {
        "analysis.xml" | "run.xml" | "a.xml" => BASE.into(),
        "run.log" | "a.log" | "b.log" | "beast/run.log" | "ferine/run.log" => RUN[0].clone(),
        "run.trees" | "a.trees" | "b.trees" | "chain1.trees" | "chain2.trees" => RUN[1].clone(),
        "flu.fasta" | "cov.fasta" => fasta(),
        "dates.tsv" | "metadata.tsv" => "name\tdate\na|2001\t2001\nb|2004\t2004\nc|2008\t2008\nd|2012\t2012\n".into(),
        "primates.nex" => {
            "#NEXUS\nbegin data; dimensions ntax=3 nchar=4; matrix\na ACGT\nb ACGA\nc ATGA\n; end;\n".into()
        }
        "fossils.tree" => source("dating-examples/primates.tree"),
        "mine.nwk" => "((a:1,b:1):1,c:2);".into(),
        "analysis.ctl" => {
            ["primates.phy", "primates.tree"]
                .iter()
                .for_each(|it| folder.write(it, source(&format!("dating-examples/{it}"))));
            source("dating-examples/approximate.ctl").replace("nsample = 4000", "nsample = 200")
        }
        "genes/*.fasta" => {
            fs::create_dir(folder.0.path().join("genes")).unwrap();
            return folder.write("genes/nd5.fasta", source("dating-examples/nd5.fasta"));
        }
        _ => return,
    };
    fs::create_dir_all(folder.0.path().join(name).parent().unwrap()).unwrap();
    folder.write(name, content);
}

/// Runs a page's commands, and returns their number.
fn follow(page: &Path) -> usize {
    let (text, folder) = (fs::read_to_string(page).unwrap(), Folder::with(""));
    let flowing = text.replace('\n', " ");
    for examples in flowing.split("In a copy of `").skip(1).filter_map(|rest| rest.split('`').next()) {
        for entry in fs::read_dir(Path::new(ROOT).join(examples)).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
    }
    folder.write("sbatch", "#!/bin/sh\necho 1\n");
    fs::set_permissions(folder.0.path().join("sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_ferine")).parent().unwrap();
    let path = format!("{}:{}:/usr/bin:/bin", programs.display(), folder.0.path().display());

    let commands: Vec<_> = text.lines().map(str::trim_start).filter(|line| line.starts_with("ferine ")).collect();
    for line in &commands {
        line.split(' ').filter(|word| !folder.0.path().join(word).exists()).for_each(|word| supply(&folder, word));
        // The one command that is meant to take long.
        let line = line.replace("200000000", "20000");
        let output = Command::new("sh").args(["-c", &line]).env("PATH", &path).current_dir(&folder.0).output().unwrap();
        assert!(output.status.success(), "{}: {line}\n{}", page.display(), String::from_utf8_lossy(&output.stderr));
    }
    commands.len()
}

#[test]
fn the_readmes_commands_run() {
    assert!(follow(&Path::new(ROOT).join("README.md")) > 5);
}

#[test]
fn the_manuals_commands_run() {
    let files = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    assert!(pages.map(|page| follow(&page)).sum::<usize>() > 30);
}

//! Stopping the program at arbitrary moments.

use std::process::{Command, Stdio};
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use crate::support::Folder;

/// Starts a command, waits for a condition and a little more, and sends it a signal. Tells whether that ended it.
pub fn interrupt(
    folder: &Folder,
    arguments: &str,
    signal: &str,
    seed: u64,
    mut is_ready: impl FnMut() -> bool,
) -> bool {
    let mut child = folder.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !is_ready() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    std::thread::sleep(Duration::from_micros(ferine::sampler::Rng::seed_from_u64(seed).random_range(0..20_000)));
    if child.try_wait().unwrap().is_none() {
        Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]).status().unwrap();
    }
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), None | Some(0)) || said.contains("with --resume to go on"), "{said}");
    !output.status.success()
}

/// A condition that holds once a checkpoint whose name holds some text has been written anew.
pub fn saves<'a>(folder: &'a Folder, checkpoints: &'a str, text: &'a str) -> impl FnMut() -> bool + 'a {
    let latest = move || {
        let entries = std::fs::read_dir(folder.0.path().join(checkpoints)).into_iter().flatten().flatten();
        let wanted = entries
            .filter(|entry| entry.file_name().to_str().is_some_and(|it| it.contains(text) && it.ends_with(".ckpt")));
        wanted.filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
    };
    let before = latest();
    move || latest() > before
}

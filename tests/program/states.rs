//! Saving and loading state files.

use crate::support::*;

fn relaxed() -> String {
    edited(&[RELAXED_CLOCK, MOVING_CATEGORIES])
}

#[test]
fn a_saved_state_loads_as_the_row_and_tree_that_it_was() {
    let folder = Folder::with(relaxed());
    folder.succeed("-seed 1 -save_every 400 -save_stem s in.xml");
    assert_eq!(folder.files()[5..], ["s_400", "s_800"]);
    folder.succeed("-seed 9 -load_state s_400 --chain-length 100 -prefix 2 in.xml");
    let (first, second) = (folder.rows("out.log"), folder.rows("2out.log"));
    assert_eq!(second[1], first[5]);
    assert!(second[2].starts_with("500\t") && second.len() == 3);
    let tree = |name| folder.rows(name).into_iter().find(|line| line.starts_with("tree STATE_400 ")).unwrap();
    assert_eq!(tree("2out.trees"), tree("out.trees"));
}

#[test]
fn without_a_seed_a_loaded_chain_of_the_files_operators_goes_on_as_it_would_have() {
    let folder = Folder::with(relaxed());
    folder.succeed("-seed 1 --operators as-written -save_at 400 -save_state s in.xml");
    folder.succeed("-load_state s --operators as-written --chain-length 600 -prefix 2 in.xml");
    assert_eq!(folder.rows("2out.log")[1..], folder.rows("out.log")[5..]);
}

#[test]
fn the_file_can_ask_for_checkpoints() {
    let checkpoint = r#"<logCheckpoint checkpointEvery="300" checkpointFinal="1000" fileName="c"/></mcmc>"#;
    let folder = Folder::after(edited(&[("</mcmc>", checkpoint)]));
    assert!(folder.read("c").contains("\nstate\t1000\n"));
}

/// A state in the layout that must stay loadable, on the tree `((c:1,a:1):1,b:2)` with the tips in another order.
const STORED: &str = include_str!("three-taxa.state");

#[test]
fn a_stored_state_is_matched_by_name() {
    let folder = Folder::with(BASE);
    folder.write("s", STORED.replace('\n', "\r\n"));
    folder.succeed("-load_state s --chain-length 0 in.xml");
    let reordered = |site: &&str| format!("{}{}{}", &site[2..], &site[..1], &site[1..2]);
    let expected = SITES.iter().map(|site| site_probability(&reordered(site), 0.2).ln()).sum();
    assert_close(folder.column("likelihood")[0], expected);
    assert_eq!((folder.column("state"), folder.column("tmrca")), (vec![2.5e9], vec![2.0]));
}

#[test]
fn a_taxon_may_end_in_a_space() {
    let folder = Folder::with(BASE.replace(r#""a""#, r#""a ""#).replace("(a:", "('a ':"));
    folder.succeed("-seed 1 -save_state s in.xml");
    assert!(folder.read("s").contains("\ta \n"));
    folder.succeed("-load_state s -prefix 2 in.xml");
}

#[test]
fn a_state_of_another_model_needs_force_resume() {
    let folder = Folder::with(edited(&[(r#"mean="2.0""#, r#"mean="5.0""#)]));
    folder.write("s", STORED);
    assert!(folder.refuse("-load_state s in.xml").contains("-force_resume"));
    folder.succeed("-load_state s -force_resume in.xml");
}

#[test]
fn damaged_states_are_refused_even_by_force() {
    let folder = Folder::with(BASE);
    for (state, cause) in [
        (STORED[..STORED.len() - 7].to_owned(), "line "),
        (STORED.replace("\tkappa\t", "\tkapa\t"), "`kappa`"),
        (STORED.replace("\tb\n", "\tz\n"), "`z`"),
        (STORED.replace("3\t4\t0", "3\t3\t0"), "tree"),
        (STORED.replace("4\t2.0", "4\t0.5"), "tree"),
        (BASE.to_owned(), "line 1"),
    ] {
        folder.write("s", state);
        let message = folder.refuse("-load_state s -force_resume in.xml");
        assert!(message.contains(cause), "{message}");
    }
}

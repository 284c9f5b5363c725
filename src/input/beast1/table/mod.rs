//! Every element that can be read. A new model is one line in its family's list, and one in `docs/elements.md`.

mod chains;
mod data;
mod dating;
mod parameters;
mod tree_priors;

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
};

/// An element that builds something.
pub struct Entry {
    /// Its names, separated by spaces. As in BEAST, their letter case does not matter.
    names: &'static str,
    /// Its attributes besides `id`. After a `|` come those that are accepted and have no effect.
    pub attributes: &'static str,
    pub read: fn(&mut Reader, &Node) -> Read<Object>,
}

const fn on(names: &'static str, attributes: &'static str, read: fn(&mut Reader, &Node) -> Read<Object>) -> Entry {
    Entry { names, attributes, read }
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    [parameters::ENTRIES, data::ENTRIES, tree_priors::ENTRIES, dating::ENTRIES, chains::ENTRIES].into_iter().flatten()
}

/// Wrappers, which mean something only to their parent, with their attributes.
fn parts() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    [parameters::PARTS, data::PARTS, tree_priors::PARTS, dating::PARTS, chains::PARTS].into_iter().flatten()
}

/// Wrappers that can hold a number as text.
const NUMBER_PARTS: &str = "mean stdev mu sigma precision shape scale lower upper";

/// The reader of the element of this name.
pub fn entry(name: &str) -> Option<&'static Entry> {
    entries().find(|entry| entry.names.split(' ').any(|known| known.eq_ignore_ascii_case(name)))
}

/// The attributes of the wrapper of this name.
pub fn part_attributes(name: &str) -> Option<&'static str> {
    parts().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, attributes)| attributes)
}

/// Whether text means anything in the element of this name.
pub fn holds_text(name: &str) -> bool {
    let mut names = ["sequence", "newick", "attr", "report"].into_iter().chain(NUMBER_PARTS.split(' '));
    names.any(|known| known.eq_ignore_ascii_case(name))
}

/// The name of every element that builds something.
pub fn supported_elements() -> impl Iterator<Item = &'static str> {
    entries().flat_map(|entry| entry.names.split(' '))
}

/// Those names, and the wrappers'.
pub fn known_names() -> impl Iterator<Item = &'static str> {
    supported_elements().chain(parts().flat_map(|(names, _)| names.split(' ')))
}

//! BEAST 2's `$(name)` and `$(name=default)`, which stand for text.

use std::{borrow::Cow, collections::HashMap};

/// Each `$(…)` in a text, with its start. A name is short, so an unclosed one costs little.
fn uses(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memmem::find_iter(text.as_bytes(), "$(").filter_map(|start| {
        let rest = &text[start + 2..];
        let end = rest.find(['(', ')', '"', '<'])?;
        rest[end..].starts_with(')').then(|| (start, &rest[..end]))
    })
}

/// Replaces the names that have a value or, anywhere in the text, a default. The others stay.
pub fn substitute<'t>(text: &'t str, values: &[(impl AsRef<str>, impl AsRef<str>)]) -> Cow<'t, str> {
    let mut known = HashMap::new();
    for (name, default) in uses(text).filter_map(|(_, inside)| inside.split_once('=')) {
        known.entry(name).or_insert(default);
    }
    known.extend(values.iter().map(|(name, value)| (name.as_ref(), value.as_ref())));
    let (mut out, mut copied) = (String::new(), 0);
    for (start, inside) in uses(text) {
        if let Some(value) = known.get(inside.split_once('=').map_or(inside, |(name, _)| name)) {
            out.extend([&text[copied..start], value]);
            copied = start + inside.len() + 3;
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// The first name that is still in a text.
pub fn undefined(text: &str) -> Option<&str> {
    uses(text).map(|(_, name)| name).find(|&name| name != "tree")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_go_before_defaults_and_unknown_names_stay() {
        let text = "$(a) $(a=1) $(b=2) $(b) $(c) $(d $(a)";
        assert_eq!(substitute(text, &[("b", "$(a)")]), "1 1 $(a) $(a) $(c) $(d 1");
    }
}

//! BEAST 2's `$(name)` and `$(name=default)`, which stand for text.

use std::{borrow::Cow, collections::HashMap};

use super::{Problem, Span, limits::MAX_DEFINED_BYTES};

/// Each `$(…)` in a text, with its start. A name is short, so an unclosed one costs little.
fn uses(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memmem::find_iter(text.as_bytes(), "$(").filter_map(|start| {
        let rest = &text[start + 2..];
        let end = rest.find(['(', ')', '"', '<'])?;
        rest[end..].starts_with(')').then(|| (start, &rest[..end]))
    })
}

/// Each use of a name that has a value or, anywhere in the text, a default, with what it stands for.
fn replacements<'a>(text: &'a str, values: &'a [(impl AsRef<str>, impl AsRef<str>)]) -> Vec<(Span, &'a str)> {
    let (all, mut known) = (Vec::from_iter(uses(text)), HashMap::new());
    if all.is_empty() {
        return Vec::new();
    }
    for (name, default) in all.iter().filter_map(|(_, inside)| inside.split_once('=')) {
        known.entry(name).or_insert(default);
    }
    known.extend(values.iter().map(|(name, value)| (name.as_ref(), value.as_ref())));
    let replacement = |(start, inside): (usize, &str)| {
        let value = known.get(inside.split_once('=').map_or(inside, |(name, _)| name))?;
        Some((start..start + "$()".len() + inside.len(), *value))
    };
    all.into_iter().filter_map(replacement).collect()
}

/// The use at which the values pass a number of bytes.
fn excess(replacements: &[(Span, &str)], most: usize) -> Option<Span> {
    let mut bytes = 0;
    let is_past = |(_, value): &&(Span, &str)| {
        bytes += value.len();
        bytes > most
    };
    replacements.iter().find(is_past).map(|(span, _)| span.clone())
}

/// Replaces the names that have a value or a default, unless that takes more than `most` bytes. The others stay.
pub(super) fn substitute_within<'t>(
    text: &'t str,
    values: &[(impl AsRef<str>, impl AsRef<str>)],
    most: usize,
) -> Option<Cow<'t, str>> {
    let replacements = replacements(text, values);
    if excess(&replacements, most).is_some() {
        return None;
    }
    let (mut out, mut copied) = (String::new(), 0);
    for (span, value) in replacements {
        out.extend([&text[copied..span.start], value]);
        copied = span.end;
    }
    Some(if copied == 0 { text.into() } else { (out + &text[copied..]).into() })
}

/// Replaces the names that have a value or a default. A text that would grow too large stays, for its reader to refuse.
pub fn substitute<'t>(text: &'t str, values: &[(impl AsRef<str>, impl AsRef<str>)]) -> Cow<'t, str> {
    substitute_within(text, values, MAX_DEFINED_BYTES).unwrap_or(text.into())
}

/// Refuses a text whose defaults stand for too much.
pub(super) fn check(text: &str) -> Result<(), Problem> {
    let fault = |span| Problem::error(span, format!("by here, `$(…)` stands for more than {MAX_DEFINED_BYTES} bytes"));
    excess(&replacements(text, &[("", ""); 0]), MAX_DEFINED_BYTES).map(fault).map_or(Ok(()), Err)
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

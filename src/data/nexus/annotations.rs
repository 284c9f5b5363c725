//! The keys and values in a comment such as `[&rate=0.1,place="Lima",position={1.5,2}]`.

use crate::data::tokens::byte_set;

/// What a key is set to.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number written without a point or an exponent.
    Integer(i32),
    /// Any other number.
    Real(f64),
    /// `true` or `false`. A key without a value is true.
    Boolean(bool),
    /// Anything in quotes, without them, or a bare word.
    Text(&'a str),
    /// Numbers in braces.
    Numbers(Vec<f64>),
    /// Anything else in braces, such as a history of substitutions.
    List,
}

/// The pairs in a comment, given without its brackets. One that does not start with a single `&` has none.
pub fn pairs(comment: &str) -> impl Iterator<Item = (&str, Value<'_>)> {
    let mut rest = comment.strip_prefix('&').filter(|rest| !rest.starts_with('&')).unwrap_or_default();
    let pairs = std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (key, has_value) = next_field(&mut rest, b'=');
        let value = if has_value { Value::parse(next_field(&mut rest, b',').0) } else { Value::Boolean(true) };
        Some((unquoted(key).unwrap_or(key), value))
    });
    pairs.filter(|(key, _)| !key.is_empty())
}

/// `name` without the characters that would end a key or its comment.
pub fn key(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c.is_control() || "[]{},=;:'\"".contains(c), "_")
}

/// Consumes the text up to a comma or `separator` outside quotes and braces, and says whether the latter ended it.
fn next_field<'a>(rest: &mut &'a str, separator: u8) -> (&'a str, bool) {
    const MATTERS: [bool; 256] = byte_set(b"\"'{},=");
    let (text, mut quote, mut depth) = (*rest, None, 0usize);
    for (at, byte) in text.bytes().enumerate().filter(|&(_, byte)| MATTERS[usize::from(byte)]) {
        match (quote, byte) {
            (Some(mark), _) => quote = (byte != mark).then_some(mark),
            // An apostrophe inside a bare word opens nothing.
            (_, b'"' | b'\'') if at == 0 || b" {,'".contains(&text.as_bytes()[at - 1]) => quote = Some(byte),
            (_, b'{') => depth += 1,
            (_, b'}') => depth = depth.saturating_sub(1),
            _ if depth == 0 && (byte == b',' || byte == separator) => {
                *rest = &text[at + 1..];
                return (text[..at].trim_ascii(), byte == separator);
            }
            _ => {}
        }
    }
    *rest = "";
    (text.trim_ascii(), false)
}

fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|mark| text.strip_prefix(mark)?.strip_suffix(mark))
}

/// A number as Java reads it, to which `Nan` and `inf` are words.
fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite() || ["NaN", "Infinity", "-Infinity"].contains(&text))
}

impl<'a> Value<'a> {
    fn parse(text: &'a str) -> Self {
        if let Ok(integer) = text.parse() {
            Self::Integer(integer)
        } else if let Some(number) = number(text) {
            Self::Real(number)
        } else if let Some(items) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
            let numbers: Option<_> = items.split(',').map(|item| number(item.trim_ascii())).collect();
            numbers.map_or(Self::List, Self::Numbers)
        } else if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            Self::Boolean(text.eq_ignore_ascii_case("true"))
        } else {
            Self::Text(unquoted(text).unwrap_or(text))
        }
    }
}

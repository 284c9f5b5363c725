//! How BEAST 2 orders a log's columns, and shortens their labels.

use std::collections::HashMap;

/// The order that keeps ids with the same part before a dot together, where the first of them stands.
pub fn smart_order<'a>(ids: &[&'a str]) -> Vec<usize> {
    let parts = |id: &'a str| id.split_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((id, ""));
    let first: HashMap<_, _> = ids.iter().enumerate().rev().map(|(place, id)| (parts(id).0, place)).collect();
    let mut order: Vec<_> = (0..ids.len()).collect();
    order.sort_by_key(|&place| (first[parts(ids[place]).0], parts(ids[place]).1));
    order
}

/// Removes what all names of partitions, of clocks (`.c:`), of trees (`.t:`) and of site models (`.s:`) start with.
pub fn sanitise(labels: &mut [&mut String]) {
    let mut shared: HashMap<String, String> = HashMap::new();
    for (_, rest) in labels.iter().filter_map(|label| label.split_once('.')) {
        let (kind, name) = if rest.get(1..2) == Some(":") { rest.split_at(2) } else { ("", rest) };
        let known = shared.entry(kind.into()).or_insert(name.into());
        *known = known.chars().zip(name.chars()).take_while(|(old, new)| old == new).map(|(old, _)| old).collect();
        known.retain(|letter| !kind.is_empty() || !"()".contains(letter));
    }
    for label in labels {
        for (kind, name) in ["", "c:", "t:", "s:"].into_iter().filter_map(|kind| shared.get_key_value(kind)) {
            **label = label.replace(&format!(".{kind}{name}"), ".");
        }
        **label = label.replace("..", ".");
        label.truncate(label.strip_suffix('.').unwrap_or(label).len());
    }
}

//! Kinds of data, and the traits that taxa carry.

use std::{collections::HashSet, sync::Arc};

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    sequences::Sites,
    taxa::{Taxa, listed},
};
use crate::{
    data::{alignment::Alignment, alphabet::Alphabet, patterns::Patterns},
    input::Problem,
};

/// The kind of data that an element names, by attribute or by child.
pub fn data_type(node: &Node) -> Read<Option<Arc<Alphabet>>> {
    type Maker = fn() -> Arc<Alphabet>;
    let known: [(_, Maker); 5] = [
        ("nucleotide", Alphabet::nucleotides),
        ("amino acid", Alphabet::amino_acids),
        ("aminoAcid", Alphabet::amino_acids),
        ("binary", Alphabet::binary),
        ("twoStates", Alphabet::binary),
    ];
    Ok(node.choice("dataType", &known)?.map(|alphabet| alphabet()).or_else(|| node.first()))
}

/// Refuses a part of an element that is for another kind of data than the rest.
pub fn check_same(node: &Node, first: &Alphabet, second: &Alphabet) -> Read<()> {
    let message = || format!("<{}> mixes `{}` data with `{}` data", node.name(), first.name(), second.name());
    if first == second { Ok(()) } else { Err(node.error(message())) }
}

pub fn general(_: &mut Reader, node: &Node) -> Read<Object> {
    let mut codes = HashSet::new();
    let mut code = |part: &Node| {
        let code = part.text("code").map(str::trim).filter(|code| !code.is_empty());
        match code.ok_or_else(|| part.missing("the attribute `code`"))? {
            code if code.contains(|letter: char| letter.is_control() || "\"[]".contains(letter)) => {
                Err(part.error_at("code", "a tree file cannot hold a code with `\"`, `[`, `]`, a tab or a line break"))
            }
            code if !codes.insert(code.to_owned()) => Err(part.error_at("code", format!("`{code}` is defined twice"))),
            code => Ok(code.to_owned()),
        }
    };
    let states = node.parts("state").map(&mut code).collect::<Read<Vec<_>>>()?;
    if states.len() < 2 {
        return Err(node.missing("at least two <state> elements"));
    }
    let mut others = Vec::new();
    for (element, attribute) in [("alias", "state"), ("ambiguity", "states")] {
        for part in node.parts(element) {
            let text =
                part.text(attribute).ok_or_else(|| part.missing(&format!("the attribute `{attribute}`")))?.trim();
            // Codes of one letter can stand without spaces.
            let members: Vec<String> = match text {
                _ if element == "alias" => vec![text.into()],
                _ if text.contains(char::is_whitespace) => text.split_whitespace().map(Into::into).collect(),
                _ => text.chars().map(Into::into).collect(),
            };
            let unknown = listed(members.iter().filter(|member| !states.contains(member)).map(String::as_str));
            if !unknown.is_empty() || members.is_empty() {
                return Err(part.error_at(attribute, format!("`{attribute}` must name states, unlike {unknown}")));
            }
            others.push((code(part)?, (0..states.len()).filter(|&state| members.contains(&states[state])).collect()));
        }
    }
    let alphabet = Alphabet::new(&node.label(), states, others).map_err(|error| node.error(error.to_string()))?;
    Ok(Object::DataType(alphabet.into()))
}

pub fn attribute_patterns(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("patternCount", 1usize)?;
    let attribute = node.text("attribute").ok_or_else(|| node.missing("the attribute `attribute`"))?;
    let alphabet = data_type(node)?.ok_or_else(|| node.missing("a data type"))?;
    let taxa: Taxa = node.one()?;
    let lacking: Vec<_> = taxa.0.iter().filter(|taxon| taxon.attribute(attribute).is_none()).collect();
    if let Some(first) = lacking.first() {
        let names = listed(lacking.iter().map(|taxon| taxon.name.as_str()));
        let problem =
            Problem::error(first.span.clone(), format!("there is no <attr name=\"{attribute}\"> for {names}"));
        return Err(problem.with_help("`?` stands for an unknown state").into());
    }
    let mut rows = Vec::new();
    for (taxon, value) in taxa.0.iter().filter_map(|taxon| Some((taxon, taxon.attribute(attribute)?))) {
        let Some(code) = alphabet.code(value) else {
            let message =
                format!("`{value}`, the {attribute} of `{}`, is no state of `{}`", taxon.name, alphabet.name());
            let states = alphabet.states().iter().map(String::as_str);
            return Err(Problem::error(taxon.span.clone(), message).with_nearest(value, states).into());
        };
        rows.push(vec![code]);
    }
    reader.describe(node, format_args!("the trait {attribute}, with {} states", alphabet.states().len()));
    let alignment = Alignment { taxa: taxa.names().map(str::to_owned).collect(), rows };
    Ok(Object::Sites(Sites { taxa, patterns: Patterns::in_alphabet(alphabet, &alignment, [0]).into() }))
}

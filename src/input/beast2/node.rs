//! What an object's reader sees: its class and its inputs.

use std::ops::RangeInclusive;

use super::{
    Read,
    graph::{Graph, Input, Object, Value},
};
use crate::input::{Attribute, FromText, Problem, Span};

/// One object of a graph.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    pub graph: &'g Graph<'g>,
    pub index: usize,
}

impl<'g> Node<'g> {
    pub fn object(self) -> &'g Object<'g> {
        &self.graph.objects[self.index]
    }

    /// Its class, without the package. Those of BEAST 2.7 differ from the earlier ones by their packages alone.
    pub fn class(self) -> &'g str {
        self.object().spec.rsplit('.').next().unwrap_or_default().trim()
    }

    pub fn id(self) -> Option<&'g str> {
        self.object().id.as_deref()
    }

    /// What columns and messages call it.
    pub fn label(self) -> String {
        self.id().unwrap_or(self.class()).to_owned()
    }

    pub fn span(self) -> Span {
        self.object().span.clone()
    }

    pub fn error(self, message: impl Into<String>) -> Problem {
        Problem::error(self.span(), message)
    }

    /// A fault in one input.
    pub fn error_at(self, name: &str, message: impl Into<String>) -> Problem {
        Problem::error(self.named(name).next().map_or(self.span(), |input| input.span.clone()), message)
    }

    pub fn missing(self, what: &str) -> Problem {
        self.error(format!("this {} needs {what}", self.class()))
    }

    /// The fault of standing where `what` is needed.
    pub fn is_not(self, what: &str) -> Problem {
        self.error(format!("this {} is not supported as {what}", self.class()))
    }

    /// The same node, if it is of this class.
    pub fn of_class(self, class: &str) -> Read<Self> {
        if self.class() == class { Ok(self) } else { Err(self.is_not(&format!("a {class}"))) }
    }

    fn named(self, name: &str) -> impl Iterator<Item = &'g Input<'g>> {
        self.object().inputs.iter().filter(move |input| input.name == name)
    }

    /// Accepts the inputs with these space-separated names, which have no bearing on the result.
    pub fn skip(self, names: &str) {
        names.split(' ').flat_map(|name| self.named(name)).for_each(|input| input.taken.set(true));
    }

    pub fn has(self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    fn take(self, name: &str) -> Read<Option<&'g Input<'g>>> {
        self.skip(name);
        let mut inputs = self.named(name);
        match (inputs.next(), inputs.next()) {
            (_, Some(second)) => Err(Problem::error(second.span.clone(), format!("`{name}` is given twice"))),
            (first, _) => Ok(first),
        }
    }

    fn open(self, input: &Input) -> Read<Self> {
        let Value::Object(index) = input.value else {
            let problem = Problem::error(input.span.clone(), format!("`{}` needs an object", input.name));
            return Err(problem.with_help("a reference starts with `@`"));
        };
        Ok(self.graph.node(index).used())
    }

    /// The objects in an input, which are not taken.
    pub fn peek(self, name: &str) -> impl Iterator<Item = Self> {
        let index = |input: &Input| if let Value::Object(index) = input.value { Some(index) } else { None };
        self.named(name).filter_map(index).map(|index| self.graph.node(index))
    }

    /// The objects that have this one in an input.
    pub fn users(self, name: &str) -> impl Iterator<Item = Self> {
        self.graph.nodes().filter(move |user| user.peek(name).any(|it| it.index == self.index))
    }

    /// The same node, all of whose inputs must now be taken.
    pub fn used(self) -> Self {
        self.object().is_used.set(true);
        self
    }

    pub fn children(self, name: &str) -> Read<Vec<Self>> {
        self.skip(name);
        self.named(name).map(|input| self.open(input)).collect()
    }

    pub fn maybe_child(self, name: &str) -> Read<Option<Self>> {
        self.take(name)?.map(|input| self.open(input)).transpose()
    }

    pub fn child(self, name: &str) -> Read<Self> {
        self.maybe_child(name)?.ok_or_else(|| self.missing(&format!("`{name}`")))
    }

    /// The text of an input, with the place where it starts.
    pub fn placed_text(self, name: &str) -> Read<Option<(usize, &'g str)>> {
        match self.take(name)?.map(|input| &input.value) {
            Some(Value::Text(text, start)) => Ok(Some((*start, text))),
            Some(_) => Err(self.error_at(name, format!("`{name}` needs a plain value"))),
            None => Ok(None),
        }
    }

    pub fn text(self, name: &str) -> Read<Option<&'g str>> {
        Ok(self.placed_text(name)?.map(|(_, text)| text.trim()))
    }

    pub fn required_text(self, name: &str) -> Read<&'g str> {
        self.text(name)?.ok_or_else(|| self.missing(&format!("`{name}`")))
    }

    pub fn optional<T: FromText>(self, name: &str) -> Read<Option<T>> {
        let parse =
            |(text, input): (&str, &Input)| Attribute { name, value: text.into(), span: input.span.clone() }.parse();
        self.text(name)?.zip(self.named(name).next()).map(parse).transpose()
    }

    pub fn or<T: FromText>(self, name: &str, default: T) -> Read<T> {
        Ok(self.optional(name)?.unwrap_or(default))
    }

    /// A whole number within limits.
    pub fn count(self, name: &str, range: RangeInclusive<usize>, default: usize) -> Read<usize> {
        let fault = || self.error_at(name, format!("`{name}` must be from {} to {}", range.start(), range.end()));
        Some(self.or(name, default)?).filter(|count| range.contains(count)).ok_or_else(fault)
    }

    /// The meaning of an input that holds one of a few words, in any letter case. The first is the default.
    pub fn choice<T: Clone>(self, name: &str, choices: &[(&str, T)]) -> Read<T> {
        let text = self.text(name)?.unwrap_or(choices[0].0);
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        chosen.map(|(_, meaning)| meaning.clone()).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
            let message = format!("{name}=\"{text}\" is not supported in {}", self.class());
            self.error_at(name, message).with_help(format!("it can be {}", words.join(", ")))
        })
    }

    /// Refuses an input that is implemented only at its default.
    pub fn only(self, name: &str, default: &str) -> Read<()> {
        self.choice(name, &[(default, ())])
    }
}

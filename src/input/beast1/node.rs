//! What an element's reader sees: its attributes, and its children already built.

use std::{cell::Cell, ops::RangeInclusive, rc::Rc};

use super::{
    object::{FromObject, Object},
    size::Built,
};
use crate::input::{Element, FromText, Problem, Span};

/// Why an element could not be read.
#[derive(Debug)]
pub enum Fault {
    /// A fault of its own.
    New(Problem),
    /// The consequence of a fault that has been reported already.
    FollowOn,
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::New(problem)
    }
}

/// The outcome of reading.
pub type Read<T> = Result<T, Fault>;

/// What an element turned out to be.
pub enum Content {
    /// Something built, here or where its `idref` points.
    Object(Rc<Built>),
    /// A wrapper such as `<kappa>`, which only its parent can read.
    Part,
    /// Faulty, and reported.
    Broken,
}

/// An element, with a record of which children its reader has taken.
pub struct Node<'d> {
    pub element: &'d Element<'d>,
    pub content: Content,
    pub children: Vec<Node<'d>>,
    /// Whether a fault was reported in or below it, which may explain whatever seems to be missing.
    pub damaged: bool,
    pub taken: Cell<bool>,
}

impl<'d> Node<'d> {
    pub fn name(&self) -> &'d str {
        self.element.name
    }

    pub fn span(&self) -> Span {
        self.element.span.clone()
    }

    /// The id that the element defines or refers to.
    pub fn id(&self) -> Option<&'d str> {
        self.text("id").or(self.text("idref"))
    }

    /// What columns and messages call it.
    pub fn label(&self) -> String {
        self.id().or(self.text("name")).unwrap_or(self.name()).to_owned()
    }

    /// A fault of the element as a whole.
    pub fn error(&self, message: impl Into<String>) -> Fault {
        Problem::error(self.span(), message).into()
    }

    /// A fault in one attribute.
    pub fn error_at(&self, attribute: &str, message: impl Into<String>) -> Fault {
        Problem::error(self.span_of(attribute), message).into()
    }

    /// Where an attribute stands, or the element if it has none of that name.
    pub fn span_of(&self, attribute: &str) -> Span {
        self.element.attribute(attribute).map_or(self.span(), |attribute| attribute.span.clone())
    }

    /// The fault of lacking `what`, unless an earlier fault may be the cause.
    pub fn missing(&self, what: &str) -> Fault {
        if self.damaged { Fault::FollowOn } else { self.error(format!("<{}> needs {what}", self.name())) }
    }

    /// Stops before checks that a reported fault would upset.
    pub fn intact(&self) -> Read<()> {
        if self.damaged { Err(Fault::FollowOn) } else { Ok(()) }
    }

    pub fn text(&self, name: &str) -> Option<&'d str> {
        self.element.attribute(name).map(|attribute| attribute.value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.text(name).is_some()
    }

    pub fn optional<T: FromText>(&self, name: &str) -> Read<Option<T>> {
        Ok(self.element.attribute(name).map(|attribute| attribute.parse()).transpose()?)
    }

    pub fn required<T: FromText>(&self, name: &str) -> Read<T> {
        self.optional(name)?.ok_or_else(|| self.missing(&format!("the attribute `{name}`")))
    }

    pub fn or<T: FromText>(&self, name: &str, default: T) -> Read<T> {
        Ok(self.optional(name)?.unwrap_or(default))
    }

    /// A whole number within limits.
    pub fn count(&self, name: &str, range: RangeInclusive<usize>) -> Read<Option<usize>> {
        match self.optional(name)? {
            Some(count) if !range.contains(&count) => {
                Err(self.error_at(name, format!("`{name}` must be from {} to {}", range.start(), range.end())))
            }
            count => Ok(count),
        }
    }

    /// The meaning of an attribute that holds one of a few words, in any letter case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Read<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        chosen.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
            Problem::error(self.span_of(name), self.unsupported(name))
                .with_help(format!("it can be {}", words.join(", ")))
                .into()
        })
    }

    /// Refuses an attribute that is implemented only at its default value.
    pub fn only<T: FromText + PartialEq>(&self, name: &str, default: T) -> Read<()> {
        match self.optional::<T>(name)? {
            Some(value) if value != default => Err(self.error_at(name, self.unsupported(name))),
            _ => Ok(()),
        }
    }

    fn unsupported(&self, attribute: &str) -> String {
        format!("{attribute}=\"{}\" is not supported in <{}>", self.text(attribute).unwrap_or(""), self.name())
    }

    /// What was built here, or where its `idref` points.
    pub fn built(&self) -> Option<&Built> {
        if let Content::Object(built) = &self.content { Some(built) } else { None }
    }

    pub fn object(&self) -> Option<&Object> {
        self.built().map(|built| &built.object)
    }

    /// This node's object as a `T`.
    pub fn peek<T: FromObject>(&self) -> Option<T> {
        T::from_object(self.object()?)
    }

    /// The same, which marks it as taken.
    pub fn take<T: FromObject>(&self) -> Option<T> {
        self.peek().inspect(|_| self.taken.set(true))
    }

    /// Takes each child that is a `T`, in order, with its node.
    pub fn each<T: FromObject>(&self) -> impl Iterator<Item = (&Self, T)> {
        self.children.iter().filter(|child| !child.taken.get()).filter_map(|child| Some((child, child.take()?)))
    }

    /// Takes every child that is a `T`, and needs at least one.
    pub fn several<T: FromObject>(&self) -> Read<Vec<T>> {
        let all: Vec<T> = self.each().map(|(_, value)| value).collect();
        if all.is_empty() { Err(self.missing(T::KIND)) } else { Ok(all) }
    }

    /// Takes the first child that is a `T`.
    pub fn first<T: FromObject>(&self) -> Option<T> {
        self.each().next().map(|(_, value)| value)
    }

    /// Takes the first child that is a `T`, and needs one.
    pub fn one<T: FromObject>(&self) -> Read<T> {
        self.first().ok_or_else(|| self.missing(T::KIND))
    }

    /// Takes each wrapper of this name.
    pub fn parts(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        let named = move |child: &&Self| matches!(child.content, Content::Part) && child.name() == name;
        self.children.iter().filter(named).inspect(|part| part.taken.set(true))
    }

    /// Takes the first wrapper of this name.
    pub fn part(&self, name: &'static str) -> Option<&Self> {
        self.parts(name).next()
    }

    /// Takes the first wrapper of this name, and needs one.
    pub fn required_part(&self, name: &'static str) -> Read<&Self> {
        self.part(name).ok_or_else(|| self.missing(&format!("a child <{name}>")))
    }

    /// The `T` inside the wrapper of this name.
    pub fn inside<T: FromObject>(&self, name: &'static str) -> Read<T> {
        self.required_part(name)?.one()
    }
}

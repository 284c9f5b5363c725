//! Edits to a document's text at the places of its elements, which leave all else as it was, comments included.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    iter::successors,
};

use quick_xml::escape::escape;

use crate::input::{Element, Problem, Span};

/// Elements that still make sense when one of several children is gone. So do most priors.
const LISTS: &str = "beast mcmc log logTree column joint posterior prior likelihood compoundLikelihood operators \
    up down compoundParameter data";

/// An element of the document that is being edited.
pub type Tag<'d> = &'d Element<'d>;

/// Whether an element has one of some space-separated names, in any letter case.
pub fn is(element: &Element, names: &str) -> bool {
    names.split(' ').any(|name| name.eq_ignore_ascii_case(element.name))
}

pub fn value<'d>(element: Tag<'d>, attribute: &str) -> Option<&'d str> {
    element.attribute(attribute).map(|attribute| attribute.value.as_str())
}

/// The markup that refers to an id.
pub fn reference(tag: &str, id: &str) -> String {
    format!(r#"<{tag} idref="{}"/>"#, escape(id))
}

/// The id of an element that new markup must refer to.
pub fn id_of<'d>(element: Tag<'d>) -> Result<&'d str, Problem> {
    let lack = || Problem::error(element.span.clone(), format!("this <{}> needs an `id`", element.name));
    value(element, "id").ok_or_else(lack)
}

/// An element and all inside it, in the order written.
fn descendants<'d>(element: Tag<'d>) -> impl Iterator<Item = Tag<'d>> {
    let mut unread = vec![element];
    std::iter::from_fn(move || unread.pop().inspect(|next| unread.extend(next.children.iter().rev())))
}

/// A document, and the edits that wait to be made to it. An edit inside a replaced element is dropped.
pub struct Editor<'d> {
    text: &'d str,
    pub root: Tag<'d>,
    /// Elements are known by where they start.
    parents: HashMap<usize, Tag<'d>>,
    definitions: HashMap<&'d str, Tag<'d>>,
    references: HashMap<&'d str, Vec<Tag<'d>>>,
    new_ids: HashSet<String>,
    gone: HashSet<usize>,
    edits: Vec<(Span, String)>,
}

impl<'d> Editor<'d> {
    pub fn new(text: &'d str, root: Tag<'d>) -> Self {
        let (mut parents, mut definitions) = (HashMap::new(), HashMap::new());
        let mut references = HashMap::<_, Vec<_>>::new();
        for element in descendants(root) {
            parents.extend(element.children.iter().map(|child| (child.extent.start, element)));
            definitions.extend(value(element, "id").map(|id| (id, element)));
            value(element, "idref").into_iter().for_each(|id| references.entry(id).or_default().push(element));
        }
        let (new_ids, gone, edits) = Default::default();
        Self { text, root, parents, definitions, references, new_ids, gone, edits }
    }

    /// The elements of some names, other than references.
    pub fn all(&self, names: &str) -> Vec<Tag<'d>> {
        descendants(self.root).filter(|&element| is(element, names) && value(element, "idref").is_none()).collect()
    }

    pub fn definition(&self, id: &str) -> Option<Tag<'d>> {
        self.definitions.get(id).copied()
    }

    /// What a reference stands for. Any other element stands for itself.
    pub fn resolve(&self, element: Tag<'d>) -> Tag<'d> {
        value(element, "idref").and_then(|id| self.definition(id)).unwrap_or(element)
    }

    /// The first child that has one of some names, or what it refers to if that has.
    pub fn child(&self, parent: Tag<'d>, names: &str) -> Option<Tag<'d>> {
        parent.children.iter().map(|child| self.resolve(child)).find(|child| is(child, names))
    }

    pub fn references(&self, element: Tag<'d>) -> Vec<Tag<'d>> {
        value(element, "id").and_then(|id| self.references.get(id)).cloned().unwrap_or_default()
    }

    /// An element, its parent, and so on outwards.
    pub fn lineage(&self, element: Tag<'d>) -> impl Iterator<Item = Tag<'d>> {
        successors(Some(element), |inner| self.parents.get(&inner.extent.start).copied())
    }

    pub fn markup(&self, element: &Element) -> &'d str {
        &self.text[element.extent.clone()]
    }

    /// The XML declaration, which starts the text.
    pub fn declaration(&self) -> Option<&'d str> {
        self.text.split_inclusive("?>").next().filter(|start| start.starts_with("<?xml "))
    }

    /// An id like this one that nothing has yet.
    pub fn new_id(&mut self, wanted: &str) -> String {
        let mut ids = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}.{number}")));
        ids.find(|id| self.definition(id).is_none() && self.new_ids.insert(id.clone())).expect("numbers never end")
    }

    /// A line break, and the white space that starts an element's line.
    fn break_at(&self, element: &Element) -> String {
        let before = &self.text[..element.extent.start];
        let line = before.trim_end_matches([' ', '\t']);
        format!("{}\n{}", if line.ends_with("\r\n") { "\r" } else { "" }, &before[line.len()..])
    }

    pub fn splice(&mut self, span: Span, text: impl Into<String>) {
        self.edits.push((span, text.into()));
    }

    pub fn replace(&mut self, element: &Element, markup: &str) {
        self.gone.insert(element.extent.start);
        self.splice(element.extent.clone(), markup.replace('\n', &self.break_at(element)));
    }

    pub fn insert_after(&mut self, element: &Element, markup: &str) {
        let end = element.extent.end;
        self.splice(end..end, format!("\n{markup}").replace('\n', &self.break_at(element)));
    }

    pub fn append(&mut self, parent: &Element, markup: &str) {
        let Span { start, end } = parent.extent;
        match (parent.children.last(), self.markup(parent).rfind("</")) {
            (Some(last), _) => self.insert_after(last, markup),
            (None, Some(closing)) => self.splice(start + closing..start + closing, markup),
            (None, None) => self.splice(end - "/>".len()..end, format!(">{markup}</{}>", parent.name)),
        }
    }

    pub fn set_attribute(&mut self, element: &Element, name: &str, value: &str) {
        let pair = format!(r#"{name}="{}""#, escape(value));
        let end = element.attributes.last().map_or(&element.span, |last| &last.span).end;
        match element.attribute(name) {
            Some(old) => self.splice(old.span.clone(), pair),
            None => self.splice(end..end, format!(" {pair}")),
        }
    }

    /// Removes an element, with all that makes no sense without it.
    pub fn remove(&mut self, element: Tag<'d>) {
        if self.lineage(element).any(|outer| self.gone.contains(&outer.extent.start)) {
            return;
        }
        let is_list = |parent| is(parent, LISTS) || parent.name.ends_with("Prior") && !is(parent, "ctmcScalePrior");
        let remains = |child: &Element| child.extent != element.extent && !self.gone.contains(&child.extent.start);
        let parent = self.lineage(element).nth(1);
        match parent.filter(|&parent| !(is_list(parent) && parent.children.iter().any(remains))) {
            Some(parent) => self.remove(parent),
            None => {
                self.gone.insert(element.extent.start);
                self.splice(self.text[..element.extent.start].trim_end().len()..element.extent.end, "");
                self.remove_uses(element);
            }
        }
    }

    /// Removes what refers to an element or to any part of it.
    pub fn remove_uses(&mut self, element: Tag<'d>) {
        for part in descendants(element) {
            self.references(part).into_iter().for_each(|reference| self.remove(reference));
        }
    }

    /// The edited text.
    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), Reverse(span.end)));
        let (mut edited, mut done) = (String::with_capacity(self.text.len()), 0);
        for (span, text) in &self.edits {
            if span.start >= done {
                edited.extend([&self.text[done..span.start], text]);
                done = span.end;
            }
        }
        edited + &self.text[done..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Document;

    fn edited(text: &str, edit: impl Fn(&mut Editor)) -> String {
        let document = Document::parse(text).unwrap();
        let mut editor = Editor::new(text, &document.root);
        edit(&mut editor);
        editor.finish()
    }

    #[test]
    fn a_removal_takes_what_depends_on_it_and_no_more() {
        let text = "<beast><p id='x'/><!-- kept --><p id='y'/><sum id='s'><p idref='x'/><p idref='y'/></sum>\
            <log><column><p idref='s'/></column><column><p idref='x'/><p idref='y'/></column></log></beast>";
        assert_eq!(
            edited(text, |editor| editor.remove(editor.definition("x").unwrap())),
            "<beast><!-- kept --><p id='y'/><log><column><p idref='y'/></column></log></beast>"
        );
    }

    #[test]
    fn new_markup_follows_the_layout() {
        let edit = |editor: &mut Editor| {
            let root = editor.root;
            editor.append(root, "<d/>\n<e/>");
            root.children.iter().for_each(|child| editor.append(child, "<f/>"));
            editor.set_attribute(&root.children[0], "x", "<\"");
        };
        assert_eq!(
            edited("<a>\r\n\t<b/>\r\n\t<c></c>\r\n</a>", edit),
            "<a>\r\n\t<b x=\"&lt;&quot;\"><f/></b>\r\n\t<c><f/></c>\r\n\t<d/>\r\n\t<e/>\r\n</a>"
        );
    }
}

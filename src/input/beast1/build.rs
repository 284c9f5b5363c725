//! The walk over a document: children first, ids resolved, and nothing left unread.

use std::{cell::Cell, rc::Rc};

use super::{
    Reader,
    node::{Content, Fault, Node},
    object::Object,
    size::Built,
    table::{self, Entry},
};
use crate::input::{Element, Problem};

/// Each suggestion searches all ids, which would take quadratic time if every taxon were misnamed.
const MAX_SUGGESTED_IDS: usize = 20;

impl<'d> Reader<'d> {
    /// Builds everything in the document.
    pub(super) fn build_root(&mut self, root: &'d Element<'d>) {
        self.check_attributes(root, "version");
        self.check_text(root);
        for child in &root.children {
            let node = self.build(child);
            let is_output =
                matches!(node.object(), Some(Object::Trace(_) | Object::TreeLog(_) | Object::Checkpoints(_)));
            // With an id, a log can still be given to the chain by reference.
            if is_output && node.id().is_none() || matches!(node.content, Content::Part) {
                self.problems.push(Problem::error(node.span(), format!("<beast> cannot use this <{}>", node.name())));
            }
        }
    }

    /// Builds `element` and everything inside it, reporting each fault once.
    fn build(&mut self, element: &'d Element<'d>) -> Node<'d> {
        let leaf = |content| Node {
            element,
            damaged: matches!(content, Content::Broken),
            content,
            children: Vec::new(),
            taken: Cell::new(false),
        };
        if element.attribute("idref").is_some() {
            return leaf(self.resolve(element).map_or(Content::Broken, Content::Object));
        }
        let entry = table::entry(element.name);
        let Some(attributes) = entry.map(|entry| entry.attributes).or(table::part_attributes(element.name)) else {
            self.refuse(element);
            return leaf(Content::Broken);
        };
        let children: Vec<_> = element.children.iter().map(|child| self.build(child)).collect();
        self.check_text(element);
        let well_spelt = self.check_attributes(element, attributes);
        let damaged = !well_spelt || children.iter().any(|child| child.damaged);
        let mut node = Node { children, damaged, ..leaf(Content::Part) };
        if let Some(entry) = entry {
            let object = self.read(entry, &node);
            if object.is_none() {
                // A parameter that a faulty parent should have completed would only cause further errors.
                let parts = node.children.iter().filter(|child| matches!(child.content, Content::Part));
                for id in parts.flat_map(|part| &part.children).filter_map(|child| child.text("id")) {
                    self.ids.insert(id, None);
                }
            }
            self.define(element, object.clone());
            node = leaf(object.map_or(Content::Broken, Content::Object));
        }
        node
    }

    fn read(&mut self, entry: &Entry, node: &Node<'d>) -> Option<Rc<Built>> {
        let built = self.spend_on_children(node).and_then(|()| (entry.read)(self, node)).map(|it| Built::new(it, node));
        match built.and_then(|built| built.check(node).map(|()| built)) {
            Ok(object) => {
                let reported = self.problems.len();
                self.report_leftovers(node);
                (!node.damaged && self.problems.len() == reported).then_some(object)
            }
            Err(Fault::New(problem)) => {
                self.problems.push(problem);
                None
            }
            Err(Fault::FollowOn) => None,
        }
    }

    fn resolve(&mut self, element: &'d Element<'d>) -> Option<Rc<Built>> {
        let idref = element.attribute("idref")?;
        if element.attributes.len() > 1 || !element.children.is_empty() || !element.text.is_empty() {
            self.problems.push(idref.error("an element with an `idref` can have no other attribute and no content"));
            return None;
        }
        if let Some(object) = self.ids.get(idref.value.as_str()) {
            return object.clone();
        }
        let problem = idref.error(format!("no element before this one has the id `{}`", idref.value));
        let candidates = (self.dangling.len() < MAX_SUGGESTED_IDS).then(|| self.ids.keys().copied());
        self.problems.push(problem.with_nearest(&idref.value, candidates.into_iter().flatten()));
        // Further uses of the same name have the same cause.
        self.ids.insert(&idref.value, None);
        self.dangling.insert(&idref.value);
        None
    }

    /// Records what an id stands for. `None` keeps references to a faulty element quiet.
    fn define(&mut self, element: &'d Element<'d>, object: Option<Rc<Built>>) {
        let Some(id) = element.attribute("id") else { return };
        if self.ids.insert(&id.value, object).is_some() && !self.dangling.remove(id.value.as_str()) {
            self.problems.push(id.error(format!("the id `{}` is used twice", id.value)));
            self.ids.insert(&id.value, None);
        }
    }

    /// Gives a new meaning to the id of `node`, a child that its parent completes.
    pub(super) fn redefine(&mut self, node: &Node, object: Object) {
        if let Some(meaning) = node.id().and_then(|id| self.ids.get_mut(id)) {
            *meaning = Some(Built::new(object, node));
        }
    }

    fn refuse(&mut self, element: &'d Element<'d>) {
        let mut unread = vec![element];
        while let Some(inner) = unread.pop() {
            // What has no id there is likely a mere wrapper of the refused element.
            let is_unknown = || table::entry(inner.name).is_none() && table::part_attributes(inner.name).is_none();
            if std::ptr::eq(inner, element) || (inner.attribute("id").is_some() && is_unknown()) {
                self.name_unsupported(inner);
            }
            self.define(inner, None);
            unread.extend(inner.children.iter().rev());
        }
    }

    fn name_unsupported(&mut self, element: &'d Element<'d>) {
        let problem = Problem::error(element.span.clone(), format!("<{}> is not a supported element", element.name));
        let problem = problem.with_nearest(element.name, table::known_names());
        // A misspelling is mended in each place, but an unsupported model needs naming only once.
        if problem.help.is_some() || self.refused.insert(element.name) {
            self.problems.push(problem);
        }
    }

    /// Reports each attribute that is not among the space-separated `known` ones.
    fn check_attributes(&mut self, element: &Element, known: &str) -> bool {
        let own = || known.split_whitespace().filter(|&name| name != "|").chain(["id"]);
        let names = || own().chain(["idref"]);
        let is_namespace = |name: &str| name.starts_with("xmlns") || name.starts_with("xsi:");
        let reported = self.problems.len();
        for attribute in &element.attributes {
            if !names().any(|name| name == attribute.name) && !is_namespace(attribute.name) {
                let all: Vec<_> = own().collect();
                let message = format!("`{}` is not a supported attribute of <{}>", attribute.name, element.name);
                let problem = attribute.error(message).with_help(format!("it takes {}", all.join(", ")));
                self.problems.push(problem.with_nearest(attribute.name, names()));
            }
        }
        self.problems.len() == reported
    }

    /// Edited files carry such things as half a comment, which do no harm. A parameter's value as text would.
    fn check_text(&mut self, element: &Element) {
        let Some(text) = element.text.first().filter(|_| !table::holds_text(element.name)) else { return };
        let start = text.start + text.content.len() - text.content.trim_start().len();
        self.problems.push(match element.name {
            "parameter" => Problem::error(start..start + 1, "a parameter's value belongs in its attribute `value`"),
            name => Problem::warning(start..start + 1, format!("text in <{name}> has no effect")),
        });
    }

    /// Reports the children that a reader did not take, which BEAST would ignore in silence.
    fn report_leftovers(&mut self, node: &Node) {
        for child in &node.children {
            if child.taken.get() {
                self.report_leftovers(child);
            } else if !child.damaged && !node.damaged {
                let problem =
                    Problem::error(child.span(), format!("<{}> cannot use this <{}>", node.name(), child.name()));
                self.problems.push(match child.object() {
                    Some(object) => problem.with_help(format!("it is {}", object.kind())),
                    None => problem,
                });
            }
        }
    }
}

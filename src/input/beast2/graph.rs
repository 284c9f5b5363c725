//! BEAST 2's grammar: elements as objects with named inputs, with plates expanded and references resolved.

use std::{borrow::Cow, cell::Cell, collections::HashMap};

use super::{Node, Read};
use crate::input::{
    Attribute, Element, Problem, Span, definitions,
    limits::{MAX_DEPTH, MAX_PLATE_BYTES, MAX_PLATE_ITEMS},
};

/// The tags that stand for a class without a `<map>`.
const TAGS: [(&str, &str); 6] = [
    ("data", "Alignment"),
    ("logger", "Logger"),
    ("parameter", "RealParameter"),
    ("sequence", "Sequence"),
    ("state", "State"),
    ("tree", "Tree"),
];

pub enum Value<'d> {
    /// Text, with the place where it starts.
    Text(Cow<'d, str>, usize),
    Object(usize),
    /// An id, until all objects are known.
    Reference(String),
}

pub struct Input<'d> {
    pub name: Cow<'d, str>,
    pub span: Span,
    pub value: Value<'d>,
    pub taken: Cell<bool>,
}

pub struct Object<'d> {
    /// The class, with as much of its package as the file gives.
    pub spec: Cow<'d, str>,
    pub id: Option<Cow<'d, str>>,
    pub span: Span,
    pub inputs: Vec<Input<'d>>,
    /// Whether the run leads to it.
    pub is_used: Cell<bool>,
}

/// All objects, of which the first is the document.
pub struct Graph<'d> {
    pub objects: Vec<Object<'d>>,
}

struct Builder<'d> {
    objects: Vec<Object<'d>>,
    classes: HashMap<&'d str, &'d str>,
    /// The ids that references carry, each with the id that it stands for.
    aliases: Vec<(String, String)>,
    /// The variables of the plates around the present element.
    variables: Vec<(String, String)>,
    /// The elements and attributes that plates have made so far, and the bytes of their text.
    plate_items: usize,
    plate_bytes: usize,
}

/// The elements and attributes inside an element, but for what the plates among them hold.
fn items_in(element: &Element) -> usize {
    let items = |child: &Element| 1 + child.attributes.len() + if child.name == "plate" { 0 } else { items_in(child) };
    element.children.iter().map(items).sum()
}

impl<'d> Builder<'d> {
    fn text(&mut self, text: &'d str, span: &Span) -> Read<Cow<'d, str>> {
        let substituted = definitions::substitute_within(text, &self.variables, MAX_PLATE_BYTES - self.plate_bytes);
        if !self.variables.is_empty() {
            self.plate_bytes += text.len().max(substituted.as_deref().map_or(0, str::len));
        }
        let fault = || Problem::error(span.clone(), format!("plates expand to more than {MAX_PLATE_BYTES} bytes"));
        let text = substituted.filter(|_| self.plate_bytes <= MAX_PLATE_BYTES).ok_or_else(fault)?;
        match definitions::undefined(&text) {
            Some(name) => Err(Problem::error(span.clone(), format!("`$({name})` has no value"))
                .with_help(format!("give it one with -D {name}=VALUE"))),
            None => Ok(text),
        }
    }

    fn attribute(&mut self, element: &'d Element, name: &str) -> Read<Option<Cow<'d, str>>> {
        element.attribute(name).map(|attribute| self.text(&attribute.value, &attribute.span)).transpose()
    }

    /// The text inside an element, unless that is blank.
    fn content(&mut self, element: &'d Element) -> Read<Option<Value<'d>>> {
        let runs = element.text.iter().map(|run| self.text(&run.content, &element.span));
        let joined = runs.collect::<Read<Vec<_>>>()?.into_iter().reduce(|all, run| (all.into_owned() + &run).into());
        Ok(joined.map(|text| Value::Text(text, element.text[0].start)))
    }

    /// Counts some items that `plate` will make.
    fn count(&mut self, plate: &Element, items: usize) -> Read<()> {
        self.plate_items = self.plate_items.saturating_add(items);
        let message = || format!("plates expand to more than {MAX_PLATE_ITEMS} elements and attributes");
        if self.plate_items <= MAX_PLATE_ITEMS { Ok(()) } else { Err(Problem::error(plate.span.clone(), message())) }
    }

    fn object(&mut self, element: &'d Element, spec: Cow<'d, str>) -> Read<usize> {
        let (index, id, mut inputs) = (self.objects.len(), self.attribute(element, "id")?, Vec::new());
        let span = element.attribute("spec").map_or(&element.span, |spec| &spec.span).clone();
        self.objects.push(Object { spec, id, span, inputs: Vec::new(), is_used: Cell::new(false) });
        let input = |name: &'d str, span: &Span, value| Input {
            name: name.into(),
            span: span.clone(),
            value,
            taken: Cell::new(false),
        };
        let is_input = |it: &&Attribute| !matches!(it.name, "id" | "name" | "spec") && !it.name.starts_with("xml");
        for Attribute { name, value, span } in element.attributes.iter().filter(is_input) {
            let text = self.text(value, span)?;
            let value = match text.strip_prefix('@') {
                Some(id) => Value::Reference(id.to_owned()),
                None => Value::Text(text, span.end.saturating_sub(1 + value.len()).max(span.start)),
            };
            inputs.push(input(name, span, value));
        }
        // A path sampler's text is a script with variables of its own.
        let content = if self.objects[index].spec.ends_with("PathSampler") { None } else { self.content(element)? };
        inputs.extend(content.map(|text| input("value", &element.span, text)));
        self.children(element, &mut inputs)?;
        self.objects[index].inputs = inputs;
        Ok(index)
    }

    fn children(&mut self, parent: &'d Element, inputs: &mut Vec<Input<'d>>) -> Read<()> {
        for child in parent.children.iter().filter(|child| child.name != "map") {
            if child.name == "plate" {
                self.plate(child, inputs)?;
                continue;
            }
            let class = self.classes.get(child.name).map(|&class| class.into());
            let is_plain = child.children.is_empty() && child.attributes.iter().all(|it| it.name == "name");
            let value = match (self.attribute(child, "idref")?, self.attribute(child, "spec")?.or(class)) {
                (Some(id), _) => {
                    let alias = self.attribute(child, "id")?;
                    self.aliases.extend(alias.map(|alias| (alias.into_owned(), id.to_string())));
                    Value::Reference(id.into_owned())
                }
                (_, None) if is_plain => self.content(child)?.unwrap_or(Value::Text("".into(), child.span.start)),
                (_, spec) => Value::Object(self.object(child, spec.unwrap_or(child.name.into()))?),
            };
            let name = self.attribute(child, "name")?.unwrap_or(child.name.into());
            inputs.push(Input { name, span: child.span.clone(), value, taken: Cell::new(false) });
        }
        Ok(())
    }

    fn plate(&mut self, plate: &'d Element, inputs: &mut Vec<Input<'d>>) -> Read<()> {
        let (Some(variable), Some(range), None) =
            (self.attribute(plate, "var")?, self.attribute(plate, "range")?, plate.attribute("fragment"))
        else {
            return Err(Problem::error(plate.span.clone(), "a <plate> needs `var` and `range`, and no `fragment`"));
        };
        let items = 1 + items_in(plate);
        for item in range.split(',').map(str::trim) {
            let ends = item.split_once(':').and_then(|(from, to)| from.parse::<i64>().ok().zip(to.parse().ok()));
            let repeats = ends.map_or(1, |(from, to)| (from..=to).size_hint().0);
            self.count(plate, repeats.saturating_mul(items))?;
            let numbers = ends.into_iter().flat_map(|(from, to)| from..=to).map(|number| number.to_string());
            for value in numbers.chain(ends.is_none().then(|| item.to_owned())) {
                self.variables.push((variable.to_string(), value));
                self.children(plate, inputs)?;
                self.variables.pop();
            }
        }
        Ok(())
    }
}

impl<'d> Graph<'d> {
    pub fn new(root: &'d Element) -> Read<Self> {
        let maps = root.children.iter().filter(|child| child.name == "map");
        let maps = maps.filter_map(|map| Some((&*map.attribute("name")?.value, map.text.first()?.content.trim())));
        let classes = TAGS.into_iter().chain(maps).collect();
        let mut builder = Builder {
            objects: Vec::new(),
            classes,
            aliases: Vec::new(),
            variables: Vec::new(),
            plate_items: 0,
            plate_bytes: 0,
        };
        builder.object(root, "beast".into())?;
        let (mut graph, mut ids) = (Self { objects: builder.objects }, HashMap::new());
        for (index, Object { id, span, .. }) in graph.objects.iter().enumerate() {
            if let Some(id) = id.as_ref().filter(|id| ids.insert(id.to_string(), index).is_some()) {
                return Err(Problem::error(span.clone(), format!("the id `{id}` is used twice")));
            }
        }
        for (alias, id) in builder.aliases {
            if let Some(&index) = ids.get(&id) {
                ids.entry(alias).or_insert(index);
            }
        }
        for Input { value, span, .. } in graph.objects.iter_mut().flat_map(|object| &mut object.inputs) {
            if let Value::Reference(id) = value {
                let fault = || Problem::error(span.clone(), format!("no element has the id `{id}`"));
                let index = ids.get(id).ok_or_else(|| fault().with_nearest(id, ids.keys().map(String::as_str)))?;
                *value = Value::Object(*index);
            }
        }
        graph.height(0, 0, &mut vec![None; graph.objects.len()])?;
        Ok(graph)
    }

    /// The longest chain of inputs below an object. Readers recurse along those, so this bounds their stack.
    fn height(&self, index: usize, depth: usize, known: &mut [Option<usize>]) -> Read<usize> {
        if depth + known[index].unwrap_or(0) > MAX_DEPTH {
            let message = format!("references from here run in a circle, or more than {MAX_DEPTH} deep");
            return Err(Problem::error(self.objects[index].span.clone(), message));
        } else if let Some(height) = known[index] {
            return Ok(height);
        }
        let mut height = 0;
        for input in &self.objects[index].inputs {
            if let Value::Object(child) = input.value {
                height = height.max(1 + self.height(child, depth + 1, known)?);
            }
        }
        known[index] = Some(height);
        Ok(height)
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { graph: self, index }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (1..self.objects.len()).map(|index| self.node(index))
    }

    /// The inputs that the reader of a used object has not taken.
    pub fn leftovers(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for node in self.nodes().filter(|node| node.object().is_used.get()) {
            for Input { name, span, .. } in node.object().inputs.iter().filter(|input| !input.taken.get()) {
                let class = node.class();
                problems.push(match &**name {
                    // Edited files carry such things as half a comment.
                    "value" => Problem::warning(span.clone(), format!("text in this {class} has no effect")),
                    _ => Problem::error(span.clone(), format!("`{name}` is not a supported input of {class}")),
                });
            }
        }
        problems
    }
}

//! Parameters, and their use as the arguments of models.

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    statistics::NamedStatistic,
    working_priors,
};
pub use crate::input::value::{ANY, NOT_NEGATIVE, UNIT};
use crate::{
    input::{Problem, limits::MAX_DIMENSION},
    model::{Entry, Parameter, Slot, Statistic},
};

/// A parameter with the names that it is logged under.
#[derive(Clone)]
pub struct NamedParameter {
    /// Its name in the names of operators.
    pub name: String,
    /// One column label for each entry.
    pub labels: Vec<String>,
    pub entries: Parameter,
}

impl NamedParameter {
    pub fn new(name: String, entries: Parameter) -> Self {
        Self { labels: numbered(&name, entries.len()), name, entries }
    }

    pub fn statistic(&self) -> NamedStatistic {
        let statistic = Statistic::Parameter(self.entries.clone());
        NamedStatistic { name: self.name.clone(), labels: self.labels.clone(), statistic }
    }

    /// The entries as plain numbers, unless some belong to a tree.
    fn plain_slots(&self) -> Option<Vec<Slot>> {
        self.entries.iter().map(|entry| if let Entry::Value(slot) = entry { Some(*slot) } else { None }).collect()
    }

    /// The entries as plain numbers, for the use that `node` makes of them.
    pub fn slots(&self, node: &Node) -> Read<Vec<Slot>> {
        self.plain_slots()
            .ok_or_else(|| node.error(format!("<{}> cannot take heights or rate categories", node.name())))
    }
}

/// The labels of `count` columns: `name` alone, or `name1`, `name2` and so on.
pub fn numbered(name: &str, count: usize) -> Vec<String> {
    if count == 1 { vec![name.to_owned()] } else { (1..=count).map(|number| format!("{name}{number}")).collect() }
}

pub fn parameter(reader: &mut Reader, node: &Node) -> Read<Object> {
    // BEAST's default depends on whether a dimension is given.
    let values = node.or("value", vec![if node.has("dimension") { 0.0 } else { 1.0 }])?;
    let (lowers, uppers) = (node.or("lower", vec![ANY.0])?, node.or("upper", vec![ANY.1])?);
    let longest = values.len().max(lowers.len()).max(uppers.len());
    let dimension = node.count("dimension", 1..=MAX_DIMENSION)?.unwrap_or(longest);
    for (name, list) in [("value", &values), ("lower", &lowers), ("upper", &uppers)] {
        if list.len() != 1 && list.len() != dimension {
            return Err(node.error_at(name, format!("`{name}` has {} values, and needs 1 or {dimension}", list.len())));
        }
    }
    let (mut entries, mut clamped) = (Vec::new(), false);
    for index in 0..dimension {
        let [value, lower, upper] = [&values, &lowers, &uppers].map(|list| list[index % list.len()]);
        if lower > upper {
            return Err(node.error_at("lower", "the lower bound is above the upper bound"));
        }
        let start = value.clamp(lower, upper);
        if !start.is_finite() {
            return Err(node.error_at("value", "a parameter must start at a finite value"));
        }
        clamped |= start != value;
        let slot = reader.state().add_value(start);
        reader.state().restrict(slot, lower, upper);
        entries.push(Entry::Value(slot));
    }
    if clamped && node.has("value") {
        let message = "this value is outside the parameter's bounds, and is moved to the nearer one";
        reader.problems.push(Problem::warning(node.span_of("value"), message));
    }
    let parameter = NamedParameter::new(node.label(), entries);
    if ["fileName", "parameterColumn", "burnin"].into_iter().any(|name| node.has(name)) {
        working_priors::mean_of_column(reader, node, &parameter.slots(node)?)?;
        // State files hold the chain's parameters, which one that is made after it is not.
        if reader.has_chain {
            return Ok(Object::Parameter(parameter));
        }
    }
    Ok(reader.register(node, parameter))
}

pub fn compound(reader: &mut Reader, node: &Node) -> Read<Object> {
    let members: Vec<NamedParameter> = node.several()?;
    let labels = members.iter().flat_map(|member| member.labels.clone()).collect();
    let entries = members.into_iter().flat_map(|member| member.entries).collect();
    Ok(reader.register(node, NamedParameter { name: node.label(), labels, entries }))
}

impl Reader<'_> {
    /// Lists a parameter for state files, if it has an id.
    fn register(&mut self, node: &Node, parameter: NamedParameter) -> Object {
        self.analysis.names.parameters.extend(node.id().map(str::to_owned).zip(parameter.plain_slots()));
        Object::Parameter(parameter)
    }

    /// The `N` numbers of the parameter in `part`, which from now on keep within `range`.
    pub(super) fn numbers<const N: usize>(&mut self, part: &Node, range: (f64, f64)) -> Read<[Slot; N]> {
        self.vector(part, N, range).map(|slots| std::array::from_fn(|index| slots[index]))
    }

    /// The same, for a count that the file decides.
    pub(super) fn vector(&mut self, part: &Node, count: usize, range: (f64, f64)) -> Read<Vec<Slot>> {
        let slots = part.one::<NamedParameter>()?.slots(part)?;
        if slots.len() != count {
            let needed = if count == 1 { "one value".into() } else { format!("{count} values") };
            return Err(part.error(format!("<{}> needs {needed}, and its parameter has {}", part.name(), slots.len())));
        }
        for &slot in &slots {
            let value = self.state()[slot];
            if !(range.0..=range.1).contains(&value) {
                let message = format!("<{}> must be from {} to {}, and is {value}", part.name(), range.0, range.1);
                return Err(part.error(message));
            }
            self.state().restrict(slot, range.0, range.1);
        }
        Ok(slots)
    }

    /// The one number in the wrapper of this name, if that is there.
    pub(super) fn maybe_number(&mut self, node: &Node, name: &'static str, range: (f64, f64)) -> Read<Option<Slot>> {
        node.part(name).map(|part| self.numbers(part, range).map(|[slot]| slot)).transpose()
    }

    /// The one number in the wrapper of this name.
    pub(super) fn number(&mut self, node: &Node, name: &'static str, range: (f64, f64)) -> Read<Slot> {
        self.numbers(node.required_part(name)?, range).map(|[slot]| slot)
    }

    /// Makes the `<parameter id="…"/>` in `part` a name for entries that its model owns.
    pub(super) fn adopt(&mut self, part: &Node, name: Option<String>, entries: Parameter) -> Read<()> {
        let (child, stand_in) = part.each::<NamedParameter>().next().ok_or_else(|| part.missing("a parameter"))?;
        if child.has("idref") {
            return Err(child.error(format!("<{}> needs a new parameter, not a reference", part.name())));
        }
        self.stand_ins.extend(child.id().map(str::to_owned).zip(stand_in.plain_slots()));
        let parameter = NamedParameter::new(child.label(), entries);
        self.redefine(child, Object::Parameter(NamedParameter { name: name.unwrap_or(child.label()), ..parameter }));
        Ok(())
    }
}

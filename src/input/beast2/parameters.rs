//! Parameters, and their use as the arguments of models.

use super::{Node, Read, Reader};
use crate::{
    input::{Finite, FromText, limits::MAX_DIMENSION, value::ANY},
    model::{Entry, Parameter, Slot, Statistic},
};

pub fn is_parameter(node: Node) -> bool {
    matches!(node.class(), "RealParameter" | "IntegerParameter" | "BooleanParameter")
}

fn numbers(node: Node, name: &str) -> Read<Vec<f64>> {
    let number = |word: &str| {
        let value = bool::from_text(word).map(f64::from).or(Finite::from_text(word).map(|it| it.0));
        value.ok_or_else(|| node.error_at(name, format!("`{word}` is not a finite number")))
    };
    let values: Vec<_> = node.required_text(name)?.split_whitespace().map(number).collect::<Read<_>>()?;
    if values.is_empty() { Err(node.error_at(name, format!("`{name}` needs a number"))) } else { Ok(values) }
}

/// The bounds that a parameter states.
pub fn bounds(node: Node) -> Read<(f64, f64)> {
    if !is_parameter(node) {
        return Err(node.is_not("a parameter"));
    }
    node.skip("estimate minordimension");
    let (lower, upper) = if node.class() == "BooleanParameter" { (0.0, 1.0) } else { ANY };
    let (lower, upper) = (node.or("lower", lower)?, node.or("upper", upper)?);
    if lower <= upper { Ok((lower, upper)) } else { Err(node.error("the lower bound is above the upper bound")) }
}

/// A parameter's first values, which repeat to fill its dimension.
pub fn first_values(node: Node) -> Read<Vec<f64>> {
    let values = if node.has("value") { numbers(node, "value")? } else { vec![0.0] };
    let dimension = node.count("dimension", 0..=MAX_DIMENSION, 1)?.max(values.len());
    Ok(values.into_iter().cycle().take(dimension).collect())
}

impl Reader {
    pub(super) fn parameter(&mut self, node: Node) -> Read<Parameter> {
        let entries = self.parameters.get(&node.index).cloned().map_or_else(|| self.add_parameter(node), Ok)?;
        self.spend(node, entries.len()).map(|()| entries)
    }

    fn add_parameter(&mut self, node: Node) -> Read<Parameter> {
        let ((lower, upper), mut slots) = (bounds(node)?, Vec::new());
        // Bounds only hold back operators.
        let (lower, upper) = if self.operated.contains(&node.index) { (lower, upper) } else { ANY };
        let values = first_values(node)?;
        if values.iter().any(|value| !(lower..=upper).contains(value)) {
            self.warn(node.span(), "this value is outside the parameter's bounds, and is moved to the nearer one");
        }
        for value in values {
            let slot = self.state().add_value(value.clamp(lower, upper));
            self.state().restrict(slot, lower, upper);
            slots.push(slot);
        }
        let entries: Parameter = slots.iter().copied().map(Entry::Value).collect();
        self.analysis.names.parameters.extend(node.id().map(|id| (id.to_owned(), slots)));
        self.parameters.insert(node.index, entries.clone());
        Ok(entries)
    }

    /// The numbers of an input, which from now on keep within `range`. Plain text stands for constants.
    pub(super) fn vector(&mut self, node: Node, name: &str, range: (f64, f64)) -> Read<Vec<Slot>> {
        let entries = match node.peek(name).next() {
            Some(_) => self.parameter(node.child(name)?)?,
            None => numbers(node, name)?.into_iter().map(|it| Entry::Value(self.state().add_value(it))).collect(),
        };
        let slot = |entry| match (entry, self.state().get(entry)) {
            (Entry::Value(slot), value) if (range.0..=range.1).contains(&value) => {
                self.state().restrict(slot, range.0, range.1);
                Ok(slot)
            }
            (Entry::Value(_), value) => {
                Err(node.error_at(name, format!("`{name}` must be from {} to {}, and is {value}", range.0, range.1)))
            }
            _ => Err(node.error_at(name, format!("`{name}` cannot be the values on a clock's branches"))),
        };
        entries.into_iter().map(slot).collect()
    }

    /// The same, for a known count.
    pub(super) fn sized(&mut self, node: Node, name: &str, count: usize, range: (f64, f64)) -> Read<Vec<Slot>> {
        match self.vector(node, name, range)? {
            slots if slots.len() == count => Ok(slots),
            slots => Err(node.error_at(name, format!("`{name}` has {} values, and needs {count}", slots.len()))),
        }
    }

    pub(super) fn number(&mut self, node: Node, name: &str, range: (f64, f64)) -> Read<Slot> {
        Ok(self.sized(node, name, 1, range)?[0])
    }

    pub(super) fn maybe_number(&mut self, node: Node, name: &str, range: (f64, f64)) -> Read<Option<Slot>> {
        node.has(name).then(|| self.number(node, name, range)).transpose()
    }

    pub(super) fn number_or(&mut self, node: Node, name: &str, range: (f64, f64), default: f64) -> Read<Slot> {
        Ok(self.maybe_number(node, name, range)?.unwrap_or_else(|| self.state().add_value(default)))
    }

    /// Whether no operator moves an input.
    pub(super) fn is_fixed(&self, node: Node, name: &str) -> bool {
        node.peek(name).all(|parameter| !self.operated.contains(&parameter.index))
    }

    /// The values of an input that cannot be sampled.
    pub(super) fn constants(&mut self, node: Node, name: &str, range: (f64, f64)) -> Read<Vec<f64>> {
        if !self.is_fixed(node, name) {
            return Err(node.error_at(name, format!("sampling `{name}` of {} is not supported", node.class())));
        }
        Ok(self.vector(node, name, range)?.into_iter().map(|slot| self.state()[slot]).collect())
    }

    /// What a prior acts on, or a log shows: a parameter or a sum.
    pub(super) fn function(&mut self, node: Node) -> Read<Statistic> {
        if node.class() == "Sum" {
            let parts = node.children("arg")?.into_iter().map(|part| bounds(part).and_then(|_| self.function(part)));
            return Ok(Statistic::Sum(parts.collect::<Read<_>>()?));
        }
        self.rates.get(&node.index).cloned().map_or_else(|| self.parameter(node).map(Statistic::Parameter), Ok)
    }
}

//! Taxa, their dates, and sets of them.

use std::{collections::HashSet, rc::Rc};

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
};
use crate::{
    data::dates::{Date, TimeUnit, parse_day},
    input::{Finite, FromText, Problem, Span},
};

/// A message lists this many taxa, and counts the rest.
const NAMES_SHOWN: usize = 5;

/// A date, and how far the true one may lie beyond it, in its own direction.
#[derive(Clone, Copy)]
pub struct Dated {
    date: Date,
    uncertainty: f64,
}

/// A sampled organism.
pub struct Taxon {
    pub name: String,
    pub date: Option<Date>,
    pub uncertainty: f64,
    pub span: Span,
    /// The name and the text of each `<attr>`.
    attributes: Vec<(String, String)>,
}

impl Taxon {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(known, _)| known == name).map(|(_, text)| text.trim())
    }
}

/// Taxa in the order written, each once.
#[derive(Clone)]
pub struct Taxa(pub Rc<[Rc<Taxon>]>);

impl Taxa {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|taxon| taxon.name.as_str())
    }
}

impl FromIterator<Rc<Taxon>> for Taxa {
    fn from_iter<I: IntoIterator<Item = Rc<Taxon>>>(taxa: I) -> Self {
        let mut seen = HashSet::new();
        Self(taxa.into_iter().filter(|taxon| seen.insert(Rc::as_ptr(taxon))).collect())
    }
}

/// Names for a message: "`a`, `b` and 3 more".
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn date(_: &mut Reader, node: &Node) -> Read<Object> {
    let units = [("years", TimeUnit::Years), ("months", TimeUnit::Months), ("days", TimeUnit::Days)];
    let unit = node.choice("units", &units)?.unwrap_or(TimeUnit::Years);
    let backwards = node.choice("direction", &[("forwards", false), ("backwards", true)])?.unwrap_or(false);
    let day = |name, kinds| {
        let day = node.text(name).and_then(parse_day).map(|day| unit.since_epoch(day));
        day.ok_or_else(|| node.error_at(name, format!("`{name}` must be {kinds} as 31/12/1999 or 1999-12-31")))
    };
    let origin = if node.has("origin") { day("origin", "a day written")? } else { 0.0 };
    let text = node.text("value").ok_or_else(|| node.missing("the attribute `value`"))?;
    let spelling = if node.has("uncertainty") { "uncertainty" } else { "precision" };
    let Finite(uncertainty) = node.or(spelling, Finite(0.0))?;
    if uncertainty < 0.0 {
        return Err(node.error_at(spelling, format!("`{spelling}` cannot be negative")));
    }
    let date = match Finite::from_text(text.trim()) {
        Some(Finite(value)) => Date { value, unit, backwards, origin, is_calendar: node.has("origin") },
        // A calendar day is a point in time, whatever the direction says.
        None => {
            let value = day("value", "a number with a decimal point, or a day written")? - origin;
            Date { value, unit, backwards: false, origin, is_calendar: true }
        }
    };
    Ok(Object::Date(Dated { date, uncertainty }))
}

pub fn taxon(reader: &mut Reader, node: &Node) -> Read<Object> {
    let name = node.text("id").filter(|name| !name.trim().is_empty()).ok_or_else(|| node.missing("an `id`"))?;
    if name.contains(char::is_control) {
        return Err(node.error_at("id", "a taxon's name cannot hold a tab or a line break"));
    }
    if name.contains('[') {
        let message = "BEAST's TreeAnnotator and LogCombiner cannot read trees that have `[` in a taxon's name";
        reader.problems.push(Problem::warning(node.span_of("id"), message));
    }
    let dated: Option<Dated> = node.first();
    let (date, uncertainty) = (dated.map(|it| it.date), dated.map_or(0.0, |it| it.uncertainty));
    let mut attributes = Vec::new();
    for part in node.parts("attr") {
        part.children.iter().for_each(|value| value.taken.set(true));
        let text = || part.element.content();
        attributes
            .extend(part.text("name").map(|name| (name.into(), part.text("value").map_or_else(text, Into::into))));
    }
    if let Some(date) = date
        && reader.latest_date.is_none_or(|latest| date.is_after(&latest))
    {
        reader.latest_date = Some(date);
    }
    let taxon = Rc::new(Taxon { name: name.to_owned(), date, uncertainty, span: node.span(), attributes });
    Ok(Object::Taxon(taxon))
}

pub fn taxa(_: &mut Reader, node: &Node) -> Read<Object> {
    let mut excluded = HashSet::new();
    for part in node.parts("exclude") {
        excluded.extend(members(part)?.0.iter().map(Rc::as_ptr));
    }
    let kept: Taxa = members(node)?.0.iter().filter(|taxon| !excluded.contains(&Rc::as_ptr(taxon))).cloned().collect();
    if kept.0.is_empty() { Err(node.error("this set excludes all its taxa")) } else { Ok(Object::Taxa(kept)) }
}

/// The union of a node's taxa and sets of taxa.
pub fn members(node: &Node) -> Read<Taxa> {
    Ok(node.several::<Taxa>()?.iter().flat_map(|set| set.0.iter().cloned()).collect())
}

impl Reader<'_> {
    /// Each taxon's height below the latest date in the file.
    pub(super) fn tip_heights(&self, taxa: &Taxa) -> Read<Vec<f64>> {
        let undated: Vec<_> = taxa.0.iter().filter(|taxon| taxon.date.is_none()).collect();
        let has_forward_dates = taxa.0.iter().any(|taxon| taxon.date.is_some_and(|date| !date.backwards));
        if let Some(first) = undated.first().filter(|_| has_forward_dates) {
            let names = listed(undated.iter().map(|taxon| taxon.name.as_str()));
            return Err(Problem::error(first.span.clone(), format!("other taxa have dates, but not {names}"))
                .with_help("give each a <date>; BEAST would place them at the latest date")
                .into());
        }
        let height = |date: Option<Date>| Some(date?.height_below(&self.latest_date?));
        Ok(taxa.0.iter().map(|taxon| height(taxon.date).unwrap_or(0.0)).collect())
    }
}

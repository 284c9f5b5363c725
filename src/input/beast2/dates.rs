//! The trait that dates a tree's tips.

use std::collections::HashMap;

use jiff::civil;

use super::{Node, Read};
use crate::{
    data::dates::decimal_year,
    input::{Finite, FromText},
    model::Statistic,
};

/// How heights become the dates that priors and logs go by.
#[derive(Clone, Copy)]
pub struct Calendar {
    /// The trait's name.
    pub name: &'static str,
    /// The date at height zero.
    pub origin: f64,
    pub is_forward: bool,
}

impl Calendar {
    pub const AGES: Self = Self { name: "age", origin: 0.0, is_forward: false };

    pub fn date(self, height: Statistic) -> Statistic {
        if !self.is_forward && self.origin == 0.0 {
            return height;
        }
        Statistic::Linear { of: height.into(), factor: if self.is_forward { -1.0 } else { 1.0 }, offset: self.origin }
    }
}

/// Java's pattern for a day, as `strptime`'s.
fn day_format(pattern: &str) -> Option<String> {
    let letters: Vec<char> = pattern.chars().collect();
    let field = |run: &[char]| match (run[0], run.len()) {
        ('y' | 'u', 1 | 4) => Some("%Y".into()),
        ('M', 1 | 2) => Some("%m".into()),
        ('M', 3) => Some("%b".into()),
        ('M', 4) => Some("%B".into()),
        ('d', 1 | 2) => Some("%d".into()),
        (letter, _) => (!letter.is_alphabetic() && letter != '%').then(|| String::from_iter(run)),
    };
    letters.chunk_by(|first, second| first == second).map(field).collect()
}

/// Each named taxon's height.
pub fn heights<'g>(node: Node<'g>, taxa: &[String]) -> Read<(Calendar, HashMap<&'g str, f64>)> {
    let names = ["date", "date-forward", "date-backward", "age"].map(|name| (name, name));
    node.of_class("TraitSet")?.required_text("traitname")?;
    let name = node.choice("traitname", &names)?;
    let per_year = node.choice("units", &[("year", 1.0), ("month", 12.0), ("day", 365.0)])?;
    let fault = || node.error_at("dateFormat", "only a format of yyyy, M and d, with separators, is supported");
    let format = node.text("dateFormat")?.map(|pattern| day_format(pattern).ok_or_else(fault)).transpose()?;
    let (mut dates, list) = (HashMap::new(), node.text("value")?.unwrap_or_default());
    for pair in list.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
        let fault = |cause: &str| node.error_at("value", format!("`{pair}` {cause}"));
        let (taxon, text) = pair.rsplit_once('=').ok_or_else(|| fault("is not of the form taxon=date"))?;
        let day = civil::Date::strptime(format.as_deref().unwrap_or("%Y-%m-%d"), text.trim()).ok();
        let date = day.map(|day| decimal_year(day) * per_year).or(Finite::from_text(text.trim()).map(|it| it.0));
        let date = date.ok_or_else(|| fault("has neither a number nor a day in the trait's `dateFormat`"))?;
        if dates.insert(taxon.trim(), date).is_some_and(|other| other != date) {
            return Err(fault("is this taxon's second date"));
        }
    }
    let is_forward = matches!(name, "date" | "date-forward");
    // As in BEAST, a taxon without a date counts as zero.
    let zero = taxa.iter().any(|name| !dates.contains_key(&**name)).then_some(0.0);
    let origin =
        dates.values().copied().chain(zero).reduce(if is_forward { f64::max } else { f64::min }).unwrap_or(0.0);
    dates.values_mut().for_each(|date| *date = (*date - origin).abs());
    Ok((Calendar { name, origin, is_forward }, dates))
}

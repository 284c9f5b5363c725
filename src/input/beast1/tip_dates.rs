//! The heights of tips as parameters, within their dates' uncertainty.

use std::collections::HashMap;

use super::{
    Reader,
    node::{Node, Read},
    taxa::{Taxa, Taxon},
};
use crate::{
    input::Problem,
    model::{Slot, TreeId},
};

/// The slots of one tree's tips, which are made when they are first named.
pub struct Dates<'a> {
    tree: TreeId,
    taxa: HashMap<&'a str, &'a Taxon>,
    tips: &'a HashMap<String, usize>,
    slots: HashMap<usize, Slot>,
}

impl<'a> Dates<'a> {
    pub fn new(tree: TreeId, taxa: &'a Taxa, tips: &'a HashMap<String, usize>) -> Self {
        Self {
            tree,
            taxa: taxa.names().zip(taxa.0.iter().map(|taxon| &**taxon)).collect(),
            tips,
            slots: HashMap::new(),
        }
    }

    pub fn of_tip(&mut self, reader: &mut Reader, tip: usize) -> Slot {
        *self.slots.entry(tip).or_insert_with(|| reader.state().add_tip_height(self.tree, tip))
    }

    /// A taxon's slot. If its date has an uncertainty, the slot keeps within that, and starts in the middle.
    pub fn of_taxon(&mut self, reader: &mut Reader, part: &Node, name: &str) -> Read<Slot> {
        let Some((&tip, &taxon)) = self.tips.get(name).zip(self.taxa.get(name)) else {
            let problem = Problem::error(part.span_of("taxon"), format!("the tree has no taxon `{name}`"));
            return Err(problem.with_nearest(name, self.taxa.keys().copied()).into());
        };
        let slot = self.of_tip(reader, tip);
        let Some((date, latest)) = taxon.date.zip(reader.latest_date).filter(|_| taxon.uncertainty > 0.0) else {
            return Ok(slot);
        };
        let height = date.height_below(&latest);
        let (lower, upper) = match date.backwards {
            true => (height, height + taxon.uncertainty),
            false => ((height - taxon.uncertainty).max(0.0), height),
        };
        if upper - lower < 0.999 * taxon.uncertainty {
            let message =
                format!("as in BEAST, `{name}` cannot be later than the latest date, whatever its uncertainty");
            reader.problems.push(Problem::warning(part.span(), message));
        }
        reader.state().restrict(slot, lower, upper);
        reader.state().set_value(slot, 0.5 * (lower + upper));
        Ok(slot)
    }
}

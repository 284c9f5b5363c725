//! A distribution for each context that was seen often enough, with ever coarser ones for the rest.

use std::collections::{BTreeMap, HashMap};

use super::context::Context;

/// The fewest observations to which a distribution is fitted.
const FEWEST: usize = 50;

const LEVELS: usize = 7;

/// A context's keys, from the most particular to the one that all share.
fn keys(context: &Context) -> [u64; LEVELS] {
    let (size, unit) = (u64::from(context.size()), u64::from(context.is_unit));
    let placed = context.clade ^ context.parent.rotate_left(21);
    // Sizes go in classes that grow by half.
    let class = 2 * u64::from((size * size + 1).ilog2()) + unit;
    let is_top = u64::from(context.parent == context.group);
    let grouped = context.group.rotate_left(7) ^ (2 * class + is_top);
    [placed ^ context.split.rotate_left(42), placed, context.clade, grouped, context.group, class, 0]
}

#[derive(Clone, Debug)]
pub(super) struct Table<Fit> {
    fits: Vec<Fit>,
    places: [HashMap<u64, u32>; LEVELS],
}

impl<Fit: Default> Table<Fit> {
    /// Fits each key to the observations that no more particular key has taken.
    pub fn fit<Seen: Copy>(mut left: Vec<(&Context, Seen)>, fit: impl Fn(&[Seen]) -> Fit) -> Self {
        let mut table = Self { fits: vec![Fit::default()], places: Default::default() };
        for (level, places) in table.places.iter_mut().enumerate() {
            let mut groups = BTreeMap::<u64, Vec<Seen>>::new();
            left.iter().for_each(|(context, seen)| groups.entry(keys(context)[level]).or_default().push(*seen));
            for (key, group) in groups.into_iter().filter(|(_, group)| group.len() >= FEWEST) {
                places.insert(key, table.fits.len() as u32);
                table.fits.push(fit(&group));
            }
            left.retain(|(context, _)| !places.contains_key(&keys(context)[level]));
        }
        table
    }

    /// The place of a context's distribution.
    pub fn find(&self, context: &Context) -> u32 {
        self.places.iter().zip(keys(context)).find_map(|(places, key)| places.get(&key).copied()).unwrap_or(0)
    }

    pub fn get(&self, place: u32) -> &Fit {
        &self.fits[place as usize]
    }
}

//! Coalescent and birth-death priors on trees.

pub mod coalescent;
pub mod skygrid;
pub mod skyline;
pub mod speciation;

pub use speciation::Speciation;

use super::{
    Reader,
    node::{Node, Read},
    object::Object,
    parameters::NamedParameter,
};
use crate::{
    data::rollback::Verdict,
    model::{Coalescent, Density, Skygrid, Skyline, Slot, Term, TreeId},
};

/// The tree of a term that is any kind of coalescent on one whole tree.
pub fn coalescing_tree(term: &Term) -> Option<TreeId> {
    let Term::Density(density) = term else { return None };
    let smooth = density.downcast_ref::<Coalescent>().filter(|prior| prior.scope.is_whole()).map(|prior| prior.tree);
    let trees = density.downcast_ref::<Skygrid>().map(|prior| &prior.grid.trees).filter(|trees| trees.len() == 1);
    smooth.or(trees.map(|trees| trees[0])).or(density.downcast_ref::<Skyline>().map(|prior| prior.tree))
}

/// Adds the term of `node`, which is all that it builds.
fn add(reader: &mut Reader, node: &Node, density: impl Density) -> Read<Object> {
    Ok(Object::Density(reader.add_term(node, node.label(), Term::density(density))))
}

/// The numbers of the parameter in `part`, however many.
fn slots(part: &Node) -> Read<Vec<Slot>> {
    part.one::<NamedParameter>()?.slots(part)
}

/// The same, which are above zero and from now on cannot be negative.
fn positive_slots(reader: &mut Reader, part: &Node) -> Read<Vec<Slot>> {
    let slots = slots(part)?;
    if slots.iter().any(|&slot| reader.state()[slot] <= 0.0) {
        return Err(part.error(format!("each value in <{}> must be above zero", part.name())));
    }
    slots.iter().for_each(|&slot| reader.state().restrict(slot, 0.0, f64::INFINITY));
    Ok(slots)
}

/// Gives some numbers other starting values.
fn restart(reader: &mut Reader, slots: &[Slot], value: impl Fn(usize) -> f64) {
    slots.iter().enumerate().for_each(|(index, &slot)| reader.state().set_value(slot, value(index)));
    reader.state().finish(Verdict::Accept);
}

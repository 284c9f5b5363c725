//! How large objects are with their references written out, which a few short elements can make exponential.

use std::rc::Rc;

use super::{
    Reader,
    node::{Fault, Node, Read},
    object::Object,
};
use crate::input::limits::{MAX_DIMENSION, MAX_NESTING};

/// What an element that takes an object copies.
#[derive(Clone, Copy, Default)]
struct Size {
    /// Its numbers, terms or tips.
    items: usize,
    /// How many objects lie one inside another.
    depth: usize,
}

/// An object, which all references to it share.
pub struct Built {
    pub object: Object,
    size: Size,
}

/// The size of all objects in a node and in its wrappers.
fn size_inside(node: &Node) -> Size {
    let sizes = node.children.iter().map(|child| child.built().map_or_else(|| size_inside(child), |built| built.size));
    sizes.fold(Size::default(), |all, one| Size { items: all.items + one.items, depth: all.depth.max(one.depth) })
}

impl Built {
    /// An object that is made of the children of `node`.
    pub fn new(object: Object, node: &Node) -> Rc<Self> {
        let inside = size_inside(node);
        let flat = |items| Size { items, depth: 0 };
        let nested = |items| Size { items: inside.items.max(items), depth: inside.depth + 1 };
        let size = match &object {
            Object::Parameter(parameter) => flat(parameter.entries.len()),
            Object::Density(density) => flat(density.terms.len()),
            Object::Statistic(statistic) => nested(statistic.labels.len()),
            Object::Start(start) => nested(start.taxa.0.len()),
            Object::Columns(all) => nested(all.iter().map(|columns| columns.labels.len()).sum()),
            Object::Gradient(gradient) => flat(inside.items.max(gradient.slots.len())),
            Object::Transform(_)
            | Object::Operator(_)
            | Object::Block(_)
            | Object::Schedule(_)
            | Object::Trace(_)
            | Object::TreeLog(_) => flat(inside.items),
            _ => Size::default(),
        };
        Rc::new(Self { object, size })
    }

    /// Refuses an object that has grown past a limit.
    pub fn check(&self, node: &Node) -> Read<()> {
        use Object::{Columns, Density, Gradient, Parameter, Statistic};
        let is_vector = matches!(self.object, Parameter(_) | Density(_) | Statistic(_) | Gradient(_) | Columns(_));
        if is_vector && self.size.items > MAX_DIMENSION {
            Err(node.error(format!("with all that it refers to, this has more than {MAX_DIMENSION} numbers")))
        } else if self.size.depth > MAX_NESTING {
            Err(node.error(format!("references from here run more than {MAX_NESTING} deep")))
        } else {
            Ok(())
        }
    }
}

impl Reader<'_> {
    /// Counts some uses of the model's numbers against the limits, which are reported once.
    pub(super) fn spend(&mut self, node: &Node, uses: usize) -> Read<()> {
        let mut budget = self.budget.take().ok_or(Fault::FollowOn)?;
        budget.spend(uses, self.analysis.model.state()).map_err(|cause| node.error(cause))?;
        self.budget = Some(budget);
        Ok(())
    }

    /// Counts what reading `node` will copy from its children.
    pub(super) fn spend_on_children(&mut self, node: &Node) -> Read<()> {
        self.spend(node, size_inside(node).items)
    }
}

//! The Bayesian skyline and the prior of its sizes.

use super::{add, positive_slots, slots};
use crate::input::beast1::{
    Reader,
    node::{Node, Read},
    object::Object,
    tree_model::NamedTree,
};
use crate::{
    input::{Positive, skyline::deal_groups},
    model::{GammaChain, Skyline},
};

pub fn prior(reader: &mut Reader, node: &Node) -> Read<Object> {
    let is_linear = node.choice("type", &[("stepwise", false), ("linear", true)])?.unwrap_or(node.or("linear", true)?);
    let (sizes, part) =
        (positive_slots(reader, node.required_part("populationSizes")?)?, node.required_part("groupSizes")?);
    let (groups, tree): (_, NamedTree) = (slots(part)?, node.inside("populationTree")?);
    let (count, name) = (groups.len(), if is_linear { "linear" } else { "stepwise" });
    let needed = count + usize::from(is_linear);
    if sizes.len() != needed {
        return Err(
            part.error(format!("a {name} skyline of {count} groups needs {needed} sizes, and has {}", sizes.len()))
        );
    }
    deal_groups(reader.state(), tree.id, &groups, is_linear).map_err(|cause| part.error(cause))?;
    reader.describe(node, format_args!("{name} skyline of {count} groups on {}", tree.name));
    add(reader, node, Skyline::new(tree.id, sizes, groups))
}

pub fn markov_chain(reader: &mut Reader, node: &Node) -> Read<Object> {
    let mut values = positive_slots(reader, node.required_part("chainParameter")?)?;
    if node.or("reverse", false)? {
        values.reverse();
    }
    add(
        reader,
        node,
        GammaChain { values, shape: node.or("shape", Positive(1.0))?.0, jeffreys: node.or("jeffreys", false)? },
    )
}

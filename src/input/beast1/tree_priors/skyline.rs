//! The Bayesian skyline and the prior of its sizes.

use super::{add, positive_slots, restart, slots};
use crate::input::beast1::{
    Reader,
    node::{Node, Read},
    object::Object,
    tree_model::NamedTree,
};
use crate::{
    input::Positive,
    model::{GammaChain, Skyline},
};

pub fn prior(reader: &mut Reader, node: &Node) -> Read<Object> {
    let is_linear = node.choice("type", &[("stepwise", false), ("linear", true)])?.unwrap_or(node.or("linear", true)?);
    let (sizes, part) =
        (positive_slots(reader, node.required_part("populationSizes")?)?, node.required_part("groupSizes")?);
    let (groups, tree): (_, NamedTree) = (slots(part)?, node.inside("populationTree")?);
    let (count, merges, name) = (groups.len(), tree.tips.len() - 1, if is_linear { "linear" } else { "stepwise" });
    let needed = count + usize::from(is_linear);
    if sizes.len() != needed {
        return Err(
            part.error(format!("a {name} skyline of {count} groups needs {needed} sizes, and has {}", sizes.len()))
        );
    } else if needed > merges {
        return Err(part.error(format!("the tree's {merges} coalescences are too few for {count} groups")));
    }
    let total: f64 = groups.iter().map(|&slot| reader.state()[slot]).sum();
    if total == 0.0 || total == count as f64 {
        restart(reader, &groups, |group| (merges / count + usize::from(group < merges % count)) as f64);
    } else if total != merges as f64 {
        return Err(part.error(format!("the groups add up to {total}, and the tree has {merges} coalescences")));
    }
    for (group, &slot) in groups.iter().enumerate() {
        let (value, least) = (reader.state()[slot], if is_linear && group == 0 { 2.0 } else { 1.0 });
        if value < least || value.fract() != 0.0 {
            return Err(
                part.error(format!("group {} must be a whole number from {least} up, and is {value}", group + 1))
            );
        }
        reader.state().restrict(slot, least, f64::INFINITY);
    }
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

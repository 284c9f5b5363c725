//! Puts a saved state into an analysis, matching parameters by name and tips by taxon.

use std::collections::{HashMap, HashSet};

use super::{SavedOperator, SavedState, SavedTree, branch_values};
use crate::{
    data::tree::{Node, Tree},
    model::{Model, TreeId},
    run::{Analysis, trace::one_cell},
    sampler::{Operator, Space, operators::Kind},
};

/// Why a state does not belong to an analysis.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

/// Sets the state and the operators' tuning. The model then needs [`crate::sampler::start::check`].
///
/// Returns the names of the fixed parameters whose saved values are not the analysis's own.
pub fn restore(analysis: &mut Analysis, saved: &SavedState) -> Result<Vec<String>, Mismatch> {
    let Analysis { model, names, operators, .. } = analysis;
    let space = Space::new(model.state(), operators);
    let values: HashMap<_, _> = saved.parameters.iter().map(|(name, values)| (name, values)).collect();
    let (mut restored, mut overridden) = (HashSet::new(), Vec::new());
    for (name, slots) in &names.parameters {
        let Some(values) = values.get(&one_cell(name)) else { continue };
        if values.len() != slots.len() {
            return Err(Mismatch(format!("`{name}` has {} values, and needs {}", values.len(), slots.len())));
        }
        let state = model.state_mut();
        let differs = |(&slot, value): (_, &f64)| !space.moves_slot(slot) && (value / state[slot] - 1.0).abs() > 1e-6;
        if slots.iter().zip(*values).any(differs) {
            overridden.push(name.clone());
        }
        slots.iter().zip(*values).for_each(|(&slot, &value)| state.set_value(slot, value));
        restored.extend(slots.iter().copied());
    }
    let lacks = |slots: &[_]| slots.iter().any(|slot| space.moves_slot(*slot) && !restored.contains(slot));
    if let Some((name, _)) = names.parameters.iter().find(|(_, slots)| lacks(slots)) {
        return Err(Mismatch(format!("it has no value for `{name}`")));
    }
    for (name, id) in &names.trees {
        let named = |name: &str| saved.trees.iter().find(|tree| tree.name == name);
        // BEAST saves an empirical tree under the name of its element.
        let tree =
            named(&one_cell(name)).or(named("empiricalTreeDistributionModel").filter(|_| names.trees.len() == 1));
        let tree = tree.ok_or_else(|| Mismatch(format!("it has no tree `{name}`")))?;
        restore_tree(model, *id, tree, &saved.parameters)
            .map_err(|cause| Mismatch(format!("the tree `{name}` {cause}")))?;
    }
    for operator in operators.iter() {
        if let Kind::Empirical(sample, _) = &operator.kind {
            sample.locate(model.state_mut());
        }
    }
    restore_operators(operators, &saved.operators);
    Ok(overridden)
}

/// The columns of a tree's edges, in the order of the parameters that have their values. BEAST's own order is arbitrary.
fn ordered_columns(tree: &SavedTree, parameters: &[(String, Vec<f64>)], count: usize) -> Vec<usize> {
    let sorted = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values
    };
    let mut columns: Vec<_> = (0..count).collect();
    columns.sort_by_cached_key(|&column| {
        let values = sorted(tree.nodes.iter().filter_map(|node| node.branch_values.get(column).copied()).collect());
        parameters.iter().position(|(_, own)| own.len() == values.len() && sorted(own.clone()) == values)
    });
    columns
}

fn restore_tree(
    model: &mut Model,
    id: TreeId,
    saved: &SavedTree,
    parameters: &[(String, Vec<f64>)],
) -> Result<(), String> {
    let mut tips = model.state()[id].tips();
    if saved.nodes.len() != 2 * tips.len() - 1 {
        return Err(format!("has {} nodes, and needs {}", saved.nodes.len(), 2 * tips.len() - 1));
    }
    // A name ends its line in the file, where spaces after it do not count.
    let mut unseen: HashMap<_, Node> = tips.iter().map(|tip| tip.name.trim_end()).zip(0..).collect();
    let mut numbers: Vec<Node> = (0..saved.nodes.len()).collect();
    for (number, node) in numbers.iter_mut().zip(&saved.nodes[..tips.len()]) {
        let name = node.taxon.as_deref().unwrap_or_default().trim_end();
        *number = unseen.remove(name).ok_or_else(|| format!("has `{name}`, which is unknown or repeated"))?;
    }
    let mut heights = vec![0.0; tips.len()];
    numbers.iter().zip(&saved.nodes[..tips.len()]).for_each(|(&tip, node)| heights[tip] = node.height);
    for (tip, slot) in model.state().tip_heights(id).collect::<Vec<_>>() {
        tips[tip].height = heights[tip];
        model.state_mut().set_value(slot, heights[tip]);
    }
    let mut joins: Vec<_> = saved.nodes[tips.len()..].iter().map(|node| ([Node::MAX; 2], node.height)).collect();
    for (&number, node) in numbers.iter().zip(&saved.nodes) {
        if let Some((parent, side)) = node.parent {
            joins[parent.checked_sub(tips.len()).ok_or("has a node below a tip")?].0[side] = number;
        }
    }
    let tree = Tree::from_joins(&tips, &joins).ok_or("has edges that do not make a binary tree")?;
    if !tree.branches().all(|node| (0.0..f64::INFINITY).contains(&tree.duration(node))) {
        return Err("has a node that is younger than its child, given this file's dates".into());
    }
    let columns = branch_values(model, id);
    let places = ordered_columns(saved, parameters, columns.len());
    model.state_mut().replace_tree(id, tree);
    for (&number, node) in numbers.iter().zip(&saved.nodes).filter(|(_, node)| node.parent.is_some()) {
        if node.branch_values.len() != columns.len() {
            return Err(format!("has {} values on each branch, and needs {}", node.branch_values.len(), columns.len()));
        }
        for (column, &place) in columns.iter().zip(&places) {
            model.state_mut().set_value(column.slot(number), node.branch_values[place]);
        }
    }
    Ok(())
}

/// An operator that the file does not name starts afresh, which costs only some adaptation.
fn restore_operators(operators: &mut [Operator], saved: &[SavedOperator]) {
    let mut unused: Vec<_> = saved.iter().collect();
    for operator in operators {
        let Some(index) = unused.iter().position(|saved| saved.name == one_cell(&operator.name)) else { continue };
        let saved = unused.remove(index);
        (operator.tally.accepted, operator.tally.rejected) = (saved.accepted, saved.rejected);
        let size = saved.size.or(saved.log_size.map(f64::exp)).filter(|size| size.is_normal() && *size > 0.0);
        if let Some((tuning, size)) = operator.tuning.as_mut().filter(|tuning| tuning.target.is_some()).zip(size) {
            (tuning.size, tuning.count) = (size, saved.adaptations.unwrap_or(operator.tally.count()));
        }
    }
}

//! BEAST 2's `.xml.state` files.

use std::collections::HashMap;

use crate::{
    data::{newick, tree::Tree},
    input::{Document, FromText},
    model::{BranchValues, State, TreeId},
    run::{
        Analysis, Numbering,
        state::{SavedNode, SavedState, SavedTree},
    },
};

/// The name of such a file's outermost element.
pub const STATE_ROOT: &str = "itsabeastystatewerein";

/// The numbers in `name[2 1] (0.0,Infinity): 1.5 2.5`.
fn values(text: &str) -> Option<Vec<f64>> {
    let number = |word| bool::from_text(word).map(f64::from).or(f64::from_text(word));
    text.rsplit_once(':')?.1.split_whitespace().map(number).collect()
}

/// The nodes of a tree whose labels are their numbers. A tip whose date is fixed gives the others their heights.
fn nodes(text: &str, state: &State, id: TreeId) -> Option<Vec<SavedNode>> {
    let (written, tree): (_, &Tree) = (newick::parse(text).ok()?, &state[id]);
    let numbers: Vec<usize> = written.iter().map(|node| node.label.as_deref()?.parse().ok()).collect::<Option<_>>()?;
    let (depths, sampled) = (newick::depths(&written), HashMap::<_, _>::from_iter(state.tip_heights(id)));
    let fixed = numbers.iter().position(|number| *number < tree.tip_count() && !sampled.contains_key(number));
    let root = fixed.map_or(depths.iter().copied().fold(0.0, f64::max), |at| depths[at] + tree.height(numbers[at]));
    let mut nodes = vec![None; written.len()];
    for (at, (node, &number)) in written.iter().zip(&numbers).enumerate() {
        let parent = node.parent.map(|parent| (numbers[parent], usize::from(written[parent].children[0] != at)));
        let taxon = tree.taxa().get(number).cloned();
        *nodes.get_mut(number)? =
            Some(SavedNode { height: root - depths[at], taxon, parent, branch_values: Vec::new() });
    }
    nodes.into_iter().collect()
}

fn put_on_branches(nodes: &mut [SavedNode], values: &[f64], numbering: Numbering, state: &State) -> Option<()> {
    let (root, last) = (nodes.iter().position(|node| node.parent.is_none())?, nodes.len() - 1);
    for (number, node) in nodes.iter_mut().enumerate().filter(|&(number, _)| number != root) {
        let swapped = if number == last { root } else { number };
        node.branch_values.push(match numbering {
            Numbering::WithoutRoot => *values.get(number - usize::from(number > root))?,
            Numbering::LastForRoot => *values.get(swapped)?,
            Numbering::Rates(law) => law.mass(state, 0.0, *values.get(swapped)?),
        });
    }
    Some(())
}

/// The state in such a file, for the analysis that saved it. It holds no density.
pub fn saved_state(text: &str, analysis: &Analysis) -> Result<SavedState, String> {
    if analysis.names.has_random_tips {
        return Err("BEAST numbered the tips at random, because the tree has no `taxonset`".into());
    }
    // The operators' records follow, in a comment that need not be well-formed.
    let closing = format!("</{STATE_ROOT}>");
    let end = text.find(&closing).ok_or("it has been cut off")? + closing.len();
    let root = Document::parse(&text[..end]).map_err(|problem| problem.message)?.root;
    let texts: HashMap<_, _> =
        root.children.iter().filter_map(|it| Some((&*it.attribute("id")?.value, it.content()))).collect();
    let fault = |name: &str| format!("it has no readable value for `{name}`");
    let number = root.attribute("sample").map_or(Ok(0), |it| it.parse()).map_err(|problem| problem.message)?;
    let (mut saved, mut state) =
        (SavedState { state: number, joint: f64::NAN, ..SavedState::default() }, analysis.model.state().clone());
    for (name, slots) in &analysis.names.parameters {
        if let Some(text) = texts.get(&**name) {
            let values = values(text).ok_or_else(|| fault(name))?;
            slots.iter().zip(&values).for_each(|(&slot, &value)| state.set_value(slot, value));
            saved.parameters.push((name.clone(), values));
        }
    }
    for (name, id) in &analysis.names.trees {
        let mut nodes = texts.get(&**name).and_then(|text| nodes(text, &state, *id)).ok_or_else(|| fault(name))?;
        let is_here = |(_, values, _): &&(_, BranchValues, _)| values.tree == *id;
        for (name, _, numbering) in analysis.names.branches.iter().filter(is_here) {
            let values = texts.get(&**name).and_then(|text| values(text));
            values
                .and_then(|values| put_on_branches(&mut nodes, &values, *numbering, &state))
                .ok_or_else(|| fault(name))?;
        }
        saved.trees.push(SavedTree { name: name.clone(), nodes });
    }
    Ok(saved)
}

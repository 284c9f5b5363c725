//! Trees, and how they start.

use std::{collections::HashMap, rc::Rc};

use super::{
    Node, Read, Reader,
    dates::{self, Calendar},
};
use crate::{
    data::{
        newick,
        tree::{Tip, Tree},
    },
    input::{Positive, Problem},
    model::{Demography, Slot, TreeId},
    sampler::start::StartingTree,
};

/// A tree of the model, whose tips have BEAST 2's numbers.
pub struct TimeTree {
    pub id: TreeId,
    pub name: String,
    pub calendar: Calendar,
    numbers: HashMap<String, usize>,
}

pub fn is_tree(node: Node) -> bool {
    matches!(node.class(), "Tree" | "RandomTree" | "ClusterTree" | "TreeParser" | "CalibratedYuleInitialTree")
}

fn parse<'g>(node: Node<'g>) -> Read<Vec<newick::Node<'g>>> {
    let (start, text) = node.placed_text("newick")?.ok_or_else(|| node.missing("`newick`"))?;
    let at = |offset: usize| start + offset..start + offset + 1;
    newick::parse(text).map_err(|error| Problem::error(at(error.offset), error.to_string()))
}

/// The tree of a `TreeParser`, whose labels are names or numbers.
fn given(node: Node, tips: &[Tip], is_dated: bool) -> Read<Tree> {
    node.skip("IsLabelledNewick singlechild threshold binarizeMultifurcations adjustTreeNodeHeights");
    let (nodes, offset, scale) = (parse(node)?, node.or("offset", 1usize)?, node.or("scale", Positive(1.0))?.0);
    let (numbers, mut tips): (HashMap<_, _>, _) = (tips.iter().map(|tip| &*tip.name).zip(0..).collect(), tips.to_vec());
    let leaves: Vec<_> = (0..nodes.len()).filter(|&index| nodes[index].children.is_empty()).collect();
    let number = |&leaf: &usize| {
        let label = nodes[leaf].label.as_deref().unwrap_or_default();
        let number = numbers.get(label).copied().or_else(|| label.parse::<usize>().ok()?.checked_sub(offset));
        number
            .filter(|&it| it < tips.len())
            .ok_or_else(|| node.error_at("newick", format!("there is no taxon `{label}`")))
    };
    let order: Vec<usize> = leaves.iter().map(number).collect::<Read<_>>()?;
    if nodes.iter().any(|it| it.children.len() == 1) {
        return Err(node.error_at("newick", "a node with a single child is not supported"));
    }
    let depths = newick::depths(&nodes);
    let deepest = depths.iter().copied().fold(0.0, f64::max);
    let height = |index: usize| (deepest - depths[index]) * scale;
    if !node.or("adjustTipHeights", true)? && !is_dated {
        order.iter().zip(&leaves).for_each(|(&tip, &leaf)| tips[tip].height = height(leaf));
    }
    let written = newick::time_tree(&nodes, &Vec::from_iter(order.iter().map(|&tip| tips[tip].clone())), height);
    let renumber = |child: usize| order.get(child).copied().unwrap_or(child);
    let join = |node| Some((written.children(node)?.map(renumber), written.height(node)));
    let tree = Tree::from_joins(&tips, &Vec::from_iter(written.internal_nodes().filter_map(join)));
    let fault = || node.error_at("newick", format!("this tree must have each of the {} taxa once", tips.len()));
    tree.filter(|_| order.len() == tips.len()).ok_or_else(fault)
}

impl Reader {
    pub(super) fn tree(&mut self, node: Node) -> Read<Rc<TimeTree>> {
        if let Some(tree) = self.trees.get(&node.index) {
            return Ok(tree.clone());
        } else if !is_tree(node) {
            return Err(node.is_not("a tree"));
        }
        // Those that the run lists are applied last.
        let start = node.users("initial").filter(|&it| is_tree(it)).max_by_key(|it| it.users("init").count());
        let start = start.unwrap_or(node).used();
        [node, start].into_iter().for_each(|it| it.skip("estimate"));
        node.users("initial").for_each(|start| start.skip("initial"));
        let dating = node.maybe_child("trait")?.or(start.maybe_child("trait")?);
        let names = self.tip_names(node, start, dating)?;
        let (calendar, mut heights) =
            dating.map_or(Ok((Calendar::AGES, HashMap::new())), |it| dates::heights(it, &names))?;
        let mut undated = Vec::new();
        let mut height = |name: &String| heights.remove(&**name).unwrap_or_else(|| (undated.push(name.clone()), 0.0).1);
        let tips: Vec<_> = names.iter().map(|name| Tip { height: height(name), name: name.clone() }).collect();
        if let Some((dating, name)) = dating.zip(heights.into_keys().min()) {
            let problem = dating.error_at("value", format!("`{name}` has a date, and is not in the tree"));
            return Err(problem.with_nearest(name, undated.iter().map(String::as_str)));
        } else if let Some((dating, name)) = dating.zip(undated.first()) {
            let count = undated.len();
            self.warn(
                dating.span(),
                format!("as in BEAST, `{name}` and any other without a date ({count}) are at height 0"),
            );
        }
        if tips.len() < 2 {
            return Err(node.missing("at least two taxa"));
        }
        let recipe = self.recipe(start, tips, dating.is_some())?;
        let id = self.state().add_tree(Tree::ladder(&recipe.tips()));
        self.describe(node, format_args!("{} tips, {}", names.len(), dating.map_or("undated", |_| "dated")));
        self.analysis.starting_trees.push((id, recipe));
        self.analysis.names.has_random_tips |=
            start.class() == "RandomTree" && start.index != node.index && !node.has("taxonset");
        self.analysis.names.trees.push((node.label(), id));
        self.analysis.last_date = self.analysis.last_date.or(calendar.is_forward.then_some(calendar.origin));
        let numbers = names.iter().cloned().zip(0..).collect();
        let tree = Rc::new(TimeTree { id, name: node.label(), calendar, numbers });
        self.trees.insert(node.index, tree.clone());
        Ok(tree)
    }

    /// The taxa, from the first place that lists them.
    fn tip_names(&mut self, node: Node, start: Node, dating: Option<Node>) -> Read<Rc<[String]>> {
        let mut lists = Vec::new();
        for (holder, name) in [(node, "taxonset"), (start, "taxa"), (start, "taxonset")] {
            lists.extend(holder.maybe_child(name)?);
        }
        lists.extend(dating.map(|dating| dating.maybe_child("taxa")).transpose()?.flatten());
        match lists.into_iter().map(|list| self.taxa(list)).collect::<Read<Vec<_>>>()?.first() {
            Some(names) => Ok(names.clone()),
            None if start.class() == "TreeParser" => {
                let tips = parse(start)?.into_iter().filter(|it| it.children.is_empty());
                Ok(std::collections::BTreeSet::from_iter(tips.filter_map(|it| Some(it.label?.into_owned())))
                    .into_iter()
                    .collect())
            }
            None => Err(node.missing("`taxonset`")),
        }
    }

    fn recipe(&mut self, start: Node, tips: Vec<Tip>, is_dated: bool) -> Read<StartingTree> {
        match start.class() {
            "TreeParser" => Ok(StartingTree::Given(given(start, &tips, is_dated)?)),
            "ClusterTree" => {
                start.choice("clusterType", &[("upgma", ()), ("average", ())])?;
                start.skip("clock.rate");
                let names: Vec<_> = tips.iter().map(|tip| tip.name.clone()).collect();
                let patterns = self.sites(start.child("taxa")?)?.patterns().for_taxa(&names);
                let patterns = patterns.map_err(|name| start.error(format!("`{name}` has no sequence")))?;
                Ok(StartingTree::Upgma { patterns: patterns.into(), tips, corrected: true })
            }
            _ => {
                // Every start is fitted to the priors themselves.
                start.skip("constraint calibrations");
                let demography = match start.maybe_child("populationModel")? {
                    Some(population) => self.demography(population)?,
                    None => Demography { size: self.state().add_value(1.0), growth: None, half_time: None },
                };
                let tree = StartingTree::Coalescent { subtrees: Vec::new(), tips, demography };
                Ok(match start.optional("rootHeight")? {
                    Some(Positive(height)) => {
                        StartingTree::Rescaled { tree: tree.into(), root_height: Some(height), clades: Vec::new() }
                    }
                    None => tree,
                })
            }
        }
    }

    /// The tips in an object's `taxonset`, or else all.
    pub(super) fn tips(&mut self, tree: &TimeTree, node: Node) -> Read<Vec<usize>> {
        let Some(set) = node.maybe_child("taxonset")? else { return Ok((0..tree.numbers.len()).collect()) };
        let absent = |name: &str| {
            let problem = set.error(format!("the tree `{}` lacks `{name}`", tree.name));
            problem.with_nearest(name, tree.numbers.keys().map(String::as_str))
        };
        self.taxa(set)?.iter().map(|name| tree.numbers.get(name).copied().ok_or_else(|| absent(name))).collect()
    }

    /// A tip's height. A sampled tip may come to be later than all dates.
    pub(super) fn tip_height(&mut self, tree: TreeId, tip: usize) -> Slot {
        let state = self.analysis.model.state_mut();
        *self.tip_heights.entry((tree, tip)).or_insert_with(|| state.add_unbounded_tip_height(tree, tip))
    }
}

//! A tree that is one of a sample in a NEXUS file.

use std::{collections::HashMap, path::Path, rc::Rc};

use super::{
    Reader, logs,
    node::{Node, Read},
    object::Object,
    operators::operator,
    statistics::NamedStatistic,
    taxa::{Taxa, listed},
    tree_model::NamedTree,
};
use crate::{
    data::{
        lines::FileError,
        newick, nexus,
        tree::{Tip, Tree, TreeBuilder},
    },
    input::Problem,
    model::{Entry, Statistic},
    sampler::{
        operators::{Kind, TreeSample},
        start::StartingTree,
    },
};

/// Heights that differ by less than this share of the root's differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// A tree model with its sample.
#[derive(Clone)]
pub struct EmpiricalTree {
    pub tree: NamedTree,
    sample: TreeSample,
}

impl EmpiricalTree {
    /// The place of the present tree in the file, counted from zero.
    pub fn index(&self, name: &str) -> NamedStatistic {
        let statistic = Statistic::Parameter(vec![Entry::Value(self.sample.index)]);
        NamedStatistic { name: name.into(), labels: vec![name.into()], statistic }
    }
}

/// A file's tree with these tips, whose heights it sets. Those that differ from `first` only by rounding are its.
fn time_tree(
    written: &nexus::Tree,
    tip_of: &[Option<usize>],
    tips: &mut [Tip],
    first: Option<&Tree>,
) -> Result<Tree, String> {
    let nexus::Tree { nodes, taxa } = written;
    if nodes.iter().any(|node| node.parent.is_some() && !node.length.is_some_and(|length| length >= 0.0)) {
        return Err("has a branch without a length, or with a negative one".into());
    } else if nodes.iter().any(|node| !matches!(node.children.len(), 0 | 2)) {
        return Err("is not binary".into());
    }
    let depths = newick::depths(nodes);
    let root = depths.iter().copied().fold(0.0, f64::max);
    let mut built: Vec<_> = taxa.iter().map(|taxon| taxon.and_then(|taxon| tip_of[taxon])).collect();
    let mut seen = vec![false; tips.len()];
    for (tip, depth) in built.iter().zip(&depths).filter_map(|(tip, depth)| Some(((*tip)?, depth))) {
        let known =
            first.map(|first| first.height(tip)).filter(|known| (root - depth - known).abs() <= ROUNDING * root);
        (tips[tip].height, seen[tip]) = (known.unwrap_or(root - depth), true);
    }
    let absent = listed(tips.iter().zip(seen).filter(|pair| !pair.1).map(|(tip, _)| tip.name.as_str()));
    if !absent.is_empty() || nodes.len() != 2 * tips.len() - 1 {
        return Err(if absent.is_empty() {
            "has tips that are not among the taxa".into()
        } else {
            format!("lacks {absent}")
        });
    }
    let mut builder = TreeBuilder::new(tips);
    for (index, node) in nodes.iter().enumerate().rev().filter(|(_, node)| !node.children.is_empty()) {
        let [left, right] = [0, 1].map(|side| built[node.children[side]].expect("children follow their parent"));
        // A length that was rounded to zero must still part its ends.
        let floor = builder.height(left).max(builder.height(right)) + 1e-3 * ROUNDING * root;
        built[index] = Some(builder.join(left, right, (root - depths[index]).max(floor.next_up())));
    }
    Ok(builder.finish())
}

/// The whole trees of a file, and whether it ends inside another.
fn read_trees(path: &Path, places: &HashMap<String, usize>, taxa: &Taxa) -> Result<(Vec<Tree>, bool), FileError> {
    let (mut reader, mut trees) = (nexus::Reader::open(path)?, Vec::<Tree>::new());
    let mut tips: Vec<_> = taxa.names().map(|name| Tip { name: name.into(), height: 0.0 }).collect();
    let mut tip_of = None;
    while let Some(text) = reader.next_text()? {
        // The reader knows the taxa from the first tree on.
        let tip_of: &Vec<_> =
            tip_of.get_or_insert_with(|| reader.taxa().iter().map(|name| places.get(name).copied()).collect());
        let written = text.parse().map(|(flat, taxa)| nexus::Tree { nodes: flat.into_nodes(), taxa })?;
        let tree = time_tree(&written, tip_of, &mut tips, trees.first());
        let tree = tree.map_err(|cause| text.error(0, format!("tree {} {cause}", trees.len() + 1)))?;
        // All trees share the first one's names.
        let mut shared = trees.first().unwrap_or(&tree).clone();
        (0..tree.node_count()).for_each(|node| shared.copy_node(&tree, node));
        trees.push(shared);
    }
    if trees.is_empty() {
        Err(FileError::new(path, "it holds no tree"))
    } else {
        Ok((trees, reader.ends_inside_a_tree()))
    }
}

pub fn model(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("iterate", false)?;
    let taxa: Taxa = node.one()?;
    if taxa.0.len() < 2 {
        return Err(node.missing("at least two taxa"));
    }
    let tips: HashMap<_, _> = taxa.names().map(str::to_owned).zip(0..).collect();
    let path = reader.folder.join(logs::required_path(node, "fileName")?);
    let (trees, is_cut) =
        read_trees(&path, &tips, &taxa).map_err(|error| node.error_at("fileName", error.to_string()))?;
    if is_cut {
        reader.problems.push(Problem::warning(node.span_of("fileName"), "the last tree has no `;`, and is left out"));
    }
    let start = node.count("startingTree", 0..=trees.len() - 1)?.unwrap_or(0);
    let (id, index) = (reader.state().add_tree(trees[start].clone()), reader.state().add_value(start as f64));
    for tip in (0..tips.len()).filter(|&tip| trees.iter().any(|tree| tree.height(tip) != trees[0].height(tip))) {
        reader.state().add_tip_height(id, tip);
    }
    reader.describe(node, format_args!("{} trees of {} tips", trees.len(), tips.len()));
    reader.analysis.starting_trees.push((id, StartingTree::Given(trees[start].clone())));
    reader.analysis.names.trees.push((node.label(), id));
    reader.analysis.inputs.push(path);
    let tree = NamedTree { id, name: node.label(), taxa, tips: Rc::new(tips) };
    Ok(Object::EmpiricalTree(EmpiricalTree { tree, sample: TreeSample { tree: id, trees: trees.into(), index } }))
}

pub fn jump(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (EmpiricalTree { sample, .. }, weighed) = (node.one()?, node.or("metropolisHastings", false)?);
    if !weighed {
        reader.analysis.as_written = true;
        let message =
            "every jump to another tree is accepted, so the result depends on the operators, which run as written";
        let help = "metropolisHastings=\"true\" weighs the trees by the data, and allows Ferine's own moves";
        reader.problems.push(Problem::warning(node.span(), message).with_help(help));
    }
    operator(node, node.name().into(), Kind::Empirical(sample, weighed), None)
}

//! Rooted binary trees whose nodes have heights: times before the youngest sample.

use std::ops::Range;
use std::sync::Arc;

/// A node's number. Tips come first, in the order of the taxa.
pub type Node = usize;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Links {
    height: f64,
    parent: u32,
    children: [u32; 2],
}

/// A stop on the way round a tree, in the order of Newick text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// On arriving at a node, which is a tip's only stop.
    Open(Node),
    /// Between a node's children.
    Between(Node),
    /// After both of them.
    Close(Node),
}

/// A time tree. A branch goes by the number of the node below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    nodes: Vec<Links>,
    root: Node,
    taxa: Arc<[String]>,
}

impl Tree {
    /// The names of the tips.
    pub fn taxa(&self) -> &[String] {
        &self.taxa
    }

    /// The number of tips.
    #[inline]
    pub fn tip_count(&self) -> usize {
        self.taxa.len()
    }

    /// The number of nodes, tips included.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node but the tips.
    #[inline]
    pub fn internal_nodes(&self) -> Range<Node> {
        self.tip_count()..self.node_count()
    }

    /// Every node but the root.
    pub fn branches(&self) -> impl Iterator<Item = Node> + Clone + use<> {
        (0..self.root).chain(self.root + 1..self.node_count())
    }

    /// The node with this rank among those that are not the root.
    #[inline]
    pub fn branch(&self, rank: usize) -> Node {
        rank + usize::from(rank >= self.root)
    }

    /// The oldest node.
    #[inline]
    pub fn root(&self) -> Node {
        self.root
    }

    /// Whether the node is a sample.
    #[inline]
    pub fn is_tip(&self, node: Node) -> bool {
        node < self.tip_count()
    }

    /// The node above, unless this is the root.
    #[inline]
    pub fn parent(&self, node: Node) -> Option<Node> {
        let parent = self.nodes[node].parent;
        (parent != NONE).then_some(parent as Node)
    }

    /// The two nodes below, unless this is a tip.
    #[inline]
    pub fn children(&self, node: Node) -> Option<[Node; 2]> {
        let [left, right] = self.nodes[node].children;
        (left != NONE).then_some([left as Node, right as Node])
    }

    /// The parent and its other child, unless this is the root.
    #[inline]
    pub fn parent_and_sibling(&self, node: Node) -> Option<(Node, Node)> {
        let parent = self.parent(node)?;
        let [left, right] = self.nodes[parent].children;
        Some((parent, (left ^ right) as Node ^ node))
    }

    /// The node's time before the present.
    #[inline]
    pub fn height(&self, node: Node) -> f64 {
        self.nodes[node].height
    }

    /// The height of the older child; minus infinity for a tip.
    #[inline]
    pub fn floor(&self, node: Node) -> f64 {
        self.children(node).map_or(f64::NEG_INFINITY, |[left, right]| self.height(left).max(self.height(right)))
    }

    /// The height of the parent; infinity for the root.
    #[inline]
    pub fn ceiling(&self, node: Node) -> f64 {
        self.parent(node).map_or(f64::INFINITY, |parent| self.height(parent))
    }

    /// The time that the branch above the node spans; zero for the root.
    #[inline]
    pub fn duration(&self, node: Node) -> f64 {
        self.parent(node).map_or(0.0, |parent| self.height(parent) - self.height(node))
    }

    /// The sum of all durations.
    pub fn length(&self) -> f64 {
        self.branches().map(|node| self.duration(node)).sum()
    }

    /// Fills `order` with all nodes, each after its parent. Read backwards, children come first.
    pub fn top_down_into(&self, order: &mut Vec<Node>) {
        order.clear();
        order.push(self.root);
        for next in 0..self.node_count() {
            if let Some(children) = self.children(order[next]) {
                order.extend(children);
            }
        }
    }

    /// All nodes, each after its parent.
    pub fn top_down(&self) -> Vec<Node> {
        let mut order = Vec::with_capacity(self.node_count());
        self.top_down_into(&mut order);
        order
    }

    /// The way round the tree, from the root and back.
    pub fn walk(&self) -> impl Iterator<Item = Step> {
        std::iter::successors(Some(Step::Open(self.root)), |&step| match step {
            Step::Open(node) if let Some([left, _]) = self.children(node) => Some(Step::Open(left)),
            Step::Between(node) => Some(Step::Open(self.children(node)?[1])),
            Step::Open(node) | Step::Close(node) => {
                let parent = self.parent(node)?;
                Some(if self.children(parent)?[0] == node { Step::Between(parent) } else { Step::Close(parent) })
            }
        })
    }

    /// The same tree with other names for its tips.
    pub fn renamed(self, taxa: Vec<String>) -> Self {
        assert_eq!(taxa.len(), self.tip_count());
        Self { taxa: taxa.into(), ..self }
    }

    /// Moves a node in time, without a check against its neighbours.
    #[inline]
    pub fn set_height(&mut self, node: Node, height: f64) {
        self.nodes[node].height = height;
    }

    /// Moves `node`'s parent, with `node` below it, onto the branch above `target`. Heights stay as they are.
    ///
    /// `target` is neither that parent nor inside `node`'s subtree.
    pub fn regraft(&mut self, node: Node, target: Node) {
        let (joint, sibling) = self.parent_and_sibling(node).expect("the root cannot be regrafted");
        if target != sibling {
            self.replace(self.parent(joint), joint, sibling);
            self.replace(self.parent(target), target, joint);
            self.replace(Some(joint), sibling, target);
        }
    }

    /// Swaps two disjoint subtrees that have different parents.
    pub fn exchange(&mut self, first: Node, second: Node) {
        let parents = [self.parent(first), self.parent(second)];
        self.replace(parents[0], first, second);
        self.replace(parents[1], second, first);
    }

    /// Takes one node's links and height, and the root, from another version of this tree.
    #[inline]
    pub fn copy_node(&mut self, from: &Tree, node: Node) {
        self.nodes[node] = from.nodes[node];
        self.root = from.root;
    }

    fn replace(&mut self, parent: Option<Node>, old: Node, new: Node) {
        self.nodes[new].parent = parent.map_or(NONE, |parent| parent as u32);
        match parent {
            Some(parent) => {
                let children = &mut self.nodes[parent].children;
                children[usize::from(children[0] != old as u32)] = new as u32;
            }
            None => self.root = new,
        }
    }
}

/// A sample: its taxon's name and its height.
#[derive(Clone, Debug, PartialEq)]
pub struct Tip {
    /// The taxon.
    pub name: String,
    /// Time before the youngest sample.
    pub height: f64,
}

/// Builds a tree by joining subtrees, from the tips up.
#[derive(Clone, Debug)]
pub struct TreeBuilder(Tree);

impl TreeBuilder {
    /// Starts from lone tips, which are numbered in this order.
    pub fn new(tips: &[Tip]) -> Self {
        let nodes = tips.iter().map(|tip| Links { height: tip.height, parent: NONE, children: [NONE; 2] }).collect();
        Self(Tree { nodes, root: 0, taxa: tips.iter().map(|tip| tip.name.clone()).collect() })
    }

    /// The height of a tip or of a node made by [`Self::join`].
    pub fn height(&self, node: Node) -> f64 {
        self.0.height(node)
    }

    /// Puts a new node above two that have no parent yet, and returns it.
    pub fn join(&mut self, left: Node, right: Node, height: f64) -> Node {
        assert!(left != right && self.0.parent(left).is_none() && self.0.parent(right).is_none());
        let node = self.0.nodes.len();
        self.0.nodes.push(Links { height, parent: NONE, children: [left as u32, right as u32] });
        self.0.nodes[left].parent = node as u32;
        self.0.nodes[right].parent = node as u32;
        self.0.root = node;
        node
    }

    /// The tree, once all tips are joined.
    pub fn finish(self) -> Tree {
        assert_eq!(self.0.node_count() + 1, 2 * self.0.tip_count(), "some tips are not joined");
        self.0
    }
}

impl Tree {
    /// The tips' names and heights.
    pub fn tips(&self) -> Vec<Tip> {
        self.taxa.iter().enumerate().map(|(tip, name)| Tip { name: name.clone(), height: self.height(tip) }).collect()
    }

    /// The tree whose internal nodes have these children and heights, in order, unless they make no tree.
    pub fn from_joins(tips: &[Tip], joins: &[([Node; 2], f64)]) -> Option<Tree> {
        let TreeBuilder(mut tree) = TreeBuilder::new(tips);
        let unlinked = |&(children, height): &([Node; 2], f64)| Links {
            height,
            parent: NONE,
            children: children.map(|child| child as u32),
        };
        tree.nodes.extend(joins.iter().map(unlinked));
        for (parent, (children, _)) in (tips.len() as u32..).zip(joins) {
            for &child in children {
                tree.nodes.get_mut(child).filter(|links| links.parent == NONE)?.parent = parent;
            }
        }
        tree.root = tree.nodes.iter().position(|links| links.parent == NONE)?;
        // A cycle, or a second root, leaves nodes that this root does not reach.
        let (mut unvisited, mut reached) = (vec![tree.root], 0);
        while let Some(node) = unvisited.pop() {
            unvisited.extend(tree.children(node).into_iter().flatten());
            reached += 1;
        }
        (reached == tree.node_count()).then_some(tree)
    }

    /// The tree of some of the tips, of which there is one at least. For each node that has any of them below it, also
    /// the new node whose branch holds its own.
    pub fn restricted(&self, is_kept: &[bool]) -> (Tree, Vec<Option<Node>>) {
        let (mut images, mut tips) = (vec![None; self.node_count()], Vec::new());
        for (node, tip) in self.tips().into_iter().enumerate().filter(|&(node, _)| is_kept[node]) {
            images[node] = Some(tips.len());
            tips.push(tip);
        }
        let mut builder = TreeBuilder::new(&tips);
        for node in self.top_down().into_iter().rev().filter(|&node| !self.is_tip(node)) {
            let below = self.children(node).into_iter().flatten().filter_map(|child| images[child]);
            images[node] = below.reduce(|left, right| builder.join(left, right, self.height(node)));
        }
        (builder.finish(), images)
    }

    /// A tree that adds one tip at a time, in order, a unit of time apart.
    pub fn ladder(tips: &[Tip]) -> Tree {
        let mut builder = TreeBuilder::new(tips);
        (1..tips.len()).fold(0, |top, tip| builder.join(top, tip, builder.height(top).max(tips[tip].height) + 1.0));
        builder.finish()
    }
}

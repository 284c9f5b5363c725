//! The part of a tree that lies within one clade and outside some others.

use super::events::Event;
use crate::data::rollback::{Saved, Verdict};
use crate::data::tree::{Node, Tree};
use crate::model::{CladeId, Inputs, Source};

/// The nodes below one clade's ancestor, down to the ancestors of some other clades, which count as samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// The clade; otherwise the whole tree.
    pub include: Option<CladeId>,
    /// The clades that are left out.
    pub exclude: Vec<CladeId>,
}

impl Scope {
    /// Whether it names no clade.
    pub fn is_whole(&self) -> bool {
        self.include.is_none() && self.exclude.is_empty()
    }

    fn clades(&self) -> impl Iterator<Item = CladeId> {
        self.include.iter().chain(&self.exclude).copied()
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = Source> {
        self.clades().map(Source::Clade)
    }

    fn ancestors(&self, inputs: &Inputs) -> impl Iterator<Item = Node> {
        self.clades().map(|clade| inputs[clade].ancestor())
    }

    /// A node's role, given its parent's.
    fn role(&self, inputs: &Inputs, tree: &Tree, node: Node, roles: &[Role]) -> Role {
        let is_top = node == self.include.map_or(tree.root(), |clade| inputs[clade].ancestor());
        if !is_top && tree.parent(node).is_none_or(|parent| roles[parent] != Role::Merge) {
            Role::Outside
        } else if tree.is_tip(node) || !is_top && self.exclude.iter().any(|&clade| inputs[clade].ancestor() == node) {
            Role::Sample
        } else {
            Role::Merge
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Outside,
    Sample,
    Merge,
}

/// What each node is to a scope, with the clades' ancestors that this follows from.
#[derive(Clone, Debug, Default)]
pub(super) struct Roles(Saved<(Vec<Role>, Vec<Node>)>);

impl Roles {
    /// Whether they still hold, after these nodes have got new neighbours.
    pub fn hold(&self, scope: &Scope, inputs: &Inputs, tree: &Tree, rewired: &[Node]) -> bool {
        let (roles, ancestors) = &*self.0;
        rewired.is_empty()
            || scope.ancestors(inputs).eq(ancestors.iter().copied())
                && rewired.iter().all(|&node| scope.role(inputs, tree, node, roles) == roles[node])
    }

    /// Finds them afresh, and returns the events within the scope.
    pub fn assign(&mut self, scope: &Scope, inputs: &Inputs, tree: &Tree) -> Vec<Event> {
        let (roles, ancestors) = self.0.overwrite();
        ancestors.splice(.., scope.ancestors(inputs));
        roles.resize(tree.node_count(), Role::Outside);
        tree.top_down().into_iter().for_each(|node| roles[node] = scope.role(inputs, tree, node, roles));
        let inside = roles.iter().enumerate().filter(|(_, role)| **role != Role::Outside);
        inside.map(|(node, &role)| Event::new(node, role == Role::Merge)).collect()
    }

    /// Whether a node is one of those events.
    pub fn has(&self, node: Node) -> bool {
        self.0.0[node] != Role::Outside
    }

    #[inline]
    pub fn finish(&mut self, verdict: Verdict) {
        self.0.finish(verdict);
    }
}

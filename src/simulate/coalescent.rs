//! Trees drawn from the tips back, one join at a time, in which given sets of tips are clades.
//!
//! With k lineages, joins come at the rate that they would without constraints. While no pair is allowed, the lineages
//! wait for the next tip. A join falls within a clade of a lineages with odds of a + 1 against b - 1 for the b beside it.
//! For contemporary tips that is the coalescent conditioned on the clade, and for a fixed topology the odds are the
//! numbers of joins left on each side. In other cases the same rules come close.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::data::tree::{Node, Tip, Tree, TreeBuilder};
use crate::model::{Demography, State};

/// Two sets of tips that overlap without one holding the other, by their places in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the clades numbered {} and {} overlap, and neither holds the other", .0 + 1, .1 + 1)]
pub struct Overlap(pub usize, pub usize);

/// Nested sets of tips. Each is a group, whose members are its tips and its largest subgroups. Group 0 is the whole tree.
#[derive(Clone, Debug)]
pub struct Clades {
    /// The smallest group around each tip.
    of_tip: Vec<usize>,
    parents: Vec<usize>,
    subgroups: Vec<Vec<usize>>,
    members: Vec<usize>,
}

impl Clades {
    /// Sets of the tips numbered below `tips`, in any order. They may repeat.
    pub fn new(tips: usize, sets: &[Vec<Node>]) -> Result<Self, Overlap> {
        let distinct = |set: &Vec<Node>| set.iter().copied().collect::<std::collections::BTreeSet<_>>();
        let mut sets: Vec<_> = sets.iter().map(distinct).enumerate().filter(|(_, set)| set.len() > 1).collect();
        sets.sort_by_key(|(_, set)| std::cmp::Reverse(set.len()));
        let mut clades = Self { of_tip: vec![0; tips], parents: vec![0], subgroups: vec![vec![]], members: vec![tips] };
        let mut sources = vec![(0, tips)];
        for (place, set) in sets {
            // Larger sets come first, so this one must lie in a single group.
            let groups = set.iter().map(|&tip| clades.of_tip[tip]);
            let parent = groups.clone().max().unwrap_or(0);
            if groups.clone().any(|group| group != parent) {
                return Err(Overlap(sources[parent].0.min(place), sources[parent].0.max(place)));
            }
            if set.len() < sources[parent].1 {
                set.iter().for_each(|&tip| clades.of_tip[tip] = sources.len());
                clades.members[parent] -= set.len() - 1;
                clades.add(parent, set.len());
                sources.push((place, set.len()));
            }
        }
        Ok(clades)
    }

    /// All clades of a tree, which fix its topology.
    pub fn of_tree(tree: &Tree) -> Self {
        let mut clades =
            Self { of_tip: vec![0; tree.tip_count()], parents: vec![0], subgroups: vec![vec![]], members: vec![2] };
        let mut groups = vec![0; tree.node_count()];
        for (node, parent) in tree.top_down().into_iter().filter_map(|node| Some((node, tree.parent(node)?))) {
            if tree.is_tip(node) {
                clades.of_tip[node] = groups[parent];
            } else {
                groups[node] = clades.add(groups[parent], 2);
            }
        }
        clades
    }

    fn add(&mut self, parent: usize, members: usize) -> usize {
        self.subgroups[parent].push(self.parents.len());
        self.subgroups.push(Vec::new());
        self.members.push(members);
        self.parents.push(parent);
        self.parents.len() - 1
    }

    /// A group and those around it.
    fn outwards(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&group| (group > 0).then(|| self.parents[group]))
    }

    /// Whether any tree is ruled out.
    pub fn constrain(&self) -> bool {
        self.parents.len() > 1
    }

    /// Draws a tree. `next_join` takes the present height, the number of lineages and a unit exponential draw, and
    /// returns the height of their next join if no tip came first. If that never comes, there is no tree.
    pub fn draw(
        &self,
        tips: &[Tip],
        mut next_join: impl FnMut(f64, usize, f64) -> f64,
        rng: &mut impl Rng,
    ) -> Option<Tree> {
        let (mut builder, mut lineages) = (TreeBuilder::new(tips), Lineages::new(self));
        let mut waiting: Vec<Node> = (0..tips.len()).collect();
        waiting.sort_by(|&a, &b| tips[b].height.total_cmp(&tips[a].height));
        let mut now = f64::NEG_INFINITY;
        while lineages.counts[0] + waiting.len() > 1 {
            let joins = lineages.pairs[0] > 0 && waiting.last().is_none_or(|&tip| tips[tip].height > now);
            let next = if joins { next_join(now, lineages.counts[0], rng.sample(Exp1)) } else { f64::INFINITY };
            if let Some(tip) = waiting.pop_if(|tip| tips[*tip].height <= next) {
                now = tips[tip].height;
                lineages.add(self.of_tip[tip], tip);
            } else if next.is_finite() {
                // A wait that rounds to nothing would leave a branch without length.
                now = next.max(now.next_up());
                let group = lineages.choose_group(rng);
                let [left, right] = [(); 2].map(|()| lineages.take(group, |count| rng.random_range(0..count)));
                lineages.add_join(group, builder.join(left, right, now));
            } else {
                return None;
            }
        }
        Some(builder.finish())
    }

    /// Draws a tree from the coalescent in a population.
    pub fn coalesce(&self, tips: &[Tip], demography: &Demography, state: &State, rng: &mut impl Rng) -> Option<Tree> {
        self.draw(tips, |now, lineages, draw| demography.after(state, now, draw / pairs(lineages) as f64), rng)
    }

    /// The log density of a tree under [`Self::draw`], less that without any constraint; minus infinity if it breaks one.
    ///
    /// `hazard` takes two heights and a number of lineages, and returns the integral of their rate of joining.
    pub fn log_gain(&self, tree: &Tree, hazard: impl Fn(f64, f64, usize) -> f64) -> f64 {
        let mut order = tree.top_down();
        order.reverse();
        order.sort_by(|&a, &b| tree.height(a).total_cmp(&tree.height(b)));
        let (mut lineages, mut groups) = (Lineages::new(self), self.of_tip.clone());
        groups.resize(tree.node_count(), 0);
        let (mut gain, mut now) = (0.0, 0.0);
        for node in order {
            if lineages.pairs[0] == 0 && lineages.counts[0] > 1 {
                gain += hazard(now, tree.height(node), lineages.counts[0]);
            }
            now = tree.height(node);
            match tree.children(node).map(|children| children.map(|child| groups[child])) {
                None => lineages.add(groups[node], node),
                Some([group, other]) if group == other => {
                    gain += (lineages.chance_of_pair(group) * pairs(lineages.counts[0]) as f64).ln();
                    (0..2).for_each(|_| _ = lineages.take(group, |_| 0));
                    groups[node] = lineages.add_join(group, node);
                }
                Some(_) => return f64::NEG_INFINITY,
            }
        }
        gain
    }
}

/// The number of pairs among some lineages.
pub fn pairs(lineages: usize) -> usize {
    lineages * lineages.saturating_sub(1) / 2
}

/// The lineages at one height. Only those of one group may join.
struct Lineages<'a> {
    clades: &'a Clades,
    active: Vec<Vec<Node>>,
    /// The members of each group that are still apart, arrived or not.
    apart: Vec<usize>,
    /// The lineages and the allowed pairs in each group and its subgroups.
    counts: Vec<usize>,
    pairs: Vec<usize>,
}

impl<'a> Lineages<'a> {
    fn new(clades: &'a Clades) -> Self {
        let (groups, apart) = (clades.members.len(), clades.members.clone());
        Self { clades, active: vec![Vec::new(); groups], apart, counts: vec![0; groups], pairs: vec![0; groups] }
    }

    fn add(&mut self, group: usize, node: Node) {
        for around in self.clades.outwards(group) {
            self.counts[around] += 1;
            self.pairs[around] += self.active[group].len();
        }
        self.active[group].push(node);
    }

    /// Adds the join of two members of a group, and returns its own group: the one around, if it completes a clade.
    fn add_join(&mut self, group: usize, node: Node) -> usize {
        self.apart[group] -= 1;
        let group = if self.apart[group] == 1 { self.clades.parents[group] } else { group };
        self.add(group, node);
        group
    }

    fn take(&mut self, group: usize, choose: impl FnOnce(usize) -> usize) -> Node {
        let active = &mut self.active[group];
        for around in self.clades.outwards(group) {
            self.counts[around] -= 1;
            self.pairs[around] -= active.len() - 1;
        }
        active.swap_remove(choose(active.len()))
    }

    /// Where in a group a join can fall, each place with its odds: among its own lineages, or in a subgroup.
    fn places(&self, group: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let bonus = if self.apart[group] > 2 { 2 } else { 0 };
        let open = self.clades.subgroups[group].iter().filter(|&&inner| self.pairs[inner] > 0);
        let inner = open.map(move |&inner| (inner, self.counts[inner] - 1 + bonus));
        inner.chain([(group, self.active[group].len().saturating_sub(1))])
    }

    fn choose_group(&self, rng: &mut impl Rng) -> usize {
        let mut group = 0;
        loop {
            let mut rank = rng.random_range(0..self.places(group).map(|place| place.1).sum::<usize>());
            let holds = |place: &(usize, usize)| rank.checked_sub(place.1).map(|rest| rank = rest).is_none();
            match self.places(group).find(holds) {
                Some((inner, _)) if inner != group => group = inner,
                _ => return group,
            }
        }
    }

    /// The probability that a join falls on a given pair of a group's own lineages.
    fn chance_of_pair(&self, group: usize) -> f64 {
        let (mut chance, mut chosen) = (1.0 / pairs(self.active[group].len()) as f64, group);
        for around in self.clades.outwards(group) {
            let odds = self.places(around).find(|place| place.0 == chosen).map_or(0, |place| place.1);
            chance *= odds as f64 / self.places(around).map(|place| place.1).sum::<usize>() as f64;
            chosen = around;
        }
        chance
    }
}

//! What logs show of a substitution history: ancestral states, counts of jumps, and times spent in states.

use std::{fmt::Write, sync::Arc};

use rand::SeedableRng;

use super::number::push_exact;
use crate::{
    data::{
        alphabet::Alphabet,
        tree::{Node, Step, Tree},
    },
    likelihood::{Ancestry, Substitution},
    model::{CladeId, Model, Slot, Term, TermId, TreeLikelihood},
    sampler::Rng,
};

/// A number that adds up along a site's history.
#[derive(Clone, Debug)]
pub enum Register {
    /// Row by row, what a change from each state to each counts for.
    Jumps(Arc<[Slot]>),
    /// What a unit in each state counts for. The unit is one of time if true, else one expected substitution.
    Rewards(Arc<[Slot]>, bool),
}

/// A part of a history that fills columns.
#[derive(Clone, Debug)]
pub enum Drawn {
    /// The states at a clade's ancestor, or at its parent if true; otherwise at the root.
    States(Option<(CladeId, bool)>),
    /// For each site, a register's sum over the tree.
    Sums(Register),
    /// For each site, its changes on the branches that count.
    Changes {
        /// Whether the branches above internal nodes count.
        internal: bool,
        /// Whether the branches above tips count.
        external: bool,
    },
    /// The number of all changes.
    Total,
}

/// A part of a history that annotates a tree.
#[derive(Clone, Debug)]
pub enum Annotation {
    /// Each node's states.
    States,
    /// Each branch's share of a register: by site, or added up if true.
    Register(Register, bool),
    /// Each branch's changes: at one site, or at all with their numbers.
    Changes(Option<usize>),
}

/// The content of one cell.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Number(f64),
    Text(&'a str),
}

/// One likelihood's history in one logged state.
pub(super) struct Draw<'m> {
    term: TermId,
    model: &'m Model,
    pub likelihood: &'m TreeLikelihood,
    alphabet: &'m Alphabet,
    tree: &'m Tree,
    sites: usize,
    /// None if it is too much to keep.
    ancestry: Option<Ancestry>,
    /// Whether no branch had to be drawn shorter.
    is_whole: bool,
    /// The states at the node that a walk has reached.
    states: Vec<u8>,
}

/// The histories of one logged state, each drawn when it is first needed.
pub(super) struct Draws<'m> {
    pub model: &'m Model,
    state: u64,
    pub drawn: Vec<Draw<'m>>,
}

impl<'m> Draws<'m> {
    pub fn new(model: &'m Model, state: u64) -> Self {
        Self { model, state, drawn: Vec::new() }
    }

    /// The history of a term, which is a likelihood of one partition.
    pub fn of(&mut self, term: TermId) -> &mut Draw<'m> {
        let place = self.drawn.iter().position(|draw| draw.term == term).unwrap_or(self.drawn.len());
        if place == self.drawn.len() {
            self.drawn.push(Draw::new(self.model, term, self.state));
        }
        &mut self.drawn[place]
    }
}

impl<'m> Draw<'m> {
    fn new(model: &'m Model, term: TermId, state: u64) -> Self {
        let Term::TreeLikelihood(likelihood) = model.term(term) else { panic!("only a likelihood has a history") };
        let patterns = likelihood.partitions().next().expect("a likelihood has data").0;
        // A seed from the state gives every log of a row one history, and a resumed run the same, and spares the chain's.
        let tree = &model.state()[likelihood.tree];
        let key = [state, likelihood.value().to_bits(), tree.height(tree.root()).to_bits()];
        let seed = xxhash_rust::xxh3::xxh3_64(model.name(term).as_bytes());
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(key.map(u64::to_le_bytes).as_flattened(), seed);
        let (ancestry, is_whole) = likelihood.draw_ancestry(model.state(), &mut Rng::seed_from_u64(seed)).unzip();
        let states = ancestry.as_ref().map_or(Vec::new(), |ancestry| ancestry.root.clone());
        let (alphabet, sites, is_whole) = (patterns.alphabet(), patterns.sites().len(), is_whole == Some(true));
        Self { term, model, likelihood, alphabet, tree, sites, ancestry, is_whole, states }
    }

    /// Takes the states down a branch.
    pub fn descend(&mut self, node: Node) {
        self.ancestry.iter().for_each(|ancestry| ancestry.descend(node, &mut self.states));
    }

    /// Takes the states up a branch.
    pub fn ascend(&mut self, node: Node) {
        self.ancestry.iter().for_each(|ancestry| ancestry.ascend(node, &mut self.states));
    }

    /// A branch's changes, if they are known.
    fn changes(&self, node: Node) -> Option<&[Substitution]> {
        self.ancestry.as_ref().filter(|_| self.is_whole).map(|ancestry| &ancestry.branches[node][..])
    }

    fn push_states(&self, out: &mut String, states: &[u8]) {
        let names = self.alphabet.states();
        let separator = if names.iter().any(|name| name.len() > 1) { " " } else { "" };
        out.push('"');
        for site in 0..self.sites {
            let name = states.get(site).map_or("?", |&state| &names[usize::from(state)]);
            out.extend([if site == 0 { "" } else { separator }, name]);
        }
        out.push('"');
    }

    /// Adds each site's share of a register on a branch, at whose top the states stand.
    fn add(&self, register: &Register, node: Node, sums: &mut [f64]) {
        let (Some(ancestry), Some(changes)) = (&self.ancestry, self.changes(node)) else { return sums.fill(f64::NAN) };
        let state = self.model.state();
        match register {
            Register::Jumps(counts) => {
                let states = self.alphabet.states().len();
                changes.iter().for_each(|change| sums[change.site] += state[counts[change.from * states + change.to]]);
            }
            Register::Rewards(rewards, by_time) => {
                let units = |site: usize| match by_time {
                    true => self.tree.duration(node),
                    false => self.likelihood.lengths()[node] * self.likelihood.category_rate(ancestry.categories[site]),
                };
                for (site, (sum, &start)) in sums.iter_mut().zip(&self.states).enumerate() {
                    *sum += state[rewards[usize::from(start)]] * units(site);
                }
                for &Substitution { site, from, to, remaining } in changes {
                    sums[site] += (state[rewards[to]] - state[rewards[from]]) * remaining * units(site);
                }
            }
        }
    }

    /// Appends a change as its site's number if wanted, its height, and its two states.
    fn push_change(&self, out: &mut String, node: Node, change: &Substitution, numbered: bool) {
        out.push_str(if out.ends_with('}') { ",{" } else { "{" });
        if numbered {
            _ = write!(out, "{},", change.site + 1);
        }
        push_exact(out, self.tree.height(node) + change.remaining * self.tree.duration(node));
        for state in [change.from, change.to] {
            out.push(',');
            out.push_str(&self.alphabet.states()[state].replace([',', '{', '}'], "_"));
        }
        out.push('}');
    }

    /// Shows the cells of some columns.
    pub fn for_each(&mut self, drawn: &Drawn, mut visit: impl FnMut(Cell)) {
        let tree = self.tree;
        match *drawn {
            Drawn::States(place) => {
                let node = place
                    .map_or(tree.root(), |(clade, stem)| self.model.inputs()[clade].node(self.model.state(), stem));
                let states = self.ancestry.as_ref().map_or(Vec::new(), |ancestry| ancestry.states_at(tree, node));
                let mut text = String::new();
                self.push_states(&mut text, &states);
                visit(Cell::Text(&text));
            }
            Drawn::Sums(ref register) => {
                let mut sums = vec![0.0; self.sites];
                for step in tree.walk() {
                    match step {
                        Step::Open(node) if tree.is_tip(node) => self.add(register, node, &mut sums),
                        Step::Open(node) => {
                            self.add(register, node, &mut sums);
                            self.descend(node);
                        }
                        Step::Close(node) => self.ascend(node),
                        Step::Between(_) => {}
                    }
                }
                sums.into_iter().map(Cell::Number).for_each(visit);
            }
            Drawn::Changes { internal, external } => {
                let mut lists = vec![("{".to_owned(), 0); self.sites];
                for node in tree.branches().filter(|&node| if tree.is_tip(node) { external } else { internal }) {
                    for change in self.changes(node).unwrap_or_default() {
                        self.push_change(&mut lists[change.site].0, node, change, true);
                        lists[change.site].1 += 1;
                    }
                }
                for (list, count) in lists {
                    visit(Cell::Text(&if self.is_whole { format!("{list}}} {count}") } else { "?".into() }));
                }
            }
            Drawn::Total => {
                let count: Option<usize> = tree.branches().map(|node| Some(self.changes(node)?.len())).sum();
                visit(Cell::Number(count.map_or(f64::NAN, |count| count as f64)));
            }
        }
    }

    /// Whether an annotation has a value on a branch.
    pub fn has(&self, annotation: &Annotation, node: Node) -> bool {
        let Annotation::Changes(site) = *annotation else { return true };
        self.changes(node).unwrap_or_default().iter().any(|change| site.is_none_or(|site| site == change.site))
    }

    /// Appends an annotation's value. The states stand at the node for theirs, and otherwise at the top of its branch.
    pub fn push(&self, out: &mut String, annotation: &Annotation, node: Node) {
        match *annotation {
            Annotation::States => self.push_states(out, &self.states),
            Annotation::Register(ref register, summed) => {
                let mut sums = vec![0.0; self.sites];
                self.add(register, node, &mut sums);
                if summed || self.sites == 1 {
                    return push_exact(out, sums.iter().sum());
                }
                for (site, &sum) in sums.iter().enumerate() {
                    out.push(if site == 0 { '{' } else { ',' });
                    push_exact(out, sum);
                }
                out.push('}');
            }
            Annotation::Changes(site) => {
                out.push('{');
                for change in self.changes(node).unwrap_or_default() {
                    if site.is_none_or(|site| site == change.site) {
                        self.push_change(out, node, change, site.is_none());
                    }
                }
                out.push('}');
            }
        }
    }
}

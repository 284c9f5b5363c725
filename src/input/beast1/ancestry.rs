//! Likelihoods whose histories can be logged, and the elements that log them.

use std::rc::Rc;

use super::{
    Reader, likelihoods,
    node::{Node, Read},
    object::Object,
    parameters::NamedParameter,
    priors::Density,
    tree_model::NamedTree,
};
use crate::{
    input::Problem,
    model::{Slot, Term, TermId, TreeId},
    run::{Annotation, Columns, Drawn, Quantity, Register, Trait, TreeAnnotation},
};

/// A likelihood, with the parts of its history that have names.
pub struct Reconstruction {
    pub density: Density,
    tree: TreeId,
    sites: usize,
    states_name: String,
    /// Present if its columns are the registers', rather than the likelihood.
    registers: Option<Vec<(String, Register)>>,
    keeps_changes: bool,
    /// What trees show of it when no part is named.
    annotations: Vec<(String, Annotation)>,
}

impl Reconstruction {
    fn term(&self) -> TermId {
        self.density.terms[0]
    }

    fn drawn(&self, labels: Vec<String>, drawn: Drawn) -> Columns {
        Columns::new(labels, Quantity::Drawn(self.term(), drawn))
    }

    pub fn columns(&self) -> Vec<Columns> {
        let Some(registers) = &self.registers else { return vec![self.density.columns()] };
        let sums = |(name, register): &(String, Register)| {
            let labels = (1..=self.sites).map(|site| format!("c_{name}[{site}]"));
            self.drawn(labels.collect(), Drawn::Sums(register.clone()))
        };
        registers.iter().map(sums).collect()
    }

    fn check_tree(&self, tree: &NamedTree, node: &Node) -> Read<()> {
        let message = || format!("`{}` is not on the tree `{}`", self.density.name, tree.name);
        if tree.id == self.tree { Ok(()) } else { Err(node.error(message())) }
    }

    /// The annotations that a `<trait>` asks for, or all of them if `node` names none.
    pub fn annotations(&self, reader: &mut Reader, tree: &NamedTree, node: &Node) -> Read<Vec<TreeAnnotation>> {
        self.check_tree(tree, node)?;
        let mut known = self.annotations.clone();
        if let Some(name) = node.text("name") {
            for (id, register) in self.registers.iter().flatten() {
                let named = |suffix, summed| (format!("{id}{suffix}"), Annotation::Register(register.clone(), summed));
                known.splice(..0, [named("", true), named("_sum", true), named("_base", false)]);
            }
            let Some((_, annotation)) = known.iter().find(|(known, _)| known == name) else {
                let problem =
                    Problem::error(node.span_of("name"), format!("`{}` has no trait `{name}`", self.density.name));
                return Err(problem.with_nearest(name, known.iter().map(|(name, _)| name.as_str())).into());
            };
            known = vec![(node.text("tag").unwrap_or(name).to_owned(), annotation.clone())];
        }
        // The report knows a trait by its first tag.
        let tag = known.iter().find(|(_, annotation)| matches!(annotation, Annotation::States)).map(|(tag, _)| tag);
        let described =
            reader.analysis.traits.iter_mut().find(|it| it.term == self.term() && it.name == self.states_name);
        described.into_iter().zip(tag).for_each(|(described, tag)| described.name.clone_from(tag));
        Ok(known.into_iter().map(|(tag, annotation)| TreeAnnotation { tag, term: self.term(), annotation }).collect())
    }
}

fn reconstruction(reader: &mut Reader, node: &Node) -> Read<Reconstruction> {
    node.only("useMAP", false)?;
    node.only("useMarginalLikelihood", true)?;
    let density = likelihoods::add(reader, node, true)?;
    let Term::TreeLikelihood(likelihood) = reader.analysis.model.term(density.terms[0]) else { unreachable!() };
    let (patterns, site_model) = likelihood.partitions().next().expect("a likelihood has data");
    let (tree, sites) = (likelihood.tree, patterns.sites().len());
    if likelihood.partitions().count() > 1 || sites as u64 != patterns.site_count() {
        return Err(node.error("ancestral states need one partition, without counts of constant sites"));
    }
    let states_name = node.text("stateTagName").unwrap_or("states").to_owned();
    if let Some(model) = site_model.substitution.general().filter(|_| sites == 1) {
        let described = Trait::new(states_name.clone(), density.terms[0], patterns.alphabet(), model);
        reader.analysis.traits.push(described);
    }
    let annotations = vec![(states_name.clone(), Annotation::States)];
    Ok(Reconstruction { density, tree, sites, states_name, registers: None, keeps_changes: false, annotations })
}

pub fn ancestral_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    Ok(Object::Reconstruction(reconstruction(reader, node)?.into()))
}

/// The register in a parameter. One of a single value counts everything once.
fn register_slots(reader: &mut Reader, node: &Node, parameter: &NamedParameter, count: usize) -> Read<Vec<Slot>> {
    match parameter.slots(node)? {
        slots if slots.len() == 1 => Ok(vec![reader.state().add_value(1.0); count]),
        slots if slots.len() == count => Ok(slots),
        slots => Err(node.error(format!("`{}` needs {count} values, and has {}", parameter.name, slots.len()))),
    }
}

pub fn jumps_likelihood(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.only("reportUnconditionedValues", false)?;
    let mut history = reconstruction(reader, node)?;
    let Term::TreeLikelihood(likelihood) = reader.analysis.model.term(history.term()) else { unreachable!() };
    let states = likelihood.partitions().map(|(patterns, _)| patterns.alphabet().states().len()).sum::<usize>();
    let mut registers = Vec::new();
    for holder in [node].into_iter().chain(node.parts("counts")).chain(node.parts("rewards")) {
        for (number, (child, parameter)) in (1..).zip(holder.each::<NamedParameter>()) {
            let register = if holder.name() == "rewards" {
                let rewards = register_slots(reader, child, &parameter, states)?;
                Register::Rewards(rewards.into(), node.or("scaleRewardsByTime", true)?)
            } else {
                Register::Jumps(register_slots(reader, child, &parameter, states * states)?.into())
            };
            let name =
                child.id().map_or(format!("{}{number}", node.text("jumpTagName").unwrap_or("jumps")), Into::into);
            history.annotations.push((name.clone(), Annotation::Register(register.clone(), false)));
            registers.push((name, register));
        }
    }
    history.keeps_changes = node.or("saveCompleteHistory", false)?;
    if history.keeps_changes {
        let all = vec![reader.state().add_value(1.0); states * states];
        registers.push(("allTransitions".into(), Register::Jumps(all.into())));
    }
    if history.keeps_changes && node.or("logCompleteHistory", false)? {
        let of_site = |site: usize| (format!("history_{}", site + 1), Annotation::Changes(Some(site)));
        match history.sites {
            _ if node.or("compactHistory", false)? => {
                history.annotations.push(("history_all".into(), Annotation::Changes(None)));
            }
            1 => history.annotations.push(("history".into(), Annotation::Changes(Some(0)))),
            sites => history.annotations.extend((0..sites).map(of_site)),
        }
    }
    Ok(Object::Reconstruction(Reconstruction { registers: Some(registers), ..history }.into()))
}

pub fn ancestral_trait(reader: &mut Reader, node: &Node) -> Read<Object> {
    let (tree, history): (NamedTree, Rc<Reconstruction>) = (node.one()?, node.one()?);
    history.check_tree(&tree, node)?;
    let wanted = node.text("traitName").unwrap_or("states");
    if wanted != history.states_name {
        let message = format!("the states of `{}` are called `{}`", history.density.name, history.states_name);
        return Err(node.error_at("traitName", message));
    }
    let (clade, stem) = (node.part("mrca").map(|part| tree.clade(reader, part)).transpose()?, node.or("stem", false)?);
    let label = node.text("name").unwrap_or(wanted).to_owned();
    Ok(Object::Columns(vec![history.drawn(vec![label], Drawn::States(clade.map(|clade| (clade, stem))))]))
}

pub fn history_logger(_: &mut Reader, node: &Node) -> Read<Object> {
    let history: Rc<Reconstruction> = node.one()?;
    if !history.keeps_changes {
        return Err(node.missing("a <markovJumpsTreeLikelihood> with saveCompleteHistory=\"true\""));
    }
    let changes = Drawn::Changes { internal: node.or("internal", true)?, external: node.or("external", true)? };
    let labels = (1..=history.sites).map(|site| format!("completeHistory_{site}")).collect();
    Ok(Object::Columns(vec![
        history.drawn(vec!["totalChangeCount".into()], Drawn::Total),
        history.drawn(labels, changes),
    ]))
}

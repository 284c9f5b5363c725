//! The chain, which gathers the target, the operators and the logs.

use super::{
    Reader,
    estimators::Printed,
    logs,
    node::{Node, Read},
    object::Object,
    priors::Density,
    starting_trees::Start,
};
use crate::{input::Problem, sampler::Operator};

const NOT_PRINTED: &str = "BEAST would print this on the screen, and Ferine does not";

/// The file's one chain.
#[derive(Clone)]
pub struct MainChain;

pub fn mcmc(reader: &mut Reader, node: &Node) -> Read<Object> {
    if std::mem::replace(&mut reader.has_chain, true) {
        return Err(node.error("a second <mcmc> in one file is not supported"));
    }
    node.only("temperature", 1.0)?;
    let analysis = &mut reader.analysis;
    analysis.chain_length = node.required("chainLength")?;
    analysis.cycle_length =
        node.count("statesPerCycle", 1..=1_000_000)?.and_then(|states| std::num::NonZeroU64::new(states as u64));
    analysis.operator_report = logs::path(node, "operatorAnalysis")?;
    let adapts = node.or("autoOptimize", true)? & node.or("adaptation", true)?;
    analysis.model.set_target(&node.one::<Density>()?.terms);
    analysis.operators = node.one::<Vec<Operator>>()?;
    analysis.traits.iter_mut().for_each(|described| described.find_prior(&analysis.model, &analysis.operators));
    if !adapts {
        analysis.set_acceptance_target(None);
    }
    analysis.traces = node.each().map(|(_, trace)| trace).collect();
    analysis.tree_logs = node.each().map(|(_, log)| log).collect();
    analysis.checkpoints = node.each().map(|(_, checkpoints)| checkpoints).collect();
    super::dating::check_chain(reader, node)?;
    Ok(Object::Chain(MainChain))
}

/// BEAUti ends each file with a report of the time taken, which every run prints anyway.
pub fn report(reader: &mut Reader, node: &Node) -> Read<Object> {
    for property in node.parts("property") {
        property.choice("name", &[("timer", ())])?;
        let chains =
            property.children.iter().filter(|child| matches!(child.object(), Some(Object::Chain(_) | Object::Done)));
        chains.for_each(|chain| chain.taken.set(true));
    }
    node.each::<Printed>().for_each(drop);
    for child in node.children.iter().filter(|child| !child.taken.get() && child.object().is_some()) {
        child.taken.set(true);
        reader.problems.push(Problem::warning(child.span(), NOT_PRINTED));
    }
    if node.has("fileName") {
        reader.problems.push(Problem::warning(node.span_of("fileName"), "this file is not written"));
    }
    Ok(Object::Done)
}

/// A summary that BEAST prints after the chain. It changes neither the model nor any file, so the chain still runs.
pub fn summary(reader: &mut Reader, node: &Node) -> Read<Object> {
    node.parts("expectation").for_each(drop);
    node.part("referenceTree").map(Node::one::<Start>).transpose()?;
    reader
        .problems
        .push(Problem::warning(node.span(), NOT_PRINTED).with_help("Tracer and TreeAnnotator read the logs"));
    Ok(Object::Done)
}
